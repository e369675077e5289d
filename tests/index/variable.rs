use tensor_core::prelude::*;

#[test]
fn clones_share_and_earlier_reads_stay() {
    let v = Variable::new(Tensor::<f32, shape![100]>::ones());
    let (before, other) = (v.read(), v.clone());
    other.assign(&before * 5.0);
    other.assign_sub(2.0);
    assert_eq!((before.sum(..).item(), v.read().sum(..).item()), (100.0, 300.0));
}

#[test]
fn no_update_from_another_thread_is_lost() {
    let count = Variable::new(0);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..1000).for_each(|_| count.assign_add(1)));
        }
    });
    assert_eq!(count.read().item(), 4000);
}

#[test]
fn it_is_an_operand_on_either_side() {
    let v = Variable::new(tensor![2.0, 4.0]);
    assert_eq!(&v * &v + 1.0, tensor![5.0, 17.0]);
    assert_eq!(8.0 / &v - &v, tensor![2.0, -2.0]);
    assert_eq!(tensor![[1.0, 1.0]].matmul(&v), tensor![6.0]);
    assert_eq!(-v, tensor![-2.0, -4.0]);
}

#[test]
fn its_run_time_sizes_never_change() {
    let v = Variable::new(vec![1]);
    let error = v.try_assign([1, 2, 3]).unwrap_err();
    assert_eq!(error.to_string(), "assign: cannot assign shape [3] to a variable of shape [1]");
    assert!(v.try_assign_add([1, 2]).is_err());
    assert_eq!(v.to_string(), "Variable([1], shape=(1,), dtype=int32)");
}
