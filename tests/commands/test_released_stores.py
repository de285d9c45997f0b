"""What each release stored must open whole. A fixture in tests/stores is never changed."""

import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

STORES = ROOT / "tests/stores"


@pytest.mark.parametrize("archive", sorted(STORES.glob("*.tar.gz")), ids=lambda path: path.name)
def test_a_released_store_opens_whole_and_can_be_changed(tusk, archive):
    home = Path(tusk.environment["TUSK_HOME"])
    home.mkdir()
    subprocess.run(["tar", "xzf", archive, "--no-same-owner", "-C", home], check=True)
    settings = {"TZ": "UTC", "HADOOP_USER_NAME": "later"}
    result = tusk.shell(f"PATH=$PATH:{BUILD}; . {STORES}/read.sh", env=settings)
    assert result.returncode == 0, result.stderr
    assert result.stdout == (STORES / archive.name.replace(".tar.gz", ".txt")).read_bytes()

    script = b"major_compact 'loaded'; incr 'loaded', 'counter', 'f:n'; count 'loaded'"
    output = tusk("hbase", "shell", "-n", stdin=script)
    assert b"COUNTER VALUE = 42" in output
    assert b"3001 row(s)" in output
    tusk("hdfs", "dfs", "-appendToFile", "-", "/data/empty", stdin=b"new")
    assert tusk("hdfs", "dfs", "-cat", "/data/empty") == b"new"
