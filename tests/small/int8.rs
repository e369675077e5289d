//! Layers written by hand in int8, and results written into the caller's buffer.

use tensor_core::prelude::*;
use tensor_core::{Quantization, Rescale, Rng, SAME, VALID, trace};

const INPUT: Quantization = Quantization::new(0.05, -30);
const OUTPUT: Quantization = Quantization::new(0.11, 7);
const SCALES: [f32; 6] = [0.001, 0.002, 0.0005, 0.003, 0.0011, 0.0007];
const BIASES: [i32; 6] = [900, -4000, 0, 77, -1, 12_000];
static LAYER: Rescale<6> = Rescale::new(INPUT, SCALES, OUTPUT).biases(BIASES).clip(-3.0, 9.0);

fn random<S: tensor_core::shape::StaticShape>(rng: &mut Rng) -> Inline<i8, S> {
    Inline::<i8, S>::zeros().map(|_| rng.uniform(-128..128i16) as i8)
}

fn real<S: Shape, K: Storage>(x: &TensorBase<i8, S, K>) -> TensorBase<f32, S, K::Owned> {
    x.dequantize(INPUT.scale, INPUT.zero_point)
}

/// Checks `found` against the sums of real inputs times integer weights, from an operation in floats.
#[track_caller]
fn assert_rescales(found: &[i8], sums: &[f32]) {
    assert_eq!(found.len(), sums.len());
    for (at, (&found, sum)) in found.iter().zip(sums).enumerate() {
        let value = (sum + BIASES[at % 6] as f32 * INPUT.scale) * SCALES[at % 6];
        let [low, high] = [-3.0, 9.0].map(|end| OUTPUT.dequantize(OUTPUT.quantize(end)));
        let steps = (OUTPUT.dequantize(found) - value.clamp(low, high)) / OUTPUT.scale;
        assert!(steps.abs() < 0.51, "element {at} is {steps} steps off");
    }
}

#[test]
fn each_layer_rounds_its_real_result_on_every_path() {
    let rng = &mut Rng::new(1);
    let x = random::<shape![2, 5, 4, 3]>(rng);
    let open: Tensor<i8, shape![None, 5, 4, 3]> = x.to_tensor().into_shape();
    let (window, mut out) = (SAME.strides(dims![2, 1]), Inline::zeros());

    let w = random::<shape![3, 2, 3, 6]>(rng);
    let y = x.quantized_conv2d(&w, window, &LAYER);
    assert_rescales(&y.to_vec(), &real(&x).conv2d(w.cast::<f32>(), window).to_vec());
    assert_eq!(open.quantized_conv2d(&w, window, &LAYER).to_vec(), y.to_vec());
    x.quantized_conv2d_into(&w, window, &LAYER, &mut out);
    assert_eq!(out, y);

    let w = random::<shape![3, 3, 3, 2]>(rng);
    let y = x.quantized_depthwise_conv2d(&w, window, &LAYER);
    assert_rescales(&y.to_vec(), &real(&x).depthwise_conv2d(w.cast::<f32>(), window).to_vec());
    assert_eq!(open.quantized_depthwise_conv2d(&w, window, &LAYER).to_vec(), y.to_vec());
    x.quantized_depthwise_conv2d_into(&w, window, &LAYER, &mut out);
    assert_eq!(out, y);

    let (w, mut out) = (random::<shape![6, 3]>(rng), Inline::zeros());
    let y = x.quantized_dense(w.transpose(), &LAYER);
    assert_rescales(&y.to_vec(), &real(&x).matmul(w.cast::<f32>().transpose()).to_vec());
    assert_eq!(open.quantized_dense(w.transpose(), &LAYER).to_vec(), y.to_vec());
    x.quantized_dense_into(w.transpose().to_inline(), &LAYER, &mut out);
    assert_eq!(out, y);
}

