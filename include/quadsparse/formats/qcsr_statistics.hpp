#pragma once

#include <quadsparse/qcsr/statistics.hpp> // IWYU pragma: export
