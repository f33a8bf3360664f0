get_target_property(xsimd_headers quadsparse_xsimd INTERFACE_INCLUDE_DIRECTORIES)

function(add_misuse_test name call sentence)
    add_test(NAME misuse_${name} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
        -DSOURCE=${PROJECT_SOURCE_DIR} -DXSIMD_HEADERS=${xsimd_headers} "-DCALL=${call}" "-DSENTENCE=${sentence}"
        -P ${CMAKE_CURRENT_SOURCE_DIR}/check_message.cmake)
endfunction()

add_misuse_test(const_result "qs::multiply(A, y, x)" "neither const nor a temporary")
add_misuse_test(value_type "qs::multiply(qs::parallel{}, 2, A, narrow, 1, narrow)" "holds every value of the matrix's type")
add_misuse_test(swapped "qs::multiply(x, A, y)" "The order is")
add_misuse_test(no_result "auto z = qs::multiply(A, x)" "pass it last")
add_misuse_test(byte_indices "qs::select(A, std::vector<std::uint8_t>(3), qs::all)" "a mask of bool")
add_misuse_test(late_policy "qs::residual(A, x, x, y, qs::parallel{})" "The order is")

set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -ffast-math -DWITH_SOLVERS")
add_misuse_test(fast_math "qs::conjugate_gradients(A, x, y)" "without -ffast-math")
