#pragma once

#include <quadsparse/algorithms/structure/matrix_pair.hpp>
#include <quadsparse/execution/partition.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace quadsparse {

/// One place in the grid of from_blocks(): any matrix, or with {} nothing. It borrows a CSR matrix of its own
/// types that has a name, and copies anything else.
template <detail::number Value, detail::integer Index = std::int32_t, detail::integer Offset = Index>
class matrix_block {
public:
    matrix_block() = default;

    /// Borrows or copies A.
    template <detail::any_matrix Matrix>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    matrix_block(Matrix&& A) { // NOLINT(bugprone-forwarding-reference-overload)
        if constexpr (detail::borrowable<Matrix> && requires { view_ = A.view(); }) {
            if (!detail::is_view<std::remove_cvref_t<Matrix>> || detail::has_sorted_rows(A.view())) {
                view_ = A.view();
                return;
            }
        }
        copy_ = std::make_shared<const csr_matrix<Value, Index, Offset>>(to_csr<Offset>(A));
        view_ = copy_->view();
    }

    /// Nothing for an empty place.
    [[nodiscard]] const std::optional<csr_view<Value, Index, Offset>>& view() const { return view_; }

private:
    std::shared_ptr<const csr_matrix<Value, Index, Offset>> copy_;
    std::optional<csr_view<Value, Index, Offset>> view_;
};

namespace detail {

template <number Value, integer Index, integer Offset>
using block_grid = std::vector<std::vector<matrix_block<Value, Index, Offset>>>;

/// A grid of blocks whose sizes agree.
template <number Value, integer Index, integer Offset>
class placed_blocks {
public:
    placed_blocks(const char* caller, const block_grid<Value, Index, Offset>& grid) : lines_(grid.size()) {
        std::vector<std::optional<std::size_t>> heights(grid.size());
        std::vector<std::optional<std::size_t>> widths(grid.empty() ? 0 : grid[0].size());
        for (std::size_t i = 0; i < grid.size(); ++i) {
            if (grid[i].size() != widths.size()) {
                fail<std::invalid_argument>(caller, ": row ", i, " of the grid has ", grid[i].size(),
                                            " places, but the first has ", widths.size());
            }
            for (std::size_t j = 0; j < widths.size(); ++j) {
                if (const auto& A = grid[i][j].view()) {
                    const std::size_t height = heights[i].value_or(as_size(A->rows()));
                    const std::size_t width = widths[j].value_or(as_size(A->cols()));
                    if (height != as_size(A->rows()) || width != as_size(A->cols())) {
                        fail<std::invalid_argument>(caller, ": block (", i, ", ", j, ") is ", A->rows(),
                                                    " x ", A->cols(), ", but those before it need ", height,
                                                    " x ", width);
                    }
                    heights[i] = height;
                    widths[j] = width;
                    lines_[i].push_back({*A, j});
                }
            }
        }
        first_rows_ = starts_of(caller, "row", heights);
        first_cols_ = starts_of(caller, "column", widths);
    }

    [[nodiscard]] csr_matrix<Value, Index, Offset> joined(int threads) const {
        const shape<Index> size(first_rows_.back(), first_cols_.back());
        draft S = with_offsets();
        for_each_range(
            threads, first_rows_.back(), [&](std::size_t row) { return as_size(S.offsets[row]) + row; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t i = 0; i < lines_.size(); ++i) {
                    write_line(i, {std::max<>(first, first_rows_[i]), std::min<>(last, first_rows_[i + 1])},
                               S);
                }
            });
        return {size.rows, size.cols, std::move(S)};
    }

private:
    using draft = csr_draft<Value, Index, Offset>;

    struct placed {
        csr_view<Value, Index, Offset> A;
        std::size_t grid_col;
    };

    static std::vector<std::size_t> starts_of(const char* caller, const char* what,
                                              const std::vector<std::optional<std::size_t>>& sizes) {
        std::vector<std::size_t> starts{0};
        for (const std::optional<std::size_t>& size : sizes) {
            if (!size) {
                fail<std::invalid_argument>(
                    caller, ": ", what, " ", starts.size() - 1,
                    " of the grid is empty, so it has no size; give it a matrix with no entries");
            }
            starts.push_back(checked_plus(starts.back(), *size));
        }
        return starts;
    }

