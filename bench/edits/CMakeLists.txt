# A user's project, which bench/compare/editing.py builds.
cmake_minimum_required(VERSION 3.21)
project(edits CXX)
add_subdirectory(../.. quadsparse)
find_package(Eigen3 REQUIRED NO_MODULE)
set(CMAKE_CXX_STANDARD 20)

add_library(sparse STATIC)
quadsparse_add_precompiled(sparse VALUE_TYPES double HEADERS)
foreach(program ours short_forms)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE sparse)
endforeach()

foreach(program eigen eigen_with_header)
    add_executable(${program} eigen.cpp)
    target_link_libraries(${program} PRIVATE Eigen3::Eigen)
endforeach()
target_precompile_headers(eigen_with_header PRIVATE <Eigen/Sparse> <Spectra/MatOp/SparseSymShiftSolve.h> <Spectra/SymEigsShiftSolver.h>
    <unsupported/Eigen/SparseExtra> <iostream>)
