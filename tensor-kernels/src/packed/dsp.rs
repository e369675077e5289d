//! The innermost loops with the DSP instructions of a Cortex-M. `portable` says what each computes.
//!
//! `sxtb16` widens two bytes of a word, and `smlad` adds two 16-bit products to a sum; each takes a
//! cycle. A load of several registers takes a cycle for each and one more, which single loads never beat.
//! Each loop needs all 14 registers, and the compiler keeps r6 and r7 to itself, so it saves those.

use core::arch::asm;

use super::depthwise::Pixel;
use super::tiles::Tile;

/// Rescales a sum by its two factors, adds the zero point and saturates. The addition between the
/// products makes the second round its halves away from zero.
macro_rules! rescale {
    ($sum:literal, $fraction:literal, $power:literal, $zero:literal) => {
        concat!(
            concat!("smmlar ", $sum, ", ", $sum, ", ", $fraction, ", ", $sum, "\n"),
            concat!("add ", $sum, ", ", $sum, ", ", $sum, ", asr #31\n"),
            concat!("smmlsr ", $sum, ", ", $sum, ", ", $power, ", ", $zero, "\n"),
            concat!("ssat ", $sum, ", #8, ", $sum),
        )
    };
}

/// Adds the products of the four bytes of a word with inputs in two registers, to one sum or to two.
macro_rules! accumulate {
    ($word:literal $(, $sum:literal += $even:literal $odd:literal)+) => {
        concat!(
            "sxtb16 r12, ", $word, "\n",
            $("smlad ", $sum, ", r12, ", $even, ", ", $sum, "\n",)+
            "sxtb16 r12, ", $word, ", ror #8\n",
            $("smlad ", $sum, ", r12, ", $odd, ", ", $sum, "\n",)+
        )
    };
}

#[inline(always)]
pub(super) unsafe fn widen(to: *mut u32, from: *const i8, words: usize) {
    // SAFETY: the caller answers for the memory. A load of one word may be unaligned.
    unsafe {
        asm!(
            "lsrs {words}, {words}, #1",
            "bcc 2f",
            "ldr {odd}, [{from}], #4",
            "sxtb16 {even}, {odd}",
            "sxtb16 {odd}, {odd}, ror #8",
            "strd {even}, {odd}, [{to}], #16",
            "beq 3f",
            "2:",
            ".rept 2",
            "ldr {odd}, [{from}], #4",
            "sxtb16 {even}, {odd}",
            "sxtb16 {odd}, {odd}, ror #8",
            "strd {even}, {odd}, [{to}], #16",
            ".endr",
            "subs {words}, #1",
            "bne 2b",
            "3:",
            to = inout(reg) to => _,
            from = inout(reg) from => _,
            words = inout(reg) words => _,
            even = out(reg) _,
            odd = out(reg) _,
            options(nostack),
        );
    }
}

#[inline(never)]
pub(super) unsafe fn tile<const UNROLL: usize>(tile: &Tile, mut stream: *const u32) -> *const u32 {
    // SAFETY: the caller answers for the memory, and the stack, r6 and r7 are left as they were.
    unsafe {
        asm!(
            "ldm r1, {{r1-r5, lr}}",
            "push {{r1-r7}}",
            "2:",
            "ldm r0!, {{r2, r3}}",
            "mov r4, r2",
            "mov r5, r3",
            "3:",
            ".rept {unroll}",
            "ldm r1!, {{r6-r9}}",
            "ldm r0!, {{r10, r11}}",
            accumulate!("r10", "r2" += "r6" "r7", "r4" += "r8" "r9"),
            accumulate!("r11", "r3" += "r6" "r7", "r5" += "r8" "r9"),
            ".endr",
            "cmp r1, lr",
            "bne 3b",
            "ldm r0!, {{r8-r11}}",
            "ldr r12, [sp, #16]",
            rescale!("r2", "r8", "r9", "r12"),
            rescale!("r4", "r8", "r9", "r12"),
            rescale!("r3", "r10", "r11", "r12"),
            rescale!("r5", "r10", "r11", "r12"),
            "ldm sp, {{r1, r6, r7, r8}}",
            "add r8, r6",
            "strb r4, [r8]",
            "strb r5, [r8, #1]",
            "strb r3, [r6, #1]",
            "strb r2, [r6], #2",
            "str r6, [sp, #4]",
            "cmp r6, r7",
            "bne 2b",
            "add sp, #20",
            "pop {{r6, r7}}",
            unroll = const UNROLL,
            inout("r0") stream,
            inout("r1") tile => _,
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _,
            out("r9") _, out("r10") _, out("r11") _, out("r12") _, out("lr") _,
        );
    }
    stream
}

