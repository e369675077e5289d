//! The rows. Every contender gets the same values and returns a new result.

mod checks;
mod elementwise;
mod factors;
mod files;
mod filters;
mod images;
mod inputs;
mod language;
mod matmul;
#[cfg(feature = "models")]
mod models;
mod order;
mod reductions;
mod signals;
mod small;
mod sparse;
mod training;
mod transformer;
mod writing;

use crate::harness::Bench;

pub fn against_peers(bench: &mut Bench) {
    bench.table("Against the peers", "fastest peer");
    small::rows(bench);
    matmul::rows(bench);
    elementwise::rows(bench);
    reductions::rows(bench);
    images::rows(bench);
    sparse::rows(bench);
    training::rows(bench);
    transformer::rows(bench);
    #[cfg(feature = "models")]
    models::rows(bench);
    language::rows(bench);
    files::rows(bench);
}

pub fn math(bench: &mut Bench) {
    bench.table("Filters, fits and signals", "fastest peer");
    filters::rows(bench);
    factors::rows(bench);
    signals::rows(bench);
    order::rows(bench);
    writing::rows(bench);
}

pub fn against_itself(bench: &mut Bench) {
    bench.table("Against itself", "compared with");
    checks::rows(bench);
}
