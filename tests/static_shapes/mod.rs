//! Corpus cases with static shapes. Each test names its result's type, so a wrong one does not compile.
//!
//! generate.py writes the other files here. Values come from the corpus when the tests run.

mod cast;
mod elementwise;
mod index;
mod linalg;
mod nn;
mod print;
mod ragged;
mod reduce;
mod shape;
mod sparse;
mod strings;

use tensor_core::prelude::*;
use tensor_core::{ByteString, Complex, PadMode, RaggedShape, SAME, Scan, VALID, stack_along};

use crate::conformance::case::Case;
use crate::conformance::check_results;
use crate::conformance::value::{Recorded, Value};

struct Static(Case);

impl Static {
    fn load(id: &str) -> Self {
        let family = id.split('/').next().unwrap();
        let path = format!("{}/data/conformance/{family}.jsonl", crate::TESTS);
        let (text, key) = (std::fs::read_to_string(path).unwrap(), format!(r#""id":"{id}""#));
        Self(Case::read(text.lines().find(|line| line.contains(&key)).unwrap()).unwrap())
    }

    fn tensor<T: Element, S: Shape>(&self, position: usize) -> Tensor<T, S> {
        self.0.dense(position).unwrap().typed().unwrap().try_into_shape().unwrap()
    }

    fn ragged<T: Element, S: RaggedShape>(&self, position: usize) -> Ragged<T, S> {
        self.0.inputs[position].ragged().ok().unwrap().try_into_shape().unwrap()
    }

    fn sparse<T: Element, S: Shape>(&self, position: usize) -> Sparse<T, S> {
        self.0.inputs[position].sparse().ok().unwrap().try_into_shape().unwrap()
    }

    #[track_caller]
    fn expect<R: Results>(&self, results: R) {
        assert_eq!(check_results(&self.0, &results.values()), Ok(()));
    }
}

trait Results {
    fn values(self) -> Vec<Value>;
}

macro_rules! results {
    ($([$($generics:tt)*] $results:ty => |$this:ident| $values:expr;)*) => {$(
        impl<$($generics)*> Results for $results {
            fn values($this) -> Vec<Value> {
                $values
            }
        }
    )*};
}

results! {
    [T: Recorded, S: Shape] Tensor<T, S> => |self| vec![self.into()];
    [T: Recorded, S: RaggedShape] Ragged<T, S> => |self| vec![self.into_shape::<AnyShape>().into()];
    [T: Recorded, S: Shape] Sparse<T, S> => |self| vec![self.into_shape::<AnyShape>().into()];
    [] String => |self| vec![Value::Text(self)];
    [R: Results, const N: usize] [R; N] => |self| self.into_iter().flat_map(R::values).collect();
    [A: Results, B: Results] (A, B) => |self| [self.0.values(), self.1.values()].concat();
    [A: Results, B: Results, C: Results] (A, B, C) => |self| ((self.0, self.1), self.2).values();
}
