use tensor_core::InlineView;
use tensor_core::prelude::*;

#[test]
fn only_inline_operands_give_an_inline_result() {
    let a = inline![[1, 2], [3, 4]];
    let inline: Inline<i32, shape![2, 2]> = a.matmul(a) * 2 + [1, 1];
    let mixed: Tensor<i32, shape![2, 2]> = a + tensor![1, 1];
    let transposed: InlineView<i32, shape![2, 2]> = a.transpose();
    let from_view: Tensor<i32, shape![2, 2]> = transposed + transposed.view();
    assert_eq!(inline.into_array(), [[15, 21], [31, 45]]);
    assert_eq!((mixed, from_view), (tensor![[2, 3], [4, 5]], tensor![[2, 6], [4, 8]]));
}

#[test]
fn a_view_is_covariant_and_outlives_the_view_it_came_from() {
    fn shorten<'short>(view: View<'static, i32, shape![1, 2]>) -> View<'short, i32, shape![2, 1]> {
        let view: View<'short, i32, shape![1, 2]> = view;
        view.transpose()
    }
    assert_eq!(shorten(View::new(&[1, 2], dims![1, 2]).unwrap()), tensor![[1], [2]]);
}

#[test]
fn changing_a_tensor_leaves_its_clones_alone() {
    let original = Tensor::<f32, shape![10, 20]>::ones();
    let (mut added, mut written, mut flipped) =
        (original.clone(), original.clone(), original.transpose());
    added += &original;
    written[[9, 0]] = 5.0;
    flipped.as_mut_slice()[1] = 7.0;
    let negated = -original.clone();
    assert_eq!(
        (added[[9, 19]], written[[9, 0]], flipped[[0, 1]], negated[[0, 0]]),
        (2.0, 5.0, 7.0, -1.0)
    );
    assert_eq!(original.to_vec(), [1.0; 200]);
}

#[test]
fn an_operand_passed_by_value_lends_its_buffer() {
    let address = |x: &Tensor<f32, shape![100]>| x.as_slice().unwrap().as_ptr();
    let (left, right) = (tensor![3.0; 100], tensor![1.0; 100]);
    let lent = address(&right);
    let difference = &left - right;
    assert_eq!((address(&difference), difference[99]), (lent, 2.0));
}

#[test]
fn results_can_be_written_to_the_callers_buffer() {
    let mut buffer = [0; 4];
    inline![[1, 2], [3, 4]].transpose().write_to(&mut buffer).unwrap();
    assert_eq!(buffer, [1, 3, 2, 4]);
    assert!(inline![1, 2].write_to(&mut buffer).is_err());
}

#[test]
fn a_million_elements_need_little_stack() {
    let work = || {
        let x = Tensor::<f32, shape![1024, 1024]>::ones();
        let y = (&x + tensor![[2.0; 1024]; 1024]).transpose();
        (y[[1023, 0]], y.to_vec().len())
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), (3.0, 1 << 20));
}
