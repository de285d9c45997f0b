"""Tables on the real HBase of scripts/cluster."""

import os
import re
import signal
import struct
import subprocess
from itertools import takewhile

import pytest
from conftest import ROOT, lines, needs_cluster, wait_until, write

pytestmark = [needs_cluster, pytest.mark.hbase]

ROWS = [f"{i:07},{i * 7919 % 100_003:x}{'.' * 40}" for i in range(400_000)]
IMPORT = ("import", "--quiet", "rows.csv", "table:t", "--columns", "KEY,f:v")
CREATE = "create 't', {NAME => 'f', VERSIONS => 3}, SPLITS => %w[01 02 03]"


@pytest.fixture(scope="module")
def java():
    """Returns the lines with which HBase's own client answers a request."""
    with subprocess.Popen(
        ["hbase", ROOT / "tests/hbase/TableDriver.java"],
        env=os.environ | {"HADOOP_ROOT_LOGGER": "OFF"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as driver:

        def ask(request):
            print(request, file=driver.stdin, flush=True)
            answer = list(takewhile("done\n".__ne__, driver.stdout))
            assert driver.poll() is None
            return [line.rstrip("\n") for line in answer]

        ask("regions hbase:meta")
        yield ask


def shell(tusk, script):
    return tusk("hbase", "shell", "-n", stdin=script.encode()).decode()


def cells(java, table):
    dumped = (line.split(" ") for line in java(f"dump {table}"))
    return [(bytes.fromhex(row), column, bytes.fromhex(value)) for row, column, value in dumped]


def has_row(tusk, row):
    return "1 row(s)" in shell(tusk, f"get 't', '{row}'")


def control(*words):
    subprocess.run([ROOT / "scripts/cluster", *words], check=True)


@pytest.mark.quick
def test_a_query_from_hdfs_makes_a_table_whole_and_replaces_it(hbase, java):
    write("r", "1|a|\n2|b|\n1|c|\n")
    hbase("hdfs", "dfs", "-put", "-f", "r", "/r")
    query = ("query", "--on", "local", "R=hdfs:///r", "groupby:R0", "--out", "table:Result")
    hbase(*query, "res:count")
    assert cells(java, "Result") == [(b"1", "res:count", b"2"), (b"2", "res:count", b"1")]
    assert "already exists" in hbase.fails(*query, "res:max(R0)")
    shell(hbase, "alter 'Result', NAME => 'res', VERSIONS => 7")
    hbase(*query, "res:max(R0)", "--overwrite")
    assert cells(java, "Result") == [(b"1", "res:max(R0)", b"1"), (b"2", "res:max(R0)", b"2")]
    assert "VERSIONS => '7'" in shell(hbase, "describe 'Result'")
    assert re.findall("=> (.*)", shell(hbase, "list\nlist_snapshots")) == ['["Result"]', "[]"]


@pytest.mark.parametrize("runner", ["local", "yarn"])
def test_a_job_from_table_to_table(hbase, java, runner):
    shell(hbase, "create 'emp', 'empinfo', SPLITS => ['b', 'c']; create 'statistics', 'emp_stat'")
    write("emp.csv", "a,800,20\nb,1600,30\nc,2975.5,20\n")
    columns = "KEY,empinfo:salary:float,empinfo:deptno:int"
    hbase("import", "emp.csv", "table:emp", "--columns", columns)
    job = ROOT / "examples/dept_avg_salary.cpp"
    result = hbase.run("run", job, "--on", runner, "table:emp", "table:statistics")
    assert result.returncode == 0, result.stderr
    assert cells(java, "statistics") == [
        (struct.pack(">i", number), "emp_stat:dept_avg_sal", struct.pack(">f", mean))
        for number, mean in [(20, 1887.75), (30, 1600)]
    ]
    if runner == "yarn":
        application = re.search(r"application_(\S+)", result.stderr)[1]
        logs = os.path.join(os.environ["HADOOP_CONF_DIR"], "../logs", f"application_{application}")
        assert len(os.listdir(logs)) == 1 + 3 + 1  # The master, a map for each region, the reducer.


def test_a_table_is_split_as_asked_and_keeps_its_regions(hbase, java):
    write("splits", "b\r\nm\r\n\r\n".encode("utf-16"))
    shell(hbase, "create 't', 'f', SPLITS_FILE => 'splits'; truncate_preserve 't'")
    write("rows.csv", "a,1\n")
    hbase(*IMPORT, "--overwrite")
    assert java("regions t") == ["3"]
    assert "1 row(s)" in shell(hbase, "scan 'hbase:meta', ROWPREFIXFILTER => 't,b,'")
    for algorithm in ("HexStringSplit", "DecimalStringSplit", "UniformSplit"):
        shell(hbase, f"create '{algorithm}', 'f', NUMREGIONS => 4, SPLITALGO => '{algorithm}'")
        assert java(f"regions {algorithm}") == ["4"]


def test_a_bad_import_writes_nothing(hbase):
    shell(hbase, CREATE)
    write("rows.csv", lines([*ROWS[:20_000], "one field"]))
    assert "rows.csv:20001" in hbase.fails(*IMPORT)
    assert "=> 0" in shell(hbase, "count 't'")


def test_an_interrupted_import_says_which_rows_it_wrote(hbase):
    shell(hbase, CREATE)
    write("rows.csv", lines(ROWS))
    with hbase.start(*IMPORT) as process:
        wait_until(lambda: has_row(hbase, "0005000"))
        process.send_signal(signal.SIGINT)
        report = process.stderr.read().decode()
    stored = set(hbase("export", "table:t", "-").decode().splitlines())
    ranges = re.findall(r"  ([a-z ]+): (\d+) rows, from '(\d+)' to '(\d+)'", report)
    assert sum(int(count) for _, count, _, _ in ranges) == len(ROWS)
    assert {"written", "not written"} <= {state for state, *_ in ranges}
    for state, _, first, last in ranges:
        found = {row in stored for row in ROWS[int(first) : int(last) + 1]}
        assert state == "perhaps written" or found == {state == "written"}


def test_an_interrupted_replacement_leaves_the_old_table(hbase):
    shell(hbase, f"{CREATE}; put 't', 'old', 'f:v', 1")
    write("rows.csv", lines(ROWS))
    with hbase.start(*IMPORT, "--overwrite") as process:
        wait_until(lambda: "tusk-load" in shell(hbase, "list"))
        process.send_signal(signal.SIGINT)
        assert process.wait() != 0
    assert hbase("export", "table:t", "-") == b"old,1\n"
    assert '=> ["t"]' in shell(hbase, "list")


@pytest.fixture(params=["split", "move", "kill"])
def disturb(request, java, hbase):
    turns = iter(range(2))

    def split():
        before = int(java("regions t")[0])
        java(f"split t 00{3 + 4 * next(turns)}")
        wait_until(lambda: int(java("regions t")[0]) > before, seconds=60)

    def kill():
        name = f"regionserver{next(turns)}"
        control("kill", name)
        control("launch", name)

    yield {"split": split, "move": lambda: java("move t"), "kill": kill}[request.param]
    wait_until(lambda: " 2 servers" in shell(hbase, "status"), seconds=60)


def test_no_row_is_lost_or_repeated_while_regions_change(hbase, disturb):
    shell(hbase, CREATE)
    write("rows.csv", lines(ROWS))
    with hbase.start(*IMPORT) as process:
        wait_until(lambda: has_row(hbase, "0005000"))
        # It stands still meanwhile, with calls under way, so that it cannot end first.
        process.send_signal(signal.SIGSTOP)
        assert not has_row(hbase, "0399999")
        disturb()
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0, process.stderr.read()

    shell(hbase, "major_compact 't'")  # Or a region that has split could not split again.
    with hbase.start("hbase", "shell", "-n") as process:
        process.stdin.write(b"scan 't', VERSIONS => 3")
        process.stdin.close()
        output = process.stdout.read(100_000)
        disturb()
        output += process.stdout.read()
        assert process.wait() == 0, process.stderr.read()
    found = re.findall(r" (\d+) column=f:v, timestamp=\S+, value=(.*)", output.decode())
    assert [f"{row},{value}" for row, value in found] == ROWS


def test_no_increment_is_applied_twice_when_a_server_dies(hbase):
    shell(hbase, CREATE)
    script = b"3000.times { |i| incr 't', \"0#{i % 4}x\", 'f:n' }"
    with hbase.start("hbase", "shell") as process:
        process.stdin.write(script)
        process.stdin.close()
        output = process.stdout.read(20_000)
        for name in ("regionserver0", "regionserver1"):
            control("kill", name)
            control("launch", name)
        output = (output + process.stdout.read()).decode()
    stored = shell(hbase, "scan 't', COLUMNS => 'f:n:toLong'")
    total = sum(map(int, re.findall(r"value=(\d+)", stored)))
    acknowledged, doubtful = output.count("COUNTER VALUE"), output.count("may or may not")
    assert acknowledged + doubtful == 3000
    assert acknowledged <= total <= 3000
    wait_until(lambda: " 2 servers" in shell(hbase, "status"), seconds=60)
