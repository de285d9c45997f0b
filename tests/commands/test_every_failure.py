"""Fails each call on a file in turn. The old data or the new must be whole, and stay usable."""

import itertools
import re
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, lines, write

IMPORT = "import --quiet {} table:t --columns KEY,f:v"
CASES = {
    "job": ("sort --quiet --threads 1 --overwrite {} data/out", "sort --quiet data/out -"),
    "job-in-store": ("sort --quiet --overwrite {} hdfs:///out", "sort --quiet hdfs:///out -"),
    "put": ("hdfs dfs -put -f {} /file", "hdfs dfs -cat /file"),
    "append": ("hdfs dfs -appendToFile {} /file", "hdfs dfs -cat /file"),
    "import": (IMPORT, "export --quiet table:t -"),
    "import-overwrite": (f"{IMPORT} --overwrite", "export --quiet table:t -"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_failure_at_each_call(tusk, case):
    change, read = CASES[case]
    write("old.csv", lines(f"{i:05},old" for i in range(0, 2000, 2)))
    write("new.csv", lines(f"{i:05},new" for i in range(0, 2000, 3)))
    Path("data").mkdir()
    tusk.environment["TUSK_HOME"] = "data/home"
    tusk(*change.format("old.csv").split())
    old = tusk(*read.split())
    shutil.copytree("data", "before")
    command = change.format("new.csv").split()
    tusk(*command)
    new = tusk(*read.split())
    assert new != old

    failures = 0
    for call in itertools.count(1):
        shutil.rmtree("data")
        shutil.copytree("before", "data")
        fault = {"LD_PRELOAD": str(BUILD / "libfaults.so"), "FAULT_AT_CALL": str(call)}
        result = tusk.run(*command, env=fault)
        if "fault in" not in result.stderr:
            break
        story = f"call {call}: {result.stderr}"
        found = tusk(*read.split())
        assert result.returncode in (0, 1), story
        assert found == new or (result.returncode == 1 and found == old), story
        if result.returncode == 1:
            failures += 1
            assert re.search("Input/output error|disk is full, or has failed", result.stderr), story
        if found == old:
            tusk(*command)
            assert tusk(*read.split()) == new, story
    assert failures >= 15
