"""One dataset at any size, in a format of each family."""

import json
import random
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, cycle, groupby
from pathlib import Path
from typing import Any

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Utterance:
    intent: str
    # Stretches of text, each with its label or None.
    chunks: tuple[tuple[str, str | None], ...]

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.chunks)

    def record(self) -> dict[str, Any]:
        slots, start = [], 0
        for text, label in self.chunks:
            if label:
                slots.append({"label": label, "start": start, "end": start + len(text)})
            start += len(text)
        return {"text": self.text, "intent": self.intent, "slots": slots}

    def tagged(self) -> list[tuple[str, str]]:
        return [
            (word, f"{'I' if at else 'B'}-{label}" if label else "O")
            for text, label in self.chunks
            for at, word in enumerate(text.split())
        ]


def read(binary: str, path: Path) -> list[Utterance]:
    def utterance(record: dict[str, Any]) -> Utterance:
        text, end = record["text"], 0
        chunks: list[tuple[str, str | None]] = []
        for slot in record["slots"]:
            chunks += [(text[end : slot["start"]], None), (text[slot["start"] : slot["end"]], slot["label"])]
            end = slot["end"]
        return Utterance(record["intent"] or "none", tuple(it for it in [*chunks, (text[end:], None)] if it[0]))

    lines = subprocess.check_output([binary, "convert", path, "--to", "jsonl"], encoding="utf-8").split("\n")
    return [utterance(json.loads(line)) for line in lines if line]


def resized(source: list[Utterance], size: int) -> list[Utterance]:
    """A sample of the source or, past its size, copies with other values, half of them made up."""
    rng, values = random.Random(0), defaultdict(list)
    for text, label in chain.from_iterable(utterance.chunks for utterance in source):
        values[label].append(text)

    def value(label: str) -> str:
        return rng.choice(values[label]) if rng.random() < 0.5 else "".join(rng.choices(SYLLABLES, k=4))

    def copies() -> Iterator[Utterance]:
        for old in cycle(it for it in source if any(label for _, label in it.chunks)):
            yield Utterance(old.intent, tuple((value(label) if label else text, label) for text, label in old.chunks))

    chosen = rng.sample(source, min(size, len(source)))
    seen, more = set(chosen), copies()
    while len(chosen) < size:
        if (new := next(more)) not in seen:
            seen.add(new)
            chosen.append(new)
    return sorted(chosen, key=lambda utterance: utterance.intent)


def one_frame(size: int) -> list[Utterance]:
    """As many wordings of a single frame."""
    rng, words = random.Random(0), [first + second for first in SYLLABLES[:20] for second in SYLLABLES[:20]]
    wordings = (" ".join(rng.choices(words, k=rng.randint(4, 12))) for _ in range(size))
    return [Utterance("go", ((f"{wording} to ", None), (rng.choice(SYLLABLES) + "x", "city"))) for wording in wordings]


def columns(data: list[Utterance]) -> str:
    return "\n".join(f"# intent = {it.intent}\n" + "".join(f"{w}\t{tag}\n" for w, tag in it.tagged()) for it in data)


def lines(data: list[Utterance]) -> str:
    return "".join(" ".join(f"{word}:{tag}" for word, tag in it.tagged()) + f" <=> {it.intent}\n" for it in data)


def offsets(data: list[Utterance]) -> str:
    return "".join(json.dumps(it.record()) + "\n" for it in data)


def one_line(data: list[Utterance]) -> str:
    return json.dumps([it.record() for it in data])


def tags(data: list[Utterance]) -> str:
    def record(it: Utterance) -> dict[str, Any]:
        words, tags = zip(*it.tagged(), strict=True)
        return {"tokens": words, "ner_tags": tags, "intent": it.intent}

    return "".join(json.dumps(record(it)) + "\n" for it in data)


def chunks(data: list[Utterance]) -> str:
    def record(it: Utterance) -> dict[str, Any]:
        return {"data": [{"text": text} | ({"entity": label} if label else {}) for text, label in it.chunks]}

    return json.dumps({name: [*map(record, group)] for name, group in groupby(data, lambda it: it.intent)}, indent=1)


def markup(data: list[Utterance]) -> str:
    def example(it: Utterance) -> str:
        return "    - " + "".join(f"[{text}]({label})" if label else text for text, label in it.chunks) + "\n"

    groups = groupby(data, lambda it: it.intent)
    return "nlu:\n" + "".join(f"- intent: {name}\n  examples: |\n" + "".join(map(example, it)) for name, it in groups)


FORMATS: dict[str, Callable[[list[Utterance]], str]] = {
    "conll": columns,
    "lines": lines,
    "jsonl": offsets,
    "one-line": one_line,
    "tags": tags,
    "chunks": chunks,
    "yaml": markup,
}
