#pragma once

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/dense/scaled_copy.hpp>
#include <quadsparse/execution/partition.hpp>

namespace quadsparse::detail {

/// Some columns of a dense view as a kernel wants them: side by side. They are used in place where they
/// already lie so, and otherwise through a copy.
template <class Element>
class column_block {
public:
    using value_type = std::remove_const_t<Element>;

    /// A copy lies in `room`.
    column_block(dense_view<Element> view, interval cols, buffer<value_type>& room)
        : view_(view), cols_(cols), copy_(room) {
        copy_.clear();
        copy_.resize(elements_to_copy(view, cols.size()));
        const bool in_place = view.rows() > 0 && copy_.empty();
        data = in_place ? &view(0, cols.first) : copy_.data();
        stride = in_place && cols.size() > 1 ? view.stride() : cols.size();
    }

    static std::size_t elements_to_copy(dense_view<Element> view, std::size_t width) {
        const bool by_rows = view.order() == row_major;
        return (width == 1 ? !by_rows || view.stride() == 1 : by_rows) ? 0 : view.rows() * width;
    }

    Element* data;
    std::size_t stride;

    [[nodiscard]] bool is_copy() const { return !copy_.empty(); }

    /// Sets rows to `factor` times the same columns of `from`.
    void read(value_type factor, dense_view<const value_type> from, std::size_t first, std::size_t last) {
        auto* const own = const_cast<value_type*>(data);
        if (from.order() == col_major) {
            for_each_element(first, last,
                             [=, stride = stride](std::size_t row, std::size_t j, std::size_t col) {
                                 own[row * stride + j] = from.data()[col * from.stride() + row];
                             });
        }
        for (std::size_t row = first; row < last && (from.order() == row_major || factor != value_type{1});
             ++row) {
            copy_scaled(factor, from.order() == row_major ? &from(row, cols_.first) : own + row * stride,
                        cols_.size(), own + row * stride);
        }
    }

    void fill_copy(int threads) {
        for_each_range(
            threads, is_copy() ? view_.rows() : 0, [&](std::size_t row) { return row * stride; },
            [&](std::size_t first, std::size_t last) { read(value_type{1}, view_, first, last); });
    }

    void write_back(std::size_t first, std::size_t last) const {
        for_each_element(first, last,
                         [view = view_, own = copy_.data(), width = stride](std::size_t row, std::size_t j,
                                                                            std::size_t col) {
                             view(row, col) = own[row * width + j];
                         });
    }

private:
    /// A few rows at a time, so that both sides use whole cache lines.
    template <callable<std::size_t, std::size_t, std::size_t> Visit>
    void for_each_element(std::size_t first, std::size_t last, const Visit& visit) const {
        constexpr std::size_t together = 64;
        for (const interval cols = cols_; first < last; first += together) {
            const std::size_t end = std::min<>(first + together, last);
            for (std::size_t j = 0; j < cols.size(); ++j) {
                for (std::size_t row = first; row < end; ++row) {
                    visit(row, j, cols.first + j);
                }
            }
        }
    }

    dense_view<Element> view_;
    interval cols_;
    buffer<value_type>& copy_;
};

/// Calls act(b, x) for each column, through a copy where its elements do not lie side by side.
template <number Value>
void for_each_column(dense_view<const Value> B, dense_view<Value> X,
                     function_ref<void(const Value*, Value*)> act) {
    std::array<buffer<Value>, 2> room;
    for (std::size_t col = 0; col < B.cols(); ++col) {
        column_block<const Value> b(B, {col, col + 1}, room[0]);
        column_block<Value> x(X, {col, col + 1}, room[1]);
        b.fill_copy(1);
        x.fill_copy(1);
        act(b.data, x.data);
        x.write_back(0, x.is_copy() ? X.rows() : 0);
    }
}

} // namespace quadsparse::detail
