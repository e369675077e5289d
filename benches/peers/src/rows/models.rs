//! Published models, loaded from their .onnx files. The rows need Python for those and for onnxruntime.

use rten::{Model, NodeId, Value};
use tensor_core::Graph;
use tensor_core::prelude::*;

use super::inputs::for_python;
use crate::harness::{Bench, peak_bytes};

/// What examples/classify/make_model.py writes.
const RESNET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/classify/resnet18.onnx");

type Any = Tensor<f32, AnyShape>;

fn load(path: &str) -> (Graph, Model) {
    (
        Graph::load(path).expect("tensor-core loads it"),
        Model::load_file(path).expect("rten loads it"),
    )
}

fn rten_result<const RANK: usize>(model: &Model, inputs: &[Value]) -> Vec<f32> {
    let ids = model.input_ids().iter().copied();
    let inputs: Vec<(NodeId, _)> =
        ids.zip(inputs).map(|(id, x)| (id, x.as_view().into())).collect();
    let [result] = model.run_n(inputs, [model.output_ids()[0]], None).expect("rten runs it");
    result.into_shape_vec::<f32, RANK>().expect("it has that rank").1
}

pub fn rows(bench: &mut Bench) {
    let Some(minilm) = bench.fetch("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx") else { return };
    let tokens = |sizes: [usize; 2]| {
        let ids =
            Tensor::random_uniform(&mut Rng::new(1), 1000i64..30_000, dims![sizes[0], sizes[1]]);
        (ids.clone(), ids.ones_like(), ids.zeros_like())
    };
    let images = |batch: usize| {
        Tensor::random_uniform(&mut Rng::new(1), -1f32..1.0, dims![batch, 3, 224, 224])
    };

    for sizes @ [batch, steps] in [[1, 128], [1, 16], [8, 64]] {
        let Some(row) = bench.row(format!("MiniLM from ONNX on {batch} x {steps} tokens")) else {
            continue;
        };
        let ((graph, model), x) = (load(&minilm), tokens(sizes));
        let theirs = [&x.0, &x.1, &x.2]
            .map(|x| Value::from_shape(sizes, x.cast::<i32>().to_vec()).expect("it fits"));
        bench.run(
            row.ours(|| graph.call::<Any>(&x).expect("it runs"))
                .peer("rten", || rten_result::<3>(&model, &theirs))
                .python("loaded_minilm", [for_python(&x.0.cast())])
                .target(&["onnxruntime", "rten"], 1.0),
        );
    }
    for batch in [1, 4] {
        let Some(row) = bench.row(format!("ResNet-18 from ONNX on {batch} x 224 x 224")) else {
            continue;
        };
        let ((graph, model), x) = (load(RESNET), images(batch));
        let theirs = [Value::from_shape([batch, 3, 224, 224], x.to_vec()).expect("it fits")];
        bench.run(
            row.ours(|| graph.call::<Any>(&x).expect("it runs"))
                .peer("rten", || rten_result::<2>(&model, &theirs))
                .python("loaded_resnet", [for_python(&x), for_python(&tensor![1.0])])
                .target(&["onnxruntime", "rten"], 1.0),
        );
    }
    if let Some(row) = bench.row("ResNet-18 from ONNX on 1 x 224 x 224, two threads") {
        let (graph, x) = (Graph::load(RESNET).expect("tensor-core loads it"), images(1));
        let classify = || graph.call::<Any>(&x).expect("it runs");
        let inputs = [for_python(&x), for_python(&tensor![2.0])];
        let row = row.ours_on_two_threads(&classify).python("loaded_resnet", inputs);
        bench.run(row.target(&["onnxruntime"], 1.15));
    }
    loading(bench, "MiniLM", &minilm, "load_minilm", &|graph| graph.call(&tokens([1, 128])));
    loading(bench, "ResNet-18", RESNET, "load_resnet", &|graph| graph.call(&images(1)));
}

fn loading(
    bench: &mut Bench,
    name: &str,
    path: &str,
    work: &'static str,
    run: &dyn Fn(&Graph) -> tensor_core::Result<Any>,
) {
    let Some(row) = bench.row(format!("Loading {name} from ONNX")) else { return };
    let size = std::fs::metadata(path).expect("the file is there").len() as f64;
    let [once, often] = [1, 5].map(|runs| {
        let work = || {
            Graph::load(path).and_then(|graph| (0..runs).try_for_each(|_| run(&graph).map(drop)))
        };
        peak_bytes(work) as f64 / size
    });
    bench.run(
        row.ours(|| vec![f32::from(Graph::load(path).is_ok())])
            .peer("rten", || vec![f32::from(Model::load_file(path).is_ok())])
            .python(work, [])
            .note(format!("peak heap: {once:.2}x the file for one run, {often:.2}x for five"))
            .target(&["onnxruntime"], 1.0),
    );
}
