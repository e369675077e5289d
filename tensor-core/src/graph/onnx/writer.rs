//! An ONNX graph as it is being written, and the types that its operators compute in.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::proto::{self, Attribute, Axis};
use crate::element::DType;
use crate::io::protobuf::Message;
use crate::primitives::Value;

/// A tensor in the ONNX graph.
#[derive(Clone, Copy)]
pub(super) struct Wire {
    id: usize,
    pub(super) dtype: DType,
}

impl Wire {
    /// An optional input that is left out.
    pub(super) const ABSENT: Self = Self { id: 0, dtype: DType::Bool };
}

/// The lowest and the highest value of an integer type.
pub(super) fn range_of(dtype: DType) -> (i128, i128) {
    match dtype {
        DType::I8 => (i8::MIN.into(), i8::MAX.into()),
        DType::I16 => (i16::MIN.into(), i16::MAX.into()),
        DType::I32 => (i32::MIN.into(), i32::MAX.into()),
        DType::I64 => (i64::MIN.into(), i64::MAX.into()),
        DType::U8 => (0, u8::MAX.into()),
        DType::U16 => (0, u16::MAX.into()),
        DType::U32 => (0, u32::MAX.into()),
        _ => (0, u64::MAX.into()),
    }
}

#[derive(Default)]
pub(super) struct Writer {
    graph: Message,
    /// The name of each wire.
    names: Vec<String>,
    /// The node of our own graph that is being written, which begins each new name.
    scope: String,
    /// The nodes and small constants so far, by field and content, so that none is written twice.
    written: BTreeMap<(u32, Vec<u8>), Wire>,
    /// The later results of each primitive that has several, by the wire of its first.
    later: BTreeMap<usize, Vec<Wire>>,
}

impl Writer {
    pub(super) fn new() -> Self {
        Self { names: alloc::vec![String::new()], ..Self::default() }
    }

    pub(super) fn finish(self) -> Vec<u8> {
        proto::model(self.graph).into_bytes()
    }

    pub(super) fn enter(&mut self, scope: &str) {
        self.scope = scope.into();
    }

    fn append(&mut self, field: u32, message: Message, name: &str, dtype: DType) -> Wire {
        self.graph = core::mem::take(&mut self.graph).bytes(field, message);
        self.names.push(name.into());
        Wire { id: self.names.len() - 1, dtype }
    }

    fn append_once(&mut self, field: u32, message: Message, stem: &str, dtype: DType) -> Wire {
        let key = (field, message.as_ref().to_vec());
        if let Some(&wire) = self.written.get(&key) {
            return wire;
        }
        let name = format!("{}/{stem}_{}", self.scope, self.names.len());
        let named = if field == proto::NODE { proto::name_node } else { proto::name_tensor };
        let wire = self.append(field, named(message, &name), &name, dtype);
        self.written.insert(key, wire);
        wire
    }

    pub(super) fn input(&mut self, name: &str, dtype: DType, axes: &[Axis]) -> Wire {
        self.append(proto::INPUT, proto::value_info(name, dtype, axes), name, dtype)
    }

    pub(super) fn output(&mut self, name: &str, x: Wire, axes: &[Axis]) {
        // A loaded model may give an input back under its own name.
        if self.names[x.id] != name {
            let node = proto::node("Identity", [&*self.names[x.id]].into_iter(), &[]);
            self.append(proto::NODE, proto::name_node(node, name), name, x.dtype);
        }
        self.append(proto::OUTPUT, proto::value_info(name, x.dtype, axes), name, x.dtype);
    }

    pub(super) fn weight(&mut self, name: &str, constant: &Value) -> Wire {
        let bytes = constant.buffer().as_slice().bytes().expect("strings were refused");
        let mut bytes = Cow::Borrowed(bytes);
        // ONNX holds its numbers little-endian.
        if cfg!(target_endian = "big") && !bytes.is_empty() {
            let width = bytes.len() / constant.sizes().iter().product::<usize>();
            bytes.to_mut().chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        let tensor = proto::tensor(constant.dtype(), constant.sizes(), &bytes);
        self.append(proto::INITIALIZER, proto::name_tensor(tensor, name), name, constant.dtype())
    }

    fn constant(&mut self, dtype: DType, sizes: &[usize], bytes: &[u8]) -> Wire {
        self.append_once(proto::INITIALIZER, proto::tensor(dtype, sizes, bytes), "constant", dtype)
    }

    /// A vector of `i64`.
    pub(super) fn integers(&mut self, values: impl IntoIterator<Item = i64>) -> Wire {
        let values: Vec<_> = values.into_iter().map(i64::to_le_bytes).collect();
        self.constant(DType::I64, &[values.len()], values.as_flattened())
    }

    /// A vector of `i64`.
    pub(super) fn counts(&mut self, counts: &[usize]) -> Wire {
        self.integers(counts.iter().map(|&count| count as i64))
    }

    /// A scalar of `i64`.
    pub(super) fn integer(&mut self, value: i64) -> Wire {
        self.constant(DType::I64, &[], &value.to_le_bytes())
    }

    /// A scalar of `dtype`.
    pub(super) fn number(&mut self, value: f64, dtype: DType) -> Wire {
        let number = match dtype {
            DType::F64 => self.constant(dtype, &[], &value.to_le_bytes()),
            _ if dtype.is_float() => self.constant(DType::F32, &[], &(value as f32).to_le_bytes()),
            _ => self.integer(value as i64),
        };
        self.cast(number, dtype)
    }

    pub(super) fn op(&mut self, operator: &str, inputs: &[Wire]) -> Wire {
        self.op_with(operator, inputs, &[])
    }

    pub(super) fn op_with(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attributes: &[(&str, Attribute)],
    ) -> Wire {
        let dtype = match operator {
            "Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "IsNaN" | "IsInf" => {
                DType::Bool
            }
            "Shape" | "Size" | "NonZero" | "ArgMax" | "ArgMin" => DType::I64,
            "Where" => inputs[1].dtype,
            _ => inputs[0].dtype,
        };
        self.node(operator, inputs, attributes, dtype)
    }

