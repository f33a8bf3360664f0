#pragma once

// Operations that return a matrix or a vector. Each library adds its contenders; results are checked by what
// they do to a random vector, which needs no second implementation of the operation.

#include "products/task.hpp"

#include <functional>

namespace bench {

enum class operation : std::uint8_t {
    assemble,
    transpose,
    add,
    square,
    solve,
    conjugate_gradients,
    triangles
};

/// Steps of conjugate gradients. A solver that converges sooner starts again.
inline constexpr int solver_steps = 500;

struct operation_task {
    operation kind;
    int threads;
    /// For `solve`, a lower triangle with a dominant diagonal. For `triangles`, a strict one of ones; the
    /// count goes to x[0].
    csr_arrays<double> A;
    /// For `add`, the transpose of A.
    csr_arrays<double> B;
    /// For `assemble`, the entries of A in the order to be sorted.
    std::span<const int> entry_rows;
    std::span<const int> entry_cols;
    std::span<const double> entry_values;
    /// For the solvers.
    std::span<const double> b;
    std::span<double> x;

    std::function<bool(const csr_arrays<double>&)> is_right_matrix;
    std::function<bool()> is_right_solution;
};

struct operation_provider {
    void (*add)(const operation_task&, contest&);
};

inline std::vector<operation_provider>& operation_providers() {
    static std::vector<operation_provider> all;
    return all;
}

struct operation_registration {
    explicit operation_registration(void (*add)(const operation_task&, contest&)) {
        operation_providers().push_back({add});
    }
};

/// A contender that makes a new matrix at each call. arrays_of(result) shows it as CSR.
template <class Make, class Arrays>
prepared making(const operation_task& task, Make make, Arrays arrays_of) {
    return {.run = [make] { static_cast<void>(make()); },
            .check = [=] { return task.is_right_matrix(arrays_of(make())); }};
}

inline prepared solving(const operation_task& task, const std::function<void()>& solve) {
    return {.run = solve, .check = [=] {
                std::fill(task.x.begin(), task.x.end(), 0);
                solve();
                return task.is_right_solution();
            }};
}

} // namespace bench
