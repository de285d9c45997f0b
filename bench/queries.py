"""The cases of `tusk query`. Both peers run the same SQL, on columns of suitable types."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import inputs
import polars as pl
from measure import output_files

BENCH = Path(__file__).resolve().parent
MONEY = {"c4": "int", "c5": "decimal"}
PAIRS = "SELECT R.c0 AS k, R.c1 AS a, S.c1 AS b FROM R JOIN S ON R.c0 = S.c0 ORDER BY k"


@dataclass(frozen=True)
class QueryCase:
    name: str
    inputs: str  # Of R, and of S.
    clauses: str
    sql: str
    types: dict[str, str]  # The peers read every other column as text.
    target: float = 1
    options: str = ""  # If given, the baseline is tusk without them.


def totals(name: str, source: str, key: int, target: float = 1) -> QueryCase:
    sql = f"SELECT c{key}, count(*), sum(c4), max(c5) FROM R GROUP BY c{key} ORDER BY c{key}"
    return QueryCase(name, source, f"groupby:R{key} res:count,sum(R4),max(R5)", sql, MONEY, target)


def sums(name: str, source: str, column: int = 1) -> QueryCase:
    sql = f"SELECT c0, count(*), sum(c{column}) AS total FROM R GROUP BY c0 ORDER BY c0"
    return QueryCase(
        name, source, f"groupby:R0 res:count,sum(R{column})", sql, {f"c{column}": "int"}
    )


QUERY_CASES = [
    QueryCase(
        "join",
        "order_lines orders",
        "join:R0=S0 res:S1,R1,R5",
        "SELECT R.c0 AS k, S.c1 AS a, R.c1 AS b, R.c5 FROM R JOIN S ON R.c0 = S.c0 ORDER BY k",
        {},
        2,
    ),
    totals("groupby", "order_lines", 1, 2.5),
    QueryCase(
        "distinct",
        "order_lines",
        "select:R4,lt,25 distinct:R2,R14,R8",
        "SELECT DISTINCT c2, c14, c8 FROM R WHERE c4 < 25 ORDER BY c2, c14, c8",
        MONEY,
        2.5,
    ),
    totals("groupby-quoted", "quoted_order_lines", 1, 1.5),
    totals("five-groups", "order_lines", 14),
    sums("unique-groups", "unique_keys"),
    sums("skewed-groups", "skewed_keys"),
    sums("wide-groups", "wide_rows", 97),
    QueryCase("many-to-many", "repeated_keys repeated_keys", "join:R0=S0 res:R1,S1", PAIRS, {}),
    QueryCase("skewed-join", "skewed_keys parts", "join:R0=S0 res:R1,S1", PAIRS, {}),
    QueryCase(
        "join-groupby",
        "order_lines parts",
        "join:R1=S0 groupby:S2 res:count,sum(R4)",
        """SELECT S.c2 AS k, count(*), sum(R.c4) FROM R JOIN S ON R.c1 = S.c0
           GROUP BY S.c2 ORDER BY k""",
        {"c4": "int"},
    ),
    QueryCase(
        "join-256M", "many_keys many_keys", "join:R0=S0 res:R2,S2", "", {}, 1 / 2, "--memory 256M"
    ),
]


def digest_by_key(output: Path) -> str:
    """Equal for the same lines, with their first fields in the same order."""
    line = pl.col("line")
    keyed = line + line.str.extract("^([^\t]*)").rle_id().cast(pl.String)
    lines = pl.scan_lines(output_files(output), name="line")
    return str(lines.select(pl.len(), keyed.hash().sum()).collect().row(0))


def query_commands(
    case: QueryCase, output: Path, args: argparse.Namespace
) -> list[tuple[str, list[str]]]:
    folders = (
        inputs.ensure(n, args.cache / "inputs", args.seed, args.scale) for n in case.inputs.split()
    )
    files = {side: str(next(folder.iterdir())) for side, folder in zip("RS", folders, strict=False)}
    tusk = [str(args.tusk), "query", *(f"{side}={path}" for side, path in files.items())]
    tusk += [*case.clauses.split(), "--quiet", "--out", str(output)]
    if case.options:
        return [("tusk", [*tusk, *case.options.split()]), ("baseline", tusk)]
    job = [json.dumps(files), json.dumps(case.types), case.sql, str(output)]
    ways = [("duckdb", "duckdb"), ("polars", "streaming"), ("polars", "in-memory")]
    script = [sys.executable, str(BENCH / "peer_sql.py")]
    return [
        ("tusk", tusk),
        *((peer, [*script, way, *job]) for peer, way in ways if peer in args.peers),
    ]
