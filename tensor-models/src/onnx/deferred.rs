//! Operators whose form depends on the values of their operands, such as a sum over axes that are an
//! input of the model. Each run lowers one anew, with its operands as constants.

use std::sync::Arc;

use super::lower::Context;
use super::node::{Node, Stop};
use super::proto::{self, ValueInfo};
use crate::build::{Builder, Wire, invalid};
use crate::control::Outline;
use crate::kernels::element::DType;
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::primitive::nested::Body;

struct Deferred {
    proto: Arc<proto::Node>,
    context: Context,
    /// Whether each input is there.
    given: Vec<bool>,
    /// The element types that the graph counts on.
    expected: Vec<Option<DType>>,
}

/// The results of `node`, which are `declared` as the file says.
pub(super) fn defer<'a>(node: &Node<'a>, declared: &[Option<&ValueInfo>]) -> Vec<Wire<'a>> {
    let mut x: Vec<_> = node.operands().collect();
    let first = x.first().copied().unwrap_or_else(|| node.b.scalar(0));
    let outline = |(number, declared): (usize, &Option<&ValueInfo>)| -> Outline {
        let open = |rank| vec![None; rank];
        if first.has_rank() && keeps_type(node, number) {
            return (first.dtype(), Some(open(first.rank())));
        }
        match declared.and_then(|info| Some((info.dtype().ok()?, info.axes()))) {
            Some((dtype, axes)) => (dtype, axes.map(|axes| open(axes.len()))),
            // Whatever takes a tensor of no known rank is deferred too, so this type is only shown.
            None => (first.dtype(), None),
        }
    };
    let results: Vec<_> = declared[..node.wanted()].iter().enumerate().map(outline).collect();
    let body = Deferred {
        proto: node.proto.clone(),
        context: node.context.clone(),
        given: node.inputs.iter().map(Option::is_some).collect(),
        expected: results.iter().map(|(dtype, dims)| dims.as_ref().map(|_| *dtype)).collect(),
    };
    x.extend(x.is_empty().then_some(first));
    node.b.nested(body, &x, &results)
}

/// Whether a result has the element type and the rank of the first operand.
fn keeps_type(node: &Node<'_>, number: usize) -> bool {
    match &*node.proto.operator {
        "Split" => true,
        "AveragePool" | "Conv" | "ConvTranspose" | "CumProd" | "CumSum" | "Dropout" | "LpPool"
        | "MaxPool" | "Pad" | "Resize" | "Slice" | "Tile" | "Upsample" => number == 0,
        name => name.starts_with("Reduce") && node.int("keepdims", 1) != 0,
    }
}

impl Body for Deferred {
    fn name(&self) -> &'static str {
        "onnx"
    }

    fn arguments(&self) -> String {
        self.proto.operator.clone()
    }

    fn run(&self, x: Vec<Value>) -> Result<Vec<Value>> {
        let builder = Builder::running();
        let mut x = x.into_iter().map(|value| builder.constant(value));
        let node = Node {
            b: &builder,
            proto: self.proto.clone(),
            context: self.context.clone(),
            inputs: self.given.iter().map(|given| given.then(|| x.next())?).collect(),
            captured: x.take(self.proto.captured().count()).collect(),
        };
        let finish = |results: Vec<Wire<'_>>| {
            results
                .into_iter()
                .take(self.expected.len())
                .for_each(|result| builder.output("", result));
            builder.finish()?.run(Vec::new())
        };
        let results = node.lower().map_err(Stop::into_error).and_then(finish);
        let results = results.map_err(|error| error.context(self.proto.label()))?;
        for (result, expected) in results.iter().zip(&self.expected) {
            if let Some(expected) = expected.filter(|&expected| expected != result.dtype()) {
                let (label, found) = (self.proto.label(), result.dtype());
                return Err(invalid(format_args!(
                    "{label} gives {found}, and the file says {expected}"
                )));
            }
        }
        Ok(results)
    }
}
