"""Random queries on random rows, with SQLite's answers as the right ones."""

import csv
import gzip
import io
import os
import random
import sqlite3
from decimal import ROUND_HALF_UP, Decimal

import pytest
from conftest import BUILD, Tusk, files, write

SEEDS = int(os.environ.get("TUSK_TEST_SEEDS", 60))
TEXTS, NUMBERS = (0, 1, 2), (3, 4)
OPERATORS = {"gt": ">", "ge": ">=", "eq": "=", "ne": "!=", "le": "<=", "lt": "<"}
AWKWARD = ["a\tb", "a\nb", "a\r\nb", 'a"b', '"', '"a\\', "a\\tb", "a,b", "\x0e", "a\x01", "中"]


def spell(rng):
    number = Decimal(rng.randint(-30, 30) * rng.choice([1, 10, 12_345_678_901])).scaleb(
        -rng.randint(0, 3)
    )
    return rng.choice([f"{number:f}"] * 6 + [f"{number:+f}", f"{number:07f}", f"{number:E}", ""])


def make_rows(rng, has_quotes):
    words = ["", "a", "a b", "ab", "w" * 17, "w" * 70] + AWKWARD * has_quotes
    keys = [f"k{n}" for n in range(rng.choice([3, 300]))]
    hot = rng.choice([0, 0.5])
    count = rng.choice([0, 5, 400] if hot or len(keys) == 3 else [5, 3000])
    return [
        [
            "hot" if rng.random() < hot else rng.choice([*keys, ""]),
            *rng.choices(words, k=2),
            spell(rng),
            spell(rng),
            str(number),
        ]
        for number in range(count)
    ]


