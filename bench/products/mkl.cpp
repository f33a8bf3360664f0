#include "products/mkl_handle.hpp"

#include <utility>

namespace bench {
namespace {

mkl::handle in_blocks(const mkl::handle& A, int block) {
    sparse_matrix_t result = nullptr;
    mkl::require(mkl_sparse_convert_bsr(A.get(), block, SPARSE_LAYOUT_ROW_MAJOR,
                                        SPARSE_OPERATION_NON_TRANSPOSE, &result));
    return {result, mkl_sparse_destroy};
}

/// Whether square blocks of this size cover the matrix with little padding.
template <class Value>
bool has_blocks(const csr_arrays<Value>& A, int block) {
    std::vector<int> last_row(static_cast<std::size_t>(A.cols / block + 1), -1);
    double covered = 0;
    for (std::size_t row = 0, k = 0; row + 1 < A.offsets.size(); ++row) {
        for (const int own = static_cast<int>(row) / block; std::cmp_less(k, A.offsets[row + 1]); ++k) {
            covered += std::exchange(last_row[static_cast<std::size_t>(A.columns[k] / block)], own) == own
                           ? 0
                           : block * block;
        }
    }
    return A.rows % block == 0 && A.cols % block == 0 && covered <= 1.35 * A.nnz();
}

template <class Value>
prepared prepare(const product_task<Value>& t, bool triangle,
                 std::optional<sparse_memory_usage_t> optimiser_memory, int block = 1) {
    const csr_arrays<Value>& A = triangle ? t.upper : t.A;
    const sparse_matrix_type_t type = !triangle                         ? SPARSE_MATRIX_TYPE_GENERAL
                                      : t.mirror == symmetry::symmetric ? SPARSE_MATRIX_TYPE_SYMMETRIC
                                                                        : SPARSE_MATRIX_TYPE_HERMITIAN;
    const matrix_descr shape{type, SPARSE_FILL_MODE_UPPER, SPARSE_DIAG_NON_UNIT};
    const bool transposes = t.kind.transposed && type != SPARSE_MATRIX_TYPE_SYMMETRIC;
    const sparse_operation_t op = transposes ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
    const sparse_layout_t layout = t.kind.row_major ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
    mkl::use_threads(t.threads);
    const mkl::handle matrix = block == 1 ? mkl::borrow(A) : in_blocks(mkl::borrow(A), block);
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
    return {.run = run,
            .bytes = optimiser_memory || block > 1 ? 0 : A.bytes(),
            .enter = [threads = t.threads] { mkl::use_threads(threads); }};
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
    for (const int block : {2, 3, 4, 6}) {
        if (!t.kind.transposed && t.kind.row_major && has_blocks(t.A, block)) {
            const std::string name = "MKL BSR " + std::to_string(block);
            game.add(name, role::peer_with_setup, [&] { return prepare(t, false, std::nullopt, block); });
            game.add(name + " optimised", role::peer_with_setup,
                     [&] { return prepare(t, false, SPARSE_MEMORY_AGGRESSIVE, block); });
        }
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
