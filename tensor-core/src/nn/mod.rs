//! Layers, losses, optimisers and a training loop.
//!
//! A model is a struct of layers or tensors with `#[derive(Module)]`, and its forward pass is any
//! function. Train it with [`fit`], or in a loop of your own with
//! [`value_and_grad`](crate::value_and_grad) and [`Optimizer::step`].

mod group;
mod layers;
pub(crate) mod loss;
mod loss_sum;
mod metrics;
mod mode;
mod optimizer;
mod sampling;
mod schedule;
mod train;
mod weighted;

pub use group::{Collective, Group, TransportError};
pub use layers::{
    AttentionMask, BatchNorm, Conv1d, Conv2d, Conv2dTranspose, Dense, Dropout, Embedding, Features,
    Gru, LayerBias, LayerNorm, Linear, Lstm, MultiHeadAttention, NoBias, RmsNorm,
};
pub use loss::{
    accuracy, binary_cross_entropy, cross_entropy, mean_squared_error, sparse_cross_entropy,
    try_accuracy, try_binary_cross_entropy, try_cross_entropy, try_mean_squared_error,
    try_sparse_cross_entropy,
};
pub use loss_sum::{BatchLoss, Losses};
pub use metrics::{
    Confusion, Measure, Tally, binary_accuracy, confusion_matrix, precision, recall,
    root_mean_squared_error, top_k_accuracy, try_binary_accuracy, try_confusion_matrix,
    try_precision, try_recall, try_root_mean_squared_error, try_top_k_accuracy,
};
pub use mode::Mode;
pub use optimizer::{Adam, AdamW, Custom, Optimizer, Rule, Sgd, Step, UpdateRule};
pub use sampling::Sampler;
pub use schedule::Schedule;
#[cfg(feature = "safetensors")]
pub use train::Checkpoint;
pub use train::{
    Callback, EarlyStopping, Evaluate, Fit, History, Monitor, Run, Scores, evaluate, fit, predict,
};
#[cfg(feature = "std")]
pub use train::{Progress, TensorBoard};
pub use weighted::{Mean, Weighted, masked_mean, try_masked_mean};

pub use crate::ops::cross_entropy::LabelsFor;
pub use crate::structure::state::{Frozen, State};
