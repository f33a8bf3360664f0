"""The commands behind each table of the manual. They run in the folder of the matrices."""

import functools
import pathlib
import re
import sys
from dataclasses import dataclass, field

BENCH = pathlib.Path(__file__).resolve().parent.parent

GRIDS = ["poisson:64", "rough:64", "anisotropic:64", "convection:64", "elasticity:32"]
SYSTEM_FOLDERS = ["definite", "indefinite", "unsymmetric"]
MESHES = "surface:400 bending:200 waves:200 sheet:100 rubber:16 solid:30 stokes:120 kkt:lp_cre_b"
FACTORED = """bcsstk07 mhd4800b ex15 Na5 SiNa adder_dcop_05 gemat11 meg4 bcsstk16 bcsstk17 bcsstk28 bundle1 crystm03 s3rmt3m3
    OPF_6000 af23560 bayer10 lhr10 memplus raefsky2 evsl_fem_K"""
ITERATED = "bcsstk16 bcsstk17 bcsstk28 crystm03 bundle1 cage11 memplus raefsky2"
QUASI_DEFINITE = "ACTIVSg200_kkt_1 cont201_kkt cvxqp3_m_iter10 liswet1_iter10 lp_cre_b_kkt_late kkt:lp_cre_b stokes:120"
CONDENSED = "city10000_hessian sphere2500_hessian bcsstk17 evsl_fem_K"
THREADED = "rubber:16 sheet:100 surface:400 bratu3d kkt:lp_cre_b waves:200 af23560"
MODES = "NM1_K evsl_fem_K bcsstk16 bcsstk17 bcsstk28 bcsstk18 crystm03 s3rmt3m3"
LARGEST = "Na5 SiNa H2O bcsstk16 bcsstk17 bcsstk28 bundle1 crystm03 s3rmt3m3 OPF_6000 blogcatalog email-Enron"
TRIPLETS = "af23560 cage11 email-Enron lhr10 lp_cre_b memplus soc-Slashdot0902 visium_counts"
GRAPHS = "af23560 bcspwr10 blogcatalog cage11 cnr-2000 email-Enron memplus soc-Slashdot0902"
SMALL_KINDS = ["network", "control", "circuit"]
SMALL_ROWS = [10, 100, 1000]
FAMILIES = ["drift", "reducible", "convection", "poisson"]
FAMILY_SIDES = [8, 12, 16, 24, 32, 48]
# They have no file that a reader could download, and so stay out of the headline.
ASSEMBLED = "blogcatalog city10000_hessian sphere2500_hessian cont201_kkt lp_cre_b_kkt_late 13659pegase_jacobian".split()

# The small headline, which needs no files.
BUILT_IN_MATRICES = [f"{kind}:0.02" for kind in "stencil7 stencil27 fem3 banded poisson7 fem3sym uniform rmat".split()]
BUILT_IN_SYSTEMS = """surface:120 bending:70 sheet:35 rubber:8 solid:11 network:10000 waves:100 stokes:50 control:10000
    convection:18 drift:18 circuit:10000""".split()
BUILT_IN_SPECTRA = "surface:60 sheet:20 solid:9".split()


@dataclass
class Command:
    words: list[str]
    environment: dict[str, str] = field(default_factory=dict)


def each_problem(programs: pathlib.Path, program: str, options: list[str], problems: list[str], **environment: str) -> list[Command]:
    words = [str(programs / f"quadsparse_bench_{program}"), *options]
    return [Command([*words, problem], {"OMP_THREAD_LIMIT": "1", "OMP_CANCELLATION": "true", "OPENBLAS_NUM_THREADS": "1", **environment}) for problem in problems]


def small_headline_runs(programs: pathlib.Path) -> dict[str, list[Command]]:
    products = [str(programs / "quadsparse_demo"), "--benchmark_min_time=0.001", "--threads=1", *BUILT_IN_MATRICES]
    return {
        "product": [Command(products, {"OMP_PROC_BIND": "true"})],
        "direct": each_problem(programs, "direct", [], BUILT_IN_SYSTEMS),
        "solve": each_problem(programs, "solve", [], [*BUILT_IN_SYSTEMS, "poisson:32", "anisotropic:32"]),
        "modes": each_problem(programs, "spectral", ["modes"], BUILT_IN_SPECTRA),
        "largest": each_problem(programs, "spectral", ["largest"], BUILT_IN_SPECTRA),
    }


