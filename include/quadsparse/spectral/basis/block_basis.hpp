#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/hermitian_eigen.hpp>
#include <quadsparse/dense/vector_blocks.hpp>
#include <quadsparse/system/linear_map.hpp>

namespace quadsparse::detail {

/// Eigenvalues of a projected matrix, the most wanted first, and their vectors' weights in a basis.
template <field Value>
struct ritz_pairs {
    buffer<real_of<Value>> values;
    dense_matrix<Value> weights;

    /// Those of some of the vectors.
    [[nodiscard]] dense_matrix<Value> weights_of(interval cols) const {
        dense_matrix<Value> part(weights.rows(), std::min<>(cols.last, weights.cols()) - cols.first);
        std::copy_n(weights.column(cols.first), part.rows() * part.cols(), part.column(0));
        return part;
    }
};

/// Blocks of vectors that are orthonormal in the inner product of M, and a Hermitian matrix projected on
/// them.
template <architecture Arch, field Value>
class block_basis {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;
    using products = block_products<Arch, Value>;

    /// An empty M is the identity. New blocks are also made orthogonal to any `fixed` ones. It borrows both.
    block_basis(int threads, const linear_map<Value>& M, std::span<const block> fixed = {},
                std::size_t seed = 0)
        : threads_(threads), M_(M), fixed_(fixed), seed_(seed << 16U) {}

    block_list<Value> blocks;

    [[nodiscard]] std::size_t size() const { return blocks.size() * block_width; }

    /// Its memory may be that of a block that was dropped.
    block new_block(std::size_t rows) {
        if (spare_.empty()) {
            return block(rows);
        }
        block W = std::move(spare_.back());
        spare_.pop_back();
        W.in_use.set();
        return W;
    }

    block random_block(std::size_t rows) {
        block W = new_block(rows);
        for (std::size_t k = 0, first = ++seed_ << 34U; k < rows * block_width; ++k) {
            W.values[k] = pseudo_random<real>(first + k);
        }
        return W;
    }

    /// Makes W orthonormal to the blocks and in itself, and appends it. Returns the old W's weights in the
    /// new basis. Most of W lies in the `nearest` last blocks. A vector that depends on others gives way to a
    /// random one, or falls out of use where the basis is full.
    QUADSPARSE_NOINLINE dense_matrix<Value> append(block W, std::size_t nearest = SIZE_MAX) {
        blocks.push_back(std::move(W));
        const buffer<const block*> all = listed(/*with_fixed=*/true);
        dense_matrix<Value> weights(all.size() * block_width, block_width);
        for (std::size_t j = 0; j < block_width; ++j) {
            weights(weights.rows() - block_width + j, j) = 1;
        }
        std::array<int, block_width> losses{};
        is_random_ = {};
        constexpr int max_passes = 16;
        for (int pass = 0; pass < max_passes; ++pass) {
            const std::size_t count = pass == 0 ? std::min<>(nearest, all.size() - 1) + 1 : all.size();
            if (orthonormalise({all.end() - count, count}, weights, losses) && count == all.size()) {
                break;
            }
        }
        dense_matrix<Value> own(size(), block_width);
        for (std::size_t j = 0; j < block_width; ++j) {
            std::copy_n(weights.column(j) + fixed_.size() * block_width, size(), own.column(j));
        }
        return own;
    }

    /// The blocks' inner products with W.
    [[nodiscard]] dense_matrix<Value> inner(const block& W) const {
        const buffer<const block*> own = listed(false);
        return products::inner(threads_, {own.data(), own.size()}, W);
    }

    /// Sets a block's columns of the projected matrix, down to its diagonal.
    void project(std::size_t b, const dense_matrix<Value>& columns) {
        projected_.resize(b + 1);
        projected_[b] = columns;
    }

    /// Or one entry on the diagonal or above it, where most are zero.
    void project(std::size_t row, std::size_t col, Value entry) {
        while (projected_.size() <= col / block_width) {
            projected_.emplace_back((projected_.size() + 1) * block_width, block_width);
        }
        projected_[col / block_width](row, col % block_width) = entry;
    }

