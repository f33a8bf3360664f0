"""Each table of the manual, as rows of cells. The first row holds the headings."""

import math
import re
import statistics
from collections.abc import Callable

from logs import Figures, Logs, finite, mean_and_worst, rows_of
from runs import ASSEMBLED, FAMILIES, FAMILY_SIDES, SMALL_KINDS, SMALL_ROWS

Table = list[list[str]]
THREADS = ["1 thread", "2 threads"]


def ratios(logs: Logs, run: str, title: str = "", column: str = "ratio") -> Figures:
    return logs.column(run, column, title)


def best_ratios(logs: Logs, run: str, column: str) -> Figures:
    return logs.column(run, column, first_column="speed over the best peer")


def contender(logs: Logs, run: str, title: str, name: str) -> str:
    row = logs.rows(run, "contender", title)[name]
    return f"{row['ratio']} ({row['lowest']})"


def factor_ratios(logs: Logs, kind: str, column: str) -> Figures:
    """Where the peers ran on two BLAS libraries, the lower ratio counts."""
    found: Figures = {}
    on_openblas = logs.texts("openblas") if any(logs.folder.glob("openblas/*.txt")) else []
    for text in logs.texts("direct") + on_openblas:
        heading = re.search(r" rows; (ldl|lu)$", text, re.M)
        if kind in ("", heading[1] if heading else "cholesky"):
            for name, row in rows_of(text, "speed over the best peer").items():
                found[name] = min(float(row[column]), found.get(name, math.inf))
    return finite(found)


def solve_times(logs: Logs) -> dict[str, list[float]]:
    """Milliseconds of qs::solve, the best direct peer and the best iterative one, where a peer has answered."""
    pattern = r"^(\S+): \d+ rows.*best, in ms: qs::solve (\S+), direct peer (\S+), iterative peer (\S+)$"
    matches = (re.search(pattern, text, re.M | re.S) for text in logs.texts("solve"))
    times = {match[1]: [float(own) for own in match.groups()[1:]] for match in matches if match}
    return {name: own for name, own in times.items() if math.isfinite(min(own[1:]))}


def solve_ratios(logs: Logs, wanted: Callable[[float, float], bool] = lambda direct, iterative: True) -> Figures:
    return {name: min(peers) / ours for name, (ours, *peers) in solve_times(logs).items() if wanted(*peers)}


def headline(logs: Logs) -> Table:
    def entered(run: str, peers: str) -> str:
        return ", ".join(peer for peer in peers.split() if any(peer in text for text in logs.texts(run)))

    eigenpairs = {f"{name}, {job}": ratio for job in ("modes", "largest") for name, ratio in best_ratios(logs, job, job).items()}
    jobs = [
        ("product with one vector", entered("product", "MKL Eigen librsb"), ratios(logs, "product", "product, double, 1")),
        ("Cholesky, LDL or LU, and a solve", entered("direct", "PARDISO CHOLMOD KLU UMFPACK MUMPS SPRAL QDLDL Eigen"), factor_ratios(logs, "", "first solve")),
        ("`qs::solve` with no options", "those, and the iterative solvers of " + entered("solve", "PETSc hypre Eigen"), solve_ratios(logs)),
        ("20 eigenpairs", entered("modes", "Spectra SLEPc") + ", on those factors and products", eigenpairs),
    ]
    counted = [(job, peers, [ratio for name, ratio in own.items() if name.split(",")[0] not in ASSEMBLED]) for job, peers, own in jobs]
    return [["job", "peers", "problems", "mean", "worst"]] + [
        [job, peers, str(len(own)), f"**{statistics.geometric_mean(own):.1f}**", f"{min(own):.1f}"] for job, peers, own in counted
    ]


def small_headline(logs: Logs) -> Table:
    return headline(logs.of_small_headline())


