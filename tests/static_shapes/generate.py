"""Writes the tests beside this file: corpus cases as Rust with static shapes.

Run it with no argument to write them, or with --check to fail if they are out of date.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from translate import Case, input_line, translate

HERE = Path(__file__).parent
CORPUS = HERE.parent / "data" / "conformance"

# How many cases of each operation a family gives.
PER_OPERATION = {
    "cast": 8, "elementwise": 2, "index": 8, "linalg": 10, "nn": 3, "print": 4,
    "ragged": 2, "reduce": 3, "shape": 3, "sparse": 2, "strings": 2,
}  # fmt: skip


def test(case: Case) -> str | None:
    """One test, or None for a case that has no static form."""
    translated = None if "error" in case else translate(case)
    if translated is None:
        return None
    call, result = translated
    name = "_".join(case["id"].split("/")[1:]).replace(".", "_")
    inputs = "".join(input_line(value, i) for i, value in enumerate(case["inputs"]))
    load = f'let case = Static::load("{case["id"]}");\n'
    return f"#[test]\nfn {name}() {{\n{load}{inputs}case.expect::<{result}>({call});\n}}\n"


def spread(tests: list[str], count: int) -> list[str]:
    """Up to `count` of them, evenly spaced."""
    count = min(count, len(tests))
    return [tests[(2 * i + 1) * len(tests) // (2 * count)] for i in range(count)]


def source(family: str) -> str:
    """The formatted file of one family."""
    by_operation: dict[str, list[str]] = defaultdict(list)
    for line in (CORPUS / f"{family}.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        by_operation[case["op"]] += filter(None, [test(case)])
    if missing := [op for op, tests in by_operation.items() if not tests]:
        sys.exit(f"no static case of {missing}")
    count = PER_OPERATION[family]
    body = "\n".join(test for tests in by_operation.values() for test in spread(tests, count))
    head = "//! Written by generate.py.\n\nuse super::*;\n\n"
    rustfmt = ["rustfmt", "--edition", "2024"]
    return subprocess.check_output(rustfmt, input=head + body, encoding="utf-8", cwd=HERE)


def main() -> None:
    for family in PER_OPERATION:
        path, text = HERE / f"{family}.rs", source(family)
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date; run {__file__}")


if __name__ == "__main__":
    main()
