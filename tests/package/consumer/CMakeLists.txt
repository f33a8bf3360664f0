cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(WAY STREQUAL "subdirectory")
    add_subdirectory(${LOCATION} quadsparse)
elseif(WAY STREQUAL "git")
    include(FetchContent)
    FetchContent_Declare(quadsparse GIT_REPOSITORY file://${LOCATION} GIT_TAG main)
    FetchContent_MakeAvailable(quadsparse)
else()
    find_package(quadsparse 0.1 REQUIRED PATHS ${LOCATION} NO_DEFAULT_PATH)
    find_package(quadsparse REQUIRED)
endif()

if(TARGET quadsparse_tests OR TARGET quadsparse_bench OR TARGET first_product)
    message(FATAL_ERROR "quadsparse added its own programs to a user's build")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE quadsparse::quadsparse)
if(quadsparse_VERSION)
    target_compile_definitions(consumer PRIVATE PACKAGE_MINOR=${quadsparse_VERSION_MINOR})
endif()

if(WAY STREQUAL "bundled")
    quadsparse_add_precompiled(consumer VALUE_TYPES double)
endif()

# One of the ways that use the package's own folder, and one that does not.
if(WAY MATCHES "installed|subdirectory")
    quadsparse_add_dispatch(consumer ARCHITECTURES sse4_2 VALUE_TYPES "long long" INDEX_TYPES int std::int64_t)
endif()
