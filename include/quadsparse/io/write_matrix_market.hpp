#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/dense/operands.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/io/file_options.hpp>
#include <quadsparse/io/market_header.hpp>
#include <quadsparse/io/stream/text_sink.hpp>

namespace quadsparse {

namespace detail {

/// Writes the banner, then calls body(sink) for the rest.
template <number Value>
void write_market(const destination& target, const char* format, write_options options,
                  function_ref<void(text_sink&)> body) {
    if (options.symmetry == matrix_symmetry::hermitian && !complex_number<Value>) {
        options.symmetry = matrix_symmetry::symmetric;
    }
    text_sink sink(target, options.gzip);
    const char* const field = complex_number<Value> ? "complex" : integer<Value> ? "integer" : "real";
    sink.write(join("%%MatrixMarket matrix ", format, " ", field, " ",
                    symmetry_names.at(static_cast<std::size_t>(options.symmetry)), "\n"));
    body(sink);
    sink.commit();
}

template <matrix Matrix>
void write_coordinates(const destination& target, const Matrix& A, const write_options& options) {
    const auto written = [symmetry = options.symmetry](std::size_t row, std::size_t col) {
        return symmetry == matrix_symmetry::general || row > col ||
               (row == col && symmetry != matrix_symmetry::skew_symmetric);
    };
    std::size_t entries = 0;
    for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix>) {
        entries += written(row, col) ? 1U : 0U;
    });
    write_market<value_of<Matrix>>(target, "coordinate", options, [&](text_sink& sink) {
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

template <any_matrix Matrix>
struct market_writing_job : job<file_unit, precompiled_for<Matrix>> {
    static void run(const destination& target, const Matrix& A, const write_options& options) {
        using Value = value_of<Matrix>;
        if constexpr (csr_like<Matrix> || std::same_as<Matrix, coo_matrix<Value, index_of<Matrix>>>) {
            if (options.symmetry == matrix_symmetry::general) {
                return write_coordinates(target, A, options);
            }
        }
        const default_arithmetic exact;
        const auto sorted = to_csr<std::int64_t>(A);
        if (options.symmetry != matrix_symmetry::general) {
            check_symmetry(sorted.view(), options.symmetry);
        }
        write_coordinates(target, sorted, options);
    }
};

template <number Value>
struct array_writing_job : job<file_unit, precompiled_for<Value>> {
    static void run(const destination& target, dense_view<const Value> X, const write_options& options) {
        if (options.symmetry != matrix_symmetry::general) {
            fail<std::invalid_argument>(
                "write_matrix_market: only a sparse matrix can be written as a triangle");
        }
        write_market<Value>(target, "array", options, [&](text_sink& sink) {
            sink.write(join(X.rows(), " ", X.cols(), "\n"));
            for (std::size_t k = 0; k < X.rows() * X.cols(); ++k) {
                sink.write(X(k % X.rows(), k / X.rows()), '\n');
            }
        });
    }
};

} // namespace detail

/// Writes any matrix to a path or a stream, with the shortest digits that read back to the same bits.
/// A file is replaced only once the new one is whole. Throws std::system_error if writing fails, and
/// std::invalid_argument if the matrix lacks the symmetry asked for.
template <detail::output_target Target, detail::any_matrix Matrix>
void write_matrix_market(Target&& target, const Matrix& A, const write_options& options = {}) {
    detail::function_of<detail::market_writing_job<Matrix>>()(detail::destination_of(target), A, options);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, detail::any_matrix Matrix>
void write_matrix_market(const Policy& /*policy*/, Target&& target, const Matrix& A,
                         const write_options& options = {}) {
    write_matrix_market(target, A, options);
}

/// Writes a dense matrix as an array, and a vector as one column. The symmetry must be general.
template <detail::output_target Target, detail::dense_operand Dense>
void write_matrix_market(Target&& target, const Dense& X, const write_options& options = {}) {
    using Value = detail::element_or_void<Dense>;
    detail::function_of<detail::array_writing_job<Value>>()(
        detail::destination_of(target), detail::as_columns(detail::as_dense<const Value>(X)), options);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, detail::dense_operand Dense>
void write_matrix_market(const Policy& /*policy*/, Target&& target, const Dense& X,
                         const write_options& options = {}) {
    write_matrix_market(target, X, options);
}

} // namespace quadsparse
