"""Input past a limit in docs/limits.md is refused by name, with little memory to do it in."""

import pytest
from conftest import BUILD

CAP_KB = 600_000
ENDLESS = "tr '\\0' x </dev/zero"
IMPORT = "tusk import - table:t --columns KEY,f:v --separator ,"
CASES = {
    "line": (f"{ENDLESS} | tusk sort - -", "longer than"),
    "packed-line": (f"{ENDLESS} | head -c 900M | zstd >a.zst; tusk dedup a.zst -", "longer than"),
    "quote": (
        "mkfifo a.csv; (echo 'k,v'; echo 'k,\"'; yes) >a.csv & tusk query R=a.csv distinct:R0",
        "quote",
    ),
    "zstd-window": (r"printf '\x28\xb5\x2f\xfd\0\xa8\1\0\0' >a.zst; tusk sort a.zst -", "window"),
    "glob": ("tusk sort " + "'{a,b}'" * 20 + " -", "more than 10000 patterns"),
    "splits": (
        "seq 400000 >a; tusk sort -D mapreduce.input.fileinputformat.split.maxsize=1 a -",
        "more than 1000000 splits",
    ),
    "top": ("tusk wordcount --top 1000001 - - </dev/null", "1000000"),
    "digits": ("yes 9e37 | head | tusk query R=- --separator , 'res:sum(R0)'", "38 digits"),
    "results": ("echo 1 | tusk query R=- res:R0" + ",R0" * 1000, "1000"),
    "row-key": (f"({ENDLESS} | head -c 32768; echo ,1) | {IMPORT}", "32767"),
    "cell": (f"(printf 'a,b\\nk,'; {ENDLESS} | head -c 11M) | {IMPORT}", "10 MiB"),
    "qualifier": (
        "hbase shell -n <<<\"create 't', 'f'; put 't', 'r', 'f:' + 'q' * 65536, 1\"",
        "65535",
    ),
    "filter": (
        "hbase shell -n <<<\"create 't', 'f'; scan 't', FILTER => '(' * 1000000\"",
        "less nesting",
    ),
    "exported-columns": (
        "seq 16385 | sed 's/.*/f:&/' | paste -sd, >c;"
        " (printf k; yes ,1 | head -16385 | tr -d '\\n') |"
        " tusk import --separator , - table:t --columns KEY,$(<c); tusk export table:t -",
        "more than 16384 columns",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused(tusk, case):
    script, cause = CASES[case]
    result = tusk.shell(f"ulimit -d {CAP_KB}; PATH=$PATH:{BUILD}; {script}")
    assert result.returncode in (1, 2), result.stderr
    assert cause in result.stderr


def test_a_job_larger_than_the_cap_spills(tusk):
    script = "seq 40000000 | tusk sort --quiet --type int --reverse - - | sed -n '1p;$p'"
    result = tusk.shell(f"ulimit -d 200000; PATH=$PATH:{BUILD}; {script}")
    assert result.stdout == b"40000000\n1\n", result.stderr
