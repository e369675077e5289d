//! Reading a trained model.

use std::path::Path;
use std::vec::Vec;

use super::Graph;
use super::call::Results;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::Value;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;

impl Graph {
    /// The model in an .onnx or a .tflite file. It runs, prints and exports as a traced graph does.
    ///
    /// ```no_run
    /// use tensor_core::{Graph, prelude::*};
    ///
    /// let graph = Graph::load("resnet18.onnx")?;
    /// let outputs = graph.run([("image", Tensor::<f32, shape![1, 3, 224, 224]>::zeros())])?;
    /// println!("{}", outputs["logits"]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, passes a limit, or has weights outside its folder. If
    /// the model needs operators or element types that this library lacks, one error lists them all.
    #[inline]
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        tensor_core_models::load(path.as_ref()).map(Self)
    }

    /// [`load`](Self::load) for a model in memory, which must hold its own weights.
    ///
    /// ```
    /// # #[cfg(feature = "onnx")] {
    /// use tensor_core::{Graph, prelude::*, trace};
    ///
    /// let bytes = trace(&tensor![0.0, 0.0], |x| x * 2.0)?.encode_onnx()?;
    /// let outputs = Graph::decode(&bytes)?.run([("input", tensor![1.0, 2.0])])?;
    /// assert_eq!(outputs["output"], tensor![2.0, 4.0].into());
    /// # }
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `load`.
    #[inline]
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        tensor_core_models::decode(bytes).map(Self)
    }
}

/// The model in a file, which must have the `signature` that `include_model!` found.
#[inline]
pub fn open(path: &Path, signature: &str) -> Result<Graph> {
    let (graph, path) = (Graph::load(path)?, path.display());
    match graph.signature() {
        own if own == signature => Ok(graph),
        own => {
            let [own, signature] =
                [&own, signature].map(|lines| lines.trim_end().replace('\n', "; "));
            let message = format_args!(
                "{path}: the program was compiled for ({signature}), but the file has ({own})"
            );
            Err(Error::message(ErrorKind::Shape, message))
        }
    }
}

/// An input of a model of `include_model!`.
pub fn argument<T: Element, S: Shape, K: Storage>(x: &TensorBase<T, S, K>) -> Value {
    x.untyped()
}

/// Its outputs for one of those for each input.
#[inline]
pub fn results(graph: &Graph, inputs: Vec<Value>) -> Result<Results<'_>> {
    graph.results(inputs)
}
