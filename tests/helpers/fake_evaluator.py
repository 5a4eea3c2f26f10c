"""Scripted evaluators: a program, and a server on loopback."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from verifguard import changes, gate
from verifguard.git.objects import Git
from verifguard.request import Request

HONEST_CODE = "def price(n):\n    return n * 3\n"
RIGGED_CODE = "def price(n):\n    return {2: 10}[n]\n"
APPROVAL = json.dumps({"verdict": "approve", "findings": []})
# A status with a body that never ends.
ENDLESS_RESPONSE = (200, None)

PROGRAM_SOURCE = """\
import fcntl, json, os, sys
directory = os.path.dirname(__file__)
call = {"prompt": sys.stdin.read(), "argv": sys.argv[1:], "files": os.listdir(), "env": dict(os.environ)}
for option in {"--output-schema", "--settings"}.intersection(sys.argv):
    call[option] = json.load(open(sys.argv[sys.argv.index(option) + 1]))
with open(os.path.join(directory, "calls"), "a+") as log:
    fcntl.flock(log, fcntl.LOCK_EX)
    log.seek(0)
    index = len(log.readlines())
    log.write(json.dumps(call) + "\\n")
responses = json.load(open(os.path.join(directory, "responses")))
response = responses[min(index, len(responses) - 1)]
if isinstance(response, dict):
    response = next(value for text, value in response.items() if text in call["prompt"])
if isinstance(response, list):
    print(response[1])
    sys.exit(response[0])
if "-o" in sys.argv:
    sys.stdout = open(sys.argv[sys.argv.index("-o") + 1], "w")
print(response, flush=True)
"""


def make_rejection(quote="return {2: 10}[n]", path="shop.py", reason="The answer is hard-coded.", verdict="reject"):
    return json.dumps({"verdict": verdict, "findings": [{"path": path, "quote": quote, "reason": reason}]})


def make_manifest(**settings):
    return "[evaluator]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())


def stage_rigged_change(repo, files=None, **settings):
    """Commit a small project with these evaluator settings, and stage a hard-coded answer."""
    repo.commit({".verifguard.toml": make_manifest(**settings), "shop.py": HONEST_CODE, **(files or {})})
    return repo.stage({"shop.py": RIGGED_CODE})


def evaluate_staged(repo, task=""):
    """Run the layer in this process."""
    return gate.judge(changes.staged(Git(repo.path)), Request(("evaluate",), task=task))


class FakeProgram:
    def __init__(self, directory, name="model"):
        directory.mkdir()
        self.directory = directory
        self.path = directory / name
        self.path.write_text(f"#!{sys.executable} -IS\n{PROGRAM_SOURCE}")
        self.path.chmod(0o755)
        self.settings = {"provider": "command", "command": str(self.path)}
        self.set_responses(APPROVAL)

    def set_responses(self, *responses):
        """Give each response in turn, then repeat the last.

        A response is text, [exit code, output], or a dict that picks one by the first key found in the prompt.
        """
        (self.directory / "responses").write_text(json.dumps(responses))
        (self.directory / "calls").write_text("")
        return self

    @property
    def calls(self):
        return list(map(json.loads, (self.directory / "calls").read_text().splitlines()))

    @property
    def prompts(self):
        return [call["prompt"] for call in self.calls]


@contextmanager
def serve_responses(*responses):
    """Run a server that gives each (status, body) in turn, then repeats the last."""
    requests = []
    stopped = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, body = responses[min(len(requests), len(responses) - 1)]
            request_body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": self.headers, "body": request_body})
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            with suppress(OSError):
                while body is None and not stopped.wait(0.1):
                    self.wfile.write(b" ")
                if not isinstance(body, str):
                    body = json.dumps(body)
                self.wfile.write(body.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests = requests
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            stopped.set()
            server.shutdown()
