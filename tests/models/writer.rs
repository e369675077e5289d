//! ONNX files, field by field, so that a test can also write a wrong one.

use tensor_core::Graph;

use crate::Any;

pub const FLOAT: i64 = 1;
pub const INT64: i64 = 7;

/// A message of Protocol Buffers.
#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value > 0x7f {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    pub fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }

    fn attribute(self, name: &str, value: Self) -> Self {
        self.bytes(5, value.bytes(1, name))
    }

    pub fn with_int(self, name: &str, value: i64) -> Self {
        self.attribute(name, Self::default().int(3, value))
    }

    pub fn with_ints(self, name: &str, values: &[i64]) -> Self {
        self.attribute(name, values.iter().fold(Self::default(), |list, &value| list.int(8, value)))
    }

    pub fn with_text(self, name: &str, text: &str) -> Self {
        self.attribute(name, Self::default().bytes(4, text))
    }

    pub fn with_graph(self, name: &str, graph: Self) -> Self {
        self.attribute(name, Self::default().bytes(6, graph))
    }

    /// Adds a node to a graph, from text such as `y z = Split x`.
    pub fn node(self, text: &str) -> Self {
        self.add(node(text))
    }

    pub fn add(self, node: Self) -> Self {
        self.bytes(1, node)
    }

    /// Adds an input to a graph, with sizes such as `batch 3`.
    pub fn input(self, name: &str, element: i64, sizes: &str) -> Self {
        let dim = |size: &str| match size.parse() {
            Ok(size) => Self::default().int(1, size),
            Err(_) => Self::default().bytes(2, size),
        };
        let shape =
            sizes.split_whitespace().fold(Self::default(), |shape, size| shape.bytes(1, dim(size)));
        let ty = Self::default().bytes(1, Self::default().int(1, element).bytes(2, shape));
        self.bytes(11, Self::default().bytes(1, name).bytes(2, ty))
    }

    pub fn output(self, name: &str) -> Self {
        self.bytes(12, Self::default().bytes(1, name))
    }

    pub fn stored(self, tensor: Self) -> Self {
        self.bytes(5, tensor)
    }

    pub fn weight(self, name: &str, values: &Any) -> Self {
        let sizes: Vec<_> = values.shape().iter().map(|&size| size as i64).collect();
        let bytes: Vec<_> = values.to_vec().into_iter().flat_map(f32::to_le_bytes).collect();
        self.stored(tensor(name, FLOAT, &sizes).bytes(9, bytes))
    }

    pub fn number(self, name: &str, value: f32) -> Self {
        self.stored(tensor(name, FLOAT, &[]).bytes(9, value.to_le_bytes()))
    }

    pub fn integers(self, name: &str, sizes: &[i64], values: &[i64]) -> Self {
        self.stored(values.iter().fold(tensor(name, INT64, sizes), |own, &value| own.int(7, value)))
    }

    /// A model of this graph.
    pub fn model(self) -> Self {
        Self::default().bytes(7, self).bytes(8, Self::default().int(2, 17))
    }

    pub fn load(&self) -> Graph {
        Graph::decode(&self.0).unwrap()
    }
}

pub fn graph() -> Message {
    Message::default()
}

pub fn node(text: &str) -> Message {
    let (outputs, call) = text.split_once(" = ").unwrap();
    let mut words = call.split_whitespace();
    let node = Message::default().bytes(4, words.next().unwrap());
    let node = words.fold(node, |node, input| node.bytes(1, input.trim_matches('_')));
    outputs.split_whitespace().fold(node, |node, output| node.bytes(2, output))
}

/// A tensor with no data yet.
pub fn tensor(name: &str, element: i64, sizes: &[i64]) -> Message {
    sizes
        .iter()
        .fold(Message::default(), |own, &size| own.int(1, size))
        .int(2, element)
        .bytes(8, name)
}
