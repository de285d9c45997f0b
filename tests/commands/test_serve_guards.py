"""What `tusk serve` refuses, and what it keeps under load. Each test has a server of its own."""

import itertools
import json
import os
import random
import signal
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import happybase
import pytest
from conftest import Server, files, wait_until, write
from thriftpy2.thrift import TException

LIST_TABLES = b"\x80\x01\0\x01\0\0\0\x0dgetTableNames\0\0\0\0\0"
NOBODY = 65534


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=10)


def answer(port, request):
    """The start of it, which is empty if the connection is closed."""
    with connect(port) as client, suppress(ConnectionError):
        client.sendall(request)
        return client.recv(4096)
    return b""


def names_in_root(server):
    listing = json.loads(server.ask("GET", "/webhdfs/v1/?op=LISTSTATUS")[1])
    return [file["pathSuffix"] for file in listing["FileStatuses"]["FileStatus"]]


def test_it_listens_only_on_loopback(server):
    listed = Path("/proc/net/tcp").read_text()
    with suppress(FileNotFoundError):
        listed += Path("/proc/net/tcp6").read_text()
    rows = [line.split() for line in listed.splitlines()]
    for port in (server.port, server.thrift_port):
        hosts = {row[1][:-5] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"}
        assert hosts - {"00000000000000000000000001000000"} == {"0100007F"}


def test_a_port_that_is_taken_is_named(tusk, server):
    refusal = tusk.fails("serve", "--port", server.port, "--thrift-port", "off")
    assert f"127.0.0.1:{server.port}: another program has that port" in refusal


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_is_not_served(server):
    def as_nobody(port, request, waits=True):
        script = 'exec 3<>/dev/tcp/127.0.0.1/$0; cat >&3; [ -z "$1" ] || head -c 12 <&3'
        command = ["bash", "-c", script, str(port), "wait" * waits]
        return subprocess.run(command, input=request, user=NOBODY, cwd="/", capture_output=True)

    make = b"PUT /webhdfs/v1/made?op=MKDIRS HTTP/1.1\r\nHost: localhost\r\n\r\n"
    assert as_nobody(server.port, make).stdout in (b"HTTP/1.1 403", b"")
    assert as_nobody(server.thrift_port, LIST_TABLES).stdout == b""
    # Once closed, a socket is listed as root's.
    server.process.send_signal(signal.SIGSTOP)
    as_nobody(server.port, make, waits=False)
    time.sleep(0.2)
    server.process.send_signal(signal.SIGCONT)
    assert b"getTableNames" in answer(server.thrift_port, LIST_TABLES)
    assert names_in_root(server) == []
    assert answer(server.port, make).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Host": "localhost.site.example:80"},
        {"Host": "localhost:80@site.example"},
        {"Host": ""},
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_another_sites_page_is_not_served(server, headers):
    assert server.ask("PUT", "/webhdfs/v1/made?op=MKDIRS", **headers)[0] == 403
    assert server.ask("GET", "/api/jobs", **headers)[0] == 403
    assert names_in_root(server) == []


def test_links_and_tunnels_are_served(server):
    assert server.ask("GET", "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200
    assert server.ask("GET", "/api/jobs", Host="[::1]:8", Origin="http://[::1]:8")[0] == 200


def test_a_browser_cannot_speak_to_thrift(server):
    request = b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n" + LIST_TABLES
    assert answer(server.thrift_port, request) == b""


def test_no_path_leaves_the_store(tusk, server):
    outside = Path(write("outside/secret", "secret\t1\nsecret\t2\n")).resolve()
    tusk("hdfs", "dfs", "-touchz", "/a")
    tree = Path(tusk.environment["TUSK_HOME"], "hdfs/files")
    (tree / "link").symlink_to(outside)
    (tree / "folder").symlink_to(outside.parent)
    up = os.path.relpath(outside, tree)
    paths = [f"/{up}", "/" + up.replace(".", "%2e"), "/" + up.replace("/", "%2f"), f"/{outside}"]
    paths += [f"file://{outside}", "/link", "/folder/secret", "/a%00", "/../VERSION"]
    for path in paths:
        for target in (f"/webhdfs/v1{path}?op=OPEN&data=true", f"/api/preview?path={path}", path):
            assert server.ask("GET", target)[0] in (400, 403, 404), target
        assert b"secret" not in server.ask("GET", f"/api/chart?path={path}")[1].split(b"message")[0]
    for path in (f"/{up}", "/folder/secret", "/folder/new"):
        server.ask("PUT", f"/webhdfs/v1{path}?op=CREATE&data=true&overwrite=true", b"lost")
        server.ask("PUT", f"/webhdfs/v1/a?op=RENAME&renameoptions=OVERWRITE&destination={path}")
        server.ask("DELETE", f"/webhdfs/v1{path}?op=DELETE")
    assert files("outside") == {"secret": b"secret\t1\nsecret\t2\n"}


def test_a_name_stays_text_in_headers(server):
    path = "/webhdfs/v1/a%0d%0aSet-Cookie%20x%22.html"
    assert server.ask("PUT", f"{path}?op=CREATE&data=true", b"<script>")[0] == 201
    for query in ("op=OPEN&data=true", "op=OPEN&x=%0d%0aSet-Cookie:y"):
        head = answer(
            server.port, f"GET {path}?{query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        )
        assert b"%0D%0ASet-Cookie" in head
        assert b"\nSet-Cookie" not in head
        assert b"Content-Type: application/octet-stream" in head
        assert b"nosniff" in head


def test_requests_have_limits(server):
    with suppress(ConnectionError):
        assert server.ask("GET", "/", Padding="x" * 300_000)[0] == 431
    with pytest.raises(ConnectionError):
        server.ask("POST", "/api/jobs", iter([bytes(1 << 20)] * 200))
    start = LIST_TABLES[:-1]
    for request in (
        struct.pack(">i", (64 << 20) + 1),
        start + b"\x0b\0\x01\x7f\xff\xff\xff",
        start + b"\x0c\0\x01" * 1000,
        start + b"\x0f\0\x01\x02\x7f\xff\xff\xff" + bytes(5_000_000),
    ):
        assert answer(server.thrift_port, request) == b""
    assert b"getTableNames" in answer(server.thrift_port, LIST_TABLES)
    assert names_in_root(server) == []


def test_idle_connections_are_closed_and_their_uploads_dropped(tusk):
    start = b"PUT /webhdfs/v1/a?op=CREATE&data=true HTTP/1.1\r\nHost: localhost\r\n"
    with Server(tusk, "--idle=1") as server:
        assert answer(server.port, start + b"Content-Length: 9\r\n\r\nhalf") == b""
        assert answer(server.thrift_port, b"") == b""
        assert names_in_root(server) == []


def test_it_stops_when_asked_with_clients_connected(server):
    with connect(server.port), connect(server.thrift_port):
        names_in_root(server)
        server.process.terminate()
        assert server.process.wait(10) == -signal.SIGTERM


def test_no_acknowledged_write_is_lost_and_no_file_is_partial(tusk):
    """For TUSK_TEST_SECONDS, with the server killed three times and some uploads dropped."""
    seconds = float(os.environ.get("TUSK_TEST_SECONDS", 6))
    tusk("hbase", "shell", "-n", stdin=b"create 't', 'f'")
    stored_files, stored_rows, serials = set(), set(), itertools.count()

    def content(name):
        return random.Random(name).randbytes(int(name) * 7919 % 400_000 + 1)

    def upload(server):
        while True:
            name = str(next(serials))
            target = f"/webhdfs/v1/{name}?op=CREATE&data=true"
            if int(name) % 4 > 0:
                assert server.ask("PUT", target, content(name))[0] == 201
                stored_files.add(name)
                continue
            with connect(server.port) as client:
                head = f"PUT {target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 500000\r\n\r\n"
                client.sendall(head.encode() + content(name)[:-1])

    def put(server):
        table = happybase.Connection("127.0.0.1", server.thrift_port).table("t")
        while True:
            row = str(next(serials))
            table.put(row, {"f:a": row, "f:b": row})
            stored_rows.add(row)

    for _ in range(3):
        with ThreadPoolExecutor(64) as pool, Server(tusk) as server:
            clients = [pool.submit(work, server) for work in [upload, put] * 32]
            time.sleep(seconds / 3)
            wait_until(lambda: stored_files and stored_rows)
            assert [client.exception() for client in clients if client.done()] == []
        for client in clients:
            assert isinstance(client.exception(), OSError | HTTPException | TException)

    tusk("hdfs", "dfs", "-get", "/", "all")
    found = files("all")
    assert stored_files <= set(found)
    assert [name for name, data in found.items() if data != content(name)] == []
    rows = [line.split(",") for line in tusk("export", "table:t", "-").decode().splitlines()]
    assert stored_rows <= {row[0] for row in rows}
    assert all(row == row[:1] * 3 for row in rows)
    print(f"{len(stored_files)} files and {len(stored_rows)} rows were acknowledged")
