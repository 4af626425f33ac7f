"""T5's encoder with a two-layer decoder that writes whole words and points at the source's words and slots."""

import torch
from batch import Batch, Ragged
from torch import Tensor, nn
from torch.nn import functional as F
from vocabulary import COPIED, END, SPECIAL_WORDS

WIDTH, HEADS = 512, 8
ENCODER_LAYERS, DECODER_LAYERS = 6, 2
# These layers read plain text and stay as T5 has them. Slots are marked above them.
FROZEN_LAYERS = 3
ENCODER_HIDDEN, DECODER_HIDDEN = 2048, 1024
# The most parts that a source can have, and the furthest distance that attention tells apart.
REACH = 64
EPSILON = 1e-6
MASKED = -1e9


def matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(rows, columns))


def gain() -> nn.Parameter:
    return nn.Parameter(torch.ones(WIDTH))


def normalise(states: Tensor, weight: Tensor) -> Tensor:
    return F.rms_norm(states, (WIDTH,), weight, EPSILON)


def attend(queries: Tensor, keys: Tensor, values: Tensor, asking: Ragged, asked: Ragged, bias: Tensor) -> Tensor:
    def heads(flat: Tensor, rows: Ragged) -> Tensor:
        return rows.pad(flat).view(*rows.mask.shape, HEADS, -1).transpose(1, 2)

    weights = (heads(queries, asking) @ heads(keys, asked).transpose(2, 3) + bias).softmax(-1)
    return asking.flatten((weights @ heads(values, asked)).transpose(1, 2).flatten(2))


def offsets(length: int) -> Tensor:
    """Each key's position less each query's."""
    return torch.arange(length)[None, :] - torch.arange(length)[:, None]


class Layer(nn.Module):
    """Matrices are stored as [inputs, outputs]."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.attention_norm = gain()
        self.query, self.key, self.value, self.attention_out = (matrix(WIDTH, WIDTH) for _ in range(4))
        self.feed_norm, self.feed_in, self.feed_out = gain(), matrix(WIDTH, hidden), matrix(hidden, WIDTH)

    def attend_self(self, states: Tensor, rows: Ragged, bias: Tensor) -> Tensor:
        normal = normalise(states, self.attention_norm)
        queries, keys, values = normal @ self.query, normal @ self.key, normal @ self.value
        return states + attend(queries, keys, values, rows, rows, bias) @ self.attention_out

    def feed(self, states: Tensor) -> Tensor:
        return states + (normalise(states, self.feed_norm) @ self.feed_in).relu() @ self.feed_out


class DecoderLayer(Layer):
    def __init__(self) -> None:
        super().__init__(DECODER_HIDDEN)
        self.cross_norm = gain()
        self.cross_query, self.cross_key, self.cross_value, self.cross_out = (matrix(WIDTH, WIDTH) for _ in range(4))

    def attend_source(self, states: Tensor, memory: Tensor, batch: Batch, bias: Tensor) -> Tensor:
        queries = normalise(states, self.cross_norm) @ self.cross_query
        keys, values = memory @ self.cross_key, memory @ self.cross_value
        return states + attend(queries, keys, values, batch.targets_by_source, batch.sources, bias) @ self.cross_out


class Paraphraser(nn.Module):
    def __init__(self, pieces: int, words: int) -> None:
        super().__init__()
        self.pieces, self.marks, self.positions = matrix(pieces, WIDTH), matrix(3, WIDTH), matrix(REACH, WIDTH)
        self.encoder_bias, self.encoder_norm = matrix(2 * REACH - 1, HEADS), gain()
        self.encoder = [Layer(ENCODER_HIDDEN) for _ in range(ENCODER_LAYERS)]
        self.words_in, self.words_out, self.words_bias = matrix(words, WIDTH), matrix(words, WIDTH), matrix(words, 1)
        self.unit_in, self.next_in, self.unit_out = (matrix(WIDTH, WIDTH) for _ in range(3))
        self.decoder_bias, self.decoder_norm = matrix(REACH, HEADS), gain()
        self.decoder = [DecoderLayer() for _ in range(DECODER_LAYERS)]
        for side, layers in (("encoder", self.encoder), ("decoder", self.decoder)):
            for number, layer in enumerate(layers):
                self.add_module(f"{side}{number}", layer)
        lower = (weights for layer in self.encoder[:FROZEN_LAYERS] for weights in layer.parameters())
        for frozen in (self.pieces, self.encoder_bias, *lower):
            frozen.requires_grad_(False)

    def encode(self, batch: Batch, padding: Tensor) -> Tensor:
        distances = offsets(padding.shape[-1]).clamp(1 - REACH, REACH - 1) + REACH - 1
        bias = self.encoder_bias[distances].permute(2, 0, 1) + padding
        states = self.pieces[batch.pieces]
        for number, layer in enumerate(self.encoder):
            if number == FROZEN_LAYERS:
                states = states + self.marks[batch.marks]
            states = layer.feed(layer.attend_self(states, batch.sources, bias))
        return normalise(states, self.encoder_norm) + self.positions[batch.positions]

    def forward(self, batch: Batch) -> Tensor:
        """For each step, the logits of the words and then of its source's units."""
        padding = torch.where(batch.sources.mask, 0.0, MASKED)[:, None, None]
        memory = self.encode(batch, padding)

        def pooled(pool: Tensor, projection: Tensor) -> Tensor:
            return pool @ batch.sources.pad(memory @ projection)

        units_in = F.embedding(batch.unit_words, self.words_in)
        units_in = units_in + pooled(batch.unit_pieces, self.unit_in) + pooled(batch.unit_next, self.next_in)
        units_out = F.embedding(batch.unit_words, self.words_out) + pooled(batch.unit_pieces, self.unit_out)

        ahead = offsets(batch.targets.mask.shape[1])
        bias = self.decoder_bias[(-ahead).clamp(0, REACH - 1)].permute(2, 0, 1) + torch.where(ahead > 0, MASKED, 0.0)
        states = F.embedding(batch.previous, torch.cat([self.words_in, units_in.flatten(0, 1)]))
        for layer in self.decoder:
            states = layer.attend_self(states, batch.targets, bias)
            states = layer.feed(layer.attend_source(states, memory, batch, padding))
        states = normalise(states, self.decoder_norm)

        steps = batch.targets_by_source
        source_of_step = steps.real // steps.mask.shape[1]
        word_bias = self.words_bias.T.repeat(len(padding), 1).scatter(1, batch.unit_spelt, MASKED)
        word_bias[:, COPIED : len(SPECIAL_WORDS)] = MASKED
        unit_bias = torch.where(batch.unit_words == END, MASKED, self.words_bias[batch.unit_words, 0])
        pointed = steps.flatten(steps.pad(states) @ units_out.transpose(1, 2) + unit_bias[:, None])
        return torch.cat([states @ self.words_out.T + word_bias.index_select(0, source_of_step), pointed], -1)
