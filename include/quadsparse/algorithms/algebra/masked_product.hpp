#pragma once

#include <quadsparse/algorithms/algebra/sparse_product.hpp>

namespace quadsparse {
namespace detail {

/// One thread's rows of a masked product. With a sum for each column of B, it adds whole rows of B, and reads
/// only the sums under the mask. It searches a row of B for the mask's columns where that row is far longer,
/// or where there is too little work to pay for so many sums.
template <csr_like Mask, csr_like Left, csr_like Right>
class masked_multiplier {
public:
    using Value = value_of<Left>;
    using Index = index_of<Left>;

    /// A search costs about as much as adding so many entries.
    static constexpr std::size_t search_cost = 12;

    /// With `by_column` it has a sum for each column of B, and otherwise one for each entry in a row of the
    /// mask.
    masked_multiplier(const Mask& M, const Left& A, const Right& B, bool by_column)
        : M_(M), A_(A), B_(B), by_column_(by_column), sums_(by_column ? as_size(B.cols()) : 0, empty) {}

    /// Returns the row's length.
    QUADSPARSE_NOINLINE std::size_t write(std::size_t row, Index* columns, Value* values) {
        const auto wanted = M_.row(row).columns;
        const auto [inners, factors] = A_.row(row);
        if (wanted.empty() || inners.empty()) {
            return 0;
        }
        sums_.resize(std::max<>(sums_.size(), wanted.size()));
        for (std::size_t m = 0; m < wanted.size(); ++m) {
            sum_at(wanted, m) = empty;
        }
        for (std::size_t k = 0; k < inners.size(); ++k) {
            add_row(wanted, factors[k], as_size(inners[k]));
        }
        std::size_t length = 0;
        for (std::size_t m = 0; m < wanted.size(); ++m) {
            const sum own = sum_at(wanted, m);
            columns[length] = static_cast<Index>(wanted[m]);
            values[length] = own.value;
            length += own.has_terms ? 1 : 0;
        }
        return length;
    }

private:
    using wanted_columns = std::span<const index_of<Mask>>;

    struct sum {
        Value value;
        bool has_terms;

        QUADSPARSE_INLINE void add(Value a, Value b) {
            value = plus(value, times(a, b));
            has_terms = true;
        }
    };

    /// Adding to -0.0 changes no value, not even a zero's sign.
    static constexpr sum empty{static_cast<Value>(-Value{}), false};

    sum& sum_at(wanted_columns wanted, std::size_t m) { return sums_[by_column_ ? as_size(wanted[m]) : m]; }

    QUADSPARSE_INLINE void add_row(wanted_columns wanted, Value factor, std::size_t inner) {
        const Index* const cols = B_.col_indices().data();
        const Value* const values = B_.values().data();
        interval entries{as_size(B_.row_offsets()[inner]), as_size(B_.row_offsets()[inner + 1])};
        if (entries.size() > 2 * search_cost &&
            std::cmp_less(cols[entries.first + search_cost], wanted.front())) {
            entries.first = first_from(cols, entries, as_size(wanted.front()));
        }
        if (!by_column_ || entries.size() > search_cost * wanted.size()) {
            return search(wanted, factor, entries);
        }
        for (sum* const sums = sums_.data(); entries.size() > 0; ++entries.first) {
            sums[cols[entries.first]].add(factor, values[entries.first]);
        }
    }

    /// Each side skips to the other's next column.
    QUADSPARSE_NOINLINE void search(wanted_columns wanted, Value factor, interval entries) {
        const Index* const cols = B_.col_indices().data();
        for (interval places{0, wanted.size()}; places.size() > 0;) {
            entries.first = first_from(cols, entries, as_size(wanted[places.first]));
            if (entries.size() == 0) {
                break;
            }
            if (std::cmp_equal(cols[entries.first], wanted[places.first])) {
                sum_at(wanted, places.first++).add(factor, B_.values()[entries.first++]);
            } else {
                places.first = first_from(wanted.data(), places, as_size(cols[entries.first]));
            }
        }
    }

