"""`hbase shell`, and HBase's tools."""

import os
import pty
import re
import select

import pytest
from conftest import write


def tidy(output):
    """Without the times that change from run to run."""
    output = re.sub(r"Took \d+\.\d{4} seconds\n", "", output.decode())
    return re.sub(r"20[2-9]\d-[-\dT:.]+", "NOW", output)


@pytest.fixture
def shell(tusk):
    def run(script):
        return tidy(tusk("hbase", "shell", "-n", stdin=script.encode(), env={"TZ": "UTC"}))

    run("create 't', {NAME => 'f', VERSIONS => 3}, 'g'")
    return run


def test_put_get_scan_and_delete(shell):
    script = r"""
        put 't', 'r1', 'f:a', 'one', 60000
        put 't', 'r1', 'f:a', 'two', 61500
        put 't', 'r1', 'g', 1.5
        put 't', "r\x00\xff", 'f:a b', '中'
        get 't', 'r1', {COLUMN => 'f:a', VERSIONS => 3}
        delete 't', 'r1', 'f:a'
        delete 't', 'r1', 'g'
        scan 't'
        scan 't', {ROWPREFIXFILTER => "r\x00", FORMATTER => 'toString', COLUMNS => ['g']}
        deleteall 't', {ROWPREFIXFILTER => 'r'}
        scan 't', RAW => true, STARTROW => 'r1', COLUMNS => 'g:', LIMIT => 1
        count 't'
    """
    assert shell(script).splitlines() == [
        "COLUMN  CELL",
        " f:a timestamp=1970-01-01T00:01:01.500, value=two",
        " f:a timestamp=1970-01-01T00:01, value=one",
        "1 row(s)",
        "ROW  COLUMN+CELL",
        r" r\x00\xFF column=f:a b, timestamp=NOW, value=\xE4\xB8\xAD",
        " r1 column=f:a, timestamp=1970-01-01T00:01, value=one",
        "2 row(s)",
        "ROW  COLUMN+CELL",
        "0 row(s)",
        "ROW  COLUMN+CELL",
        " r1 column=g:, timestamp=NOW, type=DeleteFamily",
        " r1 column=g:, timestamp=NOW, type=Delete",
        " r1 column=g:, timestamp=NOW, value=1.5",
        "1 row(s)",
        "0 row(s)",
        "=> 0",
    ]


def test_it_is_ruby(shell):
    script = """
        t = get_table 't'
        for i in 1..3 do
          %w[a b].each { |q|
            t.put "row#{i}", "f:#{q}",
                  <<-TEXT.strip
                  #{i * i}
                  TEXT
          }
        end; nil
        def total(name) count(name, INTERVAL => 2) end; nil
        puts "#{total('t')} in #{list.join}"
        incr 't', 'c', 'g:n', 41; t.incr 'c', 'g:n'; sleep 0.01; get_counter 't', 'c', 'g:n'
        append 't', 'row3', 'f:a', '!'
        get 't', 'c', 'g:n:toLong'
    """
    assert shell(script).splitlines() == [
        "=> Hbase::Table - t",
        "Current count: 2, row: row2",
        "3 row(s)",
        "TABLE",
        "t",
        "1 row(s)",
        "3 in t",
        *(f"COUNTER VALUE = {n}" for n in (41, 42, 42)),
        "CURRENT VALUE = 9!",
        "COLUMN  CELL",
        " g:n timestamp=NOW, value=42",
        "1 row(s)",
    ]


def test_the_java_classes_of_tutorials(shell, tusk):
    shell("%w[ann bob o'b].each { |n| put 't', n, 'f:name', n }; put 't', 'zed', 'f:other', 1")
    script = """
        import org.apache.hadoop.hbase.filter.CompareFilter
        import org.apache.hadoop.hbase.filter.SingleColumnValueFilter
        java_import org.apache.hadoop.hbase.util.Bytes
        f = SingleColumnValueFilter.new(Bytes.toBytes('f'), Bytes.toBytes('name'),
              CompareFilter::CompareOp.valueOf('EQUAL'), SubstringComparator.new("'B")); nil
        count 't', FILTER => f
        f.setFilterIfMissing(true); nil
        count 't', FILTER => f
        any = FilterList.new(FilterList::Operator::MUST_PASS_ONE, f); nil
        any.addFilter(org.apache.hadoop.hbase.filter.RowFilter.new(CompareOperator::LESS,
              BinaryComparator.new('c'.to_java_bytes)))
        count 't', FILTER => any
    """
    assert re.findall(r"=> (.*)", shell(script)) == ["2", "1", "3"]
    for line in ("import java.text.SimpleDateFormat", "SimpleDateFormat.new"):
        message = tusk.fails("hbase", "shell", "-n", stdin=line.encode())
        assert "does not run Java" in message
        assert "SimpleDateFormat" in message


