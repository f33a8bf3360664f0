#pragma once

#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/reference.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/algorithms/semirings.hpp>

namespace test {

template <class Arch, class... Arguments>
void multiply_on(int threads, const Arguments&... arguments) {
    threads == 0 ? qs::multiply(qs::serial<Arch>{}, arguments...)
                 : qs::multiply(qs::parallel<Arch>(threads), arguments...);
}

template <operation Op, class Matrix>
decltype(auto) apply(const Matrix& A) {
    if constexpr (Op == operation::transposed) {
        return qs::transposed(A);
    } else if constexpr (Op == operation::adjoint) {
        return qs::adjoint(A);
    } else {
        return A;
    }
}

/// The vector itself, or a row-major view of so many.
template <std::size_t Vectors, class Element>
auto as_columns(std::span<Element> values) {
    if constexpr (Vectors == 1) {
        return values;
    } else {
        return qs::dense_view(values.data(), values.size() / Vectors, Vectors, qs::row_major);
    }
}

/// Whether the manual promises threads a share of this product, however small the shares are.
template <class Matrix>
bool is_shared(const Matrix& A, operation op) {
    constexpr std::int64_t min_scattered_entries = 16'384;
    const bool scatters_in_parts = A.nnz() >= std::max<std::int64_t>(min_scattered_entries, 2 * A.cols());
    if constexpr (requires { A.leaves(); }) {
        const std::vector<qs::qcsr_leaf> leaves = A.leaves();
        const bool by_rows = op == operation::forward && !A.statistics().one_triangle;
        return A.nnz() > 0 && leaves.front().first_row != leaves.back().first_row &&
               (by_rows || scatters_in_parts);
    } else if constexpr (requires { A.sorted_by_row(); }) {
        return A.nnz() > 0 && A.rows() > 1 && A.sorted_by_row() && op == operation::forward;
    } else {
        return A.nnz() > 0 && A.rows() > 1 && (op == operation::forward || scatters_in_parts);
    }
}

template <class Arch, operation Op, class Value>
void check_vector_product(const sample& s, const forms<Value>& all) {
    const reference<Value> expected(s, Op);
    all.for_each([&](const std::string& form, const auto& A) {
        INFO(s.name << ", " << form << ", operation " << static_cast<int>(Op));
        const thread_watch watch(/*eager=*/true);
        expected.check(
            [&](int threads, Value alpha, std::span<const Value> x, Value beta, std::span<Value> y) {
                multiply_on<Arch>(threads, alpha, apply<Op>(A), x, beta, y);
            });
        REQUIRE((watch.reached(2) || !is_shared(A, Op)));
    });
}

template <class Arch, class Value>
void check_vector_products(const std::vector<sample>& samples) {
    for (const sample& s : samples) {
        const forms<Value> all(s);
        check_vector_product<Arch, operation::forward>(s, all);
        check_vector_product<Arch, operation::transposed>(s, all);
        if constexpr (!std::is_arithmetic_v<Value>) {
            check_vector_product<Arch, operation::adjoint>(s, all);
        }
    }
}

template <class Arch, operation Op, class Value>
void check_block_product(const sample& s, const forms<Value>& all, std::size_t vectors) {
    const reference<Value> expected(s, Op, vectors);
    all.for_each([&](const std::string& form, const auto& A) {
        INFO(s.name << ", " << form << ", operation " << static_cast<int>(Op) << ", " << vectors
                    << " vectors");
        const thread_watch watch(/*eager=*/true);
        expected.check(
            [&](int threads, Value alpha, std::span<const Value> x, Value beta, std::span<Value> y) {
                multiply_on<Arch>(threads, alpha, apply<Op>(A),
                                  qs::dense_view(x.data(), x.size() / vectors, vectors, qs::row_major), beta,
                                  qs::dense_view(y.data(), y.size() / vectors, vectors, qs::row_major));
            });
        REQUIRE((watch.reached(2) || !is_shared(A, Op)));
    });
}

} // namespace test
