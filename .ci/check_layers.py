"""Fails if a library header includes one from a later layer."""

import pathlib
import re
import sys

ROOT = pathlib.Path("include/quadsparse")
LAYERS = """core simd execution dispatch formats dense graph
    kernels qcsr convert product algorithms/structure algorithms/assembly algorithms/algebra algorithms io/stream io tensor
    system factor/analysis factor/substitution factor/scaling factor/interface factor/checks factor/sparse
    factor/cholesky factor/fronts factor/pivoted factor/schur factor  precondition/triangular precondition/multigrid krylov solvers solvers/choice
    spectral/basis spectral/eigen spectral/fit spectral precompiled interop""".split()
# These choose among the other public solvers.
CHOOSERS = {"solvers/solve.hpp", "solvers/solver.hpp", "solvers/solvers.hpp"}


def layer_of(header: pathlib.PurePath) -> int:
    folder = "solvers/choice" if header.as_posix() in CHOOSERS else header.parent.as_posix()
    # The parts of QCSR include each other, and so do io and io/edges.
    return LAYERS.index("qcsr" if folder.startswith("qcsr") else folder.removesuffix("/edges"))


def faults(header: pathlib.Path) -> list[str]:
    used = map(pathlib.PurePath, re.findall(r"#include <quadsparse/(\w+/.*?)>", header.read_text()))
    own = layer_of(header.relative_to(ROOT))
    return [f"{header} includes {other}, of a later layer" for other in used if layer_of(other) > own]


sys.exit("\n".join(fault for header in sorted(ROOT.glob("*/**/*.hpp")) for fault in faults(header)) or None)
