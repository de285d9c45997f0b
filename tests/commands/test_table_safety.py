"""The table store under kills, damage, a full disk and many processes."""

import random
import re
import resource
import shutil
import time
from pathlib import Path

import pytest
from conftest import lines, write

# Waits for a line, and then rewrites two cells of a row at once, each of them a block's worth.
WRITER = """
#include <tusk/table.h>
#include <iostream>
int main(int, char** argv) {
  const auto table = tusk::DefaultTableStore().Open("t");
  std::cout << "open" << std::endl;
  if (argv[2] != nullptr) std::cin.get();
  for (int n = 0; n < 300; ++n) {
    const std::string key = argv[1] + std::to_string(n % 3), value(3000, 'a' + n % 26);
    table->Apply(tusk::Mutation(key).Put("f:a", value).Put("f:b", value));
    std::cout << "did " << key << std::endl;
  }
}
"""


@pytest.fixture
def shell(tusk):
    def run(script, **options):
        return tusk("hbase", "shell", "-n", stdin=script.encode(), **options).decode()

    run("create 't', 'f'")
    return run


def store(tusk):
    return Path(tusk.environment["TUSK_HOME"], "tables")


def data_size(tusk):
    return sum(path.stat().st_size for path in store(tusk).rglob("data.mdb"))


def rows(tusk, table):
    """None if there is no such table."""
    result = tusk.run("export", f"table:{table}", "-", "--columns", "KEY,f:a,f:b")
    if "Unknown table" in result.stderr:
        return None
    assert result.returncode == 0, result.stderr
    return [line.split(",") for line in result.stdout.decode().splitlines()]


def importing(table, tag, count, *options):
    name = write("in.csv", lines(f"{n},{tag},{tag}" for n in range(count)))
    return ["import", name, f"table:{table}", "--columns", "KEY,f:a,f:b", *options]


def kill_soon(tusk, rng, longest, *arguments):
    """Returns what it had printed, and whether it had finished."""
    with tusk.start(*arguments) as process:
        time.sleep(longest * rng.random() ** 2)
        process.kill()
        return process.communicate()[0].decode(), process.returncode == 0


