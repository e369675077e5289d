use tensor_core::prelude::*;
use tensor_core::{Complex, trace, try_einsum};

use crate::{Batch, message, random, unallocated};

#[test]
fn dims_keep_their_types_in_generic_code() {
    fn scores<T: Float, Rows: Dim, Seq: Dim, const D: usize>(
        q: &Tensor<T, shape![Rows, 2, Seq, D]>,
        k: &Tensor<T, shape![None, 2, Seq, D]>,
    ) -> Tensor<T, shape![Rows, 2, Seq, Seq]> {
        einsum!("bhid,bhjd->bhij", q, &k)
    }
    let (q, k) = (random(1, dims![Batch::new(3), 2, 5, 4]), random(2, dims![Dyn::new(3), 2, 5, 4]));
    assert_eq!(scores(&q, &k), q.matmul(k.matrix_transpose()));
}

#[test]
fn plain_loops_and_matmuls_both_match_other_operations() {
    let (a, b, c) = (random(1, dims![3, 3]), random(2, dims![3, 4]), random(3, dims![4, 3, 3]));
    macro_rules! check {
        ($equation:literal, $($x:ident),* => $expected:expr) => {{
            let expected = $expected;
            assert_close!(einsum!($equation, $($x),*), expected);
            $(let $x = $x.to_inline();)*
            assert_close!(unallocated(|| einsum!($equation, $($x),*)), expected);
        }};
    }
    let eye = Tensor::<f64, shape![3, 3]>::eye();
    check!("ij,jk", a, b => a.matmul(&b));
    check!("ji", b => b.transpose());
    check!("ii", a => (&a * &eye).sum(..));
    check!("kii->ik", c => (&c * &eye).sum(axis![2]).transpose());
    check!("ij,ij->ij", b, b => &b * &b);
    check!("ij,kl->lj", a, b => b.sum(axis![0]).outer(a.sum(axis![0])));
    check!("ij, jk, lk -> li", a, b, b => a.matmul(&b).matmul(b.transpose()).transpose());
    check!("kij,jl->lik", c, b => c.matmul(&b).transpose());
}

#[test]
fn any_number_type_and_empty_axes_contract() {
    assert_eq!(einsum!("i,i", inline![u8: 200, 3], inline![u8: 2, 1]).item(), 147);
    assert_eq!(
        einsum!("i,i", inline![f16: 2048, 1, 1], inline![f16: 1, 1, 1]).item(),
        f16::from_f32(2050.0)
    );
    let i = tensor![Complex<f32>: (0.0, 1.0)];
    assert_eq!(einsum!("i,i", i, i).item(), Complex::new(-1.0, 0.0));
    let none = random(1, dims![2, Batch::new(0)]);
    assert_eq!(einsum!("ij,kj", none, none), tensor![f64: [0, 0], [0, 0]]);
    assert_eq!(einsum!("ij,ik", none, none).shape(), [0, 0]);
}

#[test]
fn an_ellipsis_broadcasts() {
    let (a, b) = (random(1, dims![5, 1, 2, 3]), random(2, dims![4, 3, 2]));
    let operands = [&a.clone().into_shape(), &b.clone().into_shape()];
    assert_close!(einsum("...ij,...jk->...ik", &operands), a.matmul(&b));
    assert_close!(einsum("...ij,...jk", &operands), a.matmul(&b));
    assert_close!(einsum("i...j->j...", &operands[1..]), b.sum(axis![0]).transpose());
}

#[test]
fn a_run_time_mistake_names_its_cause() {
    let x = random(1, dims![2, 3]).into_shape::<AnyShape>();
    for (equation, cause) in [
        ("ij", "one term for each operand"),
        ("ij,k1", "only the letters"),
        ("ij,..j", "only the letters"),
        ("ij,kj->ii", "is repeated"),
        ("ij,kj->z", "belongs to no operand"),
        ("...j,kj->k", "needs a `...`"),
        ("ij,jk", "axis 1 of shape [2, 3] and axis 0 of shape [2, 3] must have one size"),
        ("ij,...jkl->...", "shape [2, 3] does not have 3 axes"),
    ] {
        assert!(message(try_einsum(equation, &[&x, &x])).contains(cause), "{equation}");
    }
    assert!(message(try_einsum::<f64>("", &[])).contains("one term for each operand"));
    assert!(message(try_einsum!("ii", x)).contains("must have one size"));
    let pairs = (axis![0], tensor_core::shape::Axes::new(&[0, 1]));
    assert_eq!(
        message(x.try_tensordot(&x, pairs)),
        "tensordot: cannot pair the axes [0] with the axes [0, 1]"
    );
}

#[test]
fn a_tensordot_pairs_axes_in_their_listed_order() {
    let (a, b) = (random(1, dims![Batch::new(2), 3, 4]), random(2, dims![4, 3, 5]));
    let c: Tensor<f64, shape![Batch, 5]> = a.tensordot(&b, (axis![1, -1], axis![1, 0]));
    assert_close!(c, a.flatten(axis![1]).matmul(b.permute(axis![1, 0, 2]).reshape(dims![12, 5])));
    let x = inline![1, 2];
    assert_eq!(unallocated(|| x.tensordot([1, 10], (axis![], axis![]))), inline![[1, 10], [2, 20]]);
}

#[test]
fn small_operands_have_gradients() {
    let (y, slope) = value_and_grad(&tensor![1.0, 2.0], |x| {
        einsum!("i,ij,j", x, tensor![[1.0, 2.0], [3.0, 4.0]], x)
    });
    assert_eq!((y.item(), slope), (27.0, tensor![12.0, 21.0]));
}

#[test]
fn a_graph_contracts_other_sizes() {
    let w = random(2, dims![3, 2, 2]);
    let model = |x: &Tensor<f64, shape![Batch, 4, 3]>| einsum!("bsi,ijk->bkjs", x, w);
    let graph = trace(&random(1, dims![Batch::new(2), 4, 3]), model).unwrap();
    let x = random(3, dims![Batch::new(5), 4, 3]);
    assert_eq!(graph.run([("input", x.clone())]).unwrap()["output"], model(&x).into());
}
