"""Reads what the benchmarks printed."""

import math
import pathlib
import re
import statistics

Row = dict[str, str]
# A figure for each matrix.
Figures = dict[str, float]


class Logs:
    def __init__(self, folder: pathlib.Path) -> None:
        self.folder = folder

    def of_small_headline(self) -> "Logs":
        return Logs(self.folder / "small-headline")

    def texts(self, run: str) -> list[str]:
        paths = sorted((self.folder / run).glob("*.txt"))
        if not paths:
            raise FileNotFoundError(f"the run '{run}' has no logs")
        return [path.read_text() for path in paths]

    def rows(self, run: str, first_column: str, title: str = "") -> dict[str, Row]:
        """The rows of each table with that first column, under a heading that starts with `title`."""
        return {name: row for text in self.texts(run) for name, row in rows_of(text, first_column, title).items()}

    def column(self, run: str, column: str, title: str = "", first_column: str = "matrix") -> Figures:
        return finite({name: float(row.get(column) or "nan") for name, row in self.rows(run, first_column, title).items()})


def rows_of(text: str, first_column: str, title: str = "") -> dict[str, Row]:
    summaries = {"geometric mean", "worst", "distinct values", "coded values"}
    found = {}
    for section in re.split(r"^### ", text, flags=re.M):
        for table in re.findall(r"(?:^\|.*\n)+", section if section.startswith(title) else "", re.M):
            heads, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
            for cells in lines if heads[0] == first_column else []:
                found[cells[0].removesuffix(" (c)")] = dict(zip(heads, cells))
    return {name: row for name, row in found.items() if name not in summaries}


def finite(figures: Figures) -> Figures:
    """Leaves out the matrices that no peer has answered."""
    return {name: figure for name, figure in figures.items() if math.isfinite(figure)}


def mean_and_worst(figures: Figures, named: bool = False, highest: bool = False, digits: int = 2) -> str:
    """A ratio of 0 stands for a matrix on which we have failed. It cannot enter the mean, so it is named."""
    answered = {name: figure for name, figure in figures.items() if figure > 0}
    worst = (max if highest else min)(answered, key=answered.__getitem__)
    failures = "".join(f"; no answer on {name}" for name in figures if name not in answered)
    mean = statistics.geometric_mean(answered.values())
    return f"{mean:.{digits}f} ({answered[worst]:.{digits}f}{', ' + worst if named else ''}{failures})"
