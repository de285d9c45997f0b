"""Runs tusk and its peers on the same inputs, checks that they agree, and prints the ratios."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import inputs
from cases import GROUPS, HADOOP_JOBS, JOBS, UNIX_JOBS, Case
from cluster import CLUSTER_RACES, run_cluster_race, running_cluster
from hadoop_commands import RACES, Race, fetch_jars, run_race
from hbase import EMBEDDED_TARGETS, HBASE_RACES, run_hbase_race
from measure import Measurement, digest, measure
from queries import QUERY_CASES, QueryCase, digest_by_key, query_commands
from tables import TABLE_RACES, run_table_race
from thrift import THRIFT_RACES, run_thrift_race

from serve import SERVE_RACES, run_serve_race

AnyCase = Case | QueryCase | Race
BENCH = Path(__file__).resolve().parent
ENGINES = ("duckdb", "polars")
PEERS = (*ENGINES, "unix", "hadoop", "sqlite", "go")
# Other peers take minutes, and are not what the targets are measured against.
REPEATED = ("tusk", "baseline", *ENGINES)


def hadoop_classpath(cache: Path) -> str:
    jars = fetch_jars(BENCH / "hadoop/pom.xml", cache / "hadoop-jars")
    classes = cache / "hadoop-classes"
    source = BENCH / "hadoop/Jobs.java"
    javac = ["javac", "--release", "25", "-cp", f"{jars}/*"]
    subprocess.run([*javac, "-d", classes, source], check=True)
    return f"{classes}:{jars}/*"


def commands(
    case: Case, files: list[Path], folder: Path, output: Path, args: argparse.Namespace
) -> list[tuple[str, list[str]]]:
    """Each tool's command. A tool that is listed twice is credited with its faster way."""

    def tusk(arguments: str) -> list[str]:
        source = "-" if case.piped else str(folder)
        return [str(args.tusk), *arguments.split(), "--quiet", source, str(output)]

    if case.variant:
        return [("tusk", tusk(case.variant)), ("baseline", tusk(JOBS[case.job]))]
    depth = len(files[0].relative_to(folder).parts)
    glob = "-" if case.piped else f"{folder}{'/*' * depth}{files[0].suffix}"
    job = [case.job, glob, str(output)]
    found = [("tusk", tusk(JOBS[case.job]))]
    if "duckdb" in args.peers:
        found.append(("duckdb", [sys.executable, str(BENCH / "peer_duckdb.py"), *job]))
    if "polars" in args.peers:
        script = [sys.executable, str(BENCH / "peer_polars.py")]
        found += [("polars", [*script, mode, *job]) for mode in ("streaming", "in-memory")]
    if case not in GROUPS["headline"]:
        return found
    if "unix" in args.peers:
        shell = f'exec >"$0"; export LC_ALL=C; {UNIX_JOBS[case.job]}'
        found.append(("unix", ["bash", "-c", shell, str(output), *map(str, files)]))
    if "hadoop" in args.peers and case.job in HADOOP_JOBS:
        java = ["java", "-Xmx4g", "-cp", hadoop_classpath(args.cache), "Jobs"]
        found.append(("hadoop", [*java, case.job, str(folder), str(output)]))
    return found


def run_case(case: Case | QueryCase, args: argparse.Namespace) -> dict[str, Measurement]:
    output = args.cache / "output"
    piped_from = []
    if isinstance(case, QueryCase):
        tools = query_commands(case, output, args)
    else:
        folder = inputs.ensure(case.input, args.cache / "inputs", args.seed, args.scale)
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        tools = commands(case, files, folder, output, args)
        piped_from = files if case.piped else []
    # SQL leaves open the order of a join's pairs within a key.
    digest_of = digest_by_key if isinstance(case, QueryCase) and case.sql else digest
    # Warms the page cache, and compiles an example.
    expected = measure(tools[0][1], output, piped_from, digest_of).digest
    best: dict[str, Measurement] = {}
    for tool, command in tools:
        for _ in range(args.runs if tool in REPEATED else 1):
            result = measure(command, output, piped_from, digest_of)
            if result.digest != expected:
                raise SystemExit(f"{case.name}: the output of {tool} differs from tusk's")
            if tool not in best or result.seconds < best[tool].seconds:
                best[tool] = result
    return best


