//! Tensors from and to files and bytes.
//!
//! | format | feature | read | write |
//! |---|---|---|---|
//! | .npy | `npy` | `read_npy` | `write_npy` |
//! | .npz | `npz` | `Archive` | `Bundle` |
//! | safetensors, whole or in shards | `safetensors` | `Archive`, `read_module` | `Bundle`, `write_module` |
//! | PNG, JPEG | `image` | `read_image` | `write_image` |
//! | CSV | `csv` | `read_csv`, `Csv` | |
//! | raw bytes | none | [`RawBytes`] | `to_bytes` |
//!
//! A reader's result type says what is expected: a typed tensor, whose `None` axes take any size, or
//! an `AnyTensor`. A file that does not fit, is broken or is over a limit gives an error with the
//! file, the key and the cause. Writing is atomic: if it fails, the old file is left whole.
//! [`include_tensor!`](crate::include_tensor!) reads a file at compile time.

// The formats share one toolbox, and no single format uses all of it.
#![cfg_attr(
    not(all(feature = "npz", feature = "safetensors", feature = "image", feature = "csv")),
    allow(dead_code)
)]

#[cfg(any(feature = "npz", feature = "safetensors"))]
mod archive;
#[cfg(feature = "__files")]
pub(crate) mod atomic;
#[cfg(any(feature = "npz", feature = "safetensors"))]
mod bundle;
#[cfg(feature = "__files")]
mod convert;
#[cfg(feature = "csv")]
mod csv;
#[cfg(feature = "__files")]
mod elements;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "__files")]
mod input;
#[cfg(feature = "std")]
pub(crate) mod lines;
#[cfg(any(feature = "npz", feature = "safetensors"))]
mod module;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "npz")]
mod npz;
#[cfg(feature = "__files")]
mod options;
pub(crate) mod plain;
#[cfg(feature = "std")]
pub(crate) mod protobuf;
#[cfg(any(feature = "npz", feature = "safetensors"))]
mod pytorch;
mod raw;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(feature = "safetensors")]
mod shards;

#[cfg(feature = "csv")]
pub use self::csv::{Csv, CsvRows, read_csv};
#[cfg(feature = "image")]
pub use self::image::{decode_image, encode_jpeg, encode_png, read_image, write_image};
#[cfg(feature = "onnx")]
pub(crate) use input::io_error;
#[cfg(feature = "safetensors")]
pub use module::write_module;
#[cfg(feature = "npy")]
pub use npy::{decode_npy, encode_npy, read_npy, write_npy};
#[cfg(feature = "__files")]
pub use options::{ReadOptions, Readable};
pub use raw::{ByteOrder, RawBytes};
#[cfg(any(feature = "npz", feature = "safetensors"))]
pub use {archive::Archive, bundle::Bundle, module::read_module};
