"""Trains the proofreader: python models/recipe/proofreader CORPORA FOLDER"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import torch
from faults import Spoiler
from safetensors.torch import save_file
from sentences import PLAIN, Sentence, Word, read
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

EMBEDDINGS = "google-bert/bert-base-uncased"
EDGE, UNKNOWN = range(2)
WORD_WIDTH, WIDTH = 64, 96
REACHES = (1, 1, 2, 4, 1)
"""How far to each side each layer looks."""
# The commonest words learn their own rows. The rest are placed by the pretrained embeddings alone.
OWN_ROWS = 1500
BATCH, RATE, WARM_UP = 128, 2e-3, 200
# How often a rare word is hidden, inside a slot and outside.
HIDDEN = (0.2, 0.04)

Example = tuple[list[int], list[int], list[float]]


def normalised(states: Tensor) -> Tensor:
    return nn.functional.layer_norm(states, (WIDTH,))


class Proofreader(nn.Module):
    """For each word, and for the end, the log odds of a fault just before it."""

    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.project = nn.Linear(pretrained.shape[1], WORD_WIDTH, bias=False)
        self.own = nn.Embedding(OWN_ROWS + 1, WORD_WIDTH, padding_idx=OWN_ROWS)
        nn.init.zeros_(self.own.weight)
        self.widen = nn.Linear(WORD_WIDTH, WIDTH, bias=False)
        self.marks = nn.Embedding(3, WIDTH)
        nn.init.normal_(self.marks.weight, std=0.3)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, 2 * WIDTH) for _ in REACHES)
        self.out = nn.Linear(WIDTH, 1)

    def rows(self, words: Tensor) -> Tensor:
        rows: Tensor = self.project(self.pretrained[words]) + self.own(words.clamp(max=OWN_ROWS))
        return rows

    def forward(self, words: Tensor, marks: Tensor, is_real: Tensor) -> Tensor:
        distinct, places = words.unique(return_inverse=True)
        states = nn.functional.embedding(places, self.widen(self.rows(distinct))) + self.marks(marks)
        for layer, reach in zip(self.layers, REACHES, strict=True):
            own = normalised(states) * is_real[..., None]
            padded = nn.functional.pad(own, (0, 0, reach, reach))
            window = torch.cat([padded[:, : -2 * reach], own, padded[:, 2 * reach :]], -1)
            states = states + nn.functional.glu(layer(window))
        logits: Tensor = self.out(normalised(states))[..., 0]
        return logits

    def stored(self) -> dict[str, Tensor]:
        weights = {name: it for name, it in self.state_dict().items() if not name.startswith(("project", "own"))}
        weights["words.weight"] = self.rows(torch.arange(len(self.pretrained))).detach()
        return {name: tensor.half() for name, tensor in weights.items()}


def vocabulary(sentences: list[Sentence]) -> tuple[list[str], Tensor]:
    """The corpora's words, commonest first, then the pretrained model's, and a pretrained embedding for each."""
    tokenizer = AutoTokenizer.from_pretrained(EMBEDDINGS)
    table = AutoModel.from_pretrained(EMBEDDINGS).embeddings.word_embeddings.weight.detach()
    counts = Counter(word for sentence in sentences for word, _ in sentence.words)
    known = [word for word, count in counts.most_common() if count >= 5]
    others = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha() and word.islower())
    words = list(dict.fromkeys(["[SEP]", "[UNK]", *known, *others]))
    rows = torch.stack([table[pieces].mean(0) for pieces in tokenizer(words, add_special_tokens=False)["input_ids"]])
    return words, (rows - rows.mean(0)) / rows.std(0)


def batches(sentences: list[Sentence], words: list[str], rng: random.Random) -> Iterator[list[Example]]:
    """Good and spoilt sentences in equal numbers. A corpus' share grows more slowly than its size."""
    numbers, spoiler = {word: number for number, word in enumerate(words)}, Spoiler(sentences, rng)
    sizes = Counter(sentence.corpus for sentence in sentences)
    shares = list(accumulate(sizes[sentence.corpus] ** -0.4 for sentence in sentences))

    def number(word: Word) -> int:
        own = numbers.get(word[0], UNKNOWN)
        return UNKNOWN if own > OWN_ROWS // 3 and rng.random() < HIDDEN[word[1] == PLAIN] else own

    def example(stretches: list[list[Word]]) -> Example:
        joined = [word for stretch in stretches for word in stretch]
        seams = set(accumulate(map(len, stretches[:-1]), initial=1)) - ({1} if stretches[0] else set())
        ids, marks = [EDGE, *map(number, joined), EDGE], [PLAIN, *(mark for _, mark in joined), PLAIN]
        return ids, marks, [float(at in seams) for at in range(len(ids))]

    while True:
        good = [spoiler.vary_marks(it.words) for it in rng.choices(sentences, cum_weights=shares, k=16 * BATCH)]
        examples = [example(stretches) for it in good for stretches in ([it], spoiler.spoil(it))]
        examples.sort(key=lambda example: len(example[0]))
        for start in rng.sample(range(0, len(examples), BATCH), len(examples) // BATCH):
            yield examples[start : start + BATCH]


def loss(model: Proofreader, batch: list[Example]) -> Tensor:
    """Of finding each seam, and of telling whether a sentence has any."""
    length = max(len(words) for words, _, _ in batch)
    words, marks, seams = (torch.tensor([it[n] + [0] * (length - len(it[n])) for it in batch]) for n in range(3))
    is_real = torch.arange(length) < torch.tensor([len(words) for words, _, _ in batch])[:, None]
    logits = model(words, marks, is_real)
    error = nn.functional.binary_cross_entropy_with_logits
    whole = error(logits.masked_fill(~is_real, -1e4).logsumexp(1), seams.amax(1).float())
    return whole + 0.5 * error(logits[is_real], seams[is_real].float(), reduction="sum") / len(batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=30_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    sentences = read(args.corpora)
    words, pretrained = vocabulary(sentences)
    (args.folder / "proofreader.txt").write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
    model = Proofreader(pretrained)
    optimiser = torch.optim.AdamW(model.parameters(), lr=RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda it: min((it + 1) / WARM_UP, 1 - it / args.steps))
    total = 0.0
    for step, batch in zip(range(1, args.steps + 1), batches(sentences, words, random.Random(0)), strict=False):
        own = loss(model, batch)
        own.backward()
        total += own.item()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 1000 == 0 or step == args.steps:
            print(f"step {step}: loss {total / 1000:.3f}", flush=True)
            save_file(model.stored(), args.folder / "proofreader.safetensors")
            total = 0.0


if __name__ == "__main__":
    main()
