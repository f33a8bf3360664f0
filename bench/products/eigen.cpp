#include "products/task.hpp"

#include <Eigen/Sparse>

namespace bench {
namespace {

template <class Value>
using sparse = Eigen::Map<const Eigen::SparseMatrix<Value, Eigen::RowMajor, int>>;

template <class Value>
sparse<Value> map_of(const csr_arrays<Value>& A) {
    return {A.rows, A.cols, A.nnz(), A.offsets.data(), A.columns.data(), A.values.data()};
}

template <int Cols, int Order, class Value, class Matrix>
void multiply_as(const product_task<Value>& t, const Matrix& A) {
    using dense = Eigen::Matrix<Value, Eigen::Dynamic, Cols, Order>;
    Eigen::Map<dense>(t.y, t.y_rows(), t.kind.vectors).noalias() =
        A * Eigen::Map<const dense>(t.x, t.x_rows(), t.kind.vectors);
}

/// A small number of vectors is a template argument, which lets Eigen unroll across them.
template <class Value, class Matrix>
void multiply(const product_task<Value>& t, const Matrix& A) {
    if (t.kind.vectors == 1) {
        multiply_as<1, Eigen::ColMajor>(t, A);
    } else if (!t.kind.row_major) {
        multiply_as<Eigen::Dynamic, Eigen::ColMajor>(t, A);
    } else if (t.kind.vectors == 8) {
        multiply_as<8, Eigen::RowMajor>(t, A);
    } else if (t.kind.vectors == 16 && std::floating_point<Value>) {
        multiply_as<std::floating_point<Value> ? 16 : 8, Eigen::RowMajor>(t, A);
    } else {
        multiply_as<Eigen::Dynamic, Eigen::RowMajor>(t, A);
    }
}

template <class Value>
void add_eigen(const product_task<Value>& t, contest& game) {
    const auto enter = [threads = t.threads] { Eigen::setNbThreads(threads); };
    game.add("Eigen", role::peer, [&] {
        const auto run = [t, A = map_of(t.A)] {
            t.kind.transposed ? multiply(t, A.transpose()) : multiply(t, A);
        };
        return prepared{.run = run, .bytes = t.A.bytes(), .enter = enter};
    });
    if (std::floating_point<Value> ? t.mirror == symmetry::symmetric
                                   : t.mirror == symmetry::hermitian && !t.kind.transposed) {
        game.add("Eigen symmetric", role::peer_with_setup, [&] {
            const auto run = [t, U = map_of(t.upper)] {
                multiply(t, U.template selfadjointView<Eigen::Upper>());
            };
            return prepared{.run = run, .bytes = t.upper.bytes(), .enter = enter};
        });
    }
}

const provider_registration registration("Eigen", [](const any_task& task, contest& game) {
    std::visit([&](const auto& t) { add_eigen(t, game); }, task);
});

} // namespace
} // namespace bench
