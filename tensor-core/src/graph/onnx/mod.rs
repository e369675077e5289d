//! Export to ONNX.
//!
//! Each node has a rule that writes it as ONNX operators, or says why it cannot. A rule may leave
//! its result in a wider type, which is then cast to the node's own.

#[cfg(feature = "model")]
mod control;
mod elementwise;
mod extreme;
mod formula;
mod image;
mod index;
mod layout;
mod patches;
mod proto;
mod reduce;
mod route;
mod scatter;
mod writer;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::Write;
use std::path::Path;

use proto::Axis;
use writer::{Wire, Writer};

use super::Graph;
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{atomic, io_error};
use crate::primitives::graph::{Kind, Node, Type};
use crate::primitives::primitive::*;
use crate::shape::DimInfo;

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
        let mut wires = Vec::with_capacity(self.0.nodes.len());
        for node in &self.0.nodes {
            let axes = &mut || symbols.axes(&node.name, &node.ty);
            let wire = write_node(&mut writer, &self.0, (node, &node.name), &wires, axes);
            wires.push(wire.map_err(|why| refusal(node, why))?);
        }
        for output in &self.0.outputs {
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
}

/// Writes a node of `graph` under a name. `axes` gives those of an input.
fn write_node(
    w: &mut Writer,
    graph: &crate::primitives::graph::Graph,
    (node, name): (&Node, &str),
    wires: &[Wire],
    axes: &mut dyn FnMut() -> Vec<Axis>,
) -> Rule {
    if node.ty.dtype.is_complex() || node.ty.dtype == DType::String {
        return Err("ONNX computes only with bool, integer and real float elements");
    } else if !node.ty.has_rank {
        return Err("its number of axes is open");
    }
    Ok(match &node.kind {
        Kind::Input => w.input(name, node.ty.dtype, &axes()),
        Kind::Constant(_) | Kind::Packed(..) => {
            let value = node.constant().and_then(|value| value.ok()?.compact().ok());
            w.weight(name, &value.ok_or("there is no memory for it")?)
        }
        Kind::Call(crate::primitives::Call { op, .. }) => {
            let operands: Vec<_> = node.operands.iter().map(|&at| wires[at]).collect();
            let types: Vec<_> = node.operands.iter().map(|&at| &graph.nodes[at].ty).collect();
            w.enter(name);
            let result = rule(w, op, &operands, &types, &node.ty)?;
            w.cast(result, node.ty.dtype)
        }
    })
}

fn refusal(node: &Node, why: &str) -> Error {
    let what = match &node.kind {
        Kind::Call(call) => format!("`{}`, which gives {}", call.op.name(), node.name),
        _ => format!("`{}`", node.name),
    };
    let message = format_args!("encode_onnx: cannot export {what} ({}): {why}", node.ty);
    Error::message(ErrorKind::Record, message)
}

