//! Other tests share both caches, so these hold only what is true whether or not anything is kept.

use std::thread;
use std::vec::Vec;

use super::blocks::Block;
use super::{Lines, free_spare_buffers};
use crate::{AnySlice, Buffer};

const LARGE: usize = 64 << 10;

/// Blocks that live together, each of which must keep its own mark at both ends.
fn hold(sizes: impl Iterator<Item = usize>) {
    let ends =
        |block: &Block| [0, block.size() - 1].map(|at| block.start().as_ptr().wrapping_add(at));
    let blocks = Vec::from_iter(
        sizes.map(|size| Block::new(size).filter(|block| block.size() >= size).unwrap()),
    );
    #[allow(unsafe_code)]
    // SAFETY: both ends are bytes of the block, and are written before they are read.
    unsafe {
        for (mark, block) in blocks.iter().enumerate() {
            ends(block).iter().for_each(|end| end.write(mark as u8));
        }
        for (mark, block) in blocks.iter().enumerate() {
            assert_eq!(ends(block).map(|end| end.read()), [mark as u8; 2]);
        }
    }
}

#[test]
fn a_kept_block_has_one_holder_at_a_time() {
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for round in 0..4 {
                    hold([LARGE + 900 - 300 * round, LARGE - 1, LARGE, 2 * LARGE].into_iter());
                }
                free_spare_buffers();
            });
        }
    });
}

#[test]
fn more_blocks_than_are_kept_are_freed() {
    hold(core::iter::repeat_n(LARGE, 258));
    free_spare_buffers();
}

#[test]
fn a_buffer_in_a_kept_block_has_its_own_elements() {
    for (len, value) in [(17, 1_u8), (16, 2), (17, 3)] {
        let page = [value; LARGE / 16];
        let mut buffer = Buffer::build(len, &mut |out| _ = out.fill(page)).unwrap();
        assert!(buffer.get_mut().unwrap() == std::vec![page; len]);
    }
}

#[test]
fn a_copy_follows_its_buffer_and_outlives_it() {
    #[allow(unsafe_code)]
    fn first(buffer: &Buffer<u8>) -> Option<impl Fn() -> u8 + use<>> {
        let make = || {
            let mut lines = Lines::new(1);
            // SAFETY: there is room for a byte.
            unsafe { lines.as_mut_ptr::<u8>().write(buffer.as_slice()[0]) };
            lines
        };
        let copy = AnySlice::of_buffer(buffer).derived()?.get(&[0], 1, &make)?;
        // SAFETY: `make` wrote it.
        Some(move || unsafe { copy.as_ptr::<u8>().read() })
    }

    let mut buffer = Buffer::build(1, &mut |out| out.push(1)).unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            let own = buffer.clone();
            scope
                .spawn(move || assert!((0..2).all(|_| first(&own).is_none_or(|read| read() == 1))));
        }
    });
    let old = first(&buffer).unwrap();
    buffer.get_mut().unwrap()[0] = 2;
    let new = (0..3).find_map(|_| first(&buffer)).unwrap();
    let other = buffer.clone();
    let dropping = thread::spawn(move || drop(other));
    drop(buffer);
    dropping.join().unwrap();
    assert_eq!([old(), new()], [1, 2]);
}
