//! Written by generate.py.

use super::*;

#[test]
fn reshape_3() {
    let case = Static::load("shape/reshape/3");
    let x0: Tensor<i64, shape![4, 1, 2, 1, 3]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![12, 1, 2, 1]>>(x0.reshape(dims![-1, 1, 2, 1]));
}

#[test]
fn reshape_7() {
    let case = Static::load("shape/reshape/7");
    let x0: Tensor<u8, shape![5, 2]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![10]>>(x0.reshape(dims![-1]));
}

#[test]
fn reshape_11() {
    let case = Static::load("shape/reshape/11");
    let x0: Tensor<f32, shape![0, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![0, 2]>>(x0.reshape(dims![-1, 2]));
}

#[test]
fn transpose_2() {
    let case = Static::load("shape/transpose/2");
    let x0: Tensor<f32, shape![4, 2, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 2, 4]>>(x0.permute(axis![1, 2, 0]));
}

#[test]
fn transpose_6() {
    let case = Static::load("shape/transpose/6");
    let x0: Tensor<bool, shape![]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![]>>(x0.transpose());
}

#[test]
fn transpose_10() {
    let case = Static::load("shape/transpose/10");
    let x0: Tensor<f32, shape![3, 17]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![17, 3]>>(x0.transpose());
}

#[test]
fn squeeze_1() {
    let case = Static::load("shape/squeeze/1");
    let x0: Tensor<i32, shape![1, 4, 1, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![4, 3]>>(x0.squeeze(..));
}

#[test]
fn squeeze_3() {
    let case = Static::load("shape/squeeze/3");
    let x0: Tensor<i32, shape![1, 4, 1, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![1, 4, 3]>>(x0.squeeze(axis![-1, 2]));
}

#[test]
fn squeeze_5() {
    let case = Static::load("shape/squeeze/5");
    let x0: Tensor<f32, shape![1, 1, 1, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![]>>(x0.squeeze(..));
}

#[test]
fn expand_dims_1() {
    let case = Static::load("shape/expand_dims/1");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1]>>(x0.expand_dims(axis![-1]));
}

#[test]
fn expand_dims_3() {
    let case = Static::load("shape/expand_dims/3");
    let x0: Tensor<f16, shape![4, 1]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![1, 4, 1]>>(x0.expand_dims(axis![-3]));
}

#[test]
fn expand_dims_5() {
    let case = Static::load("shape/expand_dims/5");
    let x0: Tensor<i8, shape![5, 1, 3, 2]> = case.tensor(0);
    case.expect::<Tensor<i8, shape![5, 1, 3, 1, 2]>>(x0.expand_dims(axis![3]));
}

#[test]
fn broadcast_to_1() {
    let case = Static::load("shape/broadcast_to/1");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4, 3]>>(x0.broadcast_to(dims![4, 3]));
}

#[test]
fn broadcast_to_3() {
    let case = Static::load("shape/broadcast_to/3");
    let x0: Tensor<i32, shape![4, 1]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 4, 3]>>(x0.broadcast_to(dims![2, 4, 3]));
}

#[test]
fn broadcast_to_4() {
    let case = Static::load("shape/broadcast_to/4");
    let x0: Tensor<i32, shape![1, 3]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![0, 3]>>(x0.broadcast_to(dims![0, 3]));
}

#[test]
fn stack_2() {
    let case = Static::load("shape/stack/2");
    let x0: Tensor<f32, shape![2, 3]> = case.tensor(0);
    let x1: Tensor<f32, shape![2, 3]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![2, 2, 3]>>(stack_along([x0, x1], axis![-2]));
}

#[test]
fn stack_5() {
    let case = Static::load("shape/stack/5");
    let x0: Tensor<bool, shape![2, 5]> = case.tensor(0);
    let x1: Tensor<bool, shape![2, 5]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![2, 5, 2]>>(stack_along([x0, x1], axis![2]));
}

#[test]
fn stack_7() {
    let case = Static::load("shape/stack/7");
    let x0: Tensor<i8, shape![6]> = case.tensor(0);
    case.expect::<Tensor<i8, shape![6, 1]>>(stack_along([x0], axis![1]));
}

#[test]
fn concat_2() {
    let case = Static::load("shape/concat/2");
    let x0: Tensor<f32, shape![0, 2]> = case.tensor(0);
    let x1: Tensor<f32, shape![2, 2]> = case.tensor(1);
    let x2: Tensor<f32, shape![1, 2]> = case.tensor(2);
    case.expect::<Tensor<f32, shape![3, 2]>>(concat((x0, x1, x2), axis![0]));
}

#[test]
fn concat_4() {
    let case = Static::load("shape/concat/4");
    let x0: Tensor<bf16, shape![5, 2]> = case.tensor(0);
    let x1: Tensor<bf16, shape![5, 0]> = case.tensor(1);
    case.expect::<Tensor<bf16, shape![5, 2]>>(concat((x0, x1), axis![1]));
}

#[test]
fn concat_6() {
    let case = Static::load("shape/concat/6");
    let x0: Tensor<Complex<f32>, shape![0]> = case.tensor(0);
    let x1: Tensor<Complex<f32>, shape![0]> = case.tensor(1);
    case.expect::<Tensor<Complex<f32>, shape![0]>>(concat((x0, x1), axis![0]));
}

#[test]
fn unstack_1() {
    let case = Static::load("shape/unstack/1");
    let x0: Tensor<f32, shape![2, 1, 3]> = case.tensor(0);
    case.expect::<[Tensor<f32, shape![2, 1]>; 3]>(x0.unstack(axis![2]));
}

#[test]
fn unstack_3() {
    let case = Static::load("shape/unstack/3");
    let x0: Tensor<i32, shape![1, 2, 4]> = case.tensor(0);
    case.expect::<[Tensor<i32, shape![1, 2]>; 4]>(x0.unstack(axis![-1]));
}

#[test]
fn unstack_4() {
    let case = Static::load("shape/unstack/4");
    let x0: Tensor<Complex<f32>, shape![2, 4]> = case.tensor(0);
    case.expect::<[Tensor<Complex<f32>, shape![4]>; 2]>(x0.unstack(axis![-2]));
}

#[test]
fn split_2() {
    let case = Static::load("shape/split/2");
    let x0: Tensor<i32, shape![2, 1, 5]> = case.tensor(0);
    case.expect::<(Tensor<i32, shape![2, 1, 1]>, Tensor<i32, shape![2, 1, 2]>, Tensor<i32, shape![2, 1, 2]>)>(x0.split_sizes(dims![1, 2, 2], axis![2]));
}

#[test]
fn split_5() {
    let case = Static::load("shape/split/5");
    let x0: Tensor<i8, shape![1, 2, 4]> = case.tensor(0);
    case.expect::<[Tensor<i8, shape![1, 2, 2]>; 2]>(x0.split(axis![-1]));
}

#[test]
fn split_7() {
    let case = Static::load("shape/split/7");
    let x0: Tensor<i32, shape![6, 4]> = case.tensor(0);
    case.expect::<[Tensor<i32, shape![2, 4]>; 3]>(x0.split(axis![-2]));
}

#[test]
fn tile_1() {
    let case = Static::load("shape/tile/1");
    let x0: Tensor<i32, shape![8]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![16]>>(x0.tile(dims![2]));
}

#[test]
fn tile_3() {
    let case = Static::load("shape/tile/3");
    let x0: Tensor<f32, shape![4, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4, 2]>>(x0.tile(dims![1, 2]));
}

#[test]
fn tile_5() {
    let case = Static::load("shape/tile/5");
    let x0: Tensor<i32, shape![3, 2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![6, 0]>>(x0.tile(dims![2, 0]));
}

#[test]
fn reverse_1() {
    let case = Static::load("shape/reverse/1");
    let x0: Tensor<i32, shape![2, 5]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 5]>>(x0.reverse(axis![-1, 0]));
}

#[test]
fn reverse_3() {
    let case = Static::load("shape/reverse/3");
    let x0: Tensor<f32, shape![3, 5, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3, 5, 2]>>(x0.reverse(axis![0, -2, -1]));
}

#[test]
fn reverse_5() {
    let case = Static::load("shape/reverse/5");
    let x0: Tensor<i32, shape![3, 2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![3, 2]>>(x0.reverse(axis![]));
}

#[test]
fn pad_2() {
    let case = Static::load("shape/pad/2");
    let x0: Tensor<f32, shape![4, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![6, 5]>>(x0.pad(
        dims![1, 1],
        dims![1, 1],
        PadMode::Constant(Default::default()),
    ));
}

#[test]
fn pad_6() {
    let case = Static::load("shape/pad/6");
    let x0: Tensor<f32, shape![2, 2, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4, 3, 2]>>(x0.pad(
        dims![1, 1, 0],
        dims![1, 0, 0],
        PadMode::Reflect,
    ));
}

#[test]
fn pad_10() {
    let case = Static::load("shape/pad/10");
    let x0: Tensor<i32, shape![4]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![8]>>(x0.pad(dims![2], dims![2], PadMode::Constant(10)));
}

#[test]
fn range_2() {
    let case = Static::load("shape/range/2");
    let x0: Tensor<i32, shape![]> = case.tensor(0);
    let x1: Tensor<i32, shape![]> = case.tensor(1);
    let x2: Tensor<i32, shape![]> = case.tensor(2);
    case.expect::<Tensor<i32, shape![None]>>(Tensor::range_by(x0.item(), x1.item(), x2.item()));
}

#[test]
fn range_5() {
    let case = Static::load("shape/range/5");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    let x1: Tensor<f32, shape![]> = case.tensor(1);
    let x2: Tensor<f32, shape![]> = case.tensor(2);
    case.expect::<Tensor<f32, shape![None]>>(Tensor::range_by(x0.item(), x1.item(), x2.item()));
}

#[test]
fn range_8() {
    let case = Static::load("shape/range/8");
    let x0: Tensor<f64, shape![]> = case.tensor(0);
    let x1: Tensor<f64, shape![]> = case.tensor(1);
    let x2: Tensor<f64, shape![]> = case.tensor(2);
    case.expect::<Tensor<f64, shape![None]>>(Tensor::range_by(x0.item(), x1.item(), x2.item()));
}

#[test]
fn linspace_1() {
    let case = Static::load("shape/linspace/1");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    let x1: Tensor<f32, shape![]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1]>>(Tensor::linspace(x0.item(), x1.item(), Const::<1>));
}

#[test]
fn linspace_2() {
    let case = Static::load("shape/linspace/2");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    let x1: Tensor<f32, shape![]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![17]>>(Tensor::linspace(x0.item(), x1.item(), Const::<17>));
}

#[test]
fn linspace_3() {
    let case = Static::load("shape/linspace/3");
    let x0: Tensor<f64, shape![]> = case.tensor(0);
    let x1: Tensor<f64, shape![]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![4]>>(Tensor::linspace(x0.item(), x1.item(), Const::<4>));
}

#[test]
fn eye_2() {
    let case = Static::load("shape/eye/2");
    case.expect::<Tensor<f32, shape![0, 0]>>(Tensor::eye());
}

#[test]
fn eye_4() {
    let case = Static::load("shape/eye/4");
    case.expect::<Tensor<i32, shape![1, 3]>>(Tensor::eye());
}

#[test]
fn eye_6() {
    let case = Static::load("shape/eye/6");
    case.expect::<Tensor<bool, shape![2, 5]>>(Tensor::eye());
}
