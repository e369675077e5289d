//! Counting the instructions and the stack of a call, under QEMU.

use core::hint::black_box;

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m::register::msp;
use cortex_m_semihosting::hprintln;

/// SysTick counts down in 24 bits.
const TICKS: u32 = (1 << 24) - 1;
/// The words of stack that are watched: more than a copy of the largest weights would take.
const WATCHED: usize = 3072;
const PAINT: u32 = 0xdead_c0de;

pub fn start(mut timer: SYST) {
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TICKS);
    timer.clear_current();
    timer.enable_counter();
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
        let before = SYST::get_current();
        let result = work();
        let ticks = before.wrapping_sub(SYST::get_current()) & TICKS;
        let mut untouched = 0;
        // SAFETY: as above.
        while untouched < WATCHED && unsafe { floor.add(untouched).read_volatile() } == PAINT {
            untouched += 1;
        }
        // At `-icount shift=7` an instruction takes 128 ns, and a tick of the 25 MHz clock 40.
        self.instructions = self.instructions.max(ticks * 40 / 128);
        self.stack_bytes = self.stack_bytes.max(4 * (WATCHED - untouched));
        black_box(result)
    }

    /// Prints the line that `report.py` completes with the size of `function`'s code.
    pub fn print(self, function: &str) {
        hprintln!("cost {} {} {}", function, self.instructions, self.stack_bytes);
    }
}
