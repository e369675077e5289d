"""Records what Keras computes, for tests/training/keras.rs. Run it here, with TensorFlow installed.

Each layer gets random weights and inputs. The loss is the sum of its output times the output's own
random weighting, and the file holds all of those, the output and every gradient.
"""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from safetensors.numpy import save_file

RNG = np.random.default_rng(0)
ARRAYS: dict[str, np.ndarray] = {}
Fields = Callable[..., dict[str, np.ndarray]]


def draw(*shape: int) -> np.ndarray:
    return RNG.uniform(-1, 1, shape).astype(np.float32)


def keep(prefix: str, arrays: dict) -> None:
    ARRAYS.update({f"{prefix}.{key}": np.array(value, order="C") for key, value in arrays.items()})


def record(name: str, layer: keras.Layer, x: np.ndarray, fields: Fields, call: Callable | None = None) -> None:
    """`fields` takes the layer's arrays in Keras's order, and names them as this library does."""
    call = call or (lambda layer, x: layer(x))
    call(layer, tf.constant(x))
    for weight in layer.weights:
        weight.assign(draw(*weight.shape) + (1.5 if "variance" in weight.name else 0))
    keep(f"{name}.layer", fields(*layer.get_weights()))
    variable = tf.Variable(x)
    with tf.GradientTape() as tape:
        y = call(layer, tf.convert_to_tensor(variable))
        weighting = draw(*y.shape)
        loss = tf.reduce_sum(y * weighting)
    sources = [variable] + [weight.value for weight in layer.weights]
    dx, *gradients = tape.gradient(loss, sources, unconnected_gradients="zero")
    keep(f"{name}.gradient", fields(*[gradient.numpy() for gradient in gradients]))
    keep(f"{name}.after", fields(*layer.get_weights()))
    keep(name, {"x": x, "y": y, "weighting": weighting, "dx": dx})


def named(*names: str) -> Fields:
    return lambda *arrays: dict(zip(names, arrays, strict=True))


def gru(kernel: np.ndarray, recurrent: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "input_weight": kernel.reshape(-1, 3, 4),
        "recurrent_weight": recurrent.reshape(-1, 3, 4),
        "input_bias": bias[0].reshape(3, 4),
        "recurrent_bias": bias[1].reshape(3, 4),
    }


def lstm(kernel: np.ndarray, recurrent: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "input_weight": kernel.reshape(-1, 4, 5),
        "recurrent_weight": recurrent.reshape(-1, 4, 5),
        "input_bias": bias.reshape(4, 5),
    }


def attention(*arrays: np.ndarray) -> dict[str, np.ndarray]:
    wq, bq, wk, bk, wv, bv, wo, bo = arrays
    return {
        "input_weight": np.stack([wq, wk, wv], 1),
        "input_bias": np.stack([bq, bk, bv]),
        "output_weight": wo,
        "output_bias": bo,
    }


def record_layers() -> None:
    plain, images, steps = named("weight", "bias"), draw(2, 5, 6, 4), draw(2, 6, 3)
    batch_norm = named("weight", "bias", "running_mean", "running_var")
    mask = np.array([[1, 1, 1, 1, 0, 0], [0, 1, 1, 0, 1, 1]], bool)
    keep("steps", {"mask": mask})

    record("dense", layers.Dense(2), steps, plain)
    record("unbiased", layers.Dense(2, use_bias=False), steps, named("weight"))
    record("conv2d", layers.Conv2D(3, (3, 2), strides=2, padding="same"), images, plain)
    padded = keras.Sequential([layers.ZeroPadding2D(((1, 4), (3, 0))), layers.Conv2D(3, (3, 2), strides=2)])
    record("padded", padded, images, plain)
    record("grouped", layers.Conv2D(6, 3, groups=2, padding="same"), images, plain)
    record("transposed", layers.Conv2DTranspose(3, (3, 2), strides=2, padding="same"), images, plain)
    record("conv1d", layers.Conv1D(4, 3, strides=2, padding="same"), steps, plain)
    record("grouped1d", layers.Conv1D(6, 2, groups=3), steps, plain)
    record("causal", layers.Conv1D(4, 3, dilation_rate=2, padding="causal"), steps, plain)

    record("layer_norm", layers.LayerNormalization(), steps, plain)
    record("rms_norm", layers.RMSNormalization(), steps, named("weight"))
    record("batch_norm", layers.BatchNormalization(), images, batch_norm, lambda f, x: f(x, training=True))
    record("batch_norm_inference", layers.BatchNormalization(), images, batch_norm)

    record("gru", layers.GRU(4), steps, gru)
    record("lstm", layers.LSTM(5), steps, lstm)
    for name, layer, fields in [("gru", layers.GRU, gru), ("lstm", layers.LSTM, lstm)]:
        units = 4 if name == "gru" else 5
        record(f"{name}_sequence", layer(units, return_sequences=True), steps, fields)
        record(f"{name}_masked", layer(units, return_sequences=True), steps, fields, lambda f, x: f(x, mask=mask))

    for name, call in {
        "attention": lambda f, x: f(x, x),
        "attention_causal": lambda f, x: f(x, x, use_causal_mask=True),
        "attention_masked": lambda f, x: f(x[:, :2], x, value_mask=mask),
    }.items():
        record(name, layers.MultiHeadAttention(2, 4), steps, attention, call)


def record_scores() -> None:
    logits, labels, samples = draw(7, 4) * 3, RNG.integers(0, 4, 7), draw(7) + 1
    targets, classes = (draw(7, 4) > 0).astype(np.float32), np.array([1, 2, 0.5, 3], np.float32)
    keep("scores", {"logits": logits, "labels": labels, "samples": samples, "targets": targets})
    losses, metrics, one_hot = keras.losses, keras.metrics, np.eye(4, dtype=np.float32)[labels]
    ignoring = losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=int(labels[0]))
    chances = keras.ops.sigmoid(logits)
    values = {
        "sparse": ignoring(labels, logits, samples * classes[labels]),
        "categorical": losses.CategoricalCrossentropy(from_logits=True)(one_hot, logits, samples * classes[labels]),
        "binary": losses.BinaryCrossentropy(from_logits=True)(targets, logits, samples),
        "squared": losses.MeanSquaredError()(targets, logits, samples),
        "accuracy": metrics.SparseCategoricalAccuracy()(labels, logits, samples),
        "rmse": metrics.RootMeanSquaredError()(targets, logits),
        "binary_accuracy": metrics.BinaryAccuracy()(targets, chances),
        "precision": metrics.Precision()(targets, chances),
        "recall": metrics.Recall()(targets, chances),
        "top_2": metrics.SparseTopKCategoricalAccuracy(2)(labels, logits),
        "confusion": tf.math.confusion_matrix(labels, logits.argmax(1), 4, dtype=tf.int64),
    }
    keep("scores", values)


if __name__ == "__main__":
    record_layers()
    record_scores()
    versions = {"keras": keras.__version__, "tensorflow": tf.__version__}
    save_file(ARRAYS, "recorded.safetensors", versions)
