//! Rust's operators, with a ragged tensor on either side.

use core::ops;

use half::{bf16, f16};
use num_complex::Complex;

use super::elementwise::Values;
use super::nested::Nested;
use super::{IntoRagged, Ragged, RaggedShape};
use crate::element::{Bitwise, Divisible, Integer, Number};
use crate::error::{Result, or_panic};
use crate::shape::{BroadcastsInto, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

macro_rules! operators {
    ($this:ty) => {
        operators!(@binary $this, Add add try_add Number T);
        operators!(@binary $this, Sub sub try_sub Number T);
        operators!(@binary $this, Mul mul try_mul Number T);
        operators!(@binary $this, Div div try_div Divisible T);
        operators!(@binary $this, BitAnd bitand try_bitwise_and Bitwise T);
        operators!(@binary $this, BitOr bitor try_bitwise_or Bitwise T);
        operators!(@binary $this, BitXor bitxor try_bitwise_xor Bitwise T);
        operators!(@binary $this, Shl shl try_shl Integer T);
        operators!(@binary $this, Shr shr try_shr Integer T);
        operators!(@prefix $this, Neg neg negate Number T);
        operators!(@prefix $this, Not not bitwise_not Bitwise T);
    };
    (@binary $this:ty, $operator:ident $method:ident $try_method:ident $bound:ident $out:ident) => {
        impl<T: $bound, S: RaggedShape, R> ops::$operator<R> for $this
        where
            R: IntoRagged<T, Shape: BroadcastsInto<S>>,
        {
            type Output = Ragged<$out, S>;

            #[track_caller]
            fn $method(self, other: R) -> Ragged<$out, S> {
                or_panic(self.$try_method(other))
            }
        }
    };
    (@prefix $this:ty, $operator:ident $method:ident $named:ident $bound:ident $out:ident) => {
        impl<T: $bound, S: RaggedShape> ops::$operator for $this {
            type Output = Ragged<$out, S>;

            fn $method(self) -> Ragged<$out, S> {
                self.$named()
            }
        }
    };
}

operators!(Ragged<T, S>);
operators!(&Ragged<T, S>);

macro_rules! assigning {
    ($($operator:ident $method:ident $try_method:ident $bound:ident;)*) => {$(
        impl<T: $bound, S: RaggedShape, R> ops::$operator<R> for Ragged<T, S>
        where
            R: IntoRagged<T, Shape: BroadcastsInto<S>>,
        {
            #[track_caller]
            fn $method(&mut self, other: R) {
                *self = or_panic(self.$try_method(other));
            }
        }
    )*};
}

assigning! {
    AddAssign add_assign try_add Number;
    SubAssign sub_assign try_sub Number;
    MulAssign mul_assign try_mul Number;
    DivAssign div_assign try_div Divisible;
}

/// `f` of a dense tensor and a ragged one, to whose rows it is broadcast.
#[track_caller]
fn dense_first<T: Number, D: Shape, K: Storage, S: RaggedShape>(
    operation: &'static str,
    dense: &TensorBase<T, D, K>,
    ragged: &Ragged<T, S>,
    f: fn(&Values<T>, Values<T>) -> Result<Values<T>>,
) -> Ragged<T, S> {
    or_panic(ragged.zip(operation, Nested::dense(dense), |own, dense| f(&dense, own.clone())))
}

// Both go type by type: the orphan rule asks that of a scalar on the left, and for a generic element
// a dense tensor's own operators might take a ragged operand too.
macro_rules! ragged_second {
    (@each [$($operator:ident $method:ident $try_method:ident),*] $t:ty, $ragged:ty) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: RaggedShape> ops::$operator<$ragged> for $t {
            type Output = Ragged<$t, S>;

            fn $method(self, ragged: $ragged) -> Ragged<$t, S> {
                ragged.around(ops::$operator::$method(self, &ragged.nested.values))
            }
        }

        ragged_second!(@dense $operator $method $try_method $t, TensorBase<$t, D, K>, $ragged);
        ragged_second!(@dense $operator $method $try_method $t, &TensorBase<$t, D, K>, $ragged);
    )*};
    (@dense $operator:ident $method:ident $try_method:ident $t:ty, $dense:ty, $ragged:ty) => {
        #[diagnostic::do_not_recommend]
        impl<D: Shape + BroadcastsInto<S>, K: Storage, S: RaggedShape> ops::$operator<$ragged> for $dense {
            type Output = Ragged<$t, S>;

            #[track_caller]
            fn $method(self, ragged: $ragged) -> Ragged<$t, S> {
                dense_first(stringify!($method), &self, &ragged, Values::<$t>::$try_method)
            }
        }
    };
    ($operators:tt $($t:ty),*) => {$(
        ragged_second!(@each $operators $t, Ragged<$t, S>);
        ragged_second!(@each $operators $t, &Ragged<$t, S>);
    )*};
}

ragged_second!([Add add try_add, Sub sub try_sub, Mul mul try_mul] i8, i16, i32, i64, u8, u16, u32, u64);
ragged_second!(
    [Add add try_add, Sub sub try_sub, Mul mul try_mul, Div div try_div]
    f16, bf16, f32, f64, Complex<f32>, Complex<f64>
);
