//! tensor-core beside the fastest libraries for the same work. See docs/performance.md.

mod formulas;
mod harness;
mod networks;
mod rows;

use std::process::ExitCode;

use harness::{Bench, Options};

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. candle and rten size their own pools from these variables.
    unsafe {
        std::env::set_var("RAYON_NUM_THREADS", "1");
        std::env::set_var("RTEN_NUM_THREADS", "1");
    }
    // With this thread as the whole pool, a peer that calls rayon pays for no hand-over.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has used rayon yet");

    let outcome = Options::parse(std::env::args().skip(1)).and_then(|options| {
        let mut bench = Bench::new(options)?;
        rows::against_peers(&mut bench);
        bench.draw()?;
        rows::math(&mut bench);
        rows::against_itself(&mut bench);
        bench.finish()
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
