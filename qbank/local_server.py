"""Serving a Flask app to a browser on this computer, and to nobody else."""

import webbrowser
from contextlib import suppress
from http import HTTPStatus
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from flask import Flask, Response, abort, request

from qbank.errors import QbankError

LOOPBACK = "127.0.0.1"


def local_app(name: str) -> Flask:
    """An app with no routes, which answers only under a local name and is never cached."""
    app = Flask(name, static_folder=None)

    @app.before_request
    def refuse_other_names() -> None:
        # Another site's page could reach this port under its own name, and read the keys.
        if request.headers.get("Host", "").rpartition(":")[0] not in (LOOPBACK, "localhost"):
            abort(HTTPStatus.FORBIDDEN)

    @app.after_request
    def forbid_caching(response: Response) -> Response:
        response.cache_control.no_store = True
        return response

    return app


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, since a page may make several requests a second."""


class LocalServer(ThreadingMixIn, WSGIServer):
    """A server on the loopback address. Port 0 stands for any free port, and `path` ends `url`.

    Flask's own server is not used, because it ends the process when the port is taken.
    """

    daemon_threads = True

    def __init__(self, app: Flask, port: int = 0, path: str = "") -> None:
        self._path = path
        try:
            super().__init__((LOOPBACK, port), _QuietHandler)
        except OSError as error:
            raise QbankError(
                f"Port {port} cannot be used ({error.strerror}). Choose another."
            ) from None
        self.set_app(app)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/{self._path}"

    def serve_until_interrupted(self, *, open_browser: bool) -> None:
        if open_browser:
            webbrowser.open(self.url)
        with suppress(KeyboardInterrupt):
            self.serve_forever()
