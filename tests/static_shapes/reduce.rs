//! Written by generate.py.

use super::*;

#[test]
fn reduce_sum_4() {
    let case = Static::load("reduce/reduce_sum/4");
    let x0: Tensor<f64, shape![2, 4, 1, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![4, 1, 3, 1]>>(x0.sum(axis![-5]));
}

#[test]
fn reduce_sum_11() {
    let case = Static::load("reduce/reduce_sum/11");
    let x0: Tensor<f32, shape![2, 2, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![Kept, Kept, Kept]>>(x0.sum(axis![..].keep()));
}

#[test]
fn reduce_sum_19() {
    let case = Static::load("reduce/reduce_sum/19");
    let x0: Tensor<i32, shape![5, 0]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![5]>>(x0.sum(axis![1]));
}

#[test]
fn reduce_mean_4() {
    let case = Static::load("reduce/reduce_mean/4");
    let x0: Tensor<f64, shape![3, 1, 1, 4]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![Kept, Kept, 1, 4]>>(x0.mean(axis![1, -4].keep()));
}

#[test]
fn reduce_mean_11() {
    let case = Static::load("reduce/reduce_mean/11");
    let x0: Tensor<f32, shape![4, 5, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![Kept, Kept, Kept]>>(x0.mean(axis![..].keep()));
}

#[test]
fn reduce_mean_19() {
    let case = Static::load("reduce/reduce_mean/19");
    let x0: Tensor<i8, shape![3]> = case.tensor(0);
    case.expect::<Tensor<i8, shape![]>>(x0.mean(axis![..]));
}

#[test]
fn reduce_prod_4() {
    let case = Static::load("reduce/reduce_prod/4");
    let x0: Tensor<f64, shape![3, 2, 1, 3]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![2, 1, 3]>>(x0.prod(axis![-4]));
}

#[test]
fn reduce_prod_11() {
    let case = Static::load("reduce/reduce_prod/11");
    let x0: Tensor<f32, shape![1, 3, 4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![Kept, Kept, Kept]>>(x0.prod(axis![..].keep()));
}

#[test]
fn reduce_prod_19() {
    let case = Static::load("reduce/reduce_prod/19");
    let x0: Tensor<i32, shape![1, 0]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![1]>>(x0.prod(axis![1]));
}

#[test]
fn reduce_max_4() {
    let case = Static::load("reduce/reduce_max/4");
    let x0: Tensor<f64, shape![3, 5]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![Kept, 5]>>(x0.max(axis![0].keep()));
}

#[test]
fn reduce_max_10() {
    let case = Static::load("reduce/reduce_max/10");
    let x0: Tensor<f32, shape![2, 3, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![Kept, Kept, Kept]>>(x0.max(axis![..].keep()));
}

#[test]
fn reduce_max_17() {
    let case = Static::load("reduce/reduce_max/17");
    let x0: Tensor<f32, shape![4, 4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.max(axis![1]));
}

#[test]
fn reduce_min_4() {
    let case = Static::load("reduce/reduce_min/4");
    let x0: Tensor<f64, shape![2, 2, 2]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![2]>>(x0.min(axis![-2, -3]));
}

#[test]
fn reduce_min_10() {
    let case = Static::load("reduce/reduce_min/10");
    let x0: Tensor<f32, shape![5, 5]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![Kept, Kept]>>(x0.min(axis![..].keep()));
}

#[test]
fn reduce_min_17() {
    let case = Static::load("reduce/reduce_min/17");
    let x0: Tensor<f32, shape![4, 4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.min(axis![1]));
}

#[test]
fn reduce_any_2() {
    let case = Static::load("reduce/reduce_any/2");
    let x0: Tensor<bool, shape![1, 1, 1, 2, 4]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![1, 1, 1, 2, Kept]>>(x0.any(axis![-1].keep()));
}

#[test]
fn reduce_any_6() {
    let case = Static::load("reduce/reduce_any/6");
    let x0: Tensor<bool, shape![5]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![5]>>(x0.any(axis![]));
}

#[test]
fn reduce_any_9() {
    let case = Static::load("reduce/reduce_any/9");
    let x0: Tensor<bool, shape![0, 3]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![3]>>(x0.any(axis![0]));
}

#[test]
fn reduce_all_2() {
    let case = Static::load("reduce/reduce_all/2");
    let x0: Tensor<bool, shape![3, 3]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![Kept, 3]>>(x0.all(axis![-2].keep()));
}

#[test]
fn reduce_all_6() {
    let case = Static::load("reduce/reduce_all/6");
    let x0: Tensor<bool, shape![8]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![8]>>(x0.all(axis![]));
}

#[test]
fn reduce_all_9() {
    let case = Static::load("reduce/reduce_all/9");
    let x0: Tensor<bool, shape![0, 5]> = case.tensor(0);
    case.expect::<Tensor<bool, shape![5]>>(x0.all(axis![0]));
}

#[test]
fn argmax_3() {
    let case = Static::load("reduce/argmax/3");
    let x0: Tensor<f32, shape![4, 2, 1]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![2, 1]>>(x0.argmax(axis![-3]));
}

#[test]
fn argmax_7() {
    let case = Static::load("reduce/argmax/7");
    let x0: Tensor<i64, shape![3, 3, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![3, 3, 1]>>(x0.argmax(axis![2]));
}

#[test]
fn argmax_11() {
    let case = Static::load("reduce/argmax/11");
    let x0: Tensor<f32, shape![3, 3, 3]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![3, 3]>>(x0.argmax(axis![0]));
}

#[test]
fn argmin_3() {
    let case = Static::load("reduce/argmin/3");
    let x0: Tensor<f32, shape![5, 5]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![5]>>(x0.argmin(axis![-1]));
}

#[test]
fn argmin_7() {
    let case = Static::load("reduce/argmin/7");
    let x0: Tensor<i64, shape![2, 3]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![2]>>(x0.argmin(axis![1]));
}

#[test]
fn argmin_11() {
    let case = Static::load("reduce/argmin/11");
    let x0: Tensor<f32, shape![3, 2, 3]> = case.tensor(0);
    case.expect::<Tensor<i64, shape![2, 3]>>(x0.argmin(axis![0]));
}

#[test]
fn cumsum_3() {
    let case = Static::load("reduce/cumsum/3");
    let x0: Tensor<f32, shape![3, 2, 4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3, 2, 4]>>(
        x0.cumsum_with(Scan { exclusive: true, reverse: false }, axis![2]),
    );
}

#[test]
fn cumsum_8() {
    let case = Static::load("reduce/cumsum/8");
    let x0: Tensor<u8, shape![5, 3]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![5, 3]>>(
        x0.cumsum_with(Scan { exclusive: true, reverse: true }, axis![1]),
    );
}

#[test]
fn cumsum_13() {
    let case = Static::load("reduce/cumsum/13");
    let x0: Tensor<f32, shape![2, 4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 4]>>(
        x0.cumsum_with(Scan { exclusive: false, reverse: false }, axis![0]),
    );
}

#[test]
fn top_k_2() {
    let case = Static::load("reduce/top_k/2");
    let x0: Tensor<bf16, shape![2, 5]> = case.tensor(0);
    case.expect::<(Tensor<bf16, shape![2, 1]>, Tensor<i32, shape![2, 1]>)>(x0.top_k(Const::<1>));
}

#[test]
fn top_k_6() {
    let case = Static::load("reduce/top_k/6");
    let x0: Tensor<i32, shape![1, 1, 6]> = case.tensor(0);
    case.expect::<(Tensor<i32, shape![1, 1, 1]>, Tensor<i32, shape![1, 1, 1]>)>(
        x0.top_k(Const::<1>),
    );
}

#[test]
fn top_k_10() {
    let case = Static::load("reduce/top_k/10");
    let x0: Tensor<f32, shape![4, 3]> = case.tensor(0);
    case.expect::<(Tensor<f32, shape![4, 1]>, Tensor<i32, shape![4, 1]>)>(x0.top_k(Const::<1>));
}

#[test]
fn softmax_3() {
    let case = Static::load("reduce/softmax/3");
    let x0: Tensor<f32, shape![5, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 3]>>(x0.softmax(axis![-1]));
}

#[test]
fn softmax_7() {
    let case = Static::load("reduce/softmax/7");
    let x0: Tensor<f32, shape![2, 3, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 3, 2]>>(x0.softmax(axis![-2]));
}

#[test]
fn softmax_11() {
    let case = Static::load("reduce/softmax/11");
    let x0: Tensor<f32, shape![4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.softmax(axis![-1]));
}

#[test]
fn log_softmax_3() {
    let case = Static::load("reduce/log_softmax/3");
    let x0: Tensor<f32, shape![5, 4, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![5, 4, 1]>>(x0.log_softmax(axis![-1]));
}

#[test]
fn log_softmax_7() {
    let case = Static::load("reduce/log_softmax/7");
    let x0: Tensor<f32, shape![3, 3, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![3, 3, 3]>>(x0.log_softmax(axis![-2]));
}

#[test]
fn log_softmax_11() {
    let case = Static::load("reduce/log_softmax/11");
    let x0: Tensor<f32, shape![4]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.log_softmax(axis![-1]));
}
