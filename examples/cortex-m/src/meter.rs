//! Counting the instructions and the stack of a call, under QEMU.

use core::hint::black_box;

use cortex_m::register::msp;
use cortex_m_semihosting::hprintln;

/// The board's first timer, which counts down in 32 bits: its control, its value, and its reload value.
const TIMER: *mut u32 = 0x4000_0000 as _;
/// The words of stack that are watched. Any call that keeps to its budget takes far fewer.
const WATCHED: usize = 10_000;
const PAINT: u32 = 0xdead_c0de;

/// Whether this is the M4F's board, and not the M0's, which has another timer.
const COUNTS: bool = cfg!(target_abi = "eabihf");

pub fn start() {
    for (register, value) in [(2, u32::MAX), (1, u32::MAX), (0, 1)].into_iter().filter(|_| COUNTS) {
        // SAFETY: nothing else uses the timer.
        unsafe { TIMER.add(register).write_volatile(value) };
    }
}

#[inline(always)]
fn now() -> u32 {
    // SAFETY: reading the timer changes nothing.
    if COUNTS { unsafe { TIMER.add(1).read_volatile() } } else { 0 }
}

/// The most that any one call has taken.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    instructions: u32,
    stack_bytes: usize,
}

impl Cost {
    /// Calls `work`, which should be one call of a function that is not inlined.
    #[inline(never)]
    pub fn measure<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let floor = (msp::read() as *mut u32).wrapping_sub(WATCHED);
        for word in 0..WATCHED {
            // SAFETY: the memory below the stack pointer is free, and no interrupt is enabled.
            unsafe { floor.add(word).write_volatile(PAINT) };
        }
        let before = now();
        let result = work();
        let ticks = before.wrapping_sub(now());
        let mut untouched = 0;
        // SAFETY: as above.
        while untouched < WATCHED && unsafe { floor.add(untouched).read_volatile() } == PAINT {
            untouched += 1;
        }
        // At `-icount shift=7` an instruction takes 128 ns, and a tick of the 25 MHz clock 40.
        self.instructions = self.instructions.max((u64::from(ticks) * 40 / 128) as u32);
        self.stack_bytes = self.stack_bytes.max(4 * (WATCHED - untouched));
        black_box(result)
    }

    /// Prints the line that `report.py` completes with the size of `function`'s code.
    pub fn print(self, function: &str) {
        hprintln!("cost {} {} {}", function, self.instructions, self.stack_bytes);
    }
}
