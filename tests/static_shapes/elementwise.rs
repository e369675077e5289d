//! Written by generate.py.

use super::*;

#[test]
fn add_5() {
    let case = Static::load("elementwise/add/5");
    let x0: Tensor<i8, shape![1, 3, 1]> = case.tensor(0);
    let x1: Tensor<i8, shape![1, 3, 1, 1, 2]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![1, 3, 1, 3, 2]>>(x0 + x1);
}

#[test]
fn add_14() {
    let case = Static::load("elementwise/add/14");
    let x0: Tensor<f64, shape![7, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![7]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![7, 7]>>(x0 + x1);
}

#[test]
fn subtract_5() {
    let case = Static::load("elementwise/subtract/5");
    let x0: Tensor<i8, shape![1]> = case.tensor(0);
    let x1: Tensor<i8, shape![2, 2]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![2, 2]>>(x0 - x1);
}

#[test]
fn subtract_14() {
    let case = Static::load("elementwise/subtract/14");
    let x0: Tensor<f64, shape![7, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![7]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![7, 7]>>(x0 - x1);
}

#[test]
fn multiply_5() {
    let case = Static::load("elementwise/multiply/5");
    let x0: Tensor<i8, shape![4, 1]> = case.tensor(0);
    let x1: Tensor<i8, shape![4, 1]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![4, 1]>>(x0 * x1);
}

#[test]
fn multiply_14() {
    let case = Static::load("elementwise/multiply/14");
    let x0: Tensor<f64, shape![7, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![7]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![7, 7]>>(x0 * x1);
}

#[test]
fn divide_5() {
    let case = Static::load("elementwise/divide/5");
    let x0: Tensor<i8, shape![6]> = case.tensor(0);
    let x1: Tensor<i8, shape![6]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![6]>>(x0.true_div(x1));
}

#[test]
fn divide_15() {
    let case = Static::load("elementwise/divide/15");
    let x0: Tensor<i8, shape![6]> = case.tensor(0);
    let x1: Tensor<i8, shape![]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![6]>>(x0.true_div(x1));
}

#[test]
fn floordiv_5() {
    let case = Static::load("elementwise/floordiv/5");
    let x0: Tensor<i8, shape![1, 2]> = case.tensor(0);
    let x1: Tensor<i8, shape![1, 4, 1]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![1, 4, 2]>>(x0.floor_div(x1));
}

#[test]
fn floordiv_15() {
    let case = Static::load("elementwise/floordiv/15");
    let x0: Tensor<f64, shape![8]> = case.tensor(0);
    let x1: Tensor<f64, shape![]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![8]>>(x0.floor_div(x1));
}

#[test]
fn floormod_5() {
    let case = Static::load("elementwise/floormod/5");
    let x0: Tensor<i8, shape![1, 2]> = case.tensor(0);
    let x1: Tensor<i8, shape![2, 2]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![2, 2]>>(x0.floor_mod(x1));
}

#[test]
fn floormod_15() {
    let case = Static::load("elementwise/floormod/15");
    let x0: Tensor<f64, shape![8]> = case.tensor(0);
    let x1: Tensor<f64, shape![]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![8]>>(x0.floor_mod(x1));
}

#[test]
fn maximum_4() {
    let case = Static::load("elementwise/maximum/4");
    let x0: Tensor<f64, shape![1, 2, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![2, 1, 1, 2, 1]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![2, 1, 1, 2, 1]>>(x0.maximum(x1));
}

#[test]
fn maximum_10() {
    let case = Static::load("elementwise/maximum/10");
    let x0: Tensor<f32, shape![1]> = case.tensor(0);
    let x1: Tensor<f32, shape![0, 1, 3]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![0, 1, 3]>>(x0.maximum(x1));
}

#[test]
fn minimum_4() {
    let case = Static::load("elementwise/minimum/4");
    let x0: Tensor<f64, shape![1, 4, 1, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![2, 1, 1, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![2, 1, 4, 1, 1]>>(x0.minimum(x1));
}

#[test]
fn minimum_10() {
    let case = Static::load("elementwise/minimum/10");
    let x0: Tensor<f32, shape![1]> = case.tensor(0);
    let x1: Tensor<f32, shape![1, 0, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 0, 1]>>(x0.minimum(x1));
}

#[test]
fn pow_5() {
    let case = Static::load("elementwise/pow/5");
    let x0: Tensor<i8, shape![1]> = case.tensor(0);
    let x1: Tensor<i8, shape![4]> = case.tensor(1);
    case.expect::<Tensor<i8, shape![4]>>(x0.pow(x1));
}

#[test]
fn pow_13() {
    let case = Static::load("elementwise/pow/13");
    let x0: Tensor<f64, shape![9, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![9]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![9, 9]>>(x0.pow(x1));
}

#[test]
fn equal_4() {
    let case = Static::load("elementwise/equal/4");
    let x0: Tensor<f64, shape![1]> = case.tensor(0);
    let x1: Tensor<f64, shape![1, 2, 1, 2, 4]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 2, 1, 2, 4]>>(x0.equal(x1));
}

#[test]
fn equal_10() {
    let case = Static::load("elementwise/equal/10");
    let x0: Tensor<bool, shape![1]> = case.tensor(0);
    let x1: Tensor<bool, shape![5]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5]>>(x0.equal(x1));
}

#[test]
fn not_equal_4() {
    let case = Static::load("elementwise/not_equal/4");
    let x0: Tensor<f64, shape![1, 1, 4, 1, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![4, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 1, 4, 1, 1]>>(x0.not_equal(x1));
}

#[test]
fn not_equal_10() {
    let case = Static::load("elementwise/not_equal/10");
    let x0: Tensor<bool, shape![3, 1]> = case.tensor(0);
    let x1: Tensor<bool, shape![5, 3, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5, 3, 1]>>(x0.not_equal(x1));
}

#[test]
fn less_3() {
    let case = Static::load("elementwise/less/3");
    let x0: Tensor<f32, shape![5]> = case.tensor(0);
    let x1: Tensor<f32, shape![1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5]>>(x0.less(x1));
}

#[test]
fn less_7() {
    let case = Static::load("elementwise/less/7");
    let x0: Tensor<i64, shape![1, 3, 1, 1, 1]> = case.tensor(0);
    let x1: Tensor<i64, shape![1, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 3, 1, 1, 1]>>(x0.less(x1));
}

#[test]
fn less_equal_3() {
    let case = Static::load("elementwise/less_equal/3");
    let x0: Tensor<f32, shape![3, 4]> = case.tensor(0);
    let x1: Tensor<f32, shape![4]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![3, 4]>>(x0.less_equal(x1));
}

#[test]
fn less_equal_7() {
    let case = Static::load("elementwise/less_equal/7");
    let x0: Tensor<i64, shape![1, 4, 4, 1]> = case.tensor(0);
    let x1: Tensor<i64, shape![4, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 4, 4, 1]>>(x0.less_equal(x1));
}

#[test]
fn greater_3() {
    let case = Static::load("elementwise/greater/3");
    let x0: Tensor<f32, shape![5]> = case.tensor(0);
    let x1: Tensor<f32, shape![5]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5]>>(x0.greater(x1));
}

#[test]
fn greater_7() {
    let case = Static::load("elementwise/greater/7");
    let x0: Tensor<i64, shape![1, 5]> = case.tensor(0);
    let x1: Tensor<i64, shape![1, 5]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 5]>>(x0.greater(x1));
}

#[test]
fn greater_equal_3() {
    let case = Static::load("elementwise/greater_equal/3");
    let x0: Tensor<f32, shape![1, 2, 2, 4]> = case.tensor(0);
    let x1: Tensor<f32, shape![1, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 2, 2, 4]>>(x0.greater_equal(x1));
}

#[test]
fn greater_equal_7() {
    let case = Static::load("elementwise/greater_equal/7");
    let x0: Tensor<i64, shape![1, 1]> = case.tensor(0);
    let x1: Tensor<i64, shape![5, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5, 1, 1]>>(x0.greater_equal(x1));
}

#[test]
fn logical_and_1() {
    let case = Static::load("elementwise/logical_and/1");
    let x0: Tensor<bool, shape![5, 2, 1]> = case.tensor(0);
    let x1: Tensor<bool, shape![1, 2, 3]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![5, 2, 3]>>(x0 & x1);
}

#[test]
fn logical_and_2() {
    let case = Static::load("elementwise/logical_and/2");
    let x0: Tensor<bool, shape![130]> = case.tensor(0);
    let x1: Tensor<bool, shape![130]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![130]>>(x0 & x1);
}

#[test]
fn logical_or_1() {
    let case = Static::load("elementwise/logical_or/1");
    let x0: Tensor<bool, shape![1, 1]> = case.tensor(0);
    let x1: Tensor<bool, shape![1, 4]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 4]>>(x0 | x1);
}

#[test]
fn logical_or_2() {
    let case = Static::load("elementwise/logical_or/2");
    let x0: Tensor<bool, shape![130]> = case.tensor(0);
    let x1: Tensor<bool, shape![130]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![130]>>(x0 | x1);
}

#[test]
fn logical_xor_1() {
    let case = Static::load("elementwise/logical_xor/1");
    let x0: Tensor<bool, shape![1, 4, 1]> = case.tensor(0);
    let x1: Tensor<bool, shape![1, 1, 1, 4, 2]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![1, 1, 1, 4, 2]>>(x0 ^ x1);
}

#[test]
fn logical_xor_2() {
    let case = Static::load("elementwise/logical_xor/2");
    let x0: Tensor<bool, shape![33]> = case.tensor(0);
    let x1: Tensor<bool, shape![33]> = case.tensor(1);
    case.expect::<Tensor<bool, shape![33]>>(x0 ^ x1);
}

#[test]
fn logical_not_1() {
    let case = Static::load("elementwise/logical_not/1");
    let x0: Tensor<bool, shape![9]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![9]>>(!x0);
}

#[test]
fn square_5() {
    let case = Static::load("elementwise/square/5");
    let x0: Tensor<f16, shape![7]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![7]>>(x0.square());
}

#[test]
fn square_13() {
    let case = Static::load("elementwise/square/13");
    let x0: Tensor<Complex<f32>, shape![]> = case.tensor(0);
    case.expect::<Tensor<Complex<f32>, shape![]>>(x0.square());
}

#[test]
fn negative_4() {
    let case = Static::load("elementwise/negative/4");
    let x0: Tensor<f16, shape![1, 3, 1, 3]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![1, 3, 1, 3]>>(-x0);
}

#[test]
fn negative_11() {
    let case = Static::load("elementwise/negative/11");
    let x0: Tensor<Complex<f32>, shape![9]> = case.tensor(0);
    case.expect::<Tensor<Complex<f32>, shape![9]>>(-x0);
}

#[test]
fn abs_4() {
    let case = Static::load("elementwise/abs/4");
    let x0: Tensor<f16, shape![2, 2, 2, 2, 1]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![2, 2, 2, 2, 1]>>(x0.abs());
}

#[test]
fn abs_11() {
    let case = Static::load("elementwise/abs/11");
    let x0: Tensor<Complex<f32>, shape![1, 2, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 2, 3]>>(x0.abs());
}

#[test]
fn sign_3() {
    let case = Static::load("elementwise/sign/3");
    let x0: Tensor<f32, shape![3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3]>>(x0.sign());
}

#[test]
fn sign_9() {
    let case = Static::load("elementwise/sign/9");
    let x0: Tensor<f32, shape![67]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![67]>>(x0.sign());
}

#[test]
fn sqrt_3() {
    let case = Static::load("elementwise/sqrt/3");
    let x0: Tensor<f32, shape![1, 5, 1, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 5, 1, 2]>>(x0.sqrt());
}

#[test]
fn sqrt_7() {
    let case = Static::load("elementwise/sqrt/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.sqrt());
}

#[test]
fn rsqrt_3() {
    let case = Static::load("elementwise/rsqrt/3");
    let x0: Tensor<f32, shape![3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3]>>(x0.rsqrt());
}

#[test]
fn rsqrt_7() {
    let case = Static::load("elementwise/rsqrt/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.rsqrt());
}

#[test]
fn exp_3() {
    let case = Static::load("elementwise/exp/3");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![]>>(x0.exp());
}

#[test]
fn exp_8() {
    let case = Static::load("elementwise/exp/8");
    let x0: Tensor<f64, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![9]>>(x0.exp());
}

#[test]
fn log_3() {
    let case = Static::load("elementwise/log/3");
    let x0: Tensor<f32, shape![1, 5, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 5, 3]>>(x0.ln());
}

#[test]
fn log_7() {
    let case = Static::load("elementwise/log/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.ln());
}

#[test]
fn log1p_3() {
    let case = Static::load("elementwise/log1p/3");
    let x0: Tensor<f32, shape![3, 1, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3, 1, 1]>>(x0.ln_1p());
}

#[test]
fn log1p_7() {
    let case = Static::load("elementwise/log1p/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.ln_1p());
}

#[test]
fn sin_3() {
    let case = Static::load("elementwise/sin/3");
    let x0: Tensor<f32, shape![1, 3, 2, 1, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 3, 2, 1, 2]>>(x0.sin());
}

#[test]
fn sin_7() {
    let case = Static::load("elementwise/sin/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.sin());
}

#[test]
fn cos_3() {
    let case = Static::load("elementwise/cos/3");
    let x0: Tensor<f32, shape![2, 3, 1, 2, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 3, 1, 2, 1]>>(x0.cos());
}

#[test]
fn cos_7() {
    let case = Static::load("elementwise/cos/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.cos());
}

#[test]
fn tanh_3() {
    let case = Static::load("elementwise/tanh/3");
    let x0: Tensor<f32, shape![5, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 3]>>(x0.tanh());
}

#[test]
fn tanh_7() {
    let case = Static::load("elementwise/tanh/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.tanh());
}

#[test]
fn sigmoid_3() {
    let case = Static::load("elementwise/sigmoid/3");
    let x0: Tensor<f32, shape![5]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5]>>(x0.sigmoid());
}

#[test]
fn sigmoid_7() {
    let case = Static::load("elementwise/sigmoid/7");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.sigmoid());
}

#[test]
fn erf_2() {
    let case = Static::load("elementwise/erf/2");
    let x0: Tensor<bf16, shape![4, 3]> = case.tensor(0);
    case.expect::<Tensor<bf16, shape![4, 3]>>(x0.erf());
}

#[test]
fn erf_6() {
    let case = Static::load("elementwise/erf/6");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.erf());
}

#[test]
fn gelu_4() {
    let case = Static::load("elementwise/gelu/4");
    let x0: Tensor<f64, shape![]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![]>>(x0.gelu());
}

#[test]
fn gelu_10() {
    let case = Static::load("elementwise/gelu/10");
    let x0: Tensor<f32, shape![1, 3, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 3, 2]>>(x0.gelu_tanh());
}

#[test]
fn floor_2() {
    let case = Static::load("elementwise/floor/2");
    let x0: Tensor<bf16, shape![1, 1, 4, 1, 2]> = case.tensor(0);
    case.expect::<Tensor<bf16, shape![1, 1, 4, 1, 2]>>(x0.floor());
}

#[test]
fn floor_6() {
    let case = Static::load("elementwise/floor/6");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.floor());
}

#[test]
fn ceil_2() {
    let case = Static::load("elementwise/ceil/2");
    let x0: Tensor<bf16, shape![1, 4, 2]> = case.tensor(0);
    case.expect::<Tensor<bf16, shape![1, 4, 2]>>(x0.ceil());
}

#[test]
fn ceil_6() {
    let case = Static::load("elementwise/ceil/6");
    let x0: Tensor<f32, shape![9]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![9]>>(x0.ceil());
}

#[test]
fn relu_3() {
    let case = Static::load("elementwise/relu/3");
    let x0: Tensor<f32, shape![]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![]>>(x0.relu());
}

#[test]
fn relu_9() {
    let case = Static::load("elementwise/relu/9");
    let x0: Tensor<f32, shape![17]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![17]>>(x0.relu());
}

#[test]
fn round_4() {
    let case = Static::load("elementwise/round/4");
    let x0: Tensor<f64, shape![3, 3]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![3, 3]>>(x0.round());
}

#[test]
fn round_10() {
    let case = Static::load("elementwise/round/10");
    let x0: Tensor<f16, shape![11]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![11]>>(x0.round());
}

#[test]
fn where_4() {
    let case = Static::load("elementwise/where/4");
    let x0: Tensor<bool, shape![7]> = case.tensor(0);
    let x1: Tensor<f64, shape![1]> = case.tensor(1);
    let x2: Tensor<f64, shape![7]> = case.tensor(2);
    case.expect::<Tensor<f64, shape![7]>>(x0.select(x1, x2));
}

#[test]
fn where_11() {
    let case = Static::load("elementwise/where/11");
    let x0: Tensor<bool, shape![6]> = case.tensor(0);
    let x1: Tensor<ByteString, shape![6]> = case.tensor(1);
    let x2: Tensor<ByteString, shape![6]> = case.tensor(2);
    case.expect::<Tensor<ByteString, shape![6]>>(x0.select(x1, x2));
}

#[test]
fn clip_by_value_3() {
    let case = Static::load("elementwise/clip_by_value/3");
    let x0: Tensor<f32, shape![5, 4, 1]> = case.tensor(0);
    let x1: Tensor<f32, shape![1]> = case.tensor(1);
    let x2: Tensor<f32, shape![]> = case.tensor(2);
    case.expect::<Tensor<f32, shape![5, 4, 1]>>(x0.clip(x1, x2));
}

#[test]
fn clip_by_value_7() {
    let case = Static::load("elementwise/clip_by_value/7");
    let x0: Tensor<i64, shape![4, 5]> = case.tensor(0);
    let x1: Tensor<i64, shape![]> = case.tensor(1);
    let x2: Tensor<i64, shape![]> = case.tensor(2);
    case.expect::<Tensor<i64, shape![4, 5]>>(x0.clip(x1, x2));
}
