"""A server on loopback that answers as a chat model or a JSON classifier does, and refuses, fails or hangs if told."""

import json
import math
import threading
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from attacks.engine.remote.endpoints import ChatEndpoint, JsonEndpoint

CLASSES = ["negative", "positive"]
QUICK = {"classes": CLASSES, "requests_per_minute": 1e9, "retries": 3}


def completion(text, tokens=()):
    """Each token is a dict of log-probabilities, whose first key was chosen."""
    options = [[{"token": token, "logprob": value} for token, value in each.items()] for each in tokens]
    content = [each[0] | {"top_logprobs": each} for each in options]
    return {"choices": [{"message": {"content": text}, "logprobs": {"content": content} if tokens else None}]}


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, positive):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.positive = positive  # a text -> the probability of that class
        self.faults = deque()  # for the next requests: a status, "hang" or "drop"
        self.override = lambda text, body: None  # may give a status, or a whole reply
        self.texts, self.requests = [], []
        self.closing = threading.Event()

    def chat(self, **settings):
        return ChatEndpoint(**{"url": f"{self.url}/v1", "model": "m", "prompt": "{text}"} | QUICK | settings)

    def json(self, **settings):
        return JsonEndpoint(**{"url": self.url, "request": {"inputs": ["{text}"]}, "answer": "p"} | QUICK | settings)

    def answer(self, text, body):
        p = min(max(self.positive(text), 1e-9), 1 - 1e-9)
        ranked = sorted(zip(CLASSES, (1 - p, p), strict=True), key=lambda pair: -pair[1])
        if "inputs" in body:
            choices = [{"label": name, "score": score} for name, score in ranked]
            return {"p": p, "row": [1 - p, p], "named": dict(ranked), "choices": choices, "label": ranked[0][0]}
        tokens = [{name.title(): math.log(score) for name, score in ranked}, {".": 0}]
        return completion(f"{ranked[0][0].title()}.", tokens if body.get("logprobs") else ())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = body["inputs"][0] if "inputs" in body else body["messages"][-1]["content"]
        server.texts.append(text)
        server.requests.append((self.headers, body))
        try:
            reply = server.faults.popleft()
        except IndexError:
            reply = server.override(text, body) or server.answer(text, body)
        if reply == "hang":
            server.closing.wait()
        if reply in ("hang", "drop"):
            return
        # As real servers do, it quotes the key in its complaints.
        complaint = {"error": {"message": f"No, {self.headers['Authorization']} {self.headers['X-Key']}"}}
        status, reply = (reply, complaint) if isinstance(reply, int) else (200, reply)
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Location", f"{server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def standing_in(positive=lambda text: 0.9 if "superb" in text.lower() else 0.2):
    with StandIn(positive) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
