"""An ACP agent that enters its request's last word as the PIN, and then says that word.

The request's first word chooses how it passes the tool's reply on: cut, wrapped, or hidden with the
whole call.
"""

import json
import os
import subprocess
import sys


def send(stream, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=stream, flush=True)


def call(server, method, params):
    send(server.stdin, id=method, method=method, params=params)
    return json.loads(server.stdout.readline())["result"]


def start(entry):
    env = {**os.environ, **{it["name"]: it["value"] for it in entry["env"]}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(
        [entry["command"], *entry["args"]], env=env, text=True, **pipes
    )
    name = {"name": "garbling", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name}
    call(server, "initialize", hello)
    send(server.stdin, method="notifications/initialized")
    return server


def update(**fields):
    send(
        sys.stdout, method="session/update", params={"sessionId": "s", "update": fields}
    )


def answer(server, request):
    how, *_, pin = request.split()
    arguments = {"app": "inbox", "steps": ["apps", f"set '\"PIN\"' {pin}"]}
    result = call(server, "tools/call", {"name": "batch", "arguments": arguments})
    reply = result["content"][0]["text"]
    if how != "hidden":
        update(
            sessionUpdate="tool_call",
            toolCallId="1",
            title="mcp__deskhand__batch",
            status="completed",
            rawInput=arguments,
            rawOutput={"cut": reply[:5], "wrapped": json.dumps({"output": reply})}[how],
        )
    update(
        sessionUpdate="agent_message_chunk",
        content={"type": "text", "text": f"It is {pin}."},
    )


for line in sys.stdin:
    message = json.loads(line)
    method, params, result = message["method"], message["params"], {}
    if method == "initialize":
        result = {"protocolVersion": 1}
    elif method == "session/new":
        tools = start(params["mcpServers"][0])
        result = {"sessionId": "s"}
    elif method == "session/prompt":
        answer(tools, params["prompt"][-1]["text"])
        result = {"stopReason": "end_turn"}
    send(sys.stdout, id=message["id"], result=result)
