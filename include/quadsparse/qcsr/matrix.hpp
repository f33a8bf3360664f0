#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/lookup.hpp>
#include <quadsparse/core/made_once.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/graph/pattern.hpp>
#include <quadsparse/qcsr/statistics.hpp>
#include <quadsparse/qcsr/storage.hpp>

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
class qcsr_matrix : operations::found_by_argument {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of row and column numbers.
    using index_type = Index;

    qcsr_matrix() = default;

    /// The number of rows.
    [[nodiscard]] Index rows() const noexcept { return static_cast<Index>(own_.storage.size.rows); }
    /// The number of columns.
    [[nodiscard]] Index cols() const noexcept { return static_cast<Index>(own_.storage.size.cols); }
    /// The number of stored entries.
    [[nodiscard]] std::int64_t nnz() const noexcept {
        return own_.storage.runs.empty() ? 0 : static_cast<std::int64_t>(own_.storage.entries);
    }
    /// The memory that it holds. That grows with the first product with several vectors.
    [[nodiscard]] std::size_t bytes() const noexcept {
        const csr_copy* const copy = own_.as_csr.find();
        return own_.storage.bytes() + own_.pattern.bytes() + (copy != nullptr ? copy->bytes() : 0);
    }
    /// Whether it allows update_values().
    [[nodiscard]] bool updatable() const noexcept { return !own_.pattern.offsets.empty(); }

    /// The leaves, by rows and then by columns.
    [[nodiscard]] std::vector<qcsr_leaf> leaves() const { return detail::describe_leaves(own_.storage); }

    /// Sums up the leaves, their encodings and their codings.
    [[nodiscard]] qcsr_statistics statistics() const {
        qcsr_statistics result;
        for (const qcsr_leaf& leaf : leaves()) {
            ++result.leaves;
            result.full_leaves += leaf.full() ? 1 : 0;
            result.depth = std::max<>(result.depth, leaf.depth);
        }
        result.inner_nodes = static_cast<std::int64_t>(own_.storage.inner_nodes);
        result.empty_nodes = static_cast<std::int64_t>(own_.storage.empty_nodes);
        result.one_triangle = own_.storage.one_triangle;
        result.add_runs(own_.storage);
        return result;
    }

    /// Takes the values of A, a CSR matrix or view with the pattern that this matrix was built on.
    /// Throws std::invalid_argument, and changes nothing, if it is another or the matrix is not updatable.
    template <execution_policy Policy, detail::csr_like Csr>
        requires std::same_as<detail::value_of<Csr>, Value> && std::same_as<detail::index_of<Csr>, Index>
    void update_values(const Policy& policy, const Csr& A) {
        using std::invalid_argument;
        check_updatable();
        detail::check_same_size(A, rows(), cols());
        const std::size_t row = own_.pattern.first_differing_row(policy.threads(), A);
        if (row == own_.pattern.rows()) {
            copy_values(policy.threads(), A.values().data());
        } else if (!detail::has_sorted_rows(A.view())) {
            update_values(policy, detail::sorted_copy<typename Csr::offset_type>(A.view()));
        } else {
            detail::fail<invalid_argument>("update_values: the pattern differs in row ", row, " (", A.nnz(),
                                           " entries given, ", nnz(), " stored)");
        }
    }

    /// The same for another library's matrix.
    template <execution_policy Policy, detail::foreign_matrix Matrix>
        requires std::same_as<detail::value_of<Matrix>, Value> &&
                 std::same_as<detail::index_of<Matrix>, Index>
    void update_values(const Policy& policy, const Matrix& A) {
        detail::adapter_of<Matrix>::with_rows(A, [&](const auto& rows) { update_values(policy, rows); });
    }

    /// Takes one value for each entry, in the order of to_csr(): by rows, and then by columns.
    template <execution_policy Policy, detail::input_vector<Value> Values>
    void update_values(const Policy& policy, const Values& values) {
        const std::span<const Value> given = detail::span_of(values);
        check_updatable();
        if (given.size() != detail::as_size(nnz())) {
            detail::fail<std::invalid_argument>("update_values: ", given.size(), " values for ", nnz(),
                                                " entries");
        }
        copy_values(policy.threads(), given.data());
    }

    /// Any of those on one thread.
    template <class Source>
        requires detail::input_vector<Source, Value> ||
                 ((detail::csr_like<Source> || detail::foreign_matrix<Source>) &&
                  std::same_as<detail::value_of<Source>, Value> &&
                  std::same_as<detail::index_of<Source>, Index>)
    void update_values(const Source& source) {
        update_values(serial<>{}, source);
    }

private:
    friend detail::qcsr_access;
    using csr_copy = csr_matrix<Value, Index, std::int64_t>;

    void check_updatable() const {
        if (!updatable()) {
            detail::fail<std::invalid_argument>(
                "update_values: the matrix was not built with {.updatable = true}");
        }
    }

    void copy_values(int threads, const Value* values) {
        detail::qcsr_storage<Value>& Q = own_.storage;
        detail::for_each_range(
            threads, Q.bands.size(), Q.work_before_band(), [&](std::size_t first, std::size_t last) {
                for (std::size_t b = first; b < last; ++b) {
                    const Value* const band_values = values + own_.pattern.offsets[Q.bands[b].first_row];
                    Q.for_each_run(Q.bands[b], [&](const detail::leaf&, const detail::run& r) {
                        for (std::size_t k = r.first_value; k < r.first_value + r.entries; ++k) {
                            Q.values[k] = band_values[Q.sources[k]];
                        }
                    });
                }
            });
        if (csr_copy* const copy = own_.as_csr.find()) {
            std::copy_n(values, copy->values().size(), copy->values().data());
        }
    }

    struct members {
        detail::qcsr_storage<Value> storage;
        /// Empty unless the matrix is updatable.
        detail::pattern<Index> pattern;
        /// For products with several vectors.
        detail::made_once<csr_copy> as_csr;
    };

    detail::all_or_nothing<members> own_;
};

namespace detail {

template <number Value, integer Index>
inline constexpr bool is_matrix<qcsr_matrix<Value, Index>> = true;
template <number Value, integer Index>
inline constexpr bool is_listed<qcsr_matrix<Value, Index>> = precompiled_arrays<Value, Index>;

/// The library's way in, so that the layout stays out of the public interface.
struct qcsr_access {
    template <number Value, integer Index>
    static const qcsr_storage<Value>& storage(const qcsr_matrix<Value, Index>& Q) {
        return Q.own_.storage;
    }

    template <number Value, integer Index>
    static qcsr_storage<Value>& storage(qcsr_matrix<Value, Index>& Q) {
        return Q.own_.storage;
    }

    template <number Value, integer Index>
    static pattern<Index>& kept_pattern(qcsr_matrix<Value, Index>& Q) {
        return Q.own_.pattern;
    }

    template <number Value, integer Index>
    static const auto& as_csr(const qcsr_matrix<Value, Index>& Q) {
        return Q.own_.as_csr;
    }
};

} // namespace detail
} // namespace quadsparse