def save(tusk, rng, side, rows, kind):
    """Returns the input's name."""
    if kind == "pipes":
        return write(f"{side}.tbl", "".join("|".join(row) + "|\n" for row in rows))
    text = io.StringIO()
    csv.writer(text, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(rows)
    if kind == "gzip":
        return write(f"{side}.csv.gz", gzip.compress(text.getvalue().encode()))
    name = write(f"{side}.csv", text.getvalue())
    if kind == "csv" or not rows:
        return name
    text = io.StringIO()
    csv.writer(text).writerows([f"{int(row[5]):06}", *row[:5]] for row in rows)
    columns = "KEY,f:c0,f:c1,f:c2,f:c3,f:c4"
    tusk(
        "import", write(name, text.getvalue()), f"table:{side}", "--no-header", "--columns", columns
    )
    return f"table:{side}" if all(any(row[i] for row in rows) for i in range(5)) else None


def load(database, side, rows):
    """Each number is there as written, in thousandths, and as its count of decimals."""
    database.execute(f"CREATE TABLE {side} (c0, c1, c2, c3, c4, id, n3, d3, n4, d4)")
    for row in rows:
        values = [*row[:5], int(row[5])]
        for number in (Decimal(text) if text else None for text in row[3:5]):
            values += (
                [None] * 2 if number is None else [int(number * 1000), -number.as_tuple().exponent]
            )
        database.execute(f"INSERT INTO {side} VALUES (?,?,?,?,?,?,?,?,?,?)", values)


def printed(field):
    if not set(field) & set("\t\n\r") and not (field.startswith('"') and "\\" in field):
        return field
    escapes = {"\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\"}
    return '"' + field.translate(str.maketrans(escapes)) + '"'


def aggregate(function, side, i):
    """SQL for it, and how to print what that gives."""
    value = f"{side}.n{i}"
    if function == "count":
        return f"count({value})", str
    if function in ("min", "max"):
        rank = f"{10**17} {'+' if function == 'min' else '-'} {value}"
        prefix = f"CASE WHEN {value} NOTNULL THEN printf('%018d%06d', {rank}, {side}.id) END"
        sql = f"min({prefix} || {side}.c{i})"
        return sql, lambda text: (text or "")[24:]

    def show(text):
        if text is None:
            return ""
        total, count, decimals = map(int, text.split())
        exact = Decimal(total).scaleb(-3) / (count if function == "avg" else 1)
        step = Decimal(1).scaleb(-2 if function == "avg" else -max(decimals, 0))
        return f"{exact.quantize(step, ROUND_HALF_UP) + 0:f}"

    return f"sum({value}) || ' ' || count({value}) || ' ' || max({side}.d{i})", show


def make_query(rng, sides, name):
    """Returns tusk's clauses, the SQL, and how to print each of its columns."""

    def pick(places, most=3):
        return [(rng.choice(sides), rng.choice(places)) for _ in range(rng.randint(1, most))]

    def listed(columns):
        return ",".join(name(*column) for column in columns)

    def selected(columns):
        return [f"ifnull({side}.c{i}, '')" for side, i in columns]

    clauses, filters = [], {side: ["1"] for side in sides}
    for side, i in pick(TEXTS + NUMBERS, 2) * rng.randint(0, 1):
        operator = rng.choice(list(OPERATORS))
        constant = rng.choice(["1.5", "-2", "0"] if i in NUMBERS else ["a", "k1", ""])
        clauses.append(f"select:{name(side, i)},{operator},{constant}")
        left, right = (f"n{i}", f"{constant}*1000") if i in NUMBERS else (f"c{i}", f"'{constant}'")
        filters[side].append(f"{left} {OPERATORS[operator]} {right}")
    source = [f"(SELECT * FROM {s} WHERE {' AND '.join(filters[s])}) {s}" for s in sides]
    keys, order = [], ["R.id"]
    if len(sides) == 2:
        kind, pairs = rng.choice(["", "left-"]), [(0, 0), (1, 2)][: rng.randint(1, 2)]
        clauses.append(
            f"{kind}join:" + ",".join(f"{name('R', r)}={name('S', s)}" for r, s in pairs)
        )
        source.insert(1, f"{kind[:4]} JOIN")
        source.append("ON " + " AND ".join(f"R.c{r} = S.c{s} AND R.c{r} != ''" for r, s in pairs))
        keys = [f"R.c{r}" for r, _ in pairs]
        order = [*keys, "R.id", "S.id"]

    shape, columns = rng.choice(["res", "distinct", "groupby", "groupby"]), pick(TEXTS + NUMBERS)
    clauses.append(f"{shape}:{listed(columns)}")
    outputs, grouping = [(sql, printed) for sql in selected(columns)], ""
    if shape == "res":
        outputs[:0] = [(key, printed) for key in keys]
    else:
        order = selected(columns)
        grouping = "GROUP BY " + ",".join(order)
    if shape == "groupby":
        if rng.random() < 0.2:
            clauses, outputs, grouping, order = clauses[:-1], [], "", ["1"]
        totals = [(rng.choice(["count", "sum", "avg", "min", "max"]), *c) for c in pick(NUMBERS, 5)]
        clauses.append("res:count," + ",".join(f"{f}({name(side, i)})" for f, side, i in totals))
        outputs += [("count(*)", str), *(aggregate(*total) for total in totals)]
    rng.shuffle(clauses)
    sql = f"SELECT {','.join(sql for sql, _ in outputs)} FROM {' '.join(source)} {grouping}"
    return clauses, f"{sql} ORDER BY {','.join(order)}", [show for _, show in outputs]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_agrees_with_sqlite(tusk, seed):
    rng = random.Random(seed)
    database = sqlite3.connect(":memory:")
    sides, inputs = rng.choice(["R", "RS", "RS"]), {}
    for side in sides:
        while not inputs.get(side):
            kind = rng.choice(["pipes", "csv", "gzip", "table"][: 3 if side in inputs else 4])
            rows = make_rows(rng, kind != "pipes")
            inputs[side] = save(tusk, rng, side, rows, kind)
        load(database, side, rows)

    def name(side, i):
        return f"{side}.f:c{i}" if inputs[side].startswith("table:") else f"{side}{i}"

    clauses, sql, printers = make_query(rng, sides, name)
    expected = "".join(
        "\t".join(show(field) for show, field in zip(printers, row, strict=True)) + "\n"
        for row in database.execute(sql)
    ).encode()
    query = ["query", *(f"{side}={path}" for side, path in inputs.items()), *clauses, "--no-header"]
    small_splits = ["-D", "mapreduce.input.fileinputformat.split.maxsize=20000"]
    assert tusk(*query) == expected, query
    for algorithm in ("hash", "sort"):
        memory = rng.choice(["64K", "300K", "1M"])
        options = ["--algorithm", algorithm, "--memory", memory, "--threads", rng.randint(1, 3)]
        assert tusk(*query, *options, *small_splits * rng.randint(0, 1)) == expected, (
            query + options
        )
    fresh = Tusk(BUILD / "tusk_with_processes", tusk.environment)
    options = ["--on", "processes", "--reducers", 3, "--algorithm", rng.choice(["hash", "sort"])]
    fresh(*query, *options, *small_splits, "--out", "out")
    assert b"".join(files("out").values()) == expected, query + options
