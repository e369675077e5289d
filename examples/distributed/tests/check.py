"""Holds the built example, on real MPI, to one process's weights, and kills one of its ranks."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

PROGRAM = str(Path(sys.argv[1]).resolve())
# CI may be root, and may have fewer cores than ranks.
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "RAYON_NUM_THREADS": "1",
}


def command(ranks: int, checkpoint: Path, epochs: int, batch: int) -> list[str]:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, PROGRAM, "--checkpoint", str(checkpoint), "--epochs", str(epochs), "--batch", str(batch)]


def train(ranks: int, checkpoint: Path, epochs: int, batch: int = 32) -> list[str]:
    arguments = command(ranks, checkpoint, epochs, batch)
    run = subprocess.run(arguments, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True, timeout=300)
    return run.stdout.splitlines()


def ranks_give_the_weights_of_one_process(folder: Path) -> None:
    # The last of the 1438 rows is a batch by itself, so some ranks get none of it.
    for ranks in 1, 2, 3:
        train(ranks, folder / f"{ranks}", epochs=2, batch=479)
    alone = load_file(folder / "1")
    for ranks in 2, 3:
        together = load_file(folder / f"{ranks}")
        assert together.keys() == alone.keys()
        gap = max(float(np.abs(together[key] - alone[key]).max()) for key in alone)
        print(f"{ranks} ranks differ from one process by at most {gap:.1e}")
        assert gap < 1e-4


def a_killed_rank_loses_nothing(folder: Path, epochs: int = 20) -> None:
    whole, broken, moved = folder / "whole", folder / "broken", folder / "moved"
    lines = train(2, whole, epochs)
    assert len(lines) == epochs + 2, "only the leader prints"

    arguments = command(2, broken, epochs, 32)
    with subprocess.Popen(arguments, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdout and job.stdout.readline().startswith(b"epoch")
        ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        os.kill(int(ranks[-1]), signal.SIGKILL)
        assert job.wait(timeout=60) != 0
    done = len(load_file(broken)["history.loss"])
    assert 0 < done < epochs
    shutil.copy(broken, moved)

    train(2, broken, epochs)
    assert broken.read_bytes() == whole.read_bytes()
    others = train(3, moved, epochs)
    assert len(others) == epochs - done + 2
    print(f"killed after epoch {done}; 2 ranks resume to the same bits, {lines[-1]}, and 3 to {others[-1]}")
    assert all(float(run[-1].removeprefix("test accuracy ")) >= 0.98 for run in (lines, others))


def an_error_on_one_rank_ends_all(folder: Path) -> None:
    good = command(1, folder / "unused", 1, 32)
    arguments = ["mpirun", "--oversubscribe", "-n", "1", *good, ":", "-n", "1", PROGRAM, "--no-such-flag"]
    run = subprocess.run(arguments, env=ENVIRONMENT, check=False, capture_output=True, text=True, timeout=60)
    assert run.returncode != 0 and "rank 1 has ended" in run.stderr and "usage:" in run.stderr, run.stderr


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ranks_give_the_weights_of_one_process(Path(scratch))
        a_killed_rank_loses_nothing(Path(scratch))
        an_error_on_one_rank_ends_all(Path(scratch))
