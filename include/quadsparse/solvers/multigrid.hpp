#pragma once

#include <quadsparse/precondition/multigrid/hierarchy.hpp>
#include <quadsparse/precondition/multigrid/rigid_motions.hpp>
#include <quadsparse/system/engine.hpp>

#include <ostream>

namespace quadsparse {

/// The defaults suit one unknown a node, as in diffusion.
struct multigrid_options {
    /// This many neighbouring rows are one node, such as the three displacements of a point.
    detail::size_option block_size = 1;
    /// Up to 8 vectors that A nearly sends to zero, such as the rigid motions of an elastic body. Without
    /// any, there is one for each unknown of a node, which is 1 there and 0 elsewhere.
    std::vector<std::vector<double>> near_null_vectors = {};
};

namespace detail {

inline void check_options(const char* caller, const multigrid_options& options, std::size_t rows) {
    using std::invalid_argument;
    const auto block = as_size<std::int64_t>(options.block_size);
    if (block == 0 || rows % block != 0) {
        fail<invalid_argument>(caller, ": the block size is ", block, ", but must divide the ", rows,
                               " rows");
    }
    const std::size_t count = options.near_null_vectors.empty() ? block : options.near_null_vectors.size();
    if (count > max_near_null_vectors) {
        fail<invalid_argument>(caller, ": there would be ", count,
                               " near-null vectors, but there may be at most ", max_near_null_vectors);
    }
    for (const std::vector<double>& vector : options.near_null_vectors) {
        if (vector.size() != rows) {
            fail<invalid_argument>(caller, ": a near-null vector has ", vector.size(), " elements, but A is ",
                                   rows, " x ", rows);
        }
        if (!std::ranges::all_of(vector, [](double v) { return is_finite(v); })) {
            fail<invalid_argument>(caller, ": a near-null vector is not finite");
        }
    }
}

template <field Value>
near_null_space<Value> space_for(const multigrid_options& options, std::size_t rows) {
    check_options("multigrid", options, rows);
    const auto block = as_size<std::int64_t>(options.block_size);
    near_null_space<Value> space;
    if (block > 1 || !options.near_null_vectors.empty()) {
        for (std::size_t row = 0; row <= rows; row += block) {
            space.node_starts.push_back(static_cast<std::int32_t>(row));
        }
        space.vectors.resize(rows * max_near_null_vectors, Value{});
        for (std::size_t row = 0; row < rows; ++row) {
            Value* own = &space.vectors[row * max_near_null_vectors];
            if (options.near_null_vectors.empty()) {
                own[row % block] = Value{1};
            }
            for (const std::vector<double>& vector : options.near_null_vectors) {
                *own++ = static_cast<real_of<Value>>(vector[row]);
            }
        }
    }
    return space;
}

template <field Value>
struct multigrid_engine : hierarchy<Value> {
    using value_type = Value;
    using options_type = multigrid_options;
    static constexpr const char* name = "multigrid";

    void analyse(int threads, const rows_view<Value>& A, const multigrid_options& options) {
        this->start(threads, A, space_for<Value>(options, as_size(A.rows())));
    }
};

} // namespace detail

/// One cycle of smoothed aggregation. On matrices from diffusion and elasticity, the steps of a solve hardly
/// grow with the size. update_values() keeps the aggregates and the interpolation. It refuses options that do
/// not fit A, a diagonal entry that is zero or missing, and an entry that is not finite.
template <detail::field Value>
class multigrid : public detail::engine_shell<detail::multigrid_engine<Value>> {
public:
    using detail::engine_shell<detail::multigrid_engine<Value>>::engine_shell;

    /// How many levels there are, A's own included.
    [[nodiscard]] int levels() const { return static_cast<int>(this->engine_.levels().size()); }

    /// The memory that it holds, without the working vectors.
    [[nodiscard]] std::size_t bytes() const { return this->engine_.bytes(); }

    /// Prints a line for each level.
    friend std::ostream& operator<<(std::ostream& out, const multigrid& M) {
        for (int level = 0; level < M.levels(); ++level) {
            const detail::pattern<>& places = M.engine_.levels()[detail::as_size(level)].places;
            const char* const end = level + 1 < M.levels()  ? ""
                                    : M.engine_.is_direct() ? ", solved directly"
                                                            : ", only smoothed";
            out << detail::join("level ", level, ": ", places.rows(), " rows, ", places.columns.size(),
                                " entries", end, "\n");
        }
        return out;
    }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = multigrid_options>
multigrid(const First&, const Second& = {}, const multigrid_options& = {})
    -> multigrid<detail::value_among<First, Second>>;

} // namespace quadsparse
