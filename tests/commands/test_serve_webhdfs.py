"""`tusk serve`'s WebHDFS, with other people's clients."""

import json
import os
import random
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import fsspec
import hdfs
import pytest
from conftest import BUILD, HADOOP, HADOOP_ENVIRONMENT, Server, needs_cluster, write

ANSWERS = HADOOP / "webhdfs_answers.json"
REQUESTS = (HADOOP / "webhdfs_requests.txt").read_text().splitlines()[1:]
# Those that change from run to run, or that only a real HDFS has.
IGNORED = re.compile(r".*Time|fileId|childrenNum|message|snapshot.*")


def answer_to(request, address):
    """The statuses along the way, and the last body."""
    method, target, *repeats = request.split(" ")
    url = urlsplit(f"http://{address}/webhdfs/v1/rest{target}&user.name=hadoop")
    statuses, body = [], None
    while True:
        connection = HTTPConnection(url.netloc)
        connection.request(method, f"{url.path}?{url.query}", body)
        response = connection.getresponse()
        statuses.append(response.status)
        if response.status != 307:
            break
        url = urlsplit(response.headers["Location"])
        body = b"0123456789" * int(repeats[0]) if repeats else None
    text = response.read().decode()
    if not text.startswith("{"):
        return [request, statuses, text]
    kept = json.loads(text, object_hook=lambda o: {k: o[k] for k in o if not IGNORED.match(k)})
    return [request, statuses, kept]


@needs_cluster
def test_record_real_webhdfs(cluster):
    site = Path(os.environ["HADOOP_CONF_DIR"], "hdfs-site.xml").read_text()
    for address in re.findall(r"http-address\S*</name><value>([^<]*)", site):
        if "Standby" not in str(answer_to("DELETE ?op=DELETE&recursive=true", address)):
            answers = [json.dumps(answer_to(request, address)) for request in REQUESTS]
    ANSWERS.write_text("[\n" + ",\n".join(answers) + "\n]\n")
    cluster("hdfs", "dfs", "-rm", "-r", "/rest")


def test_it_answers_as_real_webhdfs(server):
    answers = [answer_to(request, f"localhost:{server.port}") for request in REQUESTS]
    recorded = json.loads(ANSWERS.read_text())
    assert [(a, b) for a, b in zip(answers, recorded, strict=True) if a != b] == []


def test_the_file_system_contract_holds_through_it(tusk, server):
    settings = {"TUSK_TEST_SERVER": f"webhdfs://localhost:{server.port}/"}
    command = [BUILD / "unit_tests", "--gtest_filter=*FileSystemContract*"]
    result = subprocess.run(
        command, env=tusk.environment | settings, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    assert "/served" in result.stdout


def test_curl(tusk, server):
    data = random.Random(1).randbytes(3_000_000)
    url = f"{server.url}/webhdfs/v1/a%20b/%E4%B8%AD+"

    def curl(*words, **options):
        return subprocess.check_output(["curl", "-sSfL", "--noproxy", "*", *words], **options)

    curl("-X", "PUT", "-T", write("data", data), f"{url}?op=CREATE")
    curl("-X", "POST", "--data-binary", "@data", f"{url}?op=APPEND")
    assert tusk("hdfs", "dfs", "-cat", "/a b/中+") == data * 2
    assert curl(f"{url}?op=open&offset=5&length=2999999") == data[5:] + data[:4]


def test_pythons_hdfs(tusk, server):
    client = hdfs.InsecureClient(server.url, user="ann")
    write("tree/a/1.txt", "one\n")
    write("tree/2.txt", "two\n")
    client.upload("tree", "tree", n_threads=2)
    client.write("tree/2.txt", iter([b"more", b"\n"]), append=True)
    with pytest.raises(hdfs.HdfsError, match="exists"):
        client.write("tree/2.txt", b"")
    client.rename("tree/a", "tree/b")
    assert [names for _, *names in client.walk("tree")] == [[["b"], ["2.txt"]], [[], ["1.txt"]]]
    assert client.status("tree/2.txt")["owner"] == "ann"
    assert client.status("none", strict=False) is None
    assert client.content("tree")["length"] == 13
    client.download("tree", "copy")
    assert Path("copy/2.txt").read_text() == "two\nmore\n"
    assert tusk("hdfs", "dfs", "-cat", "/user/ann/tree/b/1.txt") == b"one\n"
    assert client.delete("tree", recursive=True)


def test_fsspec(server):
    files = fsspec.filesystem("webhdfs", host="localhost", port=server.port, user="ann")
    data = random.Random(2).randbytes(9_000_000)
    with files.open("/d/big", "wb") as file:
        for at in range(0, len(data), 1_000_000):
            file.write(data[at : at + 1_000_000])
    with files.open("/d/big") as file:
        file.seek(5_000_000)
        assert file.read() == data[5_000_000:]
    files.pipe("/d/small", b"x")
    files.mv("/d/small", "/d/other")
    assert files.glob("/d/*") == ["/d/big", "/d/other"]
    with pytest.raises(FileNotFoundError):
        files.info("/d/small")
    files.rm("/d", recursive=True)
    assert not files.exists("/d")


@needs_cluster
@pytest.mark.quick
def test_hadoops_own_client(tusk, server):
    def hadoop(*words):
        environment = os.environ | HADOOP_ENVIRONMENT | {"HADOOP_ROOT_LOGGER": "OFF"}
        command = ["hadoop", "fs", "-fs", f"webhdfs://localhost:{server.port}", *words]
        return subprocess.check_output(command, env=environment)

    write("tree/中 文", "text\n" * 100_000)
    hadoop("-put", "-p", "tree", "/")
    hadoop("-appendToFile", write("more", "text\n" * 100_000), "/tree/中 文")
    hadoop("-mv", "/tree", "/moved")
    assert hadoop("-cat", "/moved/*") == b"text\n" * 200_000
    assert hadoop("-ls", "-R", "/") == tusk("hdfs", "dfs", "-ls", "-R", "/", env={"TZ": "UTC"})
    assert hadoop("-rm", "-r", "/moved") == b"Deleted /moved\n"


def test_large_transfers_take_little_memory(tusk):
    with Server(tusk) as server:
        block, count = bytes(1 << 20), 300
        target = "/webhdfs/v1/big?data=true&op="
        assert server.ask("PUT", target + "CREATE", iter([block] * count))[0] == 201
        assert len(server.ask("GET", target + "OPEN")[1]) == count * len(block)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < 64 << 10
