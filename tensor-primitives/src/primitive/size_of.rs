//! The size of an axis as a value, for the arithmetic on shapes in a loaded model.

use super::*;

/// The result is an `i64` scalar, and a constant to every gradient.
#[derive(Clone)]
pub struct SizeOf(pub usize);

impl Primitive for SizeOf {
    fn name(&self) -> &'static str {
        "len_of"
    }

    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.0)
    }
}

impl Rearrange for SizeOf {
    #[inline]
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        Ok(Value::scalar(x[0].sizes()[self.0] as i64))
    }
}

#[test]
fn counts_the_entries_of_its_axis() {
    use crate::testing::*;
    assert_eq!(run::<i64>(SizeOf(1).call(), &[&array(&[1, 3], [0.0; 3])]), [3]);
}
