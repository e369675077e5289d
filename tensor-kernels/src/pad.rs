//! Extending a tensor with borders, or with copies of itself.

use super::{Isa, Output, Strided, copy};
use crate::element::Element;

/// What a padding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Constant,
    /// A mirror image that leaves out the edge.
    Reflect,
    /// A mirror image that repeats the edge.
    Symmetric,
}

impl Border {
    /// The entry that padding mirrors at `distance` (from 0) beyond an edge, counted from that edge.
    #[inline(always)]
    pub fn mirrored(self, distance: usize) -> Option<usize> {
        match self {
            Self::Constant => None,
            Self::Reflect => Some(distance + 1),
            Self::Symmetric => Some(distance),
        }
    }
}

/// The entry `index` of the first axis.
#[inline(always)]
fn entry<T>(x: Strided<'_, T>, index: usize) -> Strided<'_, T> {
    Strided { offset: x.position(&[index]), sizes: &x.sizes[1..], strides: &x.strides[1..], ..x }
}

/// Appends `x` with `before` and `after` more entries along each axis. A mirror must lie inside `x`,
/// and the result must not be empty.
pub fn pad<T: Element>(
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    [before, after]: [&[usize]; 2],
    border: Border,
    constant: &T,
) {
    let Some(&size) = x.sizes.first() else { return out.push(x.data[x.offset].clone()) };
    let inner = [&before[1..], &after[1..]];
    let entry_len: usize = (1..x.sizes.len()).map(|i| before[i] + x.sizes[i] + after[i]).product();
    let append =
        |out: &mut Output<'_, T>, index| pad(out, entry(x, index), inner, border, constant);
    let mirrors = |count| (0..count).filter_map(|distance| border.mirrored(distance));
    let fill = |out: &mut Output<'_, T>, count: usize| {
        if border == Border::Constant {
            out.extend_with(count * entry_len, |_| constant.clone());
        }
    };

    fill(out, before[0]);
    mirrors(before[0]).rev().for_each(|index| append(out, index));
    if inner.iter().all(|widths| widths.iter().all(|&width| width == 0)) {
        copy::copy(Isa::best(), out, x);
    } else if let (&[_, len @ (1..)], &[_, 1], Border::Constant) = (x.sizes, x.strides, border) {
        // A row may be shorter than the bookkeeping of a call.
        for index in 0..size {
            out.extend_with(before[1], |_| constant.clone());
            out.extend_from_slice(&x.data[x.position(&[index])..][..len]);
            out.extend_with(after[1], |_| constant.clone());
        }
    } else {
        (0..size).for_each(|index| append(out, index));
    }
    mirrors(after[0]).for_each(|index| append(out, size - 1 - index));
    fill(out, after[0]);
}

/// Appends `x` repeated `multiples` times along each axis. The result must not be empty.
pub fn tile<T: Element>(out: &mut Output<'_, T>, x: Strided<'_, T>, multiples: &[usize]) {
    let Some((&times, inner)) = multiples.split_first() else {
        return out.push(x.data[x.offset].clone());
    };
    let block = x.len() * inner.iter().product::<usize>();
    out.part(block * times, |out| {
        if block == x.len() {
            copy::copy(Isa::best(), out, x);
        } else if let (&[rows, len], &[apart, step], &[across]) = (x.sizes, x.strides, inner) {
            // A row may be shorter than the bookkeeping of a call.
            copy::copy(
                Isa::best(),
                out,
                Strided { sizes: &[rows, across, len], strides: &[apart, 0, step], ..x },
            );
        } else {
            (0..x.sizes[0]).for_each(|index| tile(out, entry(x, index), inner));
        }
        // Doubling what is there takes few calls however short the block is.
        while out.remaining() > 0 {
            out.extend_from_within(out.remaining().min(block * times - out.remaining()));
        }
    });
}
