"""Adds code sizes to the firmware's output, and checks the figures against their targets.

usage: report.py FAST SMALL        each names a build: its .elf file, and its output in a .txt file
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from elf import call_graph, reachable

LABELS: dict[str, str] = {
    "network::logits": "64-32-10 in f32",
    "peer::logits": "  nalgebra",
    "network::int8_logits": "64-32-10 in int8",
    "network::transposed": "weights transposed",
    "network::sliced": "weights sliced",
    "features::rectified": "relu of 32,000 B",
    "features::returned": "  returned by value",
    "features::projected": "1 x 1 convolution",
    "features::multiplied": "  the same by matmul",
    "features::layer": "3 x 3, bias, relu",
    "features::pooled": "max and mean pools",
    "features::int8_block": "int8 block",
    "features::two_products": "2 widening_matmuls",
    "kalman::step": "Kalman step",
    "peer::step": "  nalgebra",
}


class Cost(NamedTuple):
    instructions: int
    code: int
    stack: int
    reaches: list[str]


def measured(build: str) -> dict[str, Cost]:
    graph = call_graph(f"{build}.elf")
    if any(re.search(r"__rust_\w*alloc|malloc", function.name) for function in graph):
        sys.exit("the firmware has an allocator")
    costs: dict[str, Cost] = {}
    for path, instructions, stack in re.findall(r"^cost (\S+) (\d+) (\d+)", Path(f"{build}.txt").read_text(), re.M):
        code = reachable(graph, f"firmware::{path}")
        costs[path] = Cost(int(instructions), sum(f.size for f in code), int(stack), [f.name for f in code])
    if costs.keys() != LABELS.keys():
        sys.exit("the firmware did not finish")
    return costs


def main() -> None:
    fast, small = map(measured, sys.argv[1:])
    print(f"\n{'':20}{'instructions':>14}{'code, B':>10}{'stack, B':>10}{'at opt-level s':>16}")
    for path, label in LABELS.items():
        cost = fast[path]
        print(f"{label:20}{cost.instructions:14,}{cost.code:10,}{cost.stack:10,}{small[path].instructions:16,}")

    # These are counts, not times: every run of one build gives the same.
    def ratio(first: str, second: str) -> float:
        return fast[first].instructions / fast[second].instructions

    ours = [path for path in LABELS if not path.startswith("peer::")]
    both = [costs[path] for costs in (fast, small) for path in ours]
    targets = {
        "at least 1.2x fewer instructions than nalgebra": ratio("peer::logits", "network::logits") >= 1.2,
        "at most twice nalgebra's code": fast["network::logits"].code <= 2 * fast["peer::logits"].code,
        "a Kalman step in no more instructions than nalgebra": ratio("kalman::step", "peer::step") <= 1,
        "a 1 x 1 convolution within 1.1x of matmul": ratio("features::projected", "features::multiplied") <= 1.1,
        "opt-level s within 1.5x": all(small[path].instructions <= 1.5 * fast[path].instructions for path in ours),
        "under 1 KiB of stack, so no copy of weights or results": all(cost.stack < 1024 for cost in both),
        "no formatting or panic code": not any(re.search("fmt|panic", name) for cost in both for name in cost.reaches),
    }
    print()
    for target, met in targets.items():
        print("ok    " if met else "MISSED", target)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
