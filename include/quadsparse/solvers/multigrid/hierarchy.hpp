#pragma once

#include <quadsparse/solvers/multigrid/coarsening.hpp>
#include <quadsparse/solvers/multigrid/dense_lu.hpp>
#include <quadsparse/solvers/multigrid/smoother.hpp>

#include <mutex>

namespace quadsparse::detail {

/// Working vectors that are kept from call to call. A caller that finds them in use gets new ones.
template <field Value>
class kept_scratch {
public:
    kept_scratch() = default;
    kept_scratch(const kept_scratch& /*other*/) noexcept {}
    // NOLINTNEXTLINE(cert-oop54-cpp, bugprone-unhandled-self-assignment): nothing is copied
    kept_scratch& operator=(const kept_scratch& /*other*/) noexcept { return *this; }
    ~kept_scratch() = default;

    void lend(std::size_t size, function_ref<void(Value*)> use) const {
        buffer<Value> own;
        exchange(own);
        own.clear();
        own.resize(size);
        use(own.data());
        exchange(own);
    }

private:
    void exchange(buffer<Value>& other) const {
        const std::scoped_lock lock(mutex_);
        std::swap(kept_, other);
    }

    mutable std::mutex mutex_;
    mutable buffer<Value> kept_;
};

/// The levels of a multigrid, and the cycle through them.
template <field Value>
class hierarchy {
public:
    static constexpr const char* name = "multigrid";

    hierarchy() = default;

    hierarchy(int threads, rows_view<Value> A, near_null_space<Value> space) {
        rows_draft<Value>& first = patterns_.emplace_back();
        first.offsets.append(A.row_offsets());
        first.columns.append(A.col_indices());
        buffer<Value> values;
        buffer<real_of<Value>> errors(as_size(A.rows()), 0);
        while (as_size(A.rows()) > dense_lu<Value>::max_rows) {
            smoother<Value>& S = smoothers_.emplace_back();
            S.set_values(threads, patterns_.back(), {threads, A, checked_diagonal(threads, A)},
                         transfers_.empty());
            std::optional<interpolation<Value>> P = coarsen(threads, A, S.diagonal(), S.radius(), space);
            if (!P) {
                return;
            }
            patterns_.push_back(
                coarse_matrix(threads, A, S.diagonal(), transfers_.emplace_back(std::move(*P))));
            errors = coarse_errors(threads, S.diagonal(), errors, transfers_.back());
            values = std::move(patterns_.back().values);
            A = with_values(patterns_.back(), values);
        }
        bottom_ = {A, checked_diagonal(threads, A), errors};
    }

    [[nodiscard]] std::size_t rows() const { return patterns_.empty() ? 0 : patterns_[0].offsets.size() - 1; }

    /// Keeps the aggregates and the interpolation. All that may be refused comes before any change.
    void update(int threads, rows_view<Value> A) {
        if (rows() == 0) {
            return;
        }
        check_same_pattern(patterns_[0].offsets, patterns_[0].columns, A.row_offsets(), A.col_indices());
        std::vector<scaled_values<Value>> scaled;
        buffer<Value> values;
        buffer<real_of<Value>> errors(rows(), 0);
        for (std::size_t level = 0; level < smoothers_.size(); ++level) {
            scaled.emplace_back(threads, A, checked_diagonal(threads, A));
            if (level < transfers_.size()) {
                values = galerkin_values(threads, A, scaled.back().diagonal, transfers_[level],
                                         patterns_[level + 1]);
                errors = coarse_errors(threads, scaled.back().diagonal, errors, transfers_[level]);
                A = with_values(patterns_[level + 1], values);
            }
        }
        if (is_direct()) {
            bottom_ = {A, checked_diagonal(threads, A), errors};
        }
        for (std::size_t level = 0; level < smoothers_.size(); ++level) {
            smoothers_[level].set_values(threads, patterns_[level], std::move(scaled[level]), level == 0);
        }
    }

