#include "products/mkl_handle.hpp"

namespace bench {
namespace {

template <class Value>
prepared prepare(const product_task<Value>& t, bool triangle,
                 std::optional<sparse_memory_usage_t> optimiser_memory) {
    const csr_arrays<Value>& A = triangle ? t.upper : t.A;
    const sparse_matrix_type_t type = !triangle                         ? SPARSE_MATRIX_TYPE_GENERAL
                                      : t.mirror == symmetry::symmetric ? SPARSE_MATRIX_TYPE_SYMMETRIC
                                                                        : SPARSE_MATRIX_TYPE_HERMITIAN;
    const matrix_descr shape{type, SPARSE_FILL_MODE_UPPER, SPARSE_DIAG_NON_UNIT};
    const bool transposes = t.kind.transposed && type != SPARSE_MATRIX_TYPE_SYMMETRIC;
    const sparse_operation_t op = transposes ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
    const sparse_layout_t layout = t.kind.row_major ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
    mkl_set_num_threads(t.threads);
    const mkl::handle matrix = mkl::borrow(A);
    if (optimiser_memory) {
        mkl::require(t.kind.vectors == 1
                         ? mkl_sparse_set_mv_hint(matrix.get(), op, shape, mkl::expected_calls)
                         : mkl_sparse_set_mm_hint(matrix.get(), op, shape, layout, t.kind.vectors,
                                                  mkl::expected_calls));
        mkl::require(mkl_sparse_set_memory_hint(matrix.get(), *optimiser_memory));
        mkl::require(mkl_sparse_optimize(matrix.get()));
    }
    const auto run = [=] {
        const auto mv =
            mkl::for_type<Value>(mkl_sparse_s_mv, mkl_sparse_d_mv, mkl_sparse_c_mv, mkl_sparse_z_mv);
        const auto mm =
            mkl::for_type<Value>(mkl_sparse_s_mm, mkl_sparse_d_mm, mkl_sparse_c_mm, mkl_sparse_z_mm);
        mkl::require(t.kind.vectors == 1 ? mv(op, Value{1}, matrix.get(), shape, t.x, Value{}, t.y)
                                         : mm(op, Value{1}, matrix.get(), shape, layout, t.x, t.kind.vectors,
                                              t.stride(t.x_rows()), Value{}, t.y, t.stride(t.y_rows())));
    };
    return {.run = run, .bytes = optimiser_memory ? 0 : A.bytes(), .enter = [threads = t.threads] {
                mkl_set_num_threads(threads);
            }};
}

template <class Value>
void add_mkl(const product_task<Value>& t, contest& game) {
    // For a transposed product the optimiser stores a transposed copy, unless it is denied the memory.
    const role optimised = t.kind.transposed ? role::aside : role::peer_with_setup;
    game.add("MKL", role::peer, [&] { return prepare(t, false, std::nullopt); });
    game.add(t.kind.transposed ? "MKL optimised, second copy" : "MKL optimised", optimised,
             [&] { return prepare(t, false, SPARSE_MEMORY_AGGRESSIVE); });
    if (t.kind.transposed) {
        game.add("MKL optimised, one copy", role::peer_with_setup,
                 [&] { return prepare(t, false, SPARSE_MEMORY_NONE); });
    }
    if (t.mirror == symmetry::symmetric || (t.mirror == symmetry::hermitian && !t.kind.transposed)) {
        game.add("MKL symmetric", role::peer_with_setup, [&] { return prepare(t, true, std::nullopt); });
        game.add(t.kind.transposed ? "MKL sym. optimised, second copy" : "MKL sym. optimised", optimised,
                 [&] { return prepare(t, true, SPARSE_MEMORY_AGGRESSIVE); });
    }
}

const provider_registration registration("MKL", [](const any_task& task, contest& game) {
    std::visit([&](const auto& t) { add_mkl(t, game); }, task);
});

} // namespace
} // namespace bench
