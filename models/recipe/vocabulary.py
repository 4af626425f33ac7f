"""The encoder's pieces and the decoder's words."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, models, pre_tokenizers

BASE_MODEL = "google-t5/t5-small"
PIECES = 14_000
WORDS = 2_000
RANKS = 4

# The first rows of the word list. src/model/vocabulary.rs relies on this order.
END, COPIED, SLOT, FIRST_START = 0, 1, 2, 3
SPECIAL_WORDS = ["<end>", "<copied>", "<slot>"] + [
    f"<{fidelity}-{rank}>" for fidelity in ("strict", "free") for rank in range(1, RANKS + 1)
]
END_PIECE, UNKNOWN_PIECE = 1, 2


def start_word(rank: int, strict: bool) -> int:
    return FIRST_START + (0 if strict else RANKS) + rank - 1


def tokenizer_of(pieces: list[tuple[str, float]]) -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram(pieces, UNKNOWN_PIECE, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def prune_pieces(texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """A lower-case tokenizer, and the base model's row for each of its pieces.

    A piece that T5 only has with capitals lends its row to the lower-case form, so that names stay whole.
    """
    base = json.loads(Path(hf_hub_download(BASE_MODEL, "tokenizer.json")).read_text(encoding="utf-8"))["model"]["vocab"]
    rows: dict[str, int] = {}
    for row, (piece, _) in sorted(enumerate(base), key=lambda entry: not entry[1][0].islower()):
        if not piece.startswith("<extra_id"):
            rows.setdefault(piece.lower(), row)
    folded = sorted(rows.items(), key=lambda entry: entry[1])
    whole = tokenizer_of([(piece, base[row][1]) for piece, row in folded])
    uses = Counter(piece for encoding in whole.encode_batch(list(texts)) for piece in encoding.tokens)

    def is_spare(entry: tuple[str, int]) -> bool:
        piece, row = entry
        return row > UNKNOWN_PIECE and len(piece) > 1 and not uses[piece]

    kept = sorted(sorted(folded, key=is_spare)[:PIECES], key=lambda entry: entry[1])
    return tokenizer_of([(piece, base[row][1]) for piece, row in kept]), [row for _, row in kept]


def choose_words(written: Counter[str]) -> list[str]:
    """The special words, then the others from the most to the least often written."""
    words = [word for word, _ in written.most_common() if not any(mark.isdigit() for mark in word)]
    return (SPECIAL_WORDS + words)[:WORDS]
