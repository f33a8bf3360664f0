#pragma once

// When it pays to store fewer bytes. Each rule looks at the matrix alone, never at a clock or a processor.

#include <quadsparse/execution/scatter_schedule.hpp>
#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/qcsr/builder/leaf_encoder.hpp>
#include <quadsparse/qcsr/builder/row_split.hpp>
#include <quadsparse/qcsr/options.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse::detail {

/// A table, or one triangle, trades arithmetic for bytes. That wins once the values outgrow the caches.
inline constexpr std::size_t uncached_value_bytes = std::size_t{16} << 20;

template <number Value, class... Codings>
allowed_codings codings_for(const qcsr_options& options, std::size_t entries, type_list<Codings...> /*all*/) {
    if (options.updatable || options.encoding == leaf_encoding::csr) {
        return {};
    }
    const bool automatic = options.coding == value_coding::automatic;
    const bool large = entries * sizeof(Value) >= uncached_value_bytes;
    return {(is_used<Codings, Value> &&
             (automatic ? large || !Codings::only_if_large : options.coding == Codings::id))...};
}

/// Whether a sample of the values repeats so much that a coding will save more than a triangle.
template <std::floating_point Value>
bool has_few_values(std::span<const Value> values) {
    constexpr std::size_t samples = 2 * value_table::capacity;
    value_table table;
    for (std::size_t s = 0; s < samples; ++s) {
        if (table.code_of(static_cast<double>(values[values.size() / samples * s + s % 31])) ==
            value_table::capacity) {
            return false;
        }
    }
    return true;
}

/// Whether the values are too many for the caches, and too varied for a coding.
template <number Value>
bool is_streamed([[maybe_unused]] std::span<const Value> values) {
    if constexpr (one_of<Value, float, double>) {
        return values.size_bytes() >= uncached_value_bytes && !has_few_values(values);
    }
    return false;
}

/// Whether the upper triangle is narrow enough to be shared among threads without copies of y.
template <number Value, integer Index, integer Offset>
bool is_banded(const csr_view<Value, Index, Offset>& A, const buffer<subtree>& subtrees) {
    const std::span<const Offset> offsets = A.row_offsets();
    buffer<footprint> footprints;
    for (const subtree& part : subtrees) {
        std::size_t last = part.rows.last;
        for (std::size_t row = part.rows.first; row < part.rows.last; ++row) {
            if (offsets[row] < offsets[row + 1]) {
                last = std::max<>(last, as_size(A.col_indices()[as_size(offsets[row + 1]) - 1]) + 1);
            }
        }
        footprints.push_back({part.rows.first, last, as_size(offsets[part.rows.first])});
    }
    footprints.push_back({0, 0, as_size(A.nnz())});
    return !alternating_schedule(footprints, as_size(A.cols()), 2).empty();
}

template <number Value, integer Index, integer Offset>
bool is_symmetric([[maybe_unused]] int threads, [[maybe_unused]] const csr_view<Value, Index, Offset>& A) {
    if constexpr (mirrorable<Value>) {
        return is_mirrored(A, [](Value a, Value b) { return same_bits(a, b); }, threads);
    }
    return false;
}

/// For a symmetric matrix.
template <number Value, integer Index, integer Offset>
bool stores_one_triangle(const csr_view<Value, Index, Offset>& A, const qcsr_options& options,
                         const buffer<subtree>& subtrees, bool streamed) {
    if (options.symmetry != symmetric_storage::automatic) {
        return options.symmetry == symmetric_storage::one_triangle;
    }
    // With shorter rows, x and y are most of the traffic, and the extra stores cost more than is saved.
    constexpr std::size_t min_row_length = 12;
    return as_size(A.nnz()) >= min_row_length * as_size(A.rows()) &&
           options.encoding == leaf_encoding::automatic && options.coding == value_coding::automatic &&
           streamed && is_banded(A, subtrees);
}

/// Whether x outgrows the caches, and most rows read it all over.
template <number Value, integer Index, integer Offset>
bool gathers_hot_columns(const csr_view<Value, Index, Offset>& A, const qcsr_options& options,
                         const buffer<subtree>& subtrees) {
    std::size_t scattered = 0;
    for (const subtree& part : subtrees) {
        scattered += part.scattered ? 1U : 0U;
    }
    return options.encoding == leaf_encoding::automatic && 2 * scattered > subtrees.size() &&
           as_size(A.cols()) >= cached_bytes / sizeof(Value);
}

} // namespace quadsparse::detail
