//! Layers, losses, optimisers and a training loop.

mod loss;
mod optimizer;
mod schedule;

pub use loss::{
    accuracy, binary_cross_entropy, cross_entropy, mean_squared_error, sparse_cross_entropy,
    try_accuracy, try_binary_cross_entropy, try_cross_entropy, try_mean_squared_error,
    try_sparse_cross_entropy,
};
pub use optimizer::{Adam, AdamW, Optimizer, Sgd, UpdateRule};
pub use schedule::Schedule;

pub use crate::ops::cross_entropy::LabelsFor;
