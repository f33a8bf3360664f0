# Each dependency comes from the system where it is found, and otherwise from a pinned release.
include(FetchContent)
include(${CMAKE_CURRENT_LIST_DIR}/fast_float.cmake)

set(quadsparse_oldest_xsimd 8.1)

# Defines the target quadsparse_xsimd. It takes only the headers: Debian's xsimd target also links xtl.
function(quadsparse_require_xsimd)
    if(NOT TARGET xsimd)
        # xsimd's package accepts only its own major version, so the version is checked here.
        find_package(xsimd QUIET CONFIG)
    endif()
    if(TARGET xsimd AND NOT (xsimd_VERSION AND xsimd_VERSION VERSION_LESS quadsparse_oldest_xsimd))
        get_target_property(headers xsimd INTERFACE_INCLUDE_DIRECTORIES)
    else()
        # SOURCE_SUBDIR names a folder with no CMakeLists.txt, so nothing is built.
        FetchContent_Declare(xsimd GIT_REPOSITORY https://github.com/xtensor-stack/xsimd.git GIT_TAG 14.2.0
            GIT_SHALLOW ON SOURCE_SUBDIR include)
        FetchContent_MakeAvailable(xsimd)
        set(headers ${xsimd_SOURCE_DIR}/include)
        set(quadsparse_fetched_xsimd ${xsimd_SOURCE_DIR} PARENT_SCOPE)
    endif()
    add_library(quadsparse_xsimd INTERFACE IMPORTED GLOBAL)
    target_include_directories(quadsparse_xsimd INTERFACE ${headers})
endfunction()

# Defines the target quadsparse_fast_float, which is empty where the standard library needs no help.
function(quadsparse_require_fast_float)
    quadsparse_find_fast_float(needed headers)
    if(needed AND NOT headers)
        FetchContent_Declare(fast_float GIT_REPOSITORY https://github.com/fastfloat/fast_float.git GIT_TAG v8.0.2
            GIT_SHALLOW ON SOURCE_SUBDIR include)
        FetchContent_MakeAvailable(fast_float)
        set(headers ${fast_float_SOURCE_DIR}/include)
        set(quadsparse_fetched_fast_float ${fast_float_SOURCE_DIR} PARENT_SCOPE)
    endif()
    add_library(quadsparse_fast_float INTERFACE IMPORTED GLOBAL)
    target_include_directories(quadsparse_fast_float INTERFACE ${headers})
endfunction()

function(quadsparse_require_catch2)
    find_package(Catch2 QUIET CONFIG)
    if(NOT Catch2_FOUND)
        FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.8.1 GIT_SHALLOW ON)
        FetchContent_MakeAvailable(Catch2)
    endif()
endfunction()

function(quadsparse_require_benchmark)
    find_package(benchmark QUIET CONFIG)
    if(NOT benchmark_FOUND)
        set(BENCHMARK_ENABLE_TESTING OFF)
        set(BENCHMARK_ENABLE_INSTALL OFF)
        FetchContent_Declare(benchmark GIT_REPOSITORY https://github.com/google/benchmark.git GIT_TAG v1.9.4 GIT_SHALLOW ON)
        FetchContent_MakeAvailable(benchmark)
    endif()
endfunction()
