#pragma once

// Fixing some unknowns of A x = b. Their rows and columns become stored zeros but for the diagonal, and b
// takes up what the columns held. So any symmetry stays, and so do the matrix's units.

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/execution/policy.hpp>

#include <optional>
#include <vector>

namespace quadsparse {
namespace detail {

/// The fixed unknowns of a square matrix, as the caller lists them. One may be listed again.
class fixed_unknowns {
public:
    fixed_unknowns() = default;

    template <any_matrix Matrix, index_array I>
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

/// What a right-hand side needs of the rows and columns that were erased.
template <number Value>
struct erased_entries {
    buffer<fixed_coupling<Value>> couplings;
    /// For each place in the list of fixed unknowns.
    buffer<Value> diagonal;
    /// For each place, whether its row and column were erased before: they store entries beside the diagonal,
    /// and all of those are zero.
    buffer<bool> erased_before;
};

template <number Value>
bool can_fix_with(Value diagonal) {
    return diagonal != Value{} && std::isfinite(magnitude(diagonal));
}

/// The median in size of the diagonal entries, or else of all entries, or else 1.
template <number Value, integer Index, integer Offset>
Value typical_entry(const csr_matrix<Value, Index, Offset>& A) {
    for (const bool any : {false, true}) {
        buffer<Value> entries;
        for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
            if ((any || row == col) && can_fix_with(value)) {
                entries.push_back(value);
            }
        });
        if (!entries.empty()) {
            Value* const middle = entries.begin() + entries.size() / 2;
            std::nth_element(entries.begin(), middle, entries.end(),
                             [](Value a, Value b) { return magnitude(a) < magnitude(b); });
            return *middle;
        }
    }
    return Value{1};
}

/// Every fixed row stores its diagonal entry.
template <number Value, integer Index, integer Offset>
erased_entries<Value> entries_to_erase(const csr_matrix<Value, Index, Offset>& A,
                                       const fixed_unknowns& fixed) {
    const std::size_t count = fixed.listed().size();
    erased_entries<Value> erased{{}, buffer<Value>(count), buffer<bool>(count, false)};
    buffer<bool> coupled(count, false);
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        for (const std::size_t end : {row, col}) {
            if (row != col && fixed.contains(end)) {
                (value == Value{} ? erased.erased_before : coupled)[fixed.position(end)] = true;
            }
        }
        if (fixed.contains(col) && !fixed.contains(row)) {
            erased.couplings.push_back({row, fixed.position(col), value});
        }
    });
    std::optional<Value> typical;
    for (std::size_t k = 0; k < count; ++k) {
        const Value own = A.values()[position_of(A, fixed.listed()[k], fixed.listed()[k])];
        if (!can_fix_with(own) && !typical) {
            typical = typical_entry(A);
        }
        erased.diagonal[k] = can_fix_with(own) ? own : *typical;
        erased.erased_before[k] = erased.erased_before[k] && !coupled[k] && can_fix_with(own);
    }
    return erased;
}

template <number Value, integer Index, integer Offset>
void erase(csr_matrix<Value, Index, Offset>& A, const fixed_unknowns& fixed,
           const erased_entries<Value>& erased) {
    Value* stored = A.values().data();
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        *stored++ = !fixed.contains(row) && !fixed.contains(col) ? value
                    : row == col                                 ? erased.diagonal[fixed.position(row)]
                                                                 : Value{};
    });
}

/// Throws where a column that b needs was erased before.
template <number Value>
void check_not_erased(std::span<Value> b, const fixed_unknowns& fixed, const erased_entries<Value>& erased,
                      const std::vector<Value>& values) {
    for (std::size_t k = 0; k < values.size(); ++k) {
        if (erased.erased_before[k] && (values[k] != Value{} || b[fixed.listed()[k]] != Value{})) {
            fail<std::invalid_argument>("apply_dirichlet: row and column ", fixed.listed()[k],
                                        " hold only zeros beside the diagonal, as if they were fixed before; "
                                        "assemble A again, or use a dirichlet_plan");
        }
    }
}

template <number Value>
void lift(std::span<Value> b, const fixed_unknowns& fixed, const erased_entries<Value>& erased,
          const std::vector<Value>& values) {
    for (const auto& [row, position, value] : erased.couplings) {
        b[row] = static_cast<Value>(wrapping(b[row]) - wrapping(times(value, values[position])));
    }
    for (std::size_t k = 0; k < values.size(); ++k) {
        b[fixed.listed()[k]] = times(erased.diagonal[k], values[k]);
    }
}

} // namespace detail

