"""Nothing is lost, and memory is bounded, whatever goes wrong."""

import os
import random
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, files, lines, wait_until, write

OLD = {"_SUCCESS": b"", "part-r-00000": b"old\n"}
NEW = {"_SUCCESS": b"", "part-r-00000": b"new\n"}
FAULTS = {"LD_PRELOAD": str(BUILD / "libfaults.so")}


def staged():
    return list(Path().glob(".out.tusk-*"))


def start_and_hold(tusk, *arguments):
    """Starts a sort that has staged its output and is waiting for its standard input."""
    before = set(staged())
    process = tusk.start("sort", "-", *arguments, "out")
    wait_until(lambda: set(staged()) - before)
    return process


@pytest.fixture
def old_output(tusk):
    tusk("sort", "-", "out", stdin=b"old")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    rng = random.Random(1)
    path = tmp_path_factory.mktemp("large") / "in"
    path.write_bytes(lines(rng.getrandbits(60) for _ in range(600_000)))
    return path


def test_an_existing_output_is_refused_before_any_input_is_read(tusk, old_output):
    with tusk.start("sort", "-", "out") as process:
        assert process.wait(timeout=30) == 1
        assert b"--overwrite" in process.stderr.read()
    assert files("out") == OLD


def test_overwrite_replaces_a_jobs_output(tusk, old_output):
    write("out/.part-r-00000.crc", "")
    write("out/part-00007", "")
    os.chmod("out", 0o700)
    tusk("sort", "--overwrite", "-", "out/", stdin=b"new")
    assert files("out") == NEW
    assert os.stat("out").st_mode & 0o777 == 0o700
    assert os.listdir() == ["out"]


def test_overwrite_follows_a_link(tusk, old_output):
    os.symlink("out", "link")
    tusk("sort", "--overwrite", "-", "link", stdin=b"new")
    assert Path("link").is_symlink()
    assert files("out") == NEW


@pytest.mark.parametrize("name", ["notes.txt", ".hidden", "part-1/inner"])
def test_overwrite_spares_a_folder_with_anything_else(tusk, old_output, name):
    write(f"out/{name}", "mine")
    assert "no job wrote" in tusk.fails("sort", "--overwrite", "-", "out")
    assert Path(f"out/{name}").read_text() == "mine"


def test_overwrite_spares_a_file_that_arrives_while_the_job_runs(tusk, old_output):
    with start_and_hold(tusk, "--overwrite") as process:
        write("out/notes.txt", "mine")
        assert b"no job wrote" in process.communicate(b"new")[1]
    assert files("out") == OLD | {"notes.txt": b"mine"}


def test_overwrite_spares_inputs_and_plain_files(tusk, old_output):
    os.symlink("out/part-r-00000", "link")
    for source in ("out", "out/p*", "link", "."):
        assert "holds the input" in tusk.fails("sort", "--overwrite", source, "out")
    assert "not a folder" in tusk.fails("sort", "--overwrite", "out", write("b.txt", "mine"))
    assert files("out") == OLD


def test_a_failed_job_keeps_the_old_output(tusk, old_output):
    tusk.fails("sort", "--type=int", "--overwrite", "-", "out", stdin=b"x")
    assert "Input/output error" in tusk.fails(
        "sort", "--overwrite", "-", "out", stdin=b"new", env=FAULTS | {"FAULT_SYNC": "1"}
    )
    assert files("out") == OLD
    assert os.listdir() == ["out"]


def test_output_is_synced_before_it_is_published(tusk, tmp_path):
    tusk(
        "sort", "-", "out", stdin=b"new", env=FAULTS | {"FAULT_LOG": "log", "TUSK_NO_HISTORY": "1"}
    )
    part, folder, rename, parent = Path("log").read_text().splitlines()
    assert folder.startswith(f"sync {tmp_path}/.out.tusk-")
    assert part == f"{folder}/part-r-00000"
    assert (rename, parent) == (f"rename {tmp_path}/out", f"sync {tmp_path}")


def test_kill_leaves_the_old_output_and_the_next_run_clears_up(tusk, old_output, large):
    with start_and_hold(tusk, "--overwrite", "--memory=1M", "--scratch=scratch") as process:
        process.stdin.write(large.read_bytes())
        process.kill()
    assert files("out") == OLD
    assert len(staged()) == 1
    assert os.listdir("scratch") == []
    assert os.stat("scratch").st_mode & 0o777 == 0o700
    tusk("sort", "--overwrite", "-", "out", stdin=b"new")
    assert files("out") == NEW
    assert staged() == []