    /// A row ends where its line starts, plus where it ends in each block.
    [[nodiscard]] draft with_offsets() const {
        draft S{buffer<Offset>(first_rows_.back() + 1), {}, {}};
        S.offsets[0] = 0;
        std::size_t total = 0;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            const std::span<Offset> ends(S.offsets.data() + first_rows_[i] + 1,
                                         first_rows_[i + 1] - first_rows_[i]);
            std::ranges::fill(ends, static_cast<Offset>(total));
            for (const placed& block : lines_[i]) {
                total += as_size(block.A.nnz());
                std::ranges::transform(ends, block.A.row_offsets().subspan(1), ends.begin(), sum_of{});
            }
        }
        check_offsets_hold<Offset>(total);
        S.columns.resize(total);
        S.values.resize(total);
        return S;
    }

    /// A block that is alone in its line is copied in one piece.
    void write_line(std::size_t i, interval rows, draft& S) const {
        for (std::size_t row = rows.first, end = 0; row < rows.last; row = end) {
            end = lines_[i].size() == 1 ? rows.last : row + 1;
            Index* columns = S.columns.data() + S.offsets[row];
            Value* values = S.values.data() + S.offsets[row];
            for (const auto& [A, grid_col] : lines_[i]) {
                const std::size_t first = as_size(A.row_offsets()[row - first_rows_[i]]);
                const std::size_t count = as_size(A.row_offsets()[end - first_rows_[i]]) - first;
                const Index* const given = A.col_indices().data() + first;
                columns = grid_col == 0 ? std::copy_n(given, count, columns)
                                        : std::transform(given, given + count, columns,
                                                         [shift = static_cast<Index>(first_cols_[grid_col])](
                                                             Index col) { return plus(col, shift); });
                values = std::copy_n(A.values().data() + first, count, values);
            }
        }
    }

    std::vector<std::vector<placed>> lines_;
    std::vector<std::size_t> first_rows_;
    std::vector<std::size_t> first_cols_;
};

/// Has the widest of their offset types.
template <class First, class... Rest>
struct csr_for_all : std::type_identity<csr_for<std::remove_cvref_t<First>>> {};
template <class First, class Second, class... Rest>
struct csr_for_all<First, Second, Rest...> : csr_for_all<csr_for_pair<First, Second>, Rest...> {};

template <axis Along, class... Matrices, class Result = typename csr_for_all<Matrices...>::type>
Result stacked(const char* caller, int threads, const Matrices&... all_given) {
    block_grid<value_of<Result>, index_of<Result>, typename Result::offset_type> grid;
    ((Along == per_row || grid.empty() ? grid.emplace_back() : grid.back()).emplace_back(all_given), ...);
    return placed_blocks(caller, grid).joined(threads);
}

} // namespace detail

/// One matrix from a grid of blocks, row after row, as in from_blocks<double>({{A, B}, {{}, C}}). Each row
/// and each column of the grid needs a matrix. Throws std::invalid_argument where sizes disagree, and
/// std::overflow_error if the result outgrows its types.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::integer Offset = Index,
          execution_policy Policy>
[[nodiscard]] csr_matrix<Value, Index, Offset>
from_blocks(const Policy& policy, const detail::block_grid<Value, Index, Offset>& grid) {
    return detail::placed_blocks<Value, Index, Offset>("from_blocks", grid).joined(policy.threads());
}

/// The same on one thread.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::integer Offset = Index>
[[nodiscard]] csr_matrix<Value, Index, Offset>
from_blocks(const detail::block_grid<Value, Index, Offset>& grid) {
    return from_blocks<Value, Index, Offset>(serial<>{}, grid);
}

/// Each matrix below the one before. The result has the widest of their offset types.
template <execution_policy Policy, detail::any_matrix First, detail::alike_matrices<First>... Rest>
[[nodiscard]] auto stack_rows(const Policy& policy, const First& A, const Rest&... rest) {
    return detail::stacked<per_row>("stack_rows", policy.threads(), A, rest...);
}

/// The same on one thread.
template <detail::any_matrix First, detail::alike_matrices<First>... Rest>
[[nodiscard]] auto stack_rows(const First& A, const Rest&... rest) {
    return stack_rows(serial<>{}, A, rest...);
}

/// Each matrix to the right of the one before. The result has the widest of their offset types.
template <execution_policy Policy, detail::any_matrix First, detail::alike_matrices<First>... Rest>
[[nodiscard]] auto stack_cols(const Policy& policy, const First& A, const Rest&... rest) {
    return detail::stacked<per_col>("stack_cols", policy.threads(), A, rest...);
}

/// The same on one thread.
template <detail::any_matrix First, detail::alike_matrices<First>... Rest>
[[nodiscard]] auto stack_cols(const First& A, const Rest&... rest) {
    return stack_cols(serial<>{}, A, rest...);
}

} // namespace quadsparse
