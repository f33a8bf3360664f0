#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/io/file_options.hpp>
#include <quadsparse/io/market_header.hpp>
#include <quadsparse/io/text_sink.hpp>

namespace quadsparse {

namespace detail {

/// Writes the banner, then calls body(sink) for the rest.
template <number Value, output_target Target, class Body>
void write_market(Target&& target, const char* format, write_options options, const Body& body) {
    if (options.symmetry == matrix_symmetry::hermitian && !complex_number<Value>) {
        options.symmetry = matrix_symmetry::symmetric;
    }
    output_for<Target> output(target);
    text_sink sink(output, wants_gzip(target, options));
    const char* const field = complex_number<Value> ? "complex" : integer<Value> ? "integer" : "real";
    sink.write(join("%%MatrixMarket matrix ", format, " ", field, " ",
                    symmetry_names.at(static_cast<std::size_t>(options.symmetry)), "\n"));
    body(sink);
    sink.commit();
}

template <output_target Target, matrix Matrix>
void write_coordinates(Target&& target, const Matrix& A, const write_options& options) {
    const auto written = [symmetry = options.symmetry](std::size_t row, std::size_t col) {
        return symmetry == matrix_symmetry::general || row > col ||
               (row == col && symmetry != matrix_symmetry::skew_symmetric);
    };
    std::size_t entries = 0;
    for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix>) {
        entries += written(row, col) ? 1U : 0U;
    });
    write_market<value_of<Matrix>>(target, "coordinate", options, [&](auto& sink) {
        sink.write(join(A.rows(), " ", A.cols(), " ", entries, "\n"));
        for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix> value) {
            if (written(row, col)) {
                sink.write(row + 1, ' ');
                sink.write(col + 1, ' ');
                sink.write(value, '\n');
            }
        });
    });
}

/// Whether `upper` is what a reader makes of `lower`. The sign of a zero is not held against it.
template <number Value>
bool is_mirror_image(Value lower, Value upper, matrix_symmetry symmetry) {
    if (!has_mirror_image(lower, symmetry)) {
        return false;
    }
    const Value image = mirror_image(lower, symmetry);
    if constexpr (bitwise_comparable<Value>) {
        return image == upper || same_bits(image, upper);
    } else {
        return image == upper;
    }
}

template <number Value, integer Index, integer Offset>
void check_symmetry(const csr_view<Value, Index, Offset>& A, matrix_symmetry symmetry) {
    const auto refuse = [&](const std::string& cause) {
        fail<std::invalid_argument>("write_matrix_market: this matrix of ", A.rows(), " x ", A.cols(),
                                    " is not ", symmetry_names.at(static_cast<std::size_t>(symmetry)), cause);
    };
    if (A.rows() != A.cols()) {
        refuse("");
    }
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        if (row == col && !is_mirror_image(value, value, symmetry)) {
            refuse(join(": the entry at (", row, ", ", col, ") is not its own mirror image"));
        }
    });
    const auto mirrors = [&](std::size_t, std::size_t, Value lower, Value upper) {
        return is_mirror_image(lower, upper, symmetry);
    };
    if (const auto place = first_unmirrored(A, mirrors, /*same_pattern=*/true)) {
        const auto [row, col] = *place;
        refuse(join(": the entry at (", row, ", ", col, ") has no mirror image at (", col, ", ", row, ")"));
    }
}

} // namespace detail

/// Writes any matrix to a path or a stream, with the shortest digits that read back to the same bits.
/// A file is replaced only once the new one is whole. Throws std::system_error if writing fails, and
/// std::invalid_argument if the matrix lacks the symmetry asked for.
template <detail::output_target Target, matrix Matrix>
void write_matrix_market(Target&& target, const Matrix& A, const write_options& options = {}) {
    using Value = detail::value_of<Matrix>;
    if constexpr (detail::csr_like<Matrix> ||
                  std::same_as<Matrix, coo_matrix<Value, detail::index_of<Matrix>>>) {
        if (options.symmetry == matrix_symmetry::general) {
            return detail::write_coordinates(target, A, options);
        }
    }
    const detail::default_arithmetic exact;
    const auto sorted = to_csr<std::int64_t>(A);
    if (options.symmetry != matrix_symmetry::general) {
        detail::check_symmetry(sorted.view(), options.symmetry);
    }
    detail::write_coordinates(target, sorted, options);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, matrix Matrix>
void write_matrix_market(const Policy& /*policy*/, Target&& target, const Matrix& A,
                         const write_options& options = {}) {
    write_matrix_market(target, A, options);
}

/// Writes a dense matrix as an array. Its symmetry must be general.
template <detail::output_target Target, class Element>
void write_matrix_market(Target&& target, dense_view<Element> X, const write_options& options = {}) {
    if (options.symmetry != matrix_symmetry::general) {
        detail::fail<std::invalid_argument>(
            "write_matrix_market: only a sparse matrix can be written as a triangle");
    }
    detail::write_market<std::remove_const_t<Element>>(target, "array", options, [&](auto& sink) {
        sink.write(detail::join(X.rows(), " ", X.cols(), "\n"));
        for (std::size_t k = 0; k < X.rows() * X.cols(); ++k) {
            sink.write(X(k % X.rows(), k / X.rows()), '\n');
        }
    });
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, class Element>
void write_matrix_market(const Policy& /*policy*/, Target&& target, dense_view<Element> X,
                         const write_options& options = {}) {
    write_matrix_market(target, X, options);
}

/// Writes a vector as an array of one column.
template <detail::output_target Target, class Vector>
    requires requires(const Vector& x) { detail::span_of(x); }
void write_matrix_market(Target&& target, const Vector& x, const write_options& options = {}) {
    const auto values = detail::span_of(x);
    write_matrix_market(target, dense_view(values.data(), values.size(), 1, col_major), options);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, class Vector>
    requires requires(const Vector& x) { detail::span_of(x); }
void write_matrix_market(const Policy& /*policy*/, Target&& target, const Vector& x,
                         const write_options& options = {}) {
    write_matrix_market(target, x, options);
}

} // namespace quadsparse
