"""Which functions of a firmware reach which, from its symbols and relocations."""

import re
import subprocess
from typing import NamedTuple


class Function(NamedTuple):
    name: str
    start: int
    size: int


def readelf(path: str, option: str) -> str:
    return subprocess.check_output(["readelf", "--wide", "--demangle", option, path], text=True)


def call_graph(path: str) -> dict[Function, set[Function]]:
    """Each function, with those that it calls or takes the address of."""
    symbols = re.findall(r": ([0-9a-f]{8}) +(\w+) FUNC +\w+ +\w+ +\w+ (.+)", readelf(path, "--syms"))
    # The lowest bit of a function's address only says that it is Thumb code.
    at = {int(value, 16): Function(name, int(value, 16) & ~1, int(size, 0)) for value, size, name in symbols}
    relocations = re.findall(r"^([0-9a-f]{8}) +\w+ R_ARM_\w+ +([0-9a-f]{8})", readelf(path, "--relocs"), re.MULTILINE)
    uses = [(int(place, 16), at[int(value, 16)]) for place, value in relocations if int(value, 16) in at]
    assert uses, "the firmware was linked without --emit-relocs"
    return {f: {used for place, used in uses if f.start <= place < f.start + f.size} for f in at.values()}


def reachable(graph: dict[Function, set[Function]], name: str) -> list[Function]:
    found = [function for function in graph if function.name == name]
    assert found, f"the firmware has no function {name}"
    for function in found:
        found.extend(graph[function].difference(found))
    return found
