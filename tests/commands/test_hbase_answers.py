"""Replays what HBase's own shell said to tests/hbase/shell_commands.txt."""

import json
import os
import re
import subprocess

import pytest
from conftest import HADOOP_ENVIRONMENT, ROOT, needs_cluster

FOLDER = ROOT / "tests/hbase"
ANSWERS = FOLDER / "shell_answers.json"
COMMANDS = (FOLDER / "shell_commands.txt").read_text().splitlines()[1:]
SCRIPT = "".join(f'puts "\\n@@"\n{command}\n' for command in COMMANDS).encode()


def answers_in(output):
    """Without prompts, today's times, and the words of errors, where HBase's have stack traces."""
    text = re.sub(r"Took \d+\.\d{4} seconds\n?|hbase:\d+:0> .*\n", "", output.decode())
    text = re.sub(r"20[2-9]\d-[-\dT:.]+( [\d:]+ \+0000)?", "NOW", text)
    text = re.sub(r"(?s)\nERROR: .*?\nFor usage try [^\n]*\n", "ERROR", text)
    answers = (answer.rstrip("\n").splitlines() for answer in text.split("\n@@\n")[1:])
    return [[command, *answer] for command, answer in zip(COMMANDS, answers, strict=True)]


@needs_cluster
@pytest.mark.hbase
@pytest.mark.usefixtures("hbase")
def test_record_the_real_shells_answers():
    environment = os.environ | HADOOP_ENVIRONMENT | {"HADOOP_ROOT_LOGGER": "OFF"}
    result = subprocess.run(["hbase", "shell"], input=SCRIPT, env=environment, capture_output=True)
    answers = answers_in(result.stdout)
    assert sum("ERROR" not in answer for answer in answers) >= 100
    rows = (json.dumps(answer, ensure_ascii=False) for answer in answers)
    ANSWERS.write_text("[\n" + ",\n".join(rows) + "\n]\n")


ON_HBASE = pytest.param("hbase", marks=[needs_cluster, pytest.mark.hbase, pytest.mark.quick])


@pytest.mark.parametrize("store", ["tusk", ON_HBASE])
def test_the_shell_gives_hbases_answers(store, request):
    output = request.getfixturevalue(store)("hbase", "shell", stdin=SCRIPT, env={"TZ": "UTC"})
    recorded = json.loads(ANSWERS.read_text())
    assert [(a, b) for a, b in zip(answers_in(output), recorded, strict=True) if a != b] == []
