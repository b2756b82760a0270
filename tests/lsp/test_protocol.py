"""The lifecycle as LSP specifies it. This also holds the private parts of pygls that we rely on."""

import json
import subprocess
import sys

HOVER = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 0, "character": 0}}
DOCUMENT = {"textDocument": {"uri": "untitled:a", "languageId": "python", "version": 1, "text": "x = 1"}}


def test_a_request_that_is_early_late_or_malformed_gets_its_error():
    command = [sys.executable, "-P", "-m", "branchline", "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()

        def outcome(method, params=None):
            send(id=1, method=method, params=params)
            while True:
                length = int(server.stdout.readline().split(b":")[1])
                while server.stdout.readline().strip():
                    pass
                if "id" in (reply := json.loads(server.stdout.read(length))):
                    return reply["error"]["code"] if "error" in reply else reply["result"]

        try:
            send(method="textDocument/didOpen", params=DOCUMENT)
            assert outcome("textDocument/hover", HOVER) == outcome("branchline/status") == -32002
            assert outcome("initialize", {"capabilities": {}})["capabilities"]["textDocumentSync"][
                "openClose"
            ]
            assert outcome("initialize", {"capabilities": {}}) == -32600
            assert outcome("textDocument/hover", HOVER) is None, "the early notification was dropped"
            assert outcome("textDocument/hover", {"position": 1}) == -32602
            assert outcome("branchline/view", {"width": "wide"}) == -32602
            assert outcome("shutdown") is None
            assert outcome("textDocument/hover", HOVER) == -32600
            send(method="exit")
            assert server.wait(60) == 0
        finally:
            server.kill()
