"""Run an agent against a scripted model. Start this module in a new network namespace, with a JSON job on stdin.

The job has `script` (a shell command), `env`, `log_path` and `steps`. A step is final text, or a tool's name and
arguments. The output is JSON, with the agent's exit code and output and the body of each request that took a step.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

PORT = 8765
BASE_URL = f"http://127.0.0.1:{PORT}"
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
AGENT_TIMEOUT_SECONDS = 150


def format_events(events):
    """Format server-sent events. An event with a `type` is named after it."""
    blocks = []
    for event in events:
        if "type" in event:
            blocks.append(f"event: {event['type']}\n")
        blocks.append(f"data: {json.dumps(event)}\n\n")
    return "".join(blocks)


def format_anthropic_messages(step, call_id):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": step}
    stop_reason = "end_turn"
    if isinstance(step, list):
        block = {"type": "tool_use", "id": call_id, "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
        stop_reason = "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return format_events(
        [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def format_openai_responses(step, call_id):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    if isinstance(step, list) and isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": step[0], "input": step[1]}
    elif isinstance(step, list):
        item = {"type": "function_call", "call_id": call_id, "name": step[0], "arguments": json.dumps(step[1])}
    return format_events(
        [
            {"type": "response.created", "response": {"id": call_id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": call_id}},
        ]
    )


def format_chat_completions(step, call_id):
    delta = {"role": "assistant", "content": step}
    finish_reason = "stop"
    if isinstance(step, list):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
        finish_reason = "tool_calls"
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": finish_reason}]
    return format_events([chunk | {"choices": [choice]} for choice in choices]) + "data: [DONE]\n\n"


def format_gemini_content(step, call_id):
    part = {"text": step}
    if isinstance(step, list):
        part = {"functionCall": {"name": step[0], "args": step[1]}}
    return format_events([{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}])


FORMATTERS_BY_PATH_SUFFIX = {
    "/messages": format_anthropic_messages,
    "/responses": format_openai_responses,
    "/chat/completions": format_chat_completions,
    ":streamGenerateContent": format_gemini_content,
}


class ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        for suffix, format_step in FORMATTERS_BY_PATH_SUFFIX.items():
            if self.path.partition("?")[0].endswith(suffix):
                self._send_stream(format_step(self._take_step(body), f"call_{len(self.server.requests)}"))
                return
        self.send_error(404)

    def _take_step(self, body):
        # A request without tools is a side task, such as a title for the session.
        if not json.loads(body).get("tools"):
            return "Title"
        self.server.requests.append(body)
        return next(self.server.steps, "The script has ended.")

    def _send_stream(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def enable_loopback():
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], f"the network namespace must have only loopback, and has {interfaces}"
    with socket.socket() as control_socket:
        fcntl.ioctl(control_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main():
    job = json.load(sys.stdin)
    enable_loopback()
    server = ThreadingHTTPServer(("127.0.0.1", PORT), ModelHandler)
    server.steps = iter(job["steps"])
    server.requests = []
    Thread(target=server.serve_forever, daemon=True).start()
    # A file, unlike a pipe, does not wait for the servers that an agent leaves running.
    with open(job["log_path"], "w+") as log:
        command = ["timeout", str(AGENT_TIMEOUT_SECONDS), "sh", "-c", job["script"]]
        result = subprocess.run(command, env=job["env"], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        log.seek(0)
        json.dump({"exit_code": result.returncode, "output": log.read(), "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main()
