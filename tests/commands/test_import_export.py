"""`tusk import`, `tusk export`, and tables as the input and output of jobs."""

import csv
import gzip
import io
import random
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, Tusk, lines, write

SPEC = "KEY:int,f:name,g:pay:float"
CLEAN = b"1,Ann,1.5\n2,Bob,\n"


def load(tusk, name, data, *options, spec=SPEC):
    tusk("import", write(name, data), "table:t", "--columns", spec, *options)


def dump(tusk, *options, spec=SPEC):
    return tusk("export", "table:t", "-", "--columns", spec, *options)


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("a.csv", "2,Bob,\n1,Ann,1.50", ""),
        ("a.CSV", '\ufeffid,Name,PAY\r\n"1","Ann"," 1.5"\r\n,,\r\n\r\n2,Bob,\r\n', ""),
        ("a.csv", "pay,id,name\n1.5,1,Ann\n,2,Bob\n", ""),
        ("a.csv", "Staff, 2020\n,,\nReport,,\nid,f:name,g:pay\n1,Ann,1.5\n2,Bob,\n", ""),
        ("a.csv", "Title,,\nno,who,sum\n1,Ann,1.5\n2,Bob,\n", "--header"),
        ("a.csv", "id;name;pay\n1;Ann;1,5\n2;Bob;\n", "--decimal-comma"),
        ("a.csv", "sep=|\r\n1|Ann|1.5\r2|Bob|\r", ""),
        ("a.csv", "1,Ann,1.5,,\n2,Bob,,,\n", ""),
        ("a.tsv", "1\tAnn\t1.5\n2\tBob\t\n".encode("utf-16"), ""),
        ("a.csv", '1.0, Ann, 1.5\n2, "Bob",\n', ""),
        ("a.csv.gz", gzip.compress(CLEAN), ""),
        ("part-00000", "1\tAnn\t1.5\n2\tBob\t\n", ""),
        ("a.tbl", "1|Ann|1.5|\n2|Bob||\n", ""),
        ("a.txt", CLEAN, "--separator ,"),
    ],
)
def test_files_as_people_save_them(tusk, name, data, options):
    load(tusk, name, data, *options.split())
    assert dump(tusk) == CLEAN


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "no,who,sum\n1,Ann,1.5\n", "give --header or --no-header"),
        ("a.csv", "1\tAnn\t1.5\n", "--separator"),
        ("a.txt", CLEAN, "--separator"),
        ("a.csv", "id,name,pay,age\n1,Ann,1.5,3\n", "write - for each one to leave out"),
        ("a.csv", '1,"A\nnn",1\n2,Bob\n', "a.csv:3: the row has 2 fields"),
        ("a.csv", "1,Ann,1,\n2,Bob,1,x\n", "a.csv:2: the row has more than"),
        ("a.csv", "1;Ann;1,5\n", "--decimal-comma"),
        ("a.csv", "1,Ann,1\n\n2147483648,Bob,1\n", "a.csv:3: '2147483648' in KEY does not fit"),
        ("a.csv", "1.000,Ann,1\n", "does not fit the type int"),
        ("a.csv", "1,Ann,1e39\n", "does not fit the type float"),
        ("a.csv", "1,Ann,1\n,Bob,1\n", "a.csv:2: the row key must have"),
        ("a.csv", "1,Ann,1\n2,Bob,1\n01,Cy,1\n", "a.csv:3: an earlier row has the same key"),
        ("a.csv", '1,Ann,1\n2,"Bob,1\n3,Cy,1\n', "a.csv:2: a quote is not closed"),
    ],
)
def test_what_is_bad_or_in_doubt_is_named_and_lands_nowhere(tusk, name, data, message):
    assert message in tusk.fails("import", write(name, data), "table:t", "--columns", SPEC)
    assert "Unknown table t" in tusk.fails("export", "table:t", "-")


def test_skipping_keeps_the_first_of_a_key(tusk):
    arguments = ["-", "table:t", "--columns", SPEC, "--skip-bad", "--separator", ","]
    result = tusk.run("import", *arguments, stdin=CLEAN + b"x,y,1\n1,Late,1\n")
    assert "Skipped 2 bad records:\n  standard input:3: " in result.stderr
    assert dump(tusk) == CLEAN


@pytest.mark.parametrize("memory", ["64K", "1G"])
def test_an_import_adds_cells_unless_it_overwrites(tusk, memory):
    tusk("hbase", "shell", "-n", stdin=b"create 't', {NAME => 'f', VERSIONS => 2}, 'g'")
    load(tusk, "a.csv", CLEAN)
    tusk("hbase", "shell", "-n", stdin=b"deleteall 't', \"\\0\\0\\0\\2\"")
    load(tusk, "b.csv", "1,Anna,\n2,Bo,2\n", "--memory", memory)
    assert dump(tusk) == b"1,Anna,1.5\n2,Bo,2\n"
    assert b"value=Ann\n" in tusk("hbase", "shell", stdin=b"scan 't', VERSIONS => 2")
    assert "family 'h'" in tusk.fails("import", "a.csv", "table:t", "--columns", "KEY,f:a,h:b")
    load(tusk, "c.csv", "3,Cy,\n", "--overwrite")
    assert dump(tusk) == b"3,Cy,\n"
    assert b"VERSIONS => '2'" in tusk("hbase", "shell", stdin=b"describe 't'")


