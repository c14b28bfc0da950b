"""Runs video-analyzer on Sightsay's Whisper, and on its SmolVLM runtime behind a loopback server.

The server is loaded before the clock starts, and its memory and CPU time are not counted.
"""

import base64
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from benchmarks.timing import Run, measure
from pipeline.models.captioner import Prompt
from pipeline.models.roles import Models
from pipeline.models.whisper import converted


def answer(vlm: Any, request: dict[str, Any]) -> str:
    content = request["messages"][0]["content"]
    if isinstance(content, str):
        # The last call has no picture, so only the chat's opening stands before its text.
        text, view = f" {content}", vlm.look(np.zeros((1, 1, 3), np.uint8))
        opening = torch.tensor(vlm.tokens(vlm.opening.replace("<image>", "")))
        view.memory = vlm.llama.remember(vlm.llama.embed(opening))
    else:
        text, data = content[0]["text"], content[1]["image_url"]["url"].partition(",")[2]
        view = vlm.look(np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")))
    return view.complete([Prompt(text, one_sentence=False)], request["max_tokens"])[0].text


def run_peer(program: Path, recording: Path, folder: Path) -> tuple[Run, list[float], int]:
    """Also gives the times of the frames that it looked at, and how many of its calls failed."""
    models = Models()
    vlm = models.captioner
    times: list[float] = []
    calls: list[bool] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            calls.append(False)
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = {"choices": [{"message": {"content": answer(vlm, json.loads(body))}}]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())
            calls[-1] = True
            if b'"image_url"' in body:
                times.append(float(re.findall(rb"captured at ([\d.]+) seconds", body)[-1]))

        def log_message(self, *_: Any) -> None:
            pass

    whisper = converted(models.settings.recogniser, models.settings.cache)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Without these two it would send the frames to an outside host.
        client = [
            "--client",
            "openai_api",
            "--api-url",
            f"http://127.0.0.1:{server.server_port}/v1",
        ]
        chosen = ["--api-key", "none", "--model", "smolvlm", "--whisper-model", whisper]
        settings = {"HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
        run = measure([program, recording, *client, *chosen], settings, folder)
        server.shutdown()
    run.stages.clear()
    lost = sum("- Request failed" in line or "- Error " in line for _, line in run.lines)
    return run, times, max(calls.count(False), lost)