#[inline(always)]
pub(super) unsafe fn four_rows<const UNROLL: usize>(
    x: *const i8,
    end: *const i8,
    mut stream: *const u32,
) -> ([i32; 4], *const u32) {
    let (first, second, third, fourth);
    // SAFETY: as in `tile`.
    unsafe {
        asm!(
            "push {{r6, r7}}",
            "ldm r0!, {{r2-r5}}",
            "2:",
            ".rept {unroll}",
            "ldr r7, [r1], #4",
            "ldm r0!, {{r8-r11}}",
            "sxtb16 r6, r7",
            "sxtb16 r7, r7, ror #8",
            accumulate!("r8", "r2" += "r6" "r7"),
            accumulate!("r9", "r3" += "r6" "r7"),
            accumulate!("r10", "r4" += "r6" "r7"),
            accumulate!("r11", "r5" += "r6" "r7"),
            ".endr",
            "cmp r1, lr",
            "bne 2b",
            "pop {{r6, r7}}",
            unroll = const UNROLL,
            inout("r0") stream,
            inout("r1") x => _,
            in("lr") end,
            out("r2") first, out("r3") second, out("r4") third, out("r5") fourth,
            out("r8") _, out("r9") _, out("r10") _, out("r11") _, out("r12") _,
            options(readonly),
        );
    }
    ([first, second, third, fourth], stream)
}

#[inline(never)]
pub(super) unsafe fn four_channels<const PAIRS: usize>(
    pixel: &Pixel,
    channel: usize,
    mut stream: *const u32,
) -> *const u32 {
    // SAFETY: as in `tile`.
    unsafe {
        asm!(
            "push {{r6, r7}}",
            "2:",
            "ldm r0!, {{r2-r5}}",
            ".rept {pairs}",
            "ldm r1!, {{r6, r7}}",
            "ldr r6, [r6, lr]",
            "ldr r7, [r7, lr]",
            "ldm r0!, {{r8-r11}}",
            // Channels 0 and 1 of both taps, and then 2 and 3.
            "pkhbt r12, r6, r7, lsl #16",
            "pkhtb r7, r7, r6, asr #16",
            "sxtb16 r6, r12",
            "smlad r2, r6, r8, r2",
            "sxtb16 r6, r12, ror #8",
            "smlad r3, r6, r9, r3",
            "sxtb16 r6, r7",
            "smlad r4, r6, r10, r4",
            "sxtb16 r6, r7, ror #8",
            "smlad r5, r6, r11, r5",
            ".endr",
            "sub r1, #8 * {pairs}",
            "ldmdb r1, {{r6, r7, r12}}",
            "ldm r0!, {{r8-r11}}",
            rescale!("r2", "r8", "r9", "r7"),
            rescale!("r3", "r10", "r11", "r7"),
            "ldm r0!, {{r8-r11}}",
            rescale!("r4", "r8", "r9", "r7"),
            rescale!("r5", "r10", "r11", "r7"),
            "add r6, lr",
            "strb r2, [r6]",
            "strb r3, [r6, #1]",
            "strb r4, [r6, #2]",
            "strb r5, [r6, #3]",
            "add lr, #4",
            "cmp lr, r12",
            "bne 2b",
            "pop {{r6, r7}}",
            pairs = const PAIRS,
            inout("r0") stream,
            inout("r1") core::ptr::from_ref(pixel).byte_add(core::mem::offset_of!(Pixel, taps)) => _,
            inout("lr") channel => _,
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _,
            out("r9") _, out("r10") _, out("r11") _, out("r12") _,
        );
    }
    stream
}
