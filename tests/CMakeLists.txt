set(all_parts kernels formats algorithms io memory tensor solvers platform direct spectral dispatch eigen spectra petsc examples data manual misuse package)
set(QUADSPARSE_TEST_DATA "" CACHE PATH "A folder with matrices/ and matrix-market/; without it, their tests are skipped")
set(QUADSPARSE_TEST_SUBSET "" CACHE STRING "Only these parts, with the kernels on fewer types: ${all_parts}")
set(QUADSPARSE_TEST_ARCHITECTURES "" CACHE STRING
    "From scalar, default, emulated, sse2, sse4_2, avx, avx2 and avx512f; one that cannot run here is only compiled")

set(QUADSPARSE_TEST_WIDEST "" CACHE STRING "The widest instruction set to test; by default the widest that runs here")

set(parts ${all_parts})
# The other parts cover what this one does.
list(REMOVE_ITEM parts platform)
if(QUADSPARSE_TEST_SUBSET)
    set(parts ${QUADSPARSE_TEST_SUBSET})
endif()

quadsparse_require_catch2()
find_package(Catch2 QUIET CONFIG)
find_package(Threads REQUIRED)
if(NOT Catch2_VERSION_MAJOR)
    set(Catch2_VERSION_MAJOR 3)
endif()

add_library(test_support STATIC support/forms.cpp support/reference.cpp support/samples.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(test_support PUBLIC CATCH2_MAJOR_VERSION=${Catch2_VERSION_MAJOR}
    TEST_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support PUBLIC quadsparse::quadsparse quadsparse_warnings Catch2::Catch2 Threads::Threads)
# A packaged Catch2 is compiled for the system's processor and standard library.
if(TARGET Catch2::Catch2WithMain AND NOT CMAKE_CROSSCOMPILING
   AND NOT (Catch2_VERSION_MAJOR EQUAL 2 AND CMAKE_CXX_FLAGS MATCHES "-stdlib"))
    target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
else()
    # Catch2's own code needs no optimisation, and builds much faster without.
    target_sources(test_support PRIVATE support/main.cpp)
    # MinGW's linker is slow on the many functions that this leaves.
    if(NOT MINGW)
        set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
    endif()
endif()

# Waiting threads sleep, since tests ask for more threads than there are cores.
set(test_environment OMP_WAIT_POLICY=passive "QUADSPARSE_TEST_DATA=${QUADSPARSE_TEST_DATA}"
    "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leak_suppressions.txt'"
    TSAN_OPTIONS=ignore_noninstrumented_modules=1)
# Open MPI otherwise refuses root, as in a container, and more ranks than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1)

add_library(test_precompiled STATIC EXCLUDE_FROM_ALL)
target_link_libraries(test_precompiled PRIVATE quadsparse_warnings)
quadsparse_add_precompiled(test_precompiled VALUE_TYPES double NO_OPTIMIZE)

# The files of one program compile as one, since they instantiate much the same templates.
# HEADER_ONLY is for a program with instruction sets of its own. A subset of the suite uses too little of the library to repay precompiling it.
function(add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 given HEADER_ONLY "" "")
    add_executable(test_${name} ${given_UNPARSED_ARGUMENTS})
    if(NOT given_HEADER_ONLY AND NOT QUADSPARSE_TEST_SUBSET)
        target_link_libraries(test_${name} PRIVATE test_precompiled)
    endif()
    set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(test_${name} PRIVATE test_support)
endfunction()

function(add_catch_test name)
    add_test_program(${name} ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
    set_property(TEST ${name} PROPERTY ENVIRONMENT ${test_environment})
endfunction()

# The program must end with `status`, and print something that matches `expected`.
function(add_output_test name status expected program)
    if(TARGET ${program})
        set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>)
    endif()
    string(JOIN $<SEMICOLON> command ${program} ${ARGN})
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DCOMMAND=${command} -DSTATUS=${status} "-DEXPECTED=${expected}"
        -P ${PROJECT_SOURCE_DIR}/tests/check_output.cmake)
endfunction()

# CTest then lists it as not run.
function(add_skipped_test name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E false)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
endfunction()

quadsparse_runnable_architectures(runnable_architectures)
set(widest default)
if(QUADSPARSE_TEST_WIDEST)
    set(widest ${QUADSPARSE_TEST_WIDEST})
elseif(runnable_architectures)
    list(GET runnable_architectures -1 widest)
endif()
if(kernels IN_LIST parts)
    add_subdirectory(kernels)
