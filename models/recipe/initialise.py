"""The starting weights, cut from t5-small."""

import torch
from huggingface_hub import hf_hub_download
from network import DECODER_HIDDEN, REACH, WIDTH, DecoderLayer, Layer, Paraphraser
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers.models.t5.modeling_t5 import T5Attention
from vocabulary import BASE_MODEL, SPECIAL_WORDS

KEPT_DECODER_LAYERS = (0, 3)


def size(weights: Tensor) -> float:
    return float(weights.detach().square().mean().sqrt())


def copy_layer(layer: Layer, base: dict[str, Tensor], block: str) -> None:
    def copy_attention(sublayer: str, *matrices: Tensor) -> None:
        for name, weights in zip("qkvo", matrices, strict=True):
            weights.copy_(base[f"{block}.{sublayer}.{name}.weight"].T)

    layer.attention_norm.copy_(base[f"{block}.0.layer_norm.weight"])
    copy_attention("0.SelfAttention", layer.query, layer.key, layer.value, layer.attention_out)
    feed = f"{block}.2" if isinstance(layer, DecoderLayer) else f"{block}.1"
    norm = base[f"{feed}.layer_norm.weight"]
    feed_in, feed_out = (base[f"{feed}.DenseReluDense.{name}.weight"].T for name in ("wi", "wo"))
    if isinstance(layer, DecoderLayer):
        layer.cross_norm.copy_(base[f"{block}.1.layer_norm.weight"])
        copy_attention("1.EncDecAttention", layer.cross_query, layer.cross_key, layer.cross_value, layer.cross_out)
        strongest = ((norm[:, None] * feed_in).norm(dim=0) * feed_out.norm(dim=1)).topk(DECODER_HIDDEN).indices
        feed_in, feed_out = feed_in[:, strongest], feed_out[strongest]
    layer.feed_norm.copy_(norm)
    layer.feed_in.copy_(feed_in)
    layer.feed_out.copy_(feed_out)


@torch.no_grad()
def from_t5(tokenizer: Tokenizer, piece_rows: list[int], words: list[str]) -> Paraphraser:
    base = load_file(hf_hub_download(BASE_MODEL, "model.safetensors"))
    model = Paraphraser(len(piece_rows), len(words))
    model.pieces.copy_(base["shared.weight"][piece_rows])
    for number, layer in enumerate(model.encoder):
        copy_layer(layer, base, f"encoder.block.{number}.layer")
    for number, decoder_layer in zip(KEPT_DECODER_LAYERS, model.decoder, strict=True):
        copy_layer(decoder_layer, base, f"decoder.block.{number}.layer")
    for side, table, distances in (
        ("encoder", model.encoder_bias, torch.arange(1 - REACH, REACH)),
        ("decoder", model.decoder_bias, -torch.arange(REACH)),
    ):
        buckets = T5Attention._relative_position_bucket(distances, bidirectional=side == "encoder")
        table.copy_(base[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"][buckets])
    model.encoder_norm.copy_(base["encoder.final_layer_norm.weight"])

    embedding, memory = size(model.pieces), size(model.encoder_norm)
    spelt = torch.stack([model.pieces[tokenizer.encode(word).ids].mean(0) for word in words])
    spelt[: len(SPECIAL_WORDS)].normal_(std=embedding / 2)
    model.words_in.copy_(spelt)
    model.words_out.copy_((spelt - spelt.mean(0)) / size(spelt) / WIDTH**0.5)
    model.words_bias[len(SPECIAL_WORDS) :, 0] = -torch.arange(1, len(words) - len(SPECIAL_WORDS) + 1).log()
    model.marks.normal_(std=embedding)
    model.positions.normal_(std=memory / 5)
    for projection in (model.unit_in, model.next_in):
        projection.normal_(std=embedding / 2 / memory / WIDTH**0.5)
    model.unit_out.normal_(std=1 / memory / WIDTH)
    return model
