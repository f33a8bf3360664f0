#include "operations/task.hpp"
#include "products/mkl_handle.hpp"

namespace bench {
namespace {

/// A + B, or A A, with sorted rows.
mkl::handle combine(operation kind, const mkl::handle& A, const mkl::handle& B) {
    sparse_matrix_t result = nullptr;
    mkl::require(kind == operation::add
                     ? mkl_sparse_d_add(SPARSE_OPERATION_NON_TRANSPOSE, A.get(), 1, B.get(), &result)
                     : mkl_sparse_spmm(SPARSE_OPERATION_NON_TRANSPOSE, A.get(), A.get(), &result));
    mkl::handle owner(result, mkl_sparse_destroy);
    mkl::require(mkl_sparse_order(result));
    return owner;
}

csr_arrays<double> arrays_in(const mkl::handle& A) {
    sparse_index_base_t base{};
    int rows = 0;
    int cols = 0;
    int* starts = nullptr;
    int* ends = nullptr;
    int* columns = nullptr;
    double* values = nullptr;
    mkl::require(mkl_sparse_d_export_csr(A.get(), &base, &rows, &cols, &starts, &ends, &columns, &values));
    if (ends != starts + 1) {
        throw std::runtime_error("MKL's result does not have one array of offsets");
    }
    const auto entries = static_cast<std::size_t>(starts[rows]);
    return {rows, cols, {starts, static_cast<std::size_t>(rows) + 1}, {columns, entries}, {values, entries}};
}

prepared triangular_solver(const operation_task& t, bool optimised) {
    const matrix_descr shape{SPARSE_MATRIX_TYPE_TRIANGULAR, SPARSE_FILL_MODE_LOWER, SPARSE_DIAG_NON_UNIT};
    mkl::use_threads(t.threads);
    const mkl::handle A = mkl::borrow(t.A);
    if (optimised) {
        mkl::require(
            mkl_sparse_set_sv_hint(A.get(), SPARSE_OPERATION_NON_TRANSPOSE, shape, mkl::expected_calls));
        mkl::require(mkl_sparse_set_memory_hint(A.get(), SPARSE_MEMORY_AGGRESSIVE));
        mkl::require(mkl_sparse_optimize(A.get()));
    }
    prepared ready = solving(t, [=] {
        mkl::require(
            mkl_sparse_d_trsv(SPARSE_OPERATION_NON_TRANSPOSE, 1, A.get(), shape, t.b.data(), t.x.data()));
    });
    ready.enter = [threads = t.threads] { mkl::use_threads(threads); };
    return ready;
}

const operation_registration registration([](const operation_task& t, contest& game) {
    if (t.kind == operation::square || t.kind == operation::add) {
        game.add("MKL", role::peer, [&] {
            prepared ready = making(
                t,
                [kind = t.kind, A = mkl::borrow(t.A), B = mkl::borrow(t.B)] { return combine(kind, A, B); },
                arrays_in);
            ready.enter = [threads = t.threads] { mkl::use_threads(threads); };
            return ready;
        });
    } else if (t.kind == operation::solve) {
        game.add("MKL", role::peer, [&] { return triangular_solver(t, false); });
        game.add("MKL optimised", role::peer_with_setup, [&] { return triangular_solver(t, true); });
    }
});

} // namespace
} // namespace bench
