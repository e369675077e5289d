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

/// The values of the first operand at the indices of the second, in any order.
fn entries(x: &[AnyTensor]) -> Matrix {
    let indices: Tensor<i64, shape![None, 2]> =
        operand(x, 1).try_into_shape().expect("they are pairs");
    let [rows, columns] = [0, 1].map(|at| indices.max(axis![0])[at] as usize + 1);
    Sparse::new(indices, operand::<f32>(x, 0).flatten(..), dims![rows, columns])
        .expect("they are in range")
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
        ragged_min [let r = ragged::<f32>(x)] = r.min(axis![1]);
        ragged_prod [let r = ragged::<f32>(x)] = r.prod(axis![1]);
        ragged_any [let r = ragged::<f32>(x).greater(0.9)] = r.any(axis![1]);
        ragged_all [let r = ragged::<f32>(x).less(0.9)] = r.all(axis![1]);
        ragged_sum_columns [let r = ragged::<f32>(x)] = r.sum(axis![0]);
        ragged_slice [let r = ragged::<f32>(x)] = r.slice(s![:, 1:]) => |r| r.flat_values().clone();
        ragged_from_row_lengths [let x = x.to_vec()] = ragged::<f32>(&x) => |r| r.flat_values().clone();
        ragged_from_padded [let m = ragged::<f32>(x).to_dense()] = Ragged::from_padded(&m, 0.0).expect("it has rows") => |r| r.flat_values().clone();
        ragged_from_prefixes [let (m, lengths) = (ragged::<f32>(x).to_dense(), ragged::<f32>(x).row_lengths())] = Ragged::from_prefixes(&m, &lengths).expect("it has rows") => |r| r.flat_values().clone();
        sparse_from_dense [let m = matrix(x, 0)] = Sparse::from_dense(&m) => |s| s.values().clone();
        sparse_to_dense [let s = sparse(x, 0)] = s.to_dense();
        sparse_matmul [let (s, dense) = (sparse(x, 0), matrix(x, 1))] = s.matmul(&dense);
        sparse_sum [let s = sparse(x, 0)] = s.sum(axis![1]);
        sparse_add [let (s, t) = (sparse(x, 0), sparse(x, 1))] = &s + &t => |s| s.values().clone();
        sparse_transpose [let s = sparse(x, 0)] = s.transpose() => |s| s.values().clone();
        sparse_sum_columns [let s = sparse(x, 0)] = s.sum(axis![0]);
        sparse_sum_sparse [let s = sparse(x, 0)] = s.sum_sparse(axis![0]) => |s| s.values().clone();
        sparse_scale [let s = sparse(x, 0)] = &s * 2.0 => |s| s.values().clone();
        sparse_add_dense [let (s, dense) = (sparse(x, 0), matrix(x, 1))] = &s + &dense;
        sparse_reorder [let s = entries(x)] = s.reorder() => |s| s.values().clone();
        sparse_coalesce [let s = entries(x)] = s.coalesce() => |s| s.values().clone();
        join [let s = strings(x)] = s.join(&s, " ") => |s| s.byte_lengths();
        split_at_most [let s = strings(x)] = s.split_at_most(2, " ") => |r| r.flat_values().byte_lengths();
        unicode_encode [let r = strings(x).unicode_decode()] = r.unicode_encode() => |s| s.byte_lengths();
        byte_lengths [let s = strings(x)] = s.byte_lengths();
        char_lengths [let s = strings(x)] = s.char_lengths();
        to_number [let s = strings(x)] = s.to_number::<f32>().expect("they are numbers");
        split_whitespace [let s = strings(x)] = s.split_whitespace() => |r| r.flat_values().byte_lengths();
        split_on [let s = strings(x)] = s.split_on(" ") => |r| r.flat_values().byte_lengths();
        bytes_split [let s = strings(x)] = s.bytes_split() => |r| r.flat_values().byte_lengths();
        unicode_decode [let s = strings(x)] = s.unicode_decode() => |r| r.flat_values().clone();
    }
}
