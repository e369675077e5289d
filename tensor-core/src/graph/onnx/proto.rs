//! The messages of onnx.proto that a model needs. The numbers are its fields' and enums'.

use alloc::string::String;
use alloc::vec::Vec;

use crate::element::DType;
use crate::io::protobuf::Message;

/// The first operator set in which every reduction takes its axes as an input.
const OPSET: i64 = 18;
/// The file format of the release that brought that operator set.
const IR_VERSION: i64 = 8;

/// The repeated fields of a `GraphProto`.
pub(super) const NODE: u32 = 1;
pub(super) const INITIALIZER: u32 = 5;
pub(super) const INPUT: u32 = 11;
pub(super) const OUTPUT: u32 = 12;

pub(super) enum Axis {
    Fixed(usize),
    Symbolic(String),
    Unknown,
}

#[derive(Clone)]
pub(super) enum Attribute {
    Integer(i64),
    Integers(Vec<i64>),
    Text(&'static str),
    /// A `GraphProto` that has no name yet.
    Graph(Message),
}

impl Attribute {
    pub(super) fn counts(counts: &[usize]) -> Self {
        Self::Integers(counts.iter().map(|&count| count as i64).collect())
    }
}

/// `TensorProto.DataType`
pub(super) fn data_type(dtype: DType) -> i64 {
    match dtype {
        DType::F32 => 1,
        DType::U8 => 2,
        DType::I8 => 3,
        DType::U16 => 4,
        DType::I16 => 5,
        DType::I32 => 6,
        DType::I64 => 7,
        DType::String => 8,
        DType::Bool => 9,
        DType::F16 => 10,
        DType::F64 => 11,
        DType::U32 => 12,
        DType::U64 => 13,
        DType::Complex64 => 14,
        DType::Complex128 => 15,
        DType::BF16 => 16,
        _ => 0,
    }
}

/// A `TensorProto` with no name yet.
pub(super) fn tensor(dtype: DType, sizes: &[usize], bytes: &[u8]) -> Message {
    let dims = sizes.iter().fold(Message::new(), |tensor, &size| tensor.integer(1, size as i64));
    dims.integer(2, data_type(dtype)).bytes(9, bytes)
}

pub(super) fn name_tensor(tensor: Message, name: &str) -> Message {
    tensor.bytes(8, name)
}

/// A `NodeProto` with no output yet.
pub(super) fn node<'a>(
    operator: &str,
    inputs: impl Iterator<Item = &'a str>,
    attributes: &[(&str, Attribute)],
) -> Message {
    let node = inputs.fold(Message::new(), |node, input| node.bytes(1, input)).bytes(4, operator);
    attributes.iter().fold(node, |node, (name, value)| {
        let named = Message::new().bytes(1, name);
        let attribute = match value {
            Attribute::Integer(value) => named.integer(3, *value).integer(20, 2),
            Attribute::Text(text) => named.bytes(4, text).integer(20, 3),
            Attribute::Graph(graph) => named.bytes(6, graph.clone().bytes(2, name)).integer(20, 5),
            Attribute::Integers(values) => {
                values.iter().fold(named, |list, &value| list.integer(8, value)).integer(20, 7)
            }
        };
        node.bytes(5, attribute)
    })
}

pub(super) fn add_output(node: Message, name: &str) -> Message {
    node.bytes(2, name)
}

/// Names a node and its last output.
pub(super) fn name_node(node: Message, name: &str) -> Message {
    add_output(node, name).bytes(3, name)
}

/// A `ValueInfoProto` of a tensor.
pub(super) fn value_info(name: &str, dtype: DType, axes: &[Axis]) -> Message {
    let shape = axes.iter().fold(Message::new(), |shape, axis| match axis {
        Axis::Fixed(size) => shape.bytes(1, Message::new().integer(1, *size as i64)),
        Axis::Symbolic(name) => shape.bytes(1, Message::new().bytes(2, name)),
        Axis::Unknown => shape.bytes(1, Message::new()),
    });
    let tensor = Message::new().integer(1, data_type(dtype)).bytes(2, shape);
    Message::new().bytes(1, name).bytes(2, Message::new().bytes(1, tensor))
}

/// A `ModelProto` around a `GraphProto` that has no name yet.
pub(super) fn model(graph: Message) -> Message {
    Message::new()
        .integer(1, IR_VERSION)
        .bytes(2, env!("CARGO_PKG_NAME"))
        .bytes(3, env!("CARGO_PKG_VERSION"))
        .bytes(8, Message::new().bytes(1, "").integer(2, OPSET))
        .bytes(7, graph.bytes(2, "main"))
}
