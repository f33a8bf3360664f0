#pragma once

#include <quadsparse/qcsr/matrix.hpp> // IWYU pragma: export
