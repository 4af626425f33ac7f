"""A blocking language client with one open file."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Client:
    def __init__(self, binary: str, path: Path) -> None:
        self.process = subprocess.Popen([binary, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.version, self.asked = path.as_uri(), 1, 0
        capabilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
        self.request("initialize", rootUri=path.parent.as_uri(), capabilities=capabilities)
        self.send(method="initialized", params={})

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_it: Callable[[Message], bool]) -> Message:
        """Also notes when the message had arrived, so that the time Python takes to parse it is not counted."""
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            body = self.process.stdout.read(length + 2)
            self.arrival = time.perf_counter()
            message: Message = json.loads(body)
            if is_it(message):
                return message

    def request(self, method: str, **params: object) -> Any:
        self.asked += 1
        self.send(id=self.asked, method=method, params=params)
        reply = self.wait_for(lambda message: message.get("id") == self.asked and "method" not in message)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def ask(self, method: str, **params: object) -> Any:
        return self.request(method if "slotsmith" in method else f"textDocument/{method}", **self.document(), **params)

    def document(self, **more: object) -> Message:
        return {"textDocument": {"uri": self.uri, "version": self.version, **more}}

    def diagnostics(self) -> Message:
        return self.wait_for(lambda message: message.get("params", {}).get("version") == self.version)

    def open(self, text: str) -> None:
        self.send(method="textDocument/didOpen", params=self.document(languageId="", text=text))
        self.diagnostics()

    def type(self, position: Message, text: str) -> None:
        self.version += 1
        change = {"range": {"start": position, "end": position}, "text": text}
        self.send(method="textDocument/didChange", params=self.document() | {"contentChanges": [change]})
        self.diagnostics()

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def settle(self) -> None:
        """Waits until the work in the background is done, and reads past the diagnostics that it has sent."""
        used = None
        while used != (used := self.processor_seconds()):
            time.sleep(0.7)
        self.ask("prepareRename", position={"line": 0, "character": 0})

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