def goals(case: AnyCase, best: dict[str, Measurement]) -> list[tuple[str, float, float]]:
    """Each rival, how many times as fast as it tusk is, and the target for that."""
    own = best["tusk"].seconds
    if not isinstance(case, Race):
        rivals = [tool for tool in ("baseline", *ENGINES) if tool in best]
        fastest = sorted(rivals, key=lambda tool: best[tool].seconds)[:1]
        return [(tool, best[tool].seconds / own, case.target) for tool in fastest]
    found = [(t, best[t].seconds / own, least) for t, least in case.targets.items() if t in best]
    if least := EMBEDDED_TARGETS.get(case.name):
        found.append(("HBase, when embedded", own / best["embedded"].seconds, least))
    if case.most_seconds:
        found.append((f"{case.most_seconds} s", case.most_seconds / own, 1))
    return found


def report(case: AnyCase, best: dict[str, Measurement]) -> list[str]:
    """Prints each tool's figures, and returns the case's rows of the closing table."""
    own = best["tusk"].seconds
    print(case.name)
    for tool, result in best.items():
        ratio = "" if tool == "tusk" else f"{result.seconds / own:9.2f}x"
        print(f"  {tool:<9}{result.seconds:9.4f} s{result.peak_bytes / 1e6:8.0f} MB{ratio}")
    sys.stdout.flush()
    return [
        f"| `{case.name}` | {own:.3g} s | {rival} | {ratio:.3g}x | {least:.3g}x | "
        + ("Met |" if ratio >= least else "**Missed** |")
        for rival, ratio, least in goals(case, best)
    ]


def main() -> None:
    groups: dict[str, Sequence[AnyCase]] = {
        **GROUPS,
        "queries": QUERY_CASES,
        "commands": RACES,
        "tables": TABLE_RACES,
        "hbase": HBASE_RACES,
        "thrift": THRIFT_RACES,
        "serve": SERVE_RACES,
        "cluster": CLUSTER_RACES,
    }
    every = [case for group in groups.values() for case in group]
    choices = {**{case.name: [case] for case in every}, **groups, "all": every}
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", default=["headline"], help=", ".join(choices))
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=3, help="keep the best of this many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the inputs' sizes")
    parser.add_argument("--cache", type=Path, required=True, help="where inputs and outputs go")
    parser.add_argument("--tusk", type=Path, default=BENCH.parent / "build/tusk")
    args = parser.parse_args()
    args.peers = [peer for peer in args.peers.split(",") if peer]
    if unknown := set(args.names) - set(choices) | set(args.peers) - set(PEERS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")

    os.chdir(BENCH.parent)
    os.environ["TUSK"] = str(args.tusk)
    os.environ["TUSK_HOME"] = str(args.cache / "home")
    os.environ["LDLIBS"] = "-lsimdjson"
    chosen = [case for name in args.names for case in choices[name]]
    on_cluster = [
        (race, run)
        for races, run in [
            (HBASE_RACES, run_hbase_race),
            (THRIFT_RACES, run_thrift_race),
            (SERVE_RACES, run_serve_race),
            (CLUSTER_RACES, run_cluster_race),
        ]
        for race in races
        if race in chosen
    ]
    table = ["", "| Case | tusk | Against | Ratio | Target | |", "|---|---|---|---|---|---|"]
    for case in chosen:
        if not isinstance(case, Race):
            table += report(case, run_case(case, args))
        elif case in RACES + TABLE_RACES:
            table += report(case, (run_table_race if case in TABLE_RACES else run_race)(case, args))
    if on_cluster:
        with running_cluster():
            for race, run in on_cluster:
                table += report(race, run(race, args))
    print("\n".join(table))


if __name__ == "__main__":
    main()
