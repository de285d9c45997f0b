"""Times tables beside SQLite and DuckDB, on rows of staff records whose keys are shuffled."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import inputs
import numpy as np
from hadoop_commands import Race
from measure import Measurement, best_of, digest, measure, measure_brief

BENCH = Path(__file__).resolve().parent
COLUMNS = (
    "KEY:int,empinfo:ename,empinfo:job,empinfo:mgr:int,empinfo:hiredate,empinfo:salary:float,"
    "empinfo:comm:float,empinfo:deptno:int"
)
CREATE = """CREATE TABLE emp (empno INTEGER PRIMARY KEY, ename TEXT, job TEXT, mgr INTEGER,
                              hiredate TEXT, salary NUMERIC, comm NUMERIC, deptno INTEGER)"""
SQLITE = "sqlite3 -csv -cmd 'PRAGMA cache_size = -2000000' $DATA/sqlite"
READS = f"{BENCH.parent}/build/table_reads"

TUSK_IMPORT = f"$TUSK import --quiet $IN table:emp --columns {COLUMNS}"
SQLITE_IMPORT = f"{SQLITE} '{CREATE}' \".import $IN emp\""
DUCKDB_IMPORT = f"""{sys.executable} -c "import duckdb; d = duckdb.connect('$DATA/duckdb')
d.sql('''{CREATE.replace("NUMERIC", "FLOAT")}'''); d.sql('COPY emp FROM \\'$IN\\''); d.close()" """
AVERAGES = """$TUSK run examples/dept_avg_salary.cpp --quiet --overwrite table:emp table:statistics
    $TUSK export --quiet table:statistics $OUT --columns KEY:int,emp_stat:dept_avg_sal:float"""

# Each race has tusk's command, and here are its peers'.
PEERS = {
    "import": {"sqlite": SQLITE_IMPORT, "duckdb": DUCKDB_IMPORT},
    "table-job": {"sqlite": f"{SQLITE} 'SELECT deptno, avg(salary) FROM emp GROUP BY 1' >$OUT"},
    "export": {"sqlite": f"{SQLITE} 'SELECT * FROM emp' >$OUT"},
    "gets": {"sqlite": f"{READS} get $ROWS $DATA/sqlite >$OUT"},
    "scans": {"sqlite": f"{READS} scan $ROWS $DATA/sqlite >$OUT"},
}
TABLE_RACES = [
    Race("import", "staff", TUSK_IMPORT, targets={"duckdb": 4, "sqlite": 10}),
    Race("import-256M", "staff", f"{TUSK_IMPORT} --memory 256M"),
    Race("table-job", "staff", AVERAGES, targets={"sqlite": 10}),
    Race(
        "export",
        "staff",
        f"$TUSK export --quiet table:emp $OUT --columns {COLUMNS}",
        targets={"sqlite": 2},
    ),
    Race("gets", "staff", f"{READS} get $ROWS >$OUT", targets={"sqlite": 2}),
    Race("scans", "staff", f"{READS} scan $ROWS >$OUT", targets={"sqlite": 2}),
    Race("shell-get", "staff", "$TUSK hbase shell -n $DATA/get.rb >$OUT", most_seconds=0.010),
]
MANY_PUTS = """echo "get 'emp', 'r7'" >$DATA/get.rb
    for i in $(seq 10000); do
        echo "put 'emp', 'r$((i % 100))', 'empinfo:job', $i" | $TUSK hbase shell -n
    done"""


def digest_of_averages(output: Path) -> str:
    """One side has floats and the other doubles."""
    rows = (line.split(",") for line in output.read_text().splitlines())
    return hashlib.sha1(str([(key, np.float32(mean)) for key, mean in rows]).encode()).hexdigest()


def run_table_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    source = inputs.ensure(race.input, args.cache / "inputs", args.seed, args.scale) / "emp.csv"
    data = args.cache / "tables"
    imports = race.name.startswith("import")
    output = data / "none" if imports else args.cache / "output.csv"
    os.environ |= {"IN": str(source), "DATA": str(data), "OUT": str(output)}
    os.environ |= {"TUSK_HOME": str(data / "tusk"), "ROWS": str(int(inputs.STAFF * args.scale))}
    peers = {
        peer: script for peer, script in PEERS.get(race.name, {}).items() if peer in args.peers
    }

    def prepare(*scripts: str) -> None:
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        for script in scripts:
            subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.DEVNULL)

    if not imports:
        prepare(TUSK_IMPORT, SQLITE_IMPORT if peers else "", MANY_PUTS if race.most_seconds else "")
    results: dict[str, list[Measurement]] = {}
    for _ in range(args.runs + 1):
        for tool, script in ({"tusk": race.command} | peers).items():
            if imports:
                prepare()
            command = ["bash", "-ec", f"{script}\n: >>$OUT"]
            digest_of = digest_of_averages if race.name == "table-job" else digest
            results.setdefault(tool, []).append(
                measure_brief(script, output)
                if race.most_seconds
                else measure(command, output, [], digest_of)
            )
    shutil.rmtree(data)
    return best_of(race.name, results)
