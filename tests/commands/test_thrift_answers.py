"""Replays what HBase's own Thrift gateway said to tests/hbase/thrift_calls.txt."""

import json
import subprocess

import happybase
import pytest
from conftest import ROOT, Server, needs_cluster
from thriftpy2.thrift import TException, TPayload

ANSWERS = ROOT / "tests/hbase/thrift_answers.json"
CALLS = (ROOT / "tests/hbase/thrift_calls.txt").read_text().splitlines()[1:]


def plain(value):
    if isinstance(value, TPayload):
        value = {name: field for name, field in vars(value).items() if field is not None}
    if isinstance(value, dict):
        return {plain(key): plain(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return "NOW" if isinstance(value, int) and value > 10**12 else value


def answer_to(call, port):
    """Without the words of errors, where HBase's have stack traces."""
    import Hbase_thrift  # Importing happybase makes it.

    connection = happybase.Connection("127.0.0.1", port, timeout=60_000)
    client = connection.client
    names = vars(Hbase_thrift) | {
        "c": client,
        "put": lambda column, value: Hbase_thrift.Mutation(column=column, value=value),
        "delete": lambda column: Hbase_thrift.Mutation(column=column, isDelete=True),
        "scan": lambda scanner: client.scannerGetList(scanner, 100),
    }
    try:
        return [call, plain(eval(call, names))]
    except TException as error:
        return [call, type(error).__name__]
    finally:
        connection.close()


@needs_cluster
@pytest.mark.hbase
@pytest.mark.usefixtures("hbase")
def test_record_the_real_gateways_answers():
    try:
        port = int(subprocess.check_output([ROOT / "scripts/cluster", "launch", "thrift"]))
        rows = [json.dumps(answer_to(call, port)) for call in CALLS]
    finally:
        subprocess.run([ROOT / "scripts/cluster", "kill", "thrift"], check=True)
    ANSWERS.write_text("[\n" + ",\n".join(rows) + "\n]\n")


@pytest.mark.parametrize(
    "store", ["tusk", pytest.param("hbase", marks=[needs_cluster, pytest.mark.hbase])]
)
def test_thrift_gives_hbases_answers(store, request):
    with Server(request.getfixturevalue(store)) as server:
        answers = [answer_to(call, server.thrift_port) for call in CALLS]
    recorded = json.loads(ANSWERS.read_text())
    differences = [(a, b) for a, b in zip(answers, recorded, strict=True) if a != b]
    # Where the gateway fails with an internal error, tusk says which kind it is.
    internal = {"TApplicationException": ("IOError", "IllegalArgument")}
    assert [(a, b) for a, b in differences if a[1] not in internal.get(str(b[1]), ())] == []
