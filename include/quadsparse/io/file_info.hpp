#pragma once

#include <quadsparse/io/market_header.hpp>
#include <quadsparse/io/read_quadtree_file.hpp>

namespace quadsparse {

/// What a file's header says.
struct file_info {
    /// A quadtree file, rather than Matrix Market.
    bool binary = false;
    /// The kind of its values.
    value_field field = value_field::real;
    /// What it declares of its other triangle.
    matrix_symmetry symmetry = matrix_symmetry::general;
    /// The number of rows.
    std::int64_t rows = 0;
    /// The number of columns.
    std::int64_t cols = 0;
    /// As the header declares them, before a symmetry is expanded.
    std::int64_t entries = 0;
};

/// Reads only the header of a matrix file of either kind, so that a program can choose its reader and types.
template <std::convertible_to<std::filesystem::path> Path>
[[nodiscard]] file_info read_file_info(const Path& path) {
    return detail::with_input(path, [](std::istream& stream, const std::string& name) -> file_info {
        if (stream.rdbuf()->sgetc() != static_cast<unsigned char>(detail::quadtree_magic.front())) {
            detail::record_reader reader(stream, name);
            const detail::market_header h =
                detail::read_market_header<std::complex<double>, std::int64_t>(reader);
            return {false, h.field, h.symmetry, h.rows, h.cols, h.entries};
        }
        const detail::quadtree_header h = detail::quadtree_reader(stream, name).header();
        const value_field field = h.kind == detail::stored_kind::complex ? value_field::complex
                                  : h.kind == detail::stored_kind::real  ? value_field::real
                                                                         : value_field::integer;
        return {true,
                field,
                matrix_symmetry::general,
                static_cast<std::int64_t>(h.rows),
                static_cast<std::int64_t>(h.cols),
                static_cast<std::int64_t>(h.entries)};
    });
}

} // namespace quadsparse