@pytest.mark.parametrize(("rename", "survivor"), [(1, OLD), (2, OLD), (3, NEW), (4, NEW)])
def test_a_replacement_without_swapping_is_finished_or_undone(tusk, old_output, rename, survivor):
    faults = FAULTS | {"FAULT_PLAIN_RENAME": "1", "FAULT_DIE_AT_RENAME": str(rename)}
    result = tusk.run("sort", "--overwrite", "-", "out", stdin=b"new", env=faults)
    assert result.returncode == (0 if rename == 4 else -signal.SIGKILL)
    assert "already exists" in tusk.fails("sort", "-", "out")
    assert files("out") == survivor
    assert os.listdir() == ["out"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_clears_up_and_is_passed_on(tusk, old_output, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
    with start_and_hold(tusk, "--overwrite") as process:
        process.send_signal(number)
        assert process.wait(timeout=30) == -number
    assert files("out") == OLD
    assert os.listdir() == ["out"]


def test_of_two_jobs_racing_for_one_output_one_wins_whole(tusk):
    with start_and_hold(tusk) as slow, start_and_hold(tusk) as quick:
        quick.communicate(b"new")
        message = slow.communicate(b"other")[1]
    assert (quick.returncode, slow.returncode) == (0, 1)
    assert b"something else made it" in message
    assert files("out") == NEW
    assert os.listdir() == ["out"]


@pytest.mark.parametrize("change", [lambda: os.truncate("in", 5), lambda: os.rename("other", "in")])
def test_a_file_that_changes_under_the_job_fails_it(tusk, change):
    write("in", "one\ntwo\n")
    write("other", "ONE\nTWO\nTHREE\n")
    with start_and_hold(tusk, "in", "--threads=1") as process:
        change()
        assert b"cannot read in: it shrank or was rewritten" in process.communicate()[1]
    assert not Path("out").exists()


@pytest.mark.parametrize(("memory", "victim"), [("1G", "part-r-00000"), ("1M", "--scratch")])
def test_a_write_that_fails_leaves_nothing(tusk, old_output, large, memory, victim):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    arguments = ["sort", "--overwrite", "--memory", memory, large, "out"]
    message = tusk.fails(*arguments, preexec_fn=limit_file_size)
    assert "File too large" in message
    assert victim in message
    assert files("out") == OLD
    assert os.listdir() == ["out"]


def test_a_full_disk_leaves_nothing(tusk, large):
    os.mkdir("disk")
    mount = "mount -t tmpfs -o size=3m none disk"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, mount], capture_output=True, check=False).returncode != 0:
        pytest.skip("this user cannot mount a small file system")
    script = f'{mount}; "$0" sort "$1" disk/out; echo $?; ls -A disk'
    result = subprocess.run(
        [*private, script, tusk.program, large], capture_output=True, check=True
    )
    assert result.stdout == b"1\n"
    assert b"No space left on device" in result.stderr


def test_a_full_standard_output_is_a_failure(tusk):
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in tusk.fails("sort", "-", "-", stdin=b"a", stdout=full)


def test_a_closed_pipe_ends_the_job_quietly_but_not_successfully(tusk, large):
    with tusk.start("sort", large, "-") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(timeout=30) == 128 + signal.SIGPIPE
        assert process.stderr.read() == b""


def peak_mib(tusk, *arguments):
    """The command's status, message and peak memory."""
    command = ["time", "--quiet", "--format=%M", tusk.program, *arguments]
    result = subprocess.run(command, env=tusk.environment, capture_output=True, check=False)
    *message, peak = result.stderr.decode().splitlines()
    return result.returncode, "\n".join(message), int(peak) / 1024


@pytest.mark.parametrize(
    ("memory", "limit", "most"), [("64M", "4 MiB", 40), ("8G", "256 MiB", 600)]
)
def test_an_endless_line_is_refused_within_the_memory_cap(tusk, memory, limit, most):
    with Path("in").open("wb") as file:
        file.write(b"short\n")
        file.truncate(2 << 30)
    status, message, peak = peak_mib(tusk, "sort", "--memory", memory, "in", "out")
    assert status == 1
    assert f"in:2: the line is longer than {limit}" in message
    assert peak < most


@pytest.mark.parametrize("job", ["sort", "dedup", "wordcount"])
@pytest.mark.parametrize("shape", ["distinct", "hot key", "long lines"])
def test_memory_is_bounded(tusk, job, shape):
    rng = random.Random(1)
    width = 500_000 if shape == "long lines" else 20
    with Path("in").open("w") as file:
        for _ in range(120):
            text = "0" * 10**6 if shape == "hot key" else rng.randbytes(500_000).hex()
            file.writelines(text[at : at + 2 * width] + "\n" for at in range(0, 10**6, 2 * width))
    status, message, peak = peak_mib(tusk, job, "--memory=32M", "in", "out")
    assert status == 0, message
    assert peak < 64
    os.remove("in")
    os.remove("out/part-r-00000")
