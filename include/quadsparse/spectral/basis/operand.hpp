#pragma once

// From a caller's matrix or operator to what the spectral functions work on.

#include <quadsparse/spectral/basis/matrix_free.hpp>
#include <quadsparse/system/exact_arithmetic.hpp>
#include <quadsparse/system/linear_map.hpp>
#include <quadsparse/system/square_rows.hpp>

namespace quadsparse::detail {

template <class Operand>
concept spectral_operand =
    any_matrix<Operand> || std::same_as<Operand, matrix_free<typename types_of<Operand>::value_type>>;

/// The narrowest type that holds the values of all.
template <spectral_operand... Operands>
struct spectral_types {
    using real = std::common_type_t<real_of<as_field<typename types_of<Operands>::value_type>>...>;
    using type = std::conditional_t<(complex_number<typename types_of<Operands>::value_type> || ...),
                                    std::complex<real>, real>;
};

template <spectral_operand... Operands>
using spectral_value = typename spectral_types<Operands...>::type;

/// A matrix has its entries, and gets its products from those. An operator has only products.
template <field Value>
struct operand {
    const prepared_matrix<Value>* entries = nullptr;
    linear_map<Value> products = {};

    [[nodiscard]] std::size_t rows() const {
        return entries != nullptr ? as_size(entries->rows()) : products.rows;
    }
    [[nodiscard]] std::size_t cols() const {
        return entries != nullptr ? as_size(entries->cols()) : products.cols;
    }
    /// That of a product with one vector.
    [[nodiscard]] double work() const {
        return entries != nullptr ? static_cast<double>(entries->nnz())
                                  : 10 * static_cast<double>(rows() + cols());
    }

    template <architecture Arch, map_needs Needs>
    [[nodiscard]] linear_map<Value> map(int threads) const {
        return entries != nullptr ? map_of_matrix<Arch, Value, Needs, rows_view<Value>>(threads, *entries)
                                  : products;
    }
};

/// Calls use(operand). Throws for an entry that is not finite.
template <field Value, any_matrix Matrix>
void with_operand(const char* caller, int threads, const Matrix& A,
                  function_ref<void(const operand<Value>&)> use) {
    require_exact_arithmetic<Value>();
    with_rows<Value>(caller, threads, A, [&](const prepared_matrix<Value>& rows) {
        rows.check_finite().throw_if_refused(caller);
        use({&rows});
    });
}

template <field Value>
void with_operand(const char* caller, int /*threads*/, const matrix_free<Value>& A,
                  function_ref<void(const operand<Value>&)> use) {
    require_exact_arithmetic<Value>();
    if (!A.multiply) {
        fail<std::invalid_argument>(caller, ": the operator has no function to multiply by");
    }
    const auto forward = [](const linear_map<Value>& map, const Value* x, Value* y) {
        static_cast<const matrix_free<Value>*>(map.source)->multiply({x, map.cols}, {y, map.rows});
    };
    const auto backward = [](const linear_map<Value>& map, const Value* x, Value* y) {
        static_cast<const matrix_free<Value>*>(map.source)->multiply_adjoint({x, map.cols}, {y, map.rows});
    };
    use({nullptr,
         {as_size<std::int64_t>(A.rows),
          as_size<std::int64_t>(A.cols),
          1,
          &A,
          {forward},
          {A.multiply_adjoint ? +backward : nullptr}}});
}

template <spectral_operand Operand>
std::size_t unknowns_of(const Operand& A) {
    if constexpr (any_matrix<Operand>) {
        return as_size(A.cols());
    } else {
        return as_size<std::int64_t>(A.cols);
    }
}

template <field Value>
void check_adjoint(const char* caller, const linear_map<Value>& A) {
    if (!A.adjoint()) {
        fail<std::invalid_argument>(caller, ": the operator needs multiply_adjoint");
    }
}

inline void check_tolerance(const char* caller, double tolerance) {
    if (!(tolerance >= 0)) {
        fail<std::invalid_argument>(caller, ": the tolerance is negative or NaN");
    }
}

} // namespace quadsparse::detail
