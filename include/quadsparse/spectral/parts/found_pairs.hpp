#pragma once

#include <quadsparse/spectral/parts/eigen_options.hpp>
#include <quadsparse/spectral/parts/pencil.hpp>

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

/// What a round has found.
template <field Value>
struct candidate_pairs {
    block_list<Value> vectors;
    /// Only where the vectors are Ritz vectors of K itself.
    buffer<real_of<Value>> values = {};
};

/// The best eigenpairs so far, the most wanted first, with residuals that are computed from the matrices.
template <architecture Arch, field Value>
class found_pairs {
public:
    using real = real_of<Value>;

    found_pairs(const pencil<Arch, Value>& P, wanted_end<real> end, std::size_t count, double tolerance)
        : P_(P), end_(end), count_(count), tolerance_(tolerance) {}

    block_list<Value> vectors;
    buffer<real> values;
    buffer<real> residuals;

    [[nodiscard]] bool has_converged(std::size_t k) const {
        return static_cast<double>(residuals[k]) <= tolerance_;
    }
    [[nodiscard]] bool have_all_converged() const {
        return values.size() == count_ &&
               std::ranges::all_of(residuals, [&](real r) { return static_cast<double>(r) <= tolerance_; });
    }

    /// Keeps the best of its own pairs and these.
    QUADSPARSE_NOINLINE void merge(candidate_pairs<Value> next) {
        vector_block<Value> image(P_.rows());
        if (values.empty() && !next.values.empty()) {
            vectors = std::move(next.vectors);
            values = std::move(next.values);
        } else {
            rayleigh_ritz(next.vectors, image);
        }
        residuals.clear();
        for (const vector_block<Value>& X : vectors) {
            const std::size_t used = X.in_use.count();
            residuals.append(P_.residuals(X, {&values[residuals.size()], used}, image, tolerance_).data(),
                             used);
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
            kept.resize(kept.size() + (has_converged(k) ? 1 : 0), k);
        }
        dense_matrix<Value> chosen(basis.size(), kept.size());
        for (std::size_t j = 0; j < kept.size(); ++j) {
            chosen(kept[j], j) = 1;
            values[j] = values[kept[j]];
            residuals[j] = residuals[kept[j]];
        }
        const bool has_others = kept.size() < values.size();
        values.resize(kept.size());
        residuals.resize(kept.size());
        vector_block<Value> mixture =
            has_others ? std::move(basis.combined(mixed)[0]) : vector_block<Value>();
        vectors = basis.take_combined(chosen);
        return mixture;
    }

    /// Two values that are closer may be copies of one.
    [[nodiscard]] real gap_at(std::size_t k) const {
        return static_cast<real>(30 * std::max(tolerance_, spectral_tolerance<Value>)) *
               std::max(std::abs(values[k]), P_.least_share * P_.typical_value());
    }

    /// Where the values start that cannot be told from the k-th.
    [[nodiscard]] std::size_t first_like(std::size_t k) const {
        for (; k > 0 && end_.key(values[k]) - end_.key(values[k - 1]) < 2 * gap_at(k); --k) {
        }
        return k;
    }

private:
    void rayleigh_ritz(block_list<Value>& others, vector_block<Value>& image) {
        block_basis<Arch, Value> basis(P_.threads, P_.M);
        for (block_list<Value>* const part : {&vectors, &others}) {
            for (vector_block<Value>& own : *part) {
                static_cast<void>(basis.append(std::move(own)));
                P_.K(basis.blocks.back().view(), image.view());
                basis.project(basis.blocks.size() - 1, basis.inner(image));
            }
        }
        const ritz_pairs<Value> pairs = basis.solve([&](real value) { return end_.key(value); });
        basis.restart(pairs, count_);
        vectors = std::move(basis.blocks);
        values = pairs.values;
        values.resize(std::min(count_, values.size()));
    }

    const pencil<Arch, Value>& P_;
    wanted_end<real> end_;
    std::size_t count_;
    double tolerance_;
};

} // namespace quadsparse::detail
