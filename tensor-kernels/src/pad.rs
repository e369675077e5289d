//! Extending a tensor with borders, or with copies of itself.

use super::narrow::{Rows, in_blocks};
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
    let mut padded = (1..x.sizes.len()).filter(|&axis| before[axis] + after[axis] > 0);
    let (first, second) = (padded.next(), padded.next());
    if first.is_none() {
        copy::copy(Isa::best(), out, x);
    } else if let (Some(axis), None) = (first, second)
        && (border == Border::Constant || !cfg!(target_os = "none"))
        && let Some(rows) = Rows::of(x, axis)
    {
        let sizes = [x.sizes[..axis].iter().product(), x.sizes[axis]];
        pad_rows(out, rows, sizes, [before[axis], after[axis]], border, constant);
    } else {
        (0..size).for_each(|index| append(out, index));
    }
    mirrors(after[0]).for_each(|index| append(out, size - 1 - index));
    fill(out, after[0]);
}

/// Appends so many `rows` of so many `entries` each, with more entries at both ends of each.
#[inline]
fn pad_rows<T: Element>(
    out: &mut Output<'_, T>,
    rows: Rows<'_, T>,
    [count, entries]: [usize; 2],
    [before, after]: [usize; 2],
    border: Border,
    constant: &T,
) {
    let len = rows.run / entries;
    if cfg!(target_os = "none") || border == Border::Constant && rows.run > 64 {
        for index in 0..count {
            out.extend_with(before * len, |_| constant.clone());
            out.extend_from_slice(rows.row(index));
            out.extend_with(after * len, |_| constant.clone());
        }
        return;
    }
    let width = (before + entries + after) * len;
    in_blocks(out, [count, width], constant, |block, top| {
        rows.write(top, block, width, before * len);
        let mut copy = |from, to| rows.columns(from * len, len).write(top, block, width, to * len);
        let Some(edge) = border.mirrored(0) else { return };
        (0..before).for_each(|distance| copy(edge + distance, before - 1 - distance));
        for distance in 0..after {
            copy(entries - 1 - edge - distance, before + entries + distance);
        }
    });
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

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng, collect, for_each_index};

    #[test]
    fn each_border_surrounds_any_layout() {
        let rng = &mut Rng::new(5);
        for case in 0..900 {
            let sizes = rng.sizes(1 + case % 4, 3000);
            let mut x = Operand::random(rng, &sizes, |rng| rng.bits() as u16);
            if case % 5 < 2 {
                x = Operand::contiguous(&sizes, x.to_vec());
            }
            let border = [Border::Constant, Border::Reflect, Border::Symmetric][case % 3];
            let edge = border.mirrored(0).unwrap_or(0);
            let [before, after] = [(); 2].map(|()| {
                let width = |&size: &usize| {
                    (rng.bits() as usize % 9).saturating_sub(4).min(size.saturating_sub(edge))
                };
                Vec::from_iter(sizes.iter().map(width))
            });
            let padded =
                Vec::from_iter((0..sizes.len()).map(|at| before[at] + sizes[at] + after[at]));
            let mut want = Vec::new();
            for_each_index(&padded, |index| {
                let source = |at: usize| match index[at].checked_sub(before[at]) {
                    None => border.mirrored(before[at] - 1 - index[at]),
                    Some(own) if own < sizes[at] => Some(own),
                    Some(own) => border.mirrored(own - sizes[at]).map(|back| sizes[at] - 1 - back),
                };
                let index: Option<Vec<usize>> = (0..sizes.len()).map(source).collect();
                want.push(index.map_or(7, |index| x.at(&index)));
            });
            if !want.is_empty() {
                let got =
                    collect(want.len(), |out| pad(out, x.strided(), [&before, &after], border, &7));
                assert!(got == want, "{sizes:?} by {before:?} and {after:?}, {border:?}");
            }
        }
    }
}
