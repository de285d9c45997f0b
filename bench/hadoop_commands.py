"""Times Hadoop's commands on tusk's store, beside Hadoop itself and the shell's nearest equals."""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import inputs
from measure import Measurement, best_of, digest, measure, measure_brief

BENCH = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Race:
    """Each command is for a shell, and reads $IN and writes $OUT."""

    name: str
    input: str
    command: str  # For tusk, and for Hadoop if that has a target.
    unix: str = ""
    # The least ratio of each peer's time to tusk's.
    targets: dict[str, float] = field(default_factory=dict)
    most_seconds: float | None = None
    ignored_bytes: bytes | None = b""  # When outputs are compared. With None, they are not.


PYTHON = f"{sys.executable} -I"  # PYTHONUNBUFFERED would make this a race of system calls.
MAPPER, REDUCER = (f"{PYTHON} {BENCH}/streaming/{name}.py" for name in ("mapper", "reducer"))
STREAM = "mapred streaming -input $IN -output $OUT"
RACES = [
    Race("tiny-job", "tiny", "wordcount --quiet $SOURCE $LOCAL/$run", most_seconds=0.010),
    Race("ls", "tiny", "hdfs dfs -ls $IN >$LOCAL", most_seconds=0.010),
    Race(
        "ls-100k",
        "many_files",
        "hdfs dfs -ls $IN >$LOCAL",
        "ls -l $IN >$OUT",
        {"unix": 1 / 2},
        ignored_bytes=None,
    ),
    Race(
        "put", "one_file", "hdfs dfs -put $SOURCE/data $OUT", "cp $IN/data $OUT", {"unix": 1 / 1.3}
    ),
    Race("get", "one_file", "hdfs dfs -get $IN/data $LOCAL", "cp $IN/data $OUT", {"unix": 1 / 1.3}),
    Race(
        "text-bzip2",
        "bzip2_text",
        "hdfs dfs -text $IN/text.txt.bz2 >$LOCAL",
        "bzip2 -dc $IN/* >$OUT",
        {"unix": 1},
    ),
    Race(
        "stream-cat",
        "zipf_text",
        f"{STREAM} -mapper cat -reducer cat",
        "cat $IN/* | sort -S 25% | cat >$OUT",
        {"unix": 3, "hadoop": 10},
        ignored_bytes=b"\t",  # Streaming adds one to a line that has none.
    ),
    Race(
        "stream-python",
        "short_text",
        f"{STREAM} -mapper '{MAPPER}' -reducer '{REDUCER}'",
        f"cat $IN/* | {MAPPER} | sort -S 25% | {REDUCER} >$OUT",
        {"unix": 1.5},
    ),
    Race(
        "terasort",
        "teragen",
        "hadoop jar hadoop-mapreduce-examples.jar terasort $IN $OUT",
        targets={"hadoop": 10},
    ),
]


def hadoop_functions(cache: Path) -> str:
    """Shell functions that run Hadoop's local runner, with a map task on each core."""
    jars = fetch_jars(BENCH.parent / "tests/hadoop/pom.xml", cache / "hadoop-tools")
    java = f"$({BENCH.parent}/scripts/cluster java) -Xmx4g -cp '{jars}/*' org.apache.hadoop"
    cores = f"-Dmapreduce.local.map.tasks.maximum={len(os.sched_getaffinity(0))}"
    return f"""
        mapred() {{ {java}.streaming.HadoopStreaming {cores} "${{@:2}}"; }}
        hadoop() {{ {java}.examples.ExampleDriver "$3" {cores} "${{@:4}}"; }}
    """


def fetch_jars(pom: Path, folder: Path) -> Path:
    if not folder.exists():
        copy = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--file", pom, *copy], check=True)
    return folder


def run_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    source = inputs.ensure(race.input, args.cache / "inputs", args.seed, args.scale)
    home, local = args.cache / "home", args.cache / "output"
    shutil.rmtree(home, ignore_errors=True)
    os.environ |= {
        "TUSK_HOME": str(home),
        "LC_ALL": "C",
        "LOCAL": str(local),
        "SOURCE": str(source),
    }
    subprocess.run([args.tusk, "hdfs", "dfs", "-put", source, "/in"], check=True)
    stored = local if "$LOCAL" in race.command else home / "hdfs/files/out"
    tools = {"tusk": (f"IN=/in OUT=/out; {args.tusk} {race.command}", stored)}
    on_local_files = "IN=$SOURCE OUT=$LOCAL; "
    if "unix" in race.targets and "unix" in args.peers:
        tools["unix"] = (on_local_files + race.unix, local)
    if "hadoop" in race.targets and "hadoop" in args.peers:
        tools["hadoop"] = (hadoop_functions(args.cache) + on_local_files + race.command, local)

    def digest_of(output: Path) -> str:
        return "" if race.ignored_bytes is None else digest(output, race.ignored_bytes)

    results: dict[str, list[Measurement]] = {tool: [] for tool in tools}
    # The first round warms the page cache too.
    for round_number in range(args.runs + 1):
        for tool, (script, output) in tools.items():
            if race.most_seconds:
                results[tool].append(measure_brief(script, output))
            elif tool != "hadoop" or round_number == 1:
                results[tool].append(measure(["bash", "-c", script], output, [], digest_of))
    shutil.rmtree(home)
    return best_of(race.name, results)