def time_of(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def test_200_kills_lose_nothing_and_show_no_half(tusk, shell):
    rng = random.Random(1)
    count = 5000
    writer = ["run", write("writer.cpp", WRITER)]
    tusk(*writer, "first")
    longest = 1.3 * time_of(lambda: tusk(*importing("i", "first", count)))
    acknowledged, tags, outcomes = set(), {"first"}, set()
    for run in range(200):
        if run % 4 < 2:
            script = f"""99.times do |n|
                put 't', "{run}-#{{n}}", 'f:c', 1; puts "did {run}-#{{n}}"
                major_compact 't' if n % 9 == 3
            end"""
            command = ["hbase", "shell", "-n", write("s.rb", script)] if run % 4 else [*writer, run]
            printed, _ = kill_soon(tusk, rng, 2 * longest, *command)
            acknowledged |= set(re.findall(r"did (\S+)\n", printed))
            found = rows(tusk, "t")
            assert acknowledged <= {key for key, *_ in found}
            assert all(a == b for _, a, b in found)
        elif run % 4 == 2:
            options = rng.choice([[], ["--overwrite"], ["--memory", "1M"]])
            _, finished = kill_soon(
                tusk, rng, 2 * longest, *importing("i", f"v{run}", count, *options)
            )
            found = rows(tusk, "i")
            (tag,) = {value for _, *values in found for value in values}
            assert len(found) == count
            assert tag in ({f"v{run}"} if finished else tags | {f"v{run}"})
            outcomes.add(tag in tags)
            tags = {tag}
        else:
            tusk(*importing("i2", "x", 50))
            script = write("s.rb", "disable 'i2'; drop 'i2'; puts 'dropped'")
            printed, _ = kill_soon(tusk, rng, longest, "hbase", "shell", "-n", script)
            shell("enable 'i2' if list.include?('i2')")
            found = rows(tusk, "i2")
            assert found is None or ("dropped" not in printed and len(found) == 50)
    assert acknowledged
    assert True in outcomes
    shell("create 'last', 'f'")
    assert len(list((store(tusk) / "data").iterdir())) == len(
        re.search(r"=> (.*)", shell("list"))[1].split()
    )


def test_six_processes_lose_no_count(tusk, shell):
    script = write("s.rb", "150.times { |n| incr 't', 'r', 'f:n'; flush 't' if n % 50 == 7 }")
    workers = [tusk.start("hbase", "shell", "-n", script) for _ in range(6)]
    seen = [
        n for w in workers for n in re.findall(rb"VALUE = (\d+)", w.communicate(timeout=120)[0])
    ]
    assert sorted(map(int, seen)) == list(range(1, 901))


def test_a_full_disk_gives_an_error_and_an_intact_store(tusk, shell):
    tusk(*importing("t", "old", 100))
    before = rows(tusk, "t")
    limit = data_size(tusk) + 10_000

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    for options in ([], ["--overwrite"]):
        assert "cannot write" in tusk.fails(
            *importing("t", "new", 50_000, *options), preexec_fn=fill_disk
        )
    script = b"put 't', '1', 'f:a', 'x' * 900_000"
    assert "cannot write" in tusk.fails("hbase", "shell", "-n", stdin=script, preexec_fn=fill_disk)
    assert rows(tusk, "t") == before
    shell("put 't', '1', 'f:a', 'works again'")


def test_damage_gives_an_error_or_the_right_rows(tusk, shell):
    tusk(*importing("t", "v", 1500))
    shell("9.times { |n| put 't', n * 150, 'f:a', 'changed' }")
    expected = tusk("export", "table:t", "-")
    (path,) = store(tusk).rglob("data.mdb")
    whole = path.read_bytes()
    rng = random.Random(1)
    failures = 0
    for attempt in range(300):
        damaged = bytearray(whole)
        page = rng.randrange(len(whole) // 4096) * 4096
        if attempt % 10 == 0:
            del damaged[page:]
        elif attempt % 10 == 1:
            damaged[page : page + 4096] = bytes(4096)
        else:
            # A page's ends hold what LMDB itself reads.
            damaged[page + rng.randrange(-400, 160) % 4096] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        result = tusk.run("export", "table:t", "-")
        failures += result.returncode
        assert (result.returncode, result.stdout) == (0, expected) or (
            result.returncode == 1 and "damaged" in result.stderr
        ), (attempt, result.stderr)
    assert failures > 30
    path.write_bytes(b"")
    shell("drop 't'")


def test_a_newer_format_is_refused_untouched(tusk, shell):
    catalog = store(tusk) / "catalog"
    catalog.write_bytes(catalog.read_bytes().replace(b"store 1", b"store 2"))
    before = {path: path.read_bytes() for path in store(tusk).rglob("*") if path.is_file()}
    for line in ("list", "create 'u', 'f'", "put 't', 'r', 'f:a', 1"):
        assert "newer tusk" in tusk.fails("hbase", "shell", "-n", stdin=line.encode())
    assert before == {path: path.read_bytes() for path in store(tusk).rglob("*") if path.is_file()}


def test_a_long_scan_sees_one_state_and_a_drop_frees_the_space(tusk, shell):
    tusk(*importing("t", "old", 200_000))
    shutil.copytree(store(tusk).parent, "copy")
    with tusk.start("export", "table:t", "-", "--threads", 1, "--memory", "16M") as slow:
        first = slow.stdout.read(10)
        shell("put 't', '99999', 'f:a', 'new'; disable 't'; drop 't'")
        assert data_size(tusk) == 0
        assert first + slow.stdout.read() == tusk(
            "export", "table:t", "-", env={"TUSK_HOME": "copy"}
        )
    assert store(tusk).parent.stat().st_mode & 0o777 == 0o700


def test_a_dead_reader_holds_no_space_back(tusk, shell):
    tusk(*importing("t", "old", 200_000))
    with tusk.start("run", write("writer.cpp", WRITER), "key", "wait") as writer:
        assert writer.stdout.readline() == b"open\n"
        with tusk.start("export", "table:t", "-") as reader:
            reader.stdout.read(10)
            reader.kill()
        before = data_size(tusk)
        assert writer.communicate(b"\n")[0].count(b"did") == 300
    assert data_size(tusk) < before + 1_000_000
