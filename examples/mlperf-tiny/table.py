"""Makes a table of the firmware's output, read from stdin, and fails if a model is wrong or wasteful.

usage: table.py FIRMWARE.elf
"""

import re
import statistics
import sys
from typing import NamedTuple

from elf import call_graph, reachable


class Cost(NamedTuple):
    instructions: int
    ram: int
    stack: int
    code: int


# CMSIS-NN 99f736a, called with no interpreter, from gcc 12.2 at -O3, on the same emulated board.
CMSIS_NN: dict[str, Cost] = {
    "ad01_int8": Cost(579_461, 768, 396, 5_592),
    "kws_ref_model": Cost(7_843_135, 16_256, 756, 24_248),
    "pretrainedResnet_quant": Cost(29_872_319, 51_456, 772, 19_976),
    "str_ww_ref_model": Cost(2_223_238, 10_496, 464, 23_404),
    "vww_96_int8": Cost(24_711_038, 65_536, 756, 26_380),
}


def row(label: str, cost: Cost, remark: str) -> None:
    instructions = f"{cost.instructions:,}" if cost.instructions else "-"
    print(f"{label:24}{instructions:>14}{cost.ram:10,}{cost.stack:10,}{cost.code:10,}  {remark}")


def main() -> None:
    graph = call_graph(sys.argv[1])
    faults: list[str] = []
    ratios: list[float] = []
    print(f"{'':24}{'instructions':>14}{'RAM, B':>10}{'stack, B':>10}{'code, B':>10}  outputs")
    for line in sys.stdin:
        if not line.startswith("model "):
            print(line, end="")
            continue
        _, agreement, ram, name = line.rstrip("\n").split(" ", 3)
        _, function, instructions, stack = next(sys.stdin).split()
        code = reachable(graph, function)
        cost = Cost(int(instructions), int(ram), int(stack), sum(f.size for f in code))
        row(name, cost, {"Exact": "bit-exact", "Close": "floats within 1e-4", "Wrong": "WRONG"}[agreement])
        if cost.instructions and (peer := CMSIS_NN.get(name)):
            ratios.append(peer.instructions / cost.instructions)
            row("  CMSIS-NN", peer, f"{ratios[-1]:.2f}x the instructions")
        if agreement == "Wrong":
            faults.append(f"{name} gives other outputs than those recorded")
        if cost.stack >= 1024:
            faults.append(f"{name} takes 1 KiB of stack or more")
        faults += [f"{name} reaches {f.name}" for f in code if re.search("fmt|panic", f.name)][:1]
    if ratios:
        print(f"\nCMSIS-NN takes {statistics.geometric_mean(ratios):.2f}x the instructions, in the geometric mean.")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
