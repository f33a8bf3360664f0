#pragma once

#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/system/row_sizes.hpp>
#include <quadsparse/system/rows.hpp>
#include <quadsparse/system/status.hpp>

#include <memory>
#include <optional>

namespace quadsparse::detail {

/// Which side of the diagonal a pattern has entries on.
enum class stored_part : std::uint8_t { lower, upper, both };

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

    /// Zero where none is stored.
    [[nodiscard]] QUADSPARSE_NOINLINE const buffer<Value>& diagonal() const {
        if (diagonal_.size() < size()) {
            diagonal_places_.resize(size());
            diagonal_.resize(size());
            for_each_range(threads, size(), work_before_row(*this), [&](std::size_t first, std::size_t last) {
                for (std::size_t row = first; row < last; ++row) {
                    const interval entries = entries_of(*this, row);
                    const std::size_t k = first_from(this->col_indices().data(), entries, row);
                    const bool is_stored = k < entries.last && as_size(this->col_indices()[k]) == row;
                    diagonal_[row] = is_stored ? this->values()[k] : Value{};
                    diagonal_places_[row] = static_cast<std::int64_t>(k);
                }
            });
        }
        return diagonal_;
    }

    /// Each row's first entry that is not in the strict lower triangle.
    [[nodiscard]] const buffer<std::int64_t>& diagonal_places() const {
        static_cast<void>(diagonal());
        return diagonal_places_;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE const row_sizes<real>& sizes() const {
        if (sizes_.inverses.size() < size()) {
            sizes_ = row_sizes_of<Value>(threads, this->view());
        }
        return sizes_;
    }

    /// Of the absolute values.
    [[nodiscard]] QUADSPARSE_NOINLINE const buffer<real>& row_sums() const {
        if (sums_.size() < size()) {
            sums_.resize(size(), 0);
            const auto add = [](real& sum, std::size_t /*col*/, Value entry) { sum += std::abs(entry); };
            fold_rows<Value>(threads, this->view(), sums_.data(), add, std::plus<>{});
        }
        return sums_;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE status check_finite() const {
        const buffer<real>& sums = row_sums();
        for (std::size_t row = 0; row < size(); ++row) {
            if (!std::isfinite(sums[row]) &&
                !std::ranges::all_of(this->row(row).values, [](Value v) { return is_finite(v); })) {
                return {"row ", row, " holds NaN or infinity"};
            }
        }
        return {};
    }

    [[nodiscard]] stored_part part() const {
        bool lower = false;
        bool upper = false;
        for (std::size_t row = 0; row < size() && !(lower && upper); ++row) {
            if (const interval k = entries_of(*this, row); k.size() > 0) {
                lower = lower || as_size(this->col_indices()[k.first]) < row;
                upper = upper || as_size(this->col_indices()[k.last - 1]) > row;
            }
        }
        return !upper ? stored_part::lower : lower ? stored_part::both : stored_part::upper;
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
        return first_unmirrored(*this, [&](std::size_t row, std::size_t col, Value a, Value given) {
            const Value b = conjugates ? conjugated(given) : given;
            const real excess = rough_size(a - b) * inverse_noise;
            return a == b || excess <= rough_size(a) || excess <= root(row) * root(col);
        });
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

    rows_draft<Value> own_;
    mutable buffer<Value> diagonal_;
    mutable buffer<std::int64_t> diagonal_places_;
    mutable row_sizes<real> sizes_;
    mutable buffer<real> sums_;
    mutable std::optional<bool> is_hermitian_;
    mutable std::unique_ptr<prepared_matrix<double_of<Value>>> wide_;
};

} // namespace quadsparse::detail
