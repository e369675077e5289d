"""Prints typed.rs: each recorded dataset that TensorFlow accepts, written with static shapes.

The conformance runner works in `AnyShape`, so it cannot see the sizes in an element spec. These can.
"""

import json
from pathlib import Path
from typing import Any

Json = Any

CORPUS = Path(__file__).parent.parent / "data/conformance/dataset.jsonl"
TYPES = {"int32": "i32", "int64": "i64", "float32": "f32", "string": "ByteString"}
# The typed pipelines are checked for their spec alone, so a closure only needs the right type.
MAPS = {
    "double": "|x| x * 2",
    "square": "|x| x * x",
    "add_one": "|x| x + 1",
    "to_float32": "|x| x as f32",
    "sum": "|x| x.sum(..)",
    "range_to": "|x| Vec::from_iter(0..x.item()).into_tensor()",
    "with_square": "|x| (x, x * x)",
    "add_pair": "|(x, y)| x + y",
    "swap": "|(x, y)| (y, x)",
}
FILTERS = {"is_even": "|x| x % 2 == 0", "is_positive": "|&x| x > 0", "less_than_5": "|&x| x < 5"}

HEADER = """\
//! The element specs that TensorFlow reports. Written by generate_typed.py; do not edit.

use tensor_core::ByteString;
use tensor_core::data::{Exactly, HasSpec, Pad, Windowing};
use tensor_core::prelude::*;

#[track_caller]
fn check(dataset: Dataset<impl HasSpec>, spec: &str) {
    assert_eq!(dataset.element_spec().to_string(), spec);
}

#[test]
#[rustfmt::skip]
fn element_specs_match_tensorflow() {"""


def call(step: Json, inputs: list[Json]) -> str:
    name, count = step["step"], step.get("count")
    match name:
        case "range":
            numbers = range(*step["args"])
            return f"Dataset::range_by({numbers.start}, {numbers.stop}, {numbers.step})"
        case "from_tensor_slices":
            parts = [inputs[at] for at in step["inputs"]]
            tensors = [f"Tensor::<{TYPES[x['dtype']]}, shape!{x['shape']}>::zeros()" for x in parts]
            joined = ", ".join(tensors)
            return f"Dataset::{name}({joined if len(parts) == 1 else f'({joined})'})"
        case "batch" | "padded_batch":
            size = step["batch_size"]
            size = f"Exactly::<{size}>" if step.get("drop_remainder") else size
            pad = f"Pad::with({step['padding_values']})" if "padding_values" in step else "Pad::zeros()"
            pad += f".to(dims!{step['padded_shapes']})" if "padded_shapes" in step else ""
            return f".batch({size})" if name == "batch" else f".{name}({size}, {pad})"
        case "repeat" if count is None:
            return ".repeat_forever()"
        case "take" | "skip" | "repeat":
            return f".{name}({'usize::MAX' if count < 0 else count})"
        case "shard":
            return f".shard({step['num_shards']}, {step['index']})"
        case "enumerate":
            return f".enumerate_from({step.get('start', 0)})"
        case "window":
            options = "".join(f".{key}({step[key]})" for key in ("shift", "stride") if key in step)
            options += ".drop_remainder()" if step.get("drop_remainder") else ""
            return f".window(Windowing::new({step['size']}){options})"
        case "zip" | "concatenate":
            return f".{name}(&{pipeline(step['other'], inputs)})"
        case "map" | "filter":
            return f".{name}({(MAPS | FILTERS)[step['fn']]})"
        case "unbatch":
            return ".unbatch()"
    raise ValueError(f"unknown step {name}")


def pipeline(steps: list[Json], inputs: list[Json]) -> str:
    return "".join(call(step, inputs) for step in steps)


def printed(spec: Json) -> str:
    if isinstance(spec, list):
        return f"({', '.join(map(printed, spec))})"
    if "dataset" in spec:
        return f"Dataset<{printed(spec['dataset'])}>"
    return f"{spec['dtype']} {tuple(spec['shape'])}"


def main() -> None:
    print(HEADER)
    for case in map(json.loads, CORPUS.read_text().splitlines()):
        if "error" not in case:
            dataset = pipeline(case["attrs"]["steps"], case["inputs"])
            print(f'    check({dataset}, "{printed(case["element_spec"])}");')
    print("}")


if __name__ == "__main__":
    main()
