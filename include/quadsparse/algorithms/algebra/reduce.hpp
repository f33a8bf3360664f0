#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/execution/copy_schedule.hpp>

#include <array>
#include <functional>
#include <vector>

namespace quadsparse {
namespace detail {

/// The user's operation works on single values. Applied to this many at a time, independently, it is
/// vectorised by the compiler whatever it is; and the order of the sums does not depend on the registers.
inline constexpr std::size_t operation_lanes = 8;

template <class Result, class Operation, class Map, class Value>
using folded = std::remove_cvref_t<
    std::invoke_result_t<const Operation&, Result, std::invoke_result_t<const Map&, Value>>>;

/// Whether an integer `Result` would cut a `Full` value. Promotion to int does not count.
template <class Result, class Full>
concept cuts = std::integral<Result> &&
               (std::floating_point<Full> || (std::integral<Full> && sizeof(Full) > sizeof(+Result{})));

/// The start value has the type of the result, so a narrow integer one would cut every sum.
template <class Result, class Operation, class Map, class Value>
concept reduction = std::convertible_to<folded<Result, Operation, Map, Value>, Result> &&
                    !cuts<Result, folded<Result, Operation, Map, Value>>;

/// Threads cannot share a std::vector<bool>.
template <class Result>
using result_slots = std::vector<std::conditional_t<std::same_as<Result, bool>, unsigned char, Result>>;

template <class Result, class Operation, class Map>
struct reducer {
    Result start;
    Operation operation;
    Map map;

    [[nodiscard]] Result join(Result a, Result b) const { return static_cast<Result>(operation(a, b)); }

    template <number Value>
    [[nodiscard]] Result add(Result sum, Value value) const {
        return static_cast<Result>(operation(sum, map(value)));
    }

    template <number Value>
    [[nodiscard]] Result fold(std::span<const Value> values) const {
        Result total = start;
        std::size_t k = 0;
        if (values.size() >= 2 * operation_lanes) {
            std::array<Result, operation_lanes> sums;
            sums.fill(start);
            for (; k + operation_lanes <= values.size(); k += operation_lanes) {
                for (std::size_t lane = 0; lane < operation_lanes; ++lane) {
                    sums[lane] = add(sums[lane], values[k + lane]);
                }
            }
            for (const Result& sum : sums) {
                total = join(total, sum);
            }
        }
        for (; k < values.size(); ++k) {
            total = add(total, values[k]);
        }
        return total;
    }

    template <csr_like Csr>
    [[nodiscard]] result_slots<Result> rows(int threads, const Csr& A) const {
        result_slots<Result> results(as_size(A.rows()), start);
        for_each_range(threads, results.size(), work_before_row(A), [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                results[row] = fold(A.row(row).values);
            }
        });
        return results;
    }

    /// Folds values[k] into the result at place(k). Each of `parts` fills results of its own, and they are
    /// joined in order.
    template <number Value, callable<std::size_t> Place>
    [[nodiscard]] result_slots<Result> scatter(int threads, std::size_t parts, std::span<const Value> values,
                                               std::size_t outputs, const Place& place) const {
        std::vector<result_slots<Result>> results(parts);
        for_each_task(threads, parts, [&](std::size_t part) {
            results[part].assign(outputs, start);
            const std::size_t share = values.size() / parts;
            const std::size_t last = part + 1 == parts ? values.size() : share * (part + 1);
            for (std::size_t k = share * part; k < last; ++k) {
                auto& sum = results[part][place(k)];
                sum = add(static_cast<Result>(sum), values[k]);
            }
        });
        for_each_range(threads, parts > 1 ? outputs : 0, [&](std::size_t first, std::size_t last) {
            for (std::size_t part = 1; part < parts; ++part) {
                for (std::size_t i = first; i < last; ++i) {
                    results[0][i] =
                        join(static_cast<Result>(results[0][i]), static_cast<Result>(results[part][i]));
                }
            }
        });
        return std::move(results[0]);
    }

