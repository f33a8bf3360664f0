#pragma once

// The entries of Z = A^-1 on the factor's pattern (Takahashi, Fagan and Chen, 1973). Z L is upper triangular,
// which gives each column of Z from the later ones.

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/factor/analysis/factor_layout.hpp>

namespace quadsparse::detail {

template <field Value>
class inverse_on_pattern {
public:
    inverse_on_pattern(const factor_layout& layout, const factor_values<Value>& L,
                       const strip_kernels<Value>& kernels)
        : layout_(layout), L_(L), kernels_(kernels), Z_(layout.values), places_(layout.size()) {
        for (std::size_t s = layout.supernodes.size(); s-- > 0;) {
            invert(layout.supernodes[s]);
        }
    }

    /// For a place of the factor or its mirror image.
    [[nodiscard]] Value operator()(node_index row, node_index col) const {
        return row < col ? conjugated(Z_[layout_.place_of(col, row)]) : Z_[layout_.place_of(row, col)];
    }

private:
    static std::size_t in_strips(std::size_t row, std::size_t col, std::size_t width) {
        return (row - row % strip_height) * width + col * strip_height + row % strip_height;
    }

    /// Sets clique_ to the strips of Z at these rows and columns.
    void gather_clique(const node_index* rows, std::size_t count) {
        clique_.clear();
        clique_.resize(divide_up(count, strip_height) * strip_height * count, Value{});
        for (std::size_t j = 0; j < count;) {
            const supernode& s = layout_.supernodes[as_size(layout_.supernode_of_col[rows[j]])];
            for (std::size_t i = j, k = 0; i < count; ++i) {
                const node_index* const own = layout_.rows_of(s);
                places_[i] = k = own[k] == rows[i] ? k : first_from(own, {k, s.height}, as_size(rows[i]));
                ++k;
            }
            for (; j < count && rows[j] < s.first_col + s.width; ++j) {
                for (std::size_t i = j; i < count; ++i) {
                    const Value value = Z_[layout_.place_of(s, places_[i], as_size(rows[j] - s.first_col))];
                    clique_[in_strips(j, i, count)] = conjugated(value);
                    clique_[in_strips(i, j, count)] = value;
                }
            }
        }
    }

    /// Sets the rows of sums_ below the supernode's own to the clique times those rows of L.
    void multiply_clique(std::size_t width, std::size_t below) {
        transpose_.resize(divide_up(width, strip_height) * strip_height * below);
        for (std::size_t j = 0; j < width; ++j) {
            for (std::size_t i = 0; i < below; ++i) {
                transpose_[in_strips(j, i, below)] = own_(width + i, j);
            }
        }
        tile_.resize((width + spare_tile_columns) * strip_height);
        for (std::size_t top = 0; top < below; top += strip_height) {
            kernels_.multiply({clique_.data() + top * below, below}, {transpose_.data(), below}, {0, width},
                              below, tile_.data());
            for (std::size_t j = 0; j < width; ++j) {
                std::copy_n(&tile_[j * strip_height], std::min<>(strip_height, below - top),
                            &sums_(width + top, j));
            }
        }
    }

    void invert(const supernode& s) {
        const std::size_t width = as_size(s.width);
        own_.reset(s.height, width);
        sums_.reset(s.height, width);
        for (std::size_t j = 0; j < width; ++j) {
            for (std::size_t i = j; i < s.height; ++i) {
                own_(i, j) = L_.stores[0][layout_.place_of(s, i, j)];
            }
        }
        gather_clique(layout_.rows_of(s) + width, s.height - width);
        multiply_clique(width, s.height - width);
        for (std::size_t j = width; j-- > 0;) {
            const real_of<Value> inverse = L_.inverses[as_size(s.first_col) + j];
            const Value* const l = own_.column(j);
            Value* const z = sums_.column(j);
            for (std::size_t k = j + 1; k < width; ++k) {
                z[k] += inner_over<default_arch>(width, s.height, sums_.column(k), l);
                add_scaled_over<default_arch>(j + 1, s.height, z, l[k], sums_.column(k), z);
            }
            for (std::size_t i = j + 1; i < s.height; ++i) {
                Z_[layout_.place_of(s, i, j)] = z[i] *= -inverse;
            }
            Z_[layout_.place_of(s, j, j)] = z[j] =
                inverse * (inverse - std::real(inner_over<default_arch>(j + 1, s.height, z, l)));
            for (std::size_t k = j + 1; k < width; ++k) {
                sums_(j, k) = conjugated(z[k]);
            }
        }
    }

    const factor_layout& layout_;
    const factor_values<Value>& L_;
    const strip_kernels<Value>& kernels_;
    /// On L's layout.
    buffer<Value> Z_;
    buffer<std::size_t> places_;
    buffer<Value> clique_;
    buffer<Value> transpose_;
    buffer<Value> tile_;
    /// A supernode's columns of L, and of Z.
    dense_matrix<Value> own_;
    dense_matrix<Value> sums_;
};

} // namespace quadsparse::detail
