#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/mirror.hpp>

#include <cstdint>
#include <functional>
#include <optional>

namespace quadsparse {

/// For the readers of Matrix Market and .tns files.
struct read_options {
    /// Called on the calling thread after each mebibyte or so, with the entries read and the entries
    /// declared, or 0 if the file declares none. It may throw, to cancel.
    std::function<void(std::int64_t, std::int64_t)> progress = nullptr;
    /// What the file's indices count from: 0 or 1. By default 1, or 0 for a .tns file that holds a 0.
    std::optional<int> index_base = std::nullopt;
};

/// For the writers of text files.
struct write_options {
    /// Anything but general writes the lower triangle, after checking that the upper one follows from it.
    matrix_symmetry symmetry = matrix_symmetry::general;
    /// A path that ends in .gz turns this on too.
    bool gzip = false;
};

namespace detail {

inline std::optional<int> stated_base(const read_options& options) {
    if (!within(options.index_base.value_or(1), 2)) {
        fail<std::invalid_argument>("read_options: index_base is ", *options.index_base,
                                    ", but must be 0 or 1");
    }
    return options.index_base;
}

} // namespace detail
} // namespace quadsparse
