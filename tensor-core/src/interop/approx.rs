//! Approximate equality. Tensors are close when their sizes are equal and all their elements close.

use crate::element::Float;
use crate::shape::{SameShape, Shape};
use crate::storage::Storage;
use crate::tensor::{TensorBase, escape};

fn all_pairs<T: Float, S: Shape, K: Storage, R: Shape, L: Storage>(
    a: &TensorBase<T, S, K>,
    b: &TensorBase<T, R, L>,
    close: impl Fn(&T, &T) -> bool,
) -> bool {
    escape!(a, Comparison);
    escape!(b, Comparison);
    a.sizes() == b.sizes()
        && a.strided().elements().zip(b.strided().elements()).all(|(a, b)| close(a, b))
}

macro_rules! for_version {
    ($approx:ident $(, $added:ident)?) => {
        impl<T, S: Shape + SameShape<R>, K: Storage, R: Shape, L: Storage>
            $approx::AbsDiffEq<TensorBase<T, R, L>> for TensorBase<T, S, K>
        where
            T: Float + $approx::AbsDiffEq<Epsilon = T>,
        {
            type Epsilon = T;

            fn default_epsilon() -> T {
                T::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &TensorBase<T, R, L>, epsilon: T) -> bool {
                all_pairs(self, other, |a, b| a.abs_diff_eq(b, epsilon))
            }
        }

        impl<T, S: Shape + SameShape<R>, K: Storage, R: Shape, L: Storage>
            $approx::RelativeEq<TensorBase<T, R, L>> for TensorBase<T, S, K>
        where
            T: Float + $approx::RelativeEq<Epsilon = T>,
        {
            $(fn $added() -> T {
                T::$added()
            })?

            fn default_max_relative() -> T {
                T::default_max_relative()
            }

            fn relative_eq(&self, other: &TensorBase<T, R, L>, epsilon: T, relative: T) -> bool {
                all_pairs(self, other, |a, b| a.relative_eq(b, epsilon, relative))
            }
        }

        impl<T, S: Shape + SameShape<R>, K: Storage, R: Shape, L: Storage>
            $approx::UlpsEq<TensorBase<T, R, L>> for TensorBase<T, S, K>
        where
            T: Float + $approx::UlpsEq<Epsilon = T>,
        {
            fn default_max_ulps() -> u32 {
                T::default_max_ulps()
            }

            fn ulps_eq(&self, other: &TensorBase<T, R, L>, epsilon: T, ulps: u32) -> bool {
                all_pairs(self, other, |a, b| a.ulps_eq(b, epsilon, ulps))
            }
        }
    };
}

for_version!(approx, default_relative_epsilon);
for_version!(approx_05);
