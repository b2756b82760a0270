"""Two OpenAI-compatible endpoints on 127.0.0.1: a scripted one for faults, and a real llama.cpp."""

import json
import re
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[1] / ".tools"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Scripted(BaseHTTPRequestHandler):
    """`server.reply(messages)` gives the content, a status code, or (content, finish reason).

    If `server.refuse(request)` gives a message, that is answered with status 400.
    """

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            {
                **request,
                "path": self.path,
                "headers": {name.lower(): value for name, value in self.headers.items()},
            }
        )
        refusal = self.server.refuse(request)
        reply = 400 if refusal else self.server.reply(request["messages"])
        text, finish = reply if isinstance(reply, tuple) else (reply, "stop")
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
        error = {"error": {"message": refusal or f"scripted failure {reply}"}}
        body = json.dumps(error if isinstance(reply, int) else {"choices": [choice]}).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body) + self.server.drips))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        with suppress(OSError):
            for _ in range(self.server.drips):
                self.wfile.write(b"\n")
                time.sleep(0.05)
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_llm():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.requests, server.reply = [], lambda messages: ""
        server.refuse, server.drips = lambda request: None, 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def real_llm(tmp_path_factory):
    """The URL of a small real model. It tests the plumbing and the rejection of bad answers, not quality."""
    log = tmp_path_factory.mktemp("llama") / "log"
    options = "--host 127.0.0.1 --port 0 --ctx-size 4096 --parallel 1 --threads 1"
    with log.open("w") as output:
        server = subprocess.Popen(
            [TOOLS / "llama/bin/llama-server", "--model", weights(), *options.split()],
            stdout=output,
            stderr=output,
        )
    try:
        while not (
            found := re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text(errors="replace"))
        ):
            assert server.poll() is None, log.read_text(errors="replace")
            time.sleep(0.1)
        yield f"{found[1]}/v1"
    finally:
        server.kill()
        server.wait()


def weights():
    from filelock import FileLock

    file = TOOLS / "smollm2-f32.gguf"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            convert(file.with_suffix(".part"))
            file.with_suffix(".part").rename(file)
    return file


def convert(file):
    """llama.cpp reads GGUF alone, and its conda package has no converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        if name.endswith(
            ("q_proj.weight", "k_proj.weight")
        ):  # the two formats pair rotary dimensions differently
            heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
            tensor = tensor.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)
        stored = tensor.float()  # half precision is slower in this portable build
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
