//! Calling a kernel for one element type from code that is generic over all of them.
#![allow(unsafe_code)]

use core::mem::{ManuallyDrop, transmute_copy};

use super::matmul::{Epilogue, Matrix};
use super::{Output, Strided};

/// A type that differs from `B` at most in its element type.
///
/// # Safety
///
/// `IS_SAME` may hold only if the two are one type, lifetimes included.
pub(super) unsafe trait Like<B> {
    const IS_SAME: bool;
}

/// Implements [`Like`] for pairs of types, which must read alike but for `T` and `U`.
macro_rules! alike {
    ($(<$($life:lifetime),*> $from:ty => $to:ty;)*) => {$(
        #[allow(unsafe_code)]
        // SAFETY: `Element` is sealed, and each of its types but `Dual` has a `DType` of its own.
        unsafe impl<$($life,)* T: $crate::element::Element, U: $crate::element::Element>
            $crate::same::Like<$to> for $from
        {
            const IS_SAME: bool = T::DTYPE.names_same_type(U::DTYPE);
        }
    )*};
}
pub(super) use alike;

alike! {
    <> T => U;
    <'a> &'a [T] => &'a [U];
    <'a, 'b> &'a mut Output<'b, T> => &'a mut Output<'b, U>;
    <'a> Strided<'a, T> => Strided<'a, U>;
    <'a> Matrix<'a, T> => Matrix<'a, U>;
    <'a> Epilogue<'a, T> => Epilogue<'a, U>;
}

/// `value` under the other name of its own type.
///
/// The compiler also evaluates the constants of a call that `if const` rules out, so different element
/// types cannot stop the build. They turn this whole function into a panic.
#[inline(always)]
pub(super) fn same<A: Like<B>, B>(value: A) -> B {
    const {
        let is_laid_alike = size_of::<A>() == size_of::<B>() && align_of::<A>() == align_of::<B>();
        assert!(is_laid_alike || !A::IS_SAME);
    }
    if const { !A::IS_SAME } {
        panic!("a kernel was given another type's elements");
    }
    // SAFETY: the types are one, and the original is not dropped.
    unsafe { transmute_copy(&ManuallyDrop::new(value)) }
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    #[should_panic = "another type's elements"]
    fn elements_of_one_size_are_not_taken_for_each_other() {
        let _: &[f32] = same(&[1_i32][..]);
    }
}
