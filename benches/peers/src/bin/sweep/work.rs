//! A call that is ready to be timed, and the macros that list such calls.

use std::hint::black_box;

use tensor_core::AnyTensor;
use tensor_core::prelude::*;

use crate::Any;

pub struct Work {
    /// The elements of the result, or their real parts.
    pub result: Vec<f64>,
    pub call: Box<dyn Fn()>,
}

impl Work {
    pub fn new<R>(call: impl Fn() -> R + 'static, elements: impl FnOnce(R) -> Vec<f64>) -> Self {
        Self { result: elements(call()), call: Box::new(move || drop(black_box(call()))) }
    }
}

/// Operand `at`, or nothing if there is none of that type.
pub fn operand<T: Element>(x: &[AnyTensor], at: usize) -> Any<T> {
    let found = x.get(at).and_then(|x| x.clone().try_into_tensor().ok());
    found.unwrap_or_else(|| Tensor::full_of(T::default(), [0]))
}

/// Gives the work of the row called `$name`, or else `$otherwise`. What stands in brackets is done
/// beforehand, and what follows `=>` takes from the result the tensor to compare. Neither is timed.
macro_rules! rows {
    ($name:ident, $otherwise:expr; $($row:ident $([$before:stmt])? = $body:expr $(=> |$result:pat_param| $shown:expr)?;)*) => {
        match $name {
            $(stringify!($row) => {
                $($before)?
                Some(Work::new(move || $body, |result| {
                    $(let $result = result; let result = $shown;)?
                    result.cast().to_vec()
                }))
            })*
            _ => $otherwise,
        }
    };
}

/// The same for methods that take the same arguments.
macro_rules! methods {
    ($name:ident, $x:ident $arguments:tt: $($method:ident)*) => {
        match $name {
            $(stringify!($method) => return Some(Work::new(move || $x.$method $arguments, |result| result.cast().to_vec())),)*
            _ => {}
        }
    };
}

pub(crate) use {methods, rows};
