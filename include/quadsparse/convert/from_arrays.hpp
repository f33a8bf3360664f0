#pragma once

#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/mirror.hpp>
#include <quadsparse/dense/operands.hpp>
#include <quadsparse/execution/policy.hpp>

#include <optional>

namespace quadsparse {

/// How from_triplets(), from_csr() and their like take their arrays.
struct array_options {
    /// Indices and offsets count from 1, as in Fortran.
    bool one_based = false;
    /// With a symmetry, the arrays hold one triangle, either one, and the other is filled in.
    matrix_symmetry symmetry = matrix_symmetry::general;
    /// By default, values are summed, and an edge that is listed again counts once.
    std::optional<duplicates> rule = std::nullopt;
};

namespace detail {

/// Collects entries as a user's arrays count them.
template <number Value, integer Index>
class array_assembler {
public:
    template <integer Rows, integer Cols>
    array_assembler(const char* caller, Rows rows, Cols cols, std::size_t entries,
                    const array_options& options)
        : caller_(caller), options_(options), coo_(rows, cols) {
        if (mirrored() && coo_.rows() != coo_.cols()) {
            fail<std::invalid_argument>(caller, ": a matrix with a symmetry must be square, but this one is ",
                                        rows, " x ", cols);
        }
        coo_.reserve(mirrored() ? 2 * entries : entries);
    }

    template <integer Row, integer Col>
    void add(Row row, Col col, Value value) {
        const std::size_t i = as_size(row) - base();
        const std::size_t j = as_size(col) - base();
        if (std::cmp_less(row, base()) || std::cmp_less(col, base()) || i >= as_size(coo_.rows()) ||
            j >= as_size(coo_.cols())) {
            fail<std::out_of_range>(caller_, ": (", row, ", ", col, ") is outside a matrix of ", coo_.rows(),
                                    " x ", coo_.cols(), " that counts from ", base());
        }
        coo_.add(i, j, value);
        if (mirrored() && i != j) {
            if (!has_mirror_image(value, options_.symmetry)) {
                fail<std::overflow_error>(caller_, ": the mirror image of (", row, ", ", col,
                                          ") outgrows the value type");
            }
            coo_.add(j, i, mirror_image(value, options_.symmetry));
            (i > j ? has_lower_ : has_upper_) = true;
        }
    }

    /// Adds compressed rows, or with `by_columns` compressed columns.
    template <integer Offset, integer Inner>
    void add_compressed(std::span<const Offset> offsets, std::span<const Inner> indices,
                        std::span<const Value> values, bool by_columns) {
        const std::size_t lines = as_size(by_columns ? coo_.cols() : coo_.rows());
        if (offsets.size() != lines + 1 || indices.size() != values.size()) {
            fail<std::invalid_argument>(caller_, ": ", offsets.size(), " offsets for ", lines,
                                        by_columns ? " columns, and " : " rows, and ", indices.size(),
                                        " indices for ", values.size(), " values");
        }
        if (std::cmp_not_equal(offsets.front(), base()) ||
            std::cmp_not_equal(offsets.back(), values.size() + base()) ||
            !std::is_sorted(offsets.begin(), offsets.end())) {
            fail<std::invalid_argument>(caller_, ": the offsets run from ", offsets.front(), " to ",
                                        offsets.back(), ", but must run from ", base(), " to ",
                                        values.size() + base(), " and never fall");
        }
        for (std::size_t line = 0, k = 0; line < lines; ++line) {
            for (; k + base() < as_size(offsets[line + 1]); ++k) {
                by_columns ? add(indices[k], line + base(), values[k])
                           : add(line + base(), indices[k], values[k]);
            }
        }
    }