    Mask M_;
    Left A_;
    Right B_;
    bool by_column_;
    buffer<sum> sums_;
};

template <csr_like Mask, csr_like Left, csr_like Right>
auto masked_product(int allowed, const Mask& M, const Left& A, const Right& B) {
    using multiplier = masked_multiplier<Mask, Left, Right>;
    const std::size_t rows = as_size(A.rows());
    const auto room_before = [&](std::size_t row) { return as_size(M.row_offsets()[row]); };
    const std::size_t cols = as_size(B.cols());
    const auto pays_for_columns = [=](std::size_t total) { return total >= cols / 2; };
    buffer<std::size_t> work;
    if (allowed > 1 || !pays_for_columns(as_size(M.nnz()) + as_size(A.nnz()))) {
        work.resize(rows + 1, 0);
        for_each_range(allowed, rows, work_before_row(A), [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                const std::size_t most = multiplier::search_cost * (room_before(row + 1) - room_before(row));
                for (const index_of<Left> inner : A.row(row).columns) {
                    work[row + 1] += multiplier::search_cost +
                                     std::min<>(most, as_size(B.row_offsets()[as_size(inner) + 1] -
                                                              B.row_offsets()[as_size(inner)]));
                }
            }
        });
        std::partial_sum(work.begin(), work.end(), work.begin());
    }
    const auto work_before = [&](std::size_t row) {
        return work_before_row(M)(row) + (work.empty() ? work_before_row(A)(row) : work[row]);
    };
    // The kind of sums may change the rounding, so it follows from the whole work. Each further thread must
    // pay for its own.
    const bool by_column = pays_for_columns(work_before(rows));
    const std::size_t useful = by_column ? 1 + work_before(rows) / (4 * cols + 1) : SIZE_MAX;
    return build_rows_with<value_of<Left>, index_of<Left>>(
        static_cast<int>(std::min<>(as_size(allowed), useful)), rows, room_before, work_before,
        [&](interval /*rows*/) {
            return [rows = multiplier(M, A, B, by_column)](std::size_t row, index_of<Left>* columns,
                                                           value_of<Left>* values) mutable {
                return rows.write(row, columns, values);
            };
        });
}

template <csr_like Mask>
struct products_under {
    template <csr_like Left, csr_like Right>
    struct masked_job : job<algebra_unit, precompiled_for<Left, Right, Mask>> {
        static csr_draft<value_of<Left>, index_of<Left>, std::size_t> run(int threads, const Left& A,
                                                                          const Right& B, const Mask& M) {
            return masked_product(threads, M, A, B);
        }
    };
};

} // namespace detail

/// The entries of A * B at places that M stores; M's values are ignored. The rest of the product is never
/// stored. Throws std::invalid_argument if a size is wrong.
template <execution_policy Policy, detail::any_matrix Mask, detail::any_matrix Left,
          detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> masked_multiply(const Policy& policy, const Mask& M,
                                                                const Left& A, const Right& B) {
    if (A.cols() != B.rows() || std::cmp_not_equal(M.rows(), A.rows()) ||
        std::cmp_not_equal(M.cols(), B.cols())) {
        detail::fail<std::invalid_argument>("masked_multiply: A is ", A.rows(), " x ", A.cols(), " and B is ",
                                            B.rows(), " x ", B.cols(), ", but M is ", M.rows(), " x ",
                                            M.cols());
    }
    return {A.rows(), B.cols(), detail::with_sorted_rows(policy, M, [&]<class View>(const View& mask) {
                return detail::run_on_sorted_pair<detail::products_under<View>::template masked_job>(
                    policy, A, B, mask);
            })};
}

/// The same on one thread.
template <detail::any_matrix Mask, detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> masked_multiply(const Mask& M, const Left& A,
                                                                const Right& B) {
    return masked_multiply(serial<>{}, M, A, B);
}

} // namespace quadsparse
