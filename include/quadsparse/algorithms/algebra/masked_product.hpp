#pragma once

#include <quadsparse/algorithms/algebra/sparse_product.hpp>

namespace quadsparse {
namespace detail {

/// One thread's rows of a masked product. A row of B is scanned against marks on the mask's columns, or
/// searched for those columns where it is far longer, or where the thread has too little work to pay for
/// marks.
template <csr_like Mask, csr_like Left, csr_like Right>
class masked_multiplier {
public:
    using Value = value_of<Left>;
    using Index = index_of<Left>;

    /// A search costs about as much as scanning so many entries.
    static constexpr std::size_t search_cost = 12;

    masked_multiplier(const Mask& M, const Left& A, const Right& B, std::size_t work)
        : M_(M), A_(A), B_(B), marks_(as_size(B.cols()) / 4 <= work ? as_size(B.cols()) : 0, 0) {}

    /// Returns the row's length.
    QUADSPARSE_NOINLINE std::size_t write(std::size_t row, Index* columns, Value* values) {
        const auto wanted = M_.row(row).columns;
        const auto [inners, factors] = A_.row(row);
        if (wanted.empty() || inners.empty()) {
            return 0;
        }
        sums_.resize(std::max<>(sums_.size(), wanted.size()), {empty, false});
        mark(wanted, true);
        for (std::size_t k = 0; k < inners.size(); ++k) {
            add_row(wanted, factors[k], as_size(inners[k]));
        }
        mark(wanted, false);
        std::size_t length = 0;
        for (std::size_t m = 0; m < wanted.size(); ++m) {
            const sum own = std::exchange(sums_[m], {empty, false});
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
    };

    /// Adding to -0.0 changes no value, not even a zero's sign.
    static constexpr auto empty = static_cast<Value>(-Value{});

    void mark(wanted_columns wanted, bool on) {
        for (std::size_t m = 0; !marks_.empty() && m < wanted.size(); ++m) {
            marks_[as_size(wanted[m])] = on ? static_cast<Index>(m + 1) : Index{};
        }
    }

    /// Both ways list the matches first. One loop then sums them, so that the threads cannot change the
    /// rounding.
    QUADSPARSE_INLINE void add_row(wanted_columns wanted, Value factor, std::size_t inner) {
        const Index* const cols = B_.col_indices().data();
        interval entries{as_size(B_.row_offsets()[inner]), as_size(B_.row_offsets()[inner + 1])};
        if (entries.size() > 2 * search_cost &&
            std::cmp_less(cols[entries.first + search_cost], wanted.front())) {
            entries.first = first_from(cols, entries, as_size(wanted.front()));
        }
        if (matches_.size() <= wanted.size()) {
            matches_.resize(wanted.size() + 1);
        }
        match* next = matches_.data();
        if (!marks_.empty() && entries.size() <= search_cost * wanted.size()) {
            for (const Index* const marks = marks_.data(); entries.size() > 0; ++entries.first) {
                const Index own = marks[cols[entries.first]];
                *next = {as_size(own) - 1, entries.first};
                next += own != 0 ? 1 : 0;
            }
        } else {
            next = search(wanted, entries, next);
        }
        for (const match* found = matches_.data(); found != next; ++found) {
            sums_[found->place] = {plus(sums_[found->place].value, times(factor, B_.values()[found->entry])),
                                   true};
        }
    }

    struct match {
        std::size_t place;
        std::size_t entry;
    };

    /// Each side skips to the other's next column.
    match* search(wanted_columns wanted, interval entries, match* next) const {
        const Index* const cols = B_.col_indices().data();
        for (interval places{0, wanted.size()}; places.size() > 0;) {
            entries.first = first_from(cols, entries, as_size(wanted[places.first]));
            if (entries.size() == 0) {
                break;
            }
            if (std::cmp_equal(cols[entries.first], wanted[places.first])) {
                *next++ = {places.first++, entries.first++};
            } else {
                places.first = first_from(wanted.data(), places, as_size(cols[entries.first]));
            }
        }
        return next;
    }

    Mask M_;
    Left A_;
    Right B_;
    /// For each column, one more than its place in the mask's row, or 0.
    buffer<Index> marks_;
    buffer<sum> sums_;
    buffer<match> matches_;
};

template <csr_like Mask, csr_like Left, csr_like Right>
auto masked_product(int allowed, const Mask& M, const Left& A, const Right& B) {
    using multiplier = masked_multiplier<Mask, Left, Right>;
    const std::size_t rows = as_size(A.rows());
    const auto room_before = [&](std::size_t row) { return as_size(M.row_offsets()[row]); };
    buffer<std::size_t> work(allowed > 1 ? rows + 1 : 0, 0);
    if (allowed > 1) {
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
    return build_rows_with<value_of<Left>, index_of<Left>>(
        allowed, rows, room_before, work_before, [&](interval own) {
            return [rows = multiplier(M, A, B, work_before(own.last) - work_before(own.first))](
                       std::size_t row, index_of<Left>* columns, value_of<Left>* values) mutable {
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
/// formed. Throws std::invalid_argument if a size is wrong.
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
