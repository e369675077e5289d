//! Neighbouring crates.

#[cfg(feature = "ndarray")]
mod with_ndarray {
    use ndarray::{Array2, array, s};
    use tensor_core::prelude::*;

    use crate::support::assert_refused;

    #[test]
    fn transposed_reversed_and_broadcast_views_cross_uncopied_both_ways() {
        let (a, row) = (array![[1, 2], [3, 4]], array![5, 6]);
        for (theirs, expected) in [
            (a.view(), tensor![[1, 2], [3, 4]]),
            (a.t(), tensor![[1, 3], [2, 4]]),
            (a.slice(s![..;-1, ..]), tensor![[3, 4], [1, 2]]),
            (row.broadcast((2, 2)).unwrap(), tensor![[5, 6], [5, 6]]),
        ] {
            let ours: View<i32, shape![2, 2]> = theirs.try_into().unwrap();
            assert_eq!(ours, expected);
            assert_eq!((ours.as_ndarray(), ours.as_ndarray().as_ptr()), (theirs, theirs.as_ptr()));
            assert_eq!(ours.to_ndarray(), theirs);
        }
    }

    #[test]
    fn a_view_with_gaps_needs_its_whole_array_or_a_copy() {
        let (a, other) = (array![[1, 2, 3], [4, 5, 6]], array![0]);
        let corners = a.slice(s![.., ..;-2]);
        assert_refused(View::<i32, shape![2, 2]>::try_from(corners), &["gaps"]);
        assert_eq!(Tensor::try_from(corners).ok(), Some(tensor![[3, 1], [6, 4]]));
        let part = View::<i32, shape![2, 2]>::from_ndarray_part(&a, corners).unwrap();
        assert_eq!(
            (part.as_ndarray().as_ptr(), part.to_vec()),
            (corners.as_ptr(), vec![3, 1, 6, 4])
        );
        assert_refused(View::<i32, AnyShape>::from_ndarray_part(&other, corners), &["not inside"]);
    }

    #[test]
    fn an_array_gives_up_its_buffer_if_its_sizes_fit() {
        let a = Array2::from_shape_fn((10, 10), |(i, j)| (10 * i + j) as i32)
            .slice_move(s![2..4, ..;-5]);
        assert_refused(Tensor::<i32, shape![3, 2]>::try_from(a.clone()), &["[3, 2]", "[2, 2]"]);
        let (first, ours) = (a.as_ptr(), a.into_tensor());
        assert_eq!((ours.as_ndarray().as_ptr(), ours.to_vec()), (first, vec![29, 24, 39, 34]));
        assert_eq!(Array2::<i32>::zeros((0, 3)).into_tensor().as_ndarray().shape(), [0, 3]);
    }
}

#[cfg(feature = "nalgebra")]
mod with_nalgebra {
    use nalgebra::{DMatrix, Matrix2x3, Vector2};
    use tensor_core::prelude::*;

    #[test]
    fn static_sizes_stay_static_and_rows_stay_rows() {
        dim!(Axes = 2);
        let matrix = Matrix2x3::new(1, 2, 3, 4, 5, 6);
        assert_eq!(Inline::<i32, shape![2, 3]>::from(matrix), inline![[1, 2, 3], [4, 5, 6]]);
        assert_eq!(inline![[1, 4], [2, 5], [3, 6]].transpose().to_nalgebra(), matrix);
        assert_eq!(Tensor::<i32, shape![2]>::from(matrix.column(1)), tensor![2, 5]);
        let vector: Vector2<i32> = Tensor::<i32, shape![Axes]>::ones().to_nalgebra();
        assert_eq!(vector, Vector2::new(1, 1));
    }

    #[test]
    fn run_time_sizes_become_none() {
        let matrix = DMatrix::from_row_slice(1, 2, &[1, 2]);
        let ours: Tensor<i32, shape![None, None]> = (&matrix).into();
        assert_eq!((ours.to_nalgebra(), ours.shape()), (matrix, &[1, 2][..]));
    }
}

#[cfg(feature = "serde")]
mod with_serde {
    use serde_json::{from_str, from_value, json, to_value};
    use tensor_core::prelude::*;
    use tensor_core::{ByteString, Complex};

