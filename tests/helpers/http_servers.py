"""Servers on loopback: git's smart HTTP, and a scripted GitHub."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve_http(respond):
    """Serve `respond(request) -> (status, headers, body)`, and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def serve_git(root, authorization=None):
    def respond(request):
        if authorization and request.headers.get_all("Authorization") != [authorization]:
            return 403, {}, b""
        path, _, query = request.path.partition("?")
        env = {
            **os.environ,
            "GIT_PROJECT_ROOT": str(root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "dev",
            "REQUEST_METHOD": request.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        response = subprocess.run(["git", "http-backend"], input=request.body, env=env, capture_output=True).stdout
        head, _, body = response.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200").split()[0]), headers, body

    return serve_http(respond)


def serve_github(reviews, token="job-token", pull_request=None):
    """Serve pull request 7 of team/calc, and its reviews in pages of two."""

    def respond(request):
        path, _, query = request.path.partition("?")
        if path == "/repos/team/calc/pulls/7":
            return 200, {}, json.dumps(pull_request).encode()
        if path != "/repos/team/calc/pulls/7/reviews" or request.headers["Authorization"] != f"Bearer {token}":
            return 404, {}, b'{"message": "Not Found"}'
        page = int(dict(pair.split("=") for pair in query.split("&")).get("page", 1))
        next_link = f'<http://{request.headers["Host"]}{path}?page={page + 1}>; rel="next"'
        headers = {"Link": next_link} if len(reviews) > 2 * page else {}
        return 200, headers, json.dumps(reviews[2 * page - 2 : 2 * page]).encode()

    return serve_http(respond)
