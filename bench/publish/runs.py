"""The commands behind each table of the manual. They run in the folder of the matrices."""

import pathlib
import sys
from dataclasses import dataclass, field

BENCH = pathlib.Path(__file__).resolve().parent.parent

GRIDS = ["poisson:64", "rough:64", "anisotropic:64", "convection:64", "elasticity:32"]
SYSTEM_FOLDERS = ["definite", "indefinite", "unsymmetric", "generated"]
FACTORED = """bcsstk07 mhd4800b ex15 Na5 SiNa adder_dcop_05 gemat11 meg4 bcsstk16 bcsstk17 bcsstk28 bundle1 crystm03 s3rmt3m3
    OPF_6000 af23560 bayer10 lhr10 memplus raefsky2 evsl_fem_K"""
ITERATED = "bcsstk16 bcsstk17 bcsstk28 crystm03 bundle1 cage11 memplus raefsky2"
QUASI_DEFINITE = "ACTIVSg200_kkt_1 cont201_kkt cvxqp3_m_iter10 liswet1_iter10 lp_cre_b_kkt_late kkt stokes"
CONDENSED = "city10000_hessian sphere2500_hessian bcsstk17 evsl_fem_K"
THREADED = "rubber sheet surface bratu3d kkt waves af23560"
MODES = "NM1_K evsl_fem_K bcsstk16 bcsstk17 bcsstk28 bcsstk18 crystm03 s3rmt3m3"
LARGEST = "Na5 SiNa H2O bcsstk16 bcsstk17 bcsstk28 bundle1 crystm03 s3rmt3m3 OPF_6000 blogcatalog email-Enron"
TRIPLETS = "af23560 cage11 email-Enron lhr10 lp_cre_b memplus soc-Slashdot0902 visium_counts"
GRAPHS = "af23560 bcspwr10 blogcatalog cage11 cnr-2000 email-Enron memplus soc-Slashdot0902"
SMALL_KINDS = ["network", "control", "circuit"]
SMALL_ROWS = [10, 100, 1000]
FAMILIES = ["drift", "reducible", "convection", "poisson"]
FAMILY_SIDES = [8, 12, 16, 24, 32, 48]
TENSORS = "JF17K_3 WikiPeople_3"


@dataclass
class Command:
    words: list[str]
    environment: dict[str, str] = field(default_factory=dict)


def all_runs(programs: pathlib.Path, data: pathlib.Path, figures: pathlib.Path) -> dict[str, list[Command]]:
    files = {path.name.split(".")[0]: str(path.relative_to(data)) for folder in sorted(data.iterdir()) for path in sorted(folder.glob("*.mtx*"))}

    def named(names: str) -> list[str]:
        return [files[name] for name in names.split()]

    def within(*folders: str) -> list[str]:
        return [path for path in files.values() if path.split("/")[0] in folders]

    def bench(*arguments: str) -> list[Command]:
        common = [str(programs / "quadsparse_bench"), "--benchmark_min_time=0.001", "--threads=1"]
        return [Command(common[: 2 if "--threads" in own else 3] + own.split(), {"OMP_PROC_BIND": "true"}) for own in arguments]

    def each(program: str, options: list[str], problems: list[str], **environment: str) -> list[Command]:
        words = [str(programs / f"quadsparse_bench_{program}"), *options]
        return [Command([*words, problem], {"OMP_THREAD_LIMIT": "1", "OMP_CANCELLATION": "true", "OPENBLAS_NUM_THREADS": "1", **environment}) for problem in problems]

    def script(name: str, *arguments: str) -> list[Command]:
        return [Command([sys.executable, str(BENCH / "compare" / name), *arguments])]

    fast_peers = "--contenders=^(?!.*(paper|rsb|\\[))"
    factored = within(*SYSTEM_FOLDERS) + named(FACTORED)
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
        "openblas": each("direct", [], within("definite") + named("bcsstk16 bcsstk17 bcsstk28 surface bending sheet rubber solid af23560 bratu3d raefsky2 SiNa"),
                         LD_PRELOAD="libopenblas.so.0"),
        "small": each("direct", [], [f"{kind}:{rows}" for kind in SMALL_KINDS for rows in SMALL_ROWS]),
        "signs": each("direct", ["--signs"], named(QUASI_DEFINITE)),
        "schur": each("direct", ["--schur"], named(CONDENSED) + ["poisson:24", "convection:24", "elasticity:12"]),
        "halves": each("direct", ["--halves"], within("definite") + named("bcsstk17 mhd4800b surface")),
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
        "tensors": each("tensors", [], [*(f"tensors/{name}.tns" for name in TENSORS.split()), "skewed"]),
        "scipy": script("traversals.py", str(programs / "quadsparse_bench_spectral"), *named(GRAPHS))
        + script("structure.py", str(programs / "quadsparse_bench"), *named(GRAPHS)),
        "compiling": script("compiling.py"),
        "editing": script("editing.py"),
    }
