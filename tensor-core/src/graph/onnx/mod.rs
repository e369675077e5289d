//! Export to ONNX.
//!
//! Each node has a rule that writes it as ONNX operators, or says why it cannot. A rule may leave
//! its result in a wider type, which is then cast to the node's own.

mod elementwise;
mod extreme;
mod formula;
mod image;
mod index;
mod layout;
mod proto;
mod reduce;
mod writer;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::Write;
use std::path::Path;

use proto::Axis;
use writer::{Wire, Writer};

use super::label::{Label, flagged};
use super::{Graph, Kind, Node, Type};
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{atomic, io_error};
use crate::record::Op;
use crate::shape::{DimInfo, Shaping};

/// A node's result, or why ONNX cannot express it.
type Rule = core::result::Result<Wire, &'static str>;

/// Protocol Buffers cannot read a longer message.
const MAX_BYTES: usize = i32::MAX as usize;

impl Graph {
    /// The graph and its weights as an ONNX model, in which `None` and named axes are symbolic.
    ///
    /// ```
    /// use tensor_core::{prelude::*, trace};
    ///
    /// let model: Vec<u8> = trace(&tensor![1.0, 2.0], |x| x.tanh())?.encode_onnx()?;
    /// assert!(model.windows(4).any(|bytes| bytes == b"Tanh"));
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If ONNX lacks an operation of the graph, or lacks it for that element type, or if the model
    /// would exceed the format's 2 GiB.
    pub fn encode_onnx(&self) -> Result<Vec<u8>> {
        let (mut writer, mut symbols) = (Writer::new(), Symbols::default());
        let mut wires = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let wire = self.write(&mut writer, node, &wires, &mut symbols);
            wires.push(wire.map_err(|why| refusal(node, why))?);
        }
        for output in &self.outputs {
            writer.output(
                &output.name,
                wires[output.node],
                &symbols.axes(&output.name, &output.ty),
            );
        }
        let model = writer.finish();
        if model.len() > MAX_BYTES {
            let template = "the model takes {} bytes, and an ONNX file holds at most {}";
            let error = Error::new(ErrorKind::Limit, "encode_onnx", template);
            return Err(error.number(model.len()).number(MAX_BYTES));
        }
        Ok(model)
    }

    /// Writes [`encode_onnx`](Self::encode_onnx) to a file, atomically.
    ///
    /// # Errors
    ///
    /// As for `encode_onnx`, or if the file cannot be written. An older file is then left whole.
    pub fn write_onnx(&self, path: impl AsRef<Path>) -> Result<()> {
        let model = self.encode_onnx()?;
        atomic::replace(path.as_ref(), &mut |file| file.write_all(&model).map_err(io_error))
    }

    fn write(&self, w: &mut Writer, node: &Node, wires: &[Wire], symbols: &mut Symbols) -> Rule {
        if node.ty.dtype.is_complex() || node.ty.dtype == DType::String {
            return Err("ONNX computes only with bool, integer and real float elements");
        }
        Ok(match &node.kind {
            Kind::Input => w.input(&node.name, node.ty.dtype, &symbols.axes(&node.name, &node.ty)),
            Kind::Constant(constant) => w.weight(&node.name, constant),
            Kind::Op(op) => {
                let operands: Vec<_> = node.operands.iter().map(|&at| wires[at]).collect();
                let types: Vec<_> = node.operands.iter().map(|&at| &self.nodes[at].ty).collect();
                w.enter(&node.name);
                let result = rule(w, op, &operands, &types, &node.ty)?;
                w.cast(result, node.ty.dtype)
            }
        })
    }
}

fn refusal(node: &Node, why: &str) -> Error {
    let what = match &node.kind {
        Kind::Op(op) => format!("`{}`, which gives {}", Label::of(op).name, node.name),
        _ => format!("`{}`", node.name),
    };
    let message = format_args!("encode_onnx: cannot export {what} ({}): {why}", node.ty);
    Error::message(ErrorKind::Record, message)
}

