# Fails unless the compiler refuses CALL in a few lines, and SENTENCE is in them.
separate_arguments(flags NATIVE_COMMAND "${FLAGS}")
execute_process(COMMAND ${COMPILER} ${flags} -std=c++20 -fsyntax-only -I${SOURCE}/include -I${XSIMD_HEADERS} "-DMISTAKE=${CALL}"
    ${CMAKE_CURRENT_LIST_DIR}/calls.cpp ERROR_VARIABLE printed)
string(REGEX MATCHALL "\n" lines "${printed}")
list(LENGTH lines count)
string(FIND "${printed}" "${SENTENCE}" place)
if(place LESS 0 OR count GREATER 16)
    message(FATAL_ERROR "expected \"${SENTENCE}\" in at most 16 lines, but the compiler printed:\n${printed}")
endif()
