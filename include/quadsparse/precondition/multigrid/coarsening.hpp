#pragma once

// From one level to the next.

#include <quadsparse/precondition/multigrid/galerkin.hpp>
#include <quadsparse/precondition/multigrid/near_null.hpp>

namespace quadsparse::detail {

/// Smooths the tentative interpolation, unless the next level would then have far more entries than this one.
template <field Value, std::size_t Width>
QUADSPARSE_NOINLINE void fill_interpolation(int threads, interpolation_rows<Value, Width> rows,
                                            interpolation<Value>& P) {
    const auto fill = [&] {
        P.by_row = rows_in_parts<single_of<Value>>(
            threads, rows.diagonal.size(), work_before_row(rows.A),
            [&](std::size_t first, std::size_t last, rows_draft<single_of<Value>>& part) {
                rows.append(first, last, part);
            });
        add_adjoint<Width>(P);
    };
    P.width = Width;
    for (;; rows.radius = 0) {
        fill();
        if (rows.radius == 0 || estimate_coarse_entries(rows.A, P) <= 2 * as_size(rows.A.nnz())) {
            return;
        }
    }
}

/// Replaces `space` with that of the next level. Returns an empty one where no next level would be much
/// smaller.
template <field Value>
QUADSPARSE_NOINLINE interpolation<Value> coarsen(int threads, const rows_view<Value>& A,
                                                 const buffer<Value>& diagonal, real_of<Value> radius,
                                                 near_null_space<Value>& space) {
    const auto is_useful = [&](std::size_t unknowns) {
        return unknowns > 0 && 5 * unknowns <= 4 * diagonal.size();
    };
    interpolation<Value> P;
    if (space.is_constant()) {
        // Just above the quarter that ties a bilinear element's corners, however stretched it is.
        const strong_entries<Value> strong(threads, A, diagonal, real_of<Value>{0.26F});
        const aggregates groups = aggregate(threads, A, strong);
        if (!is_useful(groups.count)) {
            return P;
        }
        P.starts.resize(groups.count + 1);
        std::iota(P.starts.begin(), P.starts.end(), 0);
        fill_interpolation<Value, 1>(threads, {A, diagonal, groups, nullptr, &strong, radius}, P);
    } else {
        aggregates groups = aggregate_nodes(threads, A, diagonal, space);
        buffer<Value> tentative = std::move(space.vectors);
        space = split_by_aggregate(threads, groups, tentative);
        if (!is_useful(as_size(space.node_starts.back()))) {
            return P;
        }
        P.starts = space.node_starts;
        fill_interpolation<Value, max_near_null_vectors>(
            threads, {A, diagonal, groups, tentative.data(), nullptr, radius}, P);
    }
    return P;
}

template <field Value>
rows_draft<Value> coarse_matrix(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal,
                                const interpolation<Value>& P) {
    return P.width == 1 ? galerkin_product<1>(threads, A, diagonal, P)
                        : galerkin_product<max_near_null_vectors>(threads, A, diagonal, P);
}

} // namespace quadsparse::detail
