//! Writing Protocol Buffers, which TensorBoard's logs and ONNX models are made of.

use alloc::vec::Vec;

/// The wire types that follow a field's number in its key.
const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const SIZED: u64 = 2;
const FIXED_32: u64 = 5;

/// An encoded message. Each method appends one field; a repeated field is appended again.
#[derive(Clone, Default)]
pub(crate) struct Message(Vec<u8>);

impl Message {
    #[inline]
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// An `int32`, `int64`, `bool` or enum field.
    #[inline]
    pub(crate) fn integer(self, field: u32, value: i64) -> Self {
        self.key(field, VARINT).varint(value as u64)
    }

    #[inline]
    pub(crate) fn float(self, field: u32, value: f32) -> Self {
        self.key(field, FIXED_32).raw(&value.to_le_bytes())
    }

    #[inline]
    pub(crate) fn double(self, field: u32, value: f64) -> Self {
        self.key(field, FIXED_64).raw(&value.to_le_bytes())
    }

    /// A `bytes`, `string` or message field.
    pub(crate) fn bytes(self, field: u32, value: impl AsRef<[u8]>) -> Self {
        let value = value.as_ref();
        self.key(field, SIZED).varint(value.len() as u64).raw(value)
    }

    #[cfg(feature = "onnx")]
    #[inline]
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    #[inline]
    fn key(self, field: u32, wire_type: u64) -> Self {
        self.varint(u64::from(field) << 3 | wire_type)
    }

    #[inline]
    fn varint(mut self, mut value: u64) -> Self {
        while value > 0x7f {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.raw(&[value as u8])
    }

    #[inline]
    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

impl AsRef<[u8]> for Message {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_their_wire_form() {
        let inner = Message::new().integer(1, 300);
        assert_eq!(inner.as_ref(), [0x08, 0xac, 0x02]);
        assert_eq!(Message::new().bytes(16, inner).as_ref(), [0x82, 0x01, 3, 0x08, 0xac, 0x02]);
        assert_eq!(Message::new().float(2, 1.0).as_ref(), [0x15, 0, 0, 0x80, 0x3f]);
        assert_eq!(Message::new().double(1, -2.0).as_ref(), [0x09, 0, 0, 0, 0, 0, 0, 0, 0xc0]);
        assert_eq!(Message::new().integer(1, -1).as_ref().len(), 11);
    }
}
