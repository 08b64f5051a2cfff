"""A stand-in for the model hub, on this machine."""

import shutil
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FIRST_BYTES = 2_000_000


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.flowing = threading.Event()
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def reset(self):
        self.folder = None  # with a subfolder for each model; without one, the hub is out of order
        self.withheld = 0  # bytes that are promised and never sent
        self.requests = []
        self.flowing.set()  # if cleared, a file all but stalls after its first bytes


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        if hub.folder is None:
            return self.send_error(503)
        _, _owner, model, _resolve, _revision, name = self.path.split("/")
        path = hub.folder / model / name
        self.send_response(200)
        self.send_header("Content-Length", str(path.stat().st_size + hub.withheld))
        self.end_headers()
        with path.open("rb") as file, suppress(ConnectionError):
            self.wfile.write(file.read(FIRST_BYTES))
            while file.peek() and not hub.flowing.wait(10):
                self.wfile.write(file.read(1))  # so that a slow test is not taken for an outage
            return shutil.copyfileobj(file, self.wfile)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
