//! What a graph holds, as it prints.

use std::collections::BTreeMap;

use tensor_core::prelude::*;
use tensor_core::trace;

use crate::{Batch, Seq, random, rows};

#[track_caller]
fn assert_lines(graph: &tensor_core::Graph, expected: &[&str]) {
    assert_eq!(graph.to_string().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn each_node_shows_its_operands_dtype_and_shape() {
    let (w, b) = (random(1, dims![4, 3]), random(2, dims![3]));
    let graph = trace(&rows(5), |x| ((x.matmul(&w) + &b) * 0.5).argmax(axis![-1])).unwrap();
    let expected = [
        "input: float32[Batch, 4] = input",
        "weight0: float32[4, 3] = constant",
        "t0: float32[Batch, 3] = matmul(input, weight0)",
        "weight1: float32[3] = constant",
        "t1: float32[Batch, 3] = add(t0, weight1)",
        "t2: float32[Batch, 3] = mul(t1, 0.5)",
        "t3: int64[Batch] = argmax(t2, axis=1)",
        "return output: int64[Batch] = t3",
    ];
    assert_lines(&graph, &expected);
}

#[test]
fn tuples_give_several_inputs_and_outputs_and_unused_work_is_left_out() {
    let inputs = (tensor![1, 2].into_shape::<shape![None]>(), scalar(true));
    let graph = trace(&inputs, |(x, flag)| {
        let _unused = x.abs();
        (flag.select(x, 7), x.clone(), scalar(1.5f32))
    });
    let expected = [
        "input_0: int32[None] = input",
        "input_1: bool[] = input",
        "t0: int32[None] = select(input_1, input_0, 7)",
        "return output_0: int32[None] = t0",
        "return output_1: int32[None] = input_0",
        "return output_2: float32[] = 1.5",
    ];
    assert_lines(&graph.unwrap(), &expected);
}

#[test]
fn fields_and_keys_name_the_inputs_and_outputs_without_a_clash() {
    #[derive(Module)]
    struct Request {
        pixels: Tensor<f32, shape![2]>,
    }
    let request = Request { pixels: tensor![1.0, 2.0] };
    let graph = trace(&request, |x| BTreeMap::from([("pixels".to_owned(), -&x.pixels)])).unwrap();
    let expected = [
        "pixels: float32[2] = input",
        "t0: float32[2] = negate(pixels)",
        "return pixels_: float32[2] = t0",
    ];
    assert_lines(&graph, &expected);
}

#[test]
fn a_weight_is_held_once_however_often_it_is_used_or_transposed() {
    let w = random(1, dims![4, 8]);
    let graph = trace(&rows(2), |x| x.matmul(&w).matmul(w.transpose()).matmul(&w)).unwrap();
    let text = graph.to_string();
    assert_eq!(text.matches("= constant").count(), 1, "{text}");
    assert!(text.contains("float32[8, 4] = permute(weight0, [1, 0])"), "{text}");
}

#[test]
fn dims_taken_from_a_traced_tensor_stay_symbolic() {
    let example = random(1, dims![Batch::new(2), Seq::new(3), 8]);
    let graph = trace(&example, |x| {
        let (batch, seq, _) = x.dims();
        (x.reshape(dims![batch, seq, 2, 4]), Tensor::<i32, _>::ones_of(dims![seq, 5]))
    });
    let text = graph.unwrap().to_string();
    assert!(text.contains("[Batch, Seq, 2, 4] = reshape(input, [$0.0, $0.1, 2, 4])"), "{text}");
    assert!(text.contains("int32[Seq, 5] = broadcast_to(1, input, [$1.1, 5])"), "{text}");
}

#[test]
fn a_checked_shape_is_part_of_the_graph() {
    let example = rows(2).into_shape::<shape![None, 4]>();
    let graph = trace(&example, |x| x.clone().try_into_shape::<shape![2, 4]>().unwrap()).unwrap();
    assert!(graph.to_string().contains("t0: float32[2, 4] = reshape(input, [2, 4])"), "{graph}");
}

#[test]
fn dot_has_a_node_and_an_edge_for_each_step() {
    let w = random(1, dims![4]);
    let dot = trace(&rows(3), |x| x * &w + 1.0).unwrap().to_dot();
    let expected = [
        "digraph {",
        "  node [shape=box];",
        r#"  n0 [label="input = input\nfloat32[Batch, 4]", shape=ellipse];"#,
        r#"  n1 [label="weight0 = constant\nfloat32[4]", style=dashed];"#,
        r#"  n2 [label="t0 = mul(input, weight0)\nfloat32[Batch, 4]"];"#,
        r#"  n4 [label="t1 = add(t0, 1.0)\nfloat32[Batch, 4]"];"#,
        "  n0 -> n2;",
        "  n1 -> n2;",
        "  n2 -> n4;",
        r#"  o0 [label="output = t1\nfloat32[Batch, 4]", shape=ellipse];"#,
        "  n4 -> o0;",
        "}",
    ];
    assert_eq!(dot.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_nodes_of_a_fused_kernel_are_marked() {
    #[function]
    fn layer(
        x: &Tensor<f32, shape![Batch, 4]>,
        w: &Tensor<f32, shape![4, 4]>,
    ) -> Tensor<f32, shape![Batch, 4]> {
        (x.matmul(w) + 1.0).relu()
    }
    let w = random(1, dims![4, 4]);
    let graph = trace(&rows(2), |x| layer(&layer(x, &w).sin(), &w)).unwrap();
    let expected = [
        "input: float32[Batch, 4] = input",
        "weight0: float32[4, 4] = constant",
        "t0: float32[Batch, 4] = matmul(input, weight0)  [fused 0]",
        "t1: float32[Batch, 4] = add(t0, 1.0)  [fused 0]",
        "t2: float32[Batch, 4] = relu(t1)  [fused 0]",
        "t3: float32[Batch, 4] = sin(t2)",
        "t4: float32[Batch, 4] = matmul(t3, weight0)  [fused 1]",
        "t5: float32[Batch, 4] = add(t4, 1.0)  [fused 1]",
        "t6: float32[Batch, 4] = relu(t5)  [fused 1]",
        "return output: float32[Batch, 4] = t6",
    ];
    assert_lines(&graph, &expected);
    let dot = graph.to_dot();
    let frame = dot.split("subgraph cluster_1 {").nth(1).unwrap().split('}').next().unwrap();
    assert_eq!((frame.matches(" = ").count(), frame.contains("t4 = matmul")), (3, true), "{dot}");
}

/// It would not be if this compiler's spans hid their hygiene.
#[test]
fn a_function_that_shadows_a_local_is_fused() {
    #[function]
    fn shadows(x: &Tensor<f32, shape![Batch, 4]>) -> Tensor<f32, shape![Batch, 4]> {
        let x = x.exp();
        x.sin() + 1.0
    }
    let text = trace(&rows(2), shadows).unwrap().to_string();
    assert_eq!(text.matches("[fused 0]").count(), 3, "{text}");
}

#[test]
fn a_trace_follows_other_threads_and_a_long_loop() {
    let graph = trace(&rows(1), |x| {
        let steps = || (0..20_000).fold(x.clone(), |x, _| x.sin());
        std::thread::scope(|scope| scope.spawn(steps).join().unwrap())
    });
    assert_eq!(graph.unwrap().to_string().matches("= sin(").count(), 20_000);
}
