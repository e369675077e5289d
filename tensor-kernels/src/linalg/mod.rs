//! Factoring row-major matrices of real or complex floats. Half precision is widened by the caller.
//!
//! A kernel is compiled for an [`Extent`], so that a static size unrolls its loops. None allocates,
//! except for an extent that may be large, whose work is cut into blocks for matmul.

#[cfg(feature = "alloc")]
mod blocked;
mod cholesky;
mod eigenvalues;
mod exponential;
mod field;
mod hermitian;
mod least_squares;
mod lu;
mod qr;
mod rows;
mod svd;
mod triangular;

pub use cholesky::cholesky;
pub use eigenvalues::eigenvalues;
pub use exponential::exponential;
pub use field::Field;
pub use hermitian::eigh;
pub use least_squares::{least_squares, rank};
pub use lu::{determinant, inverse_of_two, log_determinant, lu, lu_solve, solve};
pub use qr::qr;
pub use svd::svd;
pub use triangular::{Triangular, triangular_solve};

/// The rows and columns of each matrix of a batch.
pub trait Extent: Copy {
    /// Whether blocks may pay, and may be allocated.
    const MAY_BE_LARGE: bool;

    fn sizes(self) -> [usize; 2];
}

impl Extent for [usize; 2] {
    const MAY_BE_LARGE: bool = true;

    #[inline(always)]
    fn sizes(self) -> [usize; 2] {
        self
    }
}

/// Up to this many rows or columns, a matrix is not cut into blocks.
pub const UNBLOCKED: usize = 32;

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
