"""Writes docs/results.md: python bench/results KIT"""

import argparse
import shutil
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

from measure import METHODS, Bench, Score, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
STANFORD = [f"stanford-{domain}" for domain in ("navigate", "schedule", "weather")]
SIZES = {"atis": (129, 515), "snips": (130, 654), **dict.fromkeys(STANFORD, (100, 500))}
OTHER_LANGUAGES = {"spanish": 200, "chinese": 200}
HEADINGS = ["No augmentation", "Substitution", "slotsmith", "After `train`"]
PAPER = {
    "paper": "The paper's method",
    "no-ranks": "Without ranks",
    "no-filtering": "Without filtering",
    "no-pairs": "Without same-frame pairs",
    "refill-only": "Refill only",
    "noise": "Noise on the encoder's states",
}
LEVERS = {"no-paraphrases": "Paraphrases", "no-combinations": "Slot combinations", "no-new-values": "New values"}
LEVER_SETS = ("atis", "snips", "stanford-schedule")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def shown(score: Score) -> str:
    return f"{score.f1:.1f} ±{score.deviation:.1f}" if score.deviation else f"{score.f1:.1f}"


def gains(bench: Bench) -> str:
    def row(name: str, size: int) -> list[str]:
        return [f"{name} {size}", *(shown(bench.score(name, size, method)) for method in METHODS)]

    means = [statistics.mean(bench.score(name, 100, method).f1 for name in STANFORD) for method in METHODS]
    rows = [
        *(row(name, small) for name, (small, _) in SIZES.items()),
        ["Mean of the three Stanford sets", *(f"{mean:.1f}" for mean in means)],
        *(row(name, size) for name, size in OTHER_LANGUAGES.items()),
        ["atis 129, MiniLM tagger", *(shown(bench.score("atis", 129, method, "minilm")) for method in METHODS)],
    ]
    return table(["Set", *HEADINGS], rows)


def curve(bench: Bench) -> str:
    def row(name: str, size: int) -> list[str]:
        none, substitution, ours = (bench.score(name, size, method).f1 for method in METHODS[:3])
        return [name, str(size), f"{none:.1f}", f"{substitution - none:+.1f}", f"{ours - none:+.1f}"]

    rows = (row(name, size) for name, sizes in SIZES.items() for size in sizes)
    return table(["Set", "Utterances", HEADINGS[0], "Gain with substitution", "Gain with slotsmith"], rows)


def ablations(bench: Bench) -> str:
    def row(variant: str, title: str) -> list[str]:
        made, diversity = bench.variant("atis", 129, variant)
        measures = f"{diversity['new_templates']:.0f}", f"{diversity['largest_distance']:.1f}"
        return [title, shown(bench.judge("atis", made)), *measures]

    rows = (row(*variant) for variant in {**PAPER, "all-levers": "slotsmith"}.items())
    return table(["Method", "F1", "New templates", "Largest edit distance"], rows)


def levers(bench: Bench) -> str:
    def share(variant: str, name: str) -> str:
        full, without = (bench.judge(name, bench.variant(name, SIZES[name][0], v)[0]) for v in ("all-levers", variant))
        return f"{full.f1 - without.f1:+.1f}"

    rows = ([title, *(share(variant, name) for name in LEVER_SETS)] for variant, title in LEVERS.items())
    return table(["Lever", *(f"{name} {SIZES[name][0]}" for name in LEVER_SETS)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the folder with bench/judge.py, bench/substitute.py and data/eval")
    parser.add_argument("--work", type=Path, default=ROOT / "target/results", help="for training sets and scores")
    parser.add_argument("--resume", action="store_true", help="keep the last run's binaries and training sets")
    args = parser.parse_args()
    built = ROOT / "target/release"
    if not args.resume:
        run("cargo", "build", "--manifest-path", ROOT / "Cargo.toml", "--release", "--bins", "--example", "ablate")
        for folder in args.work.glob("*/train.conll"):
            shutil.rmtree(folder.parent)
    bench = Bench(args.kit, args.work, built / "slotsmith", built / "examples/ablate")
    tables = {make.__name__: make(bench) for make in (gains, curve, levers, ablations)}
    page = Template((HERE / "page.md").read_text(encoding="utf-8")).substitute(tables)
    (ROOT / "docs/results.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
