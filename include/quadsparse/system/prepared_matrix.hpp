#pragma once

#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/graph/transpose.hpp>
#include <quadsparse/system/row_sizes.hpp>
#include <quadsparse/system/rows.hpp>
#include <quadsparse/system/status.hpp>

#include <memory>
#include <optional>

namespace quadsparse::detail {

/// Which side of the diagonal a pattern has entries on.
enum class stored_part : std::uint8_t { lower, upper, both };

/// What a prepared_matrix has found. The next one with the same pattern can take it over, and then allocates
/// nothing.
template <field Value>
struct matrix_facts {
    buffer<Value> diagonal;
    buffer<real_of<Value>> sums;
    /// The rest holds for the pattern.
    buffer<std::int64_t> diagonal_places;
    std::optional<stored_part> part;
    bool is_reused = false;
    /// Empty unless it is reused, and symmetric.
    buffer<std::array<std::uint32_t, 2>> pairs;
};

/// A matrix with sorted rows, and the facts about it that solvers ask for. Each is found when it is first
/// needed, and then kept. So the values must not change, and one thread at a time may ask.
template <field Value>
class prepared_matrix : public rows_view<Value> {
public:
    using real = real_of<Value>;

    int threads = 1;
    /// What the entries were rounded to, which is more where they come from a narrower type.
    double data_epsilon = epsilon_of<Value>;

    /// It borrows the arrays.
    prepared_matrix(int allowed, const rows_view<Value>& A) : rows_view<Value>(A), threads(allowed) {}

    /// A matrix that is computed from `source`, and is Hermitian if that is. If `own` has only values, it
    /// borrows the source's pattern.
    template <field Source>
    prepared_matrix(const prepared_matrix<Source>& source, rows_draft<Value> own)
        : threads(source.threads), data_epsilon(source.data_epsilon), own_(std::move(own)) {
        static_cast<rows_view<Value>&>(*this) =
            own_.offsets.empty() ? rows_view<Value>(source.rows(), source.cols(), source.row_offsets(),
                                                    source.col_indices(), own_.values, unchecked)
                                 : view_of_draft(own_, as_size(source.cols()));
        if (source.is_known_hermitian()) {
            declare_hermitian();
        }
    }

    [[nodiscard]] std::size_t size() const { return as_size(this->rows()); }

    /// From an earlier matrix with this pattern, before any question.
    void take_facts(matrix_facts<Value> earlier) const {
        facts_ = std::move(earlier);
        facts_.diagonal.clear();
        facts_.sums.clear();
        facts_.is_reused = true;
    }
    [[nodiscard]] matrix_facts<Value> give_facts() const { return std::exchange(facts_, {}); }

    /// Zero where none is stored.
    [[nodiscard]] QUADSPARSE_NOINLINE const buffer<Value>& diagonal() const {
        if (facts_.diagonal.size() < size()) {
            const bool has_places = facts_.diagonal_places.size() == size();
            facts_.diagonal_places.resize(size());
            facts_.diagonal.resize(size());
            for_each_range(threads, size(), work_before_row(*this),
                           [=, this, A = this->view()](std::size_t first, std::size_t last) {
                               std::int64_t* const places = facts_.diagonal_places.data();
                               Value* const found = facts_.diagonal.data();
                               for (std::size_t row = first; row < last && !has_places; ++row) {
                                   places[row] = static_cast<std::int64_t>(
                                       first_from(A.col_indices().data(), entries_of(A, row), row));
                               }
                               for (std::size_t row = first; row < last; ++row) {
                                   const std::size_t k = as_size(places[row]);
                                   found[row] =
                                       k < entries_of(A, row).last && as_size(A.col_indices()[k]) == row
                                           ? A.values()[k]
                                           : Value{};
                               }
                           });
        }
        return facts_.diagonal;
    }

