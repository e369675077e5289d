//! The `onnx` column of the table of operations.

use alloc::vec::Vec;

use super::proto::Attribute;
use super::writer::{Wire, Writer};

impl Writer {
    /// Writes one operator on `operands`, or a formula such as `Mul(x, Add(x, 1))`. The first operand
    /// is `x` or `a`, the next are `b` and `c`, and a number has the type of the first.
    pub(super) fn formula(&mut self, mut text: &str, operands: &[Wire]) -> Wire {
        match text.contains('(') {
            true => self.term(&mut text, operands),
            false => self.call(text, operands),
        }
    }

    /// Takes one term off the front of `text`.
    fn term(&mut self, text: &mut &str, operands: &[Wire]) -> Wire {
        let (word, rest) = text.split_at(text.find(['(', ',', ')']).unwrap_or(text.len()));
        *text = rest;
        let mut arguments = Vec::new();
        if rest.starts_with('(') {
            while !text.starts_with(')') {
                *text = text[1..].trim_start();
                arguments.push(self.term(text, operands));
            }
            *text = &text[1..];
            return self.call(word, &arguments);
        }
        match word {
            "x" | "a" => operands[0],
            "b" => operands[1],
            "c" => operands[2],
            _ => {
                self.number(word.parse().expect("a formula's leaf is a number"), operands[0].dtype)
            }
        }
    }

    fn call(&mut self, operator: &str, arguments: &[Wire]) -> Wire {
        match operator {
            // Floats have only C's remainder, with the dividend's sign, and must ask for it.
            "Mod" if arguments[0].dtype.is_float() => {
                self.op_with(operator, arguments, &[("fmod", Attribute::Integer(1))])
            }
            "Where" => self.select(arguments[0], arguments[1], arguments[2]),
            _ => self.op(operator, arguments),
        }
    }
}
