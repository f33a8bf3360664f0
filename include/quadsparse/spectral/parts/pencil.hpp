#pragma once

#include <quadsparse/solvers/system/rows.hpp>
#include <quadsparse/spectral/parts/block_basis.hpp>

namespace quadsparse::detail {

/// The default tolerance of the spectral functions.
template <field Value>
inline constexpr double spectral_tolerance = std::same_as<real_of<Value>, float> ? 1e-4 : 1e-8;

/// The two sides of K x = lambda M x, and the measure of a residual.
template <architecture Arch, field Value>
class pencil {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;
    using products = block_products<Arch, Value>;

    /// An empty M is the identity.
    pencil(int count, const linear_map<Value>& left, const linear_map<Value>& right)
        : threads(count), K(left), M(right), typical_K_(typical_size(K)),
          typical_M_(M ? typical_size(M) : 1) {}

    int threads;
    linear_map<Value> K;
    linear_map<Value> M;

    [[nodiscard]] std::size_t rows() const { return K.rows; }
    /// About the middle of the spectrum, whatever a few huge entries make of its end.
    [[nodiscard]] real typical_value() const { return typical_K_ / typical_M_; }

    /// An eigenvalue below this share of the terms of K x is measured against that share, since rounding
    /// allows no more.
    static constexpr auto least_share = static_cast<real>(
        64 * static_cast<double>(std::numeric_limits<real>::epsilon()) / spectral_tolerance<Value>);

    /// Sets R to a multiple of K X - M X diag(values), and returns its relative lengths.
    QUADSPARSE_NOINLINE std::array<real, block_width> residuals(const block& X, array_ref<real> values,
                                                                block& R, double tolerance) const {
        block image(M ? rows() : 0);
        if (M) {
            M(X.view(), image.view());
        }
        const block& MX = M ? image : X;
        K(X.view(), R.view());
        // Squares must stay within the type's range.
        const real unit = 1 / typical_K_;
        dense_matrix<Value> C(2 * block_width, block_width);
        for (std::size_t j = 0; j < values.size(); ++j) {
            C(j, j) = unit;
            C(block_width + j, j) = -values[j] * unit;
        }
        const block* const both[] = {&R, &MX};
        products::combine(threads, {both, 2}, C, {&R, 1});
        const std::array<real, block_width> left = lengths(R);
        const std::array<real, block_width> masses = lengths(MX);
        std::array<real, block_width> found{};
        std::array<real, block_width> terms{};
        bool has_terms = false;
        for (std::size_t j = 0; j < values.size(); ++j) {
            const real size = std::abs(values[j]) * unit * masses[j];
            if (!(static_cast<double>(left[j]) < tolerance * static_cast<double>(size)) &&
                !std::exchange(has_terms, true)) {
                terms = term_lengths(X);
            }
            found[j] = left[j] / std::max({size, least_share * terms[j], std::numeric_limits<real>::min()});
        }
        return found;
    }

    [[nodiscard]] std::array<real, block_width> lengths(const block& X) const {
        const block* const own = &X;
        const dense_matrix<Value> squares = products::inner(threads, {&own, 1}, X);
        std::array<real, block_width> found;
        for (std::size_t j = 0; j < block_width; ++j) {
            found[j] = std::sqrt(std::real(squares(j, j)));
        }
        return found;
    }

private:
    /// The median size in its product with a random vector, of those that are not zero.
    static real typical_size(const linear_map<Value>& A) {
        buffer<Value> x(A.rows);
        buffer<Value> y(A.rows);
        for (std::size_t row = 0; row < A.rows; ++row) {
            x[row] = pseudo_random<real>(row);
        }
        A(x.data(), y.data());
        buffer<real> sizes;
        for (const Value element : y) {
            sizes.resize(sizes.size() + (is_pivot(element) ? 1 : 0), 2 * rough_size(element));
        }
        std::nth_element(sizes.begin(), sizes.begin() + sizes.size() / 2, sizes.end());
        return sizes.empty() ? 1 : sizes[sizes.size() / 2];
    }

    /// About |K| |x| over the typical size: K times x with its elements scaled at random.
    [[nodiscard]] std::array<real, block_width> term_lengths(const block& X) const {
        block mixed(rows());
        block product(rows());
        for (std::size_t k = 0; k < rows() * block_width; ++k) {
            mixed.values[k] = X.values[k] * (2 * pseudo_random<real>(k / block_width) / typical_K_);
        }
        K(mixed.view(), product.view());
        std::array<real, block_width> found = lengths(product);
        std::ranges::transform(found, lengths(X), found.begin(),
                               [](real a, real b) { return std::max(a, b); });
        return found;
    }

    real typical_K_;
    real typical_M_;
};

} // namespace quadsparse::detail
