#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/convert/to_minimal_quadtree.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/quadtree_format.hpp>
#include <quadsparse/io/stream/output.hpp>

namespace quadsparse {
namespace detail {

template <matrix Matrix>
struct quadtree_writing_job : job<file_unit, precompiled_for<Matrix>> {
    static void run(const destination& target, Matrix sorted) {
        using Value = value_of<Matrix>;
        const minimal_quadtree tree = to_minimal_quadtree(sorted);
        const std::span<Value> values = sorted.values();
        const bool constant = !values.empty() && std::all_of(values.begin(), values.end(), [&](Value v) {
            return same_bits(v, values[0]);
        });
        const quadtree_header header{kind_of<Value>, sizeof(real_of<Value>), sizeof(index_of<Matrix>),
                                     constant,       as_size(sorted.rows()), as_size(sorted.cols()),
                                     values.size(),  tree.bit_count() / 4};
        const std::span<const char> pattern_bytes = bytes_in(tree.packed_bits());
        const std::span<char> value_bytes = bytes_in(constant ? values.first(1) : values);
        swap_if_big_endian(value_bytes, header.number_bytes);
        std::array<char, 8> sum{};
        store_little_endian(sum.data(), header.file_checksum(pattern_bytes, value_bytes));

        output file(target);
        const std::array header_bytes = header.encode();
        for (const std::span<const char> part :
             std::array<std::span<const char>, 4>{header_bytes, pattern_bytes, value_bytes, sum}) {
            file.write({part.data(), part.size()});
        }
        file.commit();
    }
};

} // namespace detail

/// Stores any matrix exactly, at a path or in a stream: its minimal quadtree, its values and a checksum.
/// A file is replaced only once the new one is whole. Throws std::system_error if writing fails.
template <detail::output_target Target, detail::any_matrix Matrix>
    requires detail::storable<detail::value_of<Matrix>>
void write_quadtree_file(Target&& target, const Matrix& A) {
    auto sorted = to_csr<std::int64_t>(A);
    detail::function_of<detail::quadtree_writing_job<decltype(sorted)>>()(detail::destination_of(target),
                                                                          std::move(sorted));
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, detail::any_matrix Matrix>
    requires detail::storable<detail::value_of<Matrix>>
void write_quadtree_file(const Policy& /*policy*/, Target&& target, const Matrix& A) {
    write_quadtree_file(target, A);
}

} // namespace quadsparse
