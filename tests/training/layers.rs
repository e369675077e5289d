use tensor_core::nn::*;
use tensor_core::prelude::*;

use crate::assert_close;
use crate::differences::{check, random};

#[test]
fn a_dense_layer_maps_the_last_axis_at_any_rank() {
    let layer =
        Dense { weight: tensor![[1.0, 0.0, 2.0], [0.0, 1.0, 3.0]], bias: Tensor::full(0.5) };
    assert_eq!(layer.forward(&tensor![1.0, 2.0]), tensor![1.5, 2.5, 8.5]);
    assert_eq!(layer.forward(&inline![[[1.0, 2.0]]]), tensor![[[1.5, 2.5, 8.5]]]);
    assert!(layer.try_forward(&vec![1.0; 3].into_tensor()).is_err());
}

#[test]
fn layers_serve_code_that_is_generic_over_the_batch() {
    fn block<Batch: Dim>(x: &Tensor<f32, shape![Batch, 2]>) -> Tensor<f32, shape![Batch, 4]> {
        LayerNorm::<4>::new().forward(&Dense::<2, 4>::new(&mut Rng::new(0)).forward(x))
    }
    assert_eq!(block(&tensor![[1.0, 2.0]]).shape(), [1, 4]);
}

#[test]
fn weights_start_glorot_uniform_and_follow_the_seed() {
    let new = |seed| Dense::<100, 50>::new(&mut Rng::new(seed));
    assert!(new(1) == new(1) && new(1) != new(2));
    assert!(new(1).weight.abs().max(..).item() <= 0.2);
    assert_close(&new(1).weight.square().mean(..), &[2.0 / 150.0], 5e-4);
}

#[test]
fn layer_norm_standardises_each_row_even_where_half_precision_would_overflow() {
    let mut layer = LayerNorm::<2>::new().epsilon(5.0);
    (layer.weight, layer.bias) = (tensor![3.0, 6.0], tensor![0.0, 1.0]);
    assert_close(&layer.forward(&tensor![[1.0, 5.0]]), &[-2.0, 5.0], 1e-6);
    assert!(layer.try_forward(&vec![1.0].into_tensor()).is_err());
    let wide = tensor![f16: -1000.0, 1000.0];
    assert_eq!(LayerNorm::<2, f16>::new().forward(&wide), tensor![f16: -1.0, 1.0]);
    let x = random(&mut Rng::new(0), &[2, 4]);
    check("layer norm", vec![x], &|x| LayerNorm::<4, f64>::new().forward(&x[0]));
}

#[test]
fn dropout_keeps_the_mean_and_its_gradient_has_the_same_mask() {
    let ones = Tensor::<f32, shape![10_000]>::ones();
    let ((sum, y), gradient) = value_and_grad(&ones, |x| {
        let y = Dropout::new(0.25).forward(x, &mut Mode::training(3));
        (y.sum(..), y)
    });
    assert_close(&y.equal(0.0).cast::<f32>().mean(..), &[0.25], 0.02);
    assert_close(&sum, &[10_000.0], 0.03);
    assert_eq!(gradient, y);
    assert!([-0.1, 1.0, f64::NAN].into_iter().all(|rate| Dropout::try_new(rate).is_err()));
}

#[test]
fn a_convolutional_layer_adds_its_bias_to_each_channel() {
    let layer = Conv2d::<2, 2, 1, 2> { weight: Tensor::ones(), bias: tensor![0.0, 10.0] };
    let image = tensor![1.0, 2.0, 3.0, 4.0].reshape(dims![1, 2, 2, 1]);
    assert_eq!(layer.forward(&image, VALID), tensor![[[[10.0, 20.0]]]]);
}

#[test]
fn an_embeddings_gradient_adds_up_over_repeated_tokens() {
    let table = Embedding { weight: tensor![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]] };
    let (sum, gradient) = value_and_grad(&table, |table| table.forward(&tensor![2, 0, 2]).sum(..));
    assert_eq!((sum.item(), gradient.weight), (25.0, tensor![[1.0, 1.0], [0.0, 0.0], [2.0, 2.0]]));
    assert!(table.try_forward(&tensor![3]).is_err());
}

