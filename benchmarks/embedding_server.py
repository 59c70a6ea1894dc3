"""A small real embedding model behind OpenAI's API, on loopback, for `benchmarks.knowledge`.

    python3 -m venv /tmp/embedder && /tmp/embedder/bin/pip install torch transformers
    /tmp/embedder/bin/python -m benchmarks.embedding_server

Vectors are kept between runs, by the hash of their text: 50,000 passages are slow to embed.
"""

import argparse
import hashlib
import json
import sqlite3
from array import array
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128  # What the model was trained on, and its own library reads of a text.
KEPT = Path(__file__).with_name(".embeddings_cache") / "vectors.sqlite"


class Embedder:
    def __init__(self, kept, precision):
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.model = AutoModel.from_pretrained(MODEL, dtype=getattr(torch, precision)).eval()
        kept.parent.mkdir(exist_ok=True)
        self.kept = sqlite3.connect(kept)
        self.kept.execute("CREATE TABLE IF NOT EXISTS vector (hash BLOB PRIMARY KEY, floats BLOB)")

    def embed(self, texts):
        hashes = {text: hashlib.sha256(text.encode()).digest() for text in texts}
        if new := [text for text in hashes if not self._stored(hashes[text])]:
            rows = zip(map(hashes.get, new), self._computed(new), strict=True)
            with self.kept:
                self.kept.executemany("INSERT OR REPLACE INTO vector VALUES (?, ?)", rows)
        return [array("f", self._stored(hashes[text])[0]).tolist() for text in texts]

    def _stored(self, hash):
        return self.kept.execute("SELECT floats FROM vector WHERE hash = ?", [hash]).fetchone()

    @torch.inference_mode()
    def _computed(self, texts):
        """The mean of each text's tokens."""
        tokens = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        mask = tokens["attention_mask"].unsqueeze(-1)
        means = (self.model(**tokens).last_hidden_state.float() * mask).sum(1) / mask.sum(1)
        return [array("f", mean).tobytes() for mean in means.tolist()]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer({"data": [{"id": MODEL}]})

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = enumerate(self.server.embedder.embed(texts))
        self._answer({"data": [{"index": at, "embedding": vector} for at, vector in vectors]})

    def _answer(self, answer):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8082)
    parser.add_argument("--kept", type=Path, default=KEPT)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    given = parser.parse_args()
    server = HTTPServer(("127.0.0.1", given.port), Handler)
    server.embedder = Embedder(given.kept, given.precision)
    print(f"Serving {MODEL} at http://127.0.0.1:{given.port}/v1", flush=True)
    server.serve_forever()
