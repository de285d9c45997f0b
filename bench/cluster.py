"""Times tusk on the real HDFS and YARN of scripts/cluster, beside Hadoop's client and a Go one."""

import argparse
import hashlib
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import inputs
from hadoop_commands import Race
from measure import Measurement, best_of, measure, remove

SCRIPT = Path(__file__).resolve().parents[1] / "scripts/cluster"
GO_CLIENT = "github.com/colinmarc/hdfs/v2/cmd/hdfs@v2.4.0"
BEATS_BOTH = {"hadoop": 1.0, "go": 1.0}
CLUSTER_RACES = [
    Race("hdfs-ls", "tiny", "ls /in", targets={"hadoop": 100, "go": 1}),
    Race("hdfs-put", "one_file", "put SOURCE /out", targets=BEATS_BOTH),
    Race("hdfs-get", "one_file", "get /in LOCAL", targets=BEATS_BOTH),
    Race("hdfs-put-5000", "small_files", "put SOURCE /out", targets=BEATS_BOTH),
    Race("hdfs-get-5000", "small_files", "get /in LOCAL", targets=BEATS_BOTH),
    Race("yarn-wordcount", "zipf_text", "wordcount /in /out", targets={"hadoop": 3}),
]


@contextmanager
def running_cluster() -> Iterator[None]:
    """Starts it, unless the environment already names it."""
    if "TUSK_CLUSTER_JARS" in os.environ:
        yield
        return
    before = dict(os.environ)
    try:
        subprocess.run([SCRIPT, "start"], check=True)
        variables = subprocess.check_output(
            ["bash", "-c", 'eval "$("$0" env)"; env -0', SCRIPT], text=True
        )
        os.environ.update(entry.partition("=")[::2] for entry in variables.split("\0") if entry)
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        subprocess.run([SCRIPT, "stop"], check=True)


def commands(verb: str, paths: list[str], args: argparse.Namespace) -> dict[str, list[str]]:
    if verb == "wordcount":
        jar = next(Path(os.environ["TUSK_CLUSTER_JARS"]).glob("hadoop-mapreduce-examples-*"))
        job = ["hadoop", "jar", str(jar), verb, *paths]
        return {"tusk": [str(args.tusk), *job], "hadoop": job}
    go = args.cache / "go/hdfs"
    if "go" in args.peers and not go.exists():
        subprocess.run(
            ["go", "install", GO_CLIENT], env=os.environ | {"GOBIN": str(go.parent)}, check=True
        )
    dfs = ["hdfs", "dfs", f"-{verb}", *paths]
    found = {
        "tusk": [str(args.tusk), *dfs],
        "hadoop": dfs,
        "go": [str(go), verb, *["-l"] * (verb == "ls"), *paths],
    }
    if verb != "get":
        return found
    # tusk syncs each file. The peers are let off with one sync of them all.
    return {
        tool: ["sh", "-c", '"$@" && sync -f "$0"', paths[-1], *words]
        for tool, words in found.items()
    }


def run_cluster_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    source = inputs.ensure(race.input, args.cache / "inputs", args.seed, args.scale)
    local = args.cache / "output"
    verb, *paths = (
        {"SOURCE": str(source), "LOCAL": str(local)}.get(w, w) for w in race.command.split()
    )

    def dfs(*words: str | Path) -> None:
        subprocess.run([args.tusk, "hdfs", "dfs", *words], check=True, stdout=subprocess.DEVNULL)

    def digest_of(output: Path) -> str:
        if "/out" in paths:
            dfs("-get", "/out", output)
            dfs("-rm", "-r", "/out")
            time.sleep(10)  # While the DataNodes delete, and an application master lingers.
        hasher = hashlib.sha1()
        for path in sorted(output.glob("*")):
            hasher.update(path.name.encode() + path.read_bytes())
        return hasher.hexdigest()

    results: dict[str, list[Measurement]] = {}
    dfs("-rm", "-r", "-f", "/in", "/out")
    if "/in" in paths:
        dfs("-put", source, "/in")
    tools = {t: c for t, c in commands(verb, paths, args).items() if t in ("tusk", *args.peers)}
    # The first round warms the servers too.
    for round_number in range(args.runs + 1):
        for tool, command in tools.items():
            # These take minutes.
            is_slow = tool == "hadoop" or (tool == "go" and race.input == "small_files")
            if is_slow and round_number != 1:
                continue
            result = measure(command, local, [], digest_of, syncs=False)
            results.setdefault(tool, []).append(result)
    remove(local)
    return best_of(race.name, results)