def product(logs: Logs) -> Table:
    def both(run: str, value: str, column: str = "ratio") -> list[str]:
        return [mean_and_worst(ratios(logs, run, f"product, {value}, {threads}", column), named=True) for threads in THREADS]

    def alone(run: str) -> list[str]:
        return [mean_and_worst(ratios(logs, run), named=True), ""]

    def built(name: str) -> list[str]:
        return [contender(logs, "builds", "", f"tuned QCSR [{name}]"), ""]

    csr = [contender(logs, "product", f"product, double, {threads}", name) for threads, name in zip(THREADS, ["SIMD CSR", "OpenMP SIMD CSR"])]
    return [
        ["product", "run", *THREADS],
        ["QCSR", "`product`", *both("product", "double")],
        ["in `float`", "`float`", *alone("float")],
        ["transposed", "`transposed`", *alone("transposed")],
        ["four complex matrices", "`complex`", *both("complex", "complex double")],
        ["built for AVX2", "`builds`", *built("avx2")],
        ["built with plain `-O2`", "`builds`", *built("sse2")],
        ["with [dispatch](dispatch.md)", "`builds`", *built("dispatch -O3")],
        ["CSR, over the peers that need no set-up", "`product`", *both("product", "double", "CSR ratio")],
        ["CSR, over all peers", "`product`", *csr],
    ]


def setup(logs: Logs) -> Table:
    rows = logs.rows("setup", "contender")
    costs = [[f"`{name}`, in plain CSR products", f"{float(rows[name]['cost']):.1f} ({float(rows[name]['highest']):.1f})"] for name in ("to_qcsr", "update_values")]
    paybacks = [row["pays after"] for row in logs.rows("product", "matrix", "product, double, 1").values()]
    paid = {str(place): float(own) for place, own in enumerate(paybacks) if own != "never"}
    never = f"; never on {len(paybacks) - len(paid)}" if len(paid) < len(paybacks) else ""
    return [["cost", "mean (highest)"], *costs, ["products until QCSR has overtaken our CSR", mean_and_worst(paid, highest=True, digits=0) + never]]


def large(logs: Logs) -> Table:
    one, two = (logs.rows("large", "matrix", f"product, double, {threads}") for threads in THREADS)
    return [["matrix", "bytes an entry", "1 thread", "share of bandwidth", "2 threads", "share of bandwidth"]] + [
        [f"`{name}`", row["B/entry"], row["ratio"], row["memory %"] + "%", two[name]["ratio"], two[name]["memory %"] + "%"] for name, row in one.items()
    ]


def vectors(logs: Logs) -> Table:
    jobs = {"vectors16": "16 vectors", "aligned16": "16, aligned", "vectors64": "64 vectors", "aligned64": "64, aligned", "transposed64": "64, transposed"}
    return [["format", *jobs.values()]] + [
        [shown, *(contender(logs, "vectors", job + ",", name) for job in jobs)] for shown, name in [("CSR", "SIMD CSR"), ("QCSR", "tuned QCSR")]
    ]


def factorisations(logs: Logs) -> Table:
    columns = ["first solve", "new values", "1 vector", "32 vectors"]
    return [["class", "matrices", *columns]] + [
        [f"`{kind}`", str(len(factor_ratios(logs, kind, columns[0]))), *(mean_and_worst(factor_ratios(logs, kind, own), named=own in columns[:2]) for own in columns)]
        for kind in ("cholesky", "ldl", "lu")
    ]


def small_systems(logs: Logs) -> Table:
    def cell(name: str, column: int, heading: str) -> str:
        text = next(own for own in logs.texts("small") if f"\n{name}: " in own)
        ours = next(line.split()[1 + column] for line in text.splitlines() if line.startswith("  quadsparse"))
        return f"{1000 * float(ours):.3g} µs, {best_ratios(logs, 'small', heading)[name]:.2f}"

    jobs = list(enumerate(["first solve", "new values"]))
    return [["class", "job", *(f"{rows:,} rows" for rows in SMALL_ROWS)]] + [
        [f"`{factor}`", heading, *(cell(f"{kind}:{rows}", column, heading) for rows in SMALL_ROWS)]
        for kind, factor in zip(SMALL_KINDS, ("cholesky", "ldl", "lu"))
        for column, heading in jobs
    ]


