//! Running a graph on new inputs.

use alloc::vec::Vec;

use super::{Fused, Graph, Kind, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::primitive::Op;
use crate::sizes::{check_fit, fits};
use crate::{Call, Value};

impl Graph {
    /// The nodes that are inputs, in order.
    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().take_while(|node| matches!(node.kind, Kind::Input))
    }

    /// How often each node is an operand or an output.
    #[inline]
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = alloc::vec![0; self.nodes.len()];
        self.nodes.iter().flat_map(|node| &node.operands).for_each(|&at| uses[at] += 1);
        self.outputs.iter().for_each(|output| uses[output.node] += 1);
        uses
    }

    /// The outputs for one value for each input. What depends on a tracked value is recorded.
    ///
    /// The last use of a value gets its only owner, so its buffer is overwritten or freed there.
    #[inline]
    pub fn run(&self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        assert_eq!(inputs.len(), self.inputs().count());
        self.inputs().zip(&inputs).try_for_each(|(node, value)| node.admit(value))?;

        let mut held = Held { values: Vec::with_capacity(self.nodes.len()), uses: self.uses() };
        let (mut inputs, mut operands) = (inputs.into_iter(), Vec::new());
        let mut fused = self.fused.iter().peekable();
        while let Some(node) = self.nodes.get(held.values.len()) {
            if let Some(fused) = fused.next_if(|fused| fused.nodes.start == held.values.len())
                && self.run_fused(fused, &mut held)
            {
                continue;
            }
            let mut value = match &node.kind {
                Kind::Input => inputs.next().expect("they were counted"),
                Kind::Constant(value) | Kind::Packed(value, _) => value.clone(),
                Kind::Call(call) => {
                    for &at in &node.operands {
                        let value = held.take(at);
                        // A packed constant is held as its panels, which only a fused kernel reads.
                        operands.push(match self.nodes[at].kind {
                            Kind::Packed(..) => self.nodes[at].constant().expect("it is one")?,
                            _ => value,
                        });
                    }
                    let result = evaluate(call, &mut operands).and_then(|value| {
                        check_fit(call.op.name(), node.ty.axes(), value.sizes()).map(|()| value)
                    });
                    operands.clear();
                    let place =
                        format_args!("run: `{}`, which gives {}", call.op.name(), node.name);
                    result.map_err(|error| error.context(place))?
                }
            };
            value.set_dims(node.ty.declared);
            held.push(value);
        }
        Ok(self.outputs.iter().map(|output| held.take(output.node)).collect())
    }

    /// Whether the kernel stood in for its nodes.
    #[inline]
    fn run_fused(&self, fused: &Fused, held: &mut Held) -> bool {
        let operands = fused.operands.iter().flat_map(|&at| &held.values[at]);
        if operands.clone().any(Value::is_tracked) {
            return false;
        }
        let mut x: Vec<_> = operands.cloned().collect();
        let reads = self.nodes[fused.nodes.clone()].iter().flat_map(|node| &node.operands);
        let reads = reads.filter(|&&at| at < fused.nodes.start);
        reads.clone().for_each(|&at| drop(held.take(at)));
        let Some(result) = (fused.kernel)(&mut x) else {
            reads.for_each(|&at| held.uses[at] += 1);
            fused.operands.iter().zip(x).for_each(|(&at, value)| held.values[at] = Some(value));
            return false;
        };
        held.values.resize(fused.nodes.end - 1, None);
        held.push(result);
        true
    }
}

#[inline]
fn evaluate(call: &Call, x: &mut [Value]) -> Result<Value> {
    match !matches!(call.op, Op::Nested(_)) && x.iter().any(Value::is_tracked) {
        true => call.clone().apply(x),
        false => (call.evaluator)(&call.op, x),
    }
}

/// The value of each node so far, until its last use.
struct Held {
    values: Vec<Option<Value>>,
    uses: Vec<usize>,
}

impl Held {
    #[inline]
    fn push(&mut self, value: Value) {
        self.values.push((self.uses[self.values.len()] > 0).then_some(value));
    }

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
        let kind = match (dtype == ty.dtype, fits(ty.axes(), sizes)) {
            (true, true) => return Ok(()),
            (_, false) => ErrorKind::Shape,
            (false, _) => ErrorKind::DType,
        };
        let message = format_args!("run: the input `{name}` is {ty}, but got {dtype}{sizes:?}");
        Err(Error::message(kind, message))
    }
}
