"""Prints the closing line of a CI run, from Meson's logs and the number of failed stages."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main() -> None:
    logs = Path().glob("build*/meson-logs/testlog.junit.xml")
    counts = Counter(
        verdict(case) for log in logs for case in ElementTree.parse(log).iter("testcase")
    )
    # A stage can fail outside any test.
    failed = max(counts["failed"], int(sys.argv[1]))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")


if __name__ == "__main__":
    main()
