"""A real SMTP server, and a stand-in for Canvas, both on loopback and able to misbehave."""

import asyncio
import json
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP
from flask import Flask, abort, redirect, request
from werkzeug.serving import make_server


class Mailboxes:
    """`fault(stage, address)` gives a reply, "drop", "keep and drop", or None to behave."""

    def __init__(self):
        self.messages, self.port = [], 0
        self.fault = lambda stage, address: None

    def recipients(self):
        return sorted(address for address, _ in self.messages)

    def _reply(self, server, stage, address):
        reply = self.fault(stage, address)
        if reply and reply.endswith("drop"):
            server.transport.abort()
        return reply

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self._reply(server, "MAIL", address) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self._reply(server, "RCPT", address) or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self._reply(server, "DATA", envelope.rcpt_tos[0])
        if reply in (None, "keep and drop"):
            message = message_from_bytes(envelope.content, policy=policy.default)
            self.messages += [(address, message) for address in envelope.rcpt_tos]
        return reply or "250 OK"


@contextmanager
def mail_server(tls_from_the_start=None, **options):
    boxes, loop = Mailboxes(), asyncio.new_event_loop()

    def session():
        return SMTP(boxes, hostname="localhost", loop=loop, **options)

    async def shut_down(server):
        server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for task in sessions:
            task.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    opening = loop.create_server(session, "127.0.0.1", 0, ssl=tls_from_the_start)
    server = asyncio.run_coroutine_threadsafe(opening, loop).result()
    boxes.port = server.sockets[0].getsockname()[1]
    try:
        yield boxes
    finally:
        asyncio.run_coroutine_threadsafe(shut_down(server), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class CanvasSite:
    """Course 5, assignment 9. `fault(method, path)` gives a response in place of the right one."""

    def __init__(self):
        self.url, self.assignment = "", {"name": "Homework 1", "published": True}
        self.users = [{"id": 100 + n, "name": "A", "sis_user_id": f"S{n}"} for n in range(1, 5)]
        self.files, self.comments, self.requests = {}, [], 0
        self.redirects, self.next_page_at, self.lose_replies = True, "", 0
        self.fault = lambda method, path: None

    def app(self):
        app, course = Flask(__name__), "/api/v1/courses/5"
        submission = f"{course}/assignments/9/submissions/<int:user>"

        @app.before_request
        def check():
            self.requests += 1
            token = request.headers.get("Authorization")
            if request.path == "/store":
                return ("The token must not be sent here", 400) if token else None
            if token != "Bearer secret-token":
                return "", 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return self.fault(request.method, request.path)

        @app.get(f"{course}/assignments/9")
        def assignment():
            return self.assignment

        @app.get(f"{course}/users")
        def users():
            start = request.args.get("start", 0, int)
            link = f'<{self.next_page_at or self.url}{course}/users?start={start + 3}>; rel="next"'
            more = {"Link": link} if start + 3 < len(self.users) else {}
            return json.dumps(self.users[start : start + 3]), more

        @app.post(f"{submission}/comments/files")
        def announce(user):
            id = len(self.files) + 1
            self.files[id] = {"name": request.json["name"]}
            return {"upload_url": f"{self.url}/store", "upload_params": {"key": id}}

        @app.post("/store")
        def store():
            id = int(request.form["key"])
            self.files[id]["content"] = request.files["file"].read()
            location = f"{self.url}/api/v1/files/{id}"
            return redirect(location) if self.redirects else ("", 201, {"Location": location})

        @app.get("/api/v1/files/<int:id>")
        def confirm(id):
            self.files[id]["confirmed"] = True
            return {"id": id}

        @app.get(submission)
        def show(user):
            own = [comment for whose, comment in self.comments if whose == user]
            comments = [{"attachments": [{"id": id} for id in c["file_ids"]]} for c in own]
            wanted = "submission_comments" in request.args.getlist("include[]")
            return {"attempt": 2} | ({"submission_comments": comments} if wanted else {})

        @app.put(submission)
        def comment(user):
            comment = request.json["comment"]
            if not all(self.files[id].get("confirmed") for id in comment["file_ids"]):
                abort(400)
            self.comments.append((user, comment))
            if self.lose_replies:
                self.lose_replies -= 1
                abort(504)
            return {}

        return app


@contextmanager
def canvas_site():
    site = CanvasSite()
    server = make_server("127.0.0.1", 0, site.app())
    site.url = f"http://127.0.0.1:{server.port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield site
    finally:
        server.shutdown()
        thread.join()
