//! The sums of four channels of an int8 convolution, with the DSP instructions of a Cortex-M.

/// Adds the products of four weights of each of two rows with a pair of inputs. The rows are the next,
/// and the one after the row that follows it.
macro_rules! two_rows {
    ($inputs:literal) => {
        concat!(
            "ldr r10, [r0]\n",
            "ldr r11, [r0, r8, lsl #1]\n",
            "pkhbt r12, r10, r11, lsl #16\n",
            "pkhtb r11, r11, r10, asr #16\n",
            "sxtb16 r10, r12\n",
            concat!("smlad r2, r10, ", $inputs, ", r2\n"),
            "sxtb16 r10, r12, ror #8\n",
            concat!("smlad r3, r10, ", $inputs, ", r3\n"),
            "sxtb16 r10, r11\n",
            concat!("smlad r4, r10, ", $inputs, ", r4\n"),
            "sxtb16 r10, r11, ror #8\n",
            concat!("smlad r5, r10, ", $inputs, ", r5"),
        )
    };
}

/// Adds to `sums` the products of the inputs from `x` to `end`, less `zero`, with rows of `weights` that
/// are `stride` apart.
///
/// # Safety
///
/// The inputs must be a multiple of four, and at least four. Each must have its four weights.
#[inline(always)]
pub(super) unsafe fn four_sums(
    sums: &mut [i32],
    [x, end]: [*const i8; 2],
    zero: i8,
    weights: *const i8,
    stride: usize,
) {
    let offsets = u32::from(-i16::from(zero) as u16) * 0x1_0001;
    // SAFETY: the caller answers for the memory, and a load of one word may be unaligned. The compiler
    // keeps r6 and r7 to itself, so they are saved.
    unsafe {
        core::arch::asm!(
            "push {{r6, r7}}",
            "2:",
            "ldr r7, [r1], #4",
            "sxtab16 r6, r9, r7",
            "sxtab16 r7, r9, r7, ror #8",
            two_rows!("r6"),
            "add r0, r8",
            two_rows!("r7"),
            "add r0, r8",
            "add r0, r0, r8, lsl #1",
            "cmp r1, lr",
            "bne 2b",
            "pop {{r6, r7}}",
            inout("r0") weights => _,
            inout("r1") x => _,
            inout("r2") sums[0], inout("r3") sums[1], inout("r4") sums[2], inout("r5") sums[3],
            in("r8") stride, in("r9") offsets, in("lr") end,
            out("r10") _, out("r11") _, out("r12") _,
            options(readonly),
        );
    }
}
