"""Converts small Keras networks, and records what LiteRT's reference kernels make of seeded inputs.

usage: make.py [NAME...]        needs tensorflow and ai-edge-litert

Each model is NAME.tflite. NAME.inputs.npy and NAME.outputs.npy hold the cases, stacked on a new first
axis. A second input or output is in NAME.inputs1.npy or NAME.outputs1.npy.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from keras import layers, ops

FOLDER = Path(__file__).parent
CASES = 4


def chain(shape: tuple[int, ...], *steps: keras.Layer) -> keras.Model:
    return keras.Sequential([keras.Input(shape), *steps])


def dense() -> keras.Model:
    return chain(
        (37,),
        layers.Dense(24, "relu"),
        layers.Dense(13, "tanh"),
        layers.Dense(18, "sigmoid", use_bias=False),
        layers.Dense(7, "softmax"),
    )


def convolutions() -> keras.Model:
    return chain(
        (17, 14, 3),
        layers.Rescaling(0.5, 0.25),
        layers.Conv2D(8, 3, padding="same", activation="relu6"),
        layers.Conv2D(7, (2, 3), strides=(2, 1)),
        layers.Conv2D(6, 3, dilation_rate=2, padding="same", activation="relu"),
        layers.Conv2D(12, 1),
        layers.Conv2D(8, 3, groups=2, padding="same"),
        layers.MaxPooling2D(3, 2, padding="same"),
        layers.Conv2D(5, 1, strides=(1, 2)),
        layers.Flatten(),
        layers.Dense(10),
    )


def depthwise() -> keras.Model:
    return chain(
        (13, 12, 4),
        layers.DepthwiseConv2D(3, padding="same", depth_multiplier=2, activation="relu"),
        layers.DepthwiseConv2D(3, padding="same"),
        layers.DepthwiseConv2D(3, dilation_rate=2, padding="same"),
        layers.SeparableConv2D(7, 5, padding="same", activation="relu6"),
        layers.ZeroPadding2D(((0, 1), (0, 1))),
        layers.DepthwiseConv2D(3, strides=2),
        layers.DepthwiseConv2D((2, 1), depth_multiplier=3),
        layers.AveragePooling2D(3, 2, padding="same"),
    )


def residual() -> keras.Model:
    image = keras.Input((8, 8, 3))
    x = layers.Activation("hard_silu")(layers.BatchNormalization()(layers.Conv2D(8, 3, padding="same")(image)))
    x = layers.ReLU()(layers.Add()([x, layers.Conv2D(8, 3, padding="same")(x)]))
    gate = layers.Dense(8, "hard_sigmoid")(layers.GlobalAveragePooling2D(keepdims=True)(x))
    x = layers.BatchNormalization()(layers.Multiply()([x, gate]))
    x = layers.Concatenate()([layers.MaxPooling2D()(x), layers.Conv2D(5, 2, strides=2)(x)])
    x = layers.Subtract()([x, layers.Conv2D(13, 1)(x)])
    return keras.Model(image, layers.Dense(20)(layers.GlobalAveragePooling2D()(x)))


def sequence() -> keras.Model:
    return chain(
        (40, 3),
        layers.Conv1D(8, 5, strides=2, activation="relu"),
        layers.Conv1D(8, 3, dilation_rate=2, padding="causal"),
        layers.LeakyReLU(0.2),
        layers.SeparableConv1D(6, 3, dilation_rate=3, padding="same"),
        layers.MaxPooling1D(),
        layers.Dense(9),
        layers.UpSampling1D(2),
        layers.AveragePooling1D(3),
        layers.GlobalMaxPooling1D(),
    )


def layout() -> keras.Model:
    first, second = keras.Input((6, 5, 4)), keras.Input((4, 3))
    x = layers.Permute((3, 1, 2))(layers.Cropping2D(((1, 0), (0, 2)))(first))
    x = layers.Concatenate(axis=1)([layers.Reshape((20, 3))(x), second])
    left, right = ops.split(layers.ZeroPadding1D((1, 3))(x), 2, axis=1)
    larger = layers.Maximum()([left, layers.Lambda(lambda x: x[:, ::-1])(right)])
    mirrored = layers.Lambda(lambda x: tf.pad(x, [(0, 0), (1, 2), (2, 0), (0, 0)], "REFLECT")[:, ::3, 1::2])(first)
    image = layers.UpSampling2D((2, 3))(mirrored)
    return keras.Model([first, second], [ops.sum(larger, axis=2), image, layers.Lambda(lambda x: tf.argmax(x, 1))(left)])


def activations() -> keras.Model:
    x = keras.Input((8, 8, 4))
    names = ["relu", "relu6", "tanh", "sigmoid", "silu", "gelu", "elu", "hard_silu", "softmax", "exponential"]
    slopes = keras.initializers.RandomUniform(-0.5, 0.5)
    steps = [*map(layers.Activation, names), layers.PReLU(slopes, shared_axes=[1, 2]), layers.LeakyReLU(0.1), ops.abs]
    return keras.Model(x, [step(x) for step in steps])


def decoder() -> keras.Model:
    return chain(
        (12,),
        layers.Dense(36, "relu"),
        layers.Reshape((3, 3, 4)),
        layers.Conv2DTranspose(6, 3, strides=2, padding="same", activation="relu"),
        layers.Conv2DTranspose(3, (2, 3), strides=(2, 1)),
        layers.LayerNormalization(),
    )


def corners() -> keras.Model:
    """Windows too long for the fastest kernels, units shared between layers, and rarer layers."""
    image = keras.Input((5, 4, 2))
    x = layers.Conv2D(6, 3, padding="same", activation="relu")(image)
    x = layers.Concatenate()([x, layers.DepthwiseConv2D(3, padding="same", activation="relu6")(image), image])
    x = layers.DepthwiseConv2D(8, padding="same", activation="selu")(layers.Resizing(7, 9, "bilinear")(x))
    x = layers.Conv2D(3, 11, strides=2, padding="same")(layers.Resizing(11, 6, "nearest")(x))
    return keras.Model(image, layers.GRU(4, unroll=True, return_sequences=True)(layers.Reshape((3, 18))(x)))


def dilated() -> keras.Model:
    """With a fixed batch, the converter keeps a dilation in its convolution."""
    return keras.Sequential(
        [
            keras.Input((11, 9, 3), batch_size=2),
            layers.Conv2D(8, 3, dilation_rate=2, padding="same", activation="relu"),
            layers.DepthwiseConv2D(3, dilation_rate=(3, 3), padding="same"),
            layers.Conv2D(4, (2, 3), dilation_rate=(1, 2), padding="same"),
        ]
    )


def recurrent() -> keras.Model:
    return keras.Sequential([keras.Input((5, 3), batch_size=1), layers.LSTM(4)])


# The suffix says how the network is converted.
MODELS: dict[str, Callable[[], keras.Model]] = {
    **{
        f"{network.__name__}_{form}": network
        for network in (dense, convolutions, depthwise, residual, sequence, layout, activations, decoder, corners)
        for form in ("int8", "f32")
    },
    "dilated_int8": dilated,
    "residual_edges": residual,
    "dense_uint8": dense,
    "dense_f16": dense,
    "refused/recurrent_f32": recurrent,
}


def convert(model: keras.Model, form: str, rng: np.random.Generator) -> bytes:
    def samples() -> Iterator[dict[str, Any]]:
        for _ in range(32):
            yield {x.name: rng.normal(0.3, 1.5, (x.shape[0] or 1, *x.shape[1:])).astype(np.float32) for x in model.inputs}

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if form != "f32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "f16":
        converter.target_spec.supported_types = [tf.float16]
    if form in ("int8", "uint8", "edges"):
        converter.representative_dataset = samples if len(model.inputs) > 1 else lambda: (list(s.values()) for s in samples())
    if form in ("int8", "uint8"):
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = getattr(tf, form)
    return bytes(converter.convert())


def record(name: str, rng: np.random.Generator) -> None:
    path = str(FOLDER / f"{name}.tflite")
    interpreter = Interpreter(path, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    ports = {"inputs": interpreter.get_input_details(), "outputs": interpreter.get_output_details()}
    cases: dict[str, list[Any]] = {}
    for _ in range(CASES):
        for index, port in enumerate(ports["inputs"]):
            x = rng.normal(0.3, 1.5, port["shape"])
            if port["dtype"] != np.float32:
                (scale, zero), limits = port["quantization"], np.iinfo(port["dtype"])
                x = np.clip(np.round(1.3 * x / scale) + zero, limits.min, limits.max)
            interpreter.set_tensor(port["index"], x.astype(port["dtype"]))
            cases.setdefault(f"inputs{index or ''}", []).append(x.astype(port["dtype"]))
        interpreter.invoke()
        for index, port in enumerate(ports["outputs"]):
            cases.setdefault(f"outputs{index or ''}", []).append(interpreter.get_tensor(port["index"]))
    for key, values in cases.items():
        np.save(FOLDER / f"{name}.{key}.npy", np.stack(values))


def main() -> None:
    for name in sys.argv[1:] or MODELS:
        keras.backend.clear_session()
        keras.utils.set_random_seed(0)
        rng, model = np.random.default_rng(0), MODELS[name]()
        # Fresh biases and batch norms are zeros and ones, which would hide mistakes.
        for weight in model.weights:
            if len(weight.shape) == 1:
                weight.assign(weight + rng.uniform(-0.4, 0.4, weight.shape))
        path = FOLDER / f"{name}.tflite"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(convert(model, name.rsplit("_", 1)[1], rng))
        if path.parent == FOLDER:
            record(name, rng)


if __name__ == "__main__":
    main()
