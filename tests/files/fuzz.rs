//! Seeded mutations of good files, which must never panic or allocate on a header's word.
//!
//! `FUZZ_ROUNDS=1000000 cargo test --all-features --test files fuzz` runs longer.

use tensor_core::AnyTensor;
use tensor_core::io::{self, Archive, Bundle, Csv};
use tensor_core::prelude::*;
use tensor_workspace::allocations::peak_of;

use crate::support::data;

const TOKENS: &str = "0 1 -1 4294967296 9223372036854775807 18446744073709551615 999999999 1e400 , ; . \
    \" ' \\ \\u \\ud800 ( ) [ ] { } : \n \r \t \0 é \u{2212} \u{a0} \u{feff} |b1 >U1 |S0 <U0 True BOOL null sep=";

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let tokens: Vec<&str> = TOKENS.split(' ').collect();
    let mut below = |bound: usize| rng.uniform(0..bound as u32) as usize;
    for _ in 0..=below(3) {
        let at = below(bytes.len() + 1);
        let end = bytes.len().min(at + below(8));
        let token = tokens[below(tokens.len())].as_bytes();
        match below(12) {
            0 => bytes.truncate(at),
            1 | 2 => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte = below(256) as u8),
            3 => drop(bytes.splice(at..end, token.iter().copied())),
            4 => drop(bytes.splice(at..at, Vec::from(&bytes[at..end]))),
            // The rest keep the length, so that the mutant gets past the checks on lengths.
            5..8 => {
                let digit = bytes[at..].iter_mut().find(|byte| byte.is_ascii_digit());
                digit.into_iter().for_each(|digit| *digit = b'0' + below(10) as u8);
            }
            8 => {
                let padding =
                    bytes.windows(token.len()).position(|run| run.iter().all(|&byte| byte == b' '));
                if let Some(padding) = padding.filter(|&padding| padding > at) {
                    bytes.drain(padding..padding + token.len());
                    bytes.splice(at..at, token.iter().copied());
                }
            }
            _ => bytes[at..].iter_mut().zip(token).for_each(|(byte, new)| *byte = *new),
        }
    }
}

/// `read` says whether it accepted the bytes.
fn fuzz(seeds: &[Vec<u8>], read: fn(&[u8]) -> bool) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (mut rng, mut accepted) = (Rng::new(7), 0);
    for seed in seeds.iter().cycle().take(rounds) {
        let mut bytes = seed.clone();
        mutate(&mut rng, &mut bytes);
        let (outcome, peak) = peak_of(|| std::panic::catch_unwind(|| read(&bytes)));
        assert!(outcome.is_ok() && peak < 1 << 20, "{peak} bytes for {}", bytes.escape_ascii());
        accepted += usize::from(outcome.unwrap_or(false));
    }
    assert!((rounds / 50..rounds).contains(&accepted), "{accepted} of {rounds} were accepted");
}

fn samples(extension: &str) -> Vec<Vec<u8>> {
    let entries = std::fs::read_dir(data("npy")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

#[test]
fn a_mutated_npy_is_refused_or_survives_a_round_trip() {
    fuzz(&samples("npy"), |bytes| {
        let Ok(tensor) = io::decode_npy::<AnyTensor>(bytes) else { return false };
        let written = io::encode_npy(tensor).unwrap();
        assert_eq!(
            io::encode_npy(io::decode_npy::<AnyTensor>(&written).unwrap()).unwrap(),
            written
        );
        true
    });
}

#[test]
fn a_mutated_safetensors_file_is_refused_or_survives_a_round_trip() {
    fuzz(&samples("safetensors"), |bytes| {
        let Ok(tensors) = Archive::from_bytes(bytes).and_then(|mut file| file.read_all()) else {
            return false;
        };
        let written = tensors.clone().into_iter().collect::<Bundle>().encode_safetensors().unwrap();
        assert!(
            Archive::from_bytes(written).unwrap().read_all().unwrap().keys().eq(tensors.keys())
        );
        true
    });
}

#[test]
fn a_mutated_npz_is_read_or_refused() {
    fuzz(&samples("npz"), |bytes| {
        Archive::from_bytes(bytes).and_then(|mut file| file.read_all()).is_ok()
    });
}

#[test]
fn a_mutated_table_is_read_or_refused() {
    let seeds = [
        "1,2\n3,4\n",
        "Title\r\n\r\na;b;c\r\n1,5;-2;1.200,25\r\n4;0,125;6\r\n",
        "\u{feff}\"a\"\t\"b\"\n\"1e3\"\t2\n\n3\tnan",
        "x\n1\n2\n",
    ];
    fuzz(&seeds.map(Vec::from), |bytes| {
        _ = Csv::new().header(true).missing(0.0).decode::<Tensor<i8, AnyShape>>(bytes);
        Csv::new().decode::<AnyTensor>(bytes).is_ok()
    });
}

#[test]
fn a_mutated_image_is_read_or_refused() {
    let names = ["grey16.png", "orange.jpg", "palette.png", "progressive.jpg"];
    fuzz(&names.map(|name| std::fs::read(data("images").join(name)).unwrap()), |bytes| {
        io::ReadOptions::new().max_expanded_bytes(1 << 14).decode_image::<AnyTensor>(bytes).is_ok()
    });
}
