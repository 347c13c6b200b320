"""A page from `file://` in headless Chromium, driven as a reader would over the DevTools pipe."""

import base64
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--remote-debugging-pipe"]
KEYS = {"Tab": 9, "Enter": 13, "ArrowUp": 38, "ArrowDown": 40}


class Page:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.input, self.output, self.pending, self.session = process.stdin, process.stdout, b"", {}
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.send("Target.attachToTarget", targetId=target, flatten=True)
        self.send("Page.enable")
        self.send("Runtime.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.pending:
            chunk = os.read(self.output.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.pending += chunk
        text, self.pending = self.pending.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        assert message.get("method") != "Runtime.exceptionThrown" and "error" not in message, message
        return message

    def send(self, method: str, **params: object) -> dict[str, Any]:
        self.input.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.input.flush()
        while "id" not in (message := self.receive()):
            pass
        result: dict[str, Any] = message["result"]
        return result

    def open(self, path: str, width: int = 1300, scheme: str = "light", fragment: str = "") -> None:
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        for url in ["about:blank", Path(path).resolve().as_uri() + fragment]:
            self.send("Page.navigate", url=url)
            self.ask("new Promise((done) => document.readyState == 'complete' ? done() : (onload = () => done()))")

    def ask(self, script: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        found: list[str] = self.ask(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.innerText)")
        return found

    def press(self, key: str) -> None:
        text = {"text": "\r"} if key == "Enter" else {}
        for kind in ["keyDown", "keyUp"]:
            self.send("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEYS[key], **text)

    def type(self, selector: str, text: str) -> None:
        self.ask(f"document.querySelector({json.dumps(selector)}).focus(); document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def click(self, selector: str) -> None:
        """Clicks with the mouse, so that whatever lies on top gets the click."""
        find = f"it = document.querySelector({json.dumps(selector)}); it.scrollIntoView({{block: 'center'}});"
        x, y = self.ask(find + "box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2]")
        for kind in ["mousePressed", "mouseReleased"]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def go(self, steps: int) -> None:
        self.ask(f"new Promise((done) => {{ addEventListener('popstate', () => done()); history.go({steps}); }})")

    def photograph(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))


@contextmanager
def browser() -> Iterator[Page]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        flags = [*FLAGS, f"--user-data-dir={folder}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                yield Page(process)
            finally:
                process.terminate()
