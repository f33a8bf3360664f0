#pragma once

#include <quadsparse/convert/to_csr.hpp>

#include <iterator>
#include <memory>

namespace quadsparse {

/// One stored entry, as entries() gives it.
template <detail::number Value, detail::integer Index>
struct matrix_entry {
    /// Its row.
    Index row;
    /// Its column.
    Index col;
    /// Its value.
    Value value;
};

namespace detail {

/// The entries of COO arrays, which have `rows`, or of CSR arrays, which have `offsets`.
template <number Value, integer Index, integer Offset>
struct entry_range {
    class iterator {
    public:
        using value_type = matrix_entry<Value, Index>;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::input_iterator_tag;
        using iterator_concept = std::forward_iterator_tag;

        iterator() = default;
        iterator(const entry_range& range, std::size_t k) : range_(&range), k_(k) { find_row(); }

        value_type operator*() const {
            return {range_->offsets.empty() ? range_->rows[k_] : static_cast<Index>(row_), range_->cols[k_],
                    range_->values[k_]};
        }
        iterator& operator++() {
            ++k_;
            find_row();
            return *this;
        }
        iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }
        bool operator==(const iterator& other) const { return k_ == other.k_; }

    private:
        void find_row() {
            while (k_ < range_->size() && !range_->offsets.empty() &&
                   as_size(range_->offsets[row_ + 1]) <= k_) {
                ++row_;
            }
        }

        const entry_range* range_ = nullptr;
        std::size_t k_ = 0;
        std::size_t row_ = 0;
    };

    std::span<const Offset> offsets;
    std::span<const Index> rows;
    std::span<const Index> cols;
    std::span<const Value> values;
    /// Keeps a decoded copy alive.
    std::shared_ptr<const void> owner;

    [[nodiscard]] iterator begin() const { return {*this, 0}; }
    [[nodiscard]] iterator end() const { return {*this, size()}; }
    [[nodiscard]] std::size_t size() const { return values.size(); }
};

} // namespace detail

/// For `for (auto [row, col, value] : entries(A))`. COO and CSR are read in place, in their own order, so A
/// must outlive the range. QCSR and transposes are first copied to CSR.
template <detail::any_matrix Matrix>
    requires std::is_lvalue_reference_v<Matrix> || detail::is_view<std::remove_cvref_t<Matrix>> ||
             detail::is_transposed<std::remove_cvref_t<Matrix>>
[[nodiscard]] auto entries(Matrix&& A) {
    using Value = detail::value_of<Matrix>;
    using Index = detail::index_of<Matrix>;
    if constexpr (detail::csr_like<Matrix>) {
        return detail::entry_range<Value, Index, detail::offset_of<std::remove_cvref_t<Matrix>>>{
            A.row_offsets(), {}, A.col_indices(), A.values(), nullptr};
    } else if constexpr (requires { A.row_indices(); }) {
        return detail::entry_range<Value, Index, Index>{
            {}, A.row_indices(), A.col_indices(), A.values(), nullptr};
    } else {
        const auto copy =
            std::make_shared<const csr_matrix<Value, Index, std::int64_t>>(to_csr<std::int64_t>(A));
        return detail::entry_range<Value, Index, std::int64_t>{
            copy->row_offsets(), {}, copy->col_indices(), copy->values(), copy};
    }
}

} // namespace quadsparse