    template <architecture Arch>
    void run(int threads, const Value* r, Value* z) const {
        std::size_t room = padded(bottom_.rows());
        for (const smoother<Value>& S : smoothers_) {
            room += (&S == smoothers_.data() ? 2 : 3) * padded(S.rows());
        }
        scratch_.lend(room, [&](Value* scratch) { cycle<Arch>(threads, 0, r, z, scratch, 1); });
    }

    /// The rows and entries of each level.
    [[nodiscard]] std::vector<std::array<std::size_t, 2>> sizes() const {
        std::vector<std::array<std::size_t, 2>> all;
        for (std::size_t level = 0; rows() > 0 && level < patterns_.size(); ++level) {
            all.push_back({patterns_[level].offsets.size() - 1, patterns_[level].columns.size()});
        }
        return all;
    }

    [[nodiscard]] bool is_direct() const { return bottom_.rows() > 0; }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = bottom_.bytes();
        for (const rows_draft<Value>& pattern : patterns_) {
            total += bytes_of(pattern.offsets, pattern.columns);
        }
        for (const smoother<Value>& S : smoothers_) {
            total += S.bytes();
        }
        for (const interpolation<Value>& P : transfers_) {
            total += P.bytes();
        }
        return total;
    }

private:
    static std::size_t padded(std::size_t count) {
        return divide_up(count, cache_line) * cache_line + cache_line;
    }

    static buffer<Value> checked_diagonal(int threads, const rows_view<Value>& A) {
        buffer<Value> diagonal = diagonal_of(threads, A);
        check_diagonal(name, diagonal);
        return diagonal;
    }

    static rows_view<Value> with_values(const rows_draft<Value>& pattern, const buffer<Value>& values) {
        return {pattern.offsets.size() - 1,
                pattern.offsets.size() - 1,
                pattern.offsets,
                pattern.columns,
                values,
                unchecked};
    }

    /// Solves for x roughly. x may be b.
    template <architecture Arch>
    void cycle(int threads, std::size_t level, const Value* b, Value* x, Value* scratch, int visits) const {
        if (level == smoothers_.size()) {
            return bottom_.solve(b, x);
        }
        const smoother<Value>& S = smoothers_[level];
        Value* const c = scratch;
        Value* const spare = c + padded(S.rows());
        Value* const coarse = spare + padded(S.rows());
        S.scale(threads, b, c);
        for (int visit = 0; visit < visits; ++visit) {
            visit == 0 ? S.template smooth_from_zero<Arch>(threads, c, x)
                       : S.template smooth<Arch>(threads, c, x, spare);
            if (level < transfers_.size()) {
                const interpolation<Value>& P = transfers_[level];
                S.template residual<Arch>(threads, c, x, spare);
                restrict_to_coarse<Arch>(threads, P, spare, coarse);
                cycle<Arch>(threads, level + 1, coarse, coarse, coarse + padded(P.unknowns()),
                            visits_below(level));
                add_interpolated<Arch>(threads, P, coarse, x);
            }
            S.template smooth<Arch>(threads, c, x, spare);
        }
    }

    /// A second visit keeps the steps from growing with the levels, and is taken where it is cheap.
    [[nodiscard]] int visits_below(std::size_t level) const {
        const std::vector<smoother<Value>>& all = smoothers_;
        return level + 1 < all.size() && 4 * all[level + 1].entries() <= all[level].entries() ? 2 : 1;
    }

    /// Of each level, with no values.
    std::vector<rows_draft<Value>> patterns_;
    std::vector<smoother<Value>> smoothers_;
    /// Empty where the last level is too large, and only smoothed.
    dense_lu<Value> bottom_;
    /// From each level but the first to the one before.
    std::vector<interpolation<Value>> transfers_;
    kept_scratch<Value> scratch_;
};

} // namespace quadsparse::detail
