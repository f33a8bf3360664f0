#pragma once

#include <quadsparse/interop/petsc_attachments.hpp>
#include <quadsparse/interop/petsc_products.hpp>

#include <memory>

namespace quadsparse::detail {

/// What a shell matrix knows. It stands for its source. But PETSc scales and shifts both operators of a
/// solver, and the shell must not take such a change twice. So a change of the shell goes to a copy of the
/// source, which is dropped once the source has had the same.
template <execution_policy Policy>
class petsc_shell {
public:
    explicit petsc_shell(const Policy& policy) : policy_(policy), products_(policy) {}
    petsc_shell(const petsc_shell&) = delete;
    petsc_shell& operator=(const petsc_shell&) = delete;
    ~petsc_shell() {
        static_cast<void>(MatDestroy(&changed_));
        static_cast<void>(MatDestroy(&source_));
    }

    static PetscErrorCode create(const Policy& policy, Mat A, Mat* wrapped, bool owns_source = false) {
        std::unique_ptr<petsc_shell> context;
        PetscCall(as_petsc_error([&] { context = std::make_unique<petsc_shell>(policy); }));
        PetscCall(context->products_.follow(A));
        PetscCall(PetscObjectReference(as_object(A)));
        context->source_ = A;
        context->owns_source_ = owns_source;

        PetscInt rows = 0;
        PetscInt cols = 0;
        PetscCall(MatGetLocalSize(A, &rows, &cols));
        PetscCall(MatCreateShell(PetscObjectComm(as_object(A)), rows, cols, PETSC_DETERMINE, PETSC_DETERMINE,
                                 context.get(), wrapped));
        petsc_shell* const self = context.release();
        self->shell_ = *wrapped;
        PetscCall(self->serve_operations());
        return self->assemble(MAT_FINAL_ASSEMBLY);
    }

private:
    /// Has PETSc call a member for one of the shell's operations.
    template <auto Member, class... Arguments>
    PetscErrorCode serve(MatOperation operation) {
        PetscErrorCode (*const call)(Mat, Arguments...) = [](Mat called,
                                                             Arguments... arguments) -> PetscErrorCode {
            petsc_shell* self = nullptr;
            PetscCall(MatShellGetContext(called, static_cast<void*>(&self)));
            return (self->*Member)(arguments...);
        };
        return MatShellSetOperation(shell_, operation, reinterpret_cast<void (*)()>(call));
    }

    template <auto Change, class... Arguments>
    PetscErrorCode serve_change(MatOperation operation) {
        return serve<&petsc_shell::change<Change, Arguments...>, Arguments...>(operation);
    }

    PetscErrorCode serve_operations() {
        PetscCall(MatShellSetManageScalingShifts(shell_));
        PetscCall((serve<&petsc_shell::destroy>(MATOP_DESTROY)));
        PetscCall((serve<&petsc_shell::product, Vec, Vec>(MATOP_MULT)));
        PetscCall((serve<&petsc_shell::transposed_product, Vec, Vec>(MATOP_MULT_TRANSPOSE)));
        PetscCall((serve<&petsc_shell::diagonal, Vec>(MATOP_GET_DIAGONAL)));
        PetscCall((serve<&petsc_shell::assemble, MatAssemblyType>(MATOP_ASSEMBLY_END)));
        PetscCall((serve<&petsc_shell::duplicate, MatDuplicateOption, Mat*>(MATOP_DUPLICATE)));
        PetscCall((serve<&petsc_shell::copy_to, Mat, MatStructure>(MATOP_COPY)));
        PetscCall((serve<&petsc_shell::add_scaled, PetscScalar, Mat, MatStructure>(MATOP_AXPY)));
        PetscCall(serve_change<MatZeroEntries>(MATOP_ZERO_ENTRIES));
        PetscCall((serve_change<MatScale, PetscScalar>(MATOP_SCALE)));
        PetscCall((serve_change<MatShift, PetscScalar>(MATOP_SHIFT)));
        PetscCall((serve_change<MatDiagonalScale, Vec, Vec>(MATOP_DIAGONAL_SCALE)));
        PetscCall((serve_change<MatDiagonalSet, Vec, InsertMode>(MATOP_DIAGONAL_SET)));
        PetscCall(
            (serve_change<MatZeroRows, PetscInt, const PetscInt*, PetscScalar, Vec, Vec>(MATOP_ZERO_ROWS)));
        return serve_change<MatZeroRowsColumns, PetscInt, const PetscInt*, PetscScalar, Vec, Vec>(
            MATOP_ZERO_ROWS_COLUMNS);
    }

    PetscErrorCode destroy() {
        delete this;
        return {};
    }

    PetscErrorCode product(Vec x, Vec y) {
        PetscCall(follow());
        PetscCall(products_.follow(current()));
        return products_.forward(x, y);
    }

