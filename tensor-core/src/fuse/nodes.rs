//! The nodes that compute a value from earlier ones.
//!
//! Their rules hold only where the user's code is known to mean the same. A method on a plain number
//! may be anyone's, and integer arithmetic on plain numbers panics where a tensor's wraps, so a
//! program with either is not a `Program`, and runs as written.

use core::marker::PhantomData;

use super::program::{Each, Node, Once, Span};
use super::survey::Survey;
use crate::element::{Float, Primitive};
use crate::kernels::element::math::{is_rare, is_rare_remainder};
use crate::kernels::functions::{self as f, BinaryFn, BinaryOp, UnaryFn, UnaryOp};
use crate::kernels::map::{binary_cost, unary_cost};
#[cfg(feature = "alloc")]
use crate::primitives::group::Slot;

/// The newest slot.
pub struct Here;

/// The slot before `I`.
pub struct Back<I>(PhantomData<I>);

/// A program's values, as far back as slot `I`.
pub trait Get<I> {
    type Value: Copy;
    const BACK: usize;

    fn get(&self) -> Self::Value;
}

impl<Env, V: Copy> Get<Here> for (Env, V) {
    type Value = V;
    const BACK: usize = 0;

    #[inline(always)]
    fn get(&self) -> V {
        self.1
    }
}

impl<Env: Get<I>, V, I> Get<Back<I>> for (Env, V) {
    type Value = Env::Value;
    const BACK: usize = Env::BACK + 1;

    #[inline(always)]
    fn get(&self) -> Env::Value {
        self.0.get()
    }
}

/// Arguments that the function `F` takes.
pub trait Rule<F> {
    type Value: Copy;
    const COST: usize;
    /// Whether some arguments are an error, which only the unfused form reports.
    const REFUSES: bool = false;
    /// See [`Node::HAS_RARE`].
    const HAS_RARE: bool = false;
    #[cfg(feature = "alloc")]
    const SLOT: Slot;

    fn apply<const FMA: bool>(self) -> Self::Value;

    #[inline(always)]
    fn is_rare(&self) -> bool {
        false
    }
}

/// A function of two elements that is written as an operator.
pub trait Operator {}

impl Operator for f::Add {}
impl Operator for f::Sub {}
impl Operator for f::Mul {}
impl Operator for f::Div {}

/// A function that the plain number `T` has too, with the same meaning.
pub trait OnScalar<T> {}

impl<T: Float> OnScalar<T> for f::Neg {}

#[cfg(feature = "std")]
macro_rules! inherent {
    ($($function:ident)*) => {$(
        impl OnScalar<f32> for f::$function {}
        impl OnScalar<f64> for f::$function {}
    )*};
}

#[cfg(feature = "std")]
inherent!(Abs Sqrt Recip Exp Ln Ln1p Sin Cos Tanh Floor Ceil);

macro_rules! unary_rules {
    ($($class:ident $slot:ident [$($bound:tt)*];)*) => {$(
        impl<T: Primitive, F: UnaryFn<T, Out: Primitive> $($bound)*> Rule<F> for ($class<T>,) {
            type Value = $class<F::Out>;
            const COST: usize = unary_cost(F::OP) + matches!(F::OP, UnaryOp::Sqrt | UnaryOp::Rsqrt | UnaryOp::Recip) as usize;
            #[cfg(feature = "alloc")]
            const SLOT: Slot = Slot::$slot::<T, F>();
            const HAS_RARE: bool = matches!(F::OP, UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Tan | UnaryOp::Lgamma);

            #[inline(always)]
            fn is_rare(&self) -> bool {
                (const { <Self as Rule<F>>::HAS_RARE }) && is_rare(F::OP, &self.0.0.widen())
            }

            #[inline(always)]
            fn apply<const FMA: bool>(self) -> Self::Value {
                $class(if FMA && Rule::<F>::is_rare(&self) { Default::default() } else { F::apply::<FMA>(self.0.0) })
            }
        }
    )*};
}

unary_rules! {
    Each unary [];
    Once scalar_unary [+ OnScalar<T>];
}

