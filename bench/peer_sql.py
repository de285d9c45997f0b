"""Runs SQL on delimited files. usage: peer_sql.py duckdb|streaming|in-memory FILES TYPES SQL OUT

The last two ways are Polars's. Each imports only its own library, whose loading is timed.
"""

import json
import sys
from typing import Literal


def layout(path: str, types: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The separator, and each column's type."""
    separator = "," if path.endswith(".csv") else "|"
    with open(path) as file:
        width = file.readline().count('","' if separator == "," else "|") + 1
    return separator, {f"c{n}": types.get(f"c{n}", "text") for n in range(width)}


def run_duckdb(files: dict[str, str], types: dict[str, str], sql: str, output: str) -> None:
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    for side, path in files.items():
        separator, columns = layout(path, types)
        columns = {n: "decimal(15,2)" if t == "decimal" else t for n, t in columns.items()}
        quote = '"' if separator == "," else ""
        connection.execute(
            f"""CREATE VIEW {side} AS FROM read_csv('{path}', columns={columns}, header=false,
                delim='{separator}', quote='{quote}', escape='{quote}', auto_detect=false)"""
        )
    connection.execute(f"COPY ({sql}) TO $1 (DELIMITER '\t', HEADER false, QUOTE '')", [output])


def run_polars(
    way: str, files: dict[str, str], types: dict[str, str], sql: str, output: str
) -> None:
    import polars as pl

    kinds = {"text": pl.String(), "int": pl.Int64(), "decimal": pl.Decimal(15, 2)}
    context = pl.SQLContext()
    for side, path in files.items():
        separator, columns = layout(path, types)
        schema = {name: kinds[kind] for name, kind in columns.items()}
        quote = '"' if separator == "," else None
        context.register(
            side,
            pl.scan_csv(
                path, has_header=False, separator=separator, quote_char=quote, schema=schema
            ),
        )
    engine: Literal["streaming", "in-memory"] = "streaming" if way == "streaming" else "in-memory"
    context.execute(sql).sink_csv(
        output, include_header=False, separator="\t", quote_style="never", engine=engine
    )


def main(way: str, files: str, types: str, sql: str, output: str) -> None:
    job = (json.loads(files), json.loads(types), sql, output)
    run_duckdb(*job) if way == "duckdb" else run_polars(way, *job)


if __name__ == "__main__":
    main(*sys.argv[1:])