/// Fixes some unknowns of A x = b, for any number of right-hand sides and fixed values. It owns the changed
/// matrix, and leaves A as it is.
template <detail::number Value, detail::integer Index = std::int32_t, detail::integer Offset = Index>
class dirichlet_plan {
public:
    dirichlet_plan() = default;

    /// A fixed row keeps its diagonal entry. One that has none, or a zero, gets the median of the others.
    template <detail::any_matrix Matrix, detail::index_array I = detail::index_list>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    dirichlet_plan(const Matrix& A, const I& indices) : dirichlet_plan(serial<>{}, A, indices) {}

    /// The same with a policy.
    template <execution_policy Policy, detail::any_matrix Matrix, detail::index_array I = detail::index_list>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    dirichlet_plan(const Policy& policy, const Matrix& A, const I& indices) {
        own_.fixed = {"dirichlet_plan", A, indices};
        own_.matrix = copy_with_diagonal(policy.threads(), A);
        own_.erased = detail::entries_to_erase(own_.matrix, own_.fixed);
        detail::erase(own_.matrix, own_.fixed, own_.erased);
    }

    /// Takes the values of a matrix with the pattern that the plan was made for. The arrays of matrix() stay
    /// in place. Throws std::invalid_argument, and changes nothing, for another size or pattern.
    template <execution_policy Policy, detail::any_matrix Matrix>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    void update_values(const Policy& policy, const Matrix& A) {
        csr_matrix<Value, Index, Offset>& kept = own_.matrix;
        detail::check_same_size(A, kept.rows(), kept.cols());
        const csr_matrix<Value, Index, Offset> given = copy_with_diagonal(policy.threads(), A);
        if (const std::size_t row = detail::pattern_of(1, kept.view()).first_differing_row(1, given);
            row < detail::as_size(kept.rows())) {
            detail::fail<std::invalid_argument>("update_values: the pattern differs in row ", row);
        }
        own_.erased = detail::entries_to_erase(given, own_.fixed);
        std::ranges::copy(given.values(), kept.values().begin());
        detail::erase(kept, own_.fixed, own_.erased);
    }

    /// The same on one thread.
    template <detail::any_matrix Matrix>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    void update_values(const Matrix& A) {
        update_values(serial<>{}, A);
    }

    /// The matrix to solve with.
    [[nodiscard]] const csr_matrix<Value, Index, Offset>& matrix() const& noexcept { return own_.matrix; }
    void matrix() const&& = delete;

    /// Changes a new b so that matrix() x = b gives x[indices[k]] = values[k].
    template <detail::output_vector<Value> B, detail::input_vector<Value> V = std::initializer_list<Value>>
    void lift(B&& b, const V& values) const {
        const std::span<Value> right = detail::span_of(b);
        detail::check_apart("lift", "b", right, own_.matrix);
        detail::lift(right, own_.fixed, own_.erased,
                     own_.fixed.template checked<Value>("lift", detail::span_of(values), right.size()));
    }

private:
    template <detail::any_matrix Matrix>
    [[nodiscard]] csr_matrix<Value, Index, Offset> copy_with_diagonal(int threads, const Matrix& A) const {
        return {A.rows(), A.cols(), detail::with_sorted_rows(A, [&](const auto& sorted) {
                    return with_diagonal(threads, sorted);
                })};
    }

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
        detail::erased_entries<Value> erased;
    };

    detail::all_or_nothing<members> own_;
};

/// Takes its types from its arguments.
template <detail::any_matrix Matrix, detail::index_array I = detail::index_list>
dirichlet_plan(const Matrix&, const I&)
    -> dirichlet_plan<detail::value_of<Matrix>, detail::index_of<Matrix>, detail::offset_of<Matrix>>;

/// Takes its types from its arguments.
template <execution_policy Policy, detail::any_matrix Matrix, detail::index_array I = detail::index_list>
dirichlet_plan(const Policy&, const Matrix&, const I&)
    -> dirichlet_plan<detail::value_of<Matrix>, detail::index_of<Matrix>, detail::offset_of<Matrix>>;

/// Changes A and b in place, so that A x = b gives x[indices[k]] = values[k]. The pattern stays.
/// It erases the columns that a further b would need, so a second call on the same A throws
/// std::invalid_argument. For several right-hand sides, use a dirichlet_plan.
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
    const detail::erased_entries<Value> erased = detail::entries_to_erase(A, fixed);
    detail::check_not_erased(right, fixed, erased, wanted);
    detail::lift(right, fixed, erased, wanted);
    detail::erase(A, fixed, erased);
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
