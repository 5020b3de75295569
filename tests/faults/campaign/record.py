"""What a shard has achieved, as its results file keeps it, and the table of all shards."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

MOMENTS = ("during", "unrecorded")


@dataclass
class Kill:
    round: int
    # The steps that had begun and not ended.
    during: list[str]
    # Those whose work was done, without the journal having that.
    unrecorded: list[str]
    database_locked: bool


@dataclass
class Record:
    shard: str
    seed: int
    steps: list[str] = field(default_factory=list)
    kills: list[Kill] = field(default_factory=list)
    # Those that have ended with the cluster checked.
    rounds: int = 0
    seconds: float = 0
    problems: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path, shard: str, seed: int) -> "Record":
        if not (file := folder / f"{shard}.json").exists():
            return cls(shard, seed)
        fields = json.loads(file.read_text())
        return cls(**fields | {"kills": [Kill(**kill) for kill in fields["kills"]]})

    def save(self, folder: Path) -> None:
        (new := folder / f"{self.shard}.new").write_text(json.dumps(asdict(self), indent=1))
        new.replace(new.with_suffix(".json"))

    def hit(self, moment: str) -> set[str]:
        return {key for kill in self.kills for key in getattr(kill, moment)}

    def missed(self) -> list[str]:
        return [f"{key} ({moment})" for moment in MOMENTS for key in self.steps if key not in self.hit(moment)]

    def has_passed(self) -> bool:
        return bool(self.rounds and self.steps) and not self.problems and not self.missed()


def summary(records: list[Record]) -> str:
    lines = ["| Shard | Steps | Killed during | Done but unrecorded | Kills | Rounds | Minutes | Result |"]
    lines.append("|---" * 8 + "|")
    for each in records:
        result = "passed" if each.has_passed() else "FAILED" if each.rounds or each.problems else "not run"
        hits = (len(each.hit(moment) & set(each.steps)) for moment in MOMENTS)
        cells = (each.shard, len(each.steps), *hits, len(each.kills), each.rounds, f"{each.seconds / 60:.1f}", result)
        lines.append(f"| {' | '.join(map(str, cells))} |")
    for each in records:
        lines += [f"{each.shard}: missed {step}" for step in each.missed()]
        lines += [f"{each.shard}: {problem}" for problem in each.problems]
    return "\n".join(lines)
