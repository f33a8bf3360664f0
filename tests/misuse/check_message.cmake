# Fails unless SENTENCE is in the first line of the compiler's errors for CALL.
separate_arguments(flags NATIVE_COMMAND "${FLAGS}")
# With these two definitions, the heavy templates are not instantiated.
execute_process(COMMAND ${COMPILER} ${flags} -std=c++20 -fsyntax-only -I${SOURCE}/include -I${XSIMD_HEADERS} "-DMISTAKE=${CALL}"
    -DQUADSPARSE_PRECOMPILED_VALUES=float,double -DQUADSPARSE_PRECOMPILED_INDICES=int
    ${CMAKE_CURRENT_LIST_DIR}/calls.cpp ERROR_VARIABLE printed)
string(REGEX MATCH "error: [^\n]*" first "${printed}")
string(FIND "${first}" "${SENTENCE}" place)
if(place LESS 0)
    message(FATAL_ERROR "expected \"${SENTENCE}\" in the first error, but the compiler printed:\n${printed}")
endif()
