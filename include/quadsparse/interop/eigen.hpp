#pragma once

#include <quadsparse/interop/eigen_arguments.hpp>
#include <quadsparse/interop/eigen_direct_solver.hpp>
#include <quadsparse/interop/eigen_operator.hpp>
#include <quadsparse/interop/eigen_preconditioners.hpp>
#include <quadsparse/interop/eigen_views.hpp>
