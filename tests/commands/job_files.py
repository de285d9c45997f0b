"""The files that the jobs in tests/hadoop/job_commands.txt use."""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

from conftest import lines, write

MAPPER = """#!/usr/bin/env python3
import sys
for line in sys.stdin.buffer:
    for word in line.split():
        sys.stdout.buffer.write(word + b"\\t1\\n")
"""
REDUCER = """#!/usr/bin/env python3
import itertools, sys
pairs = (line.split(b"\\t") for line in sys.stdin.buffer)
for word, group in itertools.groupby(pairs, lambda pair: pair[0]):
    sys.stdout.buffer.write(b"%s\\t%d\\n" % (word, sum(int(count) for _, count in group)))
"""
SHOW = """#!/bin/sh
cat
for name in my_own_name mapreduce_job_name A B C M N mapreduce_task_partition \\
    mapred_task_is_map map_input_file mapreduce_map_input_start mapreduce_map_input_length \\
    mapreduce_job_maps mapreduce_job_reduces mapreduce_input_fileinputformat_inputdir \\
    mapreduce_output_fileoutputformat_outputdir mapreduce_job_user_name; do
  echo "$mapreduce_task_ismap $name=$(printenv $name)"
done
echo "$mapreduce_task_attempt_id $mapred_tip_id" | sed 's/_[0-9]*_[0-9]*_/_JOB_/g'
test -d "$TMPDIR"
"""
COUNT = """#!/bin/sh
cat
echo 'reporter:counter:Mine,Two words,5
reporter:counter:Mine,Two words,-2
reporter:counter:Mine,Malformed,1,2
reporter:counter:Mine,Not a number, 1
reporter:status:working' >&2
printf 'reporter:counter:Mine,Unended,+1 ' >&2
"""
JOB_XML = """<?xml version="1.0"?>
<configuration>
  <property><name>my.own-name</name><value>loses</value></property>
  <property><name> mapred.job.name </name><value>a &amp; b</value></property>
  <property><name>mapreduce.job.reduces</name><value>0</value></property>
</configuration>
"""
AGGREGATES = {
    "LongValueSum:s": [1, "+2", -10],
    "longvaluemax:m:x": [-5, -3],
    "LongValueMin:n": [7, 9],
    "DoubleValueSum:d": [0.5, "1e7", " 2 "],
    "DoubleValueSum:e": [1, 2],
    "DoubleValueSum:f": [0.0005],
    "StringValueMax:t": ["b", "ab", "é"],
    "StringValueMin:t": ["b", "ab"],
    "UniqValueCount:u": ["x", "y", "x", ""],
    "ValueHistogram:h": ["x", "y", "x", "z\t5", "w", "y\t2"],
}


def make_programs():
    """In the launch folder, none of them executable."""
    write("mapper.py", MAPPER)
    write("reducer.py", REDUCER)
    write("show.sh", SHOW)
    write("count.sh", COUNT)
    write("job.xml", JOB_XML)
    write("lib/plain.sh", "tr a-z A-Z\n")
    write("lib/stop.txt", "the\n")
    with zipfile.ZipFile("pack.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("d/x.txt", "zipped\n")
    with tarfile.open("pack.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("d/x.txt")
        member.size = 7
        archive.addfile(member, io.BytesIO(b"tarred\n"))


def make_inputs():
    """Under in/, which goes to /in."""
    write("in/words/a.txt", "the cat and the hat\nthis then that\n\nthe end\n")
    write("in/words/b.txt", "é 中文 😀 the\nkey\tvalue and more\nthat is all")
    write("in/words/_notes", "hidden\n")
    write("in/words/.notes", "hidden\n")
    write("in/one.txt", "one\n")
    write("in/empty", "")
    write("in/numbers.txt", lines(n * n for n in range(40)))
    write("in/large.txt", lines(range(1_000_000)))
    write("in/windows.txt", "\ufeffone two\r\nthree\rfour\r\n\r\nfive")
    write("in/utf16.txt", "wide\ntext\n".encode("utf-16"))
    write("in/upper.GZ", gzip.compress(b"decoded\n"))
    write("in/misnamed", b"\x1f\x8b\x08 not decoded\n")
    write("in/unsorted/a", "b" * 100 + "a" * 100)
    write("in/unsorted/b", "c" * 100)
    write("in/tree/top.txt", "top\n")
    write("in/tree/sub/deep.txt.gz", gzip.compress(b"deep\n"))
    write("in/tree/_skipped/file.txt", "hidden\n")
    write("in/pack.tgz", Path("pack.tar.gz").read_bytes())
    Path("in/nothing").mkdir()
    rows = ["pear,north,3", "fig,south,10", "pear,north,4", "plum,north", "fig", "fig,north,1,x"]
    write("in/sales.csv", lines([*rows, "pear,east,20"]))
    write("in/addresses.txt", lines(f"{n % 3 + 9}.{n * 7 % 13}.{n % 4}.{n}" for n in range(24)))
    decimals = ["10", "9", "-3", "-20", "0", "0.5", "-0.25", "1.25", "1.3", "100", "-2.5", "011"]
    write("in/decimals.txt", lines([*decimals, "123456789012345678901234567890"]))
    pairs = (f"{key}\t{value}" for key, values in AGGREGATES.items() for value in values)
    write("in/aggregate.txt", lines(pairs))