macro_rules! binary_rules {
    ($($a:ident $b:ident => $class:ident $slot:ident, $element:ident [$($bound:tt)*];)*) => {$(
        impl<T: $element, F: BinaryFn<T, Out: Primitive> $($bound)*> Rule<F> for ($a<T>, $b<T>) {
            type Value = $class<F::Out>;
            const COST: usize = binary_cost(F::OP) + matches!(F::OP, BinaryOp::Div) as usize;
            const REFUSES: bool = F::REFUSAL.is_some();
            #[cfg(feature = "alloc")]
            const SLOT: Slot = Slot::$slot::<T, F>();
            const HAS_RARE: bool = matches!(F::OP, BinaryOp::FloorMod);

            #[inline(always)]
            fn is_rare(&self) -> bool {
                (const { <Self as Rule<F>>::HAS_RARE }) && is_rare_remainder(&self.0.0.widen(), &self.1.0.widen())
            }

            #[inline(always)]
            fn apply<const FMA: bool>(self) -> Self::Value {
                $class(if FMA && Rule::<F>::is_rare(&self) { Default::default() } else { F::apply::<FMA>(self.0.0, self.1.0) })
            }
        }
    )*};
}

binary_rules! {
    Each Each => Each binary, Primitive [];
    Each Once => Each binary, Primitive [];
    Once Each => Each binary, Primitive [+ Operator];
    Once Once => Once scalar_binary, Float [+ Operator];
}

/// The function of a [`Select`].
pub struct Choose;

macro_rules! select_rules {
    ($($a:ident $b:ident;)*) => {$(
        impl<T: Primitive> Rule<Choose> for (Each<bool>, $a<T>, $b<T>) {
            type Value = Each<T>;
            const COST: usize = 1;
            #[cfg(feature = "alloc")]
            const SLOT: Slot = Slot::select::<T>();

            #[inline(always)]
            fn apply<const FMA: bool>(self) -> Each<T> {
                Each(if self.0.0 { self.1.0 } else { self.2.0 })
            }
        }
    )*};
}

select_rules! {
    Each Each;
    Each Once;
    Once Each;
    Once Once;
}

macro_rules! nodes {
    ($($(#[$doc:meta])* $node:ident<$($own:ident)?; $($slot:ident),*> => $function:ty;)*) => {$(
        $(#[$doc])*
        pub struct $node<$($own,)? $($slot),*>(pub PhantomData<fn() -> ($($own,)? $($slot,)*)>);

        impl<Env, $($own,)? $($slot),*> Node<Env> for $node<$($own,)? $($slot),*>
        where
            $(Env: Get<$slot>,)*
            ($(<Env as Get<$slot>>::Value,)*): Rule<$function>,
        {
            type Value = <($(<Env as Get<$slot>>::Value,)*) as Rule<$function>>::Value;
            type State<'s> = () where Self: 's;
            type Window<'w> = ();
            const HAS_RARE: bool = <($(<Env as Get<$slot>>::Value,)*)>::HAS_RARE;
            #[cfg(feature = "alloc")]
            const SLOT: Slot = <($(<Env as Get<$slot>>::Value,)*)>::SLOT.of(&[$(<Env as Get<$slot>>::BACK),*]);

            #[inline(always)]
            fn survey(&mut self, survey: &mut Survey) {
                survey.require(!<($(<Env as Get<$slot>>::Value,)*)>::REFUSES);
                survey.function([$(<Env as Get<$slot>>::BACK),*], <($(<Env as Get<$slot>>::Value,)*)>::COST);
            }

            #[inline(always)]
            fn is_rare(env: &Env) -> bool {
                ($(<Env as Get<$slot>>::get(env),)*).is_rare()
            }

            #[inline(always)]
            fn state<'s>(&'s self, _: &'s [usize]) {}

            #[inline(always)]
            fn window<'w, O: Primitive>((): &'w mut (), _: Span<'w, O>) {}

            #[inline(always)]
            fn eval<const FMA: bool>((): &(), _: usize, env: &Env) -> Self::Value {
                ($(<Env as Get<$slot>>::get(env),)*).apply::<FMA>()
            }
        }
    )*};
}

nodes! {
    /// `F` of slot `I`.
    Unary<F; I> => F;
    /// `F` of slots `I` and `J`.
    Binary<F; I, J> => F;
    /// Slot `I` where slot `C` holds, and slot `J` elsewhere.
    Select<; C, I, J> => Choose;
}
