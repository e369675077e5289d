"""Holds the loader to ONNX's own operator cases: those with plain numeric tensors that onnxruntime passes.

Each runs as it is, where operands such as axes are inputs. It then runs with every size open and those
operands stored, as an exporter writes them, and that graph is exported again for onnxruntime.
"""

import collections
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from runner import PEER_ERRORS, Arrays, RefusedError, Runner, compare, onnxruntime_results

LEAST_RIGHT = 0.95
Case = collections.namedtuple("Case", "name model inputs outputs rtol atol")


def arrays(ports: list[onnx.ValueInfoProto], values: list) -> Arrays | None:
    """The values by name, unless one is not a plain numeric tensor."""
    values = [onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]
    if all(isinstance(x, np.ndarray | np.generic) and x.dtype.kind in "biuf" and x.dtype.isbuiltin == 1 for x in values):
        return {port.name: np.asarray(x) for port, x in zip(ports, values, strict=False)}
    return None


def cases() -> Iterator[Case]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        every = collect_testcases(None)
    for own in every:
        graph, (inputs, outputs) = own.model.graph, own.data_sets[0]
        case = Case(own.name, own.model, arrays(graph.input, inputs), arrays(graph.output, outputs), own.rtol, own.atol)
        if case.inputs is None or case.outputs is None:
            continue
        try:
            compare(onnxruntime_results(case.model, case.inputs), case.outputs, case.rtol, case.atol)
        except (AssertionError, *PEER_ERRORS):
            continue
        yield case


def opened(case: Case) -> Case:
    """The case with its first input's sizes open, and its other inputs stored."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph = model.graph
    graph.initializer.extend(onnx.numpy_helper.from_array(case.inputs[x.name], x.name) for x in graph.input[1:])
    del graph.input[1:]
    for x in graph.input:
        for axis, dim in enumerate(x.type.tensor_type.shape.dim):
            dim.dim_param = f"axis{axis}"
    return case._replace(model=model, inputs={x.name: case.inputs[x.name] for x in graph.input})


def outcomes(runner: Runner, case: Case) -> Iterator[str]:
    """What became of each form of the case. A wrong result or a crash raises an error."""
    try:
        compare(runner.run(case.model, case.inputs), case.outputs, case.rtol, case.atol)
    except RefusedError as error:
        assert "the model needs what tensor-core lacks: " in str(error), f"it was not refused by name: {error}"
        yield "refused for " + str(error).split("lacks: ")[1]
        return
    yield "right"
    case = opened(case)
    compare(runner.run(case.model, case.inputs), case.outputs, case.rtol, case.atol)
    try:
        exported = runner.export(case.model)
    except RefusedError as error:
        assert "cannot export" in str(error), error
        return
    onnx.checker.check_model(exported)
    try:
        results = onnxruntime_results(exported, case.inputs)
    except PEER_ERRORS as error:
        assert "NOT_IMPLEMENTED" in str(error), f"onnxruntime refuses the export: {error}"
        return
    compare(results, case.outputs, case.rtol, max(case.atol, 1e-6))
    yield "exported"


def check(program: str, all_cases: list[Case]) -> str | None:
    counts, wrong = collections.Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(program, Path(folder))
        for case in all_cases:
            done = []
            try:
                done.extend(outcomes(runner, case))
            except (AssertionError, RefusedError) as error:
                stage = "with open sizes or exported" if done else "as it is"
                wrong.append(f"{case.name}, {stage}: " + re.sub(r"\s+", " ", str(error))[:300])
            counts.update(done)
    for outcome, count in counts.most_common():
        print(f"{count:5} of {len(all_cases)} {outcome}")
    if counts["right"] < LEAST_RIGHT * len(all_cases):
        wrong.append(f"fewer than {LEAST_RIGHT:.0%} are right")
    return "\n".join(wrong) or None


if __name__ == "__main__":
    sys.exit(check(sys.argv[1], list(cases())))