    /// Of the blocks that have been projected, without the last `left_out` vectors. Those with the lowest key
    /// come first.
    template <class DenseSolver = hermitian_eigen<Arch, Value>>
    [[nodiscard]] QUADSPARSE_NOINLINE ritz_pairs<Value> solve(function_ref<real(real)> key,
                                                              std::size_t left_out = 0) const {
        buffer<std::size_t> used;
        for (std::size_t k = 0; k + left_out < projected_.size() * block_width; ++k) {
            if (blocks[k / block_width].in_use[k % block_width]) {
                used.push_back(k);
            }
        }
        dense_matrix<Value> H(used.size(), used.size());
        for (std::size_t j = 0; j < used.size(); ++j) {
            for (std::size_t i = 0; i <= j; ++i) {
                const Value entry = projected_[used[j] / block_width](used[i], used[j] % block_width);
                H(j, i) = conjugated(H(i, j) = i == j ? Value{std::real(entry)} : entry);
            }
        }
        const DenseSolver found(std::move(H));
        buffer<std::pair<real, std::size_t>> order;
        for (const real value : found.values) {
            order.push_back({key(value), order.size()});
        }
        std::sort(order.begin(), order.end());
        ritz_pairs<Value> sorted{{}, {size(), used.size()}};
        for (std::size_t j = 0; j < used.size(); ++j) {
            sorted.values.push_back(found.values[order[j].second]);
            for (std::size_t i = 0; i < used.size(); ++i) {
                sorted.weights(used[i], j) = found.vectors(i, order[j].second);
            }
        }
        return sorted;
    }

    /// The vectors with these weights.
    [[nodiscard]] block_list<Value> combined(const dense_matrix<Value>& weights) {
        block_list<Value> result;
        while (result.size() * block_width < weights.cols()) {
            result.push_back(new_block(blocks[0].rows));
        }
        combine(weights, result);
        return result;
    }

    /// The same in the memory of the basis, whose use it ends.
    [[nodiscard]] block_list<Value> take_combined(const dense_matrix<Value>& weights) {
        const std::size_t kept = divide_up(weights.cols(), block_width);
        combine(weights, std::span(blocks).first(kept));
        blocks.resize(kept);
        return std::move(blocks);
    }

    /// Replaces the projected blocks by the first `count` Ritz vectors. Any later blocks stay.
    QUADSPARSE_NOINLINE void restart(const ritz_pairs<Value>& pairs, std::size_t count) {
        const dense_matrix<Value> weights = pairs.weights_of({0, count});
        const std::size_t kept = divide_up(weights.cols(), block_width);
        combine(weights, std::span(blocks).first(kept));
        const auto dropped = std::span(blocks).subspan(kept, projected_.size() - kept);
        std::ranges::move(dropped, std::back_inserter(spare_));
        std::erase_if(blocks, [](const block& own) { return own.values.empty(); });
        projected_.assign(kept, {kept * block_width, block_width});
        for (std::size_t k = 0; k < weights.cols(); ++k) {
            projected_[k / block_width](k, k % block_width) = pairs.values[k];
        }
    }

private:
    [[nodiscard]] buffer<const block*> listed(bool with_fixed) const {
        buffer<const block*> all;
        for (const std::span<const block> part :
             {fixed_.first(with_fixed ? fixed_.size() : 0), std::span<const block>(blocks)}) {
            for (const block& own : part) {
                all.push_back(&own);
            }
        }
        return all;
    }

    void combine(const dense_matrix<Value>& weights, std::span<block> to) const {
        if (!to.empty()) {
            products::combine(threads_, {listed(false).data(), weights.rows() / block_width}, weights, to);
        }
    }

