//! Graphs: what a function computes, as data to run, print, draw or export.
//!
//! [`trace`] runs a function once on example inputs and keeps the operations that lead to its
//! results. Whatever a graph cannot follow is an error, and never a frozen constant.

mod call;
#[cfg(feature = "model")]
pub(crate) mod load;
#[cfg(feature = "onnx")]
mod onnx;
mod run;
mod trace;

use alloc::string::String;
use core::fmt;

pub use call::GraphOutputs;
pub use trace::trace;

/// The operations of a traced function or a trained model, with their weights.
///
/// [`trace`] makes one, as `Graph::load` does with the `model` feature, and [`run`](Self::run) runs it on new inputs. It prints as text, one node a
/// line, and [`to_dot`](Self::to_dot) draws it. With the `onnx` feature, `encode_onnx` and
/// `write_onnx` export it.
#[derive(Clone)]
pub struct Graph(crate::primitives::graph::Graph);

// A graph is never changed, whatever the closures of its operations hold.
impl core::panic::UnwindSafe for Graph {}
impl core::panic::RefUnwindSafe for Graph {}

impl Graph {
    /// The graph in Graphviz's DOT language, with a frame around each fused group.
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let dot = trace(&tensor![1.0, 2.0], |x| x.exp())?.to_dot();
    /// assert!(dot.starts_with("digraph {") && dot.contains("exp(input)"));
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn to_dot(&self) -> String {
        self.0.to_dot()
    }

    /// A line for each input and each output, with its name, element type and shape.
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let graph = trace(&tensor![1.0, 2.0], |x| x.sum(..))?;
    /// assert_eq!(graph.signature(), "input input: float32[2]\noutput output: float32[]\n");
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn signature(&self) -> String {
        self.0.signature()
    }
}

/// One line for each node, and then one for each output.
impl fmt::Display for Graph {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Graph {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
