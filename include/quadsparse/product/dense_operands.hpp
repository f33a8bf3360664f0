#pragma once

// From a caller's vectors and dense views to operations: Y = A X + beta B, where B may be Y.

#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/product/scheduling.hpp>

namespace quadsparse::detail {

template <class X, class Y, class Value>
concept dense_view_pair =
    std::convertible_to<X, dense_view<const Value>> && std::convertible_to<Y, dense_view<Value>>;

/// Two vectors or two dense views of `Value`, the second writable.
template <class X, class Y, class Value>
concept dense_pair = (input_vector<X, Value> && output_vector<Y, Value>) || dense_view_pair<X, Y, Value>;

/// The type of a vector's or a dense view's elements, and for anything else `Otherwise`.
template <class Dense, class Otherwise>
struct element_type {
    using type = Otherwise;
};
template <class Dense, class Otherwise>
    requires requires(Dense& dense) { detail::span_of(dense); }
struct element_type<Dense, Otherwise> {
    using type = std::remove_cvref_t<decltype(*detail::span_of(std::declval<Dense&>()).data())>;
};
template <class Element, class Otherwise>
struct element_type<dense_view<Element>, Otherwise> {
    using type = std::remove_const_t<Element>;
};

/// The type that a product with this matrix sums in: that of its result.
template <class Y, matrix Matrix>
using sum_type = typename element_type<std::remove_cvref_t<Y>, value_of<Matrix>>::type;

template <class X, class Y, class Matrix>
concept dense_pair_for =
    holds<sum_type<Y, Matrix>, value_of<Matrix>> && dense_pair<X, Y, sum_type<Y, Matrix>>;

/// A span or a dense view of `Element`.
template <class Element, class Dense>
auto as_dense(Dense& dense) {
    if constexpr (std::convertible_to<Dense&, dense_view<Element>>) {
        return dense_view<Element>(dense);
    } else {
        return std::span<Element>(detail::span_of(dense));
    }
}

template <class Element>
void check_fits(const char* caller, const char* name, std::span<Element> v, std::size_t length,
                std::size_t rows, std::size_t cols) {
    if (v.size() != length) {
        fail<std::invalid_argument>(caller, ": ", name, " has ", v.size(), " elements, but A is ", rows,
                                    " x ", cols);
    }
}

/// `output` is the name of y in messages.
template <matrix Matrix, number Value>
void check_operands(const char* caller, const char* output, const Matrix& A, std::span<const Value> x,
                    std::span<Value> y) {
    check_fits(caller, "x", x, as_size(A.cols()), as_size(A.rows()), as_size(A.cols()));
    check_fits(caller, output, y, as_size(A.rows()), as_size(A.rows()), as_size(A.cols()));
    if (overlap(x, y)) {
        fail<std::invalid_argument>(caller, ": x and ", output, " overlap");
    }
    check_apart(caller, output, y, A);
}

template <matrix Matrix, number Value>
void check_operands(const char* caller, const char* output, const Matrix& A, dense_view<const Value> X,
                    dense_view<Value> Y) {
    const std::array<char, 2> capital{static_cast<char>(*output - 'a' + 'A')};
    if (X.rows() != as_size(A.cols()) || Y.rows() != as_size(A.rows()) || X.cols() != Y.cols()) {
        fail<std::invalid_argument>(caller, ": X is ", X.rows(), " x ", X.cols(), " and ", capital.data(),
                                    " is ", Y.rows(), " x ", Y.cols(), ", but A is ", A.rows(), " x ",
                                    A.cols());
    }
    if (overlap(X, Y)) {
        fail<std::invalid_argument>(caller, ": X and ", capital.data(), " overlap");
    }
    check_apart(caller, capital.data(), Y, A);
}

/// With beta == 0, b is not read.
template <architecture Arch, class Algebra, matrix Matrix, number Value = typename Algebra::value_type>
void multiply_dense(int threads, const Algebra& algebra, const Matrix& A, std::span<const Value> x,
                    Value beta, std::span<const Value> b, std::span<Value> y) {
    const auto start = [&](std::size_t first, std::size_t last) {
        copy_scaled(beta, b.data() + first, last - first, y.data() + first);
    };
    run_operation<Arch>(threads,
                        operation<Algebra, vectors::one>{
                            {algebra, x.data(), y.data()}, beta == Value{} ? range_action() : start, {}},
                        A);
}

/// Some columns of a dense view as a kernel wants them: side by side. They are used in place where they
/// already lie so, and otherwise through a copy.
template <class Element>
class panel {
public:
    using value_type = std::remove_const_t<Element>;

