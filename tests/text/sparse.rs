use tensor_core::ErrorKind;
use tensor_core::prelude::*;

#[test]
fn an_index_out_of_range_names_its_entry() {
    let error = Sparse::new([[0, 0], [1, -1]], [1, 2], dims![2, 3]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Index);
    assert_eq!(
        error.to_string(),
        "Sparse::new: entry 1 has index [1, -1], which is out of range for shape [2, 3]"
    );
    assert!(Sparse::new([[0, 0]], vec![1, 2], dims![2, 3]).is_err());
    assert!(Sparse::from_entries([([0], 1)], [2, 3]).is_err());
}

#[test]
fn to_dense_names_the_entry_that_is_repeated_or_out_of_order() {
    let message = |indices: [[i64; 1]; 3]| {
        Sparse::new(indices, [1; 3], dims![4]).unwrap().try_to_dense_or(0).unwrap_err().to_string()
    };
    assert!(message([[0], [2], [2]]).starts_with("to_dense: entry 2 repeats index [2]"));
    assert!(
        message([[1], [0], [2]]).starts_with("to_dense: entry 1 with index [0] is out of order")
    );
}

#[test]
fn operations_agree_with_dense_ones_on_unsorted_and_repeated_entries() {
    let entries: Vec<([usize; 2], i32)> =
        (0..40).map(|i| ([i * i % 5, i * 3 % 7], i as i32 - 20)).collect();
    let mut dense = Tensor::<i32, shape![5, 7]>::zeros();
    entries.iter().for_each(|&(index, value)| dense[index] += value);
    let x = Sparse::from_entries(entries, dims![5, 7]).unwrap();
    let other = Tensor::from_vec((0..42).collect(), dims![2, 7, 3]).unwrap();

    assert_eq!(x.coalesce().to_dense(), dense);
    assert_eq!(x.transpose().coalesce().to_dense(), dense.transpose());
    assert_eq!((&x * 3 - &x).to_dense(), &dense * 2);
    assert_eq!((3_i32 * &x).coalesce().to_dense(), &dense * 3);
    assert_eq!(&x + &dense, &dense * 2);
    assert_eq!(&x - (&dense * 3).view(), &dense * -2);
    assert_eq!(x.sum(axis![0]), dense.sum(axis![0]));
    assert_eq!(x.sum_sparse(axis![1].keep()).to_dense(), dense.sum(axis![1].keep()));
    assert_eq!(x.sum_sparse(..).to_dense(), dense.sum(..));
    assert_eq!(x.matmul(&other), dense.matmul(&other));
    assert_eq!(x.matmul(other.slice(s![1, :, 2])), dense.matmul(other.slice(s![1, :, 2])));
}

#[test]
fn cost_follows_the_entries_and_not_the_shape() {
    let n = 1 << 40;
    let x = Sparse::from_entries([([n - 1, 0], 2.0), ([0, 5], 1.0)], dims![n, n]).unwrap();
    assert_eq!((&x + x.transpose()).sum_sparse(axis![0]).values(), tensor![3.0, 1.0, 2.0]);
    assert_eq!(x.reorder().try_to_dense_or(0.0).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn half_precision_products_accumulate_in_f32() {
    let ones = Sparse::from_entries((0..4096).map(|_| ([0, 0], f16::ONE)), dims![1, 1]).unwrap();
    assert_eq!(ones.matmul([f16::ONE]), tensor![f16: 4096]);
}

#[test]
fn run_time_sizes_that_differ_are_errors() {
    let x = Sparse::from_dense([[1, 0, 2]]).into_shape::<shape![None, None]>();
    assert_eq!(
        x.try_matmul([1, 2]).unwrap_err().to_string(),
        "matmul: cannot multiply shapes [1, 3] and [2]: the inner sizes 3 and 2 differ"
    );
    assert!(x.try_add(x.transpose()).is_err());
    assert_eq!(
        x.try_sub(tensor![[1]]).unwrap_err().to_string(),
        "sub: the shapes [1, 3] and [1, 1] must be the same, since a sparse tensor never broadcasts"
    );
}

#[test]
fn sums_transposes_and_products_of_many_entries_are_those_of_the_dense_matrices() {
    let rng = &mut Rng::new(5);
    for (rows, columns, one_in) in [(3, 400, 1), (90, 70, 3), (500, 9, 20), (4, 3000, 900)] {
        let [a, b] = [(); 2].map(|()| {
            let values = Tensor::random_uniform(rng, 1..99_i32, dims![rows, columns]);
            values
                * Tensor::random_uniform(rng, 0..one_in, dims![rows, columns])
                    .equal(0)
                    .cast::<i32>()
        });
        let (s, t) = (Sparse::from_dense(&a), Sparse::from_dense(&b));
        let backwards =
            Sparse::new(t.indices().reverse(axis![0]), t.values().reverse(axis![0]), t.dims())
                .unwrap();
        for t in [&t, &backwards] {
            assert_eq!(&s + t, Sparse::from_dense(&a + &b));
            assert_eq!(t.transpose(), Sparse::from_dense(b.transpose()));
            assert_eq!((t.sum(axis![0]), t.sum(axis![1])), (b.sum(axis![0]), b.sum(axis![1])));
            for width in [1, 2, 3, 7, 16, 21] {
                let x = Tensor::random_uniform(rng, -9..9, dims![columns, width]);
                assert_eq!(t.matmul(&x), b.matmul(&x));
            }
        }
    }
}

#[test]
fn a_large_tensor_is_made_dense_and_added_with_its_entries_in_any_order() {
    const SIZES: [usize; 2] = [70, 131];
    let dense = Tensor::random_uniform(&mut Rng::new(1), -9..9, dims![70, 131]);
    let ascending = Vec::from_iter((0..70 * 131).filter(|at| at % 7 == 0 || at % 2048 > 2045));
    let shuffled = Vec::from_iter(ascending.iter().map(|at| at * at % 9001));
    for (places, in_order) in [(ascending, true), (shuffled, false)] {
        let (mut last, mut sums) = (vec![-1; 70 * 131], vec![0; 70 * 131]);
        for (&place, value) in places.iter().zip(1..) {
            (last[place], sums[place]) = (value, sums[place] + value);
        }
        let entries = places.iter().map(|at| [at / SIZES[1], at % SIZES[1]]).zip(1..);
        let x = Sparse::from_entries(entries, dims![70, 131]).unwrap();
        assert_eq!(x.to_dense_unordered(-1).to_vec(), last);
        assert_eq!(x.try_to_dense_or(-1).ok().map(|x| x.to_vec()), in_order.then_some(last));
        assert_eq!((&x + &dense - &dense).to_vec(), sums);
        assert_eq!((&x - &dense + &dense).to_vec(), sums);
    }
}
