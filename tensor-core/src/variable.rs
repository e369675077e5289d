//! The one shared mutable thing.

use core::{fmt, mem, ops};

use half::{bf16, f16};
use num_complex::Complex;

use crate::element::{Divisible, Element, Number};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions;
use crate::ops::argument::Argument;
use crate::ops::binary::{binary, check_target};
use crate::ops::elementwise::Combined;
use crate::print;
use crate::shape::{Broadcast, BroadcastsInto, SameShape, Shape};
use crate::storage::sync::{Arc, Lock};
use crate::storage::{Shared, Storage};
use crate::tensor::effects::{Effect, Watch};
use crate::tensor::{IntoTensor, Tensor, TensorBase, escape};

/// A tensor that can be changed through any of its clones, from any thread. Its sizes never change.
///
/// It stands wherever a tensor operand does. [`read`](Self::read) gives the value for anything else.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let total = Variable::new([1.0, 2.0]);
/// let before = total.read();
/// total.clone().assign_add([10.0, 20.0]);
/// assert_eq!(&total - before, tensor![10.0, 20.0]);
/// ```
///
/// Without `std` it is locked by a critical section, so an interrupt handler can share it. The
/// program must link an implementation of the `critical-section` crate.
#[derive(Clone)]
pub struct Variable<T: Element, S: Shape>(Arc<Cell<T, S>>);

struct Cell<T: Element, S: Shape> {
    state: Lock<State<T, S>>,
    /// The variable that this one stands for inside a gradient, and which gets its writes too.
    original: Option<Variable<T, S>>,
    /// That of the trace which made it. Any other trace refuses a write.
    home: Watch,
}

#[derive(Clone)]
struct State<T: Element, S: Shape> {
    value: Tensor<T, S>,
    assignments: u64,
}

/// The shape of a value that a `Variable` of shape `S` can be assigned.
#[diagnostic::on_unimplemented(
    message = "cannot assign shape `{Self}` to a `Variable` of shape `{S}`",
    label = "a `Variable` keeps its shape",
    note = "for another shape, make another `Variable`"
)]
pub trait Assignable<S> {}

#[diagnostic::do_not_recommend]
impl<R: SameShape<S>, S> Assignable<S> for R {}

impl<T: Element, S: Shape> Variable<T, S> {
    /// A variable that starts with `value`.
    #[must_use]
    pub fn new(value: impl IntoTensor<T, Shape = S>) -> Self {
        Self::standing_for(None, value.into_tensor().to_tensor())
    }

    pub(crate) fn standing_for(original: Option<Self>, value: Tensor<T, S>) -> Self {
        let state = Lock::new(State { value, assignments: 0 });
        Self(Arc::new(Cell { state, original, home: Watch::current() }))
    }

    /// The number of times that it has been written to.
    pub(crate) fn writes(&self) -> u64 {
        self.0.state.with(|state| state.assignments)
    }

    /// The same for its clones, and for no other variable that is alive.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The current value, which later assignments do not change. Nothing is copied.
    #[doc(alias = "read_value", alias = "value")]
    pub fn read(&self) -> Tensor<T, S> {
        self.0.state.with(|state| state.value.clone())
    }

    /// Replaces the value.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Variable::new([1, 2]);
    /// x.assign([3, 4]);
    /// assert_eq!(x.read(), tensor![3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes differ from the variable's.
    #[fallible]
    pub fn assign<V: IntoTensor<T>>(&self, value: V)
    where
        V::Shape: Assignable<S>,
    {
        self.write("assign", value.into_tensor().to_tensor(), |current, value| {
            if value.sizes() != current.sizes() {
                let template = "cannot assign shape [] to a variable of shape []";
                let error = Error::new(ErrorKind::Shape, "assign", template);
                return Err(error.shape(value.sizes()).shape(current.sizes()));
            }
            *current = Tensor::share("assign", value.parts())?.tracked_as(value);
            Ok(())
        })
    }

    /// Changes this variable by `operand`, and each that it stands for by the same as a constant.
    fn write<R: Shape>(
        &self,
        operation: &'static str,
        mut operand: Tensor<T, R>,
        change: impl Fn(&mut Tensor<T, S>, &Tensor<T, R>) -> Result<()>,
    ) -> Result<()> {
        let (mut variable, watch, tracked) = (self, Watch::current(), operand.is_tracked());
        loop {
            variable.update(|current| change(current, &operand))?;
            if variable.0.home != watch {
                watch.note(Effect::Write(operation));
            }
            let Some(original) = &variable.0.original else { return Ok(()) };
            if tracked {
                // An outer gradient that tracks the original cannot follow the constant.
                escape!(original.read(), Untracked);
                operand.set_trail(None);
            }
            variable = original;
        }
    }

