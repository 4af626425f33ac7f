"""Writes a checkpoint as the files that slotsmith embeds, and compares their logits with the network's."""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import torch
from batch import Batcher
from corpus import Example, Slot, Target
from network import DECODER_LAYERS, HEADS, MASKED, REACH, WIDTH, Paraphraser
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor
from train import load

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

HEAD_WIDTH = WIDTH // HEADS
# The most that quantising may change a word's probability.
TOLERANCE = 0.1
RENAMED = {"pieces": "piece_table", "marks": "mark_table", "positions": "position_table"}
JOINED = {
    "query_key_value": ("query", "key", "value"),
    "cross_key_value": ("cross_key", "cross_value"),
    "unit_in_next_in_unit_out": ("unit_in", "next_in", "unit_out"),
}


def stored(model: Paraphraser) -> dict[str, Tensor]:
    """The weights by the names and in the shapes that src/model/graph.rs uses."""
    weights = {RENAMED.get(name, name): tensor for name, tensor in model.state_dict().items()}
    for layer in {name[: name.find(".") + 1] for name in weights}:
        for whole, parts in JOINED.items():
            if layer + parts[0] in weights:
                weights[layer + whole] = torch.cat([weights.pop(layer + part) for part in parts], 1)
    weights["words_bias"] = weights["words_bias"][:, 0]
    weights["encoder_bias"] = weights["encoder_bias"].T
    weights["decoder_bias"] = torch.cat([weights["decoder_bias"], torch.full((1, HEADS), MASKED)]).T
    return {name: tensor.contiguous() for name, tensor in weights.items()}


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
    weights, manifest = args.trained / "weights.safetensors", Path(__file__).parents[2] / "Cargo.toml"
    save_file(stored(model), weights)
    export = ["cargo", "run", "--manifest-path", str(manifest), "--release", "--example", "export"]
    subprocess.run([*export, weights, args.folder], check=True)
    for name in ("tokenizer.json", "words.txt"):
        shutil.copyfile(args.trained / name, args.folder / name)
    difference = disagreement(model, args.folder)
    print(f"int8 changes a probability by at most {difference:.3f}")
    if difference > TOLERANCE:
        raise SystemExit("the exported model disagrees with the network")


if __name__ == "__main__":
    main()
