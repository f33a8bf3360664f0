cmake_minimum_required(VERSION 3.21)
file(STRINGS include/quadsparse/core/version.hpp version REGEX "^#define QUADSPARSE_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(quadsparse VERSION ${version} DESCRIPTION "Header-only sparse matrices with fast SIMD products" LANGUAGES CXX)

option(QUADSPARSE_WITH_OPENMP "Use OpenMP where it is found" ON)
option(QUADSPARSE_WITH_ZLIB "Use zlib for gzip files where it is found" ON)
option(QUADSPARSE_INSTALL "Generate the install rules" ON)
option(QUADSPARSE_BUILD_TESTS "Build the tests" OFF)
option(QUADSPARSE_BUILD_BENCHMARKS "Build the benchmark" OFF)
option(QUADSPARSE_BUILD_EXAMPLES "Build the examples" OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/dispatch.cmake)
include(cmake/optional_dependencies.cmake)
include(cmake/precompiled.cmake)

add_library(quadsparse INTERFACE)
add_library(quadsparse::quadsparse ALIAS quadsparse)
target_compile_features(quadsparse INTERFACE cxx_std_20)
target_include_directories(quadsparse INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# MinGW does not align the stack for AVX's registers. On Windows, an object file has room for few templates by default.
target_compile_options(quadsparse INTERFACE
    "$<$<AND:$<PLATFORM_ID:Windows,CYGWIN,MSYS>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa,-muse-unaligned-vector-move;-Wa,-mbig-obj>"
    "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>")

# An installed package looks for its dependencies again, on the machine where it is used.
quadsparse_require_xsimd()
quadsparse_require_fast_float()
quadsparse_find_optional(optional_targets optional_definitions)
target_link_libraries(quadsparse INTERFACE "$<BUILD_INTERFACE:quadsparse_xsimd;quadsparse_fast_float;${optional_targets}>")
target_compile_definitions(quadsparse INTERFACE "$<BUILD_INTERFACE:${optional_definitions}>")

if(QUADSPARSE_INSTALL)
    include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    find_program(DOXYGEN_PROGRAM doxygen)
    if(DOXYGEN_PROGRAM)
        add_custom_target(reference WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM
            COMMAND ${CMAKE_COMMAND} -E env QUADSPARSE_REFERENCE=${PROJECT_BINARY_DIR}/reference ${DOXYGEN_PROGRAM} docs/Doxyfile)
    endif()
endif()

if(QUADSPARSE_BUILD_TESTS OR QUADSPARSE_BUILD_BENCHMARKS OR QUADSPARSE_BUILD_EXAMPLES)
    include(cmake/development.cmake)
endif()
if(QUADSPARSE_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(QUADSPARSE_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(QUADSPARSE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
