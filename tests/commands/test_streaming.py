"""Streaming, where tusk goes beyond Hadoop or must hold up under strain."""

import io
import os
import random
import shlex
import signal
import tarfile
import zipfile
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import files, lines, wait_until, write

MAPRED = "org.apache.hadoop.mapred"
COMPARATOR = f"-Dmapreduce.job.output.key.comparator.class={MAPRED}.lib.KeyFieldBasedComparator"


def command(options, source="in", output="out"):
    paths = [
        "-input",
        f"file://{Path(source).resolve()}",
        "-output",
        f"file://{Path.cwd()}/{output}",
    ]
    return ["mapred", "streaming", *shlex.split(options), *paths]


@pytest.fixture
def stream(tusk):
    """Runs a job on the local file `in`, and returns all of its parts."""
    write("in", "b\t2\na\t1\n")
    outputs = (f"out{n}" for n in range(1000))

    def run(options, **paths):
        output = next(outputs)
        tusk(*command(options, output=output, **paths))
        return b"".join(files(output).values())

    def fails(options, status=1):
        message = tusk.fails(*command(options), status=status)
        assert not Path("out").exists()
        return message

    run.fails = fails
    return run


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except FileNotFoundError, ProcessLookupError:
        return False


def test_a_failure_shows_the_command_its_input_and_its_last_errors(stream):
    write("m.py", "import sys\nprint(*range(99), sep='\\n', file=sys.stderr)\nint('\\x1b')\n")
    report = stream.fails("-Dmapreduce.job.maps=1 -files m.py -mapper 'python3 m.py'")
    report = report[report.index("due to: ") :]
    assert "the mapper subprocess failed with code 1\n  Command: python3 m.py\n" in report
    assert f"  Input: file:{Path.cwd()}/in, 8 bytes from byte 0;" in report
    assert "\n    98\n    Traceback" in report
    assert "\n    50\n" not in report
    assert "ValueError" in report
    assert "Likely cause" not in report


