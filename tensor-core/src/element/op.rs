//! The names of operations, as types for an error to print.
//!
//! rustc leaves out a type's path only if the type is public, so this module is.
#![allow(non_camel_case_types, missing_docs)]

macro_rules! names {
    ($($name:ident)*) => {
        $(pub enum $name {})*
    };
}

macro_rules! rows {
    ($($(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        names!($($($method)+)*);
    };
}

tensor_core_tables::unary_table!(rows);
tensor_core_tables::binary_table!(rows);

names!(attention mixed_matmul scale_columns scale_rows);

names! {
    cholesky_solve cross eigh eigvals eigvalsh expm lstsq lu matrix_norm matrix_power matrix_rank pinv qr
    slogdet svd svdvals triangular_solve vecdot
}

names! {
    all any argmax argmin argsort avg_pool2d binary_cross_entropy cast cholesky clip conv2d cross_entropy
    cumsum depthwise_conv2d dequantize determinant gather inverse layer_norm log_softmax logsumexp matmul max
    max_pool2d mean mean_squared_error min norm one_hot outer prod quantize resize softmax solve sort
    sparse_cross_entropy sparse_softmax_cross_entropy sum top_k variance
}

names! {
    bincount count_nonzero cumprod diff gather_nd histogram is_in median quantile scatter_nd_add
    p_norm repeat_each scatter_nd_update searchsorted segment_sum std take_along_axis trace
}
names!(conv1d conv2d_transpose einsum ihfft rfft rfftn stft tensordot);
