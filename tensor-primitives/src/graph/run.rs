//! Running a graph on new inputs.

use alloc::vec::Vec;

use super::{Graph, Kind, Node};
use crate::Value;
use crate::error::{Error, ErrorKind, Result};
use crate::sizes::{check_fit, fits};

impl Graph {
    /// The nodes that are inputs, in order.
    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().take_while(|node| matches!(node.kind, Kind::Input))
    }

    /// The outputs for one value for each input.
    ///
    /// The last use of a value gets its only owner, so its buffer is overwritten or freed there.
    #[inline]
    pub fn run(&self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        assert_eq!(inputs.len(), self.inputs().count());
        self.inputs().zip(&inputs).try_for_each(|(node, value)| node.admit(value))?;

        let mut uses = alloc::vec![0usize; self.nodes.len()];
        let results = self.outputs.iter().map(|output| &output.node);
        self.nodes
            .iter()
            .flat_map(|node| &node.operands)
            .chain(results)
            .for_each(|&at| uses[at] += 1);
        let mut held = Held { values: Vec::with_capacity(uses.len()), uses };

        let (mut inputs, mut operands) = (inputs.into_iter(), Vec::new());
        for node in &self.nodes {
            let mut value = match &node.kind {
                Kind::Input => inputs.next().expect("they were counted"),
                Kind::Constant(value) => value.clone(),
                Kind::Call(call) => {
                    operands.extend(node.operands.iter().map(|&at| held.take(at)));
                    let result = (call.evaluator)(&call.op, &mut operands).and_then(|value| {
                        check_fit(call.op.name(), Some(&node.ty.dims), value.sizes())
                            .map(|()| value)
                    });
                    operands.clear();
                    let place =
                        format_args!("run: `{}`, which gives {}", call.op.name(), node.name);
                    result.map_err(|error| error.context(place))?
                }
            };
            if let Some(own) = value.node_mut() {
                own.dims = node.ty.declared;
            }
            held.values.push((held.uses[held.values.len()] > 0).then_some(value));
        }
        Ok(self.outputs.iter().map(|output| held.take(output.node)).collect())
    }
}

/// The value of each node so far, until its last use.
struct Held {
    values: Vec<Option<Value>>,
    uses: Vec<usize>,
}

impl Held {
    #[inline]
    fn take(&mut self, at: usize) -> Value {
        self.uses[at] -= 1;
        let value =
            if self.uses[at] == 0 { self.values[at].take() } else { self.values[at].clone() };
        value.expect("a value is held until its last use")
    }
}

impl Node {
    /// Checks `value` against the type of this input.
    #[inline]
    fn admit(&self, value: &Value) -> Result<()> {
        let (Self { name, ty, .. }, dtype, sizes) = (self, value.dtype(), value.sizes());
        let kind = match (dtype == ty.dtype, fits(Some(&ty.dims), sizes)) {
            (true, true) => return Ok(()),
            (_, false) => ErrorKind::Shape,
            (false, _) => ErrorKind::DType,
        };
        let message = format_args!("run: the input `{name}` is {ty}, but got {dtype}{sizes:?}");
        Err(Error::message(kind, message))
    }
}