#[test]
fn explicit_padding_of_any_width_is_that_of_padded_images() {
    let rng = &mut Rng::new(0);
    for _ in 0..40 {
        let [top, left, bottom, right] = [(); 4].map(|()| rng.uniform(0..6u64) as usize);
        let [stride, dilation, channels] =
            [3, 3, 20].map(|end| rng.uniform(1..end as u64) as usize);
        let both = (random(rng, &[2, 5, 6, channels]), random(rng, &[3, 2, channels, 9]));
        let window = VALID.stride(stride).dilation(dilation);
        let padded = |x: &crate::differences::Array| {
            x.pad([0, top, left, 0], [0, bottom, right, 0], PadMode::Constant(0.0))
        };
        let explicit = window.paddings(dims![top, left], dims![bottom, right]);
        let got = value_and_grad(&both, |(x, w)| x.conv2d(w, explicit).sin().sum(..));
        let want = value_and_grad(&both, |(x, w)| padded(x).conv2d(w, window).sin().sum(..));
        assert_close(&got.0, &[want.0.item()], 1e-10);
        assert_close(&got.1.0, &want.1.0.to_vec(), 1e-10);
        assert_close(&got.1.1, &want.1.1.to_vec(), 1e-10);
        let (x, w) = (both.0.cast::<f32>(), both.1.cast::<f32>());
        assert_close(
            &x.conv2d(w, explicit),
            &padded(&both.0).conv2d(&both.1, window).to_vec(),
            1e-4,
        );
    }
    let error =
        random(rng, &[1, 4, 4, 1]).try_max_pool2d(dims![2, 2], VALID.padding(2)).unwrap_err();
    assert!(error.to_string().contains("would cover only the padding"), "{error}");
}

#[test]
fn a_recurrent_layer_starts_orthogonal_and_goes_on_from_its_state() {
    let (lstm, x) = (
        Lstm::<2, 3>::new(&mut Rng::new(0)),
        Tensor::<f32, _>::random_normal(&mut Rng::new(1), dims![2, 5, 2]),
    );
    let rows = lstm.recurrent_weight.reshape(dims![3, 12]);
    assert_close!(rows.matmul(rows.transpose()), Tensor::<f32, shape![3, 3]>::eye(), atol = 1e-6);
    assert_eq!(lstm.input_bias.sum(axis![1]), tensor![0.0, 3.0, 0.0, 0.0]);

    let (_, state) = lstm.run(&x.slice(s![:, :2]), None, None);
    assert_close!(
        lstm.run(&x.slice(s![:, 2:]), None, Some(state)).0,
        lstm.sequence(&x).slice(s![:, 2:])
    );
    assert_eq!(lstm.forward(&x.slice(s![:, :0])), Tensor::<f32, shape![2, 3]>::zeros());
    assert_eq!(lstm.sequence(&x.slice(s![:, :0])).shape(), [2, 0, 3]);
    let (x, mask) = (x.into_shape::<shape![None, 5, 2]>(), tensor![[true; 5]].into_shape());
    let error = lstm.try_run(&x, Some(&mask), None).unwrap_err();
    assert_eq!(error.to_string(), "run: a mask of shape [1, 5] does not fit sequences [2, 5, 2]");
}

#[test]
fn a_query_with_no_key_to_attend_to_gets_the_output_bias() {
    let mut attention = MultiHeadAttention::<2, 2, 3>::new(&mut Rng::new(0));
    attention.output_bias = tensor![1.0, 2.0];
    let x = tensor![[[1.0, 5.0], [3.0, 4.0]]];
    let y = attention
        .forward(&x, AttentionMask::pairs(&tensor![[[false, true], [true, true]]]).and_causal());
    assert_eq!(y.slice(s![0, 0]), attention.output_bias);
    assert_close!(y.slice(s![0, 1]), attention.forward(&x, AttentionMask::none()).slice(s![0, 1]));
}
