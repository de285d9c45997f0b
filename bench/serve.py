"""Times wrk and curl against `tusk serve`, and against the real WebHDFS of scripts/cluster."""

import argparse
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import inputs
from hadoop_commands import Race
from measure import Measurement, best_of, digest, measure

CURL = "curl -sSfL --noproxy '*'"
PUT = f'{CURL} -X PUT -T $IN "$URL/served?op=CREATE&overwrite=true&replication=1"'
GET = f'{CURL} "$URL/served?op=OPEN"'
# curl spends longer on a small call than tusk does, so wrk makes the reads.
CALLS = 100_000
WRK = "wrk --threads 1 --connections 8 --duration 10"
SERVE_RACES = [
    Race("webhdfs-status", "tiny", f'{WRK} "$URL/served?op=GETFILESTATUS"', targets={"hadoop": 3}),
    Race("webhdfs-list", "tiny", f'{WRK} "$URL/listed?op=LISTSTATUS"', targets={"hadoop": 3}),
    Race(
        "webhdfs-mkdirs",
        "tiny",
        f'{CURL} -X PUT "$URL/made/[1-2000]?op=MKDIRS" >/dev/null',
        targets={"hadoop": 3},
    ),
    Race("webhdfs-put", "one_file", PUT, targets={"hadoop": 2}),
    Race("webhdfs-get", "one_file", f"{GET} >/dev/null", targets={"hadoop": 2}),
]
CLEAR = f'{CURL} -X DELETE "$URL/{{served,listed,made}}?op=DELETE&recursive=true"'
FILL = f'{PUT}; {CURL} -X PUT "$URL/listed/[1-20]?op=MKDIRS"'


@contextmanager
def serving(args: argparse.Namespace, *options: str) -> Iterator[str]:
    """Runs `tusk serve` on new embedded stores, and gives its address."""
    home = args.cache / "served"
    with subprocess.Popen(
        [args.tusk, "serve", *options],
        env={"TUSK_HOME": str(home)},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
    shutil.rmtree(home)


def run_serve_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    source = next(inputs.ensure(race.input, args.cache / "inputs", args.seed, args.scale).glob("*"))
    real = subprocess.check_output(
        ["hdfs", "getconf", "-confKey", "dfs.namenode.http-address.test-cluster.nn0"],
        text=True,
        stderr=subprocess.DEVNULL,
    )
    results: dict[str, list[Measurement]] = {}
    with serving(args, "--port=0", "--thrift-port=off") as address:
        urls = {"tusk": address}
        if "hadoop" in args.peers:
            urls["hadoop"] = f"http://{real.strip()}/"
        # The first round warms the servers.
        for tool, url in [*urls.items()] * (args.runs + 1):
            os.environ |= {"URL": f"{url}webhdfs/v1", "IN": str(source)}
            shell(CLEAR if race.command == PUT else f"{CLEAR}; {FILL}")
            if race.command != PUT:
                check_bytes(source)  # Which also puts them in the page cache.
            time.sleep(3)  # While a DataNode deletes.
            results.setdefault(tool, []).append(run_once(race, args.cache / "output"))
            if race.command == PUT:
                check_bytes(source)
            shell(CLEAR)
    return best_of(race.name, results)


def run_once(race: Race, output: Path) -> Measurement:
    if not race.command.startswith(WRK):
        return measure(["bash", "-ec", race.command], output, [], str, syncs=False)
    report = shell(race.command)
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(f"{race.name}: some calls failed\n{report}")
    return Measurement(CALLS / float(report.partition("Requests/sec:")[2].split()[0]), 0, "")


def check_bytes(source: Path) -> None:
    if shell(f"{GET} | sha1sum").split()[0] != digest(source):
        raise SystemExit(f"{os.environ['URL']} gave other bytes")


def shell(script: str) -> str:
    return subprocess.check_output(["bash", "-ec", script], text=True)
