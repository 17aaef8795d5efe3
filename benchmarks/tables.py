"""Prints Markdown tables a row at a time."""


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print_row("---", *["--:"] * (len(titles) - 1))
