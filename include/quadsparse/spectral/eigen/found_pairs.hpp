#pragma once

#include <quadsparse/dense/jacobi_eigen.hpp>
#include <quadsparse/spectral/eigen/eigen_options.hpp>
#include <quadsparse/spectral/eigen/pencil.hpp>

namespace quadsparse::detail {

/// Which eigenvalues are wanted.
template <std::floating_point Real>
struct wanted_end {
    spectrum which;
    Real target;

    /// 1 where the lowest are wanted, and -1 for the highest.
    [[nodiscard]] Real sign() const { return which == spectrum::largest ? -1 : 1; }
    /// The most wanted have the lowest.
    [[nodiscard]] Real key(Real value) const {
        return which == spectrum::nearest ? std::abs(value - target) : sign() * value;
    }
};

/// The best eigenpairs so far, the most wanted first, with residuals that are computed from the matrices.
template <architecture Arch, field Value>
class found_pairs {
public:
    using real = real_of<Value>;

    found_pairs(const pencil<Arch, Value>& P, wanted_end<real> end, std::size_t count)
        : P_(P), end_(end), count_(count) {}

    block_list<Value> vectors;
    buffer<real> values;
    buffer<real> residuals;
    /// About the most that each value can be off.
    buffer<real> errors;

    [[nodiscard]] bool has_converged(std::size_t k) const {
        return static_cast<double>(residuals[k]) <= P_.tolerance;
    }
    [[nodiscard]] bool have_all_converged() const {
        return values.size() == count_ &&
               std::ranges::all_of(residuals, [&](real r) { return static_cast<double>(r) <= P_.tolerance; });
    }

    /// Keeps the best of its own pairs and these.
    QUADSPARSE_NOINLINE void merge(block_list<Value> next) {
        vector_block<Value> image(P_.rows());
        rayleigh_ritz(next, image);
        residuals.clear();
        errors.clear();
        for (const vector_block<Value>& X : vectors) {
            const std::size_t used = X.in_use.count();
            const auto own = P_.residuals(X, {&values[residuals.size()], used}, image);
            residuals.append(own.relative.data(), used);
            errors.append(own.errors.data(), used);
        }
    }

    /// Keeps only those that have converged, and returns a mixture of any others.
    QUADSPARSE_NOINLINE vector_block<Value> lock() {
        block_basis<Arch, Value> basis(P_.threads, P_.M);
        basis.blocks = std::move(vectors);
        dense_matrix<Value> mixed(basis.size(), block_width);
        buffer<std::size_t> kept;
        for (std::size_t k = 0; k < values.size(); ++k) {
            for (std::size_t j = 0; j < block_width && !has_converged(k); ++j) {
                mixed(k, j) = pseudo_random<real>(k * block_width + j);
            }
            if (has_converged(k)) {
                kept.push_back(k);
            }
        }
        dense_matrix<Value> chosen(basis.size(), kept.size());
        for (std::size_t j = 0; j < kept.size(); ++j) {
            chosen(kept[j], j) = 1;
            values[j] = values[kept[j]];
            residuals[j] = residuals[kept[j]];
            errors[j] = errors[kept[j]];
        }
        const bool has_others = kept.size() < values.size();
        values.resize(kept.size());
        residuals.resize(kept.size());
        errors.resize(kept.size());
        vector_block<Value> mixture =
            has_others ? std::move(basis.combined(mixed)[0]) : vector_block<Value>();
        vectors = basis.take_combined(chosen);
        return mixture;
    }

    /// Where the terms of K x cancel so far that their rounding has changed a value, this computes it again
    /// with product(x, y), which sets y = K x in twice the precision. The value then has only the square of
    /// x's error.
    QUADSPARSE_NOINLINE void correct_values(function_ref<void(const Value*, Value*)> product) {
        vector_passes<Arch, Value> passes(P_.threads, P_.rows());
        buffer<Value> x(P_.rows());
        buffer<Value> image(P_.rows());
        const auto element = [&](std::size_t row, std::size_t k) -> Value& {
            return vectors[k / block_width].values[row * block_width + k % block_width];
        };
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (static_cast<double>(errors[k]) >
                100 * P_.tolerance * static_cast<double>(std::abs(values[k]))) {
                for (std::size_t row = 0; row < P_.rows(); ++row) {
                    x[row] = element(row, k);
                }
                product(x.data(), image.data());
                values[k] = std::real(passes.inner(x.data(), image.data()));
            }
            for (std::size_t j = k; j > 0 && end_.key(values[j]) < end_.key(values[j - 1]); --j) {
                for (buffer<real>* const own : {&values, &residuals, &errors}) {
                    std::swap((*own)[j], (*own)[j - 1]);
                }
                for (std::size_t row = 0; row < P_.rows(); ++row) {
                    std::swap(element(row, j), element(row, j - 1));
                }
            }
        }
    }

    /// Two values that are closer may be copies of one.
    [[nodiscard]] real gap_at(std::size_t k) const {
        const real rounding =
            64 * std::numeric_limits<real>::epsilon() * std::max<>(P_.unit, std::abs(end_.target));
        return 30 *
               std::max<>({errors[k], errors[k > 0 ? k - 1 : k],
                           static_cast<real>(spectral_tolerance<Value>) * std::abs(values[k]), rounding});
    }

    /// Where the values start that cannot be told from the k-th, with gaps that are `spread` times as wide.
    [[nodiscard]] std::size_t first_like(std::size_t k, real spread = 1) const {
        for (; k > 0 && end_.key(values[k]) - end_.key(values[k - 1]) < 2 * spread * gap_at(k); --k) {
        }
        return k;
    }

private:
    void rayleigh_ritz(block_list<Value>& others, vector_block<Value>& image) {
        block_basis<Arch, Value> basis(P_.threads, P_.M);
        for (block_list<Value>* const part : {&vectors, &others}) {
            for (vector_block<Value>& own : *part) {
                static_cast<void>(basis.append(std::move(own)));
            }
        }
        for (std::size_t b = 0; b < basis.blocks.size(); ++b) {
            P_.K(basis.blocks[b].view(), image.view());
            basis.project(b, basis.inner(image));
        }
        const ritz_pairs<Value> pairs =
            basis.template solve<jacobi_eigen<Value>>([&](real value) { return end_.key(value); });
        basis.restart(pairs, count_);
        vectors = std::move(basis.blocks);
        values = pairs.values;
        values.resize(std::min<>(count_, values.size()));
    }

    const pencil<Arch, Value>& P_;
    wanted_end<real> end_;
    std::size_t count_;
};

} // namespace quadsparse::detail
