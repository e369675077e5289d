//! Factoring row-major matrices of real or complex floats. Half precision is widened by the caller.
//!
//! A kernel is compiled for an [`Extent`], so that a static size unrolls its loops. None allocates,
//! except for an extent that may be large, whose work is cut into blocks for matmul.

mod balance;
#[cfg(feature = "alloc")]
mod blocked;
mod cholesky;
mod determinant;
mod eigenvalues;
mod exponential;
#[cfg(feature = "faer")]
mod faer;
mod field;
mod hermitian;
mod least_squares;
mod lu;
mod qr;
mod rows;
mod svd;
mod triangular;

pub use cholesky::cholesky;
pub use determinant::{determinant, inverse_of_three, inverse_of_two, log_determinant};
pub use eigenvalues::eigenvalues;
pub use exponential::exponential;
pub use field::Field;
pub use hermitian::eigh;
pub use least_squares::{least_squares, rank};
pub use lu::{lu, lu_solve, solve};
pub use qr::qr;
pub use svd::svd;
pub use triangular::{Triangular, triangular_solve};

/// The rows and columns of each matrix of a batch.
pub trait Extent: Copy {
    /// Whether blocks may pay, and may be allocated.
    const MAY_BE_LARGE: bool;
    /// The rows of each matrix, if the type has them.
    const ROWS: Option<usize> = None;

    fn sizes(self) -> [usize; 2];
}

impl Extent for [usize; 2] {
    const MAY_BE_LARGE: bool = true;

    #[inline(always)]
    fn sizes(self) -> [usize; 2] {
        self
    }
}

/// Whether the body holds for each step below `$n`, the rows of the `$extent`. For a few static rows it
/// is written out, so that the loops inside have constant bounds: the compiler unrolls only from the inside.
macro_rules! each_step {
    ($t:ty, $extent:ty, $n:expr, |$k:ident| $body:block) => {
        each_step!(@ [0 1 2 3 4 5 6 7 8 9 10 11] $t, $extent, $n, $k $body)
    };
    (@ [$($step:literal)*] $t:ty, $extent:ty, $n:expr, $k:ident $body:block) => {{
        #[allow(unused_mut, reason = "not every step writes")]
        let mut step = super::inlined(#[inline(always)] |$k| $body);
        if const { super::written_out::<$t, $extent>() > 0 } {
            true $(&& if const { super::written_out::<$t, $extent>() > $step } { step($step) } else { true })*
        } else {
            // `all` would stay a call where size is optimised, and keep the checks that static sizes settle.
            let mut done = 0;
            while done < $n && step(done) {
                done += 1;
            }
            done == $n
        }
    }};
}
use each_step;

/// The steps that [`each_step`] writes out. Flash, and a debug build's time, are worth more.
const fn written_out<T: Field, Z: Extent>() -> usize {
    let pays =
        !cfg!(any(debug_assertions, target_os = "none")) && !T::IS_COMPLEX && !T::DTYPE.is_dual();
    match Z::ROWS {
        Some(rows @ ..=12) if pays => rows,
        _ => 0,
    }
}

/// `step` itself. A closure takes an attribute only as an argument.
#[inline(always)]
fn inlined<F: FnMut(usize) -> bool>(step: F) -> F {
    step
}

/// Up to this many rows or columns, a matrix is not cut into blocks.
pub const UNBLOCKED: usize = 20;

/// Returns what a function of [`blocked`] gives, if a matrix of this `$size` is large and real.
macro_rules! in_blocks {
    ($t:ty, $extent:ty, $size:expr, $function:ident($($argument:expr),*)) => {
        #[cfg(feature = "alloc")]
        if const { <$extent>::MAY_BE_LARGE && !<$t>::IS_COMPLEX } && $size > super::UNBLOCKED {
            return super::blocked::$function($($argument),*);
        }
        #[cfg(not(feature = "alloc"))]
        let _ = <$extent>::MAY_BE_LARGE;
    };
}
use in_blocks;

/// Runs `work`, which is `#[inline(always)]`, in wide vectors if a matrix of this `size` is large and real.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
fn widely<T: Field, Z: Extent, R>(size: usize, work: impl FnOnce() -> R) -> R {
    #[cfg(feature = "alloc")]
    if const { Z::MAY_BE_LARGE && !T::IS_COMPLEX && !T::DTYPE.is_dual() } && size > UNBLOCKED {
        return blocked::vectorized(work);
    }
    work()
}

/// Whether a function of `faer` has done the work. It is tried for a matrix of this `$size` that is large.
macro_rules! by_faer {
    ($extent:ty, $size:expr, $function:ident($($argument:expr),*)) => {
        match const { <$extent>::MAY_BE_LARGE } {
            #[cfg(feature = "faer")]
            true => $size > super::faer::LARGE && super::faer::$function($($argument),*),
            _ => false,
        }
    };
}
use by_faer;

/// Memory to work in, whose contents mean nothing before or after.
pub struct Room<'a, T: Field> {
    /// Each has at least the elements of one matrix.
    pub matrices: [&'a mut [T]; 3],
    /// Each has at least as many elements as a row.
    pub vectors: [&'a mut [T::Real]; 2],
}

#[cfg(feature = "alloc")]
impl<T: Field> Room<'_, T> {
    /// Calls `work` with room for a batch of `len` elements in all.
    pub fn on_heap<X>(len: usize, [m, n]: [usize; 2], work: impl FnOnce(Room<'_, T>) -> X) -> X {
        let [m, n] = if len == 0 { [0, 0] } else { [m, n] };
        let mut matrices = [(); 3].map(|()| alloc::vec![T::ZERO; m * n]);
        let mut vectors = [(); 2].map(|()| alloc::vec![field::real(0.0); n]);
        work(Room {
            matrices: matrices.each_mut().map(|own| &mut own[..]),
            vectors: vectors.each_mut().map(|own| &mut own[..]),
        })
    }
}

/// Matrix `index` of a batch whose matrices have `len` elements each.
#[inline(always)]
pub fn nth<T>(matrices: &mut [T], index: usize, len: usize) -> &mut [T] {
    &mut matrices[index * len..][..len]
}

/// Fills `out` with the cross products of the triples of `a` and `b`.
#[inline(always)]
pub fn cross<T: crate::element::Number>(out: &mut crate::Output<'_, T>, a: &[T], b: &[T]) {
    use crate::element::math::Arithmetic;
    for (a, b) in a.as_chunks::<3>().0.iter().zip(b.as_chunks::<3>().0) {
        let term = |i: usize, j: usize| a[i].widen().times(b[j].widen());
        for (i, j) in [(1, 2), (2, 0), (0, 1)] {
            out.push(T::narrow(term(i, j).minus(term(j, i))));
        }
    }
}
