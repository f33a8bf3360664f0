#pragma once

#include <quadsparse/interop/petsc_shell.hpp>

namespace quadsparse {

/// Makes a shell matrix whose products run on QCSR copies of an assembled AIJ matrix's local blocks.
/// Collective. It keeps A alive, and follows A's values, pattern, null spaces, block sizes and symmetry
/// flags. Release it with MatDestroy.
template <execution_policy Policy>
[[nodiscard]] PetscErrorCode petsc_wrap(const Policy& policy, Mat A, Mat* wrapped) {
    PetscCheck(A != nullptr && wrapped != nullptr, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
               "petsc_wrap: a null argument");
    PetscBool aij = PETSC_FALSE;
    PetscCall(PetscObjectBaseTypeCompareAny(detail::as_object(A), &aij, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCheck(aij, PetscObjectComm(detail::as_object(A)), PETSC_ERR_SUP,
               "quadsparse: only an AIJ matrix can be wrapped; see MatConvert");
    return detail::petsc_shell<Policy>::create(policy, A, wrapped);
}

/// The same, with one thread a rank.
template <execution_policy Policy = serial<>>
[[nodiscard]] PetscErrorCode petsc_wrap(Mat A, Mat* wrapped) {
    return petsc_wrap(Policy{}, A, wrapped);
}

} // namespace quadsparse
