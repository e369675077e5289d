//! How much memory reading takes.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tensor_core::io::{self, Archive, Bundle, Csv, ReadOptions};
use tensor_core::prelude::*;

use crate::support::scratch;

thread_local! {
    /// This thread's bytes in use, and the most so far.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(change: isize) {
    let (now, peak) = BYTES.get();
    // A request that the system refuses is counted too, and can be of any size.
    let now = now.saturating_add(change);
    BYTES.set((now, peak.max(now)));
}

// SAFETY: each call is passed to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The result of `work`, and the most bytes that it added to those in use.
pub fn peak_of<X>(work: impl FnOnce() -> X) -> (X, isize) {
    BYTES.set((0, 0));
    (work(), BYTES.get().1)
}

#[test]
fn loading_holds_the_weights_and_little_else() {
    const BYTES: isize = 4 << 20;
    type Weights = (Tensor<f32, shape![1024, 1024]>,);
    let (single, double, zipped) = (scratch("f32.st"), scratch("f64.st"), scratch("f32.npz"));
    let mut weights: Weights = (Tensor::ones(),);
    let (_, saving) = peak_of(|| io::write_module(&single, &weights).unwrap());
    io::write_module(&double, &(Tensor::<f64, shape![1024, 1024]>::ones(),)).unwrap();
    Bundle::new().module("", &weights).write_npz(&zipped).unwrap();

    for path in [&single, &double, &zipped] {
        let mut file = ReadOptions::new().convert(true).open_archive(path).unwrap();
        let (loaded, peak) = peak_of(|| file.read_module::<Weights>("").unwrap());
        assert_eq!(loaded.0[[1023, 1023]], 1.0);
        assert!((BYTES..BYTES * 9 / 8).contains(&peak), "{path:?}: {peak}");
    }
    let (_, replacing) =
        peak_of(|| Archive::open(&single).unwrap().load_module("", &mut weights).unwrap());
    assert!(saving < BYTES / 8 && replacing < BYTES / 8, "{saving} {replacing}");
}

#[test]
fn rows_stream_in_constant_memory() {
    let path = scratch("long.csv");
    std::fs::write(&path, format!("1,{}2\n", " ".repeat(200)).repeat(10_000)).unwrap();
    let (sum, peak) =
        peak_of(|| Csv::new().rows::<i32>(&path).unwrap().map(|row| row.unwrap()[1]).sum::<i32>());
    assert!(sum == 20_000 && peak < 1 << 19, "{sum} {peak}");
}
