"""Reads a BPAR_TRACE file and checks what viewers of Chrome's JSON traces rely on."""

import json
from pathlib import Path
from typing import Any

from support.commands import Fault

Event = dict[str, Any]

CATEGORIES = ("planning", "computing", "transfer", "waiting")


def check_nesting(events: list[Event]) -> None:
    """A viewer drops a slice that starts within another of its thread, and ends after it."""
    spans = [(round(event["ts"] * 1000), round(event["dur"] * 1000)) for event in events]
    open_ends: list[int] = []
    for start, length in sorted(spans, key=lambda span: (span[0], -span[1])):
        open_ends = [end for end in open_ends if end > start]
        if start < 0 or length < 0 or any(start + length > end for end in open_ends):
            raise Fault(f"the slice of {length} ns at {start} ns does not nest")
        open_ends.append(start + length)


def read_slices(path: Path, ranks: int) -> list[Event]:
    """Every rank must have a named thread, with slices that nest."""
    events: list[Event] = json.loads(path.read_text())["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    if names != {rank + 1: f"rank {rank}" for rank in range(ranks)}:
        raise Fault(f"the threads are {names}")
    slices = [event for event in events if event["ph"] != "M"]
    for event in slices:
        if (event["ph"], event["pid"]) != ("X", 1) or event["cat"] not in CATEGORIES:
            raise Fault(f"unexpected event: {event}")
    for thread in names:
        check_nesting([event for event in slices if event["tid"] == thread])
    return slices
