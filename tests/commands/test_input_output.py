"""Files as people save them, and the command line."""

import bz2
import gzip
import io
import lzma
import os
import pty
import subprocess
import tarfile
import zipfile

import pytest
from conftest import files, lines, write

TEXT = "é b\n中 b\n"
COUNTS = "b\t2\né\t1\n中\t1\n".encode()


def zstd(data, *options):
    command = ["zstd", "--quiet", "--stdout", *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("a.txt", data)
    return archive.getvalue()


def tarred(_data):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as file:
        file.addfile(tarfile.TarInfo("a.txt"))
    return archive.getvalue()


CODECS = {".gz": gzip.compress, ".bz2": bz2.compress, ".zst": zstd}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_give_the_clean_result(tusk, encoding, line_end):
    data = ("\ufeff" + TEXT.replace("\n", line_end)).encode(encoding)
    assert tusk("sort", write("in", data), "-") == TEXT.encode()
    assert tusk("sort", write("in.gz", gzip.compress(data)), "-") == TEXT.encode()
    assert tusk("sort", "-", "-", stdin=data) == TEXT.encode()


def test_a_large_utf16_file_is_not_cut_into_splits(tusk):
    write("in", (TEXT * 100_000).encode("utf-16"))
    split = "-Dmapreduce.input.fileinputformat.split.maxsize=9999"
    assert tusk("dedup", split, "in", "-") == TEXT.encode()


def test_other_encodings_are_named_and_never_guessed(tusk):
    write("in", TEXT.encode("gbk"))
    assert tusk("wordcount", "--encoding", "GBK", "in", "-") == COUNTS
    assert tusk("dedup", "in", "-") == TEXT.encode("gbk")
    assert "is not valid UTF-8" in tusk.fails("dedup", "--encoding", "UTF-8", "in", "-")
    assert "unknown encoding" in tusk.fails("dedup", "--encoding", "nope", "in", "-", status=2)
    assert "not valid UTF-16" in tusk.fails("dedup", write("cut", TEXT.encode("utf-16")[:-1]), "-")


@pytest.mark.parametrize("suffix", CODECS)
def test_compressed_files_of_several_members(tusk, suffix):
    data = CODECS[suffix](TEXT.encode()[:6]) + CODECS[suffix](TEXT.encode()[6:])
    assert tusk("wordcount", write("in" + suffix.upper(), data), "-") == COUNTS
    for damaged in (data[:-3], b""):
        message = tusk.fails("wordcount", "--skip-bad", write("cut" + suffix, damaged), "out")
        assert f"cut{suffix}: " in message
        assert "truncated" in message
    assert "plain text" in tusk.fails("wordcount", write("plain" + suffix, TEXT), "out")
    assert not os.path.exists("out")


def test_zstd_with_a_long_window(tusk):
    write("in.zst", zstd(TEXT.encode(), "--long=30"))
    assert tusk("wordcount", "--memory=2G", "in.zst", "-") == COUNTS
    assert "raise --memory" in tusk.fails("wordcount", "--memory=64M", "in.zst", "-")


@pytest.mark.parametrize(
    ("pack", "kind"),
    [
        (gzip.compress, "gzip"),
        (bz2.compress, "bzip2"),
        (zstd, "zstd"),
        (lzma.compress, "xz"),
        (zipped, "zip"),
        (tarred, "tar"),
    ],
)
def test_packed_bytes_are_never_counted_as_text(tusk, pack, kind):
    data = pack(TEXT.encode())
    assert kind in tusk.fails("wordcount", write("in.txt", data), "-")
    assert kind in tusk.fails("wordcount", "-", "-", stdin=data)
    assert kind in tusk.fails("wordcount", write("twice.gz", gzip.compress(data)), "-")


@pytest.mark.parametrize(
    ("codec", "suffix"), [("gzip", ".gz"), ("bzip2", ".bz2"), ("zstd", ".zst")]
)
def test_compressed_output_opens_in_the_usual_tool(tusk, codec, suffix):
    data = lines(range(10**6, 10**6 + 500_000))
    tusk("sort", "--compress", codec, write("in", data), "out")
    part = files("out")["part-r-00000" + suffix]
    assert subprocess.run([codec, "-d"], input=part, capture_output=True, check=True).stdout == data


def test_a_record_delimiter_replaces_the_line_ends(tusk):
    delimiter = "textinputformat.record.delimiter=||"
    assert tusk("sort", "-D", delimiter, "-", "-", stdin=b"b\n1||a||") == b"a\nb\n1\n"


def test_odd_names_are_taken_literally(tusk, tmp_path):
    for name in ("[a,b]", "中 文 %20", "-dash", "a:b", "x{1"):
        assert tusk("sort", "--", write(name, name), "-") == lines([name])
    assert tusk("sort", f"file://{tmp_path}/a:b", "-") == b"a:b\n"


def test_named_pipes_are_inputs(tusk):
    script = '"$0" sort --reducers 2 <(echo b) <(echo a) -'
    result = subprocess.run(
        ["bash", "-c", script, tusk.program], env=tusk.environment, capture_output=True, check=True
    )
    assert result.stdout == b"a\nb\n"


def test_an_empty_file_is_an_input_but_an_empty_folder_is_not(tusk):
    tusk("sort", write("empty", ""), "out")
    assert files("out") == {"_SUCCESS": b"", "part-r-00000": b""}
    write("folder/_SUCCESS", "")
    assert "holds no file" in tusk.fails("sort", "folder", "-")
    assert "cannot read gone: No such file" in tusk.fails("sort", "gone", "-")


def test_options_go_anywhere(tusk):
    write("in", "1\n2\n")
    assert tusk("--threads", 1, "sort", "in", "--reverse", "-", "--type=int") == b"2\n1\n"
    assert b"--reverse" in tusk("sort", "--help")
    assert b"--reverse" in tusk("help", "sort")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("srot in -", "'srot' is not a command"),
        ("sort in", "give an input and then an output"),
        ("sort --bogus in -", "'--bogus' is not an option"),
        ("sort in - --type", "'--type' needs a value"),
        ("sort --rank=no in -", "takes no value"),
        ("sort --type number in -", "text|int|float"),
        ("sort --memory 256 in -", "give it a unit"),
        ("sort --reducers 0 in -", "--reducers"),
        ("sort --compress rar in -", "use gzip, bzip2, zstd"),
        ("sort -D name in -", "NAME=VALUE"),
        ("sort - - -", "only once"),
    ],
)
def test_mistakes_on_the_command_line(tusk, arguments, message):
    write("in", "")
    assert message in tusk.fails(*arguments.split(), status=2)


def test_what_is_not_local_is_refused_and_never_falls_back(tusk):
    assert "must be local" in tusk.fails("sort", write("in", ""), "s3a://bucket/out")
    assert "--on local" in tusk.fails("sort", "--on", "mars", "in", "out")
    assert os.listdir() == ["in"]


def test_records_cannot_drive_the_terminal(tusk):
    message = tusk.fails("sort", "--type=int", write("a\x1b[2J", "\x1b[2J"), "-")
    assert message.count("\\x1b[2J") == 2
    assert "\x1b" not in message


def test_a_job_ends_with_counters_unless_quiet(tusk):
    assert "\t\tMap input records=2\n" in tusk.run("sort", write("in", TEXT), "-").stderr
    assert tusk.run("sort", "--quiet", "in", "-").stderr == ""


def test_long_work_shows_progress(tusk):
    with tusk.start("sort", "-", "plain") as logged:
        ours, theirs = pty.openpty()
        with tusk.start("sort", "-", "out", stderr=theirs) as on_terminal:
            assert os.read(ours, 100).startswith(b"\r\x1b[Kmap ")
            on_terminal.communicate()
        os.close(ours)
        os.close(theirs)
        assert logged.stderr.readline() == b"map 0 B\n"
        logged.communicate()
