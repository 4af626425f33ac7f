"""Reads the corpora as the proofreader does. src/augment/proofreader/words.rs cuts words by the same rules."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

PLAIN, FIRST, INSIDE = range(3)
PAUSE = ","
LONGEST = 30
# Generated, or too often ungrammatical to be examples of good English.
LEFT_OUT = {"bitext_support", "multidogo"}

Word = tuple[str, int]
"""Its text, and whether it is plain, opens a slot or goes on with one."""


@dataclass(frozen=True)
class Sentence:
    words: list[Word]
    corpus: str


def words_of(text: str, slots: list[range]) -> list[Word]:
    words: list[Word] = []
    last_slot = None
    for match in re.finditer(r"\d+|[^\W\d_]+|[,.?!;:]", text):
        slot = next((slot for slot in slots if match.start() in slot), None)
        word = "0" if match[0].isdigit() else match[0].lower() if match[0].isalpha() else PAUSE
        if word == PAUSE and (slot or not words or words[-1][0] == PAUSE):
            continue
        words.append((word, PLAIN if slot is None else INSIDE if slot == last_slot else FIRST))
        last_slot = slot
    return words[:-1] if words and words[-1][0] == PAUSE else words


def read(folder: Path) -> list[Sentence]:
    distinct: dict[tuple[Word, ...], Sentence] = {}
    for path in sorted(path for path in folder.glob("*.jsonl") if path.stem not in LEFT_OUT):
        with path.open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                words = words_of(record["text"], [range(slot["start"], slot["end"]) for slot in record["slots"]])
                if 0 < len(words) <= LONGEST:
                    distinct[tuple(words)] = Sentence(words, path.stem)
    return list(distinct.values())