    PetscErrorCode transposed_product(Vec x, Vec y) {
        PetscCall(follow());
        PetscCall(products_.follow(current()));
        return products_.transposed(x, y);
    }

    PetscErrorCode diagonal(Vec d) {
        PetscCall(follow());
        return MatGetDiagonal(current(), d);
    }

    /// As for any shell, assembling drops its own changes.
    PetscErrorCode assemble(MatAssemblyType type) {
        if (type != MAT_FINAL_ASSEMBLY) {
            return {};
        }
        PetscCall(MatDestroy(&changed_));
        return follow();
    }

    /// The copy stands for an AIJ matrix of its own.
    PetscErrorCode duplicate(MatDuplicateOption values, Mat* copy) {
        Mat own = nullptr;
        PetscCall(follow());
        PetscCall(MatDuplicate(current(), values == MAT_COPY_VALUES ? values : MAT_DO_NOT_COPY_VALUES, &own));
        PetscCall(MatSetOption(own, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
        const PetscErrorCode code = create(policy_, own, copy, /*owns_source=*/true);
        PetscCall(MatDestroy(&own));
        return code;
    }

    /// PETSc calls this only for two shells.
    PetscErrorCode copy_to(Mat target, MatStructure /*pattern*/) {
        petsc_shell* other = nullptr;
        PetscCall(follow());
        PetscCall(context_of(target, &other));
        PetscCall(other->assemble(MAT_FINAL_ASSEMBLY));
        if (other->owns_source_) {
            return MatCopy(current(), other->source_, DIFFERENT_NONZERO_PATTERN);
        }
        return current() == other->source_ ? PetscErrorCode{}
                                           : MatDuplicate(current(), MAT_COPY_VALUES, &other->changed_);
    }

    PetscErrorCode add_scaled(PetscScalar factor, Mat term, MatStructure /*pattern*/) {
        PetscBool is_shell = PETSC_FALSE;
        PetscCall(PetscObjectTypeCompare(as_object(term), MATSHELL, &is_shell));
        if (is_shell) {
            petsc_shell* other = nullptr;
            PetscCall(context_of(term, &other));
            PetscCall(other->follow());
            term = other->current();
        }
        return change<MatAXPY>(factor, term, DIFFERENT_NONZERO_PATTERN);
    }

    PetscErrorCode context_of(Mat shell, petsc_shell** other) const {
        void (*ours)() = nullptr;
        void (*theirs)() = nullptr;
        PetscCall(MatShellGetOperation(shell_, MATOP_MULT, &ours));
        PetscCall(MatShellGetOperation(shell, MATOP_MULT, &theirs));
        PetscCheck(ours == theirs, PETSC_COMM_SELF, PETSC_ERR_SUP,
                   "quadsparse: the other matrix must come from petsc_wrap, with the same kind of policy");
        return MatShellGetContext(shell, static_cast<void*>(other));
    }

    template <auto Change, class... Arguments>
    PetscErrorCode change(Arguments... arguments) {
        if (owns_source_) {
            return Change(source_, arguments...);
        }
        if (changed_ == nullptr) {
            PetscObjectState state = 0;
            PetscCall(PetscObjectStateGet(as_object(source_), &state));
            PetscCheck(state == followed_state_, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
                       "quadsparse: the AIJ matrix has changed, and the shell would take a change twice. "
                       "Change only the AIJ "
                       "matrix, or assemble the shell before you change it too");
            PetscCall(MatDuplicate(source_, MAT_COPY_VALUES, &changed_));
            PetscCall(MatSetOption(changed_, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
        }
        return Change(changed_, arguments...);
    }

    PetscErrorCode follow() {
        PetscObjectState state = 0;
        PetscCall(PetscObjectStateGet(as_object(source_), &state));
        if (changed_ != nullptr && state != followed_state_) {
            PetscBool alike = PETSC_FALSE;
            PetscCall(MatEqual(changed_, source_, &alike));
            PetscCheck(
                alike, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
                "quadsparse: the shell and its AIJ matrix were changed in different ways. Assemble the shell "
                "to drop its own changes");
            PetscCall(MatDestroy(&changed_));
        }
        followed_state_ = state;
        PetscCall(attachments_.follow(source_, shell_));
        return attachments_.follow_symmetry(current(), shell_);
    }

    [[nodiscard]] Mat current() const { return changed_ != nullptr ? changed_ : source_; }

    Policy policy_;
    petsc_products<Policy> products_;
    petsc_attachments attachments_;
    Mat shell_ = nullptr;
    Mat source_ = nullptr;
    /// Set in a duplicate, whose source no one else can see.
    bool owns_source_ = false;
    /// The source with the shell's own changes, or null.
    Mat changed_ = nullptr;
    PetscObjectState followed_state_ = 0;
};

} // namespace quadsparse::detail
