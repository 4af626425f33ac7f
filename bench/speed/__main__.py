"""Times every server request and every command, in each family of formats, and prints Markdown tables. Linux only."""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from client import Client, Message
from data import FORMATS, Utterance, one_frame, read, resized

Row = tuple[str, float]

# Each takes seconds or minutes, and spends them the same way in any format.
SLOW_COMMANDS = {
    "paraphrase": ["paraphrase", "{}"],
    "augment": ["augment", "{}", "-o", "more"],
    "eval": ["eval", "{}"],
    "train": ["train", "{}", "-o", "model"],
}
COMMANDS = {
    "check --quick": ["check", "--quick", "{}"],
    "check": ["check", "{}"],
    "convert": ["convert", "{}", "--to", "jsonl"],
    "stats": ["stats", "{}"],
    "pairs": ["pairs", "{}"],
    "paraphrase, one": ["paraphrase", "{}:{line}"],
    "doctor": ["doctor"],
}
PLACES = 7


def position(text: str, offset: int) -> Message:
    start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": len(text[start:offset].encode("utf-16-le")) // 2}


def places(text: str, data: list[Utterance]) -> list[tuple[Message, Message]]:
    """The start of a value and of a label, at even steps through the file from its end."""
    slots = [(value.split()[0], label) for it in data for value, label in it.chunks if label]
    found = []
    for step in reversed(range(PLACES)):
        near = (2 * step + 1) / (2 * PLACES + 1)
        value, label = next(it for it in slots[int(near * len(slots)) :] if it[0].isalnum() and it[0].isascii())
        matches = (re.compile(rf"(?<![\w-]){value}\b"), re.compile(rf"(?<=[-\"(]){re.escape(label)}[\s\")]"))
        starts = [(it.search(text, int(near * len(text))) or next(it.finditer(text))).start() for it in matches]
        found.append((position(text, starts[0]), position(text, starts[1])))
    return found


def requests(client: Client) -> dict[str, Callable[[Message, Message], Any]]:
    """Each is given the position of a value and of a label."""

    def screen(at: Message) -> Message:
        is_one_line = at["character"] > 1000
        end = at | {"character": at["character"] + 5000} if is_one_line else {"line": at["line"] + 60, "character": 0}
        return {"start": at, "end": end}

    def actions(at: Message, trigger: int) -> Any:
        return client.ask(
            "codeAction", range={"start": at, "end": at}, context={"diagnostics": [], "triggerKind": trigger}
        )

    return {
        "hover": lambda value, _: client.ask("hover", position=value),
        "completion": lambda _, label: client.ask("completion", position=label),
        "code actions, on a cursor move": lambda value, _: actions(value, 2),
        "code actions, with suggestions": lambda value, _: actions(value, 1),
        "20 suggestions": lambda value, _: client.ask("slotsmith/suggestions", position=value, count=20),
        "inlay hints, one screen": lambda value, _: client.ask("inlayHint", range=screen(value)),
        "semantic tokens, one screen": lambda value, _: client.ask("semanticTokens/range", range=screen(value)),
        "semantic tokens, all": lambda *_: client.ask("semanticTokens/full"),
        "code lenses": lambda *_: client.ask("codeLens"),
        "outline": lambda *_: client.ask("documentSymbol"),
        "references": lambda _, label: client.ask("references", position=label, context={"includeDeclaration": True}),
        "rename": lambda _, label: client.ask("rename", position=label, newName="other"),
    }


def time_server(binary: str, path: Path, data: list[Utterance], wanted: re.Pattern[str]) -> Iterator[Row]:
    def milliseconds(work: Callable[..., Any], *arguments: Any) -> float:
        start = time.perf_counter()
        work(*arguments)
        return 1000 * (client.arrival - start)

    text, client = path.read_text(encoding="utf-8"), Client(binary, path)
    spots = places(text, data)
    yield "server: open to diagnostics", milliseconds(client.open, text)
    client.settle()
    for name, request in requests(client).items():
        if wanted.search(f"server: {name}"):
            yield f"server: {name}", statistics.median(milliseconds(request, *spot) for spot in spots)
    keystrokes = [milliseconds(client.type, value, "x") for value, _ in spots]
    yield "server: keystroke to diagnostics", statistics.median(keystrokes)
    # The last edit has moved what follows it, and offsets with it.
    untouched = position(text, text.index(data[0].text.split()[0], text.find("\n") + 1))
    suggest = requests(client)["code actions, with suggestions"]
    yield "server: suggestions after a keystroke", milliseconds(suggest, untouched, None)
    client.settle()
    yield "server: memory at rest (MB)", client.megabytes("VmRSS")
    yield "server: memory at its peak (MB)", client.megabytes("VmHWM")
    before = client.processor_seconds()
    time.sleep(1)
    yield "server: processor in an idle second", 1000 * (client.processor_seconds() - before)
    client.close()


def time_command(binary: str, name: str, arguments: list[str], folder: Path) -> Iterator[Row]:
    """The best of up to five runs."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start, null = time.perf_counter(), subprocess.DEVNULL
        _, status, _ = os.wait4(subprocess.Popen([binary, *arguments], cwd=folder, stdout=null, stderr=null).pid, 0)
        times.append(time.perf_counter() - start)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise RuntimeError(f"slotsmith {' '.join(arguments)} failed")
    yield name, 1000 * min(times)


def measure(args: argparse.Namespace, data: list[Utterance], form: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        path, text = Path(name, "data"), FORMATS[form](data)
        path.write_text(text, encoding="utf-8")
        if args.only.search("server: ") or "server" in args.only.pattern:
            yield from time_server(args.binary, path, data, args.only)
        is_slow_wanted = len(data) <= args.slow_up_to and form == args.formats[0]
        line = places(text, data)[0][0]["line"] + 1
        for row, command in (COMMANDS | (SLOW_COMMANDS if is_slow_wanted else {})).items():
            if args.only.search(row) and not (form == "one-line" and row == "paraphrase, one"):
                yield from time_command(args.binary, row, [it.format(path, line=line) for it in command], path.parent)


def print_table(title: str, columns: dict[str, dict[str, float]]) -> None:
    def cell(value: float | None) -> str:
        return "" if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.1f}"

    print(f"\n| {title}, in ms | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"| {row} | {' | '.join(cell(column.get(row)) for column in columns.values())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=os.environ.get("SLOTSMITH", "slotsmith"))
    parser.add_argument("--source", type=Path, default=Path(__file__).parents[2] / "examples/ferries/train.conll")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 13_000, 130_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the names of rows")
    parser.add_argument(
        "--slow-up-to", type=int, default=100, help=f"the most utterances for {', '.join(SLOW_COMMANDS)}"
    )
    parser.add_argument("--one-frame", action="store_true", help="make every utterance a wording of the same frame")
    args = parser.parse_args()
    args.binary = os.path.abspath(args.binary) if os.sep in args.binary else args.binary
    source = read(args.binary, args.source)
    for size in args.sizes:
        data = one_frame(size) if args.one_frame else resized(source, size)
        print_table(f"{size:,} utterances", {form: dict(measure(args, data, form)) for form in args.formats})


main()
