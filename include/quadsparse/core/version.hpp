#pragma once

#define QUADSPARSE_VERSION_MAJOR 0
#define QUADSPARSE_VERSION_MINOR 4
#define QUADSPARSE_VERSION_PATCH 0

/// For comparisons: 1.2.3 is 10203.
#define QUADSPARSE_VERSION                                                                                   \
    (QUADSPARSE_VERSION_MAJOR * 10000 + QUADSPARSE_VERSION_MINOR * 100 + QUADSPARSE_VERSION_PATCH)
