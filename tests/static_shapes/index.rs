//! Written by generate.py.

use super::*;

#[test]
fn strided_slice_5() {
    let case = Static::load("index/strided_slice/5");
    let x0: Tensor<f64, shape![4]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![1]>>(x0.slice(s![2::2]));
}

#[test]
fn strided_slice_14() {
    let case = Static::load("index/strided_slice/14");
    let x0: Tensor<i32, shape![4]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![4, 1]>>(x0.slice(s![::-1, None]));
}

#[test]
fn strided_slice_23() {
    let case = Static::load("index/strided_slice/23");
    let x0: Tensor<ByteString, shape![3, 1, 3, 2]> = case.tensor(0);
    case.expect::<Tensor<ByteString, shape![3, 1, 3, 1]>>(x0.slice(s![::1, ::-1, :, 1:]));
}

#[test]
fn strided_slice_32() {
    let case = Static::load("index/strided_slice/32");
    let x0: Tensor<i32, shape![3, 1]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![1, 1]>>(x0.slice(s![0, 0:, None]));
}

#[test]
fn strided_slice_42() {
    let case = Static::load("index/strided_slice/42");
    let x0: Tensor<i64, shape![4, 2, 1, 4, 1]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![0, 1, 1]>>(x0.slice(s![4::1, -2, 0, -2:0:-2, ::-1]));
}

#[test]
fn strided_slice_51() {
    let case = Static::load("index/strided_slice/51");
    let x0: Tensor<i32, shape![7]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![]>>(x0.slice(s![3]));
}

#[test]
fn strided_slice_60() {
    let case = Static::load("index/strided_slice/60");
    let x0: Tensor<i32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![3]>>(x0.slice(s![6:3:-1]));
}

#[test]
fn strided_slice_69() {
    let case = Static::load("index/strided_slice/69");
    let x0: Tensor<i32, shape![3, 2, 3]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![3, 2, 3, 1]>>(x0.slice(s![..., None]));
}

#[test]
fn gather_2() {
    let case = Static::load("index/gather/2");
    let x0: Tensor<i32, shape![1, 5]> = case.tensor(0);
    let x1: Tensor<i64, shape![]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![1]>>(x0.gather(x1, axis![-1]));
}

#[test]
fn gather_4() {
    let case = Static::load("index/gather/4");
    let x0: Tensor<f32, shape![7]> = case.tensor(0);
    let x1: Tensor<i64, shape![2, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![2, 1]>>(x0.gather(x1, axis![-1]));
}

#[test]
fn gather_6() {
    let case = Static::load("index/gather/6");
    let x0: Tensor<f32, shape![4]> = case.tensor(0);
    let x1: Tensor<i64, shape![3]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![3]>>(x0.gather(x1, axis![0]));
}

#[test]
fn gather_8() {
    let case = Static::load("index/gather/8");
    let x0: Tensor<ByteString, shape![3, 2, 3]> = case.tensor(0);
    let x1: Tensor<i64, shape![1, 1]> = case.tensor(1);
    case.expect::<Tensor<ByteString, shape![3, 1, 1, 3]>>(x0.gather(x1, axis![1]));
}

#[test]
fn gather_10() {
    let case = Static::load("index/gather/10");
    let x0: Tensor<i32, shape![1, 4]> = case.tensor(0);
    let x1: Tensor<i64, shape![]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![1]>>(x0.gather(x1, axis![-1]));
}

#[test]
fn gather_12() {
    let case = Static::load("index/gather/12");
    let x0: Tensor<f32, shape![1, 2, 3]> = case.tensor(0);
    let x1: Tensor<i64, shape![]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 2]>>(x0.gather(x1, axis![2]));
}

#[test]
fn gather_14() {
    let case = Static::load("index/gather/14");
    let x0: Tensor<f32, shape![4, 4]> = case.tensor(0);
    let x1: Tensor<i32, shape![5]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![5, 4]>>(x0.gather(x1, axis![0]));
}

#[test]
fn gather_16() {
    let case = Static::load("index/gather/16");
    let x0: Tensor<f32, shape![2, 4, 4]> = case.tensor(0);
    let x1: Tensor<i32, shape![2, 2]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![2, 2, 4]>>(x0.gather_batched(x1, Const::<1>, axis![1]));
}

