import re

import pytest
from conftest import files, lines, write

ALGORITHMS = pytest.mark.parametrize("algorithm", ["hash", "sort"])


def query(tusk, *arguments, **options):
    return [line.split("\t") for line in tusk("query", *arguments, **options).decode().splitlines()]


def cells(tusk, table="Result"):
    out = tusk("hbase", "shell", "-n", stdin=f"scan '{table}'".encode()).decode()
    return re.findall(r"^ (\S+) +column=res:(\S+), timestamp=\S+, value=(.*)$", out, re.M)


@ALGORITHMS
def test_lays_out_tables_as_the_course_does(tusk, algorithm):
    tusk(
        "hdfs",
        "dfs",
        "-put",
        write("r", "b|1|\na|2|\nb|3|\n|4|\n"),
        write("s", "b|x|\nb|y|\n|z|"),
        "/",
    )
    common = ["query", "R=hdfs:///r", "--algorithm", algorithm, "--out", "table:Result"]
    tusk(*common, "S=hdfs:///s", "join:R0=S0", "res=S1,R1")
    assert [cell[1:] for cell in cells(tusk)] == [
        *zip(["R1", "R1.1", "R1.2", "R1.3"], "1133", strict=True),
        *zip(["S1", "S1.1", "S1.2", "S1.3"], "xyxy", strict=True),
    ]
    tusk(*common, "select:R0,ne,", "groupby:R0", "res:count,avg(R1)", "--overwrite")
    grouped = [
        ("a", "avg(R1)", "2.00"),
        ("a", "count", "1"),
        ("b", "avg(R1)", "2.00"),
        ("b", "count", "2"),
    ]
    assert cells(tusk) == grouped
    assert "--overwrite" in tusk.fails(*common, "distinct:R0")
    assert "empty key" in tusk.fails(*common, "groupby:R0", "--overwrite")
    assert cells(tusk) == grouped
    tusk(*common, "distinct:R0,R0", "--overwrite")
    assert cells(tusk) == [("0", "R0", ""), ("1", "R0", "a"), ("2", "R0", "b")]


def test_numbers_many_rows_of_a_table(tusk):
    tusk(
        "query",
        "R=" + write("r", lines(range(5000))),
        "res:R0",
        "--out",
        "table:Result",
        "--memory",
        "64K",
    )
    assert cells(tusk) == [(n, "R0", n) for n in sorted(map(str, range(5000)))]


def test_keeps_a_table_that_cannot_take_the_result(tusk):
    tusk("import", write("r", "a|1\n"), "table:Result", "--columns", "KEY,f:n")
    assert "res" in tusk.fails("query", "R=r", "groupby:R0", "--out", "table:Result", "--overwrite")
    assert tusk("export", "table:Result", "-") == b"a,1\n"


def test_reads_typed_columns_of_a_table(tusk):
    write("emp.csv", "1,10,2.5\n2,10,\n3,20,4\n4,,1\n")
    tusk("import", "emp.csv", "table:emp", "--columns", "KEY:int,info:dept,info:pay:float")
    expected = [["", "1", "1", "4"], ["10", "2", "2.5", "2"], ["20", "1", "4", "3"]]
    for key, pay in [("info:dept", "info:pay:float"), ("DEPT", "pay:float"), ("R1", "R.pay:float")]:
        assert (
            query(tusk, "R=table:emp", f"groupby:{key}", f"res:count,sum({pay}),max(KEY:int)")
            == expected
        )
    assert "no row of table:emp" in tusk.fails(
        "query", "R=table:emp", "groupby:info:dpet", status=2
    )
    assert "not a number" in tusk.fails("query", "R=table:emp", "res:sum(pay)")
    assert "has 4 bytes" in tusk.fails("query", "R=table:emp", "res:sum(pay:double)")


