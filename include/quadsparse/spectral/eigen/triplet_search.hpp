#pragma once

#include <quadsparse/dense/gram_schmidt.hpp>
#include <quadsparse/spectral/eigen/centred_map.hpp>
#include <quadsparse/spectral/eigen/eigen_search.hpp>

namespace quadsparse::detail {

/// The largest singular triplets of B, which is A or else its adjoint, whichever is taller. The Gram matrix
/// B^H B gives the right vectors, and a Rayleigh-Ritz step on B itself then restores the small values.
template <architecture Arch, field Value>
class triplet_search {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;

    triplet_search(int threads, const linear_map<Value>& A, bool centres)
        : is_adjoint(A.rows < A.cols), threads_(threads), A_(A, centres), long_(std::max<>(A.rows, A.cols)),
          short_(std::min<>(A.rows, A.cols)) {
        std::fill(short_.values.begin(), short_.values.end(), Value{});
        for (std::size_t row = 0; row < short_.rows; ++row) {
            short_.values[row * block_width] = pseudo_random<real>(row);
        }
        multiply(false, short_.view(), long_.view());
        const real length =
            vector_passes<Arch, Value>(threads, long_.values.size()).norm(long_.values.data());
        unit_ = length > 0 && std::abs(std::ilogb(length)) > std::numeric_limits<real>::max_exponent / 8
                    ? 1 / length
                    : 1;
    }

    bool is_adjoint;
    buffer<real> values;
    /// |B^H u - sigma v| over the largest value.
    buffer<real> residuals;
    /// Of B.
    block_list<Value> lefts;
    block_list<Value> rights;

    /// Returns false if a value may be missing.
    QUADSPARSE_NOINLINE bool run(std::size_t count, double tolerance, double product_work,
                                 step_counter& counter) {
        const auto multiply_block = [](const linear_map<Value>& map, dense_view<const Value> X,
                                       dense_view<Value> Y) {
            const auto& own = *static_cast<const triplet_search*>(map.source);
            own.multiply_gram(X, Y);
        };
        const auto multiply_vector = [](const linear_map<Value>& map, const Value* x, Value* y) {
            map.forward.block(map, {x, map.rows, 1, row_major}, {y, map.rows, 1, row_major});
        };
        const linear_map<Value> gram{
            short_.rows, short_.rows, threads_, this, {multiply_vector, multiply_block}};
        // A triplet is judged by the largest value, so a small row needs no residual of its own size.
        buffer<real> sizes = sizes_in_product(gram);
        std::nth_element(sizes.begin(), sizes.begin() + sizes.size() / 2, sizes.end());
        const pencil<Arch, Value> P(threads_, gram, {}, sizes[sizes.size() / 2], tolerance / 2);
        eigen_search<Arch, Value> search(P, {spectrum::largest, 0}, count, 2 * product_work, counter);
        // Rounding may keep a small value of the Gram matrix from its own tolerance, where its triplet is
        // good.
        const bool is_whole = search.run() || (!counter.has_ended() && !search.found.have_all_converged());
        // Where only rounding is left, the search may end short, and any vectors serve.
        for (std::size_t k = 0; is_whole && k < count && search.found.values.size() < count; ++k) {
            block_list<Value> any;
            any.push_back(
                block_basis<Arch, Value>(threads_, identity_, {}, count + k).random_block(short_.rows));
            search.found.merge(std::move(any));
        }
        rights = std::move(search.found.vectors);
        find_lefts(search.found.values);
        measure();
        const auto has_missed = [&] {
            return static_cast<double>((std::ranges::max)(residuals)) > tolerance;
        };
        for (int tries = 0; tries < 4 && is_whole && has_missed(); ++tries) {
            refine();
        }
        for (real& value : values) {
            value /= unit_;
        }
        return is_whole && values.size() == count;
    }

private:
    /// The smallest value whose left vector is simply B v / sigma, as a share of the largest.
    static constexpr real plain_share = std::same_as<real, float> ? real{0.1F} : real{0.01F};

    /// Y = B X, or B^H X, in its unit. X is left as it is.
    void multiply(bool adjoint, dense_view<const Value> X, dense_view<Value> Y) const {
        const bool with_adjoint = adjoint != is_adjoint;
        Value* const own = (adjoint ? long_ : short_).values.data();
        if (with_adjoint && own != X.data()) {
            std::copy_n(X.data(), X.rows() * X.cols(), own);
        }
        with_adjoint ? A_.multiply_adjoint({own, X.rows(), X.cols(), row_major}, Y) : A_.multiply(X, Y);
        if (unit_ != 1) {
            vector_passes<Arch, Value>(threads_, Y.rows() * Y.cols()).scale(unit_, Y.data(), Y.data());
        }
    }

