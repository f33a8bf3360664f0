#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/formats/kept_pattern.hpp>
#include <quadsparse/formats/qcsr_statistics.hpp>
#include <quadsparse/formats/qcsr_storage.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace quadsparse {
namespace detail {

struct qcsr_access;

} // namespace detail

/// A quadtree of compressed leaves, laid out for fast products. Made by to_qcsr().
template <detail::number Value, detail::integer Index = std::int32_t>
class qcsr_matrix {
public:
    using value_type = Value;
    using index_type = Index;

    qcsr_matrix() = default;

    [[nodiscard]] Index rows() const noexcept { return static_cast<Index>(own_.storage.size.rows); }
    [[nodiscard]] Index cols() const noexcept { return static_cast<Index>(own_.storage.size.cols); }
    [[nodiscard]] std::int64_t nnz() const noexcept {
        return own_.storage.runs.empty() ? 0 : static_cast<std::int64_t>(own_.storage.entries);
    }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return own_.storage.bytes() + detail::bytes_of(own_.pattern.offsets, own_.pattern.columns);
    }
    [[nodiscard]] bool updatable() const noexcept { return !own_.pattern.offsets.empty(); }

    /// The leaves, by rows and then by columns.
    [[nodiscard]] std::vector<qcsr_leaf> leaves() const { return detail::describe_leaves(own_.storage); }

    [[nodiscard]] qcsr_statistics statistics() const {
        qcsr_statistics result;
        for (const qcsr_leaf& leaf : leaves()) {
            ++result.leaves;
            result.full_leaves += leaf.full() ? 1 : 0;
            result.depth = std::max(result.depth, leaf.depth);
        }
        result.inner_nodes = static_cast<std::int64_t>(own_.storage.inner_nodes);
        result.empty_nodes = static_cast<std::int64_t>(own_.storage.empty_nodes);
        result.one_triangle = own_.storage.one_triangle;
        detail::for_each_run_size(own_.storage,
                                  [&](const detail::run& r, std::size_t size) { result.add(r, size); });
        return result;
    }

    /// Takes the values of A, a CSR matrix or view with the pattern that this matrix was built on.
    /// Throws std::invalid_argument, and changes nothing, if it is another or the matrix is not updatable.
    template <detail::csr_like Csr>
        requires std::same_as<detail::value_of<Csr>, Value> && std::same_as<detail::index_of<Csr>, Index>
    void update_values(const Csr& A) {
        using std::invalid_argument;
        if (!updatable()) {
            detail::fail<invalid_argument>(
                "update_values: the matrix was not built with {.updatable = true}");
        }
        if (A.rows() != rows() || A.cols() != cols()) {
            detail::fail<invalid_argument>("update_values: the new values are for ", A.rows(), " x ",
                                           A.cols(), ", but the matrix is ", rows(), " x ", cols());
        }
        const std::size_t row = own_.pattern.first_differing_row(A.view());
        if (row == own_.storage.size.rows) {
            copy_values(A.values().data());
        } else if (!detail::has_sorted_rows(A.view())) {
            update_values(detail::sorted_copy<typename Csr::offset_type>(A.view()));
        } else {
            detail::fail<invalid_argument>("update_values: the pattern differs in row ", row, " (", A.nnz(),
                                           " entries given, ", nnz(), " stored)");
        }
    }

private:
    friend detail::qcsr_access;

    void copy_values(const Value* values) {
        for (const detail::band& band : own_.storage.bands) {
            const Value* const band_values = values + own_.pattern.offsets[band.first_row];
            own_.storage.for_each_leaf(band, [&](const detail::leaf&, std::span<const detail::run> runs) {
                for (const detail::run& r : runs) {
                    for (std::size_t k = r.first_value; k < r.first_value + r.entries; ++k) {
                        own_.storage.streams.values[k] = band_values[own_.storage.sources[k]];
                    }
                }
            });
        }
    }

    struct members {
        detail::qcsr_storage<Value> storage;
        /// Empty unless the matrix is updatable.
        detail::kept_pattern<Index> pattern;
    };

    detail::all_or_nothing<members> own_;
};

namespace detail {

template <number Value, integer Index>
inline constexpr bool is_matrix<qcsr_matrix<Value, Index>> = true;

/// The library's way in, so that the layout stays out of the public interface.
struct qcsr_access {
    template <number Value, integer Index>
    static const qcsr_storage<Value>& storage(const qcsr_matrix<Value, Index>& Q) {
        return Q.own_.storage;
    }

    template <number Value, integer Index>
    static qcsr_matrix<Value, Index> make(qcsr_storage<Value> storage, kept_pattern<Index> pattern) {
        qcsr_matrix<Value, Index> Q;
        Q.own_.storage = std::move(storage);
        Q.own_.pattern = std::move(pattern);
        return Q;
    }
};

} // namespace detail
} // namespace quadsparse
