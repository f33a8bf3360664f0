#pragma once

#include <quadsparse/core/field.hpp>
#include <quadsparse/product/multiply_dense.hpp>

namespace quadsparse::detail {

/// A matrix, a function or a preconditioner as a solver sees it, so that solvers compile once for each value
/// type. It borrows its source.
template <field Value>
struct linear_map {
    struct products {
        void (*vector)(const linear_map&, const Value* x, Value* y) = nullptr;
        /// Without this, a block goes column by column.
        void (*block)(const linear_map&, dense_view<const Value> X, dense_view<Value> Y) = nullptr;
    };

    std::size_t rows = 0;
    std::size_t cols = 0;
    int threads = 1;
    const void* source = nullptr;
    products forward = {};
    products backward = {};

    /// False for an empty map, and for the adjoint of one that was made without.
    explicit operator bool() const { return forward.vector != nullptr; }
    [[nodiscard]] linear_map adjoint() const { return {cols, rows, threads, source, backward, forward}; }

    void operator()(const Value* x, Value* y) const { forward.vector(*this, x, y); }
    void operator()(dense_view<const Value> X, dense_view<Value> Y) const {
        forward.block != nullptr
            ? forward.block(*this, X, Y)
            : for_each_column<Value>(X, Y, [&](const Value* x, Value* y) { (*this)(x, y); });
    }
};

/// For a function that sets y from x, on two pointers.
template <field Value, callable<const Value*, Value*> Function>
linear_map<Value> map_of_function(std::size_t rows, std::size_t cols, const Function& function) {
    const auto call = [](const linear_map<Value>& map, const Value* x, Value* y) {
        (*static_cast<const Function*>(map.source))(x, y);
    };
    return {rows, cols, 1, &function, {call}};
}

template <field Value, class Function>
void map_of_function(std::size_t rows, std::size_t cols, const Function&& function) = delete;

/// y = A x
template <architecture Arch, any_matrix Matrix, field Value>
void multiply_arrays(int threads, const Matrix& A, const Value* x, Value* y) {
    const std::span<Value> result(y, as_size(A.rows()));
    multiply_dense<Arch>(threads, plus_times_of<Value, Matrix>{Value{1}}, A, std::span(x, as_size(A.cols())),
                         Value{}, std::span<const Value>(), result);
}

/// The products that a map of a matrix has beside that with one vector. Each is more kernels in a user's
/// build.
struct map_needs {
    bool blocks = false;
    bool adjoint = false;
};

template <architecture Arch, field Value, any_matrix Matrix, bool Adjoint>
struct matrix_products {
    static decltype(auto) matrix_in(const linear_map<Value>& map) {
        const Matrix& A = *static_cast<const Matrix*>(map.source);
        if constexpr (Adjoint) {
            return quadsparse::adjoint(A);
        } else {
            return A;
        }
    }

    static void vector(const linear_map<Value>& map, const Value* x, Value* y) {
        multiply_arrays<Arch>(map.threads, matrix_in(map), x, y);
    }

    static void block(const linear_map<Value>& map, dense_view<const Value> X, dense_view<Value> Y) {
        using algebra = plus_times_of<Value, std::remove_cvref_t<decltype(matrix_in(map))>>;
        multiply_dense<Arch>(map.threads, algebra{Value{1}}, matrix_in(map), X, Value{},
                             dense_view<const Value>(Y), Y);
    }

    template <bool Blocks>
    static typename linear_map<Value>::products listed() {
        if constexpr (Blocks) {
            return {vector, block};
        } else {
            return {vector};
        }
    }
};

template <architecture Arch, field Value, map_needs Needs = map_needs{}, any_matrix Matrix>
linear_map<Value> map_of_matrix(int threads, const Matrix& A) {
    linear_map<Value> map{as_size(A.rows()), as_size(A.cols()), threads, &A,
                          matrix_products<Arch, Value, Matrix, false>::template listed<Needs.blocks>()};
    if constexpr (Needs.adjoint) {
        map.backward = matrix_products<Arch, Value, Matrix, true>::template listed<Needs.blocks>();
    }
    return map;
}

} // namespace quadsparse::detail
