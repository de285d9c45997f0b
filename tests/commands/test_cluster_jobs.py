"""Jobs on the real YARN of scripts/cluster, beside the same jobs run here."""

import gzip
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import CLUSTER_STATE, ROOT, files, lines, ncdc, needs_cluster, wait_until, write

pytestmark = needs_cluster
EXAMPLES = ROOT / "examples"
SEVERAL_TASKS = [
    "-Dtusk.yarn.task-size=600K",
    "-Dmapreduce.input.fileinputformat.split.maxsize=40K",
]
STREAMING = (
    "mapred streaming -Dmapreduce.job.reduces=N -files twice.py -input /in/words -output OUT"
)
JOBS = {
    "wordcount": "wordcount hdfs:///in/words OUT",
    "top": "wordcount --top 5 --encoding latin1 hdfs:///in/words OUT",
    "dedup": "dedup hdfs:///in/numbers OUT",
    "rank": "sort --type int --rank hdfs:///in/numbers OUT",
    "maxtemp": "maxtemp --compress zstd hdfs:///in/weather OUT",
    "join": "query R=hdfs:///in/r S=hdfs:///in/s.csv join:R0=id res:R1,name --out OUT",
    "join-groupby": "query R=hdfs:///in/r S=hdfs:///in/s.csv join:R0=id groupby:name res:avg(R1) "
    "--algorithm hash --out OUT",
    "distinct": "query R=hdfs:///in/r select:R1,gt,5 distinct:R0 --out OUT",
    "word_count": f"run {EXAMPLES}/word_count.cpp hdfs:///in/words OUT",
    "inverted_index": f"run {EXAMPLES}/inverted_index.cpp hdfs:///in/documents OUT",
    "secondary_sort": f"run {EXAMPLES}/secondary_sort.cpp hdfs:///in/pairs OUT",
    "grandparents": f"run {EXAMPLES}/grandparents.cpp hdfs:///in/links OUT",
    "pagerank": f"run {EXAMPLES}/pagerank.cpp --iterations 1 hdfs:///in/links OUT",
    "json_count": f"run {EXAMPLES}/json_count.cpp hdfs:///in/json OUT",
    "streaming": f"{STREAMING} -mapper twice.py -reducer uniq",
    "grep": "hadoop jar hadoop-examples.jar grep -Dmapreduce.job.reduces=N /in/words OUT w1[0-9]",
}


@pytest.fixture
def yarn(cluster):
    rng = random.Random(1)

    def words(count):
        return " ".join(f"w{rng.randrange(500)}" for _ in range(count))

    write("in/words", lines(words(8) for _ in range(3000)))
    write("in/numbers", lines(rng.randrange(-5000, 5000) for _ in range(20_000)))
    for year in (1901, 1902):
        write(
            f"in/weather/{year}.gz",
            gzip.compress(lines(ncdc(year, t) for t in range(-9, year - 1900))),
        )
    write("in/r", lines(f"{rng.randrange(300)}|{rng.randrange(99)}.5|" for _ in range(10_000)))
    write("in/s.csv", lines(["id,name", *(f'{n},"{words(1)}, x"' for n in range(200))]))
    write("in/documents", lines(f"{n}\t{words(20)}" for n in range(1000)))
    write("in/pairs", lines(f"s{rng.randrange(20)}\t{rng.randrange(99)}" for _ in range(500)))
    write("in/links", lines(f"p{rng.randrange(40)}\tp{rng.randrange(40)}" for _ in range(60)))
    write("in/json", lines(f'{{"type": "{words(1)}"}}' for _ in range(500)))
    write("twice.py", "#!/usr/bin/python3\nimport sys\nfor x in sys.stdin: print(2 * x[:3])\n")
    cluster("hdfs", "dfs", "-rm", "-r", "-f", "/in", "/out")
    cluster("hdfs", "dfs", "-put", "in", "/")
    cluster.environment["LDLIBS"] = "-lsimdjson"
    return cluster


def run_job(yarn, name, reducers, runner):
    """Returns the output's files, and the counters that do not depend on the runner."""
    command = JOBS[name].replace("OUT", f"hdfs:///out/{runner}").replace("=N", f"={reducers}")
    words = command.split()
    at = {"mapred": 2, "hadoop": 4}.get(words[0], 0)
    words[at or len(words) : at] = [f"-Dmapreduce.framework.name={runner}", *SEVERAL_TASKS]
    result = yarn.run(*words, *([] if at else ["--reducers", reducers]))
    assert result.returncode == 0, result.stderr
    assert ("Submitted application application_" in result.stderr) == (runner == "yarn")
    yarn("hdfs", "dfs", "-get", f"/out/{runner}", runner)
    return files(runner), re.findall(r"(?:Map input|Reduce output) records=\d+", result.stderr)


