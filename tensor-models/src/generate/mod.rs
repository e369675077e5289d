//! Straight-line Rust for a graph of static shapes.
//!
//! Each primitive becomes a step: a function with its sizes as constants, which reads and writes
//! places in one block of memory, and reads one block of constants. The steps are `unsafe` and check
//! nothing, so every access is checked here against the size of what it reads or writes.

mod elementwise;
mod layers;
mod loops;
mod moves;
mod plan;

use std::collections::HashMap;
use std::fmt::{Display, Write};

use loops::Access;
use plan::Buffer;

use crate::kernels::element::DType;
use crate::kernels::packed::SLACK;
use crate::primitives::Value;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::{Op, Quantized};

/// The most bytes of memory, and of constants.
const MOST_BYTES: usize = 1 << 28;

pub struct Code {
    /// The bytes of working memory, which must be aligned to 8 and initialised.
    pub memory: usize,
    /// Where each input and output lies in it.
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// Little-endian, for a `static CONSTANTS` that is aligned to 8.
    pub constants: Vec<u8>,
    /// Items that name what `tensor_core::__private::model` has, and `CONSTANTS`. Among them is
    /// `unsafe fn run(memory: *mut u8)`, which may overwrite the inputs.
    pub source: String,
}

/// The code of `graph`, or an error that names what it cannot be made for.
pub fn code(graph: &Graph) -> Result<Code> {
    if let Some(node) = graph.nodes.iter().find(|node| !node.ty.is_static()) {
        return Err(refusal(format_args!("`{}` has no static shape", node.name)));
    }
    let mut generator = Generator::new(graph);
    for (at, node) in graph.nodes.iter().enumerate() {
        generator.now = at;
        generator.node(at).map_err(|error| match &node.kind {
            Kind::Call(call) => error.context(format_args!("`{}`", call.op.name())),
            _ => error.context(format_args!("`{}`", node.name)),
        })?;
    }
    generator.finish()
}

fn refusal(message: impl Display) -> Error {
    Error::message(ErrorKind::Value, message)
}

/// The bytes of an element.
fn width(dtype: DType) -> Result<usize> {
    Ok(match dtype {
        DType::Bool | DType::I8 | DType::U8 => 1,
        DType::I16 | DType::U16 => 2,
        DType::I32 | DType::U32 | DType::F32 => 4,
        DType::I64 | DType::U64 | DType::F64 => 8,
        _ => return Err(refusal(format_args!("firmware cannot compute in {dtype}"))),
    })
}

/// The name in Rust of an element type that has a [`width`].
pub fn type_name(dtype: DType) -> String {
    format!("{dtype:?}").to_lowercase()
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Buffer(usize),
    /// An offset in the constants.
    Constant(usize),
}

#[derive(Default)]
struct Step {
    /// The name, the element type and the place of each pointer that the body uses.
    pointers: Vec<(String, String, Place)>,
    body: String,
}

struct Generator<'g> {
    graph: &'g Graph,
    /// The node whose step is being written.
    now: usize,
    /// For each node, the first of those that are the same elements under other shapes.
    roots: Vec<usize>,
    /// For each root, the last node that reads it. An output is read after them all.
    last_uses: Vec<usize>,
    places: HashMap<usize, Place>,
    buffers: Vec<Buffer>,
    constants: Vec<u8>,
    step: Step,
    steps: Vec<Step>,
}

impl<'g> Generator<'g> {
    fn new(graph: &'g Graph) -> Self {
        let (mut roots, mut last_uses) = (Vec::new(), Vec::from_iter(0..graph.nodes.len()));
        for (at, node) in graph.nodes.iter().enumerate() {
            let is_alias =
                matches!(&node.kind, Kind::Call(call) if moves::keeps_order(&call.op, node, graph));
            roots.push(if is_alias { roots[node.operands[0]] } else { at });
            node.operands.iter().for_each(|&operand| last_uses[roots[operand]] = at);
        }
        graph.outputs.iter().for_each(|output| last_uses[roots[output.node]] = usize::MAX);
        let (places, buffers, constants, step, steps) = Default::default();
        Self { graph, now: 0, roots, last_uses, places, buffers, constants, step, steps }
    }

