//! Running a graph on tensors that are given by name.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::Graph;
use crate::any_tensor::AnyTensor;
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::Value;
use crate::primitives::record::Escape;

impl Graph {
    /// The names of the inputs, in order.
    #[inline]
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.0.inputs().map(|node| node.name.as_str())
    }

    /// The names of the outputs, in order.
    #[inline]
    pub fn output_names(&self) -> impl Iterator<Item = &str> {
        self.0.outputs.iter().map(|output| output.name.as_str())
    }

    /// The outputs by name, for one tensor for each input. Open axes may have any size.
    ///
    /// Each buffer is freed or overwritten at its last use, that of an input which you give up too.
    /// One graph can run on many threads at once. For a gradient or a trace to follow, use
    /// [`call`](Self::call).
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let example: Tensor<f32, shape![None, 2]> = tensor![[0.0, 0.0]].into_shape();
    /// let graph = trace(&example, |x| x.matmul([1.0, 10.0]))?;
    ///
    /// let outputs = graph.run([("input", tensor![[1.0, 2.0], [3.0, 4.0]])])?;
    /// assert_eq!(outputs["output"], tensor![21.0, 43.0].into());
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input is missing, repeated, unknown, or not of its traced type. If an operation refuses
    /// its operands, as it would in the function. If the graph holds a `map`, or an operation on a
    /// ragged or sparse tensor, which only the function can repeat.
    pub fn run<N: AsRef<str>, X: Into<AnyTensor>>(
        &self,
        inputs: impl IntoIterator<Item = (N, X)>,
    ) -> Result<BTreeMap<String, AnyTensor>> {
        let named = |(name, x): (N, X)| (String::from(name.as_ref()), x.into().untyped());
        let results = self.0.run(self.in_order(&mut inputs.into_iter().map(named))?)?;
        results.iter().for_each(|result| result.escape(Escape::Untracked));
        self.output_names()
            .zip(&results)
            .map(|(name, value)| Ok((name.into(), AnyTensor::typed(value)?)))
            .collect()
    }

    /// One value for each input.
    #[inline]
    pub(super) fn in_order(
        &self,
        inputs: &mut dyn Iterator<Item = (String, Value)>,
    ) -> Result<Vec<Value>> {
        let mut given: Vec<_> = self.input_names().map(|_| None).collect();
        for (name, value) in inputs {
            let at = self.input_names().position(|own| own == name);
            if given[at.ok_or_else(|| self.refuse(&name, "is unknown"))?].replace(value).is_some() {
                return Err(self.refuse(&name, "is given twice"));
            }
        }
        let given = given.into_iter().zip(self.input_names());
        given.map(|(value, name)| value.ok_or_else(|| self.refuse(name, "is missing"))).collect()
    }

    #[cold]
    #[inline]
    fn refuse(&self, name: &str, why: &str) -> Error {
        let names: Vec<_> = self.input_names().collect();
        Error::message(
            ErrorKind::Value,
            format_args!("run: the input `{name}` {why}; the graph takes {names:?}"),
        )
    }
}
