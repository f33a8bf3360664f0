#pragma once

// Fixing some unknowns of A x = b. Their rows and columns become those of the identity, with the zeros
// stored, and b takes up what the columns held. So any symmetry stays.

#include <quadsparse/algorithms/access.hpp>
#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/execution/policy.hpp>

#include <vector>

namespace quadsparse {
namespace detail {

/// The fixed unknowns of a square matrix, as the caller lists them. One may be listed again.
class fixed_unknowns {
public:
    fixed_unknowns() = default;

    template <matrix Matrix, index_array I>
    fixed_unknowns(const char* caller, const Matrix& A, const I& indices) {
        check_square(caller, A);
        positions_.resize(as_size(A.rows()), free);
        for (const auto index : indices) {
            shape<index_of<Matrix>>(A.rows(), A.cols()).check_contains(index, index, caller);
            positions_[as_size(index)] = listed_.size();
            listed_.push_back(as_size(index));
        }
    }

    [[nodiscard]] bool contains(std::size_t unknown) const { return positions_[unknown] != free; }
    [[nodiscard]] std::span<const std::size_t> listed() const { return listed_; }
    /// Where a fixed unknown is in the list.
    [[nodiscard]] std::size_t position(std::size_t unknown) const { return positions_[unknown]; }

    /// Checks the values against the list and b, and copies them, since they may lie in b.
    template <number Value>
    [[nodiscard]] std::vector<Value> checked(const char* caller, std::span<const Value> values,
                                             std::size_t b_size) const {
        if (b_size != positions_.size() || values.size() != listed_.size()) {
            fail<std::invalid_argument>(caller, ": A is ", positions_.size(), " x ", positions_.size(),
                                        ", b has ", b_size, " elements, and there are ", listed_.size(),
                                        " indices for ", values.size(), " values");
        }
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (position(listed_[k]) != k && values[position(listed_[k])] != values[k]) {
                fail<std::invalid_argument>(caller, ": index ", listed_[k], " is given two different values");
            }
        }
        return {values.begin(), values.end()};
    }

private:
    static constexpr std::size_t free = SIZE_MAX;

    buffer<std::size_t> listed_;
    buffer<std::size_t> positions_;
};

/// An entry of a free row in a fixed column, with that column's position in the list.
template <number Value>
struct fixed_coupling {
    std::size_t row;
    std::size_t position;
    Value value;
};

/// Gives the fixed rows and columns those of the identity, and returns what the columns held.
template <number Value, integer Index, integer Offset>
buffer<fixed_coupling<Value>> decouple(csr_matrix<Value, Index, Offset>& A, const fixed_unknowns& fixed) {
    // Listed first, so that running out of memory changes nothing.
    buffer<fixed_coupling<Value>> couplings;
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        if (fixed.contains(col) && !fixed.contains(row)) {
            couplings.push_back({row, fixed.position(col), value});
        }
    });
    Value* stored = A.values().data();
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        *stored++ = !fixed.contains(row) && !fixed.contains(col) ? value : row == col ? Value{1} : Value{};
    });
    return couplings;
}

template <number Value>
void lift(std::span<Value> b, const fixed_unknowns& fixed, const buffer<fixed_coupling<Value>>& couplings,
          const std::vector<Value>& values) {
    for (const auto& [row, position, value] : couplings) {
        b[row] = static_cast<Value>(wrapping(b[row]) - wrapping(times(value, values[position])));
    }
    for (std::size_t k = 0; k < values.size(); ++k) {
        b[fixed.listed()[k]] = values[k];
    }
}

} // namespace detail

/// Fixes some unknowns of A x = b, for any number of right-hand sides and fixed values. It owns the changed
/// matrix, and leaves A as it is.
template <detail::number Value, detail::integer Index = std::int32_t, detail::integer Offset = Index>
class dirichlet_plan {
public:
    dirichlet_plan() = default;

    /// A fixed row that stores no diagonal entry gets one.
    template <quadsparse::matrix Matrix, detail::index_array I = detail::index_list>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    dirichlet_plan(const Matrix& A, const I& indices) : dirichlet_plan(serial<>{}, A, indices) {}

    /// The same with a policy.
    template <execution_policy Policy, quadsparse::matrix Matrix, detail::index_array I = detail::index_list>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    dirichlet_plan(const Policy& policy, const Matrix& A, const I& indices) {
        own_.fixed = {"dirichlet_plan", A, indices};
        own_.matrix = {A.rows(), A.cols(), detail::with_sorted_rows(A, [&](const auto& sorted) {
                           return with_diagonal(policy.threads(), sorted);
                       })};
        own_.couplings = detail::decouple(own_.matrix, own_.fixed);
    }

