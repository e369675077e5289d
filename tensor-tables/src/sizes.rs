//! Which sizes are on the size table. Adding one changes no program's types; never remove one.

/// Every size up to this one is on the table.
pub const DENSE: u64 = 4096;

/// Audio rates, vocabularies, and flattened images and feature maps.
const COMMON: &[u64] = &[
    4410, 4800, 5408, 6272, 7680, 7744, 9216, 11008, 11025, 12544, 13824, 14336, 16000, 18816,
    19200, 22050, 25088, 28996, 30522, 32000, 32128, 36864, 44100, 48000, 49152, 49408, 50176,
    50257, 50265, 50304, 57600, 76800, 96000, 100352, 119547, 128256, 150528, 151936, 196608,
    230400, 250002, 256000, 307200, 786432, 921600, 2073600, 2764800, 6220800,
];

/// The frequencies of real signals of common lengths.
const BINS: &[u64] = &[4097, 8001, 8193, 11026, 16385, 22051, 232769];

/// The sizes on the table, some of them more than once.
pub fn all() -> impl Iterator<Item = u64> {
    let blocks = (1..=64).map(|n| n * 512);
    let powers = (13..=30).map(|n| 1 << n);
    let round = (3..=6).flat_map(|zeros| (1..=10).map(move |n| n * 10u64.pow(zeros)));
    (0..=DENSE).chain(blocks).chain(powers).chain(round).chain(COMMON.iter().chain(BINS).copied())
}

/// Whether `size` is on the table.
#[must_use]
pub fn contains(size: u64) -> bool {
    size <= DENSE || all().any(|entry| entry == size)
}
