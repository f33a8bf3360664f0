#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/convert/to_minimal_quadtree.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/output_file.hpp>
#include <quadsparse/io/quadtree_format.hpp>

namespace quadsparse {

/// Stores any matrix exactly, at a path or in a stream: its minimal quadtree, its values and a checksum.
/// A file is replaced only once the new one is whole. Throws std::system_error if writing fails.
template <detail::output_target Target, matrix Matrix>
    requires detail::storable<detail::value_of<Matrix>>
void write_quadtree_file(Target&& target, const Matrix& A) {
    using Value = detail::value_of<Matrix>;
    auto sorted = to_csr<std::int64_t>(A);
    const minimal_quadtree tree = to_minimal_quadtree(sorted);
    const std::span<Value> values = sorted.values();
    const bool constant = !values.empty() && std::all_of(values.begin(), values.end(), [&](Value v) {
        return detail::same_bits(v, values[0]);
    });
    const detail::quadtree_header header{detail::kind_of<Value>,
                                         sizeof(detail::real_of<Value>),
                                         sizeof(detail::index_of<Matrix>),
                                         constant,
                                         detail::as_size(A.rows()),
                                         detail::as_size(A.cols()),
                                         values.size(),
                                         tree.bit_count() / 4};
    const std::span<const char> pattern_bytes = detail::bytes_in(tree.packed_bits());
    const std::span<char> value_bytes = detail::bytes_in(constant ? values.first(1) : values);
    detail::swap_if_big_endian(value_bytes, header.number_bytes);
    std::array<char, 8> sum{};
    detail::store_little_endian(sum.data(), header.file_checksum(pattern_bytes, value_bytes));

    detail::output_for<Target> output(target);
    const std::array header_bytes = header.encode();
    for (const std::span<const char> part :
         std::array<std::span<const char>, 4>{header_bytes, pattern_bytes, value_bytes, sum}) {
        output.write({part.data(), part.size()});
    }
    output.commit();
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, matrix Matrix>
    requires detail::storable<detail::value_of<Matrix>>
void write_quadtree_file(const Policy& /*policy*/, Target&& target, const Matrix& A) {
    write_quadtree_file(target, A);
}

} // namespace quadsparse
