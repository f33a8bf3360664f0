cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

set(CMAKE_REQUIRED_LIBRARIES no_such_library)

if(WAY STREQUAL "subdirectory")
    add_subdirectory(${LOCATION} quadsparse)
elseif(WAY STREQUAL "git")
    include(FetchContent)
    FetchContent_Declare(quadsparse GIT_REPOSITORY file://${LOCATION} GIT_TAG main)
    FetchContent_MakeAvailable(quadsparse)
else()
    find_package(quadsparse 0.1 REQUIRED PATHS ${LOCATION} NO_DEFAULT_PATH)
    find_package(quadsparse QUIET COMPONENTS nonsense)
    if(quadsparse_FOUND)
        message(FATAL_ERROR "the package accepts an unknown component")
    endif()
    find_package(quadsparse REQUIRED PATHS ${LOCATION} NO_DEFAULT_PATH)
endif()

include(CheckCXXSourceCompiles)
unset(CMAKE_REQUIRED_LIBRARIES)
set(CMAKE_CXX_STANDARD 20)
check_cxx_source_compiles("#include <charconv>
    int main(int, char** words) { double value; std::from_chars(*words, *words, value); }" has_from_chars)
if(has_from_chars AND NOT quadsparse_has_from_chars)
    message(FATAL_ERROR "the caller's CMAKE_REQUIRED_LIBRARIES reached quadsparse's check")
endif()
unset(CMAKE_CXX_STANDARD)

if(TARGET quadsparse_tests OR TARGET quadsparse_bench OR TARGET first_product)
    message(FATAL_ERROR "quadsparse added its own programs to a user's build")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE quadsparse::quadsparse)
if(quadsparse_VERSION)
    target_compile_definitions(consumer PRIVATE PACKAGE_MINOR=${quadsparse_VERSION_MINOR})
endif()

if(WAY STREQUAL "bundled")
        # Two targets share one build. It is for an integer type, which has no solvers and so builds quickly.
    add_library(shared_build STATIC)
    quadsparse_add_precompiled(shared_build VALUE_TYPES int HEADERS)
    add_executable(second second.cpp)
    target_link_libraries(second PRIVATE shared_build)
    target_link_libraries(consumer PRIVATE shared_build)
    add_executable(debugged EXCLUDE_FROM_ALL second.cpp)
    quadsparse_add_precompiled(debugged VALUE_TYPES int NO_OPTIMIZE)

endif()

# One of the ways that use the package's own folder, and one that does not.
if(WAY MATCHES "installed|subdirectory")
    quadsparse_add_dispatch(consumer ARCHITECTURES sse4_2 VALUE_TYPES "long long" INDEX_TYPES int std::int64_t)
endif()
