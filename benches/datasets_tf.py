"""tf.data's side of datasets.rs. Prints a name, elements a second and a checksum for each variant."""

import sys
import time

import numpy as np
import tensorflow as tf


def scale(image: tf.Tensor, label: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    return tf.cast(image, tf.float32) / 255.0, label


def best_rate(batches: tf.data.Dataset, images: int, epochs: int) -> float:
    """Drains the dataset inside TensorFlow, which is faster than a loop in Python."""
    drain = tf.function(lambda: batches.reduce(0, lambda count, _: count + 1))
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        drain().numpy()
        seconds.append(time.perf_counter() - start)
    return images / min(seconds)


def main(images: int, buffer: int, batch: int, epochs: int) -> None:
    pixels = np.resize(np.arange(251, dtype=np.uint8), (images, 28, 28))
    source = tf.data.Dataset.from_tensor_slices((pixels, np.arange(images, dtype=np.int64) % 10))
    auto = tf.data.AUTOTUNE
    variants = {
        "tf.data": source.map(scale).shuffle(buffer, 1).batch(batch),
        "tf.data, parallel map, prefetch": source.map(scale, num_parallel_calls=auto)
        .shuffle(buffer, 1)
        .batch(batch)
        .prefetch(auto),
    }
    for name, batches in variants.items():
        checksum = sum(x.sum(dtype=np.float64) + y.sum() for x, y in batches.as_numpy_iterator())
        print(name, best_rate(batches, images, epochs), checksum, sep="\t")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
