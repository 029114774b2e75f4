"""Every publisher's site on one loopback server, for FTC_MIRROR to point at."""

import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ftc_assets.fetching.sample import SampleReply, replies


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang_up_after: int | None = None


@dataclass
class Request:
    method: str
    url: str
    headers: Message
    body: bytes


class Publishers:
    """Answers 404 until told otherwise. The latest `serve` that fits a URL wins."""

    def __init__(self, tls=None):
        self.requests = []
        self._routes = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.publishers = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, url, content=b"", method="GET", **answer):
        """`url` may hold `*`. `content` is bytes, text, a path, or a function from a Request to an Answer."""
        if not callable(content):
            body = content.read_bytes() if isinstance(content, Path) else content
            fixed = Answer(body.encode() if isinstance(body, str) else body, **answer)
            content = lambda _: fixed  # noqa: E731
        self._routes.insert(0, (SampleReply(url, Path(), method=method), content))

    def serve_sample(self, *sources):
        """Serve the sample files of these sources, or of all."""
        for source in reversed(sources or list(replies())):
            for reply in reversed(replies()[source]):
                self.serve(reply.url, reply.body(), reply.method)

    def asked_for(self, text):
        return [request for request in self.requests if text in request.url]

    def answer(self, request):
        self.requests.append(request)
        fitting = (respond for route, respond in self._routes if route.answers(request.method, request.url))
        return next(fitting, lambda _: Answer(b"Not found", 404))(request)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def in_turn(*answers):
    """For `serve`: each request gets the next of these."""
    waiting = iter(answers)
    return lambda _: next(waiting)


def main_reply(source):
    """Where the source's main file is served, and the sample's copy of it."""
    return next(reply for reply in replies()[source] if reply.main)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def _respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.publishers.answer(Request(self.command, f"https:/{self.path}", self.headers, body))
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(answer.body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(answer.body[: answer.hang_up_after])

    do_GET = do_POST = _respond  # noqa: N815

    def log_message(self, *_):
        pass
