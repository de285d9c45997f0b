"""The usual Streaming word count, with reducer.py."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
