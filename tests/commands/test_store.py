"""The embedded store, `tusk env`, and jobs on hdfs:/// paths."""

import os
import random
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, lines, wait_until, write


@pytest.fixture
def dfs(tusk):
    return lambda *arguments, **options: tusk("hdfs", "dfs", *arguments, **options).decode()


@pytest.fixture
def home(tusk):
    return Path(tusk.environment["TUSK_HOME"])


def test_a_tutorial_runs_unchanged(tusk):
    write("numbers/1.txt", "33\n4\n")
    write("numbers/2.txt", "4\n")
    script = """set -e
        eval "$("$0" env)"; eval "$("$0" env)"
        hdfs namenode -format >&2; "$HADOOP_HOME/sbin/start-dfs.sh" >&2; jps >&2
        hdfs dfs -mkdir -p /user/hadoop/input
        hadoop fs -put numbers/* hdfs://localhost:9000/user/hadoop/input
        hdfs namenode -format >&2
        "$0" sort --type int hdfs:///user/hadoop/input hdfs:///user/hadoop/sorted
        "$0" wordcount --top 1 'hdfs:///user/hadoop/input/*' hdfs:///user/hadoop/output
        cd "$HADOOP_HOME"
        ./bin/hdfs dfs -cat '/user/hadoop/sorted/*' '/user/hadoop/output/*'
        if $(hadoop fs -test -e /user/hadoop/output); then hdfs dfs -rm -r /user/hadoop/output; fi
        hadoop version | sed -n 1p
        hdfs fsck / | tail -n 1
        hdfs getconf -confKey fs.defaultFS
        eval "$("$0" env --standalone)"
        hadoop fs -ls -C bin/hadoop"""
    result = subprocess.run(
        ["bash", "-c", script, tusk.program], env=tusk.environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == [
        *("4", "4", "33", "4\t2"),
        "Deleted /user/hadoop/output",
        "Hadoop 3.4.2",
        "The filesystem under path '/' is HEALTHY",
        "hdfs://localhost:9000",
        "bin/hadoop",
    ]


def test_env_spares_a_folder_that_is_not_its_own(tusk):
    write("real/bin/hadoop", "mine")
    assert "holds other files" in tusk.fails("env", "--prefix", "real")
    assert Path("real/bin/hadoop").read_text() == "mine"
    script = """eval "$("$0" env --prefix "it's \\$new")"; hdfs dfs -touchz /a"""
    subprocess.run(["bash", "-c", script, tusk.program], env=tusk.environment, check=True)


def test_a_job_in_the_store_refuses_and_replaces_outputs(tusk, dfs):
    as_ann = {"HADOOP_USER_NAME": "ann"}
    dfs("-put", "-", "/in", stdin=b"b\na\n")
    tusk("sort", "hdfs:///in", "hdfs:///out", env=as_ann)
    assert "hdfs:///out: it already exists" in tusk.fails("sort", "hdfs:///in", "hdfs:///out")
    assert "holds the input" in tusk.fails("sort", "--overwrite", "hdfs:///out", "hdfs:///out")
    tusk("sort", "--reverse", "--overwrite", "hdfs:///in", "hdfs:///out", env=as_ann)
    assert dfs("-cat", "/out/*") == "b\na\n"
    assert dfs("-stat", "%u %n", "/out", "/out/*") == "ann out\nann _SUCCESS\nann part-r-00000\n"
    assert "hdfs:///in:1: " in tusk.fails("sort", "--type=int", "hdfs:///in", "-")


def test_a_path_on_the_other_file_system_is_pointed_out(tusk, dfs):
    dfs("-touchz", "/only-stored")
    assert "write hdfs:///only-stored" in tusk.fails("sort", "/only-stored", "-")
    assert "There is a local" in tusk.fails("sort", f"hdfs://{Path(write('a', '')).resolve()}", "-")


def test_a_server_or_a_cluster_never_means_the_embedded_store(tusk, home):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        path = f"hdfs://127.0.0.1:{refusing.getsockname()[1]}/a"
        assert "TUSK_EMBEDDED_HOSTS" in tusk.fails("hdfs", "dfs", "-mkdir", path)
    assert "HADOOP_CONF_DIR" in tusk.fails(
        "hdfs", "dfs", "-mkdir", "/a", env={"HADOOP_CONF_DIR": "conf"}
    )
    assert not home.exists()


def test_tmp_and_home_appear_when_written_into(dfs):
    as_ann = {"HADOOP_USER_NAME": "ann"}
    assert dfs("-ls", "/") == ""
    dfs("-put", write("a", ""), "/tmp")
    dfs("-mkdir", "input", env=as_ann)
    dfs("-put", "a", env={"HADOOP_USER_NAME": "bob"})
    assert dfs("-find", "/", "-name", "{a,input}") == "/tmp/a\n/user/ann/input\n/user/bob/a\n"


def test_the_store_is_private_plain_and_survives_cp(dfs, home):
    names = ["a b", "50%20", "中文", "x[1]*"]
    dfs("-mkdir", "/d")
    dfs("-put", *(write(name, name) for name in names), "/d")
    dfs("-chown", "-R", "ann:staff", "/d")
    dfs("-chmod", "000", "/d/*")
    dfs("-setrep", 3, "/d")
    assert home.stat().st_mode & 0o777 == 0o700
    assert [(home / "hdfs/files/d" / name).read_text() for name in names] == names
    assert dfs("-cat", "/d/x\\[1\\]\\*") == "x[1]*"
    subprocess.run(["cp", "-r", home, "copy"], check=True)
    listing = ["-stat", "%n %u %g %a %r %b", "/d", "/d/*"]
    assert dfs(*listing, env={"TUSK_HOME": "copy"}) == dfs(*listing)
    assert "a b ann staff 0 3 3" in dfs(*listing)


def test_a_later_format_is_refused_and_untouched(tusk, dfs, home):
    dfs("-touchz", "/a")
    write(home / "hdfs/VERSION", "tusk file store 2\n")
    assert "needs a later tusk" in tusk.fails("hdfs", "dfs", "-rm", "/a")
    assert (home / "hdfs/files/a").exists()


@pytest.mark.parametrize(
    "command",
    [
        "-cat /folder/secret",
        "-cat /file",
        "-cat /*/secret",
        "-cat /../VERSION",
        "-cat /../../../outside/secret",
        "-ls /:attributes",
        "-put - /folder/new",
        "-appendToFile - /file",
        "-truncate 0 /file",
        "-rm /folder/secret",
        "-get / copy",
    ],
)
def test_nothing_leads_outside_the_store(tusk, dfs, home, command):
    secret = Path(write("outside/secret", "secret text")).resolve()
    dfs("-touchz", "/a")
    dfs("-chown", "ann", "/a")
    (home / "hdfs/files/folder").symlink_to(secret.parent)
    (home / "hdfs/files/file").symlink_to(secret)
    result = tusk.run("hdfs", "dfs", *command.split(), stdin=b"x")
    assert result.returncode != 0
    assert result.stdout == b""
    dfs("-rm", "-r", "/*")
    assert os.listdir("outside") == ["secret"]
    assert secret.read_text() == "secret text"


def test_a_killed_write_shows_nothing_and_is_cleared_up(tusk, dfs, home):
    with tusk.start("hdfs", "dfs", "-put", "-", "/a") as process:
        process.stdin.write(b"x" * 5_000_000)
        wait_until(lambda: list(home.glob("hdfs/work-*/*")))
        process.kill()
    assert dfs("-ls", "/") == ""
    dfs("-touchz", "/b")
    assert list(home.glob("hdfs/work-*")) == []


def test_a_killed_append_shows_the_old_length(tusk, dfs, home):
    dfs("-put", "-", "/log", stdin=b"old\n")
    faults = {"LD_PRELOAD": str(BUILD / "libfaults.so"), "FAULT_DIE_AT_SYNC": "/files/log"}
    result = tusk.run("hdfs", "dfs", "-appendToFile", "-", "/log", stdin=b"lost\n", env=faults)
    assert result.returncode == -signal.SIGKILL
    assert (home / "hdfs/files/log").read_text() == "old\nlost\n"
    assert dfs("-cat", "/log") == "old\n"
    dfs("-appendToFile", "-", "/log", stdin=b"new\n")
    assert dfs("-cat", "/log") == "old\nnew\n"


def test_eight_processes_under_random_kills_lose_no_acknowledged_write(tusk, dfs):
    dfs("-mkdir", "/d")
    dfs("-touchz", "/log")

    def contents(name):
        return (name + " ") * 2000

    def work(worker):
        """Returns the appends that succeeded, and the places where each file may be."""
        rng = random.Random(worker)

        def attempt(*arguments, data=""):
            with tusk.start("hdfs", "dfs", *arguments, env={"HADOOP_USER_NAME": f"u{worker}"}) as p:
                p.stdin.write(data.encode())
                p.stdin.close()
                if rng.random() < 0.3:
                    time.sleep(rng.random() / 50)
                    p.kill()
                assert p.wait() in (0, -signal.SIGKILL), p.stderr.read()
                return p.returncode == 0

        appended, places = [], {}
        for step in range(20):
            name = f"{worker}-{step} 中%"
            if attempt("-appendToFile", "-", "/log", data=contents(name) + "\n"):
                appended.append(name)
            path = None
            steps = [("-put", "-", f"/d/{name}"), ("-mv", f"/d/{name}", f"/d/{name}.moved")]
            for command in [*steps, ("-rm", f"/d/{name}.moved")][: rng.randint(1, 3)]:
                before, path = path, None if command[0] == "-rm" else command[2]
                done = attempt(*command, data=contents(name) if command[0] == "-put" else "")
                places[name] = {path} if done else {path, before}
                if not done:
                    break
        return appended, places

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(8)))
    log = dfs("-cat", "/log").splitlines()
    stored = set(dfs("-ls", "-C", "/d").splitlines())
    assert len(log) == len(set(log))
    assert set(log) <= {contents(name) for _, places in results for name in places}
    for worker, (appended, places) in enumerate(results):
        assert {contents(name) for name in appended} <= set(log)
        for name, allowed in places.items():
            [place] = stored & {f"/d/{name}", f"/d/{name}.moved"} or [None]
            assert place in allowed
            if place:
                assert dfs("-cat", place) == contents(name)
                assert dfs("-stat", "%u", place) == f"u{worker}\n"


def test_a_plain_program_uses_the_file_api(tusk, dfs):
    dfs("-put", write("a", "10\r\n-3\n"), write("b", "7"), "/")
    tusk("run", ROOT / "examples/hdfs_sort.cpp", "hdfs:///a", "hdfs:///b", "hdfs:///out/sorted")
    assert dfs("-cat", "/out/sorted") == lines([-3, 7, 10]).decode()
