"""Networks that misbehave, all on loopback."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def dead_port(listening):
    """The URL of a port that refuses connections or, if it is listening, takes them and says nothing."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listening:
            held.listen(256)
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def proxy_to(port):
    """A proxy that tunnels every host to this loopback port. It has a `url`, and the `tunnels` asked of it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Tunnel) as proxy:
        proxy.url, proxy.tunnels, proxy.far_port = f"http://127.0.0.1:{proxy.server_port}", [], port
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


class _Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(("127.0.0.1", self.server.far_port)) as far, suppress(ConnectionError):
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)

    def log_message(self, *_):
        pass
