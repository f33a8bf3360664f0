#pragma once

#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/spectral/basis/operand.hpp>
#include <quadsparse/spectral/eigen/eigen_options.hpp>
#include <quadsparse/system/symmetry.hpp>

namespace quadsparse::detail {

inline spectrum checked_end(const eigen_options& options, bool is_pair) {
    const spectrum which = options.which.value_or(options.target ? spectrum::nearest
                                                  : is_pair      ? spectrum::smallest
                                                                 : spectrum::largest);
    if (options.target && (which != spectrum::nearest || !std::isfinite(*options.target))) {
        fail<std::invalid_argument>("eigenpairs: a target must be finite, and is only for spectrum::nearest");
    }
    check_tolerance("eigenpairs", options.tolerance.value_or(0));
    return which;
}

template <field Value>
void check_hermitian(const char* caller, const prepared_matrix<Value>& A) {
    const auto root_of_size = [&](std::size_t row) { return std::sqrt(A.row_sums()[row]); };
    bool conjugates = true;
    check_symmetry<Value>(A, /*may_be_triangle=*/false, symmetry::hermitian, root_of_size, conjugates)
        .throw_if_refused(caller);
    A.declare_hermitian();
}

/// By x^H A y and (A x)^H y, for two random vectors.
template <field Value>
void check_hermitian(const linear_map<Value>& A) {
    using real = real_of<Value>;
    dense_matrix<Value> V(A.rows, 4);
    for (std::size_t k = 0; k < 2 * A.rows; ++k) {
        V.column(0)[k] = pseudo_random<real>(k);
    }
    A(V.column(0), V.column(2));
    A(V.column(1), V.column(3));
    vector_passes<default_arch, Value> passes(1, A.rows);
    const real size = passes.norm(V.column(2)) + passes.norm(V.column(3));
    if (!(std::abs(passes.inner(V.column(0), V.column(3)) - passes.inner(V.column(2), V.column(1))) <=
          std::cbrt(std::numeric_limits<real>::epsilon()) * size)) {
        fail<std::invalid_argument>("eigenpairs: the operator ",
                                    std::isfinite(size) ? "is not Hermitian" : "gives NaN or infinity");
    }
}

/// It looks at each 2 x 2 block on the diagonal, which finds most mistakes and needs no factor.
template <field Value>
void check_mass(const prepared_matrix<Value>& M, std::int64_t count) {
    check_hermitian("eigenpairs, in M", M);
    const buffer<Value>& diagonal = M.diagonal();
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        const auto [cols, values] = M.row(row);
        for (std::size_t k = 0; k < cols.size(); ++k) {
            if (!(std::abs(values[k]) <= (1 + noise<Value>)*std::sqrt(std::real(diagonal[row])) *
                                             std::sqrt(std::real(diagonal[as_size(cols[k])])))) {
                fail<std::invalid_argument>("eigenpairs: M is not positive semidefinite, as its entry at (",
                                            row, ", ", cols[k], ") shows");
            }
        }
    }
    if (const std::int64_t masses = M.rows() - std::ranges::count(diagonal, Value{}); count > masses) {
        fail<std::invalid_argument>("eigenpairs: the count is ", count, ", but only ", masses,
                                    " rows of M are not zero");
    }
}

/// A null M is the identity.
template <field Value>
QUADSPARSE_NOINLINE void check_pencil(const operand<Value>& K, const prepared_matrix<Value>* M,
                                      std::int64_t count, const eigen_options& options) {
    const std::size_t rows = K.rows();
    if (rows != K.cols()) {
        fail<std::invalid_argument>("eigenpairs: A is ", rows, " x ", K.cols(), ", but must be square");
    }
    if (M != nullptr && (as_size(M->rows()) != rows || as_size(M->cols()) != rows)) {
        fail<std::invalid_argument>("eigenpairs: M is ", M->rows(), " x ", M->cols(), ", but K is ", rows,
                                    " x ", rows);
    }
    if (as_size(count) > rows) {
        fail<std::invalid_argument>("eigenpairs: the count is ", count, ", but a matrix of ", rows,
                                    " rows has no more eigenvalues than that");
    }
    check_options("eigenpairs", {std::max<std::int64_t>(options.block_size, 1), options.near_null_vectors},
                  rows);
    if (K.entries == nullptr && checked_end(options, false) == spectrum::nearest) {
        fail<std::invalid_argument>(
            "eigenpairs: the eigenvalues nearest a target need a factor, and so a matrix with entries");
    }
    K.entries != nullptr ? check_hermitian("eigenpairs", *K.entries) : check_hermitian(K.products);
    if (M != nullptr) {
        check_mass(*M, count);
    }
}

} // namespace quadsparse::detail
