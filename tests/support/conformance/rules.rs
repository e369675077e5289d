//! Calls that cannot be written, each with the compile-fail test that shows it.

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident $file:literal;)*) => {
        /// A reason for which the compiler refuses a call.
        #[derive(Clone, Copy, Debug)]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            #[allow(dead_code, reason = "only the test reads it")]
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// The name of its file in tests/compile_fail/check, and of the twin in ../fixed.
            pub fn file(self) -> &'static str {
                match self {
                    $(Self::$rule => concat!($file, ".rs"),)*
                }
            }
        }
    };
}

rules! {
    MixedOperands "operands_of_two_dtypes";
    MixedFactors "matmul_of_two_dtypes";
    MixedParts "concat_of_two_dtypes";
    Primitive "cast_of_strings";
    Number "arithmetic_on_bools";
    Real "order_of_complex_numbers";
    Integer "float_indices";
    Fractional "sqrt_of_integers";
    Float "softmax_of_integers";
    Logical "logic_on_numbers";
    NegativeSize "broadcast_to_a_negative_size";
    NegativeMultiple "tile_a_negative_multiple";
    NegativePadding "pad_by_a_negative_amount";
    NegativeDepth "one_hot_of_a_negative_depth";
    NegativeCount "batch_of_a_negative_size";
    MixedDatasets "concatenate_datasets_of_two_dtypes";
    UnevenNesting "ragged_literal_of_uneven_depth";
}
