//! A value as the size of an axis: the way back from [`SizeOf`].

use super::*;

/// A vector of `i64` ones, as many as the `i64` scalar operand says. It takes no memory, and lends
/// its size to a reshape, a broadcast or a slice.
#[derive(Clone)]
pub struct Ones;

impl Primitive for Ones {
    fn name(&self) -> &'static str {
        "ones"
    }
}

impl Rearrange for Ones {
    #[inline]
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        let count = x[0].operand();
        let count = count.elements.typed::<i64>()[count.offset];
        match isize::try_from(count) {
            Ok(len @ 0..) => Ok(Value::scalar(1i64).viewed(0, &[len as usize], &[0])),
            _ => Err(Error::new(ErrorKind::Shape, "ones", "{} is not a size").number(count)),
        }
    }
}

#[test]
fn has_as_many_entries_as_it_is_told() {
    use crate::testing::*;
    assert_eq!(run::<i64>(Ones.call(), &[&array(&[], [2i64])]), [1, 1]);
    assert!(Ones.call().apply(&mut [array(&[], [-1i64])]).is_err());
}
