#pragma once

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/spectral/eigenpairs.hpp>
#include <quadsparse/spectral/least_squares.hpp>
#include <quadsparse/spectral/singular_triplets.hpp>