/// Writes `op` on the operands `x`, which have these `types`.
fn rule(w: &mut Writer, op: &Op, x: &[Wire], types: &[&Type], result: &Type) -> Rule {
    if elementwise::lacks_formula(op) {
        return Err("ONNX has no such function");
    }
    Ok(match *op {
        Op::Identity(_) | Op::Custom(_) => x[0],
        Op::Unary(Unary(op)) => w.unary(op, x[0], result.dtype),
        Op::Cast(Cast(to)) => w.cast(x[0], to),
        Op::Binary(Binary(op)) => w.binary(op, x[0], x[1]),
        Op::Select(_) => w.select(x[0], x[1], x[2]),
        Op::MatMul(_) => w.matmul(x, types),
        Op::Reduce(Reduce { op, ref axes, keep }) => {
            w.reduce(op, x[0], types[0], &flagged(axes), keep)
        }
        Op::ArgExtreme(ArgExtreme { axis, largest }) => w.arg_extreme(x[0], axis, largest),
        Op::Softmax(Softmax { axis, log }) => w.softmax(x[0], axis as i64, log),
        Op::TopK(TopK(k)) => w.top_k(x[0], result.sizes.len() - 1, k),
        Op::Sort(how) => w.sort(x[0], result.sizes.len(), how),
        Op::Nth(Nth(number)) => w.result(x[0], number),
        Op::SumLike(_) => w.sum_like(x, types),
        Op::Recurrence(how) => w.recurrence(x, result.sizes.len(), how),
        Op::Determinant(crate::primitives::primitive::Determinant::Whole) => {
            let matrices = w.widened(x[0]);
            w.op("Det", &[matrices])
        }
        Op::Cumsum(Cumsum { axis, exclusive, reverse }) => {
            let wide = w.for_summing(x[0], types[0], &[axis]);
            w.cumsum(wide, axis, exclusive, reverse)
        }
        Op::Pick(Pick { route, once: false }) => w.entries(route, x[0], x[x.len() - 1], types),
        Op::Put(put) if !put.adds || x[0].dtype.is_float() => w.put(put, x, types),
        Op::CrossEntropy(_) => w.cross_entropy(x[0], x[1]),

        Op::Reshape(ref how) => w.reshaped(how, x),
        Op::Broadcast(ref how) => {
            let sizes = match *how {
                Broadcast::To(ref sizes) => w.sizes(sizes, x),
                Broadcast::Like | Broadcast::With { kept: None } => w.op("Shape", &[x[1]]),
                // `Expand` broadcasts both ways, so a 1 keeps an axis.
                Broadcast::With { kept: Some(kept) } => {
                    let axes = || (0..types[1].sizes.len()).rev();
                    let [others, own] = [false, true].map(|wanted| {
                        w.integers(axes().map(|axis| ((axis == kept) == wanted).into()))
                    });
                    let sizes = w.op("Shape", &[x[1]]);
                    let sizes = w.op("Mul", &[sizes, others]);
                    w.op("Add", &[sizes, own])
                }
            };
            w.expand(x[0], sizes)
        }
        Op::Permute(Permute(ref order)) => w.permute(x[0], order),
        Op::Join(Join { axis, stacks: true }) => {
            let parts: Vec<_> =
                x.iter().map(|&part| w.on_axes("Unsqueeze", part, &[axis])).collect();
            w.concat(&parts, axis)
        }
        Op::Join(Join { axis, .. }) => w.concat(x, axis),
        Op::Tile(Tile(ref multiples)) => w.tile(x[0], multiples),
        Op::Pad(Pad { ref before, ref after, border }) => w.pad(x, before, after, border),

        Op::Slice(ref slice) => w.part(slice, x),
        Op::Assign(Assign { ref slice, adds }) => {
            let positions = w.positions(x[0]);
            let chosen = w.part(slice, &[&[positions], &x[1..]].concat());
            w.scatter(x[0], chosen, x[x.len() - 1], adds)
        }
        Op::ScatterAdd(ScatterAdd(Gather { axis, batch_dims })) => {
            let positions = w.positions(x[0]);
            let chosen = w.gather(&[positions, x[1]], types, axis, batch_dims);
            w.scatter(x[0], chosen, x[2], true)
        }
        Op::Gather(Gather { axis, batch_dims }) => w.gather(x, types, axis, batch_dims),
        Op::BooleanMask(BooleanMask { axis }) => {
            w.boolean_mask(x[0], x[1], axis..axis + types[1].sizes.len())
        }
        Op::ArgWhere(_) => w.argwhere(x[0], types[0].sizes.len()),
        Op::OneHot(OneHot { axis, .. }) => w.one_hot(x, axis, &result.sizes),

        Op::Convolve(how) => w.conv(x, types, how)?,
        Op::Pool(how) => w.pool(x, types[0], how)?,
        Op::Resize(Resize { transposed: true, .. }) => w.unresize(x[0], x[1], result.sizes.len()),
        Op::Resize(Resize { size, transposed: false }) => {
            let batch: &[usize] = if result.sizes.len() == 3 { &[0] } else { &[] };
            let images = w.on_axes("Unsqueeze", x[0], batch);
            let resized = w.resize(images, size);
            w.on_axes("Squeeze", resized, batch)
        }

        Op::SizeOf(SizeOf(axis)) => {
            let size = w.size_of(x[0], axis);
            w.on_axes("Squeeze", size, &[0])
        }
        Op::Ones(_) => {
            let (one, len) = (w.integer(1), w.on_axes("Unsqueeze", x[0], &[0]));
            w.expand(one, len)
        }
        #[cfg(feature = "model")]
        Op::Nested(ref nested) => w.nested(nested, x)?,
        #[cfg(not(feature = "model"))]
        Op::Nested(_) => return Err("it has no translation to ONNX"),
        Op::Cumprod(_) | Op::Quantile(_) | Op::Search(_) => {
            return Err("ONNX has no such operator");
        }
        Op::Pick(_) => return Err("ONNX does not say which of several updates stays"),
        Op::Put(_) => return Err("runtimes do not scatter sums of integers exactly"),
        Op::Segments(_) | Op::SparseMatMul(_) => {
            return Err("ONNX has no ragged or sparse operations");
        }
        Op::Solve(_)
        | Op::Cholesky(_)
        | Op::Determinant(_)
        | Op::Eigenvalues(_)
        | Op::Eigh(_)
        | Op::PseudoInverse(_)
        | Op::Qr(_)
        | Op::Rank(_)
        | Op::Svd(_) => {
            return Err("ONNX has no operator that solves or factors a matrix");
        }
        Op::Adjoint(_)
        | Op::Attention(_)
        | Op::Cross(_)
        | Op::Exponential(_)
        | Op::Fused(_)
        | Op::Normalize(_)
        | Op::Opaque(_)
        | Op::Slope(_) => {
            return Err("it has no translation to ONNX");
        }
        Op::Quantized(_) => return Err("ONNX rounds its quantised operations by other rules"),
        Op::Fourier(_) | Op::Parts(_) => return Err("ONNX computes nothing with complex numbers"),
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
