//! Layers, losses and metrics against what `tests/data/keras/record.py` recorded from Keras.

use std::collections::BTreeMap;

use tensor_core::io::{Archive, Bundle};
use tensor_core::nn::*;
use tensor_core::prelude::*;
use tensor_core::structure::Construct;

pub type Any = Tensor<f32, AnyShape>;
pub type Steps = Tensor<f32, shape![None, None, 3]>;
pub type Images = Tensor<f32, shape![None, None, None, 4]>;

fn recorded() -> Archive {
    Archive::open("tests/data/keras/recorded.safetensors").unwrap()
}

/// Each tensor of a module, as a file would hold it.
pub fn stored(module: &impl Module) -> BTreeMap<String, Any> {
    let bytes = Bundle::new().module("", module).encode_safetensors().unwrap();
    Archive::from_bytes(bytes).unwrap().read_module("").unwrap()
}

#[track_caller]
pub fn agree(what: &str, got: &Any, want: &Any) {
    assert_eq!(got.shape(), want.shape(), "{what}");
    let close = |(got, want): (&f32, &f32)| (got - want).abs() <= 1e-5 * want.abs().max(1.0);
    assert!(got.iter().zip(want.iter()).all(close), "{what} is\n{got}\nand not\n{want}");
}

/// Holds a layer that is read from the file to its output, its gradients and its state afterwards.
fn matches<L: Construct, S: Shape>(name: &str, forward: fn(&L, &Tensor<f32, S>) -> Any) {
    let (file, key) = (&mut recorded(), |part: &str| format!("{name}.{part}"));
    let both: (L, _) = (file.read_module(&key("layer")).unwrap(), file.read(&key("x")).unwrap());
    let weighting: Any = file.read(&key("weighting")).unwrap();
    let ((_, y), (gradient, dx)) = value_and_grad(&both, |(layer, x)| {
        let y = forward(layer, x);
        ((&y * &weighting).sum(..), y)
    });
    for (part, got) in [("y", y), ("dx", dx.into_shape())] {
        agree(&key(part), &got, &file.read(&key(part)).unwrap());
    }
    for (part, got) in [("gradient", stored(&gradient)), ("after", stored(&both.0))] {
        let want: BTreeMap<String, Any> = file.read_module(&key(part)).unwrap();
        assert!(got.keys().eq(want.keys()), "{name} has the keys {:?}", got.keys());
        got.iter()
            .for_each(|(path, got)| agree(&format!("{}.{path}", key(part)), got, &want[path]));
    }
}

macro_rules! layers {
    ($($name:ident: $layer:ty, $input:ty, |$f:ident, $x:ident| $output:expr;)*) => {$(
        #[test]
        fn $name() {
            matches(stringify!($name), |$f: &$layer, $x: &$input| $output.into_shape());
        }
    )*};
}

fn mask() -> Tensor<bool, shape![None, None]> {
    recorded().read("steps.mask").unwrap()
}

type Attention = MultiHeadAttention<3, 2, 4>;

layers! {
    dense: Dense<3, 2>, Steps, |f, x| f.forward(x);
    unbiased: Dense<3, 2, f32, NoBias>, Steps, |f, x| f.forward(x);
    conv2d: Conv2d<3, 2, 4, 3>, Images, |f, x| f.forward(x, SAME.stride(2));
    padded: Conv2d<3, 2, 4, 3>, Images, |f, x| f.forward(x, VALID.paddings(dims![1, 3], dims![4, 0]).stride(2));
    grouped: Conv2d<3, 3, 2, 6>, Images, |f, x| f.grouped(x, SAME);
    transposed: Conv2dTranspose<3, 2, 4, 3>, Images, |f, x| f.forward(x, dims![10, 12], SAME.strides(dims![2, 2]));
    conv1d: Conv1d<3, 3, 4>, Steps, |f, x| f.forward(x, SAME.stride(2));
    grouped1d: Conv1d<2, 1, 6>, Steps, |f, x| f.grouped(x, VALID);
    causal: Conv1d<3, 3, 4>, Steps, |f, x| f.causal(x, 2);
    layer_norm: LayerNorm<3>, Steps, |f, x| f.forward(x);
    rms_norm: RmsNorm<3>, Steps, |f, x| f.forward(x);
    batch_norm: BatchNorm<4>, Images, |f, x| f.forward(x, &mut Mode::training(0));
    batch_norm_inference: BatchNorm<4>, Images, |f, x| f.forward(x, &mut Mode::inference());
    gru: Gru<3, 4>, Steps, |f, x| f.forward(x);
    gru_sequence: Gru<3, 4>, Steps, |f, x| f.sequence(x);
    gru_masked: Gru<3, 4>, Steps, |f, x| f.run(x, Some(&mask()), None).0;
    lstm: Lstm<3, 5>, Steps, |f, x| f.forward(x);
    lstm_sequence: Lstm<3, 5>, Steps, |f, x| f.sequence(x);
    lstm_masked: Lstm<3, 5>, Steps, |f, x| f.run(x, Some(&mask()), None).0;
    attention: Attention, Steps, |f, x| f.forward(x, AttentionMask::none());
    attention_causal: Attention, Steps, |f, x| f.forward(x, AttentionMask::causal());
    attention_masked: Attention, Steps, |f, x| f.attend(&x.slice(s![:, :2]), x, AttentionMask::keys(&mask()));
}

#[test]
fn weighted_losses_and_metrics() {
    #[derive(Module)]
    struct Case {
        logits: Tensor<f32, shape![7, 4]>,
        targets: Tensor<f32, shape![7, 4]>,
        labels: Tensor<i64, shape![7]>,
        samples: Tensor<f32, shape![7]>,
    }

    let file = &mut recorded();
    let Case { logits, targets, labels, samples } = &file.read_module("scores").unwrap();
    let by_sample = Weighted::new().samples(samples);
    let by_both = by_sample.clone().classes([1.0, 2.0, 0.5, 3.0]);
    let tallies: [(_, Tally); 10] = [
        ("sparse", by_both.clone().ignore(labels[0]).sparse_cross_entropy(logits, labels).into()),
        ("categorical", by_both.cross_entropy(logits, &labels.one_hot(Const::<4>)).into()),
        ("binary", by_sample.binary_cross_entropy(logits, targets).into()),
        ("squared", by_sample.mean_squared_error(logits, targets).into()),
        ("accuracy", by_sample.accuracy(logits, labels)),
        ("rmse", root_mean_squared_error(logits, targets)),
        ("binary_accuracy", binary_accuracy(logits, targets)),
        ("precision", precision(logits, targets)),
        ("recall", recall(logits, targets)),
        ("top_2", top_k_accuracy(logits, labels, 2)),
    ];
    for (name, tally) in tallies {
        let got = scalar(tally.value() as f32).into_shape();
        agree(name, &got, &file.read(&format!("scores.{name}")).unwrap());
    }
    let want: Tensor<i64, shape![4, 4]> = file.read("scores.confusion").unwrap();
    assert_eq!(confusion_matrix(logits, labels).counts().cast::<i64>(), want);
}
