"""Loading by name, against a stand-in for the hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from observer.perception import networks

SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
COMMIT = "a" * 40
LOAD = """
import sys, numpy as np
from observer.perception.networks import OwlVit, pretrained

detector = OwlVit("lab/owl")
for _ in sys.stdin:
    detector.__dict__.pop("revision", None)
    words = pretrained("AutoTokenizer", "lab/owl", detector.revision)("red ball")["input_ids"]
    pretrained("OwlViTForObjectDetection", "lab/owl", detector.revision)
    print(words, detector(np.zeros((64, 64, 3), np.uint8), ("red",)).scores.shape, flush=True)
"""


@pytest.fixture
def model_folder(tmp_path):
    import transformers

    text, vision = SMALL | {"vocab_size": 9}, SMALL | {"image_size": 64, "patch_size": 32}
    config = transformers.OwlViTConfig(text_config=text, vision_config=vision, projection_dim=16)
    transformers.OwlViTForObjectDetection(config).save_pretrained(tmp_path / "owl")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "ball"]
    tokenizer = transformers.BertTokenizer({word: at for at, word in enumerate(words)}, model_max_length=16)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    tokenizer.init_kwargs["model_input_names"] = tokenizer.model_input_names
    tokenizer.save_pretrained(tmp_path / "owl")
    return tmp_path / "owl"


@pytest.fixture
def hub(model_folder):
    """Its address, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            file = model_folder / self.path.rpartition("/")[2]
            found = "/resolve/" in self.path and file.is_file()
            content = file.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            headers = {
                "X-Repo-Commit": COMMIT,
                "ETag": hashlib.sha1(content).hexdigest(),
                "Content-Length": len(content),
            }
            for name, value in (headers | ({} if found else {"X-Error-Code": "EntryNotFound"})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_a_cached_model_calls_nobody(hub, tmp_path):
    address, asked = hub
    own = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "home"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    env = os.environ | own | {"no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "0", "HF_HUB_ETAG_TIMEOUT": "10"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", LOAD], env=env, **pipes) as process:
        calls = []
        for _ in range(2):
            process.stdin.write("\n")
            assert process.stdout.readline() == "[2, 5, 6, 3] (4, 1)\n"
            calls.append(len(asked))
    assert calls[0] > 0 and calls[1] == calls[0]


@pytest.mark.parametrize("prompts", [("red ball " * 9,), ("red", "red ball " * 9)])
def test_a_prompt_that_is_too_long_is_named(model_folder, discs, prompts):
    with pytest.raises(ValueError, match=r"the prompt 'red ball.*too long: the most is 14 word pieces"):
        networks.OwlVit(model_folder)(discs(size_px=(64, 64)), prompts)


def test_a_library_that_cannot_load_is_not_blamed_on_the_connection(model_folder, monkeypatch):
    def switched_off(*arguments, **keys):
        raise ImportError("AutoModel requires the PyTorch library")

    monkeypatch.setattr("transformers.AutoModel.from_pretrained", switched_off)
    with pytest.raises(OSError, match=r"installed libraries cannot load.*requires the PyTorch library$"):
        networks.pretrained("AutoModel", str(model_folder), None)
