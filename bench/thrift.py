"""Times happybase against `tusk serve`, and against HBase's own Thrift gateway."""

import argparse
import hashlib
import random
import subprocess
import time
from collections.abc import Callable, Iterable

import happybase
from cluster import SCRIPT
from hadoop_commands import Race
from measure import Measurement, best_of

from serve import serving

Cells = dict[bytes, bytes]
Task = Callable[[happybase.Table, dict[bytes, Cells]], Iterable[object]]
ROWS = 50_000


def put_in_batches(table: happybase.Table, rows: dict[bytes, Cells]) -> Iterable[object]:
    with table.batch(batch_size=4000) as batch:
        for key, cells in rows.items():
            batch.put(key, cells)
    return []


TASKS: dict[str, Task] = {
    "thrift-puts": lambda table, rows: [table.put(*row) for row in list(rows.items())[::25]],
    "thrift-batches": put_in_batches,
    "thrift-gets": lambda table, rows: [table.row(key) for key in list(rows)[::5]],
    "thrift-scan": lambda table, _: list(table.scan()),
}
THRIFT_RACES = [Race(name, "", "", targets={"hadoop": 1}) for name in TASKS]


def run_once(race: Race, port: int, rows: dict[bytes, Cells]) -> Measurement:
    connection = happybase.Connection("127.0.0.1", port)
    connection.create_table("raced", {"f": {}})
    table = connection.table("raced")
    if race.name in ("thrift-gets", "thrift-scan"):
        put_in_batches(table, rows)
    start = time.perf_counter()
    answers = TASKS[race.name](table, rows)
    seconds = time.perf_counter() - start
    digest = hashlib.sha1(repr([answers, *table.scan()]).encode()).hexdigest()
    connection.delete_table("raced", disable=True)
    connection.close()
    return Measurement(seconds, 0, digest)


def run_thrift_race(race: Race, args: argparse.Namespace) -> dict[str, Measurement]:
    rng = random.Random(args.seed)
    rows = {
        rng.randbytes(8): {b"f:%d" % column: rng.randbytes(20) for column in range(4)}
        for _ in range(int(ROWS * args.scale))
    }
    results: dict[str, list[Measurement]] = {}
    with serving(args, "--port=off", "--thrift-port=0") as address:
        ports = {"tusk": int(address.rpartition(":")[2])}
        try:
            if "hadoop" in args.peers:
                ports["hadoop"] = int(subprocess.check_output([SCRIPT, "launch", "thrift"]))
            # The first round warms the servers.
            for tool, port in [*ports.items()] * (args.runs + 1):
                results.setdefault(tool, []).append(run_once(race, port, rows))
        finally:
            subprocess.run([SCRIPT, "kill", "thrift"], check=True)
    return best_of(race.name, results)
