#pragma once

#include <quadsparse/core/borrowed.hpp>
#include <quadsparse/formats/csr_matrix.hpp>

namespace quadsparse {
namespace detail {

/// Neighbouring rows of a CSR matrix. It is no csr_view, since its offsets do not start at 0.
template <number Value, integer Index, integer Offset>
class row_range_view : operations::found_by_argument {
public:
    using value_type = Value;
    using index_type = Index;

    row_range_view(const csr_view<Value, Index, Offset>& A, interval rows) : rows_(A) {
        rows_.rows_ = static_cast<Index>(rows.size());
        rows_.row_offsets_ = A.row_offsets().subspan(rows.first, rows.size() + 1);
    }

    [[nodiscard]] Index rows() const noexcept { return rows_.rows(); }
    [[nodiscard]] Index cols() const noexcept { return rows_.cols(); }
    [[nodiscard]] std::int64_t nnz() const noexcept {
        return static_cast<std::int64_t>(stored_entries(rows_).size());
    }

    /// Only for code that finds every entry through the offsets.
    [[nodiscard]] const csr_view<Value, Index, Offset>& by_offsets() const noexcept { return rows_; }

private:
    csr_view<Value, Index, Offset> rows_;
};

template <number Value, integer Index, integer Offset>
inline constexpr bool is_matrix<row_range_view<Value, Index, Offset>> = true;
template <number Value, integer Index, integer Offset>
inline constexpr bool is_view<row_range_view<Value, Index, Offset>> = true;

} // namespace detail

/// `count` rows of a CSR matrix or view from `first` on, with no copy. Products use them in place; A must
/// outlive the result. Throws std::out_of_range if A lacks any of them.
template <detail::borrowable Csr, detail::integer First, detail::integer Count>
    requires detail::csr_like<Csr>
[[nodiscard]] auto row_range(Csr&& A, First first, Count count) {
    using detail::as_size;
    if (!detail::within(first, as_size(A.rows()) + 1) ||
        !detail::within(count, as_size(A.rows()) - as_size(first) + 1)) {
        detail::fail<std::out_of_range>("row_range: there are no ", count, " rows from row ", first,
                                        " in a matrix of ", A.rows(), " rows");
    }
    return detail::row_range_view(A.view(), {as_size(first), as_size(first) + as_size(count)});
}

} // namespace quadsparse
