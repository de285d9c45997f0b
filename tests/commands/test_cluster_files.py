"""tusk's clients against the real HDFS of scripts/cluster. `quick` tests run in CI too."""

import os
import random
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import (
    CLUSTER_STATE,
    HADOOP_ENVIRONMENT,
    ROOT,
    cluster_address,
    needs_cluster,
    run_on_hdfs,
    wait_until,
    write,
)

pytestmark = needs_cluster
MIB = 1 << 20
REPLICATED = ["-Ddfs.replication=3", f"-Ddfs.blocksize={8 * MIB}"]


def real(*words):
    """Returns the output of one of Hadoop's own commands."""
    return subprocess.check_output(words, env=os.environ | HADOOP_ENVIRONMENT, text=True)


def data(size):
    return random.Random(size).randbytes(size)


@pytest.fixture
def dfs(cluster, request):
    """Runs `hdfs dfs`, whose relative paths are in a folder that was empty."""
    cluster.environment["HADOOP_USER_NAME"] = re.sub(r"\W", "", request.node.name)
    cluster("hdfs", "dfs", "-rm", "-r", "-f", ".")
    cluster("hdfs", "dfs", "-mkdir", "-p", ".")

    def run(*words, **options):
        return cluster("hdfs", "dfs", *words, **options)

    run.home = f"/user/{cluster.environment['HADOOP_USER_NAME']}"
    return run


@contextmanager
def killed(name):
    subprocess.run([ROOT / "scripts/cluster", "kill", name], check=True)
    log = CLUSTER_STATE / f"{name}.log"
    try:
        yield
    finally:
        log.unlink()
        subprocess.run([ROOT / "scripts/cluster", "launch", name], check=True)
        ready = "Successfully sent block report" if "data" in name else "required for standby state"
        wait_until(lambda: log.exists() and ready in log.read_text(), seconds=90)


def replicas_being_written():
    return list(CLUSTER_STATE.glob("data/datanode*/current/*/current/rbw/blk_*[0-9].meta"))


@pytest.mark.quick
def test_java_and_tusk_read_what_the_other_wrote(dfs):
    sizes = [0, 1, 511, 512, 513, MIB, 2 * MIB + 77, 45 * MIB + 1]
    roots = [
        f"{scheme}://{cluster_address()}{dfs.home}" for scheme in ("hdfs", "webhdfs", "swebhdfs")
    ]
    for size in sizes:
        write(f"local/{size}", data(size))
    small_blocks = ["-Ddfs.replication=2", f"-Ddfs.blocksize={MIB}"]
    for number, root in enumerate(roots):
        dfs(*small_blocks, "-put", "local", f"{root}/tusk{number}")
    older_checksums = ["-Ddfs.checksum.type=CRC32", "-Ddfs.bytes-per-checksum=1024"]
    java = [
        [*small_blocks, *older_checksums, "-put", "local", f"{dfs.home}/java"],
        ["-get", dfs.home, "got"],
    ]
    assert [status for status, _, _ in run_on_hdfs(java)] == [0, 0]
    for number, root in enumerate(roots):
        dfs("-get", f"{root}/java", f"got/java{number}")
        assert dfs("-tail", f"{root}/java/{sizes[-1]}") == data(sizes[-1])[-1024:]
    for folder in Path("got").iterdir():
        assert all((folder / str(size)).read_bytes() == data(size) for size in sizes), folder
    report = real("hdfs", "fsck", dfs.home)
    assert "is HEALTHY" in report
    assert re.search(r"Under-replicated blocks:\s+0 ", report)


@pytest.mark.quick
def test_appends_at_every_kind_of_boundary(dfs):
    expected = b""
    for size in [100, 50, 362, 0, 1, MIB - 513, 5, 2 * MIB]:
        dfs(
            "-Ddfs.replication=3",
            f"-Ddfs.blocksize={MIB}",
            "-appendToFile",
            "-",
            "log",
            stdin=data(size),
        )
        expected += data(size)
    assert dfs("-cat", "log") == expected
    assert run_on_hdfs([["-cat", f"{dfs.home}/log"]])[0][1] == expected


@pytest.mark.quick
def test_a_corrupt_replica_is_passed_over_and_never_believed(dfs, cluster):
    for name, copies in (("three", 3), ("one", 1)):
        content = name.encode() + data(100_000)
        dfs(f"-Ddfs.replication={copies}", "-put", "-", name, stdin=content)
        blocks = CLUSTER_STATE.glob("data/datanode*/current/*/current/finalized/*/*/blk_*[0-9]")
        replicas = [
            p for p in blocks if p.stat().st_size == len(content) and p.read_bytes() == content
        ]
        for replica in replicas[: max(copies - 1, 1)]:
            replica.write_bytes(content[:70_000] + b"!" + content[70_001:])
        results = [cluster.run("hdfs", "dfs", "-cat", name) for _ in range(12 if copies > 1 else 1)]
        assert any("is corrupt" in result.stderr for result in results)
        for result in results:
            assert (result.returncode, result.stdout) == ((0, content) if copies > 1 else (1, b""))
        dfs("-rm", name)


@pytest.mark.parametrize("victim", range(3))
def test_a_write_outlives_a_datanode(dfs, cluster, victim):
    content = data(30 * MIB)
    with cluster.start("hdfs", "dfs", *REPLICATED, "-put", "-", "file") as process:
        process.stdin.write(content[: 12 * MIB])
        with killed(f"datanode{victim}"):
            _, errors = process.communicate(content[12 * MIB :])
            assert process.returncode == 0
            assert b"Going on without" in errors, errors
            assert dfs("-cat", "file") == content
    assert run_on_hdfs([["-get", f"{dfs.home}/file", "copy"]])[0][0] == 0
    assert Path("copy").read_bytes() == content


