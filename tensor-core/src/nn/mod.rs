//! Layers, losses, optimisers and a training loop.
//!
//! A model is a struct of layers or tensors with `#[derive(Module)]`, and its forward pass is any
//! function. Train it with [`fit`], or in a loop of your own with
//! [`value_and_grad`](crate::value_and_grad) and [`Optimizer::step`].

mod layers;
mod loss;
mod optimizer;
mod schedule;
mod train;

pub use layers::{Conv2d, Dense, Dropout, Embedding, LayerNorm, Mode};
pub use loss::{
    accuracy, binary_cross_entropy, cross_entropy, mean_squared_error, sparse_cross_entropy,
    try_accuracy, try_binary_cross_entropy, try_cross_entropy, try_mean_squared_error,
    try_sparse_cross_entropy,
};
pub use optimizer::{Adam, AdamW, Optimizer, Sgd, UpdateRule};
pub use schedule::Schedule;
#[cfg(feature = "safetensors")]
pub use train::Checkpoint;
pub use train::{Callback, EarlyStopping, Fit, History, Monitor, Run, fit};
#[cfg(feature = "std")]
pub use train::{Progress, TensorBoard};

pub use crate::ops::cross_entropy::LabelsFor;
