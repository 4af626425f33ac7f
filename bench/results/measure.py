"""Makes training sets and has the judge score them. Scores are kept by content, so only changes are scored again."""

import hashlib
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COPIES = 20
SEEDS = 3
# Larger sets, and the slow tagger, are scored with one seed.
MOST_FOR_ALL_SEEDS = 200
METHODS = ("none", "substitution", "slotsmith", "adapted")


@dataclass(frozen=True)
class Score:
    f1: float
    deviation: float


def run(*command: object) -> str:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@dataclass(frozen=True)
class Bench:
    kit: Path
    """Holds bench/judge.py, bench/substitute.py and data/eval."""
    work: Path
    slotsmith: Path
    ablate: Path

    def original(self, name: str, size: int) -> Path:
        """A size that the kit lacks is the start of the next larger set."""
        folder = self.kit / "data/eval" / name
        sizes = [int(path.stem.removeprefix("train-")) for path in folder.glob("train-*.conll")]
        text = (folder / f"train-{min(n for n in sizes if n >= size)}.conll").read_text(encoding="utf-8")
        copy = self.work / f"{name}-{size}" / "train.conll"
        # Keeps what slotsmith remembers out of any project above.
        (copy.parent / ".slotsmith").mkdir(parents=True, exist_ok=True)
        copy.write_text("".join(f"{block}\n\n" for block in text.strip("\n").split("\n\n")[:size]), encoding="utf-8")
        return copy

    def made(self, name: str, size: int, method: str) -> Path:
        original = self.original(name, size)
        made, model = original.with_name(f"{method}.conll"), original.with_name("model")
        if method == "none":
            return original
        if made.exists():
            return made
        if method == "substitution":
            made.write_text(run(sys.executable, self.kit / "bench/substitute.py", original, COPIES), encoding="utf-8")
            return made
        if method == "adapted":
            run(self.slotsmith, "train", original, "-o", model)
        chosen = ("--model", model) if method == "adapted" else ()
        run(self.slotsmith, "augment", original, "-n", COPIES, "--seed", 0, "-o", made, *chosen)
        return made

    def variant(self, name: str, size: int, variant: str) -> tuple[Path, dict[str, float]]:
        """The training set of one of `ablate`'s variants, and its diversity."""
        original = self.original(name, size)
        made, diversity = (original.with_name(f"{variant}.{kind}") for kind in ("conll", "json"))
        if not diversity.exists():
            diversity.write_text(run(self.ablate, variant, original, made), encoding="utf-8")
        return made, json.loads(diversity.read_text(encoding="utf-8"))

    def judge(self, name: str, train: Path, tagger: str = "bilstm", seeds: int = SEEDS) -> Score:
        kept = self.work / "scores" / f"{name}-{tagger}-{hashlib.sha256(train.read_bytes()).hexdigest()[:16]}"
        if not kept.exists():
            dev, test = (self.kit / "data/eval" / name / f"{split}.conll" for split in ("dev", "test"))
            options = ("--tagger", tagger, "--seeds", seeds)
            printed = run(sys.executable, self.kit / "bench/judge.py", train, dev, test, *options)
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(printed, encoding="utf-8")
        f1, deviation = re.findall(r"\d+\.\d+", kept.read_text(encoding="utf-8"))[:2]
        return Score(float(f1), float(deviation))

    def score(self, name: str, size: int, method: str, tagger: str = "bilstm") -> Score:
        seeds = SEEDS if size <= MOST_FOR_ALL_SEEDS and tagger == "bilstm" else 1
        return self.judge(name, self.made(name, size, method), tagger, seeds)