#[test]
fn one_hot_1() {
    let case = Static::load("index/one_hot/1");
    let x0: Tensor<i32, shape![]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2]>>(x0.one_hot_with(Const::<2>, 1_f32, 0_f32, axis![-1]));
}

#[test]
fn one_hot_2() {
    let case = Static::load("index/one_hot/2");
    let x0: Tensor<i64, shape![]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2]>>(x0.one_hot_with(Const::<2>, 1_i32, 0_i32, axis![0]));
}

#[test]
fn one_hot_3() {
    let case = Static::load("index/one_hot/3");
    let x0: Tensor<i32, shape![3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3, 5]>>(x0.one_hot_with(Const::<5>, 1_f32, 0_f32, axis![-1]));
}

#[test]
fn one_hot_4() {
    let case = Static::load("index/one_hot/4");
    let x0: Tensor<i64, shape![2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![5, 2]>>(x0.one_hot_with(Const::<5>, 1_i32, 0_i32, axis![0]));
}

#[test]
fn one_hot_6() {
    let case = Static::load("index/one_hot/6");
    let x0: Tensor<i64, shape![2, 3]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 4, 3]>>(x0.one_hot_with(
        Const::<4>,
        1_i32,
        0_i32,
        axis![1],
    ));
}

#[test]
fn one_hot_7() {
    let case = Static::load("index/one_hot/7");
    let x0: Tensor<i32, shape![5]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 4]>>(x0.one_hot_with(Const::<4>, 1_f32, 0_f32, axis![-1]));
}

#[test]
fn one_hot_8() {
    let case = Static::load("index/one_hot/8");
    let x0: Tensor<i32, shape![5]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 4]>>(x0.one_hot_with(Const::<4>, 0.75, -0.25, axis![-1]));
}

#[test]
fn one_hot_9() {
    let case = Static::load("index/one_hot/9");
    let x0: Tensor<i32, shape![5]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 0]>>(x0.one_hot_with(Const::<0>, 1_f32, 0_f32, axis![-1]));
}

#[test]
fn boolean_mask_1() {
    let case = Static::load("index/boolean_mask/1");
    let x0: Tensor<i32, shape![5, 2]> = case.tensor(0);
    let x1: Tensor<bool, shape![2]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![5, None]>>(x0.boolean_mask(x1, axis![1]));
}

#[test]
fn boolean_mask_2() {
    let case = Static::load("index/boolean_mask/2");
    let x0: Tensor<i32, shape![4, 5]> = case.tensor(0);
    let x1: Tensor<bool, shape![5]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![4, None]>>(x0.boolean_mask(x1, axis![1]));
}

#[test]
fn boolean_mask_3() {
    let case = Static::load("index/boolean_mask/3");
    let x0: Tensor<f32, shape![5, 1, 1, 3]> = case.tensor(0);
    let x1: Tensor<bool, shape![1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![5, 1, None, 3]>>(x0.boolean_mask(x1, axis![2]));
}

#[test]
fn boolean_mask_4() {
    let case = Static::load("index/boolean_mask/4");
    let x0: Tensor<i32, shape![4, 1, 5]> = case.tensor(0);
    let x1: Tensor<bool, shape![5]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![4, 1, None]>>(x0.boolean_mask(x1, axis![2]));
}

#[test]
fn boolean_mask_6() {
    let case = Static::load("index/boolean_mask/6");
    let x0: Tensor<i32, shape![2, 2, 4]> = case.tensor(0);
    let x1: Tensor<bool, shape![2]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![None, 2, 4]>>(x0.boolean_mask(x1, axis![0]));
}

#[test]
fn boolean_mask_7() {
    let case = Static::load("index/boolean_mask/7");
    let x0: Tensor<i32, shape![4]> = case.tensor(0);
    let x1: Tensor<bool, shape![4]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![None]>>(x0.boolean_mask(x1, axis![0]));
}

#[test]
fn boolean_mask_8() {
    let case = Static::load("index/boolean_mask/8");
    let x0: Tensor<bool, shape![7]> = case.tensor(0);
    let x1: Tensor<bool, shape![7]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![None]>>(x0.boolean_mask(x1, axis![0]));
}

#[test]
fn boolean_mask_9() {
    let case = Static::load("index/boolean_mask/9");
    let x0: Tensor<f32, shape![4, 4]> = case.tensor(0);
    let x1: Tensor<bool, shape![4]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![None, 4]>>(x0.boolean_mask(x1, axis![0]));
}
