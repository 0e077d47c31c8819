#!/usr/bin/env python3
"""Prints each status with its number of responses and their total size."""
import itertools
import sys

# Lines arrive sorted by key, so all those of one status come together.
pairs = (line.rstrip("\n").split("\t") for line in sys.stdin)
for status, responses in itertools.groupby(pairs, key=lambda pair: pair[0]):
    count = total_bytes = 0
    for _, size in responses:
        count += 1
        total_bytes += int(size)
    print(f"{status}\t{count}\t{total_bytes}")
