#pragma once

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <petsc/private/petscimpl.h> // PetscObjectStateGet
#include <petscmat.h>

namespace quadsparse::detail {

/// PETSc's callers are C, so an exception becomes an error code.
template <std::invocable Action>
PetscErrorCode as_petsc_error(const Action& action) noexcept {
    try {
        action();
    } catch (const std::bad_alloc&) {
        SETERRQ(PETSC_COMM_SELF, PETSC_ERR_MEM, "quadsparse: out of memory");
    } catch (const std::exception& error) {
        SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "quadsparse: %s", error.what());
    }
    return {};
}

template <one_of<Mat, MatNullSpace> Handle>
PetscObject as_object(Handle handle) {
    return reinterpret_cast<PetscObject>(handle);
}

/// A QCSR copy of one of a rank's sequential AIJ blocks.
template <execution_policy Policy>
struct petsc_block {
    Policy policy;
    qcsr_matrix<PetscScalar, PetscInt> Q{};
    /// Of the block that was copied, and the sum of its state
    /// and its matrix's: a change may raise either one.
    PetscObjectId id = 0;
    PetscObjectState state = 0;

    PetscErrorCode follow(Mat block, PetscObjectState matrix_state) {
        PetscObjectId block_id = 0;
        PetscObjectState block_state = 0;
        PetscCall(PetscObjectGetId(as_object(block), &block_id));
        PetscCall(PetscObjectStateGet(as_object(block), &block_state));
        if (block_id != id || block_state + matrix_state != state) {
            PetscCall(copy(block));
            id = block_id;
            state = block_state + matrix_state;
        }
        return {};
    }

    /// The first copy is tuned for its values. Once they have changed, it is laid out for changing ones.
    void take(const csr_view<PetscScalar, PetscInt>& A) {
        try {
            if (Q.updatable()) {
                return Q.update_values(A);
            }
        } catch (const std::invalid_argument&) { // NOLINT(bugprone-empty-catch): the pattern has changed
        }
        Q = to_qcsr(policy, A, {.updatable = id != 0});
    }

    PetscErrorCode copy(Mat block) {
        PetscInt rows = 0;
        PetscInt cols = 0;
        const PetscInt* offsets = nullptr;
        const PetscInt* columns = nullptr;
        const PetscScalar* values = nullptr;
        PetscBool done = PETSC_FALSE;
        PetscCall(MatGetSize(block, nullptr, &cols));
        PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
        PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP,
                   "quadsparse: PETSc did not give the rows of a block");
        PetscCall(MatSeqAIJGetArrayRead(block, &values));
        const PetscErrorCode copied = as_petsc_error([&] {
            const std::size_t entries = as_size(offsets[rows]);
            take({rows, cols, std::span(offsets, as_size(rows) + 1), std::span(columns, entries),
                  std::span(values, entries), unchecked});
        });
        PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
        PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
        return copied;
    }

    /// y = op(Q) x + beta y, on this rank's parts of the vectors.
    template <bool Transposed>
    PetscErrorCode apply(Vec x, int beta, Vec y) const {
        PetscInt x_size = 0;
        PetscInt y_size = 0;
        const PetscScalar* in = nullptr;
        PetscScalar* out = nullptr;
        PetscCall(VecGetLocalSize(x, &x_size));
        PetscCall(VecGetLocalSize(y, &y_size));
        PetscCall(VecGetArrayRead(x, &in));
        PetscCall(VecGetArray(y, &out));
        const PetscErrorCode multiplied = as_petsc_error([&] {
            if constexpr (Transposed) {
                multiply(policy, 1, transposed(Q), std::span(in, as_size(x_size)), beta,
                         std::span(out, as_size(y_size)));
            } else {
                multiply(policy, 1, Q, std::span(in, as_size(x_size)), beta, std::span(out, as_size(y_size)));
            }
        });
        PetscCall(VecRestoreArray(y, &out));
        PetscCall(VecRestoreArrayRead(x, &in));
        return multiplied;
    }
};

} // namespace quadsparse::detail
