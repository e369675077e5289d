"""Writes resnet18.onnx from the weights of timm/resnet18.a1_in1k, and labels.txt, beside this script.

    pip install huggingface_hub numpy onnx safetensors

The graph is the network as PyTorch has it: channels first, with each batch norm a node of its own.
"""

import json
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def resnet18() -> onnx.ModelProto:
    weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        output = f"{operator.lower()}{len(nodes)}"
        nodes.append(onnx.helper.make_node(operator, inputs, [output]))
        nodes[-1].attribute.extend(onnx.helper.make_attribute(*pair) for pair in attributes.items())
        return output

    def layer(x: str, conv: str, norm: str, stride: int) -> str:
        pad = weights[f"{conv}.weight"].shape[-1] // 2
        x = node("Conv", x, f"{conv}.weight", strides=[stride] * 2, pads=[pad] * 4, dilations=[1, 1])
        parts = ["weight", "bias", "running_mean", "running_var"]
        return node("BatchNormalization", x, *(f"{norm}.{part}" for part in parts))

    x = node("Relu", layer("image", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        shrinks = f"{block}.downsample.0.weight" in weights
        y = node("Relu", layer(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1))
        y = layer(y, f"{block}.conv2", f"{block}.bn2", 1)
        if shrinks:
            x = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        x = node("Relu", node("Add", y, x))
    x = node("Flatten", node("GlobalAveragePool", x))
    nodes.append(onnx.helper.make_node("Gemm", [x, "fc.weight", "fc.bias"], ["logits"], transB=1))

    image = onnx.helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["batch", 3, 224, 224])
    logits = onnx.helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, ["batch", 1000])
    stored = [onnx.numpy_helper.from_array(w, name) for name, w in weights.items() if w.ndim > 0]
    graph = onnx.helper.make_graph(nodes, "resnet18", [image], [logits], stored)
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=8)


def labels() -> list[str]:
    """ImageNet's classes, which timm's repository does not name."""
    names = json.loads(Path(hf_hub_download("microsoft/resnet-50", "config.json")).read_text())["id2label"]
    return [names[str(number)] for number in range(1000)]


if __name__ == "__main__":
    here = Path(__file__).parent
    onnx.save(resnet18(), here / "resnet18.onnx")
    (here / "labels.txt").write_text("\n".join(labels()) + "\n")
