"""`tusk serve`'s Thrift service, with happybase."""

import io
import re
import struct
import time

import happybase
import pytest
import thriftpy2.rpc
from conftest import Server
from thriftpy2.thrift import TException


@pytest.fixture(params=["buffered", "framed"])
def connection(server, request):
    connected = happybase.Connection("localhost", server.thrift_port, transport=request.param)
    connected.create_table("t", {"f": {"max_versions": 5}, "g": {"time_to_live": 2_000_000_000}})
    yield connected
    connected.close()


def fails_with(words, action, *arguments, **options):
    with pytest.raises(TException) as caught:
        action(*arguments, **options)
    assert words in str(caught.value.message)


def test_tables(connection, tusk):
    table = connection.table("t")
    assert connection.tables() == [b"t"]
    assert [(name, f["max_versions"]) for name, f in table.families().items()] == [
        (b"f", 5),
        (b"g", 3),
    ]
    assert b"TTL => '2000000000 SECONDS" in tusk("hbase", "shell", "-n", stdin=b"desc 't'")
    assert [(region["start_key"], region["end_key"]) for region in table.regions()] == [(b"", b"")]
    fails_with("already exists", connection.create_table, "t", {"f": {}})
    fails_with("Unknown table", connection.table("none").row, "r")
    fails_with("Unknown column family", table.put, "r", {"h:q": "v"})
    fails_with("Disable it first", connection.delete_table, "t")
    connection.compact_table("t", major=True)
    connection.disable_table("t")
    assert not connection.is_table_enabled("t")
    connection.enable_table("t")
    connection.delete_table("t", disable=True)
    assert connection.tables() == []


def test_cells(connection, tusk):
    table = connection.table("t")
    for stamp in (10, 20, 30):
        table.put(b"r\0", {"f:a": str(stamp), "f:中": b"\xff"}, timestamp=stamp)
    tusk("hbase", "shell", "-n", stdin=b"put 't', 's', 'g:b', 'from the shell'")
    assert table.row(b"r\0") == {b"f:a": b"30", "f:中".encode(): b"\xff"}
    assert table.row(b"r\0", ["f:a"], timestamp=30, include_timestamp=True) == {b"f:a": (b"20", 20)}
    assert table.cells(b"r\0", "f:a", versions=2) == [b"30", b"20"]
    assert table.cells(b"r\0", "f:a", timestamp=20) == [b"10"]
    assert table.rows(["s", "none", b"r\0"], ["g"]) == [(b"s", {b"g:b": b"from the shell"})]
    table.delete(b"r\0", ["f:a"], timestamp=20)
    assert table.cells(b"r\0", "f:a") == [b"30"]
    table.delete(b"r\0")
    assert table.row(b"r\0") == {}
    table.counter_set("c", "f:n", 40)
    assert (table.counter_inc("c", "f:n", 3), table.counter_dec("c", "f:n")) == (43, 42)
    assert table.row("c")[b"f:n"] == struct.pack(">q", 42)


def test_batches_and_scans(connection):
    table = connection.table("t")
    keys = [b"%04d" % i for i in range(2500)]
    with table.batch(batch_size=999) as batch:
        for key in keys:
            batch.put(key, {"f:a": key, "f:b": "", "g:c": "c"})

    def scanned(**options):
        return [key for key, _ in table.scan(**options)]

    assert scanned() == scanned(batch_size=7) == keys
    assert scanned(row_prefix=b"012") == scanned(row_start="0120", row_stop="0130") == keys[120:130]
    assert scanned(reverse=True, row_start="0005", limit=3) == keys[5:2:-1]
    assert scanned(filter="ValueFilter(=, 'binary:0042')") == [b"0042"]
    assert scanned(scan_batching=2, limit=4) == [b"0000", b"0000", b"0001", b"0001"]
    _, cells = next(table.scan(sorted_columns=True, columns=["g", "f:a"]))
    assert list(cells.items()) == [(b"f:a", b"0000"), (b"g:c", b"c")]
    fails_with("not supported", scanned, filter="Nothing()")


def test_the_methods_that_happybase_does_not_wrap(connection):
    from Hbase_thrift import Mutation, TAppend, TIncrement

    client = connection.client
    put = Mutation(column="f:q", value="first")
    assert [client.checkAndPut("t", "r", "f:q", None, put, {}) for _ in range(2)] == [True, False]
    assert client.append(TAppend("t", "r", ["f:q"], ["!"]))[0].value == b"first!"
    client.incrementRows([TIncrement("t", "s", "g:n", 2)] * 2)
    assert client.get("t", "s", "g:n", {})[0].value == struct.pack(">q", 4)
    scanner = client.scannerOpenWithStop("t", "a", "s", [], {})
    assert [row.row for row in client.scannerGetList(scanner, 9)] == [b"r"]
    client.scannerClose(scanner)
    fails_with("invalid", client.scannerGet, scanner)
    client.deleteAll("t", "r", "f", {})
    client.deleteAllRow("t", "s", {})
    assert client.scannerGet(client.scannerOpenWithPrefix("t", "", [], {})) == []
    fails_with("Invalid method name", client.getRowOrBefore, "t", "r", "f")


def test_only_an_enabled_table_is_available(connection, server):
    # The interface that happybase ships is older than this method.
    interface = io.StringIO("service Hbase { bool isTableAvailable(1: binary name) }")
    service = thriftpy2.load_fp(interface, "available_thrift").Hbase
    with thriftpy2.rpc.client_context(service, "127.0.0.1", server.thrift_port) as client:
        assert [client.isTableAvailable(name) for name in ("t", "none")] == [True, False]
        connection.disable_table("t")
        assert not client.isTableAvailable("t")


def test_scanners_expire_and_are_bounded(tusk):
    with Server(tusk, "--idle=1") as server:
        connection = happybase.Connection("localhost", server.thrift_port)
        connection.create_table("t", {"f": {}})
        client = connection.client
        scanners = [client.scannerOpen("t", "", [], {}) for _ in range(100)]
        fails_with("at most 100", client.scannerOpen, "t", "", [], {})
        for _ in range(15):
            time.sleep(0.1)
            assert client.scannerGet(scanners[0]) == []
        fails_with("idle for too long", client.scannerGet, scanners[1])


def test_hbases_commands_start_and_stop_it(tusk):
    started = tusk.shell("hbase-daemon.sh start thrift -p 0").stdout
    try:
        port = int(re.search(rb"localhost:(\d+)", started)[1])
        assert happybase.Connection("localhost", port).tables() == []
        assert "Stop it first" in tusk.shell("hbase-daemon.sh start thrift -p 0").stderr
    finally:
        assert tusk.shell("hbase-daemon.sh stop thrift").stdout == b"stopping thrift\n"
    assert tusk.shell("hbase-daemon.sh status thrift").returncode == 2

    with tusk.start("hbase", "thrift", "start", "-p", "0", "-f") as process:
        port = int(process.stdout.readline().split(b":")[-1])
        assert happybase.Connection("localhost", port, transport="framed").tables() == []
        tusk("hbase", "thrift", "stop")
    assert "loopback" in tusk.fails(
        "hbase", "thrift", "start", "-p", "0", "-b", "0.0.0.0", status=2
    )
