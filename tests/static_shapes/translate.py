"""One corpus case as a Rust expression over x0, x1, ..., and the type that it must have.

The type's sizes come from the recorded output, not from a rule of ours.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

Case = dict[str, Any]
Value = dict[str, Any]
Size = int | str | None
Translation = tuple[str, str] | None

MAX_RANK = 6
ELEMENTS = {
    "bool": "bool", "int8": "i8", "int32": "i32", "int64": "i64", "uint8": "u8",
    "float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64",
    "complex64": "Complex<f32>", "string": "ByteString",
}  # fmt: skip

# The operations with no attributes.
CALLS = {
    "add": "x0 + x1", "subtract": "x0 - x1", "multiply": "x0 * x1", "divide": "x0.true_div(x1)",
    "floordiv": "x0.floor_div(x1)", "floormod": "x0.floor_mod(x1)", "negative": "-x0",
    "logical_and": "x0 & x1", "logical_or": "x0 | x1", "logical_xor": "x0 ^ x1",
    "logical_not": "!x0", "log": "x0.ln()", "log1p": "x0.ln_1p()",
    "clip_by_value": "x0.clip(x1, x2)", "strings.bytes_split": "x0.bytes_split()",
    "sparse.from_dense": "Sparse::from_dense(x0)", "sparse.reorder": "x0.reorder()",
    "sparse_softmax_cross_entropy_with_logits": "x1.sparse_softmax_cross_entropy(x0)",
    **{op: f"x0.{op}(x1)" for op in
       "maximum minimum pow equal not_equal less less_equal greater greater_equal".split()},
    **{op: f"x0.{op}()" for op in
       "square abs sign sqrt rsqrt exp sin cos tanh sigmoid erf floor ceil relu round "
       "flip_left_right flip_up_down".split()},
}  # fmt: skip


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def parts(value: Value) -> tuple[str, str, list[Size]]:
    """The kind, element type and sizes of a recorded tensor."""
    if "flat_values" in value:
        splits, flat = value["nested_row_splits"], value["flat_values"]
        sizes = [len(splits[0]) - 1, *[None] * len(splits), *flat["shape"][1:]]
        return "Ragged", ELEMENTS[flat["dtype"]], sizes
    if "dense_shape" in value:
        return "Sparse", ELEMENTS[value["values"]["dtype"]], list(value["dense_shape"])
    return "Tensor", ELEMENTS[value["dtype"]], list(value["shape"])


def type_of(value: Value, dims: dict[int, Size] | None = None) -> str:
    """The Rust type of a recorded tensor, with `dims` in place of some sizes."""
    kind, element, sizes = parts(value)
    for axis, dim in (dims or {}).items():
        sizes[axis] = dim
    return f"{kind}<{element}, shape![{listed(sizes)}]>"


def input_line(value: Value, position: int) -> str:
    return f"let x{position}: {type_of(value)} = case.{parts(value)[0].lower()}({position});\n"


def literal(value: object, element: str) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return f"{text}.into()" if element == "ByteString" else text


def reduction(case: Case) -> Translation:
    attrs, rank = case["attrs"], len(parts(case["inputs"][0])[2])
    axis, keep = attrs.get("axis"), attrs.get("keepdims", False)
    axes = [axis] if isinstance(axis, int) else axis
    written = f"axis![{'..' if axes is None else listed(axes)}]" + ".keep()" * keep
    dims: dict[int, Size] = {i: "Kept" for i in (range(rank) if axes is None else axes) if keep}
    if "flat_values" in case["inputs"][0] and axes == [0]:
        dims[0] = None
    method = case["op"].removeprefix("reduce_")
    return f"x0.{method}({written})", type_of(case["output"], dims)


def several(case: Case) -> Translation:
    """The operations with several results."""
    attrs, types = case["attrs"], [type_of(output) for output in case["outputs"]]
    axis, sizes = f"axis![{attrs.get('axis', 0)}]", attrs.get("num_or_size_splits")
    if case["op"] == "top_k":
        return f"x0.top_k(Const::<{attrs.get('k', 1)}>)", f"({listed(types)})"
    if isinstance(sizes, list):
        call = f"x0.split_sizes(dims![{listed(sizes)}], {axis})"
        return (call, f"({listed(types)})") if len(types) in (2, 3) else None
    return (f"x0.{case['op']}({axis})", f"[{types[0]}; {len(types)}]") if types else None


def window(attrs: dict[str, Any]) -> str:
    text: str = attrs["padding"]
    for name in ("strides", "dilations"):
        if pair := attrs.get(name):
            text += f".{name}(dims![{listed(pair[1:3] if len(pair) == 4 else pair)}])"
    return text


def factor(attrs: dict[str, Any], name: str, side: str) -> str:
    if attrs.get(f"adjoint_{side}"):
        return f"{name}.matrix_transpose().conj()"
    return name + ".matrix_transpose()" * attrs.get(f"transpose_{side}", False)


def calls(case: Case) -> dict[str, Callable[[], str | None]]:
    """The call of each operation with attributes and one result."""
    op, get, element = case["op"], case["attrs"].get, parts(case["output"])[1]
    names = [f"x{i}" for i in range(len(case["inputs"]))]

    def axis(default: int = 0) -> str:
        return f"axis![{get('axis', default)}]"

    def dims(name: str) -> str:
        return f"dims![{listed(get(name))}]"

    def value(name: str, default: str = "Default::default()") -> str:
        return default if get(name) is None else literal(get(name), element)

    def pad() -> str:
        before, after = (f"dims![{listed(pair[i] for pair in get('paddings'))}]" for i in (0, 1))
        mode = get("mode", "CONSTANT").title()
        mode += f"({value('constant_values')})" if mode == "Constant" else ""
        return f"x0.pad({before}, {after}, PadMode::{mode})"

    def one_hot() -> str:
        on, off = value("on_value", f"1_{element}"), value("off_value", f"0_{element}")
        return f"x0.one_hot_with(Const::<{get('depth')}>, {on}, {off}, {axis(-1)})"

    def scan() -> str:
        flags = (f"{name}: {json.dumps(get(name, False))}" for name in ("exclusive", "reverse"))
        return f"x0.cumsum_with(Scan {{ {listed(flags)} }}, {axis()})"

    def gather() -> str:
        if get("batch_dims"):
            return f"x0.gather_batched(x1, Const::<{get('batch_dims')}>, {axis()})"
        return f"x0.gather(x1, {axis()})"

    def to_dense() -> str | None:
        if get("shape") is None:
            return f"x0.to_dense_or({value('default_value')})"
        return None if None in get("shape") else f"x0.to_dense_of(0, {dims('shape')})"

    def linspace() -> str | None:
        call = f"Tensor::linspace(x0.item(), x1.item(), Const::<{get('num')}>)"
        return call if case["inputs"][0]["dtype"].startswith("float") else None

    def matmul() -> str | None:
        a, b = factor(case["attrs"], "x0", "a"), factor(case["attrs"], "x1", "b")
        return f"{a}.matmul({b})" if op == "matmul" or a == "x0" else None

    def text(name: str) -> str:
        return json.dumps(get(name, ""), ensure_ascii=False)

    def join() -> str | None:
        return "x0" + "".join(f".join({x}, {text('separator')})" for x in names[1:])

    same: dict[str, Callable[[], str | None]] = {
        "gelu": lambda: "x0.gelu_tanh()" if get("approximate") else "x0.gelu()",
        "where": lambda: "x0.select(x1, x2)" if names[1:] else "x0.argwhere()",
        "cast": lambda: f"x0.cast::<{element}>()",
        "argmax argmin": lambda: f"x0.{op}({axis()})" if element == "i64" else None,
        "softmax log_softmax": lambda: f"x0.{op}({axis(-1)})",
        "cumsum": scan,
        "strided_slice": lambda: f"x0.slice(s![{get('slice')}])",
        "gather": gather,
        "one_hot": one_hot,
        "boolean_mask": lambda: f"x0.boolean_mask(x1, {axis()})",
        "reshape broadcast_to": lambda: f"x0.{op}({dims('shape')})",
        "transpose": lambda: f"x0.permute(axis!{get('perm')})" if get("perm") else "x0.transpose()",
        "squeeze": lambda: f"x0.squeeze(axis!{get('axis')})" if get("axis") else "x0.squeeze(..)",
        "expand_dims": lambda: f"x0.expand_dims({axis()})",
        "reverse": lambda: f"x0.reverse(axis!{get('axis')})",
        "stack": lambda: f"stack_along([{listed(names)}], {axis()})",
        "concat": lambda: f"concat(({listed(names)}), {axis()})" if names[1:] else None,
        "tile": lambda: f"x0.tile({dims('multiples')})",
        "pad": pad,
        "range": lambda: "Tensor::range_by(x0.item(), x1.item(), x2.item())",
        "linspace": linspace,
        "eye": lambda: "Tensor::eye()",
        "matmul sparse.sparse_dense_matmul": matmul,
        "conv2d depthwise_conv2d": lambda: f"x0.{op}(x1, {window(case['attrs'])})",
        "max_pool2d avg_pool2d": lambda: f"x0.{op}({dims('ksize')}, {window(case['attrs'])})",
        "rot90": lambda: "x0.rot90()" if get("k", 1) % 4 == 1 else None,
        "resize": lambda: f"x0.resize({dims('size')})",
        "strings.split": lambda: None if get("maxsplit") else f"x0.split_on({text('sep')})",
        "strings.to_number": lambda: f"x0.to_number::<{element}>().unwrap()",
        "strings.length": lambda: "x0.char_lengths()" if get("unit") else "x0.byte_lengths()",
        "strings.unicode_decode": lambda: None if get("errors") else "x0.unicode_decode()",
        "strings.join": lambda: join() if names[1:] else None,
        "ragged.constant": lambda: f"ragged![{element}: {text('pylist')[1:-1]}]",
        "ragged.to_tensor": to_dense,
        "ragged.row_lengths": lambda: f"x0.lengths_along({axis(1)})",
        "sparse.to_dense": lambda: to_dense() if get("validate_indices", True) else None,
    }
    return {name: call for group, call in same.items() for name in group.split()}


def open_sizes(case: Case) -> dict[int, Size]:
    """Where the result's type is not simply its recorded shape, because values decide a size."""
    op, inputs = case["op"], case["inputs"]
    if op == "range" or op == "where" and len(inputs) == 1:
        return {0: None}
    if op == "boolean_mask":
        return {case["attrs"].get("axis", 0): None}
    if op in ("strings.split", "strings.bytes_split", "strings.unicode_decode"):
        return dict(enumerate([*inputs[0]["shape"], None]))
    if op == "ragged.to_tensor" and "shape" not in case["attrs"]:
        return dict(enumerate(parts(inputs[0])[2]))
    return {}


def translate(case: Case) -> Translation:
    """The call and its type, or None for a case that has no static form."""
    op = case["op"]
    tensors = [*case["inputs"], *case.get("outputs", []), *filter(None, [case.get("output")])]
    if any(len(parts(value)[2]) > MAX_RANK for value in tensors):
        return None
    if op == "print":
        return ("x0.to_string()", "String") if case["inputs"] else None
    if op.startswith("reduce_"):
        return reduction(case)
    if "outputs" in case:
        return several(case)
    call = CALLS.get(op) or calls(case)[op]()
    return None if call is None else (call, type_of(case["output"], open_sizes(case)))
