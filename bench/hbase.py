"""Times tusk on the real HBase of scripts/cluster, beside HBase's client and the embedded store."""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

import inputs
from hadoop_commands import Race
from measure import Measurement, best_of, digest, measure
from tables import BENCH, COLUMNS, TUSK_IMPORT, digest_of_averages

SCALE = 0.2  # Of the embedded store's own races.
# How many times as fast tusk should be on its embedded store as on HBase.
EMBEDDED_TARGETS = {"hbase-import": 5, "hbase-job": 5}
SHELL = "$TUSK hbase shell -n"
KEY = r"\x00\x00\x10\x00"
RECREATE = rf"""{SHELL} <<<'list.each {{ |name| disable name; drop name }}
    create "statistics", "emp_stat"
    create "emp", "empinfo", SPLITS => [1, 2, 3].map {{ |i| [i * '$ROWS' / 4].pack("l>") }}'"""
EXPORT = f"$TUSK export --quiet table:emp $OUT --columns {COLUMNS}"
EXPORT_AVERAGES = (
    "$TUSK export --quiet table:statistics $OUT --columns KEY:int,emp_stat:dept_avg_sal:float"
)
ROW_COUNT = r"sed -n 's/ row(s)//p' >$OUT"
JOB = "$TUSK run examples/dept_avg_salary.cpp --quiet --on local table:emp table:statistics"
HBASE_RACES = [
    Race("hbase-import", "staff", TUSK_IMPORT, targets={"hadoop": 1}),
    Race("hbase-get", "staff", f"{SHELL} $DATA/get.rb | {ROW_COUNT}", targets={"hadoop": 100}),
    Race("hbase-scan", "staff", f"{SHELL} <<<\"count 'emp'\" | {ROW_COUNT}", targets={"hadoop": 1}),
    Race("hbase-job", "staff", JOB, targets={"hadoop": 1}),
]
JAVA_ARGUMENTS = {
    "hbase-import": "import $IN",
    "hbase-get": f"get '{KEY}' >$OUT",
    "hbase-scan": "count >$OUT",
    "hbase-job": "averages",
}
# What shows, untimed, that the tools agree.
CHECKS = {"hbase-import": EXPORT, "hbase-job": EXPORT_AVERAGES}


def run_hbase_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    scale = args.scale * SCALE
    source = inputs.ensure(race.input, args.cache / "inputs", args.seed, scale) / "emp.csv"
    data = args.cache / "tables"
    output = args.cache / "output.csv"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    (data / "get.rb").write_text(f"get 'emp', \"{KEY}\"\n")
    os.environ |= {"IN": str(source), "DATA": str(data), "OUT": str(output)}
    os.environ |= {"TUSK_HOME": str(data / "tusk"), "ROWS": str(int(inputs.STAFF * scale))}
    jars = f"{Path(os.environ['TUSK_CLUSTER_JARS']).parent}/hbase-jars/*"
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", data, BENCH / "hadoop/Tables.java"], check=True
    )
    java = f"java -Dhadoop.root.logger=OFF -cp $DATA:$HBASE_CONF_DIR:'{jars}' Tables"
    # Each tool's command, and what chooses its store.
    tools = {"tusk": (race.command, ""), "embedded": (race.command, "unset HBASE_CONF_DIR; ")}
    if "hadoop" in args.peers:
        tools["hadoop"] = (f"{java} {JAVA_ARGUMENTS[race.name]}", "")

    def run(script: str) -> None:
        subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.DEVNULL)

    imports = race.name == "hbase-import"
    for store in {store for _, store in tools.values() if not imports}:
        run(f"{store}{RECREATE}\n{TUSK_IMPORT}\n{SHELL} <<<\"major_compact 'emp'\"")
    results: dict[str, list[Measurement]] = {}
    for _ in range(args.runs + 1):
        for tool, (command, store) in tools.items():

            def digest_of(path: Path, store: str = store) -> str:
                run(store + CHECKS.get(race.name, ":"))
                return digest_of_averages(path) if race.name == "hbase-job" else digest(path)

            run(store + (RECREATE if imports else f"{SHELL} <<<\"truncate 'statistics'\""))
            timed = ["bash", "-ec", store + command]
            results.setdefault(tool, []).append(measure(timed, output, [], digest_of, syncs=False))
    shutil.rmtree(data)
    return best_of(race.name, results)
