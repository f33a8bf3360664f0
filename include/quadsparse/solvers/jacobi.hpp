#pragma once

#include <quadsparse/solvers/prepared_solve.hpp>
#include <quadsparse/solvers/vector_passes.hpp>

namespace quadsparse {
namespace detail {

template <field Value>
struct jacobi_engine {
    static constexpr const char* name = "jacobi";

    buffer<Value> inverses;

    jacobi_engine() = default;

    jacobi_engine(int threads, const rows_view<Value>& A) : inverses(diagonal_of(threads, A)) {
        check_diagonal(name, inverses);
        for (Value& value : inverses) {
            value = Value{1} / value;
        }
    }

    [[nodiscard]] std::size_t rows() const { return inverses.size(); }

    void update(int threads, const rows_view<Value>& A) { *this = {threads, A}; }

    template <architecture Arch>
    void run(int threads, const Value* r, Value* z) const {
        vector_passes<baseline_of<Arch>, Value>(threads, rows()).scale_each(inverses.data(), r, z);
    }
};

struct jacobi_access {
    template <class Jacobi>
    static auto inverses(const Jacobi& M) {
        return M.engine_.inverses.data();
    }
};

} // namespace detail

/// Divides by the diagonal.
template <detail::field Value>
class jacobi : public detail::prepared_solve<Value, detail::jacobi_engine<Value>> {
public:
    jacobi() = default;

    /// Throws std::invalid_argument, with its row, for a diagonal entry that is zero, missing or not finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    jacobi(const Policy& policy, const Matrix& A) : jacobi::prepared_solve(policy.threads(), A) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit jacobi(const Matrix& A) : jacobi(serial<>{}, A) {}

private:
    friend detail::jacobi_access;
};

/// Takes its types from its arguments.
template <matrix Matrix>
jacobi(const Matrix&) -> jacobi<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
jacobi(const Policy&, const Matrix&) -> jacobi<detail::value_of<Matrix>>;

} // namespace quadsparse