    #[test]
    fn a_shape_has_at_most_64_axes() {
        let read = |rank| {
            let fields = json!({"dtype": "int32", "shape": vec![1; rank], "data": [7]});
            from_value::<Tensor<i32, AnyShape>>(fields)
        };
        assert_eq!(read(64).unwrap().rank(), 64);
        assert!(read(65).unwrap_err().to_string().contains("over 64 axes"));
        assert!(to_value(Tensor::from_vec(vec![7], &[1; 65][..]).unwrap()).is_err());
    }

    #[test]
    fn a_tensor_is_its_dtype_shape_and_elements_in_row_major_order() {
        let form = json!({"dtype": "float16", "shape": [2, 2], "data": [1.0, 3.0, 2.0, 4.5]});
        let x = tensor![f16: [1.0, 2.0], [3.0, 4.5]].transpose();
        assert_eq!((to_value(&x).unwrap(), from_value(form.clone()).ok()), (form, Some(x)));

        let strings =
            Tensor::from_vec(vec![ByteString::from("é"), b"\xff".into()], dims![2]).unwrap();
        assert_eq!(to_value(&strings).unwrap()["data"], json!(["é", [255]]));
        assert_eq!(from_value(to_value(&strings).unwrap()).ok(), Some(strings));
        let as_a_list = from_str(r#"["complex64", [1], [[1, 2]]]"#);
        assert_eq!(as_a_list.ok(), Some(inline![Complex<f32>: (1.0, 2.0)]));
    }

    #[test]
    fn what_does_not_fit_the_type_is_an_error() {
        for (form, cause) in [
            (
                json!({"dtype": "int32", "shape": [3], "data": [1, 2, 3]}),
                "[None, 2], but found int32 [3]",
            ),
            (json!({"dtype": "int64", "shape": [1, 2], "data": [1, 2]}), "but found int64"),
            (json!({"dtype": "int32", "shape": [1u64 << 40, 2], "data": [1]}), "but got 1"),
            (json!({"dtype": "int32", "shape": [0, 2]}), "missing field `data`"),
        ] {
            let error = from_value::<Tensor<i32, shape![None, 2]>>(form).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[cfg(all(feature = "approx", feature = "bytemuck", feature = "rand"))]
mod with_small_crates {
    use rand::distr::{Distribution, Uniform};
    use rand::rngs::SmallRng;
    use rand::{Rng as _, SeedableRng};
    use tensor_core::prelude::*;

    #[test]
    fn approx_compares_sizes_and_then_each_element() {
        let x = tensor![1.0, 1000.0];
        approx::assert_abs_diff_eq!(x, inline![1.05, 1000.0], epsilon = 0.1);
        approx::assert_abs_diff_ne!(x, inline![1.0, 1001.0], epsilon = 0.1);
        approx::assert_relative_eq!(x, inline![1.0, 1001.0], max_relative = 0.01);
        approx::assert_ulps_eq!(x, inline![1.0, 1000f32.next_up()]);
        approx::assert_abs_diff_ne!(x, tensor![1.0].into_shape::<shape![None]>());
    }

    #[test]
    fn bytemuck_casts_inlines_as_it_does_arrays() {
        let points = [inline![1.0, 2.0], inline![3.0, 4.0]];
        assert_eq!(bytemuck::cast_slice::<_, f32>(&points), [1.0, 2.0, 3.0, 4.0]);
        let matrix: Inline<f32, shape![2, 2]> = bytemuck::cast(points);
        assert_eq!(matrix, inline![[1.0, 2.0], [3.0, 4.0]]);
    }

    #[test]
    fn rand_fills_a_tensor_in_row_major_order() {
        let dice = Uniform::new(1, 7).unwrap();
        let x = Tensor::random_from(&mut SmallRng::seed_from_u64(3), dice, dims![2, 3]);
        let rolls: Vec<i32> = dice.sample_iter(SmallRng::seed_from_u64(3)).take(6).collect();
        assert_eq!(x.to_vec(), rolls);
    }

    #[test]
    fn our_generator_gives_the_stream_of_rands_xoshiro() {
        let (mut ours, mut theirs) =
            (Rng::new(9), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(9));
        assert_eq!([ours.next_u64(), ours.next_u64()], [theirs.next_u64(), theirs.next_u64()]);
        assert_ne!(Rng::from_seed([0; 32]).next_u64(), 0);
    }
}
