#pragma once

#include <quadsparse/solvers/multigrid/hierarchy.hpp>
#include <quadsparse/solvers/prepared_solve.hpp>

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

inline void check_options(const multigrid_options& options, std::size_t rows) {
    using std::invalid_argument;
    const auto block = as_size<std::int64_t>(options.block_size);
    if (block == 0 || rows % block != 0) {
        fail<invalid_argument>("multigrid: the block size is ", block, ", but must divide the ", rows,
                               " rows");
    }
    const std::size_t count = options.near_null_vectors.empty() ? block : options.near_null_vectors.size();
    if (count > max_near_null_vectors) {
        fail<invalid_argument>("multigrid: there would be ", count,
                               " near-null vectors, but there may be at most ", max_near_null_vectors);
    }
    for (const std::vector<double>& vector : options.near_null_vectors) {
        if (vector.size() != rows) {
            fail<invalid_argument>("multigrid: a near-null vector has ", vector.size(),
                                   " elements, but A is ", rows, " x ", rows);
        }
        if (!std::ranges::all_of(vector, [](double v) { return is_finite(v); })) {
            fail<invalid_argument>("multigrid: a near-null vector is not finite");
        }
    }
}

template <field Value>
near_null_space<Value> space_for(const multigrid_options& options, std::size_t rows) {
    check_options(options, rows);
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
    multigrid_engine() = default;
    multigrid_engine(int threads, const rows_view<Value>& A, const multigrid_options& options)
        : hierarchy<Value>(threads, A, space_for<Value>(options, as_size(A.rows()))) {}
};

} // namespace detail

/// One cycle of smoothed aggregation. On matrices from diffusion and elasticity, the steps of a solve hardly
/// grow with the size. update_values() keeps the aggregates and the interpolation.
template <detail::field Value>
class multigrid : public detail::prepared_solve<Value, detail::multigrid_engine<Value>> {
public:
    multigrid() = default;

    /// Throws std::invalid_argument for options that do not fit A, a diagonal entry that is zero or missing,
    /// or an entry that is not finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    multigrid(const Policy& policy, const Matrix& A, const multigrid_options& options = {})
        : multigrid::prepared_solve(policy.threads(), A, options) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit multigrid(const Matrix& A, const multigrid_options& options = {})
        : multigrid(serial<>{}, A, options) {}

    /// How many levels there are, A's own included.
    [[nodiscard]] int levels() const { return static_cast<int>(this->engine_.sizes().size()); }

    /// The memory that it holds, without the working vectors.
    [[nodiscard]] std::size_t bytes() const { return this->engine_.bytes(); }

    /// Prints a line for each level.
    friend std::ostream& operator<<(std::ostream& out, const multigrid& M) {
        const std::vector<std::array<std::size_t, 2>> sizes = M.engine_.sizes();
        for (std::size_t level = 0; level < sizes.size(); ++level) {
            const char* const end = level + 1 < sizes.size() ? ""
                                    : M.engine_.is_direct()  ? ", solved directly"
                                                             : ", only smoothed";
            out << detail::join("level ", level, ": ", sizes[level][0], " rows, ", sizes[level][1],
                                " entries", end, "\n");
        }
        return out;
    }
};

/// Takes its types from its arguments.
template <matrix Matrix>
multigrid(const Matrix&, const multigrid_options& = {}) -> multigrid<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
multigrid(const Policy&, const Matrix&, const multigrid_options& = {}) -> multigrid<detail::value_of<Matrix>>;

} // namespace quadsparse
