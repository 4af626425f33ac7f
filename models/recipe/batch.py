"""Turns examples into tensors. Rows are kept flat, and padded only for attention."""

import random
from dataclasses import dataclass
from functools import cache

import torch
from corpus import Example, Item
from tokenizers import Tokenizer
from torch import Tensor
from vocabulary import COPIED, END, END_PIECE, SLOT, start_word

# src/model repeats these.
PART_PIECES = 8
PLAIN, SLOT_START, SLOT_REST = 0, 1, 2
# Rarer words of a source count as unknown. Their own rows learn mostly that they are not written, which spoils copying.
OWN_ROW_WORDS = 400

COMMON_WORDS = 150
# How often a known word is treated as unknown, which teaches the model to copy words that it has never seen.
FORGETTING = 0.2


class Ragged:
    """Sequences of several lengths, stored one after another."""

    def __init__(self, lengths: list[int]) -> None:
        sizes = torch.tensor(lengths)
        steps = torch.arange(max(lengths))
        self.mask = steps < sizes[:, None]
        self.index = ((sizes.cumsum(0) - sizes)[:, None] + steps) * self.mask
        self.real = self.mask.flatten().nonzero()[:, 0]

    def pad(self, flat: Tensor) -> Tensor:
        return flat.index_select(0, self.index.flatten()).view(*self.index.shape, -1)

    def flatten(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.real)


@dataclass
class Batch:
    """A unit is one of a source's distinct words or slots. It is written by pointing at it."""

    pieces: Tensor
    marks: Tensor
    positions: Tensor
    sources: Ragged
    unit_words: Tensor  # [source, unit]: the unit's row in the word tables, or END for padding
    unit_spelt: Tensor  # [source, unit]: the row that the unit stands in for
    unit_pieces: Tensor  # [source, unit, piece]: averages the unit's pieces
    unit_next: Tensor  # [source, unit, piece]: averages the pieces that follow the unit
    previous: Tensor  # [step]: a word, or the number of words plus a unit's flat index
    expected: Tensor  # [step]: a word, or the number of words plus a unit's index in its source
    targets: Ragged
    targets_by_source: Ragged


class Batcher:
    def __init__(self, tokenizer: Tokenizer, words: list[str]) -> None:
        self.word_ids: dict[Item, int] = {word: row for row, word in enumerate(words)}
        self.pieces_of = cache(lambda text: tokenizer.encode(text).ids[:PART_PIECES])

    def encode(self, example: Example) -> tuple[list[int], list[int], list[int]]:
        """The source's pieces, with the mark and the position of the part that each belongs to."""
        pieces, marks, positions = [], [], []
        for position, item in enumerate(example.source):
            ids = self.pieces_of(item if isinstance(item, str) else example.values[item])
            pieces += ids
            marks += [PLAIN] * len(ids) if isinstance(item, str) else [SLOT_START] + [SLOT_REST] * (len(ids) - 1)
            positions += [position] * len(ids)
        return [*pieces, END_PIECE], [*marks, PLAIN], [*positions, len(example.source)]

    def unit_word(self, unit: Item, rng: random.Random | None) -> int:
        if not isinstance(unit, str):
            return SLOT
        row = self.word_ids.get(unit, COPIED)
        is_forgotten = rng is not None and row >= COMMON_WORDS and rng.random() < FORGETTING
        return COPIED if is_forgotten or row >= OWN_ROW_WORDS else row

    def batch(self, examples: list[Example], rng: random.Random | None) -> Batch:
        encoded = [self.encode(example) for example in examples]
        units = [{unit: i for i, unit in enumerate(dict.fromkeys(example.source))} for example in examples]
        width, words = max(map(len, units)), len(self.word_ids)
        unit_words = torch.full((len(examples), width), END)
        unit_spelt = torch.full((len(examples), width), COPIED)
        pools = torch.zeros(2, len(examples), width, max(len(pieces) for pieces, _, _ in encoded))
        previous, expected = [], []
        for row, (example, (_, _, positions), own) in enumerate(zip(examples, encoded, units, strict=True)):
            unit_words[row, : len(own)] = torch.tensor([self.unit_word(unit, rng) for unit in own])
            unit_spelt[row, : len(own)] = torch.tensor([self.word_ids.get(unit, COPIED) for unit in own])
            unit_at = torch.tensor([own[item] for item in example.source])
            in_part = (torch.arange(len(example.source) + 1)[:, None] == torch.tensor(positions)).float()
            pools[0, row, :, : len(positions)].index_add_(0, unit_at, in_part[:-1])
            pools[1, row, :, : len(positions)].index_add_(0, unit_at, in_part[1:])
            for target in example.targets:
                choices = [words + own[item] if item in own else self.word_ids[item] for item in target.items]
                previous += [start_word(target.rank, target.strict)]
                previous += [choice + row * width if choice >= words else choice for choice in choices]
                expected += [*choices, END]
        pools /= pools.sum(-1, keepdim=True).clamp(min=1)
        pieces, marks, places = (torch.tensor([n for source in encoded for n in source[i]]) for i in range(3))
        lengths = [[len(target.items) + 1 for target in example.targets] for example in examples]
        return Batch(
            pieces,
            marks,
            places,
            Ragged([len(source[0]) for source in encoded]),
            unit_words,
            unit_spelt,
            pools[0],
            pools[1],
            torch.tensor(previous),
            torch.tensor(expected),
            Ragged([length for own in lengths for length in own]),
            Ragged([sum(own) for own in lengths]),
        )
