//! Datasets.

mod batches;
mod chains;
mod elements;
mod files;
mod splits;
mod steps;
mod threads;
mod typed;

use tensor_core::Dataset;

/// The elements of epoch 0, none of which may be an error.
fn all<E>(dataset: &Dataset<E>) -> Vec<E> {
    dataset.epoch(0).map(Result::unwrap).collect()
}

/// The items of epoch 0, with each error as its message.
fn items<E>(dataset: &Dataset<E>) -> Vec<Result<E, String>> {
    dataset.epoch(0).map(|item| item.map_err(|error| error.to_string())).collect()
}

/// The message of a dataset whose only item is an error.
fn refusal<E>(dataset: &Dataset<E>) -> String {
    let [Err(message)] = &items(dataset)[..] else { panic!("expected one error and no more") };
    message.clone()
}
