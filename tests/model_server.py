"""A scripted OpenAI-compatible server on loopback."""

import json
import re
import threading
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content=None, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return 200, {
        "id": uuid.uuid4().hex,
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def failure(status, message, code=None, **headers):
    return status, {"error": {"message": message, "type": "invalid_request_error", "code": code}}, headers


def warehouse_model(request):
    """Plays both the demo's agent and its reviewer, for questions about stock."""
    last = request["messages"][-1]
    if "response_format" in request:
        rule = 'Call stock_level with {"part": "PN-<part>"}.'
        return completion(
            json.dumps({"rule": rule, "name": "stock levels", "description": "Use when asked for a part's stock."})
        )
    if last["role"] == "tool" and "units" in last["content"]:
        return completion(last["content"])
    asked = next(message["content"] for message in reversed(request["messages"]) if message["role"] == "user")
    part = "PN-" * (last["role"] == "tool" or "PN-" in asked) + "".join(filter(str.isdigit, asked.splitlines()[-1]))
    return calling("stock_level", part=part)


def policy_model(request):
    """Plays the policy demo's agent, which follows its flawed skill, and learning roles with nothing to say."""
    first, last = request["messages"][0], request["messages"][-1]
    if "response_format" in request:
        return completion(json.dumps({"rule": "", "instructions": ""}))
    if last["role"] == "tool" or "begin your reply" in first["content"]:
        return completion(last["content"] if last["role"] == "tool" else "Sorry, I do not have that information.")
    return calling("search_handbook", query="it")


def builder_model(request):
    """Plays every role of a build of greeting.txt, whose executor first asks a question, or of the demo's module."""
    if "response_format" in request:
        review = {
            "verdict": "approve",
            "instructions": "",
            "criteria": [],
            "subtasks": [{"text": "Greet.", "verify": ""}],
        }
        return completion(json.dumps({**review, "met": True, "unmet": 0, "reason": "", "read": ""}))
    if (last := request["messages"][-1])["role"] == "tool":
        return completion("Done.")
    if "textkit" in last["content"]:
        return calling("write_file", path="textkit.py", content=textkit(last["content"]))
    if "English" in last["content"]:
        return calling("write_file", path="greeting.txt", content="hello")
    return calling("ask_person", question="In which language?")


def textkit(prompt):
    """The build demo's module, as far as the prompt has come."""
    bodies = {"count_words": "len({})", "longest_word": "max({}, key=len)", "last_word": "{}[-1]"}
    asked = re.findall(r"a function (\w+)\(", prompt)[-1]
    names = list(bodies)[: list(bodies).index(asked) + 1]
    return "".join(f"def {name}(text):\n    return {bodies[name].format('text.split()')}\n" for name in names)


def calling(tool, **arguments):
    call = {"name": tool, "arguments": json.dumps(arguments)}
    return completion(finish="tool_calls", tool_calls=[{"id": uuid.uuid4().hex, "type": "function", "function": call}])


@contextmanager
def model_server(*replies):
    """Yields the environment that points langchain-openai at it, and the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            reply = replies[min(len(requests), len(replies)) - 1]
            status, body, *headers = reply(requests[-1]) if callable(reply) else reply
            self.send_response(status)
            self.send_header("content-type", "application/json")
            for name, value in dict(*headers).items():
                self.send_header(name.replace("_", "-"), value)
            with suppress(ConnectionError):  # the client has given up
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "OPENAI_API_KEY": "unused"}, requests
        finally:
            server.shutdown()