    /// The matrix to solve with.
    [[nodiscard]] const csr_matrix<Value, Index, Offset>& matrix() const& noexcept { return own_.matrix; }
    void matrix() const&& = delete;

    /// Changes a new b so that matrix() x = b gives x[indices[k]] = values[k].
    template <detail::output_vector<Value> B, detail::input_vector<Value> V = std::initializer_list<Value>>
    void lift(B&& b, const V& values) const {
        const std::span<Value> right = detail::span_of(b);
        detail::check_apart("lift", "b", right, own_.matrix);
        detail::lift(right, own_.fixed, own_.couplings,
                     own_.fixed.template checked<Value>("lift", detail::span_of(values), right.size()));
    }

private:
    template <detail::integer Given>
    [[nodiscard]] auto with_diagonal(int threads, const csr_view<Value, Index, Given>& A) const {
        const auto room_before = [&](std::size_t row) { return detail::as_size(A.row_offsets()[row]) + row; };
        const auto write = [&](std::size_t row, Index* columns, Value* values) {
            const sparse_row<const Value, Index> given = A.row(row);
            const std::size_t missing =
                own_.fixed.contains(row) && detail::position_of(A, row, row) == A.values().size() ? 1 : 0;
            std::size_t before = 0;
            for (std::size_t k = 0; k < given.columns.size(); ++k) {
                const bool left = detail::as_size(given.columns[k]) < row;
                columns[left ? k : k + missing] = given.columns[k];
                values[left ? k : k + missing] = given.values[k];
                before += left ? 1 : 0;
            }
            if (missing == 1) {
                columns[before] = static_cast<Index>(row);
                values[before] = Value{};
            }
            return given.columns.size() + missing;
        };
        return detail::build_rows<Value, Index>(threads, detail::as_size(A.rows()), room_before, write);
    }

    struct members {
        detail::fixed_unknowns fixed;
        csr_matrix<Value, Index, Offset> matrix;
        detail::buffer<detail::fixed_coupling<Value>> couplings;
    };

    detail::all_or_nothing<members> own_;
};

/// Takes its types from its arguments.
template <matrix Matrix, detail::index_array I = detail::index_list>
dirichlet_plan(const Matrix&, const I&)
    -> dirichlet_plan<detail::value_of<Matrix>, detail::index_of<Matrix>, detail::offset_of<Matrix>>;

/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix, detail::index_array I = detail::index_list>
dirichlet_plan(const Policy&, const Matrix&, const I&)
    -> dirichlet_plan<detail::value_of<Matrix>, detail::index_of<Matrix>, detail::offset_of<Matrix>>;

/// Changes A and b in place, so that A x = b gives x[indices[k]] = values[k]. The pattern stays.
/// Warning: call it once for each assembly of A. It erases the columns that b needs, so a second call on the
/// same A leaves a new b wrong. For several right-hand sides, use a dirichlet_plan.
template <detail::number Value, detail::integer Index, detail::integer Offset, detail::output_vector<Value> B,
          detail::index_array I = detail::index_list,
          detail::input_vector<Value> V = std::initializer_list<Value>>
void apply_dirichlet(csr_matrix<Value, Index, Offset>& A, B&& b, const I& indices, const V& values) {
    const std::span<Value> right = detail::span_of(b);
    const detail::fixed_unknowns fixed("apply_dirichlet", A, indices);
    const std::vector<Value> wanted =
        fixed.checked<Value>("apply_dirichlet", detail::span_of(values), right.size());
    detail::check_apart("apply_dirichlet", "b", right, A);
    for (const std::size_t i : fixed.listed()) {
        if (detail::position_of(A, i, i) == A.values().size()) {
            detail::fail<std::invalid_argument>("apply_dirichlet: row ", i,
                                                " has no diagonal entry; a dirichlet_plan adds one");
        }
    }
    detail::lift(right, fixed, detail::decouple(A, fixed), wanted);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::integer Offset,
          detail::output_vector<Value> B, detail::index_array I = detail::index_list,
          detail::input_vector<Value> V = std::initializer_list<Value>>
void apply_dirichlet(const Policy& /*policy*/, csr_matrix<Value, Index, Offset>& A, B&& b, const I& indices,
                     const V& values) {
    apply_dirichlet(A, b, indices, values);
}

} // namespace quadsparse
