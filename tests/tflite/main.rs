//! `include_model!` on the host, against what LiteRT's reference kernels gave.

use tensor_core::Primitive;
use tensor_core::prelude::*;

/// One case of an array whose first axis counts the cases.
fn case<T: Primitive, S: tensor_core::shape::StaticShape>(all: &[T], index: usize) -> Inline<T, S> {
    let mut one = Inline::<T, S>::zeros();
    let len = one.len();
    assert_eq!(all.len(), 4 * len);
    one.as_mut_slice().copy_from_slice(&all[index * len..][..len]);
    one
}

macro_rules! recorded {
    ($model:ident, $file:ident, $index:expr) => {{
        let all = include_tensor!(concat!(
            "../data/tflite/",
            stringify!($model),
            ".",
            stringify!($file),
            ".npy"
        ));
        case(all.as_slice().unwrap(), $index)
    }};
}

/// The name of each test is that of its file. An integer that is off by one is past any tolerance here.
macro_rules! agree {
    ($($model:ident ($($input:ident),*) -> ($($output:ident),*) within $tolerance:literal;)*) => {$(
        #[test]
        #[allow(unused_parens)]
        fn $model() {
            include_model!(Model, concat!("../data/tflite/", stringify!($model), ".tflite"));
            let mut model = Model::new();
            for index in 0..4 {
                let ($($output),*) = model.run($(&recorded!($model, $input, index)),*);
                $(
                    let [found, wanted] = [$output, recorded!($model, $output, index)].map(|x| x.cast::<f64>());
                    assert!(found.all_close(wanted, $tolerance, $tolerance), "found {found}, expected {wanted}");
                )*
            }
        }
    )*};
}

agree! {
    activations_int8 (inputs) -> (
        outputs, outputs1, outputs2, outputs3, outputs4, outputs5, outputs6, outputs7, outputs8,
        outputs9, outputs10, outputs11, outputs12
    ) within 0.0;
    convolutions_f32 (inputs) -> (outputs) within 1e-5;
    convolutions_int8 (inputs) -> (outputs) within 0.0;
    corners_int8 (inputs) -> (outputs) within 0.0;
    decoder_int8 (inputs) -> (outputs) within 0.0;
    dense_f16 (inputs) -> (outputs) within 1e-5;
    dense_int8 (inputs) -> (outputs) within 0.0;
    dense_uint8 (inputs) -> (outputs) within 0.0;
    depthwise_f32 (inputs) -> (outputs) within 1e-5;
    depthwise_int8 (inputs) -> (outputs) within 0.0;
    dilated_int8 (inputs) -> (outputs) within 0.0;
    layout_f32 (inputs, inputs1) -> (outputs, outputs1, outputs2) within 1e-5;
    layout_int8 (inputs, inputs1) -> (outputs, outputs1, outputs2) within 0.0;
    residual_edges (inputs) -> (outputs) within 0.0;
    residual_int8 (inputs) -> (outputs) within 0.0;
    sequence_int8 (inputs) -> (outputs) within 0.0;
}

mod named_like_what_its_code_uses {
    tensor_core::include_model!(
        /// A model may have docs of its own.
        pub Layer,
        "../data/tflite/dense_int8.tflite",
    );
}

#[test]
fn a_static_model_is_its_working_memory_and_runs_in_place() {
    use named_like_what_its_code_uses::Layer as Dense;
    static MODEL: std::sync::Mutex<Dense> = std::sync::Mutex::new(Dense::new());

    // The most that is alive at once is the 37 inputs and the first layer's 24 outputs.
    assert!((37 + 24..37 + 24 + 16).contains(&size_of::<Dense>()));
    assert_eq!(Dense::OUTPUT, tensor_core::Quantization::new(1.0 / 256.0, -128));
    let mut model = MODEL.lock().unwrap();
    for index in 0..4 {
        *model.input() = recorded!(dense_int8, inputs, index);
        let wanted: Inline<i8, shape![1, 7]> = recorded!(dense_int8, outputs, index);
        assert_eq!(*model.run_in_place(), wanted);
    }
}
