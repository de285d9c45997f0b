"""Compares Streaming and the examples jar with Hadoop's, whose answers are in tests/hadoop/.

`scripts/test --cluster` records them again from a real HDFS and YARN.
"""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

from conftest import (
    HADOOP,
    HADOOP_ENVIRONMENT,
    cluster_address,
    lines,
    needs_cluster,
    run_on_hdfs,
    write,
)
from job_files import make_inputs, make_programs

ANSWERS = HADOOP / "job_answers.json"
JOBS = dict(
    line.split(maxsplit=1)
    for line in re.sub(r"\\\n *", "", (HADOOP / "job_commands.txt").read_text()).splitlines()
    if line and not line.startswith("#")
)
PRELUDE = """
STREAMING=$JARS/hadoop-streaming-3.4.2.jar EXAMPLES=$JARS/hadoop-mapreduce-examples-3.4.2.jar
MAPRED=org.apache.hadoop.mapred LIB=org.apache.hadoop.mapreduce.lib
CODEC=org.apache.hadoop.io.compress
stream() { hadoop jar $STREAMING "$@" -output $OUT; }
examples() { hadoop jar $EXAMPLES "$@" $OUT; }
keep() { hdfs dfs -mkdir -p $OUT && hdfs dfs -put - $OUT/answer; }
"""
PUT = "hdfs dfs -mkdir -p /user/hadoop && hdfs dfs -put in / && hdfs dfs -put in/one.txt mine.txt"
COUNTERS = "Map (?:in|out)put records|Reduce output records|CHECKSUM|Two words|Unended|Malf.*|Not.*"
# What tusk says of a failure is longer, and starts in the same way.
LINES = [
    r"Running job: job_(?=\d+_\d{4})",
    r" map 100% reduce 100%",
    r"completed successfully",
    r"Output directory: \S+",
    r"Error [Ll]aunching job.*",
    r"Output directory \S+ already exists",
    r"Input path does not exist: \S+",
    r"(?m:^(?:Required argument|Found \d+ unexpected|Try -help|Streaming Command|Usage: wordc).*)",
]


def is_encoded(data, name):
    return data.startswith(b"SEQ") or Path(name).suffix != ""


def run_jobs(shell):
    """Returns each job's status, log lines and counters, and then the files that they wrote."""
    assert shell(PUT).returncode == 0
    answers = {}
    for name, command in JOBS.items():
        result = shell(f"{PRELUDE}OUT=/out/{name}\n{command}")
        said = sorted({line for pattern in LINES for line in re.findall(pattern, result.stderr)})
        if result.returncode != 0:
            # Hadoop starts some jobs that tusk can tell will fail.
            said = [line for line in said if not line.startswith(("Running", " map"))]
        counters = re.findall(rf"\t\t((?:{COUNTERS})=.*)", result.stderr)
        counted = result.returncode == 0 and not name.startswith("grep")
        answers[name] = [command, result.returncode, said, sorted(counters) if counted else []]
    assert shell("hdfs dfs -get /out .").returncode == 0
    # docs/streaming.md gives the reason for each file that is left out.
    paths = sorted(path for path in Path("out").rglob("[!.]*") if path.is_file())
    return answers, {str(p): p.read_bytes() for p in paths if p.name != "_partition.lst"}


def as_string(data):
    return data.decode(errors="surrogateescape")


@needs_cluster
def test_record_the_answers_of_a_real_cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_programs()
    make_inputs()
    environment = os.environ | HADOOP_ENVIRONMENT | {"JARS": os.environ["TUSK_CLUSTER_JARS"]}

    def shell(script):
        result = subprocess.run(["bash", "-c", script], env=environment, capture_output=True)
        result.stderr = as_string(result.stderr).replace(cluster_address(), "localhost:9000")
        return result

    shell("hdfs dfs -rm -r -f '/*'")
    assert shell(f"hadoop {HADOOP}/TypedFiles.java file://$PWD/in/typed").returncode == 0
    subprocess.run("rm in/typed/.*.crc", shell=True, check=True)
    answers, files = run_jobs(shell)
    files |= {str(path): path.read_bytes() for path in sorted(Path("in/typed").iterdir())}
    encoded = [name for name, data in files.items() if is_encoded(data, name)]
    printed = run_on_hdfs([["-text", "/" + name] for name in encoded])
    texts = files | {name: out for name, (_, out, _) in zip(encoded, printed, strict=True)}
    address = cluster_address().encode()
    sections = {
        "jobs": answers,
        "texts": {n: as_string(t.replace(address, b"localhost:9000")) for n, t in texts.items()},
        "encoded": {name: base64.b64encode(files[name]).decode() for name in encoded},
    }
    rows = ([kind, *item] for kind, section in sections.items() for item in section.items())
    ANSWERS.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


def recorded(section):
    rows = json.loads(ANSWERS.read_text())
    return {name: value for kind, name, value in rows if kind == section}


def test_every_job_answers_as_hadoop_does(tusk):
    make_programs()
    make_inputs()
    for name, data in recorded("encoded").items():
        if name.startswith("in/"):
            write(name, base64.b64decode(data))
    environment = HADOOP_ENVIRONMENT | {"JARS": "/usr/lib/hadoop-mapreduce"}
    answers, files = run_jobs(lambda script: tusk.shell(script, env=environment))
    assert list(answers) == list(recorded("jobs")), "run scripts/test --cluster"
    for name, (command, status, said, counters) in recorded("jobs").items():
        # tusk may say more.
        answers[name][2] = [line for line in answers[name][2] if line in said]
        assert answers[name] == [command, status, said, counters]
    for name, data in files.items():
        if is_encoded(data, name):
            files[name] = tusk("hadoop", "fs", "-text", "/" + name)
    expected = {name: text for name, text in recorded("texts").items() if name.startswith("out/")}
    assert {name: as_string(data) for name, data in files.items()} == expected


@needs_cluster
def test_hadoop_reads_what_tusk_wrote_in_many_blocks(tusk):
    text = lines(f"{n:07}\t{n * n}" for n in range(150_000))
    write("in", text)
    prefix = "-Dmapreduce.output.fileoutputformat.compress"
    parts = []
    for codec in ("gzip", "bzip2", "deflate", "snappy", "lz4"):
        for kind, compressed in [
            ("Text", "NONE"),
            ("SequenceFile", "NONE"),
            ("SequenceFile", "BLOCK"),
        ]:
            output = Path(f"out{len(parts)}").resolve()
            job = [f"{prefix}=true", f"{prefix}.codec={codec}", f"{prefix}.type={compressed}"]
            job += ["-fs", "local", "-outputformat", f"{kind}OutputFormat"]
            tusk("mapred", "streaming", *job, "-input", "in", "-output", output, "-mapper", "cat")
            parts += output.glob("part-*")
    answers = run_on_hdfs(["-text", f"file://{part}"] for part in parts)
    assert [answer == (0, text, b"") for answer in answers] == [True] * 15


def test_reads_what_hadoop_compressed_or_serialised(tusk):
    texts = recorded("texts")
    for name, data in recorded("encoded").items():
        write(name, base64.b64decode(data))
        assert as_string(tusk("hadoop", "fs", "-fs", "local", "-text", name)) == texts[name], name
