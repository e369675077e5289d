//! One piece of work, and the contenders that do it.

use std::hint::black_box;
use std::time::Instant;

use super::python::{Array, Python};
use super::report::{Outcome, Target};
use super::values::{Values, difference};

/// The seconds in a batch of calls: far above the clock's resolution, and seldom interrupted.
const BATCH: f64 = 1e-3;
/// Calls longer than this gain nothing from a warm cache.
const WARM_UP_BELOW: f64 = 10e-3;
const FEWEST_ROUNDS: usize = 4;
/// The largest difference between results, as a share of the largest value.
const TOLERANCE: f32 = 1e-4;

pub(super) struct Contender<'a> {
    pub name: String,
    /// `None` for work of another size.
    pub result: Option<Vec<f32>>,
    /// Makes so many calls, and gives the seconds that they count for.
    pub time: Box<dyn FnMut(u64) -> f64 + 'a>,
}

/// The first contender is tensor-core, and the others are measured against it.
pub struct Row<'a> {
    name: String,
    contenders: Vec<Contender<'a>>,
    python: Option<(&'static str, Vec<Array>)>,
    targets: Vec<Target>,
    flops: Option<f64>,
    tolerance: f32,
    note: Option<String>,
}

impl<'a> Row<'a> {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            contenders: Vec::new(),
            python: None,
            targets: Vec::new(),
            flops: None,
            tolerance: TOLERANCE,
            note: None,
        }
    }

    pub fn ours<R: Values>(self, work: impl FnMut() -> R + 'a) -> Self {
        assert!(self.contenders.is_empty());
        self.peer("tensor-core", work)
    }

    pub fn peer<R: Values>(mut self, name: &str, mut work: impl FnMut() -> R + 'a) -> Self {
        let result = Some(work().values());
        let time = Box::new(move |calls| repeat(calls, &mut work));
        self.contenders.push(Contender { name: name.into(), result, time });
        self
    }

    /// `work` on two threads against the same on one. The results must have the same bits.
    pub fn on_two_threads<R: Values>(self, work: &'a (impl Fn() -> R + Sync)) -> Self {
        self.ours_on_two_threads(work).tolerance(0.0).peer("one thread", work)
    }

    /// [`ours`](Self::ours), with a pool of two threads.
    pub fn ours_on_two_threads<R: Values>(mut self, work: &'a (impl Fn() -> R + Sync)) -> Self {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
        let result = Some(pool.install(|| work().values()));
        let time = Box::new(move |calls| pool.install(|| repeat(calls, &mut &*work)));
        self.contenders.push(Contender { name: "two threads".into(), result, time });
        self
    }

    /// The largest difference between results, as a share of the largest value.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// The same work at another size, whose time counts `scale` times.
    pub fn scaled<R>(mut self, name: &str, scale: f64, mut work: impl FnMut() -> R + 'a) -> Self {
        let time = Box::new(move |calls| scale * repeat(calls, &mut work));
        self.contenders.push(Contender { name: name.into(), result: None, time });
        self
    }

    /// Adds the contenders that peers.py has for `work`, with these inputs.
    pub fn python(mut self, work: &'static str, inputs: impl IntoIterator<Item = Array>) -> Self {
        self.python = Some((work, inputs.into_iter().collect()));
        self
    }

    /// Asks for `ratio` times the speed of the fastest of `peers`.
    pub fn target(mut self, peers: &'static [&'static str], ratio: f64) -> Self {
        self.targets.push(Target { peers, ratio });
        self
    }

    /// The additions and multiplications in one call.
    pub fn flops(self, count: usize) -> Self {
        Self { flops: Some(count as f64), ..self }
    }

    pub fn note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    pub(super) fn measure(self, python: Option<&'a Python>, seconds: f64) -> Outcome {
        let Self { name, mut contenders, targets, flops, tolerance, note, .. } = self;
        if let (Some(python), Some((work, inputs))) = (python, self.python) {
            contenders.extend(python.contenders(work, &inputs));
        }
        let ours = contenders[0].result.as_deref().unwrap_or_default();
        let disagreements = contenders[1..].iter().filter_map(|peer| {
            let how = difference(ours, peer.result.as_deref()?, tolerance)?;
            Some(format!("{name}: the result of {} differs: {how}", peer.name))
        });
        let disagreements = disagreements.collect();
        let times = interleave(&mut contenders, seconds);
        let names = contenders.into_iter().map(|contender| contender.name);
        let peers = names.zip(times.iter().copied()).skip(1).collect();
        Outcome { name, ours: times[0], peers, targets, flops, note, disagreements }
    }
}

#[inline(never)]
fn repeat<R>(calls: u64, work: &mut impl FnMut() -> R) -> f64 {
    let start = Instant::now();
    for _ in 0..calls {
        black_box(&work());
    }
    start.elapsed().as_secs_f64()
}

/// Each contender's seconds a call in its best batch. They take turns, so that a change in the
/// machine's speed meets them all.
fn interleave(contenders: &mut [Contender<'_>], seconds: f64) -> Vec<f64> {
    let mut best: Vec<f64> = contenders.iter_mut().map(|each| (each.time)(1)).collect();
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed().as_secs_f64() < seconds {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            if *best < WARM_UP_BELOW {
                (contender.time)(1);
            }
            let calls = (BATCH / best.max(1e-9)).ceil();
            *best = best.min((contender.time)(calls as u64) / calls);
        }
        rounds += 1;
    }
    best
}
