//! Running a function under the recorder.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Graph;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::Value;
use crate::primitives::graph::{self, Port, Type};
use crate::primitives::record::{Escape, Purpose, Session};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Mapper, Module, Path, Structure, Visitor, mapped};
use crate::tensor::effects::{Effect, Watch};
use crate::tensor::{Tensor, TensorBase};

/// The graph of what `function` computes from tensors of the types of `inputs`.
///
/// The inputs and the result are each a `Tensor`, or a tuple or other structure of them. Static
/// sizes are fixed in the graph, and `None` and named axes stay open. Any other tensor that the
/// function uses, such as a weight, is copied into the graph.
///
/// ```
/// use tensor_core::{prelude::*, trace};
///
/// dim!(Batch);
/// let w = tensor![[1.0, 0.0, 2.0], [0.0, 1.0, 3.0]];
/// let example = Tensor::<f32, shape![Batch, 2]>::zeros_of(dims![Batch::new(5), 2]);
///
/// let graph = trace(&example, |x| x.matmul(&w).relu())?;
/// assert!(graph.to_string().contains("t1: float32[Batch, 3] = relu(t0)"));
///
/// let error = trace(&example, |x| x / x.len() as f32).unwrap_err();
/// assert!(error.to_string().contains("a run-time size of `input`"));
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If the function reads the elements or an open size of a tensor that depends on the inputs into
/// plain Rust, turns such a tensor into a `View` or an `Inline`, or makes it a constant of another graph. Also if
/// it draws random numbers, as dropout does in training, writes to a `Variable` that it did not
/// make, or returns no tensor.
pub fn trace<I: Module, O: Structure>(inputs: &I, function: impl FnOnce(&I) -> O) -> Result<Graph> {
    let mut tracer =
        Tracer { session: Session::new(Purpose::Trace), inputs: Vec::new(), watch: Watch::new() };
    let inputs = mapped(inputs, &mut tracer);
    let result = tracer.watch.over(|| function(&inputs));
    let mut outputs = Outputs(Vec::new());
    result.walk(&Path::ROOT, &mut outputs);
    tracer.finish(&outputs.0)
}

/// `input` for a lone tensor, `input_1` for a part of a tuple, and a field by its own name.
#[inline]
fn port_name(role: &str, path: &Path<'_>) -> String {
    match path.to_string() {
        path if path.is_empty() => role.into(),
        path if path.starts_with(|first: char| first.is_ascii_digit()) => format!("{role}_{path}"),
        path => path,
    }
}

struct Tracer {
    session: Session,
    inputs: Vec<(String, Value)>,
    watch: Watch,
}

impl Mapper for Tracer {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        let mut copy = x.clone();
        if path.is_repeat() {
            return copy;
        }
        copy.track(&self.session);
        self.inputs.extend(copy.traced().map(|trail| (port_name("input", path), trail.clone())));
        copy
    }
}

impl Tracer {
    #[inline]
    fn finish(self, outputs: &[Port]) -> Result<Graph> {
        match self.escape().or_else(|| self.watch.first().map(explain_effect)) {
            Some(why) => Err(Error::message(ErrorKind::Record, format_args!("trace: {why}"))),
            None if outputs.is_empty() => {
                Err(Error::new(ErrorKind::Record, "trace", "the function returns no tensor"))
            }
            None => graph::Graph::new(&self.session, &self.inputs, outputs).map(Graph),
        }
    }

    /// What left the trace, if anything did.
    #[inline]
    fn escape(&self) -> Option<String> {
        if let Some((escape, culprit)) = self.session.escape().zip(self.session.culprit()) {
            return Some(explain(escape, &self.describe(&culprit)));
        }
        let (value, axis) = self.session.size_read()?;
        let tensor = self.describe(&value);
        Some(format!(
            "the run-time size of axis {axis} of {tensor} was used as a plain number; {KEEP_OPEN}"
        ))
    }

    #[inline]
    fn describe(&self, value: &Value) -> String {
        let (ty, operation) =
            (Type::of(value), value.origin().map_or("", |origin| origin.call().op.name()));
        match self.inputs.iter().find(|(_, input)| input.is(value)) {
            Some((name, _)) => format!("`{name}` ({ty})"),
            None => format!("the result of `{operation}` ({ty})"),
        }
    }
}

const KEEP_OPEN: &str = "a graph keeps a size open only as a dim from `dims()` given to `reshape`, \
    `broadcast_to` or `full_of`, as a `-1`, or through a `_like` operation";

#[inline]
fn explain(escape: Escape, tensor: &str) -> String {
    match escape {
        Escape::Size => format!(
            "a run-time size of {tensor} was read into plain Rust, as by `shape`, `len`, a loop \
             over an axis, `fftshift` or `frame`; {KEEP_OPEN}"
        ),
        Escape::Untracked => format!(
            "{tensor} became a `View`, an `Inline` or another value that a trace cannot follow; \
             keep it a `Tensor`"
        ),
        Escape::Captured => format!("{tensor} became a constant of a second trace's graph"),
        read => format!(
            "the values of {tensor} were read into plain Rust by {}, and a graph would freeze them; \
             compute with tensors, and choose with `select`",
            read.read().unwrap_or_default(),
        ),
    }
}

#[inline]
fn explain_effect(effect: Effect) -> String {
    match effect {
        Effect::Draw(operation) => format!(
            "`{operation}` drew random numbers, and a graph would freeze them; draw them outside \
             and pass them as an input, or give dropout `Mode::inference()`"
        ),
        Effect::Write(operation) => format!(
            "`{operation}` wrote to an outside `Variable`, which a graph would not do again; pass \
             its value as an input, and return the new one"
        ),
    }
}

struct Outputs(Vec<Port>);

impl Visitor for Outputs {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        let ty = Type::new(T::DTYPE, S::DIMS, x.sizes());
        self.0.push(Port { name: port_name("output", path), value: x.untyped(), ty });
    }
}
