"""Trains the paraphraser on a folder of `slotsmith pairs` output. Run it again to go on from the checkpoint."""

import argparse
import json
import os
import random
import time
from dataclasses import dataclass
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import corpus
import torch
from batch import COMMON_WORDS, Batcher
from corpus import Example, Variation
from initialise import from_t5, size
from network import Paraphraser
from tokenizers import Tokenizer
from torch.nn import functional as F
from vocabulary import choose_words, prune_pieces

SOURCES_A_STEP = 24
HELD_OUT_INTENTS = 40
WARM_UP_STEPS = 30
SAVE_EVERY = 250
# T5's tensors differ in size by orders of magnitude, so the rate is relative to each one's size.
# The encoder moves less, to keep what it knows of other domains.
ENCODER_RATE, DECODER_RATE = 3e-3, 7e-3


@dataclass
class Data:
    tokenizer: Tokenizer
    piece_rows: list[int]
    words: list[str]
    train: list[Example]
    held_out: list[Example]


def prepare(pairs: Path) -> Data:
    rng = random.Random(0)
    examples = corpus.select(pairs, rng)
    words = choose_words(corpus.written_words(examples))
    examples = corpus.writable(examples, set(words))
    texts = {item for e in examples for item in (*e.source, *e.values.values()) if isinstance(item, str)}
    tokenizer, piece_rows = prune_pieces(sorted(texts))
    rng.shuffle(examples)
    # Whole intents are held out, because users bring intents that the model has not seen.
    small = sorted({e.intent for e in examples if e.intent.startswith(("clinc", "hwu", "advising"))})
    unseen = set(rng.sample(small, HELD_OUT_INTENTS))
    train, held_out = ([e for e in examples if (e.intent in unseen) == held] for held in (False, True))
    return Data(tokenizer, piece_rows, words, train, held_out[: 8 * SOURCES_A_STEP])


def examples_at(step: int, data: Data) -> list[Example]:
    epoch, place = divmod(step, len(data.train) // SOURCES_A_STEP)
    order = torch.randperm(len(data.train), generator=torch.Generator().manual_seed(epoch))
    return [data.train[i] for i in order[place * SOURCES_A_STEP :][:SOURCES_A_STEP]]


def optimiser_of(model: Paraphraser) -> torch.optim.Optimizer:
    groups = [
        {"params": [weights], "peak": size(weights) * (ENCODER_RATE if name.startswith("encoder") else DECODER_RATE)}
        for name, weights in model.named_parameters()
        if weights.requires_grad
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.98), eps=1e-12, fused=True)


def work(model: Paraphraser, data: Data, counter: "Synchronized[int]", steps: int, folder: Path) -> None:
    """One of several processes that update the same weights without a lock."""
    torch.set_num_threads(1)
    batcher = Batcher(data.tokenizer, data.words)
    variation = Variation(data.train, set(data.words[:COMMON_WORDS]))
    optimiser = optimiser_of(model)
    losses: list[float] = []
    while True:
        with counter.get_lock():
            step = counter.value
            counter.value += 1
        if step >= steps:
            return
        rng = random.Random(step)
        batch = batcher.batch([variation.apply(example, rng) for example in examples_at(step, data)], rng)
        loss = F.cross_entropy(model(batch), batch.expected)
        loss.backward()
        losses.append(loss.item())
        schedule = min(len(losses) / WARM_UP_STEPS, 1.0, (1 - step / steps) / 0.7)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * schedule
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % SAVE_EVERY == 0:
            save(model, step + 1, folder)
            report(model, batcher, data, step + 1, losses[-SAVE_EVERY // 2 :])


@torch.no_grad()
def report(model: Paraphraser, batcher: Batcher, data: Data, step: int, losses: list[float]) -> None:
    held_out = batcher.batch(data.held_out, None)
    line = {
        "time": time.strftime("%X"),
        "step": step,
        "loss": round(sum(losses) / len(losses), 3),
        "held_out": round(F.cross_entropy(model(held_out), held_out.expected).item(), 3),
    }
    print(json.dumps(line), flush=True)


def save(model: Paraphraser, step: int, folder: Path) -> None:
    partial = folder / f"checkpoint.{os.getpid()}"
    torch.save({"step": step, "weights": model.state_dict()}, partial)
    partial.replace(folder / "checkpoint.pt")


def load(folder: Path) -> tuple[Paraphraser, int]:
    checkpoint = torch.load(folder / "checkpoint.pt")
    model = Paraphraser(len(checkpoint["weights"]["pieces"]), len(checkpoint["weights"]["words_in"]))
    model.load_state_dict(checkpoint["weights"])
    return model, checkpoint["step"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("folder", type=Path, help="for the vocabulary and the checkpoint")
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"

    data = prepare(args.pairs)
    print(f"{sum(len(e.targets) for e in data.train)} pairs from {len(data.train)} sources", flush=True)
    args.folder.mkdir(parents=True, exist_ok=True)
    data.tokenizer.save(str(args.folder / "tokenizer.json"), pretty=False)
    (args.folder / "words.txt").write_text("".join(f"{word}\n" for word in data.words), encoding="utf-8")
    if (args.folder / "checkpoint.pt").exists():
        model, step = load(args.folder)
    else:
        model, step = from_t5(data.tokenizer, data.piece_rows, data.words), 0

    model.share_memory()
    processes = torch.multiprocessing.get_context("fork")
    job = (model, data, processes.Value("q", step), args.steps, args.folder)
    workers = [processes.Process(target=work, args=job) for _ in range(args.workers)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        if worker.exitcode:
            raise SystemExit("a worker failed")
    save(model, args.steps, args.folder)


if __name__ == "__main__":
    main()
