#!/usr/bin/env python3
"""Reads a web server's access log, and prints the status and the size of each response."""
import re
import sys

RESPONSE = re.compile(rb'" (\d{3}) (\d+|-)')

# Logs are not always valid UTF-8, so read bytes.
for line in sys.stdin.buffer:
    response = RESPONSE.search(line)
    if response:
        status, size = response.groups()
        # What comes before the first tab is the key.
        print(f"{int(status)}\t{0 if size == b'-' else int(size)}")
    else:
        # A line of this shape on stderr adds to a counter.
        print("reporter:counter:Access log,Malformed lines,1", file=sys.stderr)
