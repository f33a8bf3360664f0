#pragma once

// What each way to a solution costs, counted from sizes alone. The unit is about one entry of a product with
// CSR.

#include <quadsparse/solvers/choice/attempts.hpp>

namespace quadsparse::detail {

/// The rows and the entries of A.
struct matrix_counts {
    double rows;
    double entries;

    [[nodiscard]] double work(double a_row, double an_entry) const {
        return a_row * rows + an_entry * entries;
    }
};

inline double set_up_work(const attempt& row, const matrix_counts& A) {
    return row.preconditioner == preconditioner_choice::multigrid ? A.work(400, 45)
           : row.has_set_up()                                     ? A.work(60, 35)
                                                                  : 0;
}

inline double step_work(const attempt& row, const matrix_counts& A) {
    const double once = row.preconditioner == preconditioner_choice::multigrid      ? A.work(15, 2)
                        : row.preconditioner == preconditioner_choice::gauss_seidel ? A.work(10, 0.6)
                        : row.has_set_up()                                          ? A.work(4, 0.7)
                                                                                    : A.work(2.5, 0.35);
    return row.method == method_choice::bicgstab ? 2 * once
           : row.method == method_choice::gmres  ? once + A.work(6, 0)
                                                 : once;
}

enum class factor_choice : std::uint8_t { cholesky, ldl, lu };

/// The entries of one triangle of a factor, and the multiplications that compute it.
struct factor_counts {
    double entries;
    double operations;
};

/// With the ordering, which sees one node for a block of rows.
struct factor_work {
    matrix_counts A;
    double block_size;
    factor_choice kind;

    [[nodiscard]] double ordering() const {
        return A.work(300 / block_size, 2.5 + 35 / (block_size * block_size));
    }

    /// A factor that is no better than most.
    [[nodiscard]] factor_counts least() const { return {A.entries, 30 * A.entries}; }

    /// Before any ordering. Nodes with many neighbours, as in three dimensions, mostly mean much fill.
    [[nodiscard]] factor_counts guessed() const {
        const double entries = A.entries * std::max<>(1.0, A.entries / A.rows / block_size / 6);
        return {entries, std::max<>(1.5 * entries / A.rows, 30.0) * entries};
    }

    [[nodiscard]] double to_solve(const factor_counts& L, double solves) const {
        const double pivoting = 1 + static_cast<double>(kind);
        return pivoting * (A.work(150, 14) + 4 * L.entries + 0.04 * L.operations) +
               solves * (A.work(30, 2) + L.entries);
    }

    /// With the zeros that it stores, and its work space.
    [[nodiscard]] double elements(const factor_counts& L) const {
        return (1.5 + 0.75 * static_cast<double>(kind)) * L.entries;
    }
};

} // namespace quadsparse::detail