@pytest.mark.parametrize("seed", range(4))
def test_any_text_survives_the_round_trip(tusk, seed):
    rng = random.Random(seed)
    pieces = ['"', ",", "\n", "\r\n", "\r", "'", "=", "-", "1", " ", "é", "x" * 40]
    rows = [
        [f"k{n:05}", *("v" + "".join(rng.choices(pieces, k=rng.randrange(9))) for _ in "ab")]
        for n in range(20_000)
    ]
    text = io.StringIO()
    csv.writer(text).writerows(rng.sample(rows, len(rows)))
    options = ["--threads", seed + 1, "--memory", ["256K", "1G"][seed % 2]]
    load(tusk, "a.csv", text.getvalue(), *options, spec="KEY,f:b,f:a")
    exported = dump(
        tusk, *options, "-Dmapreduce.input.fileinputformat.split.maxsize=99999", spec="KEY,f:b,f:a"
    )
    assert list(csv.reader(io.StringIO(exported.decode(), newline=""))) == rows


def test_spaces_that_are_data_survive_the_round_trip(tusk):
    load(tusk, "a.csv", "k, v\n", "--raw", spec="KEY,f:a")
    load(tusk, "b.csv", dump(tusk, spec="KEY,f:a"), "--overwrite", spec="KEY,f:a")
    assert dump(tusk, "--separator", "|", spec="KEY,f:a") == b"k| v\n"


def test_a_spreadsheet_runs_no_exported_text(tusk):
    values = ["=A1", "'=A1", "+x", "-1.5", "'-1", "@a", "\tb", "-inf", "'tis"]
    load(tusk, "a.txt", lines(f"{n}|{value}" for n, value in enumerate(values)), spec="KEY,f:v")
    tusk("export", "table:t", "out.csv", "--header")
    guarded = ["'=A1", "''=A1", "'+x", "-1.5", "'-1", "'@a", "'\tb", "'-inf", "'tis"]
    assert Path("out.csv").read_bytes() == lines(
        ["KEY,f:v", *(f"{n},{v}" for n, v in enumerate(guarded))]
    )
    tusk("import", "out.csv", "table:t", "--columns", "KEY,f:v", "--overwrite")
    assert dump(tusk, "--raw", spec="f:v") == lines(values)


def test_every_type_is_stored_as_hbase_would(tusk):
    spec = "KEY:long,f:s:short,f:d:double,f:b:boolean,f:f:float"
    load(tusk, "a.csv", "-1,258,0.1,TRUE,16777217.0000001\n", spec=spec)
    assert dump(tusk, spec=spec) == b"-1,258,0.1,true,16777218\n"
    assert dump(tusk, spec="KEY,f:s,f:b") == b"\xff" * 8 + b",\1\2,\xff\n"
    message = tusk.fails("export", "table:t", "out.csv", "--columns", "KEY,f:s:int")
    assert r"table:t, row '\xFF\xFF" in message
    assert "f:s has 2 bytes" in message
    assert not Path("out.csv").exists()


def test_an_export_replaces_only_a_plain_file_and_only_if_asked(tusk):
    load(tusk, "a.csv", "1,a|b,\n")
    assert "already exists" in tusk.fails("export", "table:t", "a.csv")
    Path("folder").mkdir()
    assert "not a plain file" in tusk.fails("export", "table:t", "folder", "--overwrite")
    assert "holds the separator" in tusk.fails("export", "table:t", "a.txt")
    tusk("export", "table:t", write("a.tsv.gz", "old"), "--columns", SPEC, "--overwrite")
    assert gzip.decompress(Path("a.tsv.gz").read_bytes()) == b"1\ta|b\t\n"


def test_any_job_reads_and_writes_tables(tusk):
    tusk("wordcount", write("in", "b a b\nc\n"), "table:t", "--reducers", 2)
    assert tusk("export", "table:t", "-", "--header") == b"KEY,f:value\na,1\nb,2\nc,1\n"
    scan = ["-Dtusk.scan.start=b", "-Dtusk.scan.filter=ValueFilter(=,'binary:1')"]
    assert tusk("sort", "table:t", "in", "-", *scan) == b"b a b\nc\nc\t1\n"
    job = ["-Dtusk.output.column=f:next", "-input", "table:t", "-output", "table:t", "-mapper"]
    tusk("mapred", "streaming", *job, "tr 12 23")
    assert tusk("export", "table:t", "-") == b"a,2,1\nb,3,2\nc,2,1\n"
    assert "wrote it twice" in tusk.fails("mapred", "streaming", *job, "sed s/^./a/")


@pytest.mark.parametrize("runner", ["local", "processes"])
def test_the_examples(tusk, runner):
    run = Tusk(BUILD / "tusk_with_processes", tusk.environment)
    spec = "KEY,empinfo:salary:float,empinfo:deptno:int"
    staff = write("emp.csv", "a,1000.25,10\nb,2000,10\nc,5,-1\nd,,10\n")
    run("import", staff, "table:emp", "--columns", spec, "--on", runner)
    job = ["run", ROOT / "examples/dept_avg_salary.cpp", "table:emp", "--on", runner]
    assert "table:emp, row 'd': needs a department" in run.fails(*job, "table:t")
    run(*job, "table:t", "--skip-bad", "--reducers", 2)
    assert dump(tusk, spec="KEY:int,emp_stat:dept_avg_sal:float") == b"10,1500.125\n-1,5\n"
    if runner == "local":
        assert tusk("run", ROOT / "examples/hbase_put.cpp") == b"69\n"
