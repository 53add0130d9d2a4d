"""A page of one question's variants, served on this machine alone and redrawn on every save."""

import hashlib
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from qbank.errors import QbankError
from qbank.questions.display import table
from qbank.questions.template.bank import read_source, solution_path
from qbank.questions.template.source import Source
from qbank.questions.template.template import parse_template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.outline import key_outline, question_outline
from qbank.questions.variant.prose import mistake_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.render.html.convert import to_html
from qbank.render.html.pages import page

_WATCH = """
setInterval(async () => {
  const now = await fetch("/stamp").then(reply => reply.text(), () => "%(stamp)s");
  if (now !== "%(stamp)s") location.reload();
}, 400);
"""
_STYLE = "article{border-top:3px double;margin-top:2rem}.fault{white-space:pre-wrap}"


def _mistakes(variant: Variant) -> str:
    wrong = [(part, mistaken(variant, part)) for part in variant.parts]
    rows = []
    for id in variant.template.mistakes:
        changed = [(part, values[id]) for part, values in wrong if id in values]
        if changed:
            gives = "; ".join(f"`{part.name}`: `{part.spelt(value)}`" for part, value in changed)
            say = mistake_text(variant, id, changed[0][0].step)
            rows.append((id, gives, " ".join(say.split()).replace("|", r"\|")))
    return f"### Mistakes{table(('Mistake', 'Gives', 'Feedback'), rows, 0)}" if rows else ""


def _article(source: Source, seed: int) -> str:
    variant = draw_variant(parse_template(source), str(seed))
    blocks = [question_outline(variant), "### Solution", solution_text(variant)]
    blocks += [key_outline(variant), _mistakes(variant)]
    try:
        body = to_html("\n\n".join(blocks))
    except QbankError as error:
        raise source.misprint(str(error)) from None
    return f"<article><p><small>Seed {seed}</small></p>{body}</article>"


def _stamp(path: Path) -> str:
    saved = (one.stat().st_mtime_ns for one in (path, solution_path(path)) if one.exists())
    return hashlib.sha256(repr([*saved]).encode()).hexdigest()


def preview_page(path: Path, variants: int) -> str:
    """A fault takes the place of the variants, until the next save mends it."""
    stamp = _stamp(path)
    try:
        source = read_source(path)
        body = "".join(_article(source, seed) for seed in range(1, variants + 1))
    except QbankError as error:
        body = f'<p class="fault bad" role="alert">{escape(str(error))}</p>'
    heading = f"<h1>{escape(path.stem)}</h1>"
    return page(path.stem, heading + body, style=_STYLE, script=_WATCH % {"stamp": stamp})


def preview_server(path: Path, variants: int, port: int = 0) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Another site's page could reach this port under its own name, and read the keys.
            if self.headers.get("Host", "").rpartition(":")[0] not in ("127.0.0.1", "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif self.path not in ("/", "/stamp"):
                self.send_error(HTTPStatus.NOT_FOUND)
            else:
                text = preview_page(path, variants) if self.path == "/" else _stamp(path)
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            """The page asks for the stamp several times a second."""

    try:
        return ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise QbankError(
            f"Port {port} cannot be used ({error.strerror}). Choose another."
        ) from None