def test_attributes_are_remembered(shell):
    script = """
        create_namespace 'ns', {'owner' => 'x'}
        create 'ns:u', {NAME => 'f', TTL => 90061, COMPRESSION => 'gz', IS_MOB => true,
                        CONFIGURATION => {'k' => 'v'}}, 'gone', SPLITS => ['a', 'b']
        alter 'ns:u', {NAME => 'f', VERSIONS => 5}, {'delete' => 'gone'}, MAX_FILESIZE => 9
        snapshot 'ns:u', 's'; disable 'ns:u'; drop 'ns:u'; restore_snapshot 's'
        describe 'ns:u'
        describe_namespace 'ns'
        list_namespace_tables 'ns'
    """
    output = shell(script)
    for part in (
        "ns:u, {TABLE_ATTRIBUTES => {MAX_FILESIZE => '9 B', METADATA",
        "VERSIONS => '5'",
        "TTL => '90061 SECONDS (1 DAY 1 HOUR 1 MINUTE 1 SECOND)'",
        "COMPRESSION => 'GZ'",
        "IS_MOB => 'true', METADATA => {'k' => 'v'}}\n\n1 row(s)",
        "{NAME => 'ns', owner => 'x'}",
        '=> ["u"]',
    ):
        assert part in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scan 'none'", "Unknown table none!"),
        ("put 't', 'r', 'h:q', 1", "Valid column names: f:*, g:*"),
        ("drop 't'", "Table t is enabled. Disable it first."),
        ("create 't', 'f'", "Table already exists: t!"),
        ("scan 't', LIMT => 1", "no option 'LIMT'"),
        ("scan 't', FILTER => 'PageFilter(1'", "Incorrect filter string"),
        ("put 't', 'r'", "wrong number of arguments"),
        ("put 't', 'r', 'f:q', 1, {VISIBILITY => 'secret'}", "VISIBILITY"),
        ("alter 't', NAME => 'f', VERSIONS => 0", "VERSIONS must be"),
        ("\nput 't',, 1", "SyntaxError: line 2"),
    ],
)
def test_an_error_ends_only_a_shell_that_is_not_interactive(shell, tusk, line, message):
    script = f"{line}\nputs 'went on'\n".encode()
    result = tusk.run("hbase", "shell", "-n", stdin=script)
    assert result.returncode == 1
    assert message in result.stderr
    assert b"went on" not in result.stdout
    output = tusk("hbase", "shell", stdin=script).decode()
    assert message in output
    assert output.endswith("went on\n")


def test_scripts_and_exit(tusk):
    write("s.rb", "\ufeffputs ARGV[0]\r\nif true\r\n  exit(3)\r\nend\r\nputs 'no'\r\n")
    result = tusk.run("hbase", "shell", "s.rb", "given")
    assert (result.returncode, result.stdout) == (3, b"given\n")
    assert "SyntaxError" in tusk.fails("hbase", "shell", "-n", stdin=b"puts 'open\n")
    script = """$HBASE_HOME/bin/start-hbase.sh >&2; export HBASE_CONF_DIR=$HBASE_HOME/conf
        hbase shell <<END\ncreate 'a', 'f'\ndisable_all '.*'\ny\nis_disabled 'a'\nexit\nEND"""
    assert tidy(tusk.shell(script).stdout).endswith("successfully disabled\ntrue\n=> true\n")
    assert "HBASE_CONF_DIR has no such file" in tusk.fails(
        "hbase", "shell", "-n", stdin=b"list", env={"HBASE_CONF_DIR": "/c"}
    )


def test_a_terminal_has_completion_and_history_and_blocks_no_one(tusk, shell):
    def session(keys, expected, meanwhile=lambda: None):
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        with tusk.start("hbase", "shell", env={"TERM": "xterm"}, **streams) as process:
            try:
                for typed, awaited in [(b"", b"hbase:001:0> "), (keys, expected), (b"", b"")]:
                    os.write(ours, typed)
                    seen = b""
                    while awaited not in seen:
                        assert select.select([ours], [], [], 30)[0], seen
                        seen += os.read(ours, 4096)
                meanwhile()
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)

    session(b"is_en\t 't'\n", b"=> true", lambda: shell("disable 't'"))
    session(b"\x1b[A\n", b"=> false")


def test_import_tsv_and_row_counter(tusk, shell):
    tool = ["hbase", "org.apache.hadoop.hbase.mapreduce.ImportTsv", "-Dimporttsv.separator=,"]
    tool += ["-Dimporttsv.columns=f:a,HBASE_ROW_KEY,g:b", "-fs", "local"]
    write("in", '"x,k1,\nfirst,k2\nlast,k2\n1,k3,2,3\n')
    assert "in:4: Excessive columns" in tusk.fails(*tool, "t", "in")
    assert "Unknown table" in tusk.fails(*tool, "none", "in")
    assert shell("count 't'").endswith("=> 0\n")
    assert "Bad Lines=1" in tusk.run(*tool, "-Dimporttsv.skip.bad.lines=true", "t", "in").stderr
    assert re.findall(r" (\w+) column=(\S+), \S+ value=(.*)", shell("scan 't'")) == [
        ("k1", "f:a", '"x'),
        ("k1", "g:b", ""),
        ("k2", "f:a", "last"),
    ]
    counter = ["hbase", "org.apache.hadoop.hbase.mapreduce.RowCounter", "t"]
    for options, rows in [([], 2), (["g:b"], 1), (["--range=k2,"], 1)]:
        assert f"ROWS={rows}\n" in tusk.run(*counter, *options).stderr
