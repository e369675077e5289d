//! The corrected twins, compiled and run as modules, which is much quicker than a crate each.

use crate::{files, name};

macro_rules! twins {
    ($($twin:ident)*) => {
        $(mod $twin {
            include!(concat!("fixed/", stringify!($twin), ".rs"));

            pub fn run() {
                main();
            }
        })*

        const TWINS: &[(&str, fn())] = &[$((stringify!($twin), $twin::run)),*];
    };
}

#[test]
fn every_mistake_has_a_twin_that_compiles_and_runs() {
    for case in [files("check", "rs"), files("build", "rs")].concat() {
        let twin = TWINS.iter().find(|(twin, _)| *twin == name(&case));
        twin.unwrap_or_else(|| panic!("{} has no twin listed in twins.rs", case.display())).1();
    }
}

twins! {
    add_assign_that_does_not_broadcast
    add_assign_that_grows
    argmax_of_an_empty_generic_axis
    argmax_over_an_empty_axis
    argmax_over_two_axes
    arithmetic_on_bools
    assert_shape_of_another_shape
    axis_as_a_bare_number
    axis_as_a_bare_number_in_flatten
    axis_as_a_bare_number_in_gather
    axis_out_of_range
    axis_out_of_range_from_the_end
    axis_out_of_range_in_a_function
    axis_out_of_range_in_a_list
    axis_out_of_range_in_cumsum
    axis_out_of_range_in_softmax
    axis_repeated
    batch_of_a_negative_size
    broadcast_in_a_chain
    broadcast_in_a_function
    broadcast_in_a_functions_let
    broadcast_in_a_method
    broadcast_in_dead_work
    broadcast_in_select
    broadcast_last_axis
    broadcast_like_in_generic_code
    broadcast_of_an_inline_and_a_view
    broadcast_to_a_negative_size
    broadcast_to_a_smaller_shape
    broadcast_two_axes
    broadcast_without_keep
    cast_of_strings
    concat_as_another_size
    concat_axis_out_of_range
    concat_of_two_dtypes
    concat_of_two_ranks
    concat_off_the_table
    concat_other_axes_differ
    concatenate_datasets_of_two_dtypes
    conv_as_another_shape
    conv_channels
    conv_filter_larger_than_the_image
    conv_stride_zero
    conv_without_a_batch_axis
    dataset_of_the_slices_of_a_scalar
    dataset_of_unequal_lengths
    depthwise_conv_channels
    division_of_integers
    dtypes_in_a_function
    element_with_too_few_indices
    equality_of_two_shapes
    expand_dims_above_rank_six
    expand_dims_out_of_range
    flatten_as_from_an_axis_out_of_range
    float_indices
    gather_as_another_shape
    generic_shape_in_an_untyped_closure
    gradient_of_a_loss_that_is_not_a_scalar
    inline_from_a_none_axis
    inline_of_run_time_sizes
    inline_with_a_none_axis
    into_shape_that_can_fail
    item_of_several_elements
    labels_that_do_not_match_the_logits
    literal_above_rank_six
    logic_on_numbers
    malformed_assert_close
    malformed_assert_shape
    malformed_axis
    malformed_dim
    malformed_dims
    malformed_function_option
    malformed_function_target
    malformed_include_tensor
    malformed_inline
    malformed_module
    malformed_ragged
    malformed_s
    malformed_shape
    malformed_show_shape
    malformed_structure
    malformed_tensor
    matmul_batch_axes
    matmul_before_a_question_mark
    matmul_by_a_scalar
    matmul_in_a_function
    matmul_inner_sizes
    matmul_inner_sizes_of_batches
    matmul_of_two_dtypes
    matmul_whose_result_is_used_again
    matmul_with_a_vector
    named_dims_mixed_up
    named_square_matrix_transposed
    one_hot_of_a_negative_depth
    operands_of_two_dtypes
    order_of_complex_numbers
    outer_product_of_a_matrix
    pad_as_another_shape
    pad_by_a_negative_amount
    pad_with_too_few_amounts
    permute_by_an_array
    permute_leaves_out_an_axis
    permute_repeats_an_axis
    pool_as_another_shape
    pool_larger_than_the_image
    pool_of_a_matrix
    ragged_literal
    ragged_literal_of_uneven_depth
    readme
    reshape_as_another_count
    reshape_count
    reshape_count_of_an_image
    reshape_from_off_the_table
    reshape_in_generic_code
    reshape_inferred_size_does_not_divide
    reshape_infers_a_generic_size
    reshape_infers_a_size_off_the_table
    reshape_to_a_generic_size
    reshape_to_a_negative_size
    reshape_two_inferred_sizes
    resize_to_no_pixels
    scalar_of_another_dtype
    scalar_of_another_dtype_on_the_left
    shape_above_rank_six
    show_shape
    slice_above_rank_six
    slice_as_another_shape
    slice_by_a_generic_index
    slice_by_a_rust_range
    slice_index_in_generic_code
    slice_index_out_of_range
    slice_index_out_of_range_from_the_end
    slice_step_zero
    slice_with_too_many_indices
    slice_with_two_ellipses
    softmax_of_integers
    split_as_another_shape
    split_sizes_as_other_shapes
    split_sizes_do_not_add_up
    split_sizes_given_a_count
    split_sizes_leave_less_than_nothing
    split_unevenly
    sqrt_of_integers
    squeeze_an_axis_that_is_not_one
    stack_axis_out_of_range
    stack_of_two_shapes
    stretch_bound_missing
    stretch_off_the_table
    targets_that_do_not_match_the_predictions
    tile_a_negative_multiple
    tile_as_another_shape
    tile_off_the_table
    tile_with_too_few_multiples
    try_into_shape_that_always_fails
    unbatch_of_scalars
    unstack_into_too_few
    variable_assigned_another_shape
    wrong_argument_shape
    wrong_return_shape
    wrong_return_shape_in_a_function
}