def case(name, reducers):
    is_quick = (name, reducers) in [("rank", 3), ("streaming", 1)]
    return pytest.param(name, reducers, marks=[pytest.mark.quick] * is_quick)


@pytest.mark.parametrize(("name", "reducers"), [case(name, n) for name in JOBS for n in (1, 3)])
def test_gives_the_local_result(yarn, name, reducers):
    assert run_job(yarn, name, reducers, "yarn") == run_job(yarn, name, reducers, "local")
    assert b".scratch" not in yarn("hdfs", "dfs", "-ls", ".tusk")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_prints_a_map_only_result_and_what_it_skipped(yarn, encoding):
    yarn("hdfs", "dfs", "-put", "-", "/in/wide", stdin="é|1\nb|x\nc|3\n".encode(encoding))
    result = yarn.run("query", "R=hdfs:///in/wide", "select:R1,gt,0", "res:R0", "--skip-bad")
    assert result.stdout == "é\nc\n".encode()
    assert "/in/wide:2: 'x' in R1" in result.stderr


def test_a_failed_task_tells_its_own_error_and_leaves_nothing(yarn):
    errors = yarn.fails("sort", "--type", "int", "hdfs:///in/words", "hdfs:///out/sorted")
    assert "/in/words:1: not an integer" in errors
    assert yarn("hdfs", "dfs", "-ls", "/out") == b""


def test_a_killed_task_is_run_again(yarn):
    first_attempt_dies = "case $mapreduce_task_attempt_id in *_0) kill -9 $PPID ;; esac"
    write("dies.sh", f'#!/bin/sh\nread -r line\necho "$line"\n{first_attempt_dies}\ncat\n')
    attempts = [f"-Dmapreduce.{stage}.maxattempts=2" for stage in ("map", "reduce")]
    job = ["-files", "dies.sh", "-input", "/in/pairs", "-mapper", "dies.sh", "-reducer", "dies.sh"]
    result = yarn.run(
        "mapred", "streaming", *attempts, "-Dmapreduce.job.maps=1", *job, "-output", "/out/x"
    )
    assert result.returncode == 0
    assert result.stderr.count("did not finish") == 2, result.stderr
    expected = sorted(Path("in/pairs").read_text().splitlines())
    assert sorted(yarn("hdfs", "dfs", "-cat", "/out/x/*").decode().splitlines()) == expected
    assert yarn("hdfs", "dfs", "-ls", "-C", "/out/x") == b"/out/x/_SUCCESS\n/out/x/part-00000\n"


def test_an_interrupt_kills_the_application(yarn):
    job = [
        "mapred",
        "streaming",
        "-input",
        "/in/pairs",
        "-output",
        "/out/x",
        "-mapper",
        "sleep 600",
    ]
    # A test that runs in the background inherits SIGINT as ignored.
    with yarn.start(
        *job, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        application = re.search(
            rb"application_\S+", next(x for x in process.stderr if b"Submitted" in x)
        )[0]
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == -signal.SIGINT
    log = CLUSTER_STATE / "resourcemanager.log"
    wait_until(
        lambda: application + b" State change from FINAL_SAVING to KILLED" in log.read_bytes()
    )
    assert yarn("hdfs", "dfs", "-ls", "/out") == b""


@pytest.mark.quick
def test_what_is_shipped_runs_in_an_empty_root(yarn):
    if not yarn.run("hdfs", "dfs", "-ls", "-d", ".tusk/runtime-*").stdout:
        yarn("dedup", "hdfs:///in/pairs", "-")
    runtime = yarn("hdfs", "dfs", "-ls", "-C", "-t", ".tusk").decode().split()[0]
    yarn("hdfs", "dfs", "-get", runtime, "root")
    Path("root/loader").chmod(0o700)
    chroot = [
        shutil.which("chroot", path="/usr/sbin:/usr/bin"),
        "root",
        "/loader",
        "--library-path",
        "/",
    ]
    result = subprocess.run(
        [
            *["unshare", "--map-root-user"] * (os.geteuid() != 0),
            *chroot,
            "/tusk",
            "wordcount",
            "-",
            "-",
        ],
        input="b a b".encode("utf-16"),
        env={"GCONV_PATH": "/"},
        capture_output=True,
    )
    assert result.stdout == b"a\t1\nb\t2\n", result.stderr
