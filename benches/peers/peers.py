"""Runs the peer benchmark with NumPy, TensorFlow, XLA and onnxruntime among the contenders.

    pip install numpy tensorflow onnx onnxruntime huggingface_hub pandas safetensors threadpoolctl
    python benches/peers/peers.py [the benchmark's arguments]

The benchmark starts this file again with --serve. It sends each row's inputs, checks the results
that come back, and asks for a batch of calls whenever it is one of these contenders' turn.
"""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

# Each library reads its variable when it is imported.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # OpenBLAS's idle threads would spin through the next contender's turn.
    "OPENBLAS_THREAD_TIMEOUT": "22",
    "MKL_NUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "NPROC": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "CUDA_VISIBLE_DEVICES": "",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


def serve() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must stay out of the answers.
    os.dup2(2, 1)
    os.environ.update(ENVIRONMENT)

    import contenders
    import numpy as np
    from huggingface_hub import hf_hub_download

    def answer(value: object, payload: bytes = b"") -> None:
        answers.write(f"{value}\n".encode() + payload)
        answers.flush()

    def read_array(shape: list[int]) -> contenders.Array:
        values = np.frombuffer(requests.read(4 * math.prod(shape)), np.float32)
        return values.reshape(shape).copy()

    answer("ready")
    row: list[contenders.Contender] = []
    for line in requests:
        match json.loads(line):
            case ["load", work, shapes]:
                row = getattr(contenders, work)(*map(read_array, shapes))
                answer(len(row))
                for contender in row:
                    result = contender.arrange(np.asarray(contender.call())).tobytes()
                    answer(contender.name)
                    answer(len(result), result)
            case ["fetch", model, file]:
                answer(hf_hub_download(model, file))
            case ["time", index, calls]:
                call, start = row[index].call, time.perf_counter()
                for _ in range(calls):
                    call()
                answer(time.perf_counter() - start)


def main() -> int:
    if sys.argv[1:] == ["--serve"]:
        serve()
        return 0
    classify = Path(__file__).parents[2] / "examples/classify"
    if not (classify / "resnet18.onnx").exists():
        subprocess.check_call([sys.executable, classify / "make_model.py"])
    manifest = Path(__file__).with_name("Cargo.toml")
    cargo = ["cargo", "run", "--release", "--features", "models", "--manifest-path", str(manifest)]
    return subprocess.call([*cargo, "--", "--python", sys.executable, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