    fn node(&mut self, at: usize) -> Result<()> {
        let node = &self.graph.nodes[at];
        let op = match &node.kind {
            Kind::Constant(_) => return Ok(()),
            Kind::Packed(..) => unreachable!("only fusion packs"),
            Kind::Call(_) if self.roots[at] != at => return Ok(()),
            Kind::Call(call) if self.len(at) > 0 => &call.op,
            Kind::Call(_) => return self.allocate(at).map(drop),
            Kind::Input => {
                // The caller writes all inputs before the first step.
                let buffer = self.allocate(at)?;
                self.buffers[buffer].first = 0;
                self.buffers[buffer].last = self.last_uses[at].max(self.graph.inputs().count());
                return Ok(());
            }
        };
        let x = &node.operands[..];
        self.step.body = match op {
            Op::Convolve(_) | Op::MatMul(_) | Op::Pool(_) => self.float_layer(op, x)?,
            Op::Quantized(op @ (Quantized::Layer { .. } | Quantized::Pool(_))) => {
                self.integer_layer(op, x)?
            }
            Op::Broadcast(_) | Op::Permute(_) | Op::Slice(_) => self.view(op, x)?,
            Op::Join(join) => self.join(join.axis, x)?,
            Op::Pad(pad) => self.pad(pad, x)?,
            Op::Gather(gather) => self.gather(gather, x)?,
            _ => self.elementwise(op, x)?,
        };
        self.steps.push(std::mem::take(&mut self.step));
        Ok(())
    }