def family_ratios(logs: Logs) -> dict[str, list[float]]:
    found = best_ratios(logs, "families", "qs::solve")
    return {kind: [found[f"{kind}:{side}"] for side in FAMILY_SIDES] for kind in FAMILIES}


def factor_uses(logs: Logs) -> Table:
    parts = {"1% of the rows, scattered": "1%, scattered", "5%, scattered": "5%, scattered", "the last 3%": "the last 3%"}
    jobs = [(f"`schur_complement` on {shown}", "schur", "MUMPS, PARDISO", logs.column("schur", own, first_column="Schur complement")) for shown, own in parts.items()]
    jobs.append(("`pivot_signs`: new values and a solve", "signs", "QDLDL in AMD's order", best_ratios(logs, "signs", "new values")))
    jobs.append(("`pivot_signs`: a solve alone", "signs", "the same", best_ratios(logs, "signs", "1 vector")))
    halves = logs.column("halves", "both half solves", first_column="over one solve")
    jobs.append(("both half solves", "halves", "our own `solve`", {name: 1 / time for name, time in halves.items()}))
    return [["job", "run", "peers", "matrices", "ratio"]] + [[what, f"`{run}`", peers, str(len(own)), mean_and_worst(own, named=True)] for what, run, peers, own in jobs]


def factor_threads(logs: Logs) -> Table:
    columns = ["first solve", "new values", "1 vector", "32 vectors"]
    return [["", *columns], ["two threads over one", *(mean_and_worst(logs.column("threads", own, first_column="two threads over one")) for own in columns)]]


def orderings(logs: Logs) -> Table:
    lines = [[cell.strip() for cell in line.split("|")[2:-1]] for line in logs.texts("orderings")[0].splitlines() if line.startswith("|")]
    cells = [f"{mean} ({worst})" for mean, worst in zip(*lines[-2:])]
    return [["ordering", "peer", "time", "operations of the factor"], ["`minimum_degree`", "AMD", cells[0], cells[2]], ["`nested_dissection`", "METIS", *cells[3:]]]


def solves(logs: Logs) -> Table:
    rows = {
        "`qs::solve`, all systems": solve_ratios(logs),
        "those where a direct peer is best": solve_ratios(logs, lambda direct, iterative: direct <= iterative),
        "those where an iterative peer is best": solve_ratios(logs, lambda direct, iterative: direct > iterative),
        "our best iterative method, over the best iterative peer": logs.column("iterative", "our best iterative method", first_column="over the best iterative peer"),
    }
    return [["solver", "systems", "ratio"]] + [[name, str(len(own)), mean_and_worst(own, named=True)] for name, own in rows.items()]


def spectral(logs: Logs) -> Table:
    jobs = {
        "modes": ("the 20 lowest modes", "Spectra and SLEPc, on the direct peers"),
        "largest": ("the 20 largest eigenvalues", "Spectra and SLEPc, on MKL or Eigen"),
        "triplets": ("50 singular triplets", "the same"),
        "fits": ("least squares", "SPQR, Eigen"),
    }
    return [["job", "run", "peers", "matrices", "ratio"]] + [
        [what, f"`{job}`", peers, str(len(best_ratios(logs, job, job))), mean_and_worst(best_ratios(logs, job, job), named=True)] for job, (what, peers) in jobs.items()
    ]


def job_table(logs: Logs, run: str, jobs: dict[str, tuple[str, str]]) -> Table:
    return [["job", "peers", "ratio"]] + [[what, peers, mean_and_worst(ratios(logs, run, job + ","))] for job, (what, peers) in jobs.items()]