def test_a_read_outlives_two_datanodes(dfs, cluster):
    content = data(100 * MIB)
    dfs(*REPLICATED, "-put", write("file", content))
    with cluster.start("hdfs", "dfs", "-cat", "file") as process:
        start = process.stdout.read(40 * MIB)
        with killed("datanode0"), killed("datanode1"):
            assert start + process.stdout.read() == content
            assert process.wait() == 0


def test_a_write_with_no_replica_left_fails_and_shows_nothing(dfs, cluster):
    earlier = set(replicas_being_written())
    with cluster.start("hdfs", "dfs", "-put", "-", "file") as process:
        process.stdin.write(data(4 * MIB))
        (replica,) = set(replicas_being_written()) - earlier
        with killed(replica.relative_to(CLUSTER_STATE).parts[1]):
            _, errors = process.communicate(data(MIB))
    assert process.returncode == 1
    assert b"no DataNode is left" in errors
    assert dfs("-ls", ".") == b""


def test_a_write_outlives_its_namenode(dfs, cluster):
    content = data(30 * MIB)
    active = 0 if "active" in real("hdfs", "haadmin", "-getServiceState", "nn0") else 1
    with cluster.start("hdfs", "dfs", *REPLICATED, "-put", "-", "file") as process:
        process.stdin.write(content[: 12 * MIB])
        with killed(f"namenode{active}"):
            failover = [
                "hdfs",
                "haadmin",
                "-transitionToActive",
                "--forceactive",
                f"nn{1 - active}",
            ]
            with subprocess.Popen(failover):
                _, errors = process.communicate(content[12 * MIB :])
            assert process.returncode == 0, errors
            for scheme in ("hdfs", "webhdfs"):
                assert dfs("-cat", f"{scheme}://{cluster_address()}{dfs.home}/file") == content
    assert "is HEALTHY" in real("hdfs", "fsck", dfs.home)


def test_an_idle_writer_keeps_its_lease_and_its_bytes_can_be_read(dfs, cluster):
    dfs("-touchz", "log")
    with cluster.start("hdfs", "dfs", "-appendToFile", "-", "log") as process:
        process.stdin.write(data(MIB))
        process.stdin.flush()
        wait_until(lambda: dfs("-cat", "log") == data(MIB))
        time.sleep(75)  # Past the lease's soft limit, and the DataNode's patience.
        assert "is currently owned by" in cluster.fails("hdfs", "dfs", "-appendToFile", "-", "log")
        assert process.communicate(b"end") == (b"", b"")
    assert dfs("-cat", "log") == data(MIB) + b"end"


def test_refuses_erasure_coding_by_name(dfs, cluster):
    dfs("-mkdir", "striped")
    real("hdfs", "ec", "-enablePolicy", "-policy", "XOR-2-1-1024k")
    real("hdfs", "ec", "-setPolicy", "-path", f"{dfs.home}/striped", "-policy", "XOR-2-1-1024k")
    write("file", data(3 * MIB))
    assert "erasure-coded" in cluster.fails("hdfs", "dfs", "-put", "file", "striped")
    assert dfs("-ls", "striped") == b""
    through_web = f"webhdfs://{cluster_address()}{dfs.home}/striped/file"
    dfs("-put", "file", through_web)
    assert "erasure-coded" in cluster.fails("hdfs", "dfs", "-cat", "striped/file")
    assert dfs("-cat", through_web) == data(3 * MIB)


@pytest.mark.quick
def test_refuses_a_certificate_that_it_does_not_trust(cluster):
    del cluster.environment["SSL_CERT_FILE"]
    site = Path(os.environ["HADOOP_CONF_DIR"], "hdfs-site.xml").read_text()
    address = re.search(r"https-address\.[^<]*nn0</name><value>([^<]*)", site)[1]
    assert "SSL_CERT_FILE" in cluster.fails("hdfs", "dfs", "-ls", f"swebhdfs://{address}/")


def test_waits_for_replicas_when_asked(dfs):
    dfs("-put", "-", "file", stdin=data(1000))
    for copies, scheme in ((2, "hdfs"), (3, "webhdfs")):
        dfs("-setrep", "-w", copies, f"{scheme}://{cluster_address()}{dfs.home}/file")
        assert f"Average block replication:\t{copies}.0" in real("hdfs", "fsck", dfs.home)


@pytest.mark.quick
def test_removes_to_the_trash_where_there_is_one(dfs):
    for text in (b"first", b"second"):
        dfs("-put", "-", "file", stdin=text)
        dfs("-Dfs.trash.interval=60", "-rm", "file")
    assert dfs("-cat", f".Trash/Current{dfs.home}/file*") == b"firstsecond"
    dfs("-Dfs.trash.interval=60", "-rm", "-r", ".Trash")
    assert dfs("-ls", ".") == b""


@pytest.mark.quick
def test_the_next_job_clears_up_after_one_that_was_killed(dfs, cluster):
    job = ["dedup", "--on", "local", "--overwrite", "-", f"hdfs://{dfs.home}/out"]
    cluster(*job, stdin=b"old\n")
    with cluster.start(*job) as process:
        wait_until(lambda: b".out.tusk-" in dfs("-ls", "."))
        process.kill()
    assert dfs("-Ddfs.client.use.datanode.hostname=true", "-cat", "out/*") == b"old\n"
    cluster(*job, stdin=b"new\n")
    assert dfs("-ls", "-C", ".") == b"out\n"
    assert dfs("-cat", "out/*") == b"new\n"
