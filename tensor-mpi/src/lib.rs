//! Data-parallel training of tensor-core models on MPI.
//!
//! [`init`] gives the [`Group`] that `fit(..).distributed(&group)` takes. Building this crate needs an
//! MPI library and libclang: on Debian, `apt install libopenmpi-dev libclang-dev`.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence, Root};
use tensor_core::nn::{Collective, Group, TransportError};
use tensor_core::{Error, ErrorKind, Result};

/// Starts MPI, and gives the group of all the processes that `mpirun` launched. Without `mpirun`, that
/// is this process alone.
///
/// Dropping the group ends MPI, so keep it in `main` until the last run is over and any error is printed.
///
/// ```no_run
/// let group = tensor_core_mpi::init()?;
/// println!("rank {} of {}", group.rank(), group.size());
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If this process has started MPI before, or the library takes calls from only one thread.
pub fn init() -> Result<Group> {
    let refusal = |why| Error::message(ErrorKind::Io, format_args!("cannot start MPI: {why}"));
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
        .ok_or_else(|| refusal("this process has started it before; clone the first group"))?;
    if threading < Threading::Serialized {
        return Err(refusal("the library lacks MPI_THREAD_SERIALIZED"));
    }
    let [rank, size] = [universe.world().rank(), universe.world().size()].map(|it| it as usize);
    let (universe, home) = (Mutex::new(Some(universe)), thread::current().id());
    Ok(Group::new(World { universe, home, rank, size }))
}

/// The most elements in one call. MPI counts in a C `int`, and a sum needs a copy of its terms.
const PIECE: usize = 1 << 22;

/// `MPI_COMM_WORLD`. Its default handler ends the whole job on an error, so no call returns one.
struct World {
    /// It is locked for each call, as `MPI_THREAD_SERIALIZED` demands.
    universe: Mutex<Option<Universe>>,
    /// The thread that started MPI.
    home: ThreadId,
    rank: usize,
    size: usize,
}

impl World {
    fn in_pieces<X>(
        &self,
        values: &mut [X],
        call: impl Fn(&SimpleCommunicator, &mut [X]),
    ) -> Result<(), TransportError> {
        let universe = self.universe.lock().unwrap_or_else(PoisonError::into_inner);
        let world = universe.as_ref().ok_or("MPI has ended")?.world();
        values.chunks_mut(PIECE).for_each(|piece| call(&world, piece));
        Ok(())
    }

    fn sum<X: Equivalence + Copy>(&self, values: &mut [X]) -> Result<(), TransportError> {
        self.in_pieces(values, |world, sums| {
            let terms = sums.to_vec();
            world.all_reduce_into(&terms, sums, SystemOperation::sum());
        })
    }
}

impl Collective for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn sum_f32(&self, values: &mut [f32]) -> Result<(), TransportError> {
        self.sum(values)
    }

    fn sum_f64(&self, values: &mut [f64]) -> Result<(), TransportError> {
        self.sum(values)
    }

    fn broadcast(&self, bytes: &mut [u8], from: usize) -> Result<(), TransportError> {
        let from = from.try_into()?;
        self.in_pieces(bytes, |world, piece| world.process_at_rank(from).broadcast_into(piece))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // Only the thread that started MPI may end it. `mpirun` reports a process that never does.
        if thread::current().id() != self.home {
            let universe = self.universe.get_mut().unwrap_or_else(PoisonError::into_inner);
            std::mem::forget(universe.take());
        }
    }
}