    template <csr_like Csr>
    [[nodiscard]] result_slots<Result> columns(int threads, const Csr& A) const {
        const std::size_t cols = as_size(A.cols());
        return scatter(threads, scratch_parts(as_size(A.nnz()), as_size(A.rows()), cols), A.values(), cols,
                       [columns = A.col_indices()](std::size_t k) { return as_size(columns[k]); });
    }
};

template <class Result>
std::vector<Result> from_slots(result_slots<Result> slots) {
    if constexpr (std::same_as<Result, bool>) {
        return {slots.begin(), slots.end()};
    } else {
        return slots;
    }
}

/// values[k] = operation(values[k], operand(k)). A block is read before it is written, so that the compiler
/// may vectorise it without knowing what overlaps.
template <number Value, callable<std::size_t> Operand, class Operation>
void combine_in_place(std::span<Value> values, const Operand& operand, const Operation& operation) {
    std::size_t k = 0;
    for (; k + operation_lanes <= values.size(); k += operation_lanes) {
        std::array<Value, operation_lanes> results;
        for (std::size_t lane = 0; lane < operation_lanes; ++lane) {
            results[lane] = static_cast<Value>(operation(values[k + lane], operand(k + lane)));
        }
        std::copy(results.begin(), results.end(), &values[k]);
    }
    for (; k < values.size(); ++k) {
        values[k] = static_cast<Value>(operation(values[k], operand(k)));
    }
}

template <class Vector>
using element_of = typename decltype(span_of(std::declval<const Vector&>()))::value_type;

/// Refuses an operation whose result an integer matrix would cut.
template <class Operation, class Value, class Vector>
concept broadcast_operation = reduction<Value, Operation, std::identity, element_of<Vector>>;

} // namespace detail

/// For each row or column, folds map(value) over its stored entries.
/// `operation` is associative and commutative, and `start` is its identity
/// and gives the result's type. With threads, both are called at once.
template <execution_policy Policy, detail::any_matrix Matrix, class Result, class Operation,
          class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, detail::value_of<Matrix>>
[[nodiscard]] std::vector<Result> reduce(const Policy& policy, const Matrix& A, axis along, Result start,
                                         Operation operation, Map map = {}) {
    const detail::reducer<Result, Operation, Map> reducer{start, operation, map};
    return detail::from_slots<Result>(detail::with_sorted_rows(A, [&](const auto& sorted) {
        return along == per_row ? reducer.rows(policy.threads(), sorted)
                                : reducer.columns(policy.threads(), sorted);
    }));
}

/// The same on one thread.
template <detail::any_matrix Matrix, class Result, class Operation, class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, detail::value_of<Matrix>>
[[nodiscard]] std::vector<Result> reduce(const Matrix& A, axis along, Result start, Operation operation,
                                         Map map = {}) {
    return quadsparse::reduce(serial<>{}, A, along, start, operation, map);
}

/// Sets each stored a(i, j) to operation(a(i, j), v[i]) for
/// per_row, or to operation(a(i, j), v[j]) for per_col.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::integer Offset,
          class Vector, detail::broadcast_operation<Value, Vector> Operation>
void broadcast_in_place(const Policy& policy, csr_matrix<Value, Index, Offset>& A, axis along,
                        const Vector& v, Operation operation) {
    const auto operands = detail::span_of(v);
    if (operands.size() != detail::as_size(along == per_row ? A.rows() : A.cols())) {
        detail::fail<std::invalid_argument>("broadcast_in_place: v has ", operands.size(),
                                            " elements, one per ", along == per_row ? "row" : "column",
                                            ", but A is ", A.rows(), " x ", A.cols());
    }
    if (detail::overlap(operands, A.values())) {
        detail::fail<std::invalid_argument>("broadcast_in_place: v overlaps the matrix");
    }
    const std::span<const Offset> offsets = A.row_offsets();
    const std::span<Value> values = A.values();
    detail::for_each_range(
        policy.threads(), detail::as_size(A.rows()), detail::work_before_row(A.view()),
        [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                const std::span<Value> in_row = values.subspan(
                    detail::as_size(offsets[row]), detail::as_size(offsets[row + 1] - offsets[row]));
                const Index* const columns = A.col_indices().data() + offsets[row];
                if (along == per_row) {
                    detail::combine_in_place(
                        in_row, [operand = operands[row]](std::size_t) { return operand; }, operation);
                } else {
                    detail::combine_in_place(
                        in_row, [&](std::size_t k) { return operands[detail::as_size(columns[k])]; },
                        operation);
                }
            }
        });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset, class Vector,
          detail::broadcast_operation<Value, Vector> Operation>
void broadcast_in_place(csr_matrix<Value, Index, Offset>& A, axis along, const Vector& v,
                        Operation operation) {
    broadcast_in_place(serial<>{}, A, along, v, operation);
}

} // namespace quadsparse