@pytest.mark.parametrize(
    ("script", "options", "cause"),
    [
        ("#!/usr/bin/env python3\r\n", "-files m.py -mapper m.py", "Windows line ends (CRLF)"),
        ("#!/bin/sh\r\ncat\r\n", "-files m.py -reducer m.py", "Windows line ends (CRLF)"),
        ("cat\r\n", "-files m.py -mapper 'sh m.py'", "Windows line ends (CRLF)"),
        ("\ufeff#!/usr/bin/python3\nprint(1)\n", "-files m.py -mapper m.py", "byte-order mark"),
        ("print(1)\n", "-files m.py -mapper m.py", "does not start with a #! line"),
        ("#!/usr/bin/env python0\n", "-files m.py -mapper m.py", "interpreter 'python0'"),
        ("#!/opt/python0 -u\n", "-files m.py -combiner m.py", "interpreter '/opt/python0'"),
        ("", "-mapper 'python3 m.py'", "'m.py' was not shipped to the tasks; add -files 'm.py'"),
        ("", "-mapper cat -reducer m.py", "cannot run the reducer 'm.py': 'm.py' was not shipped"),
        ("open('in')", "-files m.py -mapper 'python3 m.py'", "'in' was not shipped"),
        ("import helper", "-files m.py -mapper 'python3 m.py'", "'helper.py' was not shipped"),
        ("", "-files lib/x.py -mapper lib/x.py", "finds the shipped 'lib/x.py' as 'x.py'"),
        ("", "-mapper 'cat | sort'", "no shell reads the command"),
        ("", "-mapper absent", "neither shipped with -files nor on the PATH"),
        ("kill -SEGV $$", "-files m.py -mapper 'sh m.py'", "killed by signal 11"),
    ],
)
def test_the_usual_causes_are_named(stream, script, options, cause):
    for name in ("m.py", "helper.py", "lib/x.py"):
        write(name, script)
    assert cause in stream.fails(options)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-mapper com.example.MyMapper", "does not run Java"),
        (f"-reducer {MAPRED}.lib.LongSumReducer", "does not run Java"),
        ("-io typedbytes", "-io 'typedbytes'"),
        ("-inputreader StreamXmlRecordReader", "-inputreader"),
        ("-inputformat com.example.In", "com.example.In"),
        ("-outputformat com.example.Out", "com.example.Out"),
        ("-D stream.reduce.output=keyonlytext", "stream.reduce.output"),
        ("-D mapred.output.value.groupfn.class=Mine", "group.comparator.class"),
        ("-D mapred.output.key.comparator.class=Mine", "'Mine'"),
        (f"{COMPARATOR} -D mapred.text.key.comparator.options=-k1,1g", "'-k1,1g'"),
        (f"{COMPARATOR} -D mapred.text.key.comparator.options=-rn", "'-rn'"),
        ("-D mapred.output.compress=true -D mapred.output.compression.codec=Lzo", "'Lzo'"),
        ("-files in,lib/in", "another file is shipped as 'in'"),
        ("-files in#../x", "no plain name"),
        ("-mapper cat -D a=b", "must come before all the others"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(stream, options, name):
    write("lib/in", "")
    message = stream.fails(options)
    assert name in message
    assert "Running job" not in message


def test_stock_classes_have_their_newer_names_too(stream):
    new = "org.apache.hadoop.mapreduce"
    options = f"-mapper {new}.Mapper -reducer {new}.Reducer"
    assert (
        stream(f"{options} -inputformat {new}.lib.input.KeyValueTextInputFormat") == b"a\t1\nb\t2\n"
    )


def test_no_pipe_deadlocks(stream):
    data = lines(f"{n:07}\tx" for n in range(400_000))
    write("in", data)
    # Each of these fills one pipe while it ignores another.
    write("talks.sh", "seq 200000 | sed s/^/reporter:status:/ >&2; seq 200000; cat >/dev/null")
    write("hoards.py", "import sys; sys.stdout.write(sys.stdin.read())")
    assert stream("-files talks.sh -mapper talks.sh -reducer 'wc -l'") == b"400000\t\n"
    assert stream("-files hoards.py -mapper 'python3 hoards.py' -reducer cat") == data


def test_tasks_run_side_by_side(stream):
    # Each waits until two others of its stage have started.
    here = Path.cwd()
    started = f"{here}/$mapreduce_task_ismap"
    write(
        "meet.sh",
        f"touch {started}$mapreduce_task_partition\n"
        f"until [ $(ls {started}* | wc -l) = 3 ]; do sleep 0.01; done; cat",
    )
    write("in", "a\nb\nc\n")
    options = "-Dtusk.threads=3 -Dmapreduce.job.maps=3 -Dmapreduce.task.timeout=20000"
    output = stream(f"{options} -files meet.sh -mapper meet.sh -reducer meet.sh -numReduceTasks 3")
    assert sorted(output.split()) == [b"a", b"b", b"c"]


@pytest.mark.parametrize("ending", ["success", "failure", "timeout", signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(tusk, cache, ending):
    write("in", "a\n")
    last = {"success": "true", "failure": "false"}.get(ending, "sleep 600")
    here = Path.cwd()
    write("m.sh", f"sleep 600 >/dev/null &\necho $$ $! >{here}/p; mv {here}/p {here}/pids\n{last}")
    timeout = 300 if ending == "timeout" else 0
    options = f"-Dmapreduce.job.maps=1 -Dmapred.task.timeout={timeout} -files m.sh -mapper m.sh"
    with tusk.start(*command(options)) as job:
        wait_until(Path("pids").exists)
        if isinstance(ending, signal.Signals):
            job.send_signal(ending)
        _, errors = job.communicate(timeout=30)
    assert (job.returncode == 0) == Path("out").exists() == (ending == "success")
    assert (b"timed out" in errors) == (ending == "timeout")
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))
    tusk(*command("-mapper cat", output="next"))
    assert not list(cache.glob("tusk-scratch-*"))


@pytest.mark.parametrize("stage", ["-mapper", "-mapper cat -numReduceTasks 2 -reducer"])
def test_one_failure_stops_the_other_tasks(stream, stage):
    write("s.sh", "[ $mapreduce_task_partition = 0 ] && sleep 600")
    assert "failed with code 1" in stream.fails(f"-Dtusk.threads=2 -files s.sh {stage} s.sh")


def test_slow_progress_is_no_timeout(stream):
    write("in", "1\n" * 8)
    write("m.sh", "while read -r line; do sleep 0.2; done")
    assert stream("-Dmapred.task.timeout=1200 -Dmapred.map.tasks=1 -files m.sh -mapper m.sh") == b""


def test_an_endless_line_is_refused(stream):
    assert "a line longer than 1 MiB" in stream.fails("-Dtusk.memory=16M -mapper 'cat /dev/zero'")


def test_a_trace_keeps_each_stage(stream):
    options = "-Dtusk.trace=t -Dmapred.map.tasks=1 -mapper 'sh -c \"echo e >&2; cat\"' -reducer tac"
    stream(options.replace("tasks=1", "tasks=4"))
    stream(options)
    assert files("t") == {
        "mapper-00000.in": b"b\t2\na\t1\n",
        "mapper-00000.out": b"b\t2\na\t1\n",
        "mapper-00000.err": b"e\n",
        "reducer-00000.in": b"a\t1\nb\t2\n",
        "reducer-00000.out": b"b\t2\na\t1\n",
        "reducer-00000.err": b"",
    }
    write("t/mine", "")
    assert "no trace" in stream.fails(options)
    assert len(files("t")) == 7


@pytest.mark.parametrize("seed", range(8))
def test_order_agrees_with_a_model_whatever_the_threads_and_memory(stream, seed):
    rng = random.Random(seed)
    numbers = ["-10.5", "-2", "-0.25", "0", "-0", "00.5", "0.50", "3", "12", "12.01", "9" * 30]
    words = ["a", "ab", "b", "\0", "\1", "a\0", "é"]
    rows = [(rng.choice(numbers), rng.choice(words), rng.choice(words)) for _ in range(20_000)]
    write("in", lines("\t".join(row) for row in rows))
    options = f"-Dtusk.threads={seed % 3 + 1} -Dtusk.memory={rng.choice(['256K', '1G'])}"
    options += f" -Dmapred.map.tasks={rng.randint(1, 5)} -Dstream.num.map.output.key.fields=2"
    if seed % 2:
        options += " -Dtusk.sort.values=true"
        rows.sort(key=lambda row: row[2])
    rows.sort(key=lambda row: "\t".join(row[:2]))
    if seed % 4 >= 2:
        options += f" {COMPARATOR} '-Dmapreduce.partition.keycomparator.options=-k2,2r -k1n'"
        rows.sort(key=lambda row: Decimal(row[0]))
        rows.sort(key=lambda row: row[1], reverse=True)
    options += " -mapper cat -reducer cat" + (" -combiner cat" if seed >= 6 else "")
    assert stream(options) == lines("\t".join(row) for row in rows)


def test_keys_that_the_comparator_finds_equal_are_in_byte_order(stream):
    write("in", "b 1\nc 2\na 1\n")
    options = "'-Dmap.output.key.field.separator= ' -Dmapred.text.key.comparator.options=-k2nr"
    assert stream(f"{COMPARATOR} {options} -mapper cat -reducer cat") == b"c 2\t\na 1\t\nb 1\t\n"


def test_aggregates_neither_overflow_nor_drift(stream):
    write("in", "DoubleValueSum:x\t0.1\n" * 100_000)
    assert stream("-mapper cat -reducer aggregate") == b"x\t10000.0\n"
    write("in", f"LongValueSum:x\t{2**62}\n" * 2)
    assert "'LongValueSum:x': the sum has overflowed" in stream.fails(
        "-mapper cat -reducer aggregate"
    )
    write("in", "Sum:x\t1\n")
    assert "it must be TYPE:ID" in stream.fails("-mapper cat -reducer aggregate")


def test_n_lines_keeps_a_first_line_that_is_empty_once(stream):
    write("in", "\na\nb")
    options = f"-inputformat {MAPRED}.lib.NLineInputFormat -mapper cat"
    assert stream(options) == b"0\t\n1\ta\n3\tb\n"


def test_standalone_tasks_find_the_launch_folder(tusk):
    write("in", "a\n")
    write("words", "from here\n")
    write("lib/other", "shipped\n")
    write("m.sh", "#!/bin/sh\ncat words other; true")
    for name, shipping, expected in [
        ("o1", [], b""),
        ("o2", ["-files", "lib/other,m.sh"], b"shipped\t\n"),
    ]:
        paths = ["-input", "in", "-output", name]
        tusk("mapred", "streaming", "-fs", "local", *shipping, *paths, "-mapper", "m.sh")
        assert files(name)["part-00000"] == b"from here\t\n" + expected
    assert not Path("other").exists()


def test_a_task_can_use_the_store_and_add_to_the_output(tusk):
    write("in", "a\n")
    write("m.sh", 'hadoop fs -cat $map_input_file | hdfs dfs -put - "$mapred_work_output_dir/side"')
    home = {"TUSK_HOME": "relative home"}
    tusk("hdfs", "dfs", "-put", "in", "in", env=home)
    job = "-Dmapred.map.tasks=1 -files m.sh -input in -output out -mapper m.sh"
    tusk("mapred", "streaming", *job.split(), env=home)
    assert tusk("hdfs", "dfs", "-cat", "out/side", env=home) == b"a\n"


def test_an_archive_stays_in_its_folder(stream):
    with zipfile.ZipFile("names.zip", "w") as archive:
        archive.writestr("中文 name.txt", "found\n")
    assert (
        stream("-Dmapred.map.tasks=1 -archives names.zip#z -mapper \"cat 'z/中文 name.txt'\"")
        == b"found\t\n"
    )

    with zipfile.ZipFile("up.zip", "w") as archive:
        archive.writestr("../../../escaped", "")
    with tarfile.open("link.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, os.getcwd()
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("link/escaped"), io.BytesIO())
    write("cut.zip", Path("names.zip").read_bytes()[:40])
    for name in ("up.zip", "link.tar", "cut.zip"):
        assert f"cannot unpack {name}" in stream.fails(f"-archives {name} -mapper cat", status=5)
    assert not list(Path().resolve().parent.rglob("escaped"))


def test_no_message_holds_a_value_from_the_command_line(tusk):
    write("in", "a\n")
    for mapper in ("cat", "false"):
        options = f"-D key=hunter2 -cmdenv 'KEY=hunter2 hunter2' -verbose -mapper {mapper}"
        result = tusk.run(*command(options, output=mapper))
        assert "Running job" in result.stderr
        assert "hunter2" not in result.stderr + result.stdout.decode()