endif()
if(formats IN_LIST parts)
    add_catch_test(formats convert/conversions.cpp convert/quadtree.cpp execution/partition.cpp execution/task_graph.cpp graph/pattern.cpp dense/gram_schmidt.cpp formats/containers.cpp
        formats/minimal_quadtree.cpp qcsr/bundles.cpp qcsr/choices.cpp qcsr/hot_columns.cpp qcsr/several_vectors.cpp qcsr/update_values.cpp)
endif()
if(algorithms IN_LIST parts)
    add_catch_test(algorithms algorithms/access.cpp algorithms/algebra.cpp algorithms/assembly.cpp algorithms/dirichlet.cpp
        algorithms/lookup.cpp algorithms/multiply.cpp algorithms/operators.cpp algorithms/policies.cpp algorithms/reduce.cpp
        algorithms/reorder.cpp algorithms/structure.cpp algorithms/traversals.cpp)
endif()
if(io IN_LIST parts)
    add_catch_test(io io/mutations.cpp io/quadtree_file.cpp io/edge_headers.cpp io/read_edge_list.cpp
        io/paths.cpp io/read_matrix_market.cpp io/spy.cpp io/tiny_values.cpp
        io/write_matrix_market.cpp)
endif()
if(memory IN_LIST parts)
    add_catch_test(memory memory/allocations.cpp memory/assignment.cpp memory/factors.cpp memory/scratch.cpp)
endif()
if(tensor IN_LIST parts)
    add_catch_test(tensor tensor/containers.cpp tensor/files.cpp tensor/products.cpp tensor/reduce.cpp)
endif()
if(solvers IN_LIST parts)
    add_catch_test(solvers solvers/convergence.cpp solvers/krylov.cpp solvers/linear_map.cpp solvers/multigrid.cpp solvers/preconditioners.cpp
        solvers/short_forms.cpp solvers/solve.cpp solvers/solver.cpp solvers/triangular_plan.cpp solvers/units.cpp)
endif()
if(platform IN_LIST parts)
    add_catch_test(platform HEADER_ONLY platform/solvers.cpp execution/task_graph.cpp)
    quadsparse_flags_for(flags ${widest})
    target_compile_options(test_platform PRIVATE ${flags})
endif()
if(direct IN_LIST parts)
    add_catch_test(direct HEADER_ONLY direct/cholesky.cpp direct/fixed_order.cpp direct/limits.cpp direct/misuse.cpp direct/orderings.cpp direct/own_engine.cpp direct/parts.cpp direct/pivoting.cpp direct/schur.cpp direct/units.cpp)
    quadsparse_flags_for(flags ${widest})
    target_compile_options(test_direct PRIVATE ${flags})
    if(QUADSPARSE_TEST_SUBSET)
        target_compile_definitions(test_direct PRIVATE TEST_SUBSET)
    endif()
endif()
if(spectral IN_LIST parts)
    add_catch_test(spectral spectral/eigen_units.cpp spectral/eigenpairs.cpp spectral/fit_units.cpp spectral/least_squares.cpp spectral/singular_triplets.cpp)
    if(QUADSPARSE_TEST_SUBSET)
        target_compile_definitions(test_spectral PRIVATE TEST_SUBSET)
    endif()
    if(QUADSPARSE_TEST_DATA AND TARGET ZLIB::ZLIB)
        target_sources(test_spectral PRIVATE spectral/real_data.cpp)
    else()
        add_skipped_test(spectral_data)
    endif()
endif()
if(data IN_LIST parts AND QUADSPARSE_TEST_DATA AND TARGET ZLIB::ZLIB)
    add_catch_test(external_data external/matrices.cpp)
elseif(data IN_LIST parts)
    message(STATUS "The tests on external matrices need QUADSPARSE_TEST_DATA and zlib, and are skipped")
    add_skipped_test(external_data)
endif()
if(dispatch IN_LIST parts)
    add_subdirectory(dispatch)
endif()
add_subdirectory(interop)
if(examples IN_LIST parts AND QUADSPARSE_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(manual IN_LIST parts)
    find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
    add_test(NAME download_script COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tools/test_download.py)
    add_catch_test(bench_mesh HEADER_ONLY tools/mesh.cpp ../bench/systems/mesh.cpp)
    target_include_directories(test_bench_mesh PRIVATE ${PROJECT_SOURCE_DIR}/bench)
    add_subdirectory(docs)
endif()
if(misuse IN_LIST parts)
    add_subdirectory(misuse)
endif()
if(package IN_LIST parts AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(package)
endif()

# Built only on request, with clang.
foreach(reader edge_list matrix_market quadtree_file)
    add_executable(fuzz_${reader} EXCLUDE_FROM_ALL fuzz/${reader}.cpp)
    target_include_directories(fuzz_${reader} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${reader} PRIVATE quadsparse::quadsparse -fsanitize=fuzzer)
endforeach()
