"""Holds the program to a forward pass in NumPy, and to its bound on memory: check.py PROGRAM"""

import json
import os
import subprocess
import sys

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

PROMPT = "The café's owner, who had never seen the sea, said"
files = [hf_hub_download("distilbert/distilgpt2", name) for name in ("model.safetensors", "tokenizer.json")]


def run(*arguments):
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)


def peak(prompt):
    environment = os.environ | {"RAYON_NUM_THREADS": "2"}
    child = subprocess.Popen([sys.argv[1], "--tokens", "20", prompt], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


# A child inherits its parent's peak, so these come before the weights are loaded here.
short, full = peak(PROMPT), peak(" one two" * 500)
weights = {
    key.removeprefix("transformer."): x
    for key, x in load_file(files[0]).items()
    if "attn.bias" not in key or "c_attn" in key
}
size = sum(x.nbytes for x in weights.values())
print(f"peak memory: {short / size:.2f} times the weights, and {full / size:.2f} with the context full")
assert short < 1.2 * size and full < 1.2 * size


def norm(x, name):
    x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def dense(x, name):
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def logits(ids):
    n = len(ids)
    x = (weights["wte.weight"][ids] + weights["wpe.weight"][:n]).astype(np.float64)
    for layer in (f"h.{i}" for i in range(6)):
        q, k, v = dense(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn").reshape(n, 3, 12, 64).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(n, dtype=bool), q @ k.mT / 8, -np.inf)
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True)) @ v
        x = x + dense(mixed.transpose(1, 0, 2).reshape(n, 768), f"{layer}.attn.c_proj")
        y = dense(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        x = x + dense(y * (1 + np.tanh((2 / np.pi) ** 0.5 * (y + 0.044715 * y**3))) / 2, f"{layer}.mlp.c_proj")
    return norm(x, "ln_f") @ weights["wte.weight"].T


tokenizer = Tokenizer.from_file(files[1]).compile()
for prompt in (" ".join([PROMPT] * 12), PROMPT):
    ids = tokenizer.encode(prompt).ids
    found = np.array([json.loads(line) for line in run("--logits", "--tokens", "6", prompt).stdout.splitlines()])
    ids += found.argmax(1).tolist()
    error = np.abs(found - logits(ids[:-1])[-6:]).max()
    print(f"{len(ids) - 6} tokens: the logits differ from NumPy's by {error:.1e}")
    assert error < 1e-3
assert run("--tokens", "6", PROMPT).stdout == tokenizer.decode(ids) + "\n"

rounded = np.array(json.loads(run("--bf16", "--logits", "--tokens", "1", PROMPT).stdout))
assert np.std(rounded - found[0]) < 0.1
first, again, other = (run("--seed", seed, "--tokens", "8", PROMPT).stdout for seed in "112")
assert first == again != other
refused = run(" a" * 1025)
assert refused.returncode == 1 and "1025 tokens, but the model's context is 1024" in refused.stderr
