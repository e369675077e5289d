"""Adds code sizes to the firmware's output, read from stdin, and checks the figures against their targets.

usage: report.py FIRMWARE.elf
"""

import re
import sys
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


def main() -> None:
    graph = call_graph(sys.argv[1])
    costs: dict[str, Cost] = {}
    for line in sys.stdin:
        if not line.startswith("cost "):
            print(line, end="")
            continue
        _, path, instructions, stack = line.split()
        code = reachable(graph, f"firmware::{path}")
        costs[path] = Cost(int(instructions), sum(f.size for f in code), int(stack), [f.name for f in code])
    if costs.keys() != LABELS.keys():
        sys.exit("the firmware did not finish")

    print(f"\n{'':20}{'instructions':>14}{'code, B':>10}{'stack, B':>10}")
    for path, label in LABELS.items():
        print(f"{label:20}{costs[path].instructions:14,}{costs[path].code:10,}{costs[path].stack:10,}")

    # These are counts, not times: every run of one build gives the same.
    ours, peer = costs["network::logits"], costs["peer::logits"]
    network = [cost for path, cost in costs.items() if path.startswith("network::")]
    reached = [name for cost in network for name in cost.reaches]
    targets = {
        "at least 1.2x fewer instructions than nalgebra": 1.2 * ours.instructions <= peer.instructions,
        "at most twice nalgebra's code": ours.code <= 2 * peer.code,
        "a Kalman step in no more instructions than nalgebra": (
            costs["kalman::step"].instructions <= costs["peer::step"].instructions
        ),
        "under 1 KiB of stack, so no copy of the weights": all(cost.stack < 1024 for cost in network),
        "no formatting or panic code in an inference": not any(re.search("fmt|panic", name) for name in reached),
        "no allocator": not any(re.search(r"__rust_\w*alloc|malloc", function.name) for function in graph),
    }
    print()
    for target, met in targets.items():
        print("ok    " if met else "MISSED", target)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
