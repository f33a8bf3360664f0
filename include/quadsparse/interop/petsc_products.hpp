#pragma once

#include <quadsparse/interop/petsc_block.hpp>

namespace quadsparse::detail {

/// The products of an AIJ matrix. A rank's rows are two blocks: for its own part of x, and for the ghost
/// elements that a VecScatter brings from the other ranks.
template <execution_policy Policy>
class petsc_products {
public:
    explicit petsc_products(const Policy& policy) : own_{policy}, other_{policy} {}
    petsc_products(const petsc_products&) = delete;
    petsc_products& operator=(const petsc_products&) = delete;
    ~petsc_products() {
        static_cast<void>(VecScatterDestroy(&scatter_));
        static_cast<void>(VecDestroy(&ghosts_));
    }

    /// Copies A's blocks again if they have changed.
    PetscErrorCode follow(Mat A) {
        PetscBool assembled = PETSC_FALSE;
        PetscObjectState state = 0;
        PetscCall(MatAssembled(A, &assembled));
        PetscCheck(assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
                   "quadsparse: the AIJ matrix is not assembled");
        PetscCall(PetscObjectBaseTypeCompare(as_object(A), MATMPIAIJ, &distributed_));
        PetscCall(PetscObjectStateGet(as_object(A), &state));
        Mat own = A;
        if (distributed_) {
            Mat other = nullptr;
            const PetscInt* ghost_columns = nullptr;
            PetscObjectId id = 0;
            PetscCall(MatMPIAIJGetSeqAIJ(A, &own, &other, &ghost_columns));
            PetscCall(PetscObjectGetId(as_object(other), &id));
            // When any rank gains a ghost column, PETSc replaces this block on all, so they plan together.
            if (id != other_.id) {
                PetscCall(plan_scatter(A, other, ghost_columns));
            }
            PetscCall(other_.follow(other, state));
        }
        return own_.follow(own, state);
    }

    PetscErrorCode forward(Vec x, Vec y) {
        if (!distributed_) {
            return own_.template apply<false>(x, 0, y);
        }
        PetscCall(VecScatterBegin(scatter_, x, ghosts_, INSERT_VALUES, SCATTER_FORWARD));
        PetscCall(own_.template apply<false>(x, 0, y));
        PetscCall(VecScatterEnd(scatter_, x, ghosts_, INSERT_VALUES, SCATTER_FORWARD));
        return other_.template apply<false>(ghosts_, 1, y);
    }

    PetscErrorCode transposed(Vec x, Vec y) {
        PetscCall(own_.template apply<true>(x, 0, y));
        if (distributed_) {
            PetscCall(other_.template apply<true>(x, 0, ghosts_));
            PetscCall(VecScatterBegin(scatter_, ghosts_, y, ADD_VALUES, SCATTER_REVERSE));
            PetscCall(VecScatterEnd(scatter_, ghosts_, y, ADD_VALUES, SCATTER_REVERSE));
        }
        return {};
    }

private:
    PetscErrorCode plan_scatter(Mat A, Mat other, const PetscInt* ghost_columns) {
        PetscInt count = 0;
        Vec x = nullptr;
        IS wanted = nullptr;
        PetscCall(VecScatterDestroy(&scatter_));
        PetscCall(VecDestroy(&ghosts_));
        PetscCall(MatGetSize(other, nullptr, &count));
        PetscCall(VecCreateSeq(PETSC_COMM_SELF, count, &ghosts_));
        PetscCall(MatCreateVecs(A, &x, nullptr));
        PetscCall(ISCreateGeneral(PETSC_COMM_SELF, count, ghost_columns, PETSC_COPY_VALUES, &wanted));
        PetscCall(VecScatterCreate(x, wanted, ghosts_, nullptr, &scatter_));
        PetscCall(ISDestroy(&wanted));
        return VecDestroy(&x);
    }

    petsc_block<Policy> own_;
    petsc_block<Policy> other_;
    Vec ghosts_ = nullptr;
    VecScatter scatter_ = nullptr;
    PetscBool distributed_ = PETSC_FALSE;
};

} // namespace quadsparse::detail
