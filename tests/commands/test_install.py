"""The installed tree, once it has been moved, and the library in other people's projects."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, Tusk, needs_cluster, write

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(mine CXX)
{}
add_executable(count word_count.cpp)
target_link_libraries(count PRIVATE tusk::tusk)
"""
FETCH = f"""include(FetchContent)
FetchContent_Declare(tusk GIT_REPOSITORY file://{ROOT} GIT_TAG HEAD)
FetchContent_MakeAvailable(tusk)"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


def build_and_count(tusk, finding, *options):
    write("CMakeLists.txt", PROJECT.format(finding))
    shutil.copy(ROOT / "examples/word_count.cpp", ".")
    subprocess.run(["cmake", "-B", "build", "-G", "Ninja", *options], check=True)
    subprocess.run(["cmake", "--build", "build", "--parallel", str(os.cpu_count())], check=True)
    return Tusk("build/count", tusk.environment)("--on=local", "-", "-", stdin=b"b a b")


def test_the_command_compiles_and_runs_a_job(tusk, prefix):
    job = prefix / "share/doc/tusk/examples/word_count.cpp"
    assert (
        Tusk(prefix / "bin/tusk", tusk.environment)("run", job, "-", "-", stdin=b"a") == b"a\t1\n"
    )


def test_the_command_brings_its_own_runtime(prefix):
    loaded = subprocess.check_output(["ldd", prefix / "bin/tusk"], text=True)
    assert f"libstdc++.so.6 => {prefix}/" in loaded


def test_find_package(tusk, prefix):
    found = build_and_count(
        tusk, "find_package(tusk 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    assert found == b"a\t1\nb\t2\n"


@needs_cluster
def test_a_program_of_ones_own_runs_on_yarn(cluster, prefix):
    build_and_count(cluster, "find_package(tusk REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
    cluster("hdfs", "dfs", "-put", "-f", "-", "/own", stdin=b"b a b")
    result = Tusk("build/count", cluster.environment).run("hdfs:///own", "-")
    assert "Submitted application" in result.stderr
    assert result.stdout == b"a\t1\nb\t2\n"


@pytest.mark.skipif("TUSK_TEST_SLOW" not in os.environ, reason="it builds the library again")
def test_fetch_content(tusk):
    assert build_and_count(tusk, FETCH) == b"a\t1\nb\t2\n"
    assert not Path("build/_deps/tusk-build/tusk").exists()


def test_the_man_page_has_every_commands_options(prefix):
    page = (prefix / "share/man/man1/tusk.1").read_text().replace("\\-", "-")
    for part in (".SS wordcount", "--top N", ".SS serve", "--thrift-port", ".SS env"):
        assert part in page


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("s", "sort serve"),
        ("sort --re", "--reverse --reducers"),
        ("sort --type ''", "text int float"),
        ("hbase sh", "shell"),
        ("sort in", ""),
    ],
)
def test_completion(prefix, line, choices):
    script = f""". {prefix}/share/bash-completion/completions/tusk
        COMP_WORDS=({prefix}/bin/tusk {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _tusk "$COMP_WORDS" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == choices