    /// Changes a snapshot, and stores it unless another assignment came first, in which case it
    /// starts again.
    ///
    /// Holding the lock instead would deadlock: a thread that waits for the pieces of a large sum
    /// takes other jobs from the pool, and one of those may want this variable.
    fn update(&self, change: impl Fn(&mut Tensor<T, S>) -> Result<()>) -> Result<()> {
        loop {
            let mut next = self.0.state.with(|state| state.clone());
            let tracked = next.value.is_tracked() || self.0.original.is_some();
            change(&mut next.value)?;
            // A variable from outside a recording outlives it, and must not keep its history alive.
            if !tracked {
                escape!(next.value, Untracked);
                next.value.set_trail(None);
            }
            let stored = self.0.state.with(|state| {
                let unchanged = state.assignments == next.assignments;
                if unchanged {
                    mem::swap(&mut state.value, &mut next.value);
                    state.assignments += 1;
                }
                unchanged
            });
            if stored {
                return Ok(());
            }
        }
    }
}

macro_rules! updates {
    ($($verb:literal $method:ident $apply:ident;)*) => {
        impl<T: Element, S: Shape> Variable<T, S> {$(
            #[doc = concat!($verb, " `delta`, which is broadcast. No update from another thread is lost.")]
            ///
            /// ```
            /// use tensor_core::prelude::*;
            ///
            /// let x = Variable::new([1, 2]);
            /// x.assign_add([10, 20]);
            /// x.assign_sub(1);
            /// assert_eq!(x.read(), tensor![10, 21]);
            /// ```
            ///
            /// # Panics
            ///
            /// If run-time sizes do not broadcast into the variable's.
            #[fallible]
            pub fn $method<V: IntoTensor<T>>(&self, delta: V)
            where
                T: Number,
                V::Shape: BroadcastsInto<S>,
            {
                self.write(stringify!($method), delta.into_tensor().to_tensor(), |current, delta| {
                    check_target::<S, V::Shape>(stringify!($method), current.sizes(), delta.sizes())?;
                    *current = binary::<functions::$apply, T, S, Shared, V::Shape, Shared, S, Shared>(
                        Argument::Borrowed(current),
                        Argument::Borrowed(delta),
                    )?;
                    Ok(())
                })
            }
        )*}
    };
}

updates! {
    "Adds" assign_add Add;
    "Subtracts" assign_sub Sub;
}

impl<T: Element, S: Shape, K: Storage> From<TensorBase<T, S, K>> for Variable<T, S> {
    fn from(value: TensorBase<T, S, K>) -> Self {
        Self::new(value)
    }
}

impl<T: Element, S: Shape> fmt::Display for Variable<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::display("Variable", self.read().strided(), f)
    }
}

impl<T: Element, S: Shape> fmt::Debug for Variable<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::debug("Variable", self.read().strided(), f)
    }
}

/// Makes a variable, or with `&` a reference to one, an operand on either side.
macro_rules! operand {
    ($($reference:tt)?) => {
        #[diagnostic::do_not_recommend]
        impl<T: Element, S: Shape> IntoTensor<T> for $($reference)? Variable<T, S> {
            type Shape = S;
            type Storage = Shared;

            fn into_tensor(self) -> Tensor<T, S> {
                self.read()
            }
        }

        impl<T: Number, S: Shape> ops::Neg for $($reference)? Variable<T, S> {
            type Output = Tensor<T, S>;

            fn neg(self) -> Tensor<T, S> {
                -self.read()
            }
        }

        operand!(@operator [$($reference)?] Add add Number, i8 i16 i32 i64 u8 u16 u32 u64);
        operand!(@operator [$($reference)?] Sub sub Number, i8 i16 i32 i64 u8 u16 u32 u64);
        operand!(@operator [$($reference)?] Mul mul Number, i8 i16 i32 i64 u8 u16 u32 u64);
        operand!(@operator [$($reference)?] Div div Divisible,);
    };
    (@operator $by:tt $operator:ident $method:ident $bound:ident, $($integer:ident)*) => {
        operand!(@left $by $operator $method $bound);
        operand!(@scalars $by $operator $method: $($integer,)* f16, bf16, f32, f64, Complex<f32>, Complex<f64>);
    };
    (@left [$($reference:tt)?] $operator:ident $method:ident $bound:ident) => {
        impl<T: $bound, S: Shape, R: IntoTensor<T>> ops::$operator<R> for $($reference)? Variable<T, S>
        where
            S: Broadcast<R::Shape>,
        {
            type Output = Combined<T, T, S, Shared, R>;

            #[track_caller]
            fn $method(self, other: R) -> Self::Output {
                ops::$operator::$method(self.read(), other)
            }
        }
    };
    (@scalars $by:tt $operator:ident $method:ident: $($t:ty),*) => {
        $(operand!(@scalar $by $operator $method $t);)*
    };
    (@scalar [$($reference:tt)?] $operator:ident $method:ident $t:ty) => {
        #[diagnostic::do_not_recommend]
        impl<S: Shape> ops::$operator<$($reference)? Variable<$t, S>> for $t {
            type Output = Tensor<$t, S>;

            fn $method(self, variable: $($reference)? Variable<$t, S>) -> Tensor<$t, S> {
                ops::$operator::$method(self, variable.read())
            }
        }
    };
}

operand!();
operand!(&);