    /// One pass of block Gram-Schmidt for the last of V, whose own part is a Cholesky factorisation. It takes
    /// one product with V^H and one with V. Returns whether so little has cancelled that one pass is enough.
    bool orthonormalise(typename products::blocks V, dense_matrix<Value>& weights,
                        std::array<int, block_width>& losses) {
        block& W = blocks.back();
        if (M_) {
            image_ = image_.rows == W.rows ? std::move(image_) : block(W.rows);
            M_(W.view(), image_.view());
        }
        // It becomes the weights of W in the new basis, and T those of the new W in the old.
        dense_matrix<Value> C = products::inner(threads_, V, M_ ? image_ : W);
        dense_matrix<Value> T(C.rows(), block_width);
        const std::size_t own = C.rows() - block_width;
        std::bitset<block_width> is_lost;
        bool is_enough = true;
        for (std::size_t j = 0; j < block_width; ++j) {
            const real before = std::real(C(own + j, j));
            check_length(before);
            const auto rest = [&](std::size_t i) {
                return C(own + i, j) - inner_over<Arch>(0, own + i, C.column(i), C.column(j));
            };
            for (std::size_t i = 0; i < j; ++i) {
                C(own + i, j) = is_lost[i] ? Value{} : rest(i) / C(own + i, i);
            }
            const real after = std::real(rest(j));
            const real least = 1024 * std::numeric_limits<real>::epsilon() * before;
            is_lost[j] = !(after > least);
            is_enough = is_enough && (2 * after > before || !W.in_use[j]);
            losses[j] += before > 0 ? int{is_lost[j]} : max_losses;
            const real length = before > 0 ? std::sqrt(std::max<>(after, least)) : 1;
            std::fill(C.column(j) + own + j, C.column(j) + C.rows(), Value{});
            C(own + j, j) = length;
            std::transform(C.column(j), C.column(j) + own, T.column(j),
                           [=](Value part) { return -part / length; });
            T(own + j, j) = 1 / length;
            for (std::size_t i = 0; i < j; ++i) {
                add_scaled_over<Arch>(0, T.rows(), T.column(j), -C(own + i, j) / length, T.column(i),
                                      T.column(j));
            }
        }
        const std::bitset<block_width> in_use = W.in_use;
        products::combine(threads_, V, T, {&W, 1});
        W.in_use = in_use;
        follow(C, weights);
        replace_lost(weights, losses);
        return is_enough;
    }

    static void check_length(real squares) {
        if (!std::isfinite(squares)) {
            fail<std::invalid_argument>("a product with the matrix gives NaN or infinity");
        }
    }

    /// Turns weights in the basis before a pass into those after it.
    static void follow(const dense_matrix<Value>& C, dense_matrix<Value>& weights) {
        for (std::size_t j = 0; j < block_width; ++j) {
            Value* const own = weights.column(j) + weights.rows() - C.rows();
            std::array<Value, block_width> old;
            for (std::size_t i = 0; i < block_width; ++i) {
                old[i] = std::exchange(own[C.rows() - block_width + i], Value{});
            }
            for (std::size_t i = 0; i < block_width; ++i) {
                add_scaled_over<Arch>(0, C.rows(), own, old[i], C.column(i), own);
            }
        }
    }

    /// What has cancelled so often is only rounding.
    void replace_lost(dense_matrix<Value>& weights, std::array<int, block_width>& losses) {
        block& W = blocks.back();
        for (std::size_t j = 0; j < block_width; ++j) {
            if (!W.in_use[j] || losses[j] < max_losses) {
                continue;
            }
            W.in_use[j] = !std::exchange(is_random_[j], true);
            losses[j] = 1;
            for (std::size_t row = 0, first = ++seed_ << 34U; row < W.rows; ++row) {
                W.values[row * block_width + j] = W.in_use[j] ? pseudo_random<real>(first + row) : 0;
            }
            for (std::size_t col = 0; col < block_width; ++col) {
                weights(weights.rows() - block_width + j, col) = Value{};
            }
        }
    }

    static constexpr int max_losses = 3;

    int threads_;
    const linear_map<Value>& M_;
    std::span<const block> fixed_;
    std::size_t seed_;
    /// For each block, its columns.
    std::vector<dense_matrix<Value>> projected_;
    block_list<Value> spare_;
    block image_;
    /// For the block that is being appended.
    std::array<bool, block_width> is_random_{};
};

} // namespace quadsparse::detail