    fn node(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attributes: &[(&str, Attribute)],
        dtype: DType,
    ) -> Wire {
        let node = proto::node(operator, inputs.iter().map(|x| &*self.names[x.id]), attributes);
        self.append_once(proto::NODE, node, operator, dtype)
    }

    /// The second of an operator's two results.
    pub(super) fn second_output(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attributes: &[(&str, Attribute)],
        dtype: DType,
    ) -> Wire {
        let node = proto::node(operator, inputs.iter().map(|x| &*self.names[x.id]), attributes);
        let node = proto::add_output(node, &format!("{}/unused_{}", self.scope, self.names.len()));
        self.append_once(proto::NODE, node, operator, dtype)
    }

    /// `first`, which is from now on followed by the `later` results.
    pub(super) fn with_results(&mut self, first: Wire, later: &[Wire]) -> Wire {
        self.later.insert(first.id, later.into());
        first
    }

    /// The result with this `number` of the primitive whose result 0 is `first`.
    pub(super) fn result(&self, first: Wire, number: usize) -> Wire {
        self.later[&first.id][number - 1]
    }

    /// The graph that `write` makes, whose names begin with the prefix that it is given.
    #[cfg(feature = "model")]
    pub(super) fn inner_graph(
        &mut self,
        write: impl FnOnce(&mut Self, &str) -> Result<(), &'static str>,
    ) -> Result<Attribute, &'static str> {
        let outer = (
            core::mem::take(&mut self.graph),
            core::mem::take(&mut self.written),
            self.scope.clone(),
        );
        write(self, &format!("{}/graph_{}", outer.2, self.names.len()))?;
        let inner = Attribute::Graph(core::mem::take(&mut self.graph));
        (self.graph, self.written, self.scope) = outer;
        Ok(inner)
    }

    /// An operator whose outputs, of these `dtypes`, are the later results of the wire.
    #[cfg(feature = "model")]
    pub(super) fn several(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attributes: &[(&str, Attribute)],
        dtypes: &[DType],
    ) -> Wire {
        let mut node = proto::node(operator, inputs.iter().map(|x| &*self.names[x.id]), attributes);
        let mut later = Vec::new();
        for &dtype in dtypes {
            let name = format!("{}/{operator}_{}", self.scope, self.names.len());
            node = proto::add_output(node, &name);
            later.push(Wire { id: self.names.len(), dtype });
            self.names.push(name);
        }
        let first = self.append(proto::NODE, node, "", DType::Bool);
        self.with_results(first, &later)
    }

    /// The state before each step of a loop over the rows of some matrices. A state is a vector.
    pub(super) fn scan<const N: usize>(
        &mut self,
        start: Wire,
        matrices: [Wire; N],
        step: impl FnOnce(&mut Self, Wire, [Wire; N]) -> Wire,
    ) -> Wire {
        let outer = (core::mem::take(&mut self.graph), core::mem::take(&mut self.written));
        let name = |w: &Self| format!("{}/step_{}", w.scope, w.names.len());
        let mut input = |x: Wire| self.input(&name(self), x.dtype, &[Axis::Unknown]);
        let (state, rows) = (input(start), matrices.map(input));
        for output in [step(self, state, rows), state] {
            self.output(&name(self), output, &[Axis::Unknown]);
        }
        let body = Attribute::Graph(core::mem::take(&mut self.graph));
        (self.graph, self.written) = outer;
        let attributes = [("body", body), ("num_scan_inputs", Attribute::Integer(N as i64))];
        self.second_output("Scan", &[&[start], &matrices[..]].concat(), &attributes, start.dtype)
    }

    /// ONNX's `Cast`, which wraps integers as we do but leaves a float out of range undefined.
    pub(super) fn cast(&mut self, x: Wire, to: DType) -> Wire {
        if x.dtype == to {
            return x;
        }
        self.node("Cast", &[x], &[("to", Attribute::Integer(proto::data_type(to)))], to)
    }

    /// The same values in a type that operators and runtimes commonly take. Our own kernels also
    /// compute halves in f32, and an integer result wraps alike when it is cast back.
    pub(super) fn widened(&mut self, x: Wire) -> Wire {
        match x.dtype {
            DType::F16 | DType::BF16 => self.cast(x, DType::F32),
            DType::Bool | DType::I8 | DType::I16 | DType::U8 | DType::U16 => {
                self.cast(x, DType::I32)
            }
            DType::U32 => self.cast(x, DType::I64),
            _ => x,
        }
    }

    /// [`widened`](Self::widened), with the bits of a `u64` as an `i64`: for an operation that only
    /// moves, adds or multiplies.
    pub(super) fn carried(&mut self, x: Wire) -> Wire {
        if x.dtype == DType::U64 { self.cast(x, DType::I64) } else { self.widened(x) }
    }
}
