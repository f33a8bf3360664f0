#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/file_options.hpp>
#include <quadsparse/io/stream/numbers.hpp>
#include <quadsparse/io/stream/text_sink.hpp>
#include <quadsparse/tensor/tns_extents.hpp>

namespace quadsparse {

/// Writes a FROSTT .tns file, with the guarantees of write_matrix_market(). The format has no place for
/// sizes, so comments keep the number of entries, and the extents where the entries do not imply them. The
/// symmetry must be general.
template <detail::output_target Target, detail::real_number Value, detail::integer Index>
void write_tns(Target&& target, const coo_tensor<Value, Index>& X, const write_options& options = {}) {
    if (options.symmetry != matrix_symmetry::general) {
        detail::fail<std::invalid_argument>("write_tns: a .tns file has no symmetry");
    }
    detail::text_sink sink(detail::destination_of(target), options.gzip);
    sink.write(detail::join("# quadsparse entries ", X.nnz(), "\n"));
    if (detail::needs_declared_extents(X)) {
        sink.write("# quadsparse extents " + detail::joined(X.extents(), " ") + "\n");
    }
    for (std::size_t k = 0; k < X.values().size(); ++k) {
        for (std::size_t mode = 0; mode < X.order(); ++mode) {
            sink.write(detail::as_size(X.indices(mode)[k]) + 1, ' ');
        }
        sink.write(X.values()[k], '\n');
    }
    // An editor may drop the last line's end, which after an entry would look like a cut.
    sink.write("# end\n");
    sink.commit();
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, detail::real_number Value,
          detail::integer Index>
void write_tns(const Policy& /*policy*/, Target&& target, const coo_tensor<Value, Index>& X,
               const write_options& options = {}) {
    write_tns(target, X, options);
}

} // namespace quadsparse
