"""Fails if a library header includes one from a later layer."""

import pathlib
import re
import sys

ROOT = pathlib.Path("include/quadsparse")
LAYERS = ["core", "simd", "execution", "dispatch", "formats", "kernels", "qcsr", "convert", "product", "algorithms"]
LAYERS += ["io", "tensor", "solvers", "interop"]
# These only keep a released path.
FORWARDING = {ROOT / "formats/qcsr_matrix.hpp", ROOT / "formats/qcsr_statistics.hpp"}


def faults(header: pathlib.Path) -> list[str]:
    allowed = LAYERS[: LAYERS.index(header.relative_to(ROOT).parts[0]) + 1]
    used = re.findall(r"#include <quadsparse/(\w+)/", header.read_text())
    return [f"{header} includes the later layer {layer}" for layer in used if layer not in allowed]


found = [fault for header in sorted(set(ROOT.glob("*/**/*.hpp")) - FORWARDING) for fault in faults(header)]
sys.exit("\n".join(found) or None)