#[test]
fn a_dense_layer_rounds_once_and_a_convolution_twice() {
    const UNIT: Quantization = Quantization::new(1.0, 0);
    static QUARTER: Rescale<1> = Rescale::new(UNIT, [0.25], UNIT);
    // 5 / 4 is nearest to 1, but 5 / 2 gives 3, and 3 / 2 gives 2.
    assert_eq!(inline![i8: 5].quantized_dense(inline![i8: [1]], &QUARTER).item(), 1);
    assert_eq!(
        inline![i8: [[[5]]]].quantized_conv2d(inline![i8: [[[1]]]], VALID, &QUARTER).item(),
        2
    );
    assert_eq!(inline![5].requantize(&QUARTER).item(), 2);
}

#[test]
fn arithmetic_broadcasts_and_is_within_a_step_of_its_real_result() {
    let rng = &mut Rng::new(2);
    let (a, b) = (random::<shape![4, 1, 5]>(rng), random::<shape![3, 1]>(rng));
    let (units, mut out) = ([INPUT, INPUT, OUTPUT], Inline::zeros());
    for (found, wanted) in [
        (a.quantized_add(b, units), real(&a) + real(&b)),
        (a.quantized_sub(b, units), real(&a) - real(&b)),
        (a.quantized_mul(b, units), real(&a) * real(&b)),
    ] {
        assert!(
            found.iter().zip(&wanted).all(|(found, &x)| found.abs_diff(OUTPUT.quantize(x)) <= 1)
        );
    }
    a.quantized_sub_into(b, units, &mut out);
    let open: Tensor<i8, shape![None, 1, 5]> = a.to_tensor().into_shape();
    assert_eq!(open.quantized_sub(b, units).to_vec(), out.to_vec());
}

#[test]
fn a_traced_network_runs_at_another_batch() {
    let rng = &mut Rng::new(3);
    let w = random::<shape![2, 2, 3, 6]>(rng).to_tensor();
    let network = |x: &Tensor<i8, shape![None, 5, 5, 3]>| {
        let y = x.quantized_conv2d(&w, VALID, &LAYER).quantized_avg_pool2d(dims![2, 2], VALID);
        y.quantized_add(&y, [OUTPUT; 3]).quantized_softmax(OUTPUT)
    };
    let graph =
        trace(&random::<shape![1, 5, 5, 3]>(rng).to_tensor().into_shape(), network).unwrap();
    let x: Tensor<i8, shape![None, 5, 5, 3]> =
        random::<shape![3, 5, 5, 3]>(rng).to_tensor().into_shape();
    let again = graph.run([("input", x.clone())]).unwrap().remove("output").unwrap();
    assert_eq!(again, tensor_core::AnyTensor::from(network(&x)));
}

#[test]
fn run_time_channels_that_do_not_fit_are_an_error() {
    let w: Tensor<i8, shape![2, None]> = Tensor::<i8, shape![2, 5]>::ones().into_shape();
    let error = tensor![i8: 1, 2].try_quantized_dense(&w, &LAYER).unwrap_err();
    assert_eq!(error.to_string(), "quantized_dense: cannot take shapes [2], [2, 5], [6], [6]");
}

#[test]
fn a_result_in_the_callers_buffer_is_that_of_the_plain_form() {
    let x = random::<shape![1, 4, 4, 2]>(&mut Rng::new(4));
    let (mut floats, mut pooled, mut means) = (Inline::zeros(), Inline::zeros(), Inline::zeros());
    x.map_into(&mut floats, f32::from);
    assert_eq!(floats, x.cast::<f32>());
    floats.max_pool2d_into(dims![2, 2], VALID, &mut pooled);
    assert_eq!(pooled, floats.max_pool2d(dims![2, 2], VALID));
    x.quantized_avg_pool2d_into(dims![2, 2], VALID, &mut means);
    assert_eq!(means.cast::<f32>(), floats.avg_pool2d(dims![2, 2], VALID).map(f32::round));

    let mut product = Inline::zeros();
    inline![[1, 2], [3, 4]].matmul_into(inline![10, 1], &mut product);
    product.map_in_place(|x| -x);
    assert_eq!(product, inline![-12, -34]);
}