    fn sizes(&self, node: usize) -> &'g [usize] {
        &self.graph.nodes[node].ty.sizes
    }

    fn len(&self, node: usize) -> usize {
        self.sizes(node).iter().product()
    }

    fn dtype(&self, node: usize) -> DType {
        self.graph.nodes[node].ty.dtype
    }

    /// The elements of a node that is a constant.
    fn value(&self, node: usize) -> Result<&'g Value> {
        match &self.graph.nodes[self.roots[node]].kind {
            Kind::Constant(value) => Ok(value),
            _ => Err(refusal(format_args!("`{}` must be a constant", self.graph.nodes[node].name))),
        }
    }

    fn buffer(&mut self, bytes: usize, last: usize) -> Result<usize> {
        if bytes > MOST_BYTES {
            return Err(crate::limits::exceeded(format_args!(
                "it needs {bytes} bytes, and the limit is {MOST_BYTES}"
            )));
        }
        self.buffers.push(Buffer { bytes: bytes.next_multiple_of(8), first: self.now, last });
        Ok(self.buffers.len() - 1)
    }

    fn allocate(&mut self, node: usize) -> Result<usize> {
        let buffer = self.buffer(
            self.len(node).saturating_mul(width(self.dtype(node))?),
            self.last_uses[node],
        )?;
        self.places.insert(node, Place::Buffer(buffer));
        Ok(buffer)
    }

    fn store(&mut self, bytes: &[u8], align: usize) -> Result<Place> {
        let at = self.constants.len().next_multiple_of(align);
        if at + bytes.len() > MOST_BYTES {
            return Err(crate::limits::exceeded(format_args!(
                "the constants take over {MOST_BYTES} bytes"
            )));
        }
        self.constants.resize(at, 0);
        self.constants.extend_from_slice(bytes);
        Ok(Place::Constant(at))
    }

    /// A constant is stored when a step first reads it as it is.
    fn place(&mut self, node: usize) -> Result<Place> {
        let root = self.roots[node];
        if let Some(&place) = self.places.get(&root) {
            return Ok(place);
        }
        let (value, width) = (self.value(root)?.compact()?, width(self.dtype(root))?);
        let mut bytes = value.buffer().as_slice().bytes().expect("numbers have bytes").to_vec();
        if cfg!(target_endian = "big") {
            bytes.chunks_mut(width).for_each(<[u8]>::reverse);
        }
        let place = self.store(&bytes, width)?;
        self.places.insert(root, place);
        Ok(place)
    }

    /// Gives this step a pointer.
    fn point(&mut self, name: &str, element: &str, place: Place) {
        self.step.pointers.push((name.into(), element.into(), place));
    }

    /// Gives this step a pointer to the elements of `node`.
    fn read(&mut self, name: &str, node: usize) -> Result<Access> {
        let place = self.place(node)?;
        self.point(name, &type_name(self.dtype(node)), place);
        Ok(Access::whole(name, self.sizes(node)))
    }

    /// Gives this step the pointer `out`. It takes over the memory of one of the `spare` operands, if
    /// that has the result's size and is not needed again.
    fn write(&mut self, spare: &[usize]) -> Result<Access> {
        let (now, bytes) = (self.now, width(self.dtype(self.now))?);
        let taken = spare.iter().find_map(|&operand| match self.places.get(&self.roots[operand]) {
            Some(&Place::Buffer(buffer)) if self.buffers[buffer].last == now => {
                (self.len(operand) == self.len(now) && width(self.dtype(operand)).ok()? == bytes)
                    .then_some(buffer)
            }
            _ => None,
        });
        match taken {
            Some(buffer) => {
                self.buffers[buffer].last = self.last_uses[now];
                self.places.insert(now, Place::Buffer(buffer));
            }
            None => drop(self.allocate(now)?),
        }
        self.read("out", now)
    }

    /// The buffer of an output, which a last step fills if the output is a constant.
    fn output(&mut self, node: usize) -> Result<usize> {
        let place = self.place(node)?;
        let Place::Buffer(buffer) = place else {
            let bytes = self.len(node) * width(self.dtype(node))?;
            let buffer = self.buffer(bytes, usize::MAX)?;
            let pointers = vec![
                ("x".into(), "u8".into(), place),
                ("out".into(), "u8".into(), Place::Buffer(buffer)),
            ];
            self.steps.push(Step {
                pointers,
                body: format!("out.copy_from_nonoverlapping(x, {bytes});"),
            });
            return Ok(buffer);
        };
        Ok(buffer)
    }

    fn finish(mut self) -> Result<Code> {
        self.now = self.graph.nodes.len();
        let inputs = self.graph.inputs().count();
        let ports = (0..inputs).chain(self.graph.outputs.iter().map(|output| output.node));
        let ports = ports.map(|node| self.output(node)).collect::<Result<Vec<_>>>()?;
        let (offsets, end) = plan::offsets(&self.buffers)?;
        if end > MOST_BYTES {
            return Err(crate::limits::exceeded(format_args!(
                "it needs {end} bytes of memory, and the limit is {MOST_BYTES}"
            )));
        }
        let (mut source, mut calls) = (String::new(), String::new());
        for (index, step) in self.steps.iter().enumerate() {
            let pointer = |(name, element, place): &(String, _, Place)| match *place {
                Place::Buffer(buffer) => {
                    format!("let {name} = memory.add({}).cast::<{element}>();\n", offsets[buffer])
                }
                Place::Constant(at) => {
                    format!("let {name} = CONSTANTS.0.as_ptr().add({at}).cast::<{element}>();\n")
                }
            };
            let (pointers, body) =
                (step.pointers.iter().map(pointer).collect::<String>(), &step.body);
            // Apart, the steps share their stack, and the compiler takes them one at a time.
            let _ = writeln!(
                source,
                "#[inline(never)] unsafe fn step_{index}(memory: *mut u8) {{ unsafe {{\n{pointers}{body}\n}} }}"
            );
            let _ = writeln!(calls, "step_{index}(memory);");
        }
        let _ = writeln!(source, "pub unsafe fn run(memory: *mut u8) {{ unsafe {{\n{calls}}} }}");
        self.constants.extend([0; SLACK]);
        let mut inputs: Vec<_> = ports.iter().map(|&buffer| offsets[buffer]).collect();
        let outputs = inputs.split_off(inputs.len() - self.graph.outputs.len());
        Ok(Code { memory: end + SLACK, inputs, outputs, constants: self.constants, source })
    }
}
