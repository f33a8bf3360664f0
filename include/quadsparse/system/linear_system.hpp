#pragma once

#include <quadsparse/system/linear_map.hpp>
#include <quadsparse/system/row_sizes.hpp>

namespace quadsparse::detail {

/// What a residual is judged by, beside the products. All functions are null for an operator with no
/// entries.
template <field Value>
struct entry_passes {
    const void* source = nullptr;
    void (*residual_and_terms)(const void* source, int threads, const Value* b, const Value* x, Value* r,
                               real_of<Value>* terms) = nullptr;
    void (*accurate_residual)(const void* source, int threads, const Value* b, const Value* x,
                              Value* r) = nullptr;
    /// Clears the flag of each column that has an entry other than zero.
    void (*clear_used_columns)(const void* source, bool* is_empty) = nullptr;
};

template <field Value, any_matrix Matrix>
entry_passes<Value> entry_passes_of(const Matrix& A) {
    return {
        &A,
        [](const void* source, int threads, const Value* b, const Value* x, Value* r, real_of<Value>* terms) {
            residual_and_terms(threads, *static_cast<const Matrix*>(source), b, x, r, terms);
        },
        [](const void* source, int threads, const Value* b, const Value* x, Value* r) {
            accurate_residual(threads, *static_cast<const Matrix*>(source), b, x, r);
        },
        [](const void* source, bool* is_empty) {
            for_each_stored(*static_cast<const Matrix*>(source),
                            [=](std::size_t /*row*/, std::size_t col, value_of<Matrix> value) {
                                is_empty[col] = is_empty[col] && value == value_of<Matrix>{};
                            });
        }};
}

/// For a preconditioner M1 M2 that is split between the two sides of A. All but `multiply` may work in place.
template <field Value>
struct split_maps {
    /// M1^-1 A M2^-1
    linear_map<Value> multiply;
    /// M1^-1, M1, and M2^-1.
    linear_map<Value> split_residual;
    linear_map<Value> true_residual;
    linear_map<Value> true_unknowns;
};

/// A square matrix and its preconditioner.
template <field Value>
struct linear_system {
    int threads;
    linear_map<Value> multiply;
    const row_sizes<real_of<Value>>& rows;
    entry_passes<Value> entries = {};
    /// May be empty.
    linear_map<Value> precondition = {};
    /// Set where `precondition` only multiplies by these, which a method may then do in a pass of its own.
    const Value* inverse_diagonal = nullptr;
    /// May take the place of `precondition`.
    const split_maps<Value>* split = nullptr;

    [[nodiscard]] std::size_t size() const { return multiply.rows; }
};

} // namespace quadsparse::detail
