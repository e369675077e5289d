//! The rank of each matrix.

use super::*;
use crate::kernels::linalg::{self, Field, Room};
use crate::matrices::copied;
use crate::sizes::matrices;

#[derive(Clone)]
pub struct Rank;

impl Primitive for Rank {
    #[inline]
    fn name(&self) -> &'static str {
        "matrix_rank"
    }
}

impl<T: Field> Compute<T> for Rank {
    type Out = i64;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(matrices(self.name(), x[0].sizes)?.0.into())
    }

    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (out, a, sizes) =
            (out.fill(0), copied::<T>(&x[0]), matrices(self.name(), x[0].sizes)?.1);
        let found = Room::on_heap(a.len(), sizes, |room| linalg::rank(sizes, &a, out, room));
        found
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Value, self.name(), "the matrix is not finite"))
    }
}

#[test]
fn counts_the_independent_rows() {
    use crate::testing::*;
    let a = array(&[2, 2, 2], [1.0, 2.0, 2.0, 4.0, 1.0, 2.0, 2.0, 5.0]);
    assert_eq!(run::<i64>(Compute::<f64>::call(Rank), &[&a]), [1, 2]);
}
