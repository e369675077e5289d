//! Tests that run with no operating system. Without the `alloc` feature there is no allocator to link.
#![no_std]
#![no_main]

#[cfg(feature = "alloc")]
extern crate alloc;

/// Defines tests, and a `run` that calls each. A failure panics, which ends QEMU with exit code 1.
macro_rules! tests {
    ($(fn $name:ident() $body:block)*) => {
        $(fn $name() $body)*

        pub fn run() {$(
            $name();
            cortex_m_semihosting::hprintln!("test {} ... ok", stringify!($name));
        )*}
    };
}

#[cfg(feature = "alloc")]
mod heap;
#[cfg(not(feature = "alloc"))]
mod static_shapes;

// It provides the critical section.
use cortex_m as _;
use cortex_m_semihosting::debug;
use panic_semihosting as _;

#[cortex_m_rt::entry]
fn main() -> ! {
    #[cfg(not(feature = "alloc"))]
    static_shapes::run();
    #[cfg(feature = "alloc")]
    {
        heap::start();
        heap::run();
    }
    debug::exit(debug::EXIT_SUCCESS);
    unreachable!("QEMU has ended")
}