    /// With both triangles of a symmetric matrix given, summing would silently double them.
    template <integer Offset>
    [[nodiscard]] csr_matrix<Value, Index, Offset> finish(bool edges) const {
        if (!edges && has_lower_ && has_upper_) {
            fail<std::invalid_argument>(
                caller_, ": a symmetry is given, but the arrays have entries in both triangles");
        }
        return to_csr<Offset>(coo_, options_.rule.value_or(edges ? duplicates::keep_first : duplicates::sum));
    }

private:
    [[nodiscard]] std::size_t base() const { return options_.one_based ? 1 : 0; }
    [[nodiscard]] bool mirrored() const { return options_.symmetry != matrix_symmetry::general; }

    const char* caller_;
    array_options options_;
    coo_matrix<Value, Index> coo_;
    bool has_lower_ = false;
    bool has_upper_ = false;
};

template <integer Index, integer Offset, integer Rows, integer Cols, index_array P, index_array J,
          value_array V>
auto from_compressed(axis lines, Rows rows, Cols cols, const P& offsets, const J& indices, const V& values,
                     const array_options& options) {
    array_assembler<std::ranges::range_value_t<V>, Index> assembler(
        lines == per_row ? "from_csr" : "from_csc", rows, cols, size_of(values), options);
    assembler.add_compressed(elements_of(offsets), elements_of(indices), elements_of(values),
                             lines == per_col);
    return assembler.template finish<Offset>(/*edges=*/false);
}

} // namespace detail

/// Copies three arrays of equal length. Their indices may have any integer type.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array I = detail::index_list,
          detail::index_array J = detail::index_list, detail::value_array V = std::initializer_list<double>>
[[nodiscard]] auto from_triplets(Rows rows, Cols cols, const I& row_indices, const J& col_indices,
                                 const V& values, const array_options& options = {}) {
    const std::size_t count = detail::size_of(values);
    if (detail::size_of(row_indices) != count || detail::size_of(col_indices) != count) {
        detail::fail<std::invalid_argument>("from_triplets: ", detail::size_of(row_indices), " row indices, ",
                                            detail::size_of(col_indices), " column indices and ", count,
                                            " values");
    }
    detail::array_assembler<std::ranges::range_value_t<V>, Index> assembler("from_triplets", rows, cols,
                                                                            count, options);
    for (std::size_t k = 0; k < count; ++k) {
        assembler.add(std::data(row_indices)[k], std::data(col_indices)[k], std::data(values)[k]);
    }
    return assembler.template finish<Offset>(/*edges=*/false);
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, execution_policy Policy,
          detail::integer Rows, detail::integer Cols, detail::index_array I = detail::index_list,
          detail::index_array J = detail::index_list, detail::value_array V = std::initializer_list<double>>
[[nodiscard]] auto from_triplets(const Policy& /*policy*/, Rows rows, Cols cols, const I& row_indices,
                                 const J& col_indices, const V& values, const array_options& options = {}) {
    return from_triplets<Index, Offset>(rows, cols, row_indices, col_indices, values, options);
}

/// Puts `value` at (source, target) for each edge.
/// With a symmetry, an edge may be listed in either direction.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array I, detail::index_array J, detail::number Value>
[[nodiscard]] csr_matrix<Value, Index, Offset> from_edges(Rows rows, Cols cols, const I& sources,
                                                          const J& targets, Value value,
                                                          const array_options& options = {}) {
    if (detail::size_of(sources) != detail::size_of(targets)) {
        detail::fail<std::invalid_argument>("from_edges: ", detail::size_of(sources), " sources but ",
                                            detail::size_of(targets), " targets");
    }
    detail::array_assembler<Value, Index> assembler("from_edges", rows, cols, detail::size_of(sources),
                                                    options);
    for (std::size_t k = 0; k < detail::size_of(sources); ++k) {
        assembler.add(std::data(sources)[k], std::data(targets)[k], value);
    }
    return assembler.template finish<Offset>(/*edges=*/true);
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, execution_policy Policy,
          detail::integer Rows, detail::integer Cols, detail::index_array I, detail::index_array J,
          detail::number Value>
[[nodiscard]] csr_matrix<Value, Index, Offset> from_edges(const Policy& /*policy*/, Rows rows, Cols cols,
                                                          const I& sources, const J& targets, Value value,
                                                          const array_options& options = {}) {
    return from_edges<Index, Offset>(rows, cols, sources, targets, value, options);
}

/// Copies CSR arrays. A csr_view borrows them instead, if they count from 0 and hold the whole matrix.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array P, detail::index_array J, detail::value_array V>
[[nodiscard]] auto from_csr(Rows rows, Cols cols, const P& row_offsets, const J& col_indices, const V& values,
                            const array_options& options = {}) {
    return detail::from_compressed<Index, Offset>(per_row, rows, cols, row_offsets, col_indices, values,
                                                  options);
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, execution_policy Policy,
          detail::integer Rows, detail::integer Cols, detail::index_array P, detail::index_array J,
          detail::value_array V>
[[nodiscard]] auto from_csr(const Policy& /*policy*/, Rows rows, Cols cols, const P& row_offsets,
                            const J& col_indices, const V& values, const array_options& options = {}) {
    return from_csr<Index, Offset>(rows, cols, row_offsets, col_indices, values, options);
}

/// Copies CSC arrays.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array P, detail::index_array I, detail::value_array V>
[[nodiscard]] auto from_csc(Rows rows, Cols cols, const P& col_offsets, const I& row_indices, const V& values,
                            const array_options& options = {}) {
    return detail::from_compressed<Index, Offset>(per_col, rows, cols, col_offsets, row_indices, values,
                                                  options);
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, execution_policy Policy,
          detail::integer Rows, detail::integer Cols, detail::index_array P, detail::index_array I,
          detail::value_array V>
[[nodiscard]] auto from_csc(const Policy& /*policy*/, Rows rows, Cols cols, const P& col_offsets,
                            const I& row_indices, const V& values, const array_options& options = {}) {
    return from_csc<Index, Offset>(rows, cols, col_offsets, row_indices, values, options);
}

/// Stores the elements that are not zero.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::dense_operand Dense>
[[nodiscard]] csr_matrix<detail::element_or_void<Dense>, Index, Offset> from_dense(const Dense& elements) {
    using Value = detail::element_or_void<Dense>;
    const dense_view<const Value> X = detail::as_columns(detail::as_dense<const Value>(elements));
    coo_matrix<Value, Index> coo(X.rows(), X.cols());
    for (std::size_t i = 0; i < X.rows(); ++i) {
        for (std::size_t j = 0; j < X.cols(); ++j) {
            if (!detail::is_zero(X(i, j))) {
                coo.add(i, j, X(i, j));
            }
        }
    }
    return to_csr<Offset>(coo);
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, execution_policy Policy,
          detail::dense_operand Dense>
[[nodiscard]] csr_matrix<detail::element_or_void<Dense>, Index, Offset> from_dense(const Policy& /*policy*/,
                                                                                   const Dense& elements) {
    return from_dense<Index, Offset>(elements);
}

/// A square matrix with these values on its diagonal, zeros included.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::value_array V>
[[nodiscard]] csr_matrix<std::ranges::range_value_t<V>, Index, Offset> from_diagonal(const V& diagonal) {
    using Value = std::ranges::range_value_t<V>;
    const auto write = [&](std::size_t row, Index* column, Value* value) -> std::size_t {
        *column = static_cast<Index>(row);
        *value = std::data(diagonal)[row];
        return 1;
    };
    const std::size_t size = detail::size_of(diagonal);
    return {size, size,
            detail::build_rows<Value, Index>(1, size, [](std::size_t row) { return row; }, write)};
}

/// The identity matrix of that size.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::integer Offset = Index,
          detail::integer Size>
[[nodiscard]] csr_matrix<Value, Index, Offset> identity(Size size) {
    return from_diagonal<Index, Offset>(detail::buffer<Value>(
        detail::as_size(detail::checked_size<Index>(size, "identity: the size")), Value{1}));
}

} // namespace quadsparse