def operations(logs: Logs) -> Table:
    jobs = {
        "assemble": ("COO to CSR", "Eigen"),
        "transpose": ("a transposed copy", "Eigen"),
        "add": ("A + A^T", "Eigen, MKL"),
        "square": ("A A, with sorted rows", "Eigen, MKL, GraphBLAS"),
        "solve": ("a `triangular_plan`'s solve", "Eigen, MKL"),
        "triangles": ("counting triangles", "GraphBLAS"),
        "load": ("reading the binary file", "our Matrix Market reader"),
    }
    scipy = re.findall(r"^(.*): (.*) times SciPy's speed", "".join(logs.texts("scipy")), re.M)
    return job_table(logs, "operations", jobs) + [[f"`{name}`", "SciPy", ratio] for name, ratio in scipy]


def reordering(logs: Logs) -> Table:
    orders = {"reordered": "reverse Cuthill-McKee", "shuffled": "random", "shuffled, reordered": "random, then reverse Cuthill-McKee"}
    rows = logs.rows("operations", "contender", "reorder,")
    return [["order", *orders.values()], ["QCSR's speed, over that in the order given", *(rows[f"QCSR, {own}"]["ratio"] for own in orders)]]


def adapters(logs: Logs) -> Table:
    own = "the library's own fastest operator"
    jobs = {"eigen_cg": ("Eigen's conjugate gradients", own), "eigen_bicgstab": ("Eigen's BiCGSTAB", "the same"), "spectra": ("Spectra, 6 eigenvalues", "the same")}
    petsc = {kind: float(ratio) for kind, ratio in re.findall(r"^(\w+): .* ratio (\S+)$", logs.texts("petsc")[0], re.M)}
    return job_table(logs, "adapters", jobs) + [["PETSc's product, on two ranks", "`MatMult` on an AIJ matrix", mean_and_worst(petsc)]]


def tensors(logs: Logs) -> Table:
    columns = {
        "over loop": "MTTKRP, over the plain loop",
        "over tuned": "over the tuned loop",
        "over one by one": "`reduce`, over one mode at a time",
    }

    def row(text: str) -> list[str]:
        name, entries = re.findall(r"(\w+)(?:\.tns)?, (\d+) entries", text)[0]
        modes = rows_of(text, "mode")
        return [f"`{name}`", f"{int(entries):,}", *(mean_and_worst({mode: float(own[column]) for mode, own in modes.items()}) for column in columns)]

    return [["tensor", "entries", *columns.values()], *map(row, logs.texts("tensors"))]


def as_printed(logs: Logs, run: str, first_column: str) -> Table:
    rows = list(logs.rows(run, first_column).values())
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def compiling(logs: Logs) -> Table:
    return as_printed(logs, "compiling", "calls")


def editing(logs: Logs) -> Table:
    return as_printed(logs, "editing", "CPU seconds for")


def short_forms(logs: Logs) -> Table:
    return as_printed(logs, "editing", "rows")


def paper(logs: Logs) -> Table:
    settings = [("float", "sse4_2"), ("double", "avx2")]
    kernels = {
        "plain CSR": "plain CSR",
        "OpenMP CSR": "OpenMP CSR",
        "SIMD CSR": "SIMD CSR [{}]",
        "OpenMP SIMD CSR": "OpenMP SIMD CSR [{}]",
        "the paper's QCSR": "paper QCSR",
        "the paper's QCSR with SIMD": "paper QCSR, SIMD [{}]",
        "tuned QCSR": "tuned QCSR [{}]",
    }

    def speeds(name: str) -> list[str]:
        tables = ((logs.rows("paper", "contender", f"product, {value}, {threads}"), arch) for value, arch in settings for threads in THREADS)
        return [rows.get(name.format(arch), {}).get("GF/s", "") for rows, arch in tables]

    return [["kernel", "`float`, SSE 4.2", "2 threads", "`double`, AVX2", "2 threads"]] + [[shown, *speeds(name)] for shown, name in kernels.items()]


TABLES: dict[str, Callable[[Logs], Table]] = {
    make.__name__: make
    for make in (headline, small_headline, product, setup, large, vectors, factorisations, small_systems, factor_uses, factor_threads, orderings, solves, spectral, operations, reordering, adapters, tensors, compiling, editing, short_forms, paper)
}
