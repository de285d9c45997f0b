"""Compares `hdfs dfs` with Hadoop's, whose answers are recorded in tests/hadoop/.

`scripts/test --cluster` records them again from a real HDFS.
"""

import bz2
import gzip
import json
import os
import re
import shlex
from pathlib import Path

import pytest
from conftest import (
    HADOOP,
    HADOOP_ENVIRONMENT,
    cluster_address,
    lines,
    needs_cluster,
    run_on_hdfs,
    write,
)

ANSWERS = HADOOP / "dfs_answers.json"
COMMANDS = [
    line
    for line in (HADOOP / "dfs_commands.txt").read_text().splitlines()
    if line and not line.startswith("#")
]


def make_local_files():
    for name in ("tree/a.txt", "tree/.hidden", "tree/sub/b.txt", "moved.txt", "moved-tree/c"):
        write(name, name + "\n")
    write("one.txt", "one\n")
    write("two.txt", "two\nlines\n")
    write("empty", "")
    write("big.txt", lines(range(1000, 1307)))
    write("text.gz", gzip.compress(b"from gzip\n", mtime=0))
    write("text.bz2", bz2.compress(b"from bzip2\n"))


def local_files():
    paths = sorted(path for path in Path().rglob("*") if path.is_file())
    return {str(p): p.read_text() for p in paths if p.suffix not in (".crc", ".gz", ".bz2")}


def comparable(status, out, err):
    """Leaves out today's date, this folder's name, and the manual that follows a usage error."""

    def tidy(text):
        text = re.sub(r"20[2-9]\d-\d\d-\d\d \d\d:\d\d", "NOW", text)
        return text.replace(os.getcwd(), "HERE")

    err = re.sub(
        r"Usage: hadoop fs \[generic options\]\n.*?(?=^Usage|\Z)", "", err, flags=re.S | re.M
    )
    # Java reads a local folder in no fixed order.
    return [status, tidy(out), sorted(tidy(err).splitlines())]


@needs_cluster
def test_record_the_answers_of_a_real_hdfs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_local_files()
    address = cluster_address()
    run_on_hdfs([["-rm", "-r", "-f", "/*"]])
    replies = run_on_hdfs(shlex.split(line.replace("localhost:9000", address)) for line in COMMANDS)
    answers = []
    for command, (status, *texts) in zip(COMMANDS, replies, strict=True):
        out, err = (text.decode().replace(address, "localhost:9000") for text in texts)
        answers.append([command, *comparable(status, out, err)])
    rows = (json.dumps(row, ensure_ascii=False) for row in [*answers, local_files()])
    ANSWERS.write_text("[\n" + ",\n".join(rows) + "\n]\n")


def test_every_command_answers_as_hadoop_does(tusk):
    compare_with_answers(tusk, "hdfs://localhost:9000")


@needs_cluster
@pytest.mark.parametrize("scheme", [pytest.param("hdfs", marks=pytest.mark.quick), "webhdfs"])
def test_every_command_answers_so_on_a_real_hdfs(cluster, scheme):
    cluster("hdfs", "dfs", "-rm", "-r", "-f", "/*")
    compare_with_answers(cluster, f"{scheme}://{cluster_address()}")


def compare_with_answers(tusk, root):
    make_local_files()
    *answers, files_afterwards = json.loads(ANSWERS.read_text())
    assert [command for command, *_ in answers] == COMMANDS, "run scripts/test --cluster"
    differences = []
    for command, *expected in answers:
        words = shlex.split(command.replace("hdfs://localhost:9000", root))
        if root.startswith("webhdfs"):
            words = ["-fs", root, *words]
        result = tusk.run("hdfs", "dfs", *words, stdin=b"piped\n", env=HADOOP_ENVIRONMENT)
        texts = (result.stdout.decode(), result.stderr)
        actual = comparable(
            result.returncode, *(t.replace(root, "hdfs://localhost:9000") for t in texts)
        )
        if actual != expected:
            differences.append(f"{command}\n  Hadoop: {expected}\n  tusk:   {actual}")
    assert not differences, "\n".join(differences)
    assert local_files() == files_afterwards
