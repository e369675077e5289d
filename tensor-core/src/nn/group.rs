//! The processes that train one model together, and how they keep in step.
//!
//! Every exchange opens with a meeting, in which each rank says what it has come for. A rank that has
//! failed or is leaving says that instead, so the others hear of it wherever they wait, and none hangs.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use crate::error::{Error, ErrorKind, Result};
use crate::storage::sync::{Arc, Lock};

/// What a [`Group`] needs of a transport. The crate `tensor-core-mpi` implements it for MPI.
///
/// Every rank makes the same calls in the same order, one at a time and with slices of the same
/// length. Each call blocks until its result is there, and gives every rank the same bits.
pub trait Collective: Send + Sync + 'static {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Replaces each value with its sum over all ranks.
    ///
    /// # Errors
    ///
    /// If the transport fails, after which the group makes no more calls.
    fn sum_f32(&self, values: &mut [f32]) -> Result<(), TransportError>;

    /// The same for `f64`s.
    ///
    /// # Errors
    ///
    /// As that.
    fn sum_f64(&self, values: &mut [f64]) -> Result<(), TransportError>;

    /// Replaces `bytes` with those of the rank `from`.
    ///
    /// # Errors
    ///
    /// As the sums.
    fn broadcast(&self, bytes: &mut [u8], from: usize) -> Result<(), TransportError>;
}

/// Why a [`Collective`] failed.
pub type TransportError = Box<dyn core::error::Error + Send + Sync>;

/// One process's handle on all those that train a model together. Give it to
/// [`Fit::distributed`](super::Fit::distributed).
///
/// Dropping the last clone waits for the other ranks' next exchange, and makes it an error that names
/// this rank. So a process that returns early or panics leaves none of them waiting.
#[doc(alias = "MirroredStrategy", alias = "DistributedDataParallel")]
#[derive(Clone)]
pub struct Group(Arc<Member>);

struct Member {
    transport: Box<dyn Collective>,
    /// What every rank has learnt that ends the run.
    trouble: Lock<Option<Trouble>>,
}

#[derive(Clone)]
struct Trouble {
    message: String,
    /// Whether no later run can meet either.
    is_final: bool,
}

/// What a rank says at a meeting in the place of its purpose, which is never negative.
const FAILED: f64 = -1.0;
const LEAVING: f64 = -2.0;

/// A hash of what an exchange is for, and of all that the ranks must have in common for it.
#[derive(Clone, Copy)]
pub(super) struct Purpose(u64);

impl Purpose {
    #[inline]
    pub(super) fn of(name: &str) -> Self {
        name.bytes().fold(Self(0), |purpose, byte| purpose.and(byte.into()))
    }

    #[inline]
    pub(super) fn and(self, word: u64) -> Self {
        /// Odd, so that each round is one to one.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        Self((self.0 ^ word).wrapping_add(1).wrapping_mul(MIXER).rotate_left(29))
    }
}

impl Group {
    /// The group of all the processes that `transport` joins. Each of them must make one.
    #[must_use]
    pub fn new(transport: impl Collective) -> Self {
        Self(Arc::new(Member { transport: Box::new(transport), trouble: Lock::new(None) }))
    }

    /// This process's number, from 0.
    #[must_use]
    #[inline]
    pub fn rank(&self) -> usize {
        self.0.transport.rank()
    }

    /// The number of processes.
    #[must_use]
    #[inline]
    pub fn size(&self) -> usize {
        self.0.transport.size()
    }

    /// Whether this is rank 0, which prints and saves.
    #[must_use]
    #[inline]
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// Waits for every rank to come with the same purpose, and says whether any raised its `flag`.
    #[inline]
    pub(super) fn meet(&self, purpose: Purpose, flag: bool) -> Result<bool> {
        if let Some(trouble) = self.0.trouble() {
            return Err(trouble.error());
        }
        // 49 bits, which an `f64` holds exactly.
        let words = self.0.hear((purpose.0 >> 16 << 1 | u64::from(flag)) as f64, "")?;
        match words.iter().position(|&word| word as u64 >> 1 != words[0] as u64 >> 1) {
            None => Ok(words.iter().any(|&word| word as u64 & 1 == 1)),
            Some(rank) => Err(self.0.note(
                format!(
                    "rank {rank} is out of step with rank 0; every rank needs the same model, \
                     optimiser, epochs, metrics and batches, and must not shard the data itself"
                ),
                false,
            )),
        }
    }

