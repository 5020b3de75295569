"""The chain of steps that decided how long an operation took, from the journal's own timings."""

from collections.abc import Iterator
from typing import Any

from bench.metering import CORES, Metered
from bench.report import table

# A shorter gap between two steps is only the engine passing from one to the next.
NOTABLE_GAP = 0.1


def critical_path(steps: list[Any]) -> list[Any]:
    """Back from the step that ended last, each time to the last that it waited for."""
    by_key = {step["key"]: step for step in steps}
    path = [max(steps, key=lambda step: step["finishedAt"])]
    while awaited := [by_key[key] for key in path[0]["after"] if key in by_key]:
        path.insert(0, max(awaited, key=lambda step: step["finishedAt"]))
    return path


def _stretches(operation: Any, run: Metered) -> Iterator[tuple[str, float, float]]:
    """They cover the whole run."""
    at = operation["startedAt"] / 1000
    yield "Connecting, observing and planning", run.began, at
    for step in critical_path(operation["steps"]):
        start, end = step["startedAt"] / 1000, step["finishedAt"] / 1000
        if start - at > NOTABLE_GAP:
            yield "Waiting for its turn", at, start
        yield f"`{step['key']}`" + (f", {step['attempts']} attempts" if step["attempts"] > 1 else ""), start, end
        at = end
    yield "Ending", at, run.ended


def path_table(title: str, operation: Any, run: Metered) -> list[str]:
    rows = (
        (name, f"{start - run.began:.1f} s", f"{end - start:.2f} s", f"{run.cores_busy(start, end):.1f}")
        for name, start, end in _stretches(operation, run)
    )
    return ["", *table([f"Critical path: {title}", "From", "Took", f"Cores busy, of {CORES}"], rows)]
