"""Chooses training examples from the output of `slotsmith pairs`."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

LONGEST = 26
# An intent's share grows with the square root of its size past this many sources.
INTENT_SOURCES = 400
# The share of sources kept, by number of slots. Slotless small talk would otherwise be half of the data.
KEPT_BY_SLOTS = (0.55, 0.8)
# Corpora with many ungrammatical or generated sentences are thinned out.
KEPT_BY_CORPUS = {"multidogo": 0.2, "bitext_support": 0.15, "restaurants8k": 0.6}
SLOT_CUES = {"at", "by", "for", "from", "in", "near", "on", "to", "with", "before", "after"}


@dataclass(frozen=True)
class Slot:
    """The label and occurrence that match a slot between a source and its targets."""

    label: str
    occurrence: int


Item = str | Slot


@dataclass(frozen=True)
class Target:
    items: tuple[Item, ...]
    rank: int
    strict: bool


@dataclass(frozen=True)
class Example:
    """One source with all its targets, which share a pass through the encoder."""

    intent: str
    source: tuple[Item, ...]
    values: dict[Slot, str]
    targets: tuple[Target, ...]


def parse(items: list[str | dict[str, str]]) -> tuple[tuple[Item, ...], dict[Slot, str]]:
    parsed: list[Item] = []
    values: dict[Slot, str] = {}
    for item in items:
        if isinstance(item, str):
            parsed.append(item)
        else:
            slot = Slot(item["label"], sum(other.label == item["label"] for other in values))
            values[slot] = item["value"]
            parsed.append(slot)
    return tuple(parsed), values


def read(path: Path) -> Iterator[Example]:
    with path.open(encoding="utf-8") as lines:
        for (intent, items), pairs in groupby(map(json.loads, lines), lambda pair: (pair["intent"], pair["source"])):
            source, values = parse(items)
            targets = [Target(parse(pair["target"])[0], pair["rank"], pair["closeness"] == 1) for pair in pairs]
            targets = [target for target in targets if 1 < len(target.items) <= LONGEST and target.items != source]
            if targets and 0 < len(source) <= LONGEST:
                yield Example(f"{path.stem}/{intent}", source, values, tuple(targets))


def select(folder: Path, rng: random.Random) -> list[Example]:
    """A sample in which no corpus or intent crowds out the rest."""
    groups = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        for example in read(path):
            groups[path.stem, example.intent, min(len(example.values), 3)].append(example)
    chosen = []
    for (corpus, _, slots), examples in groups.items():
        share = KEPT_BY_CORPUS.get(corpus, 1.0)
        if slots < len(KEPT_BY_SLOTS):
            share *= KEPT_BY_SLOTS[slots]
        if slots < 3:
            share *= min(1.0, (INTENT_SOURCES * (slots + 1) / len(examples)) ** 0.5)
        chosen += [example for example in examples if rng.random() < share]
    return chosen


def written_words(examples: list[Example]) -> Counter[str]:
    """How often targets use each word that they could not have copied."""
    return Counter(
        item
        for example in examples
        for target in example.targets
        for item in target.items
        if isinstance(item, str) and item not in example.source
    )


def writable(examples: list[Example], words: set[str]) -> list[Example]:
    """Without the targets that need a word outside both the vocabulary and their source."""
    kept = []
    for example in examples:
        targets = tuple(t for t in example.targets if all(i in words or i in example.source for i in t.items))
        if targets:
            kept.append(replace(example, targets=targets))
    return kept


class Variation:
    """Adds slots to examples, since the corpora have few utterances with many and label few kinds of word."""

    def __init__(self, examples: list[Example], common_words: set[str]) -> None:
        self.common_words = common_words
        self.tails: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for example in examples:
            if len(example.source) > 2:
                cue, last = example.source[-2:]
                if isinstance(cue, str) and cue in SLOT_CUES and isinstance(last, Slot):
                    self.tails[domain(example)].append((cue, example.values[last]))

    def apply(self, example: Example, rng: random.Random) -> Example:
        while rng.random() < 0.3:
            example = self.label_a_word(example, rng)
        while example.values and rng.random() < 0.15:
            example = self.add_a_tail(example, rng)
        return example

    def label_a_word(self, example: Example, rng: random.Random) -> Example:
        sentences = [example.source, *(target.items for target in example.targets)]
        shared = [
            item
            for item in example.source
            if isinstance(item, str) and item not in self.common_words and all(s.count(item) == 1 for s in sentences)
        ]
        if not shared:
            return example
        word = rng.choice(shared)
        slot = Slot("", len(example.values))
        source, *targets = (tuple(slot if item == word else item for item in sentence) for sentence in sentences)
        relabelled = tuple(replace(old, items=new) for old, new in zip(example.targets, targets, strict=True))
        return Example(example.intent, source, example.values | {slot: word}, relabelled)

    def add_a_tail(self, example: Example, rng: random.Random) -> Example:
        tails = self.tails.get(domain(example))
        sentences = [example.source, *(target.items for target in example.targets)]
        if not tails or any(len(s) > LONGEST or {".", "?"} & set(s) for s in sentences):
            return example
        cue, value = rng.choice(tails)
        if cue in example.source:
            return example
        slot = Slot("", len(example.values))
        source, *targets = (
            (*s[:-1], cue, slot, "please") if s[-1] == "please" and "," not in s else (*s, cue, slot) for s in sentences
        )
        longer = tuple(replace(old, items=new) for old, new in zip(example.targets, targets, strict=True))
        return Example(example.intent, source, example.values | {slot: value}, longer)


def domain(example: Example) -> str:
    return example.intent.split("|")[0]
