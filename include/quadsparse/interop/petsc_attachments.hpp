#pragma once

#include <quadsparse/interop/petsc_block.hpp>

#include <array>
#include <cstring>

namespace quadsparse::detail {

/// Passes an AIJ matrix's null spaces, block sizes and symmetry flags on to its shell. Each passes only when
/// it changes, so what a user attaches to the shell itself stays.
class petsc_attachments {
public:
    PetscErrorCode follow(Mat source, Mat shell) {
        PetscCall((follow_space<MatGetNullSpace, MatSetNullSpace, true>(source, shell, spaces_[0])));
        PetscCall((follow_space<MatGetTransposeNullSpace, MatSetTransposeNullSpace, true>(source, shell,
                                                                                          spaces_[1])));
        PetscCall((follow_space<MatGetNearNullSpace, MatSetNearNullSpace, false>(source, shell, spaces_[2])));
        std::array<PetscInt, 2> sizes{};
        PetscCall(MatGetBlockSizes(source, &sizes.front(), &sizes.back()));
        if (std::exchange(block_sizes_, sizes) != sizes) {
            PetscCall(MatSetBlockSizes(shell, sizes.front(), sizes.back()));
        }
        return {};
    }

    /// `current` holds the shell's values.
    PetscErrorCode follow_symmetry(Mat current, Mat shell) {
        bool flagged = false;
        for (const auto ask :
             {MatIsSymmetricKnown, MatIsHermitianKnown, MatIsSPDKnown, MatIsStructurallySymmetricKnown}) {
            PetscBool known = PETSC_FALSE;
            PetscBool holds = PETSC_FALSE;
            PetscCall(ask(current, &known, &holds));
            flagged = flagged || known;
        }
        return std::exchange(flagged_, flagged) || flagged ? MatPropagateSymmetryOptions(current, shell)
                                                           : PetscErrorCode{};
    }

private:
    /// A solver projects before its first product, and PETSc tells no one when a null space is set. So while
    /// the source has none, the shell has one that looks at the source each time that it is removed.
    template <auto Get, auto Set, bool Projected>
    static PetscErrorCode follow_space(Mat source, Mat shell, PetscObjectId& passed) {
        MatNullSpace space = nullptr;
        PetscObjectId id = 0;
        PetscCall(Get(source, &space));
        if (space != nullptr) {
            PetscCall(PetscObjectGetId(as_object(space), &id));
        }
        if (std::exchange(passed, id) == id) {
            return {};
        }
        bool is_tested = false;
        PetscCall(tests_null_spaces(is_tested));
        if (space != nullptr || !Projected || (is_tested && Get == MatGetNullSpace)) {
            return Set(shell, space);
        }
        PetscCall(MatNullSpaceCreate(PetscObjectComm(as_object(source)), PETSC_FALSE, 0, nullptr, &space));
        PetscCall(PetscObjectCompose(as_object(space), "quadsparse source", as_object(source)));
        PetscCall(MatNullSpaceSetFunction(space, remove_space_of<Get>, source));
        PetscCall(Set(shell, space));
        return MatNullSpaceDestroy(&space);
    }

    /// Whether -ksp_test_null_space is among the options, with any prefix. It fails on a null space that
    /// forwards.
    static PetscErrorCode tests_null_spaces(bool& found) {
        char* options = nullptr;
        PetscCall(PetscOptionsGetAll(nullptr, &options));
        found = std::strstr(options, "ksp_test_null_space") != nullptr;
        return PetscFree(options);
    }

    template <auto Get>
    static PetscErrorCode remove_space_of(MatNullSpace forwarding, Vec v, void* source) {
        MatNullSpace space = nullptr;
        PetscCall(Get(static_cast<Mat>(source), &space));
        return space == nullptr || space == forwarding ? PetscErrorCode{} : MatNullSpaceRemove(space, v);
    }

    /// What was passed on last: 0 for none, and -1 before the first time.
    std::array<PetscObjectId, 3> spaces_{-1, -1, -1};
    std::array<PetscInt, 2> block_sizes_{1, 1};
    bool flagged_ = false;
};

} // namespace quadsparse::detail
