"""The desk on this computer. Every address starts with a secret, which only its URL holds."""

import json
import secrets
from collections.abc import Callable
from http import HTTPStatus
from threading import Lock, Thread
from typing import Annotated

import msgspec
from flask import Flask, Response, request, send_from_directory
from msgspec import Meta, Struct

from qbank.desk.desk import Desk
from qbank.errors import QbankError
from qbank.grading.decisions.desk_file import Given
from qbank.local_server import LocalServer, local_app
from qbank.render.html.pages import render_page
from qbank.scans.store import KEPT


class _Sent(Struct, frozen=True):
    """What the page may send with a request."""

    step: str = ""
    ids: Annotated[tuple[str, ...], Meta(min_length=1)] = ("",)
    given: Given = Given()
    choice: str = ""
    part: str = ""
    version: str = ""


class DeskServer(LocalServer):
    def __init__(self, desk: Desk, port: int = 0) -> None:
        secret, self._turn = secrets.token_urlsafe(24), Lock()
        super().__init__(self._app(desk, f"/{secret}"), port, f"{secret}/")

    def server_close(self) -> None:
        """Let any request that is being served finish, and serve no other."""
        super().server_close()
        self._turn.acquire()

    def _app(self, desk: Desk, root: str) -> Flask:
        app = local_app(__name__)
        actions: dict[str, Callable[[_Sent], object]] = {
            "queue": lambda sent: desk.queue_since(sent.version),
            "question": lambda sent: desk.question(sent.ids[0]),
            "decide": lambda sent: desk.decide(sent.step, sent.ids, sent.given),
            "match": lambda sent: desk.match(sent.step, sent.ids[0], sent.choice),
            "place": lambda sent: desk.read_part(sent.step, sent.ids[0], sent.part, sent.choice),
            "undo": lambda sent: desk.undo(sent.step),
            "update": lambda _: desk.update_outputs(),
        }

        @app.get(f"{root}/")
        def page() -> str:
            title = f"Desk: {desk.review.work.record.exam.title}"
            return render_page("desk/page/desk.html.jinja", title=title, pack=None)

        @app.get(f"{root}/{KEPT.as_posix()}/<path:name>.jpg")
        def picture(name: str) -> Response:
            return send_from_directory(desk.review.folder.resolve() / KEPT, f"{name}.jpg")

        @app.post(f"{root}/<any({', '.join(actions)}):action>")
        def act(action: str) -> Response:
            try:
                sent = msgspec.json.decode(request.get_data(), type=_Sent)
                with self._turn:
                    return _reply(actions[action](sent))
            except (QbankError, msgspec.DecodeError, UnicodeDecodeError) as error:
                return _reply(str(error), HTTPStatus.BAD_REQUEST)

        @app.post(f"{root}/close")
        def close() -> Response:
            reply = _reply(None)
            reply.call_on_close(Thread(target=self.shutdown).start)
            return reply

        return app


def _reply(value: object, status: HTTPStatus = HTTPStatus.OK) -> Response:
    try:
        content = msgspec.json.encode(value)
    except UnicodeEncodeError:
        # A file's name need not be valid Unicode, which only the far slower encoder can write.
        content = json.dumps(msgspec.to_builtins(value)).encode()
    return Response(content, status, mimetype="application/json")
