"""Spoils people's sentences in the ways that paraphrasing, crossing and refilling go wrong."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from sentences import FIRST, INSIDE, PAUSE, PLAIN, Sentence, Word

COMMON = 150
# Dropping one of these leaves a good sentence.
OPTIONAL = {PAUSE, "please", "ok", "okay", "yes", "also", "just", "now", "that", "my", "all", "some", "any", "me"}

Stretches = list[list[Word]]
"""A sentence in pieces, with a fault at each seam."""


def slots_of(words: list[Word]) -> list[slice]:
    edges = [*cuts(words), len(words)]
    return [slice(start, end) for start, end in pairwise(edges) if words[start][1] == FIRST]


def cuts(words: list[Word]) -> list[int]:
    return [at for at, (_, mark) in enumerate(words) if mark != INSIDE]


def as_value(words: list[Word]) -> list[Word]:
    return [(word, INSIDE if at else FIRST) for at, (word, _) in enumerate(words)]


class Spoiler:
    def __init__(self, sentences: list[Sentence], rng: random.Random) -> None:
        self.rng = rng
        self.sentences = [sentence.words for sentence in sentences]
        counts = Counter(word for words in self.sentences for word, mark in words if mark == PLAIN)
        self.common = {word for word, _ in counts.most_common(COMMON)} - OPTIONAL | {"me", "that"}
        self.values = [words[slot] for words in self.sentences for slot in slots_of(words)]
        self.places: dict[str, list[tuple[list[Word], int]]] = defaultdict(list)
        for words in self.sentences:
            for at in cuts(words)[1:]:
                self.places[words[at - 1][0]].append((words, at))
        self.ways: list[Callable[[list[Word]], Stretches | None]] = [
            *(self.drop, self.move, self.lengthen, self.cross),
            *2 * (self.add, self.replace, self.reopen, self.refill),
        ]

    def spoil(self, words: list[Word]) -> Stretches:
        while True:
            stretches = self.rng.choice(self.ways)(words)
            if stretches and [word for stretch in stretches for word in stretch] != words:
                return stretches

    def following(self, words: list[Word], at: int) -> list[Word]:
        """How someone else went on after the word before `at`, so that a fault does not show in one pair of words."""
        places = self.places.get(words[at - 1][0]) if at and self.rng.random() < 0.8 else None
        other, start = self.rng.choice(places) if places else (self.rng.choice(self.sentences), 0)
        return other[start:]

    def common_word(self, words: list[Word]) -> int | None:
        places = [at for at, (word, mark) in enumerate(words) if mark == PLAIN and word in self.common]
        return self.rng.choice(places) if places else None

    def drop(self, words: list[Word]) -> Stretches | None:
        at = self.common_word(words)
        return None if at is None or len(words) < 3 else [words[:at], words[at + 1 :]]

    def add(self, words: list[Word]) -> Stretches | None:
        at = self.rng.choice(cuts(words))
        added = self.following(words, at)[: self.rng.choice((1, 1, 2))]
        return [words[:at], added, words[at:]] if all(word in self.common for word, _ in added) else None

    def replace(self, words: list[Word]) -> Stretches | None:
        at = self.common_word(words)
        if at is None:
            return None
        new = self.following(words, at)[:1]
        return [words[:at], new, words[at + 1 :]] if new[0][0] in self.common else None

    def move(self, words: list[Word]) -> Stretches | None:
        edges = [*cuts(words), len(words)]
        if len(edges) < 4:
            return None
        first = self.rng.randrange(len(edges) - 2)
        second = self.rng.randint(first + 1, min(first + 2, len(edges) - 2))
        start, middle, end = edges[first], edges[second], self.rng.choice(edges[second + 1 : second + 3])
        return [words[:start], words[middle:end], words[start:middle], words[end:]]

    def reopen(self, words: list[Word]) -> Stretches | None:
        other = self.rng.choice(self.sentences)
        opening, rest = other[: self.rng.choice(cuts(other)[:6])], words[self.rng.choice(cuts(words)[:5]) :]
        return [opening, rest] if opening and opening[-1][0] not in OPTIONAL - {"me"} else None

    def lengthen(self, words: list[Word]) -> Stretches | None:
        other = self.rng.choice(self.sentences)
        tail = other[self.rng.choice(cuts(other)[-3:]) :]
        return [words, tail] if all(word in self.common for word, _ in tail) else None

    def cross(self, words: list[Word]) -> Stretches | None:
        at, other = self.rng.choice(cuts(words)), self.rng.choice(self.sentences)
        return [words[:at], other[self.rng.choice(cuts(other)) :]] if at else None

    def refill(self, words: list[Word]) -> Stretches | None:
        slots = slots_of(words)
        if not slots:
            return None
        slot, value = self.rng.choice(slots), self.rng.choice(self.values)
        if self.rng.random() < 0.25:
            # Few of the corpora's values have a verb.
            value = as_value(
                self.following([(self.rng.choice(("to", "i", "you")), PLAIN)], 1)[: self.rng.randint(1, 3)]
            )
        return [words[: slot.start], value, words[slot.stop :]]

    def vary_marks(self, words: list[Word]) -> list[Word]:
        """The same good sentence, as another dataset might punctuate and label it."""
        if self.rng.random() < 0.4:
            words = [word for word in words if word[0] != PAUSE]
        words = list(words)
        for slot in slots_of(words):
            chance, before = self.rng.random(), slot.start - 1
            if chance < 0.15 and before >= 0 and words[before][1] == PLAIN and words[before][0] in self.common:
                words[before : slot.stop] = as_value(words[before : slot.stop])
            elif chance > 0.7 and slot.stop - slot.start > 1 and words[slot.start][0] in self.common:
                words[slot] = [(words[slot.start][0], PLAIN), *as_value(words[slot][1:])]
        while self.rng.random() < 0.35:
            start = self.rng.randrange(len(words))
            span = slice(start, start + self.rng.choice((1, 1, 1, 2, 2, 3)))
            if words[span][-1][0] not in self.common and all(m == PLAIN and w != PAUSE for w, m in words[span]):
                words[span] = as_value(words[span])
        return words
