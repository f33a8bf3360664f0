cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/generated_sources.cmake)

# quadsparse_add_precompiled(TARGET [VALUE_TYPES type...] [INDEX_TYPES type...])
#
# Compiles QCSR's builder and decoder, the products and the solvers into TARGET, so that its other files need not.
function(quadsparse_add_precompiled target)
    quadsparse_start_generating(precompiled ${target} "VALUE_TYPES;INDEX_TYPES" ${ARGN})
    set(sources)
    foreach(value IN LISTS given_VALUE_TYPES)
        string(MAKE_C_IDENTIFIER "${value}" name)
        foreach(part qcsr kernels solvers)
            configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled_${part}.cpp.in ${folder}/${part}_${name}.cpp @ONLY)
            list(APPEND sources ${folder}/${part}_${name}.cpp)
        endforeach()
    endforeach()
    list(JOIN given_VALUE_TYPES ", " values)
    quadsparse_add_generated(${target} "${sources}"
        "QUADSPARSE_PRECOMPILED_VALUES=${values}" "QUADSPARSE_PRECOMPILED_INDICES=${indices}")
endfunction()
