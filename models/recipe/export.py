"""Writes a checkpoint as the files that slotsmith embeds, and compares their logits with the network's."""

import argparse
import os
import shutil
from pathlib import Path

import numpy as np
import torch
from batch import Batcher
from corpus import Example, Slot, Target
from graph import FLOAT, INTEGER, Graph
from network import DECODER_LAYERS, EPSILON, FROZEN_LAYERS, HEADS, MASKED, REACH, WIDTH, Layer, Paraphraser
from tokenizers import Tokenizer
from torch import Tensor
from train import load

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

HEAD_WIDTH = WIDTH // HEADS
# The most that quantising may change a word's probability.
TOLERANCE = 0.1


class Transformer(Graph):
    """States are [rows, WIDTH]. Queries, keys and values are [HEADS, rows, HEAD_WIDTH]."""

    def normalise(self, states: str, name: str, weight: Tensor) -> str:
        return self.op("RMSNormalization", states, self.constant(name, weight), epsilon=EPSILON)

    def heads(self, states: str, name: str, *matrices: Tensor) -> str:
        """Several projections in one product, stacked along the heads."""
        projected = self.linear(states, name, torch.cat(matrices, 1))
        parted = self.op("Reshape", projected, self.integers(-1, len(matrices) * HEADS, HEAD_WIDTH))
        return self.op("Transpose", parted, perm=[1, 0, 2])

    def split(self, stacked: str, count: int, axis: int = 0) -> list[str]:
        return self.ops("Split", count, stacked, axis=axis, num_outputs=count)

    def attend(self, queries: str, keys: str, values: str, bias: str | None) -> str:
        scores = self.op("MatMul", queries, self.op("Transpose", keys, perm=[0, 2, 1]))
        weights = self.op("Softmax", self.op("Add", scores, bias) if bias else scores)
        mixed = self.op("Transpose", self.op("MatMul", weights, values), perm=[1, 0, 2])
        return self.op("Reshape", mixed, self.integers(-1, WIDTH))

    def project_self(self, states: str, name: str, layer: Layer) -> list[str]:
        normal = self.normalise(states, f"{name}.attention_norm", layer.attention_norm)
        return self.split(self.heads(normal, f"{name}.query_key_value", layer.query, layer.key, layer.value), 3)

    def add_linear(self, states: str, update: str, name: str, weights: Tensor) -> str:
        return self.op("Add", states, self.linear(update, name, weights))

    def feed(self, states: str, name: str, layer: Layer) -> str:
        normal = self.normalise(states, f"{name}.feed_norm", layer.feed_norm)
        hidden = self.op("Relu", self.linear(normal, f"{name}.feed_in", layer.feed_in))
        return self.add_linear(states, hidden, f"{name}.feed_out", layer.feed_out)

    def distance_bias(self, distances: str, name: str, table: Tensor) -> str:
        return self.op("Gather", self.constant(name, table.T), distances, axis=1)


def encoder(model: Paraphraser) -> Graph:
    g = Transformer()
    states = g.look_up(g.input("pieces", INTEGER, "pieces"), "piece_table", model.pieces)
    marks = g.op("Gather", g.constant("mark_table", model.marks), g.input("marks", INTEGER, "pieces"))
    positions = g.op("Gather", g.constant("position_table", model.positions), g.input("positions", INTEGER, "pieces"))
    bias = g.distance_bias(g.input("distances", INTEGER, "pieces", "pieces"), "encoder_bias", model.encoder_bias)
    for number, layer in enumerate(model.encoder):
        name = f"encoder{number}"
        if number == FROZEN_LAYERS:
            states = g.op("Add", states, marks)
        queries, keys, values = g.project_self(states, name, layer)
        states = g.add_linear(
            states, g.attend(queries, keys, values, bias), f"{name}.attention_out", layer.attention_out
        )
        states = g.feed(states, name, layer)
    memory = g.op("Add", g.normalise(states, "encoder_norm", model.encoder_norm), positions)

    for number, reader in enumerate(model.decoder):
        stacked = g.heads(memory, f"decoder{number}.cross_key_value", reader.cross_key, reader.cross_value)
        for kind, half in zip(("keys", "values"), g.split(stacked, 2), strict=True):
            g.output(f"source_{kind}{number}", half, HEADS, "pieces", HEAD_WIDTH)

    # Rows of the shortlist that are not units of the source have zeros in both pools.
    words = g.input("shortlist", INTEGER, "shortlist")
    own, following = (g.input(name, FLOAT, "shortlist", "pieces") for name in ("unit_pieces", "unit_next"))
    projected = g.linear(
        memory, "unit_in_next_in_unit_out", torch.cat([model.unit_in, model.next_in, model.unit_out], 1)
    )
    unit_in, next_in, unit_out = g.split(projected, 3, axis=1)
    read = (
        g.look_up(words, "words_in", model.words_in),
        g.op("MatMul", own, unit_in),
        g.op("MatMul", following, next_in),
    )
    written = g.op("Add", g.look_up(words, "words_out", model.words_out), g.op("MatMul", own, unit_out))
    g.output("embeddings", g.op("Sum", *read), "shortlist", WIDTH)
    g.output("output_weights", g.op("Transpose", written), WIDTH, "shortlist")
    g.output("output_bias", g.op("Gather", g.constant("words_bias", model.words_bias[:, 0]), words), "shortlist")
    return g


