"""A worker service's /healthz and /metrics."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from likemine.jobs.broker import Broker, worker_name
from likemine.metrics import registry
from likemine.settings import Settings
from likemine_cli.serving.supervisor import Supervisor


def serve_probes(settings: Settings, port: int, supervisor: Supervisor) -> None:
    broker, metrics = Broker(settings), registry(supervisor.metrics_folder.name)

    def is_healthy() -> bool:
        """Whether each of this service's own processes has a heartbeat."""
        return all(worker_name(c.role, c.process.pid) in broker.live_workers(c.role) for c in supervisor.children)

    class Probes(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/metrics":
                self._answer(200, generate_latest(metrics))
            elif self.path == "/healthz":
                self._answer(*((200, b"up\n") if is_healthy() else (503, b"down\n")))
            else:
                self._answer(404, b"")

        def log_message(self, *_: object) -> None:
            """Probes are not worth a line each."""

        def _answer(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_LATEST)
            self.end_headers()
            self.wfile.write(body)

    threading.Thread(target=ThreadingHTTPServer((settings.host, port), Probes).serve_forever, daemon=True).start()