    /// A copy lies in `room`.
    panel(dense_view<Element> view, interval cols, buffer<value_type>& room)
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
            const std::size_t end = std::min(first + together, last);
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

/// The memory that all panels of a product share.
template <number Value>
struct panel_room {
    buffer<Value> x;
    buffer<Value> y;
    buffer<std::byte> scratch;
};

template <architecture Arch, vectors Count, class Algebra, matrix Matrix, number Value>
void multiply_panel(int threads, const Algebra& algebra, const Matrix& A, dense_view<const Value> X,
                    Value beta, dense_view<const Value> B, dense_view<Value> Y, interval cols,
                    panel_room<Value>& room) {
    panel<const Value> x(X, cols, room.x);
    panel<Value> y(Y, cols, room.y);
    x.fill_copy(threads);
    const auto start = [&](std::size_t first, std::size_t last) { y.read(beta, B, first, last); };
    const auto finish = [&](std::size_t first, std::size_t last) { y.write_back(first, last); };
    run_operation<Arch>(threads,
                        operation<Algebra, Count>{{algebra, x.data, y.data, cols.size(), x.stride, y.stride},
                                                  beta == Value{} ? range_action() : start,
                                                  y.is_copy() ? finish : range_action(),
                                                  &room.scratch},
                        A);
}

template <architecture Arch, class Algebra, matrix Matrix, number Value = typename Algebra::value_type>
void multiply_dense(int threads, const Algebra& algebra, const Matrix& A, dense_view<const Value> X,
                    Value beta, dense_view<const Value> B, dense_view<Value> Y) {
    const bool in_place = X.order() == row_major && Y.order() == row_major;
    // A copy's rows are one cache line each. It does not pay for two columns that are contiguous already.
    const std::size_t widest = in_place ? X.cols() : std::max<std::size_t>(cache_line / sizeof(Value), 4);
    const std::size_t narrowest = X.order() == col_major && Y.order() == col_major ? 3 : 2;
    const auto panel_after = [&](interval cols) {
        const std::size_t left = X.cols() - cols.last;
        return interval{cols.last, cols.last + std::min(left, left < narrowest ? 1 : widest)};
    };
    const interval first = panel_after({0, 0});
    // Running out of memory after the first panel would leave Y partly written.
    panel_room<Value> room;
    for (interval cols = first, last{0, 0}; cols.size() > 0 && first.last < X.cols();
         cols = panel_after(last = cols)) {
        if (cols.size() != last.size()) {
            room.x.reserve(panel<const Value>::elements_to_copy(X, cols.size()));
            room.y.reserve(panel<Value>::elements_to_copy(Y, cols.size()));
            room.scratch.reserve(scratch_bytes<Value>(threads, A, cols.size()));
        }
    }
    for (interval cols = first; cols.size() > 0; cols = panel_after(cols)) {
        cols.size() == 1
            ? multiply_panel<Arch, vectors::one>(threads, algebra, A, X, beta, B, Y, cols, room)
            : multiply_panel<Arch, vectors::many>(threads, algebra, A, X, beta, B, Y, cols, room);
    }
}

/// Checks and computes y = A x + beta y.
template <architecture Arch, class Algebra, matrix Matrix, class X, class Y,
          number Value = typename Algebra::value_type>
void multiply_checked(int threads, const Algebra& algebra, const Matrix& A, const X& x, Value beta, Y& y) {
    const auto in = as_dense<const Value>(x);
    const auto out = as_dense<Value>(y);
    check_operands("multiply", "y", A, in, out);
    multiply_dense<Arch>(threads, algebra, A, in, beta, decltype(in)(out), out);
}

} // namespace quadsparse::detail