    /// Each row's first entry that is not in the strict lower triangle.
    [[nodiscard]] const buffer<std::int64_t>& diagonal_places() const {
        static_cast<void>(diagonal());
        return facts_.diagonal_places;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE const row_sizes<real>& sizes() const {
        if (sizes_.inverses.size() < size()) {
            sizes_ = row_sizes_of<Value>(threads, this->view());
        }
        return sizes_;
    }

    /// Of the absolute values.
    [[nodiscard]] QUADSPARSE_NOINLINE const buffer<real>& row_sums() const {
        if (facts_.sums.size() < size()) {
            facts_.sums.resize(size(), 0);
            const auto add = [](real& sum, std::size_t /*col*/, Value entry) { sum += std::abs(entry); };
            fold_rows<Value, real>(threads, this->view(), facts_.sums.data(), add, std::plus<>{});
        }
        return facts_.sums;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE status check_finite() const {
        const auto k =
            static_cast<std::int64_t>(first_not_finite(this->values().data(), this->values().size()));
        return k == this->nnz() ? status{}
                                : status{"row ",
                                         as_size(std::ranges::upper_bound(this->row_offsets(), k) -
                                                 this->row_offsets().begin() - 1),
                                         " holds NaN or infinity"};
    }

    [[nodiscard]] stored_part part() const {
        if (facts_.part) {
            return *facts_.part;
        }
        bool lower = false;
        bool upper = false;
        for (std::size_t row = 0; row < size() && !(lower && upper); ++row) {
            if (const interval k = entries_of(*this, row); k.size() > 0) {
                lower = lower || as_size(this->col_indices()[k.first]) < row;
                upper = upper || as_size(this->col_indices()[k.last - 1]) > row;
            }
        }
        return facts_.part.emplace(!upper  ? stored_part::lower
                                   : lower ? stored_part::both
                                           : stored_part::upper);
    }

    /// The first row whose diagonal entry is not real, to rounding; or else their number.
    [[nodiscard]] std::size_t first_not_real() const {
        const auto is_real = [share = data_noise()](Value v) {
            return !(std::abs(std::imag(v)) > share * rough_size(v));
        };
        return complex_number<Value> && !is_known_hermitian()
                   ? as_size(std::ranges::find_if_not(diagonal(), is_real) - diagonal().begin())
                   : size();
    }

    /// An entry that differs from its mirror image, or with `conjugates` from the conjugate of that. Rounding
    /// is judged by the entry, and by the square roots of the sizes of its row and its column. By default,
    /// those sizes are the diagonal entries.
    [[nodiscard]] QUADSPARSE_NOINLINE std::optional<std::array<std::size_t, 2>>
    first_asymmetry(bool conjugates, function_ref<real(std::size_t)> root_of_size = {}) const {
        const auto root = [&](std::size_t row) {
            return root_of_size ? root_of_size(row) : std::sqrt(rough_size(diagonal()[row]));
        };
        const real inverse_noise = 1 / (4 * data_noise());
        const auto matches = [&](std::size_t row, std::size_t col, Value a, Value given) {
            const Value b = conjugates ? conjugated(given) : given;
            const real excess = rough_size(a - b) * inverse_noise;
            return a == b || excess <= rough_size(a) || excess <= root(row) * root(col);
        };
        return have_equal_pairs(conjugates, inverse_noise) ? std::nullopt : first_unmirrored(*this, matches);
    }

    [[nodiscard]] bool is_hermitian() const {
        if (!is_hermitian_) {
            is_hermitian_ = first_not_real() == size() && !first_asymmetry(/*conjugates=*/true);
        }
        return *is_hermitian_;
    }
    [[nodiscard]] bool is_known_hermitian() const { return is_hermitian_.value_or(false); }
    /// For a caller that has a test of its own.
    void declare_hermitian() const { is_hermitian_ = true; }

    /// float is how data are stored. Where it could lose the answer, solvers compute on this copy in double.
    [[nodiscard]] const prepared_matrix<double_of<Value>>& wide() const {
        if constexpr (std::same_as<Value, double_of<Value>>) {
            return *this;
        } else {
            if (!wide_) {
                rows_draft<double_of<Value>> copy;
                static_cast<void>(as_array_of(this->values(), copy.values));
                wide_ = std::make_unique<prepared_matrix<double_of<Value>>>(*this, std::move(copy));
            }
            if (is_known_hermitian()) {
                wide_->declare_hermitian();
            }
            return *wide_;
        }
    }

private:
    [[nodiscard]] real data_noise() const {
        return data_epsilon < epsilon_of<float> ? noise<Value> : real{noise<float>};
    }

    /// Empty unless the pattern is symmetric, and its places fit.
    [[nodiscard]] buffer<std::array<std::uint32_t, 2>> mirrored_pairs() const {
        buffer<std::array<std::uint32_t, 2>> pairs;
        pairs.reserve(this->values().size() / 2);
        const auto list = [&](std::int64_t k, std::int64_t image) {
            pairs.push_back({static_cast<std::uint32_t>(k), static_cast<std::uint32_t>(image)});
        };
        if (!std::in_range<std::uint32_t>(this->nnz()) ||
            !is_symmetric_pattern(size(), this->row_offsets().data(), this->col_indices().data(), list)) {
            return {};
        }
        return pairs;
    }

    /// The quick test for a pattern that comes again and again. False leaves the question open.
    [[nodiscard]] bool have_equal_pairs(bool conjugates, real inverse_noise) const {
        if (facts_.is_reused && facts_.pairs.empty()) {
            facts_.pairs = mirrored_pairs();
        }
        const Value* const values = this->values().data();
        return !facts_.pairs.empty() &&
               std::ranges::all_of(facts_.pairs, [=](std::array<std::uint32_t, 2> pair) {
                   const Value own = values[pair[0]];
                   const Value image = conjugates ? conjugated(values[pair[1]]) : values[pair[1]];
                   return own == image || rough_size(own - image) * inverse_noise <= rough_size(own);
               });
    }

    rows_draft<Value> own_;
    mutable matrix_facts<Value> facts_;
    mutable row_sizes<real> sizes_;
    mutable std::optional<bool> is_hermitian_;
    mutable std::unique_ptr<prepared_matrix<double_of<Value>>> wide_;
};

} // namespace quadsparse::detail
