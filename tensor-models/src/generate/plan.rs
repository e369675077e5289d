//! Where each buffer lies in a model's one block of memory.
//!
//! No plan can be smaller than the most bytes that are alive at once. A search places the buffers in
//! the order in which they are made, each at one end of a gap, and nearly always reaches that bound.
//! Where it does not, it tries again with a little more room.

use crate::limits;
use crate::primitives::error::Result;

/// The places that one search may try, beyond one for each buffer.
const PATIENCE: usize = 4096;
/// The most buffers, and the most that are alive at once.
const MOST: [usize; 2] = [1 << 14, 1 << 9];

/// Its life runs from the step `first` to the step `last`, and takes in both.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buffer {
    pub(super) bytes: usize,
    pub(super) first: usize,
    pub(super) last: usize,
}

/// The offset of each buffer, and the size of the block. The buffers are in the order of `first`.
pub(super) fn offsets(buffers: &[Buffer]) -> Result<(Vec<usize>, usize)> {
    // For each buffer, the earlier ones that are still alive when it is made.
    let (mut rivals, mut alive) = (Vec::new(), Vec::<usize>::new());
    for (at, buffer) in buffers.iter().enumerate() {
        alive.retain(|&other| buffers[other].last >= buffer.first);
        if at >= MOST[0] || alive.len() >= MOST[1] {
            let message =
                format!("the model has over {} tensors, or over {} at once", MOST[0], MOST[1]);
            return Err(limits::exceeded(message));
        }
        rivals.push(alive.clone());
        alive.push(at);
    }
    let load = |at: usize| rivals[at].iter().chain([&at]).map(|&other| buffers[other].bytes).sum();
    let least: usize = (0..buffers.len()).map(load).max().unwrap_or(0);
    let mut room = least;
    loop {
        if let Some(offsets) = search(buffers, &rivals, room) {
            return Ok((offsets, room));
        }
        room = (room + (room - least) / 2 + least / 256 + 1).next_multiple_of(8);
    }
}

fn search(buffers: &[Buffer], rivals: &[Vec<usize>], room: usize) -> Option<Vec<usize>> {
    // The places that remain to be tried for each buffer so far.
    let (mut offsets, mut untried) = (Vec::new(), Vec::<Vec<usize>>::new());
    for _ in 0..=buffers.len() + PATIENCE {
        let at = offsets.len();
        if at == buffers.len() {
            return Some(offsets);
        }
        untried.push(places(buffers, at, &rivals[at], &offsets, room));
        if untried[at].is_empty() {
            // Only moving a rival can make room, so the buffers after the last of those stay untried.
            untried.truncate(rivals[at].last()? + 1);
            while untried.pop_if(|places| places.is_empty()).is_some() {}
        }
        let place = untried.last_mut()?.pop()?;
        offsets.truncate(untried.len() - 1);
        offsets.push(place);
    }
    None
}

/// Both ends of each gap that the buffer `at` fits in, the best last: that is against whatever lives
/// longest, so that the gaps that open later are in one piece.
fn places(
    buffers: &[Buffer],
    at: usize,
    rivals: &[usize],
    offsets: &[usize],
    room: usize,
) -> Vec<usize> {
    let span = |&other: &usize| {
        (offsets[other], offsets[other] + buffers[other].bytes, buffers[other].last)
    };
    let mut taken: Vec<_> = rivals.iter().map(span).filter(|span| span.0 < span.1).collect();
    taken.extend([(0, 0, usize::MAX), (room, room, usize::MAX)]);
    taken.sort_unstable();
    let mut places = Vec::new();
    for &[(_, start, below), (end, _, above)] in taken.array_windows() {
        if let Some(spare) = (end - start).checked_sub(buffers[at].bytes) {
            places.push((below, start));
            places.extend((spare > 0).then_some((above, start + spare)));
        }
    }
    places.sort_by_key(|&(lives, offset)| (lives, std::cmp::Reverse(offset)));
    places.into_iter().map(|place| place.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planned(buffers: &[Buffer]) -> usize {
        let (offsets, room) = offsets(buffers).unwrap();
        for (a, (one, &start)) in buffers.iter().zip(&offsets).enumerate() {
            assert!(start + one.bytes <= room && start % 8 == 0);
            for (other, &begin) in buffers[..a].iter().zip(&offsets) {
                let is_apart = start + one.bytes <= begin || begin + other.bytes <= start;
                assert!(is_apart || other.last < one.first || one.bytes.min(other.bytes) == 0);
            }
        }
        room
    }

    #[test]
    fn a_chain_takes_its_largest_neighbours() {
        // Placing the largest first would take 64,512.
        let sizes = [27_648, 18_432, 18_432, 36_864, 9_216, 18_432].into_iter().enumerate();
        let chain: Vec<_> =
            sizes.map(|(first, bytes)| Buffer { bytes, first, last: first + 1 }).collect();
        assert_eq!(planned(&chain), 18_432 + 36_864);
    }

    #[test]
    fn buffers_that_live_together_never_overlap() {
        let mut state = 1u32;
        let mut below = |bound: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((state >> 16) % bound) as usize
        };
        for count in 0..24 {
            let buffer = |first| Buffer { bytes: 8 * below(40), first, last: first + below(5) };
            planned(&(0..count).map(buffer).collect::<Vec<_>>());
        }
    }
}
