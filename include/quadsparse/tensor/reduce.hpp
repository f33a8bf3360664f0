#pragma once

#include <quadsparse/algorithms/algebra/reduce.hpp>
#include <quadsparse/tensor/dense_places.hpp>

namespace quadsparse {

/// The modes that a reduction keeps, or that a broadcast's operand has. As per_row is to a matrix, so
/// per_mode{0} is to a tensor. Their order is that of the result, or of the operand.
class per_mode {
public:
    per_mode() = default;
    /// Names the modes.
    per_mode(detail::braced_integers modes) : modes_(modes) {}
    /// Names the modes.
    template <detail::integer... Modes>
    explicit per_mode(Modes... modes) : modes_{detail::any_integer(modes)...} {}
    /// Names the modes.
    template <detail::index_array Modes>
    explicit per_mode(const Modes& modes) : modes_(std::begin(modes), std::end(modes)) {}

    /// Throws if a tensor of this order lacks one of them, or if one is repeated.
    [[nodiscard]] std::vector<std::size_t> in_tensor_of(std::size_t order) const {
        std::vector<std::size_t> modes;
        for (const detail::any_integer mode : modes_) {
            modes.push_back(detail::checked_mode(mode, order, "per_mode"));
            if (std::ranges::count(modes, modes.back()) > 1) {
                detail::fail<std::invalid_argument>("per_mode: mode ", modes.back(), " is listed twice");
            }
        }
        return modes;
    }

private:
    std::vector<detail::any_integer> modes_;
};

namespace detail {

/// Returns use(tensor), for X or a copy of it with one entry a place. A plain sum needs no copy.
template <class Operation, class Map, number Value, integer Index, class Use>
auto with_single_entries(const coo_tensor<Value, Index>& X, const Use& use) {
    constexpr bool is_sum = one_of<Operation, std::plus<>, std::plus<Value>> &&
                            std::same_as<Map, std::identity> && !integer<Value>;
    if (is_sum || X.sorted()) {
        return use(X);
    }
    coo_tensor<Value, Index> copy = X;
    copy.sort();
    return use(copy);
}

} // namespace detail

/// For each place in the kept modes, folds map(value) over the stored entries there, as for a matrix.
/// In the dense result, the last kept mode runs fastest.
template <execution_policy Policy, detail::number Value, detail::integer Index, class Result, class Operation,
          class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, Value>
[[nodiscard]] std::vector<Result> reduce(const Policy& policy, const coo_tensor<Value, Index>& X,
                                         const per_mode& kept, Result start, Operation operation,
                                         Map map = {}) {
    const detail::mode_list modes = kept.in_tensor_of(X.order());
    const detail::reducer<Result, Operation, Map> reducer{start, operation, map};
    return detail::with_single_entries<Operation, Map>(X, [&](const coo_tensor<Value, Index>& single) {
        const detail::dense_places<Index> place(single, modes, PTRDIFF_MAX / sizeof(Result), "reduce");
        const std::size_t parts = detail::scratch_parts(single.values().size(), 0, place.size());
        return detail::from_slots<Result>(
            reducer.scatter(policy.threads(), parts, single.values(), place.size(), place));
    });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, class Result, class Operation,
          class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, Value>
[[nodiscard]] std::vector<Result> reduce(const coo_tensor<Value, Index>& X, const per_mode& kept,
                                         Result start, Operation operation, Map map = {}) {
    return quadsparse::reduce(serial<>{}, X, kept, start, operation, map);
}

/// The same as a sparse tensor, for kept modes with too many places to list. It runs on one thread.
template <detail::number Value, detail::integer Index, detail::number Result, class Operation,
          class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, Value>
[[nodiscard]] coo_tensor<Result, Index> reduce_to_tensor(const coo_tensor<Value, Index>& X,
                                                         const per_mode& kept, Result start,
                                                         Operation operation, Map map = {}) {
    const detail::mode_list modes = kept.in_tensor_of(X.order());
    const detail::reducer<Result, Operation, Map> reducer{start, operation, map};
    return detail::with_single_entries<Operation, Map>(X, [&](const coo_tensor<Value, Index>& single) {
        auto [indices, values] = detail::grouped_entries<Result>(
            single, modes, [&](std::span<const Value> group) { return reducer.fold(group); });
        return coo_tensor<Result, Index>(detail::extents_in(single, modes), std::move(indices),
                                         std::move(values));
    });
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::number Result,
          class Operation, class Map = std::identity>
    requires detail::reduction<Result, Operation, Map, Value>
[[nodiscard]] coo_tensor<Result, Index>
reduce_to_tensor(const Policy& /*policy*/, const coo_tensor<Value, Index>& X, const per_mode& kept,
                 Result start, Operation operation, Map map = {}) {
    return reduce_to_tensor(X, kept, start, operation, map);
}

/// Sets each stored x to operation(x, the element of v at its place in these modes), where v is laid out as
/// reduce() lays out its result. X is sorted first, so that its duplicates are summed.
template <execution_policy Policy, detail::number Value, detail::integer Index, class Vector,
          detail::broadcast_operation<Value, Vector> Operation>
void broadcast_in_place(const Policy& policy, coo_tensor<Value, Index>& X, const per_mode& along,
                        const Vector& v, Operation operation) {
    const detail::mode_list modes = along.in_tensor_of(X.order());
    const auto places = [&] {
        return detail::dense_places<Index>(X, modes, PTRDIFF_MAX, "broadcast_in_place");
    };
    const auto operands = detail::span_of(v);
    if (operands.size() != places().size()) {
        detail::fail<std::invalid_argument>("broadcast_in_place: v has ", operands.size(),
                                            " elements, but those modes have ", places().size(), " places");
    }
    // Sorting rewrites the indices too.
    bool inside = detail::overlap(operands, X.values());
    for (std::size_t mode = 0; !X.sorted() && mode < X.order(); ++mode) {
        inside = inside || detail::overlap(operands, X.indices(mode));
    }
    if (inside) {
        detail::fail<std::invalid_argument>("broadcast_in_place: v overlaps the tensor");
    }
    X.sort();
    // Blocks do not depend on the threads, so each entry meets the same machine code on any number.
    constexpr std::size_t block = 1024;
    const std::span<Value> values = X.values();
    const detail::dense_places<Index> place = places();
    detail::for_each_range(
        policy.threads(), detail::divide_up(values.size(), block), [](std::size_t b) { return b * block; },
        [&](std::size_t first, std::size_t last) {
            for (std::size_t start = first * block; start < last * block; start += block) {
                detail::combine_in_place(
                    values.subspan(start, std::min<>(block, values.size() - start)),
                    [&](std::size_t k) { return operands[place(start + k)]; }, operation);
            }
        });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, class Vector,
          detail::broadcast_operation<Value, Vector> Operation>
void broadcast_in_place(coo_tensor<Value, Index>& X, const per_mode& along, const Vector& v,
                        Operation operation) {
    broadcast_in_place(serial<>{}, X, along, v, operation);
}

} // namespace quadsparse
