//! A graph as a function of typed tensors, which gradients and traces follow.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Graph;
use crate::any_tensor::Expected;
use crate::element::{DType, Element};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::primitives::Value;
use crate::primitives::graph::{Kind, Node};
use crate::primitives::sizes::fits;
use crate::shape::{AnyShape, Shape};
use crate::storage::Storage;
use crate::structure::{Path, Structure, Visitor};
use crate::tensor::{Tensor, TensorBase};

/// What [`Graph::call`] can give: a `Tensor`, or a tuple or a `Vec` of them.
#[diagnostic::on_unimplemented(
    message = "a graph cannot return `{Self}`",
    note = "ask for a `Tensor`, or a tuple or a `Vec` of them"
)]
pub trait GraphOutputs: Sized {
    #[doc(hidden)]
    fn take(outputs: &mut Results<'_>) -> Result<Self>;
}

/// The outputs that are left, with their names.
pub struct Results<'a>(alloc::vec::IntoIter<(&'a str, Value)>);

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> GraphOutputs for Tensor<T, S> {
    fn take(outputs: &mut Results<'_>) -> Result<Self> {
        let too_many = || {
            Error::new(ErrorKind::Value, "call", "the graph has fewer outputs than were asked for")
        };
        let (name, value) = outputs.0.next().ok_or_else(too_many)?;
        if value.dtype() != T::DTYPE || !fits(S::DIMS, value.sizes()) {
            let error = Expected::of::<T, S>().mismatch(value.dtype(), value.sizes());
            return Err(error.context(format_args!("call: the output `{name}`")));
        }
        Self::typed("call", &value)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> GraphOutputs for Vec<Tensor<T, S>> {
    fn take(outputs: &mut Results<'_>) -> Result<Self> {
        (0..outputs.0.len()).map(|_| Tensor::take(outputs)).collect()
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: GraphOutputs, $($rest: GraphOutputs),*> GraphOutputs for ($first, $($rest,)*) {
            fn take(outputs: &mut Results<'_>) -> Result<Self> {
                Ok(($first::take(outputs)?, $($rest::take(outputs)?,)*))
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);

/// The tensors of a structure, with their paths.
struct Leaves(Vec<(String, Value)>);

impl Visitor for Leaves {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        self.0.push((path.to_string(), x.untyped()));
    }
}

fn leaves(tensors: &impl Structure) -> Vec<(String, Value)> {
    let mut leaves = Leaves(Vec::new());
    tensors.walk(&Path::ROOT, &mut leaves);
    leaves.0
}

#[inline]
fn is_weight(node: &Node) -> bool {
    let is_constant = matches!(node.kind, Kind::Constant(_) | Kind::Packed(..));
    is_constant && node.is_weight && node.ty.dtype == DType::F32
}

impl Graph {
    /// The first outputs as typed tensors, which a gradient or a trace follows through the graph.
    ///
    /// The inputs are a tensor or a tuple of them in the graph's order, or a struct or a map whose
    /// fields are named as the graph's inputs are.
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let graph = trace(&tensor![0.0, 0.0], |x| x.square().sum(..))?;
    /// let loss = |x: &Tensor<f32, shape![2]>| -> Tensor<f32, shape![]> { graph.call(x).unwrap() };
    /// assert_eq!(value_and_grad(&tensor![1.0, 3.0], loss).1, tensor![2.0, 6.0]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), or if an output is not of the type that was asked for.
    pub fn call<O: GraphOutputs>(&self, inputs: &impl Structure) -> Result<O> {
        O::take(&mut self.results(self.arranged(leaves(inputs))?)?)
    }

    #[inline]
    fn arranged(&self, inputs: Vec<(String, Value)>) -> Result<Vec<Value>> {
        let is_place =
            |path: &str| path.split('.').all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        let mut names = self.input_names();
        let mut named = inputs.into_iter().map(|(path, value)| match is_place(&path) {
            true => (names.next().map_or(path, String::from), value),
            false => (path, value),
        });
        self.in_order(&mut named)
    }

    #[inline]
    pub(super) fn results(&self, inputs: Vec<Value>) -> Result<Results<'_>> {
        let results = self.0.run(inputs)?;
        Ok(Results(self.output_names().zip(results).collect::<Vec<_>>().into_iter()))
    }

    /// The `f32` constants that training may change, by name.
    ///
    /// They are as the graph holds them: the filter of a loaded convolution has its channels last, and
    /// any batch norm after it folded in. Those that a loaded graph holds packed are copied.
    #[must_use]
    #[inline]
    pub fn weights(&self) -> BTreeMap<String, Tensor<f32, AnyShape>> {
        let typed = |node: &Node| {
            let tensor = node.constant()?.and_then(|value| Tensor::typed("weights", &value));
            Some((node.name.clone(), or_panic(tensor)))
        };
        self.0.nodes.iter().filter(|node| is_weight(node)).filter_map(typed).collect()
    }

    /// This graph with some or all of its [`weights`](Self::weights) replaced. A gradient follows
    /// them through [`call`](Self::call).
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let w = tensor![1.0, 1.0];
    /// let graph = trace(&tensor![0.0, 0.0], |x| x.matmul(&w))?;
    /// let (_, gradients) = value_and_grad(&graph.weights(), |weights| -> Tensor<f32, shape![]> {
    ///     graph.with_weights(weights).unwrap().call(&tensor![2.0, 5.0]).unwrap()
    /// });
    /// assert_eq!(gradients["weight0"], tensor![2.0, 5.0]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the graph has no weight of a name, or has it in another shape.
    #[inline]
    pub fn with_weights(&self, weights: &BTreeMap<String, Tensor<f32, AnyShape>>) -> Result<Self> {
        let mut graph = self.0.clone();
        let mut nodes: BTreeMap<_, _> = graph
            .nodes
            .iter_mut()
            .filter(|node| is_weight(node))
            .map(|node| (node.name.clone(), node))
            .collect();
        for (name, tensor) in weights {
            let unknown = || {
                Error::message(
                    ErrorKind::Value,
                    format_args!("with_weights: the graph has no weight `{name}`"),
                )
            };
            let (node, value) = (nodes.get_mut(name).ok_or_else(unknown)?, tensor.untyped());
            if value.sizes() != node.ty.sizes {
                let (ty, sizes) = (&node.ty, value.sizes());
                let message =
                    format_args!("with_weights: `{name}` is {ty}, but got shape {sizes:?}");
                return Err(Error::message(ErrorKind::Shape, message));
            }
            node.kind = Kind::Constant(if value.is_tracked() { value } else { value.compact()? });
        }
        Ok(Self(graph))
    }
}