    /// Sums `values` over the ranks, after a meeting that has settled their number.
    #[inline]
    pub(super) fn sum_f32(&self, values: &mut [f32]) -> Result<()> {
        self.0.call(values, |transport, values| transport.sum_f32(values))
    }

    #[inline]
    pub(super) fn sum_f64(&self, values: &mut [f64]) -> Result<()> {
        self.0.call(values, |transport, values| transport.sum_f64(values))
    }

    /// Gives every rank the leader's `bytes`, likewise.
    #[inline]
    pub(super) fn follow(&self, bytes: &mut [u8]) -> Result<()> {
        self.0.call(bytes, |transport, bytes| transport.broadcast(bytes, 0))
    }

    /// Meets, and sums `values` over the ranks.
    #[inline]
    pub(super) fn total(&self, purpose: Purpose, values: &mut [f64]) -> Result<()> {
        self.meet(purpose.and(values.len() as u64), false)?;
        self.sum_f64(values)
    }

    /// Ends a run: it fails on every rank if it did on any. The group is then ready for another.
    pub(super) fn conclude<X>(&self, outcome: Result<X>) -> Result<X> {
        if let (Err(error), None) = (&outcome, self.0.trouble()) {
            // This rank's own error says more than what the meeting makes of it.
            _ = self.0.hear(FAILED, &error.to_string());
        }
        let outcome = outcome.and_then(|value| self.meet(Purpose::of("end"), false).map(|_| value));
        self.0.trouble.with(|trouble| trouble.take_if(|trouble| !trouble.is_final));
        outcome
    }
}

impl Trouble {
    #[inline]
    fn error(&self) -> Error {
        Error::message(if self.is_final { ErrorKind::Io } else { ErrorKind::Value }, &self.message)
    }
}

impl Member {
    #[inline]
    fn trouble(&self) -> Option<Trouble> {
        self.trouble.with(|trouble| trouble.clone())
    }

    #[inline]
    fn note(&self, message: String, is_final: bool) -> Error {
        let trouble = Trouble { message, is_final };
        self.trouble.with(|place| place.insert(trouble).error())
    }

    fn call<X>(
        &self,
        values: &mut [X],
        call: impl FnOnce(&dyn Collective, &mut [X]) -> Result<(), TransportError>,
    ) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        call(&*self.transport, values).map_err(|cause| {
            self.note(format!("the other ranks cannot be reached: {cause}"), true).caused_by(cause)
        })
    }

    /// Each rank's word, unless one has failed, for the reason `why`, or is leaving.
    #[inline]
    fn hear(&self, word: f64, why: &str) -> Result<Vec<f64>> {
        let mut words = vec![0.0; self.transport.size()];
        words[self.transport.rank()] = word;
        self.call(&mut words, |transport, words| transport.sum_f64(words))?;
        if let Some(rank) = words.iter().position(|&word| word == LEAVING) {
            return Err(self.note(format!("rank {rank} has ended or panicked"), true));
        }
        let Some(rank) = words.iter().position(|&word| word == FAILED) else { return Ok(words) };
        let (mut len, mut text) = ((why.len() as u64).to_le_bytes(), why.as_bytes().to_vec());
        self.call(&mut len, |transport, len| transport.broadcast(len, rank))?;
        text.resize(u64::from_le_bytes(len) as usize, 0);
        self.call(&mut text, |transport, text| transport.broadcast(text, rank))?;
        Err(self.note(format!("rank {rank} failed: {}", String::from_utf8_lossy(&text)), false))
    }
}

impl Drop for Member {
    #[inline]
    fn drop(&mut self) {
        if !self.trouble().is_some_and(|trouble| trouble.is_final) {
            _ = self.hear(LEAVING, "");
        }
    }
}

/// Clones are equal, and no others are.
impl PartialEq for Group {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Group {}

impl fmt::Debug for Group {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}
