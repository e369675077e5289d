"""Measures how much faster two ranks of one thread each train than one.

    cargo build --release --manifest-path examples/distributed/Cargo.toml
    python3 examples/distributed/scaling.py examples/distributed/target/release/distributed [BATCH...]

The ceiling is the same ratio for two processes that run side by side and exchange nothing.
"""

import os
import statistics
import subprocess
import sys

ROUNDS = 5
ENVIRONMENT = os.environ | {"RAYON_NUM_THREADS": "1"}


def speed(*commands: list[str]) -> float:
    """The rows a second of commands that run at once, added up."""
    jobs = [subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) for command in commands]
    return sum(float(job.communicate()[0].splitlines()[-2].split()[0]) for job in jobs)


def measure(program: str, batch: str) -> None:
    alone = [program, "--epochs", "20", "--batch", batch]
    rounds = [(speed(alone), speed(["mpirun", "-n", "2", *alone]), speed(alone, alone)) for _ in range(ROUNDS)]
    one, two, apart = (statistics.median(speeds) for speeds in zip(*rounds, strict=True))
    print(f"batch {batch}: {one:.0f} rows a second on one rank, {two / one:.2f}x on two, ceiling {apart / one:.2f}x")


if __name__ == "__main__":
    for rows in sys.argv[2:] or ["32", "128", "512"]:
        measure(sys.argv[1], rows)
