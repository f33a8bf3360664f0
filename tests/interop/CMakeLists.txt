function(add_adapter_test name library)
    if(name IN_LIST parts AND TARGET ${library})
        add_catch_test(${name} ${name}.cpp ${ARGN})
        target_link_libraries(test_${name} PRIVATE ${library})
    elseif(name IN_LIST parts)
        add_skipped_test(${name})
    endif()
endfunction()

add_adapter_test(eigen quadsparse_eigen eigen_arguments.cpp)
add_adapter_test(spectra quadsparse_spectra)

if(petsc IN_LIST parts AND TARGET quadsparse_petsc)
    add_test_program(petsc petsc.cpp petsc_solvers.cpp petsc_steps.cpp)
    target_link_libraries(test_petsc PRIVATE quadsparse_petsc)
    foreach(ranks 1 2 4)
        # All ranks must take the cases in one order.
        add_test(NAME petsc_${ranks}
            COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_petsc> --order decl)
        set_tests_properties(petsc_${ranks} PROPERTIES TIMEOUT 300 ENVIRONMENT "${mpi_environment}")
    endforeach()
elseif(petsc IN_LIST parts)
    add_skipped_test(petsc)
endif()