/// Writes `op` on the operands `x`, which have these `types`.
fn rule(w: &mut Writer, op: &Op, x: &[Wire], types: &[&Type], result: &Type) -> Rule {
    Ok(match *op {
        Op::StopGradient => x[0],
        Op::Unary(op) => w.unary(op, x[0], result.dtype),
        Op::Binary(op) => w.binary(op, x[0], x[1]),
        Op::Select => w.select(x[0], x[1], x[2]),
        Op::MatMul => w.matmul(x, types),
        Op::Reduce { op, ref axes, keep } => w.reduce(op, x[0], types[0], &flagged(axes), keep),
        Op::ArgExtreme { axis, largest } => w.arg_extreme(x[0], axis, largest),
        Op::Softmax { axis, log } => w.softmax(x[0], axis as i64, log),
        Op::TopK { k } => w.top_k(x[0], result.sizes.len() - 1, k),
        Op::Cumsum { axis, exclusive, reverse } => {
            let wide = w.for_summing(x[0], types[0], &[axis]);
            w.cumsum(wide, axis, exclusive, reverse)
        }
        Op::CrossEntropy => w.cross_entropy(x[0], x[1]),

        Op::Reshape { ref request } => {
            let sizes = w.integers(request.iter().map(|&size| size as i64));
            w.reshape(x[0], sizes)
        }
        Op::Shaped { how: Shaping::Prefix, ref sizes } => w.prefix(x, sizes),
        Op::Shaped { how, ref sizes } => {
            let sizes = w.sizes(sizes, x);
            if how == Shaping::Broadcast { w.expand(x[0], sizes) } else { w.reshape(x[0], sizes) }
        }
        Op::BroadcastTo => {
            let sizes = w.counts(&result.sizes);
            w.expand(x[0], sizes)
        }
        Op::BroadcastLike => {
            let sizes = w.op("Shape", &[x[1]]);
            w.expand(x[0], sizes)
        }
        Op::Permute { ref order } => w.permute(x[0], order),
        Op::Stack { axis } => {
            let parts: Vec<_> =
                x.iter().map(|&part| w.on_axes("Unsqueeze", part, &[axis])).collect();
            w.concat(&parts, axis)
        }
        Op::Concat { axis } => w.concat(x, axis),
        Op::ExpandDims { axis } => w.on_axes("Unsqueeze", x[0], &[axis]),
        Op::Squeeze { ref axes } => w.on_axes("Squeeze", x[0], &flagged(axes)),
        Op::Flatten { axis } => w.flatten(x[0], axis),
        Op::Reverse { ref axes } => flagged(axes).iter().fold(x[0], |x, &axis| w.reverse(x, axis)),
        Op::Split { axis, start, extent } => {
            let part = start..start + result.sizes[axis];
            w.split(x[0], axis, part, types[0].sizes[axis], extent)
        }
        Op::Unstack { axis, index } => w.pick(x[0], axis, index as i64),
        Op::Tile { ref multiples } => w.tile(x[0], multiples),
        Op::Pad { ref before, ref after, border } => w.pad(x, before, after, border),

        Op::Slice { ref items } => w.slice(x[0], items),
        Op::AssignSlice { ref items } => w.assign_slice(x[0], items, x[1]),
        Op::Gather { axis, batch_dims } => w.gather(x, types, axis, batch_dims),
        Op::BooleanMask { axis } => w.boolean_mask(x[0], x[1], axis..axis + types[1].sizes.len()),
        Op::ArgWhere => w.argwhere(x[0], types[0].sizes.len()),
        Op::OneHot { axis } => w.one_hot(x, axis, &result.sizes),

        Op::Conv2d { ref window, same, depthwise } => w.conv(x, types, window, same, depthwise)?,
        Op::Pool2d { ref window, same, max } => w.pool(x[0], types[0], window, same, max)?,
        Op::Resize { size } => w.resize(x[0], size),

        Op::Segments { .. } | Op::SparseMatMul { .. } => {
            return Err("ONNX has no ragged or sparse operations");
        }
        Op::Source | Op::Opaque(_) | Op::Custom(_) => return Err("it has no translation to ONNX"),
    })
}

/// The symbolic sizes so far, each with its size on the traced call.
#[derive(Default)]
struct Symbols(Vec<(String, usize)>);

impl Symbols {
    /// A runtime takes axes of one symbol to be equal, so each `None` gets a symbol of its own, as
    /// does a named axis whose traced size differs from its namesake's.
    fn axes(&mut self, port: &str, ty: &Type) -> Vec<Axis> {
        let axis = |(at, (dim, &size)): (usize, (&DimInfo, &usize))| {
            let is_free = |name: &&str| self.0.iter().all(|(old, own)| old != name || *own == size);
            if dim.size.is_some() {
                return Axis::Fixed(size);
            }
            let name =
                dim.name.filter(is_free).map_or_else(|| format!("{port}_axis{at}"), String::from);
            self.0.push((name.clone(), size));
            Axis::Symbolic(name)
        };
        ty.dims.iter().zip(&ty.sizes).enumerate().map(axis).collect()
    }
}
