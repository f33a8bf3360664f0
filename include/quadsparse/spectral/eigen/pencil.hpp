#pragma once

#include <quadsparse/spectral/basis/block_basis.hpp>
#include <quadsparse/system/rows.hpp>

#include <optional>

namespace quadsparse::detail {

/// The default tolerance of the spectral functions.
template <field Value>
inline constexpr double spectral_tolerance = std::same_as<real_of<Value>, float> ? 1e-4 : 1e-8;

/// The sizes in an operator's product with a random vector that are not zero, or else 1.
template <field Value>
buffer<real_of<Value>> sizes_in_product(const linear_map<Value>& A) {
    buffer<Value> x(A.rows);
    buffer<Value> y(A.rows);
    for (std::size_t row = 0; row < A.rows; ++row) {
        x[row] = pseudo_random<real_of<Value>>(row);
    }
    A(x.data(), y.data());
    buffer<real_of<Value>> sizes;
    for (const Value element : y) {
        if (is_pivot(element)) {
            sizes.push_back(2 * rough_size(element));
        }
    }
    sizes.resize(std::max<std::size_t>(sizes.size(), 1), 1);
    return sizes;
}

/// The two sides of K x = lambda M x, and the measure of a residual.
template <architecture Arch, field Value>
class pencil {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;
    using products = block_products<Arch, Value>;

    /// An empty M is the identity, and any other has a diagonal near 1 or 0.
    pencil(int count, const linear_map<Value>& left, const linear_map<Value>& right, real size, double wanted)
        : threads(count), K(left), M(right), unit(size), tolerance(wanted),
          least_share(
              static_cast<real>(64 * epsilon_of<Value> / std::max<>(tolerance, spectral_tolerance<Value>))) {}

    int threads;
    linear_map<Value> K;
    linear_map<Value> M;
    /// The size of K's smallest row. The terms of K x count as no smaller, even where K has a row of zeros.
    real unit;
    double tolerance;
    /// An eigenvalue below this share of the terms of K x is measured against that share, since rounding
    /// allows no more.
    real least_share;
    /// If it is not empty, a residual must also meet the tolerance with its rows multiplied by these.
    buffer<real> weights = {};

    [[nodiscard]] std::size_t rows() const { return K.rows; }

    using block_sizes = std::array<real, block_width>;

    struct block_residuals {
        block_sizes relative;
        /// |K x - lambda M x| / |M x|, which is about the most that lambda can be off.
        block_sizes errors;
    };

    /// Sets R to a multiple of K X - M X diag(values), and returns its lengths.
    QUADSPARSE_NOINLINE block_residuals residuals(const block& X, array_ref<real> values, block& R) const {
        block image(M ? rows() : 0);
        if (M) {
            M(X.view(), image.view());
        }
        const block& MX = M ? image : X;
        K(X.view(), R.view());
        // Squares must stay within the type's range.
        dense_matrix<Value> C(2 * block_width, block_width);
        for (std::size_t j = 0; j < values.size(); ++j) {
            C(j, j) = 1 / unit;
            C(block_width + j, j) = -values[j] / unit;
        }
        const block* const both[] = {&R, &MX};
        products::combine(threads, {both, 2}, C, {&R, 1});
        block_residuals found{};
        block terms;
        const auto measure = [&](const real* by) {
            const block_sizes left = lengths(R, by);
            const block_sizes masses = lengths(MX, by);
            std::optional<block_sizes> term_lengths;
            for (std::size_t j = 0; j < values.size(); ++j) {
                real size = std::abs(values[j]) / unit * masses[j];
                if (!(static_cast<double>(left[j]) < tolerance * static_cast<double>(size))) {
                    if (!term_lengths) {
                        term_lengths = lengths(terms.rows > 0 ? terms : terms = terms_of(X), by);
                    }
                    size = std::max<>(size, least_share * std::max<>((*term_lengths)[j], masses[j]));
                }
                const real relative = left[j] / std::max<>(size, smallest_of<real>);
                found.relative[j] = std::max<>(std::isfinite(size) ? relative : size, found.relative[j]);
                found.errors[j] = left[j] / masses[j] * unit;
            }
        };
        if (!weights.empty()) {
            measure(weights.data());
        }
        measure(nullptr);
        return found;
    }

    /// With each row multiplied by its element of `by`, unless that is null.
    [[nodiscard]] block_sizes lengths(const block& X, const real* by) const {
        block_sizes found{};
        if (by == nullptr) {
            const block* const own = &X;
            const dense_matrix<Value> squares = products::inner(threads, {&own, 1}, X);
            for (std::size_t j = 0; j < block_width; ++j) {
                found[j] = std::real(squares(j, j));
            }
        }
        for (std::size_t row = 0; by != nullptr && row < rows(); ++row) {
            for (std::size_t j = 0; j < block_width; ++j) {
                found[j] += std::norm(X.values[row * block_width + j] * by[row]);
            }
        }
        std::ranges::transform(found, found.begin(), [](real squares) { return std::sqrt(squares); });
        return found;
    }

private:
    /// About |K| |x| over the unit: K times x with its elements scaled at random.
    [[nodiscard]] block terms_of(const block& X) const {
        block mixed(rows());
        block product(rows());
        for (std::size_t k = 0; k < rows() * block_width; ++k) {
            mixed.values[k] = X.values[k] * (2 * pseudo_random<real>(k / block_width) / unit);
        }
        K(mixed.view(), product.view());
        return product;
    }
};

} // namespace quadsparse::detail
