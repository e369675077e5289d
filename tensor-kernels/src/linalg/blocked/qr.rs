//! Householder's reflections, a panel of them at a time.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::super::field::*;
use super::super::rows::{clear_column, multiply_out, subtract};
use super::block::{Block, Target, product};

/// The reflections that are applied together.
const PANEL: usize = 16;

pub fn triangulate<T: Field>(columns: &mut [T], len: usize, diagonal: &mut [T::Real]) {
    for first in (0..diagonal.len()).step_by(PANEL) {
        let end = diagonal.len().min(first + PANEL);
        (first..end).for_each(|j| diagonal[j] = clear_column(&mut columns[..end * len], len, j, j));
        reflect_later(columns, len, first..end, true);
    }
}

pub fn expand<T: Field>(columns: &mut [T], len: usize, count: usize) {
    for first in (0..count).step_by(PANEL).rev() {
        let end = count.min(first + PANEL);
        reflect_later(&mut columns[..count * len], len, first..end, false);
        multiply_out(&mut columns[first * len..], len, end - first, first);
    }
}

/// Applies the reflections kept in the columns of `panel` to all later ones, `in_order` or in reverse.
fn reflect_later<T: Field>(columns: &mut [T], len: usize, panel: Range<usize>, in_order: bool) {
    let (later, top, count) = (panel.end..columns.len() / len, panel.start, panel.len());
    if later.is_empty() {
        return;
    }
    let (height, width) = (len - top, later.len());
    let mut vectors = vec![T::ZERO; count * height];
    for (j, vector) in vectors.chunks_exact_mut(height).enumerate() {
        vector[j..].copy_from_slice(&columns[(top + j) * len..][top + j..len]);
        vector[j] = T::ONE;
    }
    let (whole, targets) =
        (Block::of(height, 0..count, 0..height), Block::of(len, later.clone(), top..len));
    let turned = whole.transposed();
    let overlaps = product(whole.strided(&vectors), turned.strided(&vectors));
    // How much of each vector every column loses, given what the vectors before it have taken.
    let weights = product(targets.strided(columns), turned.strided(&vectors));
    let mut shares = vec![T::ZERO; count * width];
    let order = |step: usize| if in_order { step } else { count - 1 - step };
    for step in 0..count {
        let (j, mut share) = (order(step), Vec::with_capacity(width));
        share.extend(weights[j..].iter().step_by(count));
        for earlier in (0..step).map(order) {
            subtract(
                &mut share,
                overlaps[j * count + earlier],
                &shares[earlier * width..][..width],
            );
        }
        let tau = columns[(top + j) * len + top + j];
        shares[j * width..].iter_mut().zip(share).for_each(|(place, share)| *place = tau * share);
    }
    let shares = (Some(&shares[..]), Block::of(width, 0..count, 0..width).transposed());
    Target::new(columns, len).subtract([later.start, top], shares, (Some(&vectors), whole));
}
