//! Nested loops over strided memory, as text.

use super::refusal;
use crate::kernels::row_major;
use crate::primitives::error::Result;

/// How a pointer moves through its tensor as the loops run, in elements.
#[derive(Clone)]
pub(super) struct Access {
    pub(super) name: String,
    /// The elements of the tensor.
    len: usize,
    pub(super) offset: usize,
    pub(super) strides: Vec<isize>,
}

impl Access {
    pub(super) fn whole(name: &str, sizes: &[usize]) -> Self {
        let mut strides = vec![0; sizes.len()];
        row_major(sizes, &mut strides);
        Self { name: name.into(), len: sizes.iter().product(), offset: 0, strides }
    }

    /// For loops over `rank` axes, to which a tensor of these `sizes` broadcasts.
    pub(super) fn stretched(mut self, sizes: &[usize], rank: usize) -> Self {
        let moving = self
            .strides
            .iter()
            .zip(sizes)
            .map(|(&stride, &size)| if size == 1 { 0 } else { stride });
        self.strides =
            std::iter::repeat_n(0, rank.saturating_sub(sizes.len())).chain(moving).collect();
        self
    }

    /// Starting `steps` further along `axis`.
    pub(super) fn skipping(mut self, axis: usize, steps: usize) -> Self {
        self.offset = self.offset.wrapping_add_signed(self.strides[axis] * steps as isize);
        self
    }

    /// Refuses loops over `sizes` that would leave the tensor, if each turn uses a `run` of elements.
    pub(super) fn check(&self, sizes: &[usize], run: usize) -> Result<()> {
        let reaches = sizes
            .iter()
            .zip(&self.strides)
            .map(|(&size, &stride)| (size as i128 - 1) * stride as i128);
        let (low, high) =
            reaches.fold((0, 0), |(low, high), reach| (low + reach.min(0), high + reach.max(0)));
        let offset = self.offset as i128;
        let is_inside = offset + low >= 0 && offset + high + run as i128 <= self.len as i128;
        match sizes.len() == self.strides.len() && (is_inside || sizes.contains(&0)) {
            true => Ok(()),
            false => Err(refusal("its operands do not suit its result")),
        }
    }
}

/// The size of a loop, and each access's stride in it.
type Loop = (usize, Vec<isize>);

/// The loops over the `axes` of `sizes`, with those joined that every access runs through in one go.
fn merged(sizes: &[usize], axes: impl Fn(usize) -> bool, accesses: &[&Access]) -> Vec<Loop> {
    let mut loops = Vec::<Loop>::new();
    for (axis, &size) in sizes.iter().enumerate().filter(|&(axis, &size)| axes(axis) && size != 1) {
        let strides: Vec<_> = accesses.iter().map(|access| access.strides[axis]).collect();
        match loops.last_mut() {
            Some(outer)
                if outer
                    .1
                    .iter()
                    .zip(&strides)
                    .all(|(&outer, inner)| outer == inner * size as isize) =>
            {
                *outer = (outer.0 * size, strides);
            }
            _ => loops.push((size, strides)),
        }
    }
    loops
}

/// `body` inside `loops`, where the name of each access points at its element.
fn written(loops: &[Loop], accesses: &[&Access], body: &str) -> String {
    loops.iter().rev().fold(body.into(), |inner, (size, strides)| {
        let moving = accesses.iter().zip(strides).filter(|(_, stride)| **stride != 0);
        let moves: String = moving
            .map(|(Access { name, .. }, stride)| {
                format!("let {name} = {name}.offset(i * {stride}); ")
            })
            .collect();
        format!("for i in 0..{size}isize {{ {moves}{inner} }}")
    })
}

/// `body` with each pointer at its access's first element.
fn started(accesses: &[&Access], body: &str) -> String {
    let moved = accesses.iter().filter(|access| access.offset > 0);
    let starts: String = moved
        .map(|Access { name, offset, .. }| format!("let {name} = {name}.add({offset}); "))
        .collect();
    format!("{{ {starts}{body} }}\n")
}

/// `body` for each index of `sizes`.
pub(super) fn each(sizes: &[usize], accesses: &[&Access], body: &str) -> Result<String> {
    in_lanes(sizes, &vec![false; sizes.len()], accesses, |_| body.into())
}

/// Loops over the axes that are not `inner`. Their `body` is given a way to loop over those that are.
pub(super) fn in_lanes(
    sizes: &[usize],
    inner: &[bool],
    accesses: &[&Access],
    body: impl FnOnce(&dyn Fn(&str) -> String) -> String,
) -> Result<String> {
    accesses.iter().try_for_each(|access| access.check(sizes, 1))?;
    if sizes.contains(&0) {
        let is_unused = sizes.iter().zip(inner).any(|(&size, &inner)| size == 0 && !inner);
        return if is_unused {
            Ok(String::new())
        } else {
            Err(refusal("it runs along an empty axis"))
        };
    }
    let [outer, lane] =
        [false, true].map(|side| merged(sizes, |axis| inner[axis] == side, accesses));
    let body = body(&|body| format!("{{ {} }}", written(&lane, accesses, body)));
    Ok(started(accesses, &written(&outer, accesses, &body)))
}

/// `body` for each index of `sizes`, where each access uses a run of as many elements as it says.
pub(super) fn each_run(sizes: &[usize], runs: &[(&Access, usize)], body: &str) -> Result<String> {
    runs.iter().try_for_each(|(access, run)| access.check(sizes, *run))?;
    let accesses: Vec<_> = runs.iter().map(|run| run.0).collect();
    Ok(started(&accesses, &written(&merged(sizes, |_| true, &accesses), &accesses, body)))
}

/// A copy between places that do not overlap, of elements of `width` bytes.
pub(super) fn copy(sizes: &[usize], to: &Access, from: &Access, width: usize) -> Result<String> {
    /// The bytes from which a call of `memcpy` beats a loop.
    const LONG: usize = 32;

    [to, from].iter().try_for_each(|access| access.check(sizes, 1))?;
    if sizes.contains(&0) {
        return Ok(String::new());
    }
    let mut loops = merged(sizes, |_| true, &[to, from]);
    let run = loops
        .pop_if(|(size, strides)| *strides == [1, 1] && *size * width >= LONG)
        .map_or(1, |run| run.0);
    let body = format!("{}.copy_from_nonoverlapping({}, {run});", to.name, from.name);
    Ok(started(&[to, from], &written(&loops, &[to, from], &body)))
}
