//! Firmware that runs each model of a folder on its recorded inputs, and compares the outputs.
//!
//! It has no `#[global_allocator]`, so it would not link if anything needed one.
#![no_std]
#![no_main]

#[path = "../../cortex-m/src/meter.rs"]
mod meter;

use cortex_m_semihosting::{debug, hprintln};
use panic_semihosting as _;
use tensor_core::prelude::*;

/// How a model's outputs compare with the recorded ones, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Exact,
    /// Floats that differ only as sums in another order would.
    Close,
    Wrong,
}

fn agreement<T: Copy + PartialEq + 'static>(found: &[T], expected: &[T]) -> Agreement {
    let float = |x: &T| (x as &dyn core::any::Any).downcast_ref::<f32>().copied();
    let compare = |(found, expected)| match (float(found), float(expected)) {
        _ if found == expected => Agreement::Exact,
        (Some(a), Some(b)) if (a - b).abs() <= 1e-4 * (1.0 + b.abs()) => Agreement::Close,
        _ => Agreement::Wrong,
    };
    found.iter().zip(expected).map(compare).max().unwrap_or(Agreement::Exact)
}

/// The part of `all` that is one case of a tensor `like` this.
fn case<'a, T>(all: &'a [T], index: usize, like: &[T]) -> &'a [T] {
    &all[index * like.len()..][..like.len()]
}

/// A function that checks one model. `table.py` measures the code that `$run` reaches.
macro_rules! model {
    (
        $run:ident, $name:literal, $path:literal,
        [$($input:ident: $given:literal,)*], [$($output:ident: $wanted:literal,)*]
    ) => {
        || {
            include_model!(Model, $path);
            static mut MODEL: Model = Model::new();

            /// Gives a function that compares the outputs with those of a case.
            #[inline(never)]
            #[unsafe(no_mangle)]
            fn $run(model: &mut Model) -> impl Fn(usize) -> Agreement {
                let ($($output),*) = model.run_in_place();
                |index| Agreement::Exact$(.max({
                    let (all, found) = (const { &include_tensor!($wanted) }, $output.as_slice().unwrap());
                    agreement(found, case(all.as_slice().unwrap(), index, found))
                }))*
            }

            // SAFETY: this is the only use of it, and `main` calls this function once.
            let model = unsafe { (&raw mut MODEL).as_mut_unchecked() };
            let (mut worst, mut cost) = (Agreement::Exact, meter::Cost::default());
            for index in 0..[$(const { &include_tensor!($given) }.shape()[0]),*][0] {
                let ($($input),*) = model.input();
                $(
                    let (all, input) = (const { &include_tensor!($given) }, $input.as_mut_slice());
                    input.copy_from_slice(case(all.as_slice().unwrap(), index, input));
                )*
                let model = &mut *model;
                worst = worst.max(cost.measure(move || $run({ model }))(index));
            }
            hprintln!("model {:?} {} {}", worst, size_of::<Model>(), $name);
            cost.print(stringify!($run));
            worst
        }
    };
}

#[cortex_m_rt::entry]
#[allow(unused_parens, reason = "a model with one input or output has no tuple")]
fn main() -> ! {
    meter::start();
    let models: &[fn() -> Agreement] = &include!(concat!(env!("OUT_DIR"), "/models.rs"));
    let wrong = models.iter().filter(|check| check() == Agreement::Wrong).count();
    debug::exit(if wrong == 0 { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    unreachable!("QEMU has ended")
}
