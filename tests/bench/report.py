"""How measurements are written."""

import sys
from collections.abc import Iterable
from statistics import median


def spread(values: list[float], unit: str, digits: int) -> str:
    low, middle, high = (f"{value:.{digits}f}" for value in (min(values), median(values), max(values)))
    return f"{middle} {unit} ({low} to {high})"


def ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(ours) / median(theirs):.2f}"


def table(heading: list[str], rows: Iterable[Iterable[object]]) -> list[str]:
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in (heading, *rows))
    return [head, "|" + "---|" * len(heading), *body]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