    void multiply_gram(dense_view<const Value> X, dense_view<Value> Y) const {
        const dense_view<Value> between(long_.values.data(), long_.rows, X.cols(), row_major);
        multiply(false, X, between);
        multiply(true, between, Y);
    }

    /// `squares` are the Gram matrix's values.
    void find_lefts(const buffer<real>& squares) {
        const std::size_t count = squares.size();
        const bool is_plain = squares.back() > plain_share * plain_share * std::abs(squares[0]);
        block_basis<Arch, Value> basis(threads_, identity_);
        // B V = Q R, and R stands in the corner of [0 R; R^H 0].
        dense_matrix<Value> H(is_plain ? 0 : 2 * count, is_plain ? 0 : 2 * count);
        for (std::size_t first = 0; first < count; first += block_width) {
            const block& V = rights[first / block_width];
            block U(long_.rows);
            multiply(false, V.view(), U.view());
            U.in_use = V.in_use;
            if (is_plain) {
                dense_matrix<Value> inverses(block_width, V.in_use.count());
                for (std::size_t j = 0; j < inverses.cols(); ++j) {
                    values.push_back(std::sqrt(squares[first + j]));
                    inverses(j, j) = 1 / values.back();
                }
                const block* const own = &U;
                block_products<Arch, Value>::combine(threads_, {&own, 1}, inverses, {&U, 1});
                lefts.push_back(std::move(U));
                continue;
            }
            const dense_matrix<Value> R = basis.append(std::move(U));
            for (std::size_t j = first; j < std::min<>(first + block_width, count); ++j) {
                for (std::size_t i = 0; i <= j; ++i) {
                    H(count + j, i) = conjugated(H(i, count + j) = R(i, j - first));
                }
            }
        }
        if (!is_plain) {
            rotate(hermitian_eigen<Arch, Value>(std::move(H)), basis);
        }
    }

    /// An eigenvector of the positive half has the weights of u above those of v.
    void rotate(const hermitian_eigen<Arch, Value>& found, block_basis<Arch, Value>& basis) {
        const std::size_t count = found.values.size() / 2;
        buffer<std::pair<real, std::size_t>> order;
        for (const real value : found.values) {
            order.push_back({-value, order.size()});
        }
        std::sort(order.begin(), order.end());
        for (std::size_t j = 0; j < count; ++j) {
            values.push_back(std::max<real>(-order[j].first, 0));
        }
        for (const std::size_t half : {std::size_t{0}, count}) {
            dense_matrix<Value> weights(basis.size(), count);
            // The halves of a zero value's vector may be anything.
            vector_passes<Arch, Value> passes(1, count);
            orthonormal_basis<Arch, Value> done(passes);
            buffer<Value> parts(count);
            for (std::size_t j = 0, seed = 0; j < count; ++j) {
                Value* const own = weights.column(j);
                std::copy_n(found.vectors.column(order[j].second) + half, count, own);
                while (!(done.orthogonalise(own, parts.data()) > real{0.1F})) {
                    std::generate_n(own, count, [&] { return pseudo_random<real>(seed++); });
                }
                passes.scale(1 / done.orthogonalise(own, parts.data()), own, own);
                done.vectors.push_back(own);
            }
            (half == 0 ? lefts : rights) = basis.combined(weights);
            if (half == 0) {
                basis.blocks = std::move(rights);
            }
        }
    }

    /// A step of subspace iteration on B, for values whose squares are lost in the Gram matrix's rounding.
    void refine() {
        block_basis<Arch, Value> basis(threads_, identity_);
        for (const block& U : std::exchange(lefts, {})) {
            block V(short_.rows);
            multiply(true, U.view(), V.view());
            V.in_use = U.in_use;
            static_cast<void>(basis.append(std::move(V)));
        }
        rights = std::move(basis.blocks);
        find_lefts(buffer<real>(std::exchange(values, {}).size(), 0));
        residuals.clear();
        measure();
    }

    void measure() {
        block image(short_.rows);
        for (std::size_t b = 0; b < rights.size(); ++b) {
            multiply(true, lefts[b].view(), image.view());
            std::array<real, block_width> squares{};
            const std::size_t used = rights[b].in_use.count();
            for (std::size_t row = 0; row < image.rows * block_width; row += block_width) {
                for (std::size_t j = 0; j < used; ++j) {
                    squares[j] += std::norm(image.values[row + j] -
                                            values[b * block_width + j] * rights[b].values[row + j]);
                }
            }
            for (std::size_t j = 0; j < used; ++j) {
                residuals.push_back(squares[j] == 0 ? 0 : std::sqrt(squares[j]) / values[0]);
            }
        }
    }

    int threads_;
    centred_map<Value> A_;
    linear_map<Value> identity_;
    /// It keeps the squares within the type's range.
    real unit_ = 1;
    mutable block long_;
    mutable block short_;
};

} // namespace quadsparse::detail