def decoder(model: Paraphraser) -> Graph:
    """One step for all candidates. They share one cache, in which `distances` hides all but a row's own prefix."""
    g = Transformer()
    states = g.op("Gather", g.input("embeddings", FLOAT, "shortlist", WIDTH), g.input("choices", INTEGER, "rows"))
    table = torch.cat([model.decoder_bias, torch.full((1, HEADS), MASKED)])
    bias = g.distance_bias(g.input("distances", INTEGER, "rows", "cached_and_rows"), "decoder_bias", table)
    for number, layer in enumerate(model.decoder):
        name = f"decoder{number}"
        queries, *new = g.project_self(states, name, layer)
        cache = []
        for kind, added in zip(("keys", "values"), new, strict=True):
            cache.append(g.op("Concat", g.input(f"{kind}{number}", FLOAT, HEADS, "cached", HEAD_WIDTH), added, axis=1))
            g.output(f"next_{kind}{number}", cache[-1], HEADS, "cached_and_rows", HEAD_WIDTH)
        mixed = g.attend(queries, cache[0], cache[1], bias)
        states = g.add_linear(states, mixed, f"{name}.attention_out", layer.attention_out)

        normal = g.normalise(states, f"{name}.cross_norm", layer.cross_norm)
        keys, values = (
            g.input(f"source_{kind}{number}", FLOAT, HEADS, "pieces", HEAD_WIDTH) for kind in ("keys", "values")
        )
        mixed = g.attend(g.heads(normal, f"{name}.cross_query", layer.cross_query), keys, values, None)
        states = g.feed(g.add_linear(states, mixed, f"{name}.cross_out", layer.cross_out), name, layer)
    states = g.normalise(states, "decoder_norm", model.decoder_norm)
    output = g.input("output_weights", FLOAT, WIDTH, "shortlist"), g.input("output_bias", FLOAT, "shortlist")
    g.output("logits", g.op("Gemm", states, *output), "rows", "shortlist")
    return g


@torch.no_grad()
def disagreement(model: Paraphraser, folder: Path) -> float:
    """The largest difference between the two models' probabilities along one paraphrase."""
    words = (folder / "words.txt").read_text(encoding="utf-8").splitlines()
    port = Slot("port", 0)
    target = Target(("can", "you", "book", "me", "a", "ferry", "to", port), rank=2, strict=True)
    example = Example("", ("book", "a", "ferry", "to", port), {port: "port ellen"}, (target,))
    batch = Batcher(Tokenizer.from_file(str(folder / "tokenizer.json")), words).batch([example], None)
    expected = model(batch)

    def run(name: str, feed: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        session = onnxruntime.InferenceSession(folder / name)
        return dict(zip((output.name for output in session.get_outputs()), session.run(None, feed), strict=True))

    pieces, steps = np.arange(len(batch.pieces)), np.arange(len(batch.previous))
    source = {name: getattr(batch, name).numpy() for name in ("pieces", "marks", "positions")}
    source |= {
        name: np.pad(getattr(batch, name)[0], ((len(words), 0), (0, 0))) for name in ("unit_pieces", "unit_next")
    }
    source["shortlist"] = np.concatenate([np.arange(len(words)), batch.unit_words[0]])
    source["distances"] = pieces - pieces[:, None] + REACH - 1
    feed = run("encoder.onnx", source)
    empty = np.zeros((HEADS, 0, HEAD_WIDTH), np.float32)
    feed |= {f"{kind}{number}": empty for kind in ("keys", "values") for number in range(DECODER_LAYERS)}
    feed["choices"] = batch.previous.numpy()
    feed["distances"] = np.where(steps <= steps[:, None], steps[:, None] - steps, REACH)
    logits = torch.from_numpy(run("decoder.onnx", feed)["logits"]).masked_fill(expected < MASKED / 2, MASKED)
    return float((logits.softmax(-1) - expected.softmax(-1)).abs().max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trained", type=Path, help="the folder that train.py wrote")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    model, _ = load(args.trained)
    encoder(model).save(args.folder / "encoder.onnx")
    decoder(model).save(args.folder / "decoder.onnx")
    for name in ("tokenizer.json", "words.txt"):
        shutil.copyfile(args.trained / name, args.folder / name)
    difference = disagreement(model, args.folder)
    print(f"int8 changes a probability by at most {difference:.3f}")
    if difference > TOLERANCE:
        raise SystemExit("the exported model disagrees with the network")


if __name__ == "__main__":
    main()