def all_runs(programs: pathlib.Path, data: pathlib.Path, figures: pathlib.Path) -> dict[str, list[Command]]:
    """A matrix that `data` lacks is left out, with a message."""
    files = {path.name.split(".")[0]: str(path.relative_to(data)) for pattern in ("*/*.mtx*", "*/*.tns") for path in sorted(data.glob(pattern))}
    files |= {f"kkt:{name}": f"kkt:{path}" for name, path in files.items()}
    each = functools.partial(each_problem, programs)

    @functools.cache
    def argument_for(name: str) -> str | None:
        found = name if re.fullmatch(r"\w+:\d+", name) else files.get(name)
        if found is None:
            print(f"{name} is not in {data}, and is left out", file=sys.stderr)
        return found

    def named(names: str) -> list[str]:
        return list(filter(None, map(argument_for, names.split())))

    def within(*folders: str) -> list[str]:
        return [path for path in files.values() if path.split("/")[0] in folders]

    def bench(*arguments: str) -> list[Command]:
        common = [str(programs / "quadsparse_bench"), "--benchmark_min_time=0.001", "--threads=1"]
        return [Command(common[: 2 if "--threads" in own else 3] + own.split(), {"OMP_PROC_BIND": "true"}) for own in arguments]

    def script(name: str, *arguments: str) -> list[Command]:
        return [Command([sys.executable, str(BENCH / "compare" / name), *arguments])]

    fast_peers = "--contenders=^(?!.*(paper|rsb|\\[))"
    factored = within(*SYSTEM_FOLDERS) + named(MESHES) + named(FACTORED)
    return {
        "product": bench(f"paper real --threads=1,2 --chart={figures / 'ratios.svg'}"),
        "large": bench("stencil7 stencil27 fem3 banded poisson7 fem3sym uniform rmat --threads=1,2 --rounds=21 " + fast_peers),
        "complex": bench("complex --threads=1,2"),
        "float": bench("paper real --types=float " + fast_peers),
        "transposed": bench("paper real --jobs=transposed " + fast_peers),
        "builds": bench("paper real --contenders=tuned|MKL|Eigen"),
        "setup": bench("paper real --jobs=setup"),
        "paper": bench("paper --types=float,double --threads=1,2 --contenders=CSR"),
        "vectors": bench("real --types=float --rounds=3 --jobs=vectors16,aligned16,vectors64,aligned64,transposed64 " + fast_peers),
        "operations": bench("real --rounds=3 --jobs=assemble,transpose,add,square,solve,triangles,load,reorder"),
        "adapters": bench(" ".join(named(ITERATED)) + " --rounds=3 --jobs=eigen_cg,eigen_bicgstab,spectra"),
        "direct": each("direct", [], factored),
        "openblas": each("direct", [], within("definite") + named("bcsstk16 bcsstk17 bcsstk28 surface:400 bending:200 sheet:100 rubber:16 solid:30 af23560 bratu3d raefsky2 SiNa"),
                         LD_PRELOAD="libopenblas.so.0"),
        "small": each("direct", [], [f"{kind}:{rows}" for kind in SMALL_KINDS for rows in SMALL_ROWS]),
        "signs": each("direct", ["--signs"], named(QUASI_DEFINITE)),
        "schur": each("direct", ["--schur"], named(CONDENSED) + ["poisson:24", "convection:24", "elasticity:12"]),
        "halves": each("direct", ["--halves"], within("definite") + named("bcsstk17 mhd4800b surface:400")),
        "threads": [Command([str(programs / "quadsparse_bench_direct"), "--threads", name]) for name in named(THREADED) + ["poisson:40", "convection:40"]],
        "orderings": [Command([str(programs / "quadsparse_bench_direct"), "--orderings", *within("definite"), *named(ITERATED)])],
        "solve": each("solve", [], factored + named("H2O cage11") + GRIDS),
        "families": each("solve", [], [f"{kind}:{side}" for kind in FAMILIES for side in FAMILY_SIDES]),
        "iterative": each("solve", ["--iterative"], named(ITERATED) + GRIDS),
        "modes": each("spectral", ["modes"], named(MODES)),
        "largest": each("spectral", ["largest"], named(LARGEST)),
        "triplets": each("spectral", ["triplets"], named(TRIPLETS)),
        "fits": each("spectral", ["fits"], within("least-squares")),
        "petsc": [Command(["mpirun", "-n", "2", str(programs / "quadsparse_bench_petsc")])],
        "tensors": each("tensors", [], [*named("JF17K_3 WikiPeople_3"), "skewed"]),
        "scipy": script("traversals.py", str(programs / "quadsparse_bench_spectral"), *named(GRAPHS))
        + script("structure.py", str(programs / "quadsparse_bench"), *named(GRAPHS)),
        "compiling": script("compiling.py"),
        "editing": script("editing.py"),
    }
