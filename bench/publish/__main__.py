"""Runs the benchmarks of the manual, and writes their figures into its tables and plots."""

import argparse
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys

from logs import Logs
from plot import family_plot, solve_plot
from runs import BENCH, FAMILY_SIDES, Command, all_runs, small_headline_runs
from tables import TABLES, Table, family_ratios, small_headline, solve_times

DOCS = BENCH.parent / "docs"


def measure(commands: list[Command], data: pathlib.Path, folder: pathlib.Path) -> bool:
    """Replaces a run's logs. Returns whether every command succeeded."""
    if missing := [own.words[0] for own in commands if shutil.which(own.words[0]) is None]:
        sys.exit(f"There is no program {missing[0]}. docs/benchmark.md lists what it needs.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    succeeded = True
    for number, command in enumerate(commands):
        print(*(f"{name}={value}" for name, value in command.environment.items()), shlex.join(command.words), flush=True)
        with open(folder / f"{number:03}.txt", "w") as log:
            done = subprocess.run(command.words, cwd=data, env=os.environ | command.environment, stdout=log, stderr=subprocess.PIPE, text=True)
        if done.returncode != 0:
            print(f"failed; see {log.name}\n{done.stderr[-2000:]}", file=sys.stderr, flush=True)
            succeeded = False
    return succeeded


def markdown(table: Table) -> str:
    rule = ["---:" if all(re.match(r"[\d*]|$", cell) for cell in column) else "---" for column in zip(*table[1:])]
    return "".join("| " + " | ".join(row) + " |\n" for row in [table[0], rule, *table[1:]])


def write_tables(logs: Logs) -> None:
    """A table follows the comment that names it. One whose runs have no logs stays as it is."""

    def refill(match: re.Match[str]) -> str:
        try:
            return match[1] + markdown(TABLES[match[2]](logs))
        except FileNotFoundError as error:
            print(f"kept the table '{match[2]}': {error}")
            return match[0]

    for page in [BENCH.parent / "README.md", *DOCS.glob("*.md")]:
        page.write_text(re.sub(r"^(<!-- table: (\w+) -->\n)(?:\|.*\n)*", refill, page.read_text(), flags=re.M))
    if (logs.folder / "solve").exists():
        (DOCS / "solves.svg").write_text(solve_plot(solve_times(logs)))
    if (logs.folder / "families").exists():
        (DOCS / "families.svg").write_text(family_plot(FAMILY_SIDES, family_ratios(logs)))


def measure_all(runs: dict[str, list[Command]], data: pathlib.Path, logs: Logs) -> None:
    if not all([measure(commands, data, logs.folder / name) for name, commands in runs.items()]):
        sys.exit("A command failed, so no table was written.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 bench/publish", description=__doc__)
    parser.add_argument("matrices", type=pathlib.Path, nargs="?", help="the folder with paper/, real/ and the others")
    parser.add_argument("runs", nargs="*", help="what to measure, or 'all'; with none, it only writes the tables from the logs")
    parser.add_argument("--small-headline", action="store_true", help="measures and prints that table, which needs no folder; it writes no page")
    parser.add_argument("--build", type=pathlib.Path, default=BENCH.parent / "build" / "bench", help="the build folder, which keeps the logs too")
    chosen = parser.parse_args()
    logs = Logs(chosen.build / "logs")
    programs = chosen.build.resolve() / "bench"
    if chosen.small_headline:
        measure_all(small_headline_runs(programs), programs, logs.of_small_headline())
        print(f"\nOur speed over that of the fastest peer. docs/performance.md has the published table.\n\n{markdown(small_headline(logs))}", end="")
        return
    if chosen.matrices is None or not chosen.matrices.is_dir():
        parser.error("name the folder of the matrices; docs/matrices.md tells how to fill it")
    runs = all_runs(programs, chosen.matrices, DOCS) if chosen.runs else {}
    names = [name for name in runs if name != "openblas"] if chosen.runs == ["all"] else chosen.runs
    if unknown := set(names) - set(runs):
        parser.error(f"there is no run '{min(unknown)}'; the runs are {', '.join(runs)}")
    measure_all({name: runs[name] for name in names}, chosen.matrices, logs)
    write_tables(logs)


main()
