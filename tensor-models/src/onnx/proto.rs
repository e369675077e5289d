//! The messages of onnx.proto that a model needs, by their field numbers.
//!
//! prost decodes each field. Its derived messages would copy every weight twice, and take whatever
//! memory a small file asked for, so the messages are put together here.

use std::ops::Range;
use std::sync::Arc;

use prost::bytes::Buf;
use prost::encoding::{self, DecodeContext, WireType};

use super::source::Source;
use super::tensor::Tensor;
use super::{damaged, order};
use crate::limits;
use crate::primitives::error::Result;

pub(super) trait Field: Default {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()>;

    /// Adds to a repeated field.
    fn append(list: &mut Vec<Self>, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        // A list that grows holds up to twice its entries, and at first room for four.
        source.hold(size_of::<Self>() * if list.is_empty() { 4 } else { 2 })?;
        let mut entry = Self::default();
        entry.merge(wire, source)?;
        list.push(entry);
        Ok(())
    }
}

pub(super) trait Message: Default {
    fn field(&mut self, number: u32, wire: WireType, source: &mut Source<'_>) -> Result<()>;

    /// Reads the fields that lie before `end`.
    fn read(&mut self, source: &mut Source<'_>, end: u64) -> Result<()> {
        while source.position() < end {
            let (number, wire) = encoding::decode_key(source).map_err(damaged)?;
            self.field(number, wire, source)?;
        }
        if source.position() == end {
            Ok(())
        } else {
            Err(damaged("a field runs past the end of its message"))
        }
    }

    fn read_nested(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        let end = delimited(wire, source)?;
        source.depth += 1;
        // Each graph inside another is three messages deeper.
        if source.depth > 3 * limits::DEPTH + 8 {
            return Err(super::too_deep());
        }
        self.read(source, end)?;
        source.depth -= 1;
        Ok(())
    }
}

fn delimited(wire: WireType, source: &mut Source<'_>) -> Result<u64> {
    encoding::check_wire_type(WireType::LengthDelimited, wire).map_err(damaged)?;
    source.end_of_field()
}

macro_rules! numbers {
    ($($t:ty: $module:ident $wire:ident),*) => {$(
        impl Field for $t {
            fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
                encoding::$module::merge(wire, self, source, DecodeContext::default()).map_err(damaged)
            }

            fn append(list: &mut Vec<Self>, wire: WireType, source: &mut Source<'_>) -> Result<()> {
                let is_packed = wire == WireType::LengthDelimited;
                let end = if is_packed { source.end_of_field()? } else { source.position() + 1 };
                while source.position() < end {
                    let mut entry = Self::default();
                    source.hold(size_of::<Self>())?;
                    entry.merge(if is_packed { WireType::$wire } else { wire }, source)?;
                    list.push(entry);
                }
                Ok(())
            }
        }
    )*};
}

numbers!(i64: int64 Varint, f32: float ThirtyTwoBit);

impl Field for String {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        let len = (delimited(wire, source)? - source.position()).try_into().unwrap_or(usize::MAX);
        source.hold(len.saturating_add(16))?;
        let mut bytes = vec![0; len];
        source.copy_to_slice(&mut bytes);
        *self = Self::from_utf8(bytes)
            .unwrap_or_else(|text| Self::from_utf8_lossy(text.as_bytes()).into());
        Ok(())
    }
}

impl<T: Field> Field for Vec<T> {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        T::append(self, wire, source)
    }
}

impl<T: Field> Field for Option<T> {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        self.get_or_insert_default().merge(wire, source)
    }
}

impl<T: Field> Field for Arc<T> {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        source.hold(size_of::<T>())?;
        Self::get_mut(self).expect("nothing is shared until all is read").merge(wire, source)
    }
}

/// Where the elements of a tensor lie in the file, to be read once their type is known.
#[derive(Default)]
pub(super) struct Spans(pub Vec<Range<u64>>);

impl Field for Spans {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        let mut start = source.position();
        if wire == WireType::LengthDelimited {
            let end = source.end_of_field()?;
            start = source.position();
            source.skip_to(end);
        } else {
            encoding::skip_field(wire, 1, source, DecodeContext::default()).map_err(damaged)?;
        }
        source.hold(2 * size_of::<Range<u64>>())?;
        self.0.push(start..source.position());
        Ok(())
    }
}

macro_rules! messages {
    ($(
        $(#[$doc:meta])* $name:ident $(then $finish:path)? {
            $($($number:literal)|* $(#[$field_doc:meta])* $field:ident: $t:ty,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        pub(super) struct $name { $($(#[$field_doc])* pub $field: $t),* }

        impl Message for $name {
            fn field(&mut self, number: u32, wire: WireType, source: &mut Source<'_>) -> Result<()> {
                match number {
                    $($($number => self.$field.merge(wire, source),)*)*
                    _ => encoding::skip_field(wire, number, source, DecodeContext::default()).map_err(damaged),
                }
            }
        }

        impl Field for $name {
            fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
                self.read_nested(wire, source)$(.and_then(|()| $finish(self, source)))?
            }
        }
    )*};
}

messages! {
    Model {
        7 graph: Option<Graph>,
        8 opsets: Vec<Opset>,
        25 functions: Vec<Function>,
    }

    Opset {
        1 domain: String,
        2 version: i64,
    }

    Graph then order::of_graph {
        1 nodes: Vec<Arc<Node>>,
        5 initializers: Vec<Tensor>,
        11 inputs: Vec<ValueInfo>,
        12 outputs: Vec<ValueInfo>,
        13 values: Vec<ValueInfo>,
        15 sparse_initializers: Spans,
        /// The names that it takes from the graphs around it.
        free: Vec<String>,
    }

    Function then order::of_function {
        1 name: String,
        4 inputs: Vec<String>,
        5 outputs: Vec<String>,
        7 nodes: Vec<Arc<Node>>,
        9 opsets: Vec<Opset>,
        10 domain: String,
        11 defaults: Vec<Arc<Attribute>>,
        13 overload: String,
    }

    Node {
        1 inputs: Vec<String>,
        2 outputs: Vec<String>,
        3 name: String,
        4 operator: String,
        5 attributes: Vec<Arc<Attribute>>,
        7 domain: String,
        8 overload: String,
    }

    Attribute {
        1 name: String,
        2 float: f32,
        3 int: i64,
        4 text: String,
        5 tensor: Option<Tensor>,
        6 graph: Option<Arc<Graph>>,
        7 floats: Vec<f32>,
        8 ints: Vec<i64>,
        9 texts: Vec<String>,
        21 /** The attribute of the function around it that it stands for. */ refers_to: String,
    }

    ValueInfo {
        1 name: String,
        2 ty: Type,
    }

    Type {
        1 tensor: Option<TensorType>,
    }

    TensorType {
        1 element: i64,
        2 shape: Option<Shape>,
    }

    Shape {
        1 dims: Vec<Dim>,
    }

    Dim {
        1 size: Option<i64>,
        2 name: String,
    }

    /// `TensorProto`
    Stored {
        1 dims: Vec<i64>,
        2 element: i64,
        8 name: String,
        4 | 9 | 10 /** Raw bytes, and floats, which are stored alike. */ bytes: Spans,
        5 | 7 | 11 varints: Spans,
        13 external: Vec<Entry>,
        14 location: i64,
    }

    Entry {
        1 key: String,
        2 value: String,
    }
}

impl Node {
    /// The names that its branches or its body take from outside.
    pub fn captured(&self) -> impl Iterator<Item = &String> {
        self.attributes.iter().flat_map(|attribute| &attribute.graph).flat_map(|graph| &graph.free)
    }
}
