#include "operations/task.hpp"

extern "C" {
#include <GraphBLAS.h>
}

#include <memory>
#include <stdexcept>

namespace bench {
namespace {

using handle = std::shared_ptr<std::remove_pointer_t<GrB_Matrix>>;

void require(GrB_Info status) {
    if (status != GrB_SUCCESS) {
        throw std::runtime_error("GraphBLAS failed with code " + std::to_string(status));
    }
}

handle own(GrB_Matrix matrix) {
    return {matrix, [](GrB_Matrix owned) { GrB_Matrix_free(&owned); }};
}

handle copy_of(const csr_arrays<double>& A) {
    static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
    require(started);
    const std::vector<GrB_Index> offsets(A.offsets.begin(), A.offsets.end());
    const std::vector<GrB_Index> columns(A.columns.begin(), A.columns.end());
    GrB_Matrix matrix = nullptr;
    require(GrB_Matrix_import_FP64(&matrix, GrB_FP64, offsets.size() - 1, static_cast<GrB_Index>(A.cols),
                                   offsets.data(), columns.data(), A.values.data(), offsets.size(),
                                   columns.size(), columns.size(), GrB_CSR_FORMAT));
    require(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    return own(matrix);
}

/// Waiting sorts the rows, which GraphBLAS would otherwise put off.
handle square(const handle& A, int side) {
    GrB_Matrix result = nullptr;
    require(GrB_Matrix_new(&result, GrB_FP64, static_cast<GrB_Index>(side), static_cast<GrB_Index>(side)));
    handle owner = own(result);
    require(GrB_mxm(result, nullptr, nullptr, GrB_PLUS_TIMES_SEMIRING_FP64, A.get(), A.get(), nullptr));
    require(GrB_Matrix_wait(result, GrB_MATERIALIZE));
    return owner;
}

bool is_right(const operation_task& t, const handle& C) {
    GrB_Index offset_count = 0;
    GrB_Index column_count = 0;
    GrB_Index value_count = 0;
    require(GrB_Matrix_exportSize(&offset_count, &column_count, &value_count, GrB_CSR_FORMAT, C.get()));
    std::vector<GrB_Index> offsets(offset_count);
    std::vector<GrB_Index> columns(column_count);
    std::vector<double> values(value_count);
    require(GrB_Matrix_export_FP64(offsets.data(), columns.data(), values.data(), &offset_count,
                                   &column_count, &value_count, GrB_CSR_FORMAT, C.get()));
    return t.is_right_matrix({t.A.rows, t.A.cols, std::vector<int>(offsets.begin(), offsets.end()),
                              std::vector<int>(columns.begin(), columns.end()), values});
}

/// For a strict lower triangle. Its two best-known forms count the same triangles.
double count_triangles(const handle& L, int side, bool by_dots) {
    GrB_Matrix result = nullptr;
    require(GrB_Matrix_new(&result, GrB_INT64, static_cast<GrB_Index>(side), static_cast<GrB_Index>(side)));
    const handle owner = own(result);
    std::int64_t count = 0;
    require(GrB_mxm(result, L.get(), nullptr, GxB_PLUS_PAIR_INT64, L.get(), L.get(),
                    by_dots ? GrB_DESC_ST1 : GrB_DESC_S));
    require(GrB_Matrix_reduce_INT64(&count, nullptr, GrB_PLUS_MONOID_INT64, result, nullptr));
    return static_cast<double>(count);
}

const operation_registration registration([](const operation_task& t, contest& game) {
    for (const bool by_dots : {false, true}) {
        if (t.kind == operation::triangles) {
            game.add(by_dots ? "GraphBLAS, dots" : "GraphBLAS", role::peer_with_setup, [&] {
                prepared ready = solving(
                    t, [L = copy_of(t.A), t, by_dots] { t.x[0] = count_triangles(L, t.A.rows, by_dots); });
                ready.enter = [threads = t.threads] {
                    require(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, threads));
                };
                return ready;
            });
        }
    }
    if (t.kind == operation::square) {
        game.add("GraphBLAS", role::peer_with_setup, [&] {
            const handle A = copy_of(t.A);
            return prepared{
                .run = [A, side = t.A.rows] { square(A, side); },
                .enter = [threads =
                              t.threads] { require(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, threads)); },
                .check = [A, t] { return is_right(t, square(A, t.A.rows)); }};
        });
    }
});

} // namespace
} // namespace bench
