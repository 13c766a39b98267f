#!/usr/bin/env python3
"""Prints a Markdown table of the time from an edit to its diagnostics in `kcc lsp`.

Exits with 1 if a median is over its budget. On a busy machine, give --processor-time.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# Milliseconds, by lines in the file.
BUDGETS = {1_000: 20, 10_000: 200}
EDITS = 40
URI = "untitled:latency.k"

# Each copy differs, and has a function, library calls, local memory and barriers.
PIECE = """\
/// A damped weight.
fn weight_#(v: f32, scale: f32) -> f32 {
    return if v > 0.0 { exp(-v * scale) } else { #.5 };
}

@workgroup(64)
kernel total_#(out: f32[ceil_div(n, 64)], @const x: f32[n], scale: f32) over (n) {
    @localmem sums: f32[64] = 0.0;
    let l = @index(local);
    sums[l] = weight_#(x[@index(global)], scale);
    @synchronize;
    var stride = 32;
    while stride > 0 {
        if l < stride { sums[l] += sums[l + stride]; }
        @synchronize;
        stride /= 2;
    }
    if l == 0 { out[@index(group)] = sums[0]; }
}

"""


class Server:
    def __init__(self, kcc: str) -> None:
        self.process = subprocess.Popen([kcc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def expect_diagnostics(self, count: int) -> None:
        diagnostics = self.receive()["params"]["diagnostics"]
        assert len(diagnostics) == count, diagnostics

    def processor_time(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def stop(self) -> None:
        self.send("shutdown", None, id=2)
        self.send("exit", None)
        self.process.communicate()


def latencies(kcc: str, lines: int, processor_time: bool) -> list[float]:
    """Misspells a name and mends it, in turns."""
    text = "".join(PIECE.replace("#", str(k)) for k in range(lines // PIECE.count("\n")))
    server = Server(kcc)
    document = {"uri": URI, "languageId": "kcc", "version": 0, "text": text}
    server.send("textDocument/didOpen", {"textDocument": document})
    server.expect_diagnostics(0)
    column = text.splitlines()[2].index("scale")
    start, end = ({"line": 2, "character": column + k} for k in (0, 1))
    times = []
    clock = server.processor_time if processor_time else time.perf_counter
    for version in range(1, EDITS + 1):
        change = {"range": {"start": start, "end": end}, "text": "sz"[version % 2]}
        params = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [change]}
        began = clock()
        server.send("textDocument/didChange", params)
        server.expect_diagnostics(version % 2)
        times.append((clock() - began) * 1e3)
    server.stop()
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kcc", default="target/release/kcc")
    parser.add_argument(
        "--processor-time", action="store_true", help="the server's, not the wall's"
    )
    options = parser.parse_args()
    print("| lines | an error shows, ms | it clears, ms | slowest, ms | budget, ms |")
    print("|---|---|---|---|---|")
    is_late = False
    for lines, budget in BUDGETS.items():
        times = latencies(options.kcc, lines, options.processor_time)
        shows, clears = statistics.median(times[::2]), statistics.median(times[1::2])
        print(f"| {lines:,} | {shows:.1f} | {clears:.1f} | {max(times):.1f} | {budget} |")
        is_late |= max(shows, clears) > budget
    return int(is_late)


if __name__ == "__main__":
    sys.exit(main())
