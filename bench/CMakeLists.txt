quadsparse_require_benchmark()

function(add_bench_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC quadsparse::quadsparse benchmark::benchmark PRIVATE quadsparse_warnings)
endfunction()

function(add_native_bench_objects name)
    add_bench_objects(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE quadsparse_native)
endfunction()

# What is not timed needs no more than -O1, which builds faster.
add_native_bench_objects(bench_harness main.cpp options.cpp harness/chart.cpp harness/outcome.cpp harness/tables.cpp products/jobs.cpp)
add_native_bench_objects(bench_inputs harness/contest.cpp matrices/generators.cpp matrices/sources.cpp)
foreach(untimed bench_harness bench_inputs)
    target_compile_options(${untimed} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>)
endforeach()
add_native_bench_objects(bench_memory harness/memory.cpp)

include(peers.cmake)

# The demo leaves out everything but the product with one vector and one solve, in double precision.
add_executable(quadsparse_demo EXCLUDE_FROM_ALL)
target_link_libraries(quadsparse_demo PRIVATE bench_harness bench_inputs bench_memory ${bench_peers})
add_executable(quadsparse_demo_solve EXCLUDE_FROM_ALL demo/main.cpp)
target_include_directories(quadsparse_demo_solve PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(quadsparse_demo_solve PRIVATE bench_inputs quadsparse_native quadsparse_warnings)
foreach(value double "std::complex<double>")
    string(MAKE_C_IDENTIFIER "bench_demo_${value}" name)
    add_native_bench_objects(${name}_product products/ours.cpp)
    add_native_bench_objects(${name}_solve demo/solve.cpp)
    set_target_properties(${name}_product ${name}_solve PROPERTIES EXCLUDE_FROM_ALL ON COMPILE_DEFINITIONS "BENCH_VALUE=${value}")
    target_link_libraries(quadsparse_demo PRIVATE ${name}_product)
    target_link_libraries(quadsparse_demo_solve PRIVATE ${name}_solve)
endforeach()
add_dependencies(quadsparse_demo quadsparse_demo_solve)

add_executable(quadsparse_bench)
target_link_libraries(quadsparse_bench PRIVATE bench_harness bench_inputs bench_memory)

foreach(value double float "std::complex<double>" "std::complex<float>")
    string(MAKE_C_IDENTIFIER "bench_ours_${value}" name)
    add_native_bench_objects(${name} products/ours.cpp)
    target_compile_definitions(${name} PRIVATE "BENCH_VALUE=${value}" BENCH_ALL_PRODUCTS)
    target_link_libraries(quadsparse_bench PRIVATE ${name})
endforeach()

# Each instruction set gets its own flags, and its own namespaces so that the linker cannot mix the builds.
# The oldest is also the build that users get from plain -O2.
quadsparse_runnable_architectures(architectures)
foreach(arch IN LISTS architectures)
    quadsparse_flags_for(flags ${arch})
    foreach(value double float)
        set(name bench_${arch}_${value})
        add_bench_objects(${name} products/ours.cpp)
        target_compile_options(${name} PRIVATE ${flags} $<$<STREQUAL:${arch},sse2>:-O2>)
        target_compile_definitions(${name} PRIVATE BENCH_VALUE=${value} BENCH_ARCH="${arch}"
            quadsparse=quadsparse_${arch} xsimd=xsimd_${arch})
        target_link_libraries(quadsparse_bench PRIVATE ${name})
    endforeach()
endforeach()

# Run-time dispatch, from callers that are built as Debug, MinSizeRel and Release would build them.
if(architectures)
    list(GET architectures -1 widest)
    foreach(level O0 Os O3)
        set(name bench_dispatch_${level})
        add_bench_objects(${name} products/ours.cpp)
        target_compile_options(${name} PRIVATE -${level})
        target_compile_definitions(${name} PRIVATE BENCH_VALUE=double "BENCH_ARCH=\"dispatch -${level}\""
            quadsparse=quadsparse_${level} xsimd=xsimd_${level})
        quadsparse_add_dispatch(${name} ARCHITECTURES ${widest} VALUE_TYPES double)
        target_link_libraries(quadsparse_bench PRIVATE ${name})
    endforeach()
endif()

add_native_bench_objects(bench_operations operations/files.cpp operations/jobs.cpp operations/ours.cpp
    operations/reorder.cpp operations/scaling.cpp operations/setup.cpp products/algebras.cpp)
target_link_libraries(quadsparse_bench PRIVATE bench_operations ${bench_peers} ${bench_operation_peers})

if(TARGET quadsparse_petsc)
    add_executable(quadsparse_bench_petsc petsc.cpp)
    target_include_directories(quadsparse_bench_petsc PRIVATE ${PROJECT_SOURCE_DIR}/examples)
    target_link_libraries(quadsparse_bench_petsc PRIVATE quadsparse::quadsparse quadsparse_petsc quadsparse_native quadsparse_warnings)
endif()

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_path(METIS_INCLUDE_DIR metis.h)
find_library(MUMPS_LIBRARY dmumps_seq)
if(CHOLMOD_INCLUDE_DIR AND METIS_INCLUDE_DIR AND MUMPS_LIBRARY AND TARGET quadsparse_eigen)
    add_library(bench_precompiled STATIC EXCLUDE_FROM_ALL)
    target_link_libraries(bench_precompiled PRIVATE quadsparse_native quadsparse_warnings)
    quadsparse_add_precompiled(bench_precompiled VALUE_TYPES double)

    add_native_bench_objects(bench_direct direct/cholmod.cpp direct/eigen.cpp direct/klu_and_umfpack.cpp direct/mumps.cpp
        direct/ours.cpp direct/pardiso.cpp direct/peers.cpp direct/qdldl.cpp solve/problems.cpp)
    target_include_directories(bench_direct SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR} ${METIS_INCLUDE_DIR})
    target_link_libraries(bench_direct PUBLIC bench_precompiled PRIVATE quadsparse_eigen)
    # MKL comes first, so that it is CHOLMOD's BLAS too.
    if(TARGET quadsparse_mkl)
        target_link_libraries(bench_direct PUBLIC quadsparse_mkl)
        target_compile_definitions(bench_direct PUBLIC BENCH_WITH_MKL)
    endif()
    find_path(QDLDL_INCLUDE_DIR qdldl/qdldl.h HINTS ${QDLDL_ROOT} PATH_SUFFIXES include)
    find_library(QDLDL_LIBRARY qdldl HINTS ${QDLDL_ROOT} PATH_SUFFIXES lib)
    if(QDLDL_INCLUDE_DIR AND QDLDL_LIBRARY)
        # A conda environment's lib/ also holds another libgomp and libstdc++, so it must stay out of the search path.
        file(CREATE_LINK ${QDLDL_LIBRARY} ${CMAKE_CURRENT_BINARY_DIR}/libqdldl.so SYMBOLIC)
        target_include_directories(bench_direct SYSTEM PRIVATE ${QDLDL_INCLUDE_DIR})
        target_link_libraries(bench_direct PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/libqdldl.so)
        target_compile_definitions(bench_direct PRIVATE BENCH_WITH_QDLDL)
    endif()
    target_link_libraries(bench_direct PUBLIC cholmod klu umfpack amd metis ${CMAKE_DL_LIBS})
    add_native_bench_objects(bench_direct_main direct/main.cpp direct/orderings.cpp direct/uses.cpp harness/contest.cpp)
    target_include_directories(bench_direct_main SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR} ${METIS_INCLUDE_DIR})
    target_link_libraries(bench_direct_main PRIVATE bench_precompiled)
    add_executable(quadsparse_bench_direct)
    target_link_libraries(quadsparse_bench_direct PRIVATE bench_direct_main bench_direct bench_memory ${MUMPS_LIBRARY})

    if(TARGET quadsparse_spectra)
        add_native_bench_objects(bench_spectral spectral/fits.cpp spectral/main.cpp spectral/ours.cpp spectral/spectra.cpp)
        target_include_directories(bench_spectral SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
        target_link_libraries(bench_spectral PUBLIC bench_direct quadsparse_eigen quadsparse_spectra)
        add_executable(quadsparse_bench_spectral)
        target_link_libraries(quadsparse_bench_spectral PRIVATE bench_spectral bench_direct spqr ${MUMPS_LIBRARY})
    endif()

    # The sequential MUMPS has an MPI of its own, which cannot stand beside PETSc's.
    find_library(MUMPS_MPI_LIBRARY dmumps)
    if(TARGET quadsparse_petsc AND MUMPS_MPI_LIBRARY)
        add_native_bench_objects(bench_solve solve/direct.cpp solve/eigen.cpp solve/main.cpp solve/ours.cpp solve/petsc.cpp solve/race.cpp)
        target_link_libraries(bench_solve PRIVATE bench_precompiled quadsparse_eigen quadsparse_petsc)
        add_executable(quadsparse_bench_solve)
        target_link_libraries(quadsparse_bench_solve PRIVATE bench_direct bench_solve ${MUMPS_MPI_LIBRARY})
    endif()
endif()

add_native_bench_objects(bench_tensors tensors.cpp harness/contest.cpp)
add_executable(quadsparse_bench_tensors)
target_link_libraries(quadsparse_bench_tensors PRIVATE bench_tensors)
