#pragma once

#include <quadsparse/factor/scaling/symmetric_scaling.hpp>

namespace quadsparse::detail {

/// Finds the scales for LDL's fronts. It takes the quick ones until they have failed, and from then on those
/// of a matching.
template <field Value>
class ldl_scaling {
public:
    using real = real_of<Value>;

    [[nodiscard]] bool is_matched() const { return is_matched_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(logs_); }

    /// Whether each entry is within a factor of 2 of the one that the scales were found for.
    [[nodiscard]] bool still_suits(const kept_matrix<Value>& A) const {
        return std::ranges::equal(logs_, A.values, [](std::int32_t log, Value value) {
            return std::abs(std::int64_t{log} - rough_log(value)) <= log_steps;
        });
    }

    void find(const kept_matrix<Value>& A, matrix_scales<Value>& scales, const node_list& left_over = {}) {
        // If the memory runs out, the scales suit no values.
        logs_.clear();
        left_over_ = left_over;
        scales.cols = scales.rows =
            is_matched_ ? matching_scales(A, left_over) : equilibrating_scales(A, {A.rows(), 1});
        scales.damp_long_lines(A, long_line);
        logs_.resize(A.values.size());
        std::ranges::transform(A.values, logs_.begin(), rough_log<Value>);
    }

    /// Returns whether that has changed the scales much.
    bool match(const kept_matrix<Value>& A, matrix_scales<Value>& scales) {
        matrix_scales<Value> old = scales;
        is_matched_ = true;
        find(A, scales);
        const bool are_alike = std::ranges::equal(old.rows, scales.rows,
                                                  [](real a, real b) { return a <= 4 * b && b <= 4 * a; });
        if (are_alike) {
            scales = std::move(old);
        }
        return !are_alike;
    }

    /// So that the factor's rounding is small in the caller's units too.
    void match_near_given_units(const kept_matrix<Value>& A, matrix_scales<Value>& scales) {
        is_matched_ = true;
        logs_.clear();
        buffer<std::int32_t> quick(A.rows());
        std::ranges::transform(equilibrating_scales(A, {A.rows(), 1}), quick.begin(), rough_log<real>);
        scales.cols = scales.rows = matching_scales_near(A, quick, {});
        scales.damp_long_lines(A, long_line);
    }

    /// A matching takes a constraint that repeats others for a new one, and may then scale an unknown's pivot
    /// to nothing. Where both kinds of row have zero pivots, this scales again without those constraints, and
    /// returns true.
    bool leave_out_dependent_constraints(const kept_matrix<Value>& A, matrix_scales<Value>& scales,
                                         const node_list& zero_rows) {
        node_list constraints;
        for (const node_index row : zero_rows) {
            if (A.diagonal[as_size(row)] == Value{}) {
                constraints.push_back(row);
            }
        }
        if (constraints.empty() || constraints.size() == zero_rows.size() ||
            std::ranges::equal(constraints, left_over_)) {
            return false;
        }
        find(A, scales, constraints);
        return true;
    }

private:
    static constexpr real long_line = 32;

    bool is_matched_ = false;
    /// What find() has last seen.
    buffer<std::int32_t> logs_;
    node_list left_over_;
};

} // namespace quadsparse::detail
