//! The sweep's operations on ragged and sparse tensors, and on text.

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, ByteString};

use crate::work::{Work, operand, rows};

type Rows<T> = Ragged<T, shape![None, None]>;
type Matrix = Sparse<f32, shape![None, None]>;
type Strings = Tensor<ByteString, shape![None]>;

/// The values, cut into rows of these lengths.
fn ragged<T: Element>(x: &[AnyTensor]) -> Rows<T> {
    let lengths = operand::<i64>(x, 1).flatten(..);
    Ragged::from_row_lengths(operand::<T>(x, 0).flatten(..), lengths).expect("the lengths add up")
}

fn matrix(x: &[AnyTensor], at: usize) -> Tensor<f32, shape![None, None]> {
    operand(x, at).try_into_shape().expect("it is a matrix")
}

fn sparse(x: &[AnyTensor], at: usize) -> Matrix {
    Sparse::from_dense(matrix(x, at))
}

/// The bytes of the first operand, cut into strings of the second's lengths.
fn strings(x: &[AnyTensor]) -> Strings {
    let bytes = operand::<i32>(x, 0).cast::<u8>().to_vec();
    let mut rest = &bytes[..];
    let lengths = operand::<i64>(x, 1).to_vec().into_iter();
    lengths
        .map(|len| ByteString::from(rest.split_off(..len as usize).expect("the lengths add up")))
        .collect()
}

pub fn of_any_type(name: &str, x: &[AnyTensor]) -> Option<Work> {
    rows! { name, None;
        ragged_sum [let r = ragged::<f32>(x)] = r.sum(axis![1]);
        ragged_mean [let r = ragged::<f32>(x)] = r.mean(axis![1]);
        ragged_max [let r = ragged::<f32>(x)] = r.max(axis![1]);
        ragged_exp [let r = ragged::<f32>(x)] = r.exp() => |r| r.flat_values().clone();
        ragged_add [let r = ragged::<f32>(x)] = &r + &r => |r| r.flat_values().clone();
        ragged_to_dense [let r = ragged::<f32>(x)] = r.to_dense();
        sparse_from_dense [let m = matrix(x, 0)] = Sparse::from_dense(&m) => |s| s.values().clone();
        sparse_to_dense [let s = sparse(x, 0)] = s.to_dense();
        sparse_matmul [let (s, dense) = (sparse(x, 0), matrix(x, 1))] = s.matmul(&dense);
        sparse_sum [let s = sparse(x, 0)] = s.sum(axis![1]);
        sparse_add [let (s, t) = (sparse(x, 0), sparse(x, 1))] = &s + &t => |s| s.values().clone();
        sparse_transpose [let s = sparse(x, 0)] = s.transpose() => |s| s.values().clone();
        byte_lengths [let s = strings(x)] = s.byte_lengths();
        char_lengths [let s = strings(x)] = s.char_lengths();
        to_number [let s = strings(x)] = s.to_number::<f32>().expect("they are numbers");
        split_whitespace [let s = strings(x)] = s.split_whitespace() => |r| r.flat_values().byte_lengths();
        split_on [let s = strings(x)] = s.split_on(" ") => |r| r.flat_values().byte_lengths();
        bytes_split [let s = strings(x)] = s.bytes_split() => |r| r.flat_values().byte_lengths();
        unicode_decode [let s = strings(x)] = s.unicode_decode() => |r| r.flat_values().clone();
    }
}
