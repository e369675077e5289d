//! The examples' command line.

use std::{env, process};

/// The number after `--seed`, or 0. Any other argument ends the program with its usage.
#[must_use]
pub fn seed_argument() -> u64 {
    let arguments: Vec<_> =
        env::args_os().skip(1).map(|a| a.to_string_lossy().into_owned()).collect();
    let seed = match &arguments[..] {
        [] => Some(0),
        [flag, seed] if flag == "--seed" => seed.parse().ok(),
        [both] => both.strip_prefix("--seed=").and_then(|seed| seed.parse().ok()),
        _ => None,
    };
    seed.unwrap_or_else(|| {
        eprintln!("expected `--seed N` with a whole number N, or nothing; got {arguments:?}");
        process::exit(2)
    })
}