def test_takes_names_from_each_files_header(tusk):
    write("sales/a.csv", "Report,,\nItem,Unit Price (net),shop\npen,1.5,1\n")
    write("sales/b.csv", "shop;item;unit price (net)\n2;pen;2.25\n1;ink;7\n")
    write("shops.tsv", "shop\tcity\n1\tOslo\n2\tRome\n")
    inputs = ["R=sales", "S=shops.tsv"]
    assert query(
        tusk, *inputs, "join:shop", "groupby:city,shop", 'res:sum("unit price (net)")'
    ) == [
        ["Oslo", "1", "8.5"],
        ["Rome", "2", "2.25"],
    ]
    assert query(tusk, *inputs, "join:S.shop=R.shop", "res:ITEM,S1")[0] == ["1", "pen", "Oslo"]
    assert "either input" in tusk.fails("query", *inputs, "join:R0=S0", "res:shop", status=2)
    assert "its first row has 'shop, city'" in tusk.fails("query", "R=shops.tsv", "res:town")
    assert "--header" in tusk.fails("query", "R=shops.tsv", "res:R1")
    assert query(tusk, "R=shops.tsv", "res:R1", "--header") == [["Oslo"], ["Rome"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r", "a|1|\nb|2|\n", "r:1: R2 is past the end of the row, whose last column is R1"),
        ("r", "a|1|2\nb|2\nc|3|4\n", "r:2: R2 is past the end"),
        ("r", "a|1|2\nb|2|3|4\nc|3|4\n", "r:2: the row has 4 fields"),
        ("r", "a|1|2\nb|2|NA\n", "r:2: 'NA' in R2 is not a number"),
        ("r", "a|1|2\nb|2|1,5\n", "give --decimal-comma"),
        ("r", f"a|1|{'9' * 39}\n", "more than 38 digits"),
        ("r", f"a|1|{'9' * 38}\n" * 2, "a sum needs more than 38 digits"),
        ("r", "a|1|1e30\na|1|1e-30\n", "a sum needs more than 38 digits"),
        ("r", "a,1,2\n", "--separator"),
        ("r.csv", "a;1,5;2,5\n", "--separator"),
        ("r.csv", 'a,1,2\n"x\ny",1,2\nb,"2"3,4\n', "r.csv:4: a quote"),
        ("r.csv", ",x,y\na,1,2\n", "--header"),
    ],
)
def test_refuses_what_it_cannot_read(tusk, name, text, message):
    assert message in tusk.fails("query", "R=" + write(name, text), "groupby:R0", "res:sum(R2)")


def test_names_the_line_of_a_bad_row_far_into_a_file(tusk):
    rows = ["sep=|", "key|n", *(f"k{n % 7}|{n}" for n in range(600_000))]
    rows[500_000] = "k0|oops"
    command = ["query", "R=" + write("r", lines(rows)), "res:count,max(n)"]
    assert "r:500001: 'oops'" in tusk.fails(*command)
    result = tusk.run(*command, "--skip-bad")
    assert result.stdout == b"599999\t599999\n"
    assert "Skipped 1 bad record" in result.stderr


@ALGORITHMS
def test_totals_are_exact(tusk, algorithm):
    groups = {
        "a": (["0.1"] * 10 + [""], ["1.0", "0.10", "0.1", "0.1"]),
        "b": (["-0.004", "-0.006"], ["-0.010", "-0.01", "-0.006", "-0.004"]),
        "c": (["5.0", "+5", "05", " 5 "], ["20.0", "5.00", "5.0", "5.0"]),
        "d": (["", ""], ["", "", "", ""]),
        "e": (["9" * 30, "1", "-.5"], ["9" * 30 + ".5", "3" * 30 + ".17", "-.5", "9" * 30]),
        "f": (["1e3", "2.5E-02"], ["1000.025", "500.01", "2.5E-02", "1e3"]),
        "g": (["-0.001"], ["-0.001", "0.00", "-0.001", "-0.001"]),
    }
    write("r", lines(f"{key}|{n}|" for key, (numbers, _) in groups.items() for n in numbers))
    result = query(
        tusk, "R=r", "groupby:R0", "res:sum(R1),avg(R1),min(R1),max(R1)", "--algorithm", algorithm
    )
    assert result == [[key, *totals] for key, (_, totals) in groups.items()]


def test_reads_and_writes_decimal_commas(tusk):
    write("r.csv", "k;n\na;1,5\na;2,25\na;9\n")
    assert query(tusk, "R=r.csv", "select:n,lt,2,5", "res:sum(n),max(n)", "--decimal-comma") == [
        ["3,75", "2,25"]
    ]


