#pragma once

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/bicgstab.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/gauss_seidel.hpp>
#include <quadsparse/solvers/gmres.hpp>
#include <quadsparse/solvers/incomplete_cholesky.hpp>
#include <quadsparse/solvers/incomplete_lu.hpp>
#include <quadsparse/solvers/jacobi.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>
#include <quadsparse/solvers/minres.hpp>
#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/solvers/solve.hpp>
#include <quadsparse/solvers/solver.hpp>
#include <quadsparse/solvers/triangular_plan.hpp>
