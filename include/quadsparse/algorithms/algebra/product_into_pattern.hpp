#pragma once

#include <quadsparse/algorithms/algebra/sparse_product.hpp>

namespace quadsparse {
namespace detail {

/// Finds a column in one row of C: through an array where a thread has the work to pay for one, and else by a
/// search.
template <csr_like Pattern>
class place_finder {
public:
    using Index = index_of<Pattern>;

    place_finder(const Pattern& C, std::size_t work)
        : C_(C), places_(as_size(C.cols()) / 4 <= work ? as_size(C.cols()) : 0, SIZE_MAX) {}

    void start_row(std::size_t row) {
        own_ = {as_size(C_.row_offsets()[row]), as_size(C_.row_offsets()[row + 1])};
        for (std::size_t k = own_.first; !places_.empty() && k < own_.last; ++k) {
            places_[as_size(C_.col_indices()[k])] = k;
        }
        row_ = row;
    }

    QUADSPARSE_INLINE std::size_t operator()(Index col) const {
        const std::size_t place = places_.empty() ? search(col) : places_[as_size(col)];
        if (place - own_.first >= own_.size()) {
            fail<std::invalid_argument>("multiply: A B has an entry at (", row_, ", ", col,
                                        "), outside the pattern of C");
        }
        return place;
    }

private:
    [[nodiscard]] QUADSPARSE_NOINLINE std::size_t search(Index col) const {
        const std::size_t place = first_from(C_.col_indices().data(), own_, as_size(col));
        return place < own_.last && C_.col_indices()[place] == col ? place : SIZE_MAX;
    }

    Pattern C_;
    buffer<std::size_t> places_;
    interval own_;
    std::size_t row_ = 0;
};

template <csr_like Left, csr_like Right, csr_like Pattern>
buffer<value_of<Left>> product_values(int threads, const Left& A, const Right& B, const Pattern& C) {
    using Value = value_of<Left>;
    buffer<Value> result(as_size(C.nnz()));
    const auto work_before = [&](std::size_t row) {
        return work_before_row(A)(row) + 2 * work_before_row(C)(row);
    };
    for_each_range(threads, as_size(A.rows()), work_before, [&](std::size_t first, std::size_t last) {
        place_finder find(C, work_before(last) - work_before(first));
        Value* const sums = result.data();
        for (std::size_t row = first; row < last; ++row) {
            find.start_row(row);
            std::fill(sums + C.row_offsets()[row], sums + C.row_offsets()[row + 1], Value{});
            for (std::size_t k = as_size(A.row_offsets()[row]); k < as_size(A.row_offsets()[row + 1]); ++k) {
                const std::size_t inner = as_size(A.col_indices()[k]);
                const Value a = A.values()[k];
                for (std::size_t j = as_size(B.row_offsets()[inner]),
                                 end = as_size(B.row_offsets()[inner + 1]);
                     j < end; ++j) {
                    Value& sum = sums[find(B.col_indices()[j])];
                    sum = plus(sum, times(a, B.values()[j]));
                }
            }
        }
    });
    return result;
}

template <csr_like Pattern>
struct products_into {
    template <csr_like Left, csr_like Right>
    struct values_job : job<algebra_unit, precompiled_for<Left, Right, Pattern>> {
        static buffer<value_of<Left>> run(int threads, const Left& A, const Right& B, const Pattern& C) {
            return product_values(threads, A, B, C);
        }
    };
};

} // namespace detail

namespace operations {

/// C = A * B within C's pattern, such as that of an earlier product. C may be A or B. Its other entries
/// become 0. Throws std::invalid_argument, and changes nothing, if a size is wrong or an entry is outside the
/// pattern.
template <execution_policy Policy, detail::any_matrix Left, detail::alike_matrices<Left> Right,
          detail::integer Offset>
void multiply(const Policy& policy, const Left& A, const Right& B,
              csr_matrix<detail::value_of<Left>, detail::index_of<Left>, Offset>& C) {
    if (A.cols() != B.rows() || C.rows() != A.rows() || C.cols() != B.cols()) {
        detail::fail<std::invalid_argument>("multiply: A is ", A.rows(), " x ", A.cols(), " and B is ",
                                            B.rows(), " x ", B.cols(), ", but C is ", C.rows(), " x ",
                                            C.cols());
    }
    const auto values =
        detail::run_on_sorted_pair<detail::products_into<decltype(C.view())>::template values_job>(
            policy, A, B, C.view());
    detail::for_each_range(policy.threads(), values.size(), [&](std::size_t first, std::size_t last) {
        std::copy(values.data() + first, values.data() + last, C.values().data() + first);
    });
}

/// The same on one thread.
template <detail::any_matrix Left, detail::alike_matrices<Left> Right, detail::integer Offset>
void multiply(const Left& A, const Right& B,
              csr_matrix<detail::value_of<Left>, detail::index_of<Left>, Offset>& C) {
    multiply(serial<>{}, A, B, C);
}

} // namespace operations
} // namespace quadsparse
