#pragma once

#include <quadsparse/spectral/fit/fit.hpp>

namespace quadsparse::detail {

/// A fit that is the shortest in the caller's own units. Where the columns are scaled, it takes the part in
/// A's null space off the solution. Each null vector costs one more fit, and serves all right-hand sides.
template <architecture Arch, field Value>
class shortest_fit {
public:
    using real = real_of<Value>;

    shortest_fit(const fit_means<Value>& with, const operand<Value>& A, const linear_map<Value>& products,
                 bool may_scale)
        : with_(with), fit_(with, A, products, may_scale), passes_(with.threads, products.cols) {}

    least_squares_report measure(const Value* b, const Value* x) { return fit_.measure(b, x); }

    /// b has about the length 1.
    QUADSPARSE_NOINLINE least_squares_report solve(const Value* b, Value* x) {
        passes_.clear(x);
        const least_squares_report report = fit_.improve(b, x);
        if (!report.converged || fit_.scales().empty() || !fit_.may_have_null_space()) {
            return report;
        }
        const bool is_shortest = shorten(x);
        // That has left the rounding of what it took off.
        least_squares_report last = null_vectors_.empty() ? report : fit_.improve(b, x);
        last.converged = last.converged && is_shortest;
        return last;
    }

private:
    /// Random vectors find all of a small null space. In a larger one, the gradient of |x| leads to those
    /// that matter.
    static constexpr std::size_t random_vectors = 32;

    [[nodiscard]] std::size_t size() const { return passes_.size(); }

    real scaled_length(const Value* v) { return passes_.norm(v, fit_.scales().data()); }

    void take_off(const buffer<Value>& unit, Value* v) {
        passes_.add_scaled(v, -passes_.inner(unit.data(), v), unit.data(), v);
    }

    bool shorten(Value* x) {
        const buffer<real>& scales = fit_.scales();
        for (const buffer<Value>& unit : null_vectors_) {
            take_off(unit, x);
        }
        const std::size_t most = max_bytes_or_default(0) / 4 / sizeof(Value) / size();
        while (!is_complete_) {
            const bool is_random = null_vectors_.size() < random_vectors;
            buffer<Value> v(size());
            for (std::size_t k = 0; k < size(); ++k) {
                v[k] = is_random ? Value{pseudo_random<real>(null_vectors_.size() * size() + k) / scales[k]}
                       : is_used_[k] ? x[k] / scales[k] / scales[k]
                                     : Value{};
            }
            const real start = scaled_length(v.data());
            if (null_vectors_.size() == most || !keep_null_part(v)) {
                return false;
            }
            if (!add_null_vector(std::move(v), start, is_random ? 1e-6 : 1e-12)) {
                is_complete_ = is_random;
                return true;
            }
            take_off(null_vectors_.back(), x);
        }
        return true;
    }

    /// Takes off v the fit of its own product.
    bool keep_null_part(buffer<Value>& v) {
        buffer<Value> image(fit_.matrix().rows);
        buffer<Value> fitted(size(), Value{});
        fit_.matrix()(v.data(), image.data());
        const bool converged = fit_.improve(image.data(), fitted.data()).converged;
        passes_.add_scaled(v.data(), Value{-1}, fitted.data(), v.data());
        return converged;
    }

    /// Returns false if under this share of the `start` length is new, or if that is no null vector.
    bool add_null_vector(buffer<Value> v, real start, double least_share) {
        // Rounding in a short column would be long in the caller's units.
        const auto drop_rounding = [&](real length) {
            const auto least =
                static_cast<real>(std::max<>(256 * epsilon_of<Value>, with_.data_epsilon)) * length;
            for (std::size_t k = 0; k < size(); ++k) {
                v[k] = rough_size(v[k]) * fit_.scales()[k] > least ? v[k] : Value{};
            }
        };
        const real whole = scaled_length(v.data());
        for (int pass = 0; pass < 2; ++pass) {
            drop_rounding(pass == 0 ? std::max<>(whole, start / 64) : whole);
            for (const buffer<Value>& unit : null_vectors_) {
                take_off(unit, v.data());
            }
        }
        drop_rounding(whole);
        buffer<Value> image(fit_.matrix().rows);
        fit_.matrix()(v.data(), image.data());
        const real stretch = vector_passes<Arch, Value>(with_.threads, image.size()).norm(image.data());
        if (!(static_cast<double>(scaled_length(v.data())) > least_share * static_cast<double>(start)) ||
            static_cast<double>(stretch) >
                std::sqrt(with_.data_epsilon) *
                    static_cast<double>(passes_.norm(v.data(), fit_.lengths().data()))) {
            return false;
        }
        is_used_.resize(size(), false);
        for (std::size_t k = 0; k < size(); ++k) {
            is_used_[k] = is_used_[k] || v[k] != Value{};
        }
        passes_.scale(1 / passes_.norm(v.data()), v.data(), v.data());
        null_vectors_.push_back(std::move(v));
        return true;
    }

    const fit_means<Value>& with_;
    least_squares_fit<Arch, Value> fit_;
    vector_passes<Arch, Value> passes_;
    /// They are orthonormal.
    std::vector<buffer<Value>> null_vectors_;
    /// The columns that some null vector has a part in.
    buffer<bool> is_used_;
    bool is_complete_ = false;
};

} // namespace quadsparse::detail
