//! Support code that the workspace's tests, examples and benchmarks share.

pub mod allocations;
mod arguments;
pub mod digits;

pub use arguments::seed_argument;

/// Runs the Rust code in the README and the manual as doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($(#[$condition:meta])? $name:ident $path:literal,)*) => {$(
            $(#[$condition])?
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages! {
        readme "../../README.md",
        #[cfg(all(feature = "csv", feature = "image"))] datasets "../../docs/datasets.md",
        #[cfg(feature = "safetensors")] distributed "../../docs/distributed.md",
        #[cfg(feature = "model")] embedded "../../docs/embedded.md",
        #[cfg(all(feature = "csv", feature = "image", feature = "npz", feature = "safetensors"))] files "../../docs/files.md",
        from_tensorflow "../../docs/from-tensorflow.md",
        functions "../../docs/functions.md",
        generic_code "../../docs/generic-code.md",
        #[cfg(feature = "onnx")] graphs "../../docs/graphs.md",
        math "../../docs/math.md",
        #[cfg(all(feature = "model", feature = "onnx"))] models "../../docs/models.md",
        shape_errors "../../docs/shape-errors.md",
        strings_ragged_sparse "../../docs/strings-ragged-sparse.md",
        #[cfg(feature = "safetensors")] training "../../docs/training.md",
    }
}