def test_doubts_a_point_that_may_group_thousands(tusk):
    command = ["query", "R=r.csv", "res:sum(R1)"]
    write("r.csv", "a;800\nb;1.250\n")
    assert "--decimal-point" in tusk.fails(*command)
    assert "--decimal-point" in tusk.fails(
        "import", "r.csv", "table:t", "--columns", "KEY,f:n:float"
    )
    assert tusk(*command, "--decimal-point") == b"801.250\n"
    write("r.csv", "a;0.5\nb;1.250\n")
    assert tusk(*command) == b"1.750\n"


def test_drops_spaces_after_separators(tusk):
    write("r.csv", '1, a, 2\n2,"b, c", 3\n3, "d\ne", 4\n')
    assert query(tusk, "R=r.csv", "res:R1") == [["a"], ["b, c"], ['"d\\ne"']]


def test_a_selection_guards_those_after_it(tusk):
    text = b"007|1\n7|2\nNA|3\n|4\n"
    assert query(tusk, "R=-", "select:R0,ne,NA", "select:R0,eq,7", "res:R1", stdin=text) == [
        ["1"],
        ["2"],
    ]
    assert query(tusk, "R=-", 'select:R0,eq,"007"', "res:R1", stdin=text) == [["1"]]
    assert "standard input:3" in tusk.fails("query", "R=-", "select:R0,eq,7", "res:R1", stdin=text)


def test_quotes_only_awkward_fields(tusk):
    write("r.csv", '"a\tb",C:\\temp\n"""a\\tb""","x\ny"\n"""hi""",\'=A1\n')
    assert query(tusk, "R=r.csv", "res:R0,R1") == [
        ['"a\\tb"', "C:\\temp"],
        ['"\\"a\\\\tb\\""', '"x\\ny"'],
        ['"hi"', "=A1"],
    ]


def test_keys_that_look_like_a_files_signature_survive(tusk):
    for key in (b"\xef\xbb\xbfa", b"\xff\xfea", b"\x1f\x8b"):
        write("r", b"1|" + key + b"\n")
        for algorithm in ("hash", "sort"):
            out = tusk("query", "R=r", "S=r", "join:R1=S1", "groupby:S1", "--algorithm", algorithm)
            assert out == key + b"\t1\n"


@ALGORITHMS
@pytest.mark.parametrize("hot_side", "RS")
def test_spills_a_key_that_holds_half_the_rows(tusk, algorithm, hot_side):
    many = [("hot" if n % 2 else f"k{n}", str(n)) for n in range(100_000)]
    few = [("hot", "x"), ("k10", "y"), ("hot", "z")]
    r, s = (many, few) if hot_side == "R" else (few, many)
    inputs = [
        f"{side}={write(side, lines(map('|'.join, rows)))}" for side, rows in (("R", r), ("S", s))
    ]
    options = ["--algorithm", algorithm, "--memory", "256K", "--no-header"]
    tusk("query", *inputs, "join:R0=S0", "res:R1,S1", *options, "--out", "out")
    pairs = sorted(((k, a, b) for k, a in r for key, b in s if key == k), key=lambda pair: pair[0])
    assert files("out")["part-r-00000"] == lines(map("\t".join, pairs))


@pytest.mark.parametrize(
    ("clauses", "mark"),
    [
        (["grupby:R0"], "^^^^^^^"),
        (["select:R1,gtt,5", "res:R0"], "          ^^^"),
        (["select:R1,gt,1,5", "res:R0"], "             ^^^"),
        (["select:R1", "res:R0"], "         ^"),
        (["groupby:R0", "res:count,median(R1)"], "          ^^^^^^"),
        (["groupby:R0", "res:count,R1"], "          ^^"),
        (["groupby:R0", "res:sum(R1"], "          ^"),
        (["res:R0,,R1"], "       ^"),
        (["res:R0,S1"], "       ^^"),
        (["S=r", "join:R0=R1"], "     ^^^^^"),
        (["groupby:R0", "distinct:R1"], "^^^^^^^^^"),
    ],
)
def test_points_at_a_mistake(tusk, clauses, mark):
    assert f"\n  {mark}\n" in tusk.fails("query", "R=" + write("r", "a|1\n"), *clauses, status=2)
