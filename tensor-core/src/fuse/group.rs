//! Running a group, or deciding that the user's code runs instead.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::marker::PhantomData;

use super::anchor::{Anchor, Operands};
use super::program::{Binding, Ends, Pace, Program};
use super::survey::{MAX_RANK, Survey};
use super::sweep::Sweep;
#[cfg(feature = "alloc")]
use crate::element::DType;
use crate::element::Primitive;
use crate::error::or_panic;
#[cfg(feature = "alloc")]
use crate::kernels::Buffer;
use crate::kernels::Output;
use crate::kernels::parallel::piece_len;
#[cfg(feature = "alloc")]
use crate::primitives::{Value, primitive::fused::Pending};
use crate::shape::Shape;
use crate::storage::{OwnedStorage, is_in_place, is_small};
use crate::tensor::TensorBase;

/// A program, and the product that it follows.
pub struct Group<'a, P, A>(pub P, pub &'a A);

/// The word that the user's code must run, and where its result joins a trace.
pub struct Eager<const TENSOR: bool> {
    #[cfg(feature = "alloc")]
    traced: Option<crate::primitives::record::GroupInputs>,
}

impl<const TENSOR: bool> Eager<TENSOR> {
    const UNTRACED: Self = Self {
        #[cfg(feature = "alloc")]
        traced: None,
    };
}

impl Eager<false> {
    #[inline(always)]
    pub fn mark<R>(self, _: &R) {}
}

impl Eager<true> {
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables))]
    pub fn mark<R: Traced>(self, result: &R) {
        #[cfg(feature = "alloc")]
        if let Some(inputs) = self.traced {
            core::hint::cold_path();
            inputs.mark(result.trail().cloned());
        }
    }
}

/// The result of a group of tensors.
pub trait Traced {
    #[cfg(feature = "alloc")]
    fn trail(&self) -> Option<&Value>;
}

/// The same, with elements `O`.
pub trait Target<O: Primitive>: Sized {
    /// Whether the user's code is inlined and allocates nothing, so that the compiler fuses it.
    const TINY: bool;
    /// Whether the result needs no allocation.
    const IN_PLACE: bool;

    /// The result's sizes, if they are static.
    const SIZES: Option<&'static [usize]>;
    /// Whether there are at most a few thousand elements of those.
    const SHORT: bool;
    /// Whether it can carry a trail.
    #[cfg(feature = "alloc")]
    const TRACKS: bool;

    fn build(sizes: &[usize], fill: impl FnOnce(&mut Output<'_, O>)) -> Self;
    #[cfg(feature = "alloc")]
    fn adopt(sizes: &[usize], buffer: Buffer<O>) -> Self;
    /// Makes it the outcome of the group that `pending` describes.
    #[cfg(feature = "alloc")]
    fn follow(&mut self, pending: Box<Pending>);
}

impl<O: Primitive, S: Shape, K: OwnedStorage> Traced for TensorBase<O, S, K, K> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trail(&self) -> Option<&Value> {
        self.parts().trail
    }
}

impl<O: Primitive, S: Shape, K: OwnedStorage> Target<O> for TensorBase<O, S, K, K> {
    const TINY: bool = matches!(S::LEN, Some(..=64)) && is_small::<O, S, K>();
    const IN_PLACE: bool = is_in_place::<O, S, K>();
    const SIZES: Option<&'static [usize]> = if S::LEN.is_some() { Some(S::SIZES) } else { None };
    const SHORT: bool = matches!(S::LEN, Some(..=2048));
    #[cfg(feature = "alloc")]
    const TRACKS: bool = <K as crate::storage::Kind>::TRACKS;

    #[inline(always)]
    fn build(sizes: &[usize], fill: impl FnOnce(&mut Output<'_, O>)) -> Self {
        match const { S::LEN.is_some() } {
            true => Self::build_static(fill),
            false => or_panic(Self::build("function", sizes, fill)),
        }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn adopt(sizes: &[usize], buffer: Buffer<O>) -> Self {
        or_panic(Self::adopt("function", sizes, buffer))
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn follow(&mut self, pending: Box<Pending>) {
        self.attach(|result| pending.record(&result.operand()));
    }
}

/// The result of code that all static shapes share.
#[cfg(feature = "alloc")]
struct Shapeless<O>(Buffer<O>, Option<Box<Pending>>);

#[cfg(feature = "alloc")]
impl<O: Primitive> Target<O> for Shapeless<O> {
    const TINY: bool = false;
    const IN_PLACE: bool = false;
    const SIZES: Option<&'static [usize]> = None;
    const SHORT: bool = false;
    const TRACKS: bool = true;

    #[inline(always)]
    fn build(sizes: &[usize], fill: impl FnOnce(&mut Output<'_, O>)) -> Self {
        let mut fill = Some(fill);
        let buffer = crate::primitives::allocate("function", sizes, &mut |out| {
            fill.take().into_iter().for_each(|fill| fill(out));
            Ok(())
        });
        Self(or_panic(buffer), None)
    }

    #[inline(always)]
    fn adopt(_: &[usize], buffer: Buffer<O>) -> Self {
        Self(buffer, None)
    }

    #[inline(always)]
    fn follow(&mut self, pending: Box<Pending>) {
        self.1 = Some(pending);
    }
}

/// With `kept`, a gradient needs the operands, and has computed the product if there is one.
#[inline(always)]
fn compute<O: Primitive, R: Target<O>, P, A>(
    program: &mut P,
    anchor: &A,
    survey: &Survey,
    len: usize,
    kept: Option<&[O]>,
) -> R
where
    P: Program<Values: Ends<Element = O>>,
    A: Anchor<O>,
{
    // If the loop borrowed the survey's own sizes, all that it knows would have to lie in memory.
    let (padded, per_row) = (survey.sizes, survey.is_per_row());
    let sizes = &padded[MAX_RANK - survey.rank..];
    let mut binding = Binding {
        sizes,
        len,
        pace: Pace { step: usize::MAX, run: None },
        #[cfg(feature = "alloc")]
        wants_buffer: !per_row && survey.anchor.is_none() && kept.is_none(),
        #[cfg(feature = "alloc")]
        buffer: None,
        result: PhantomData::<O>,
    };
    program.bind(&mut binding);
    let piece = piece_len(len, survey.cost()).next_multiple_of(if P::ROWWISE {
        survey.row_len()
    } else {
        1
    });
    let (pace, product) = (binding.pace, kept.unwrap_or_default());
    let sweep = Sweep { program: &*program, sizes, pace, product, per_row, piece };

    if const { A::EXISTS } {
        let finish = |start: usize, values: &mut [O]| sweep.update_part(start, values);
        let afterwards = P::ROWWISE || len <= A::SEPARATE_UP_TO;
        return R::build(sizes, |out| {
            if kept.is_some() {
                return sweep.fill(out);
            }
            anchor.fill(out, sizes, if afterwards { None } else { Some(&finish) });
            if afterwards {
                sweep.update(out.written());
            }
        });
    }

    #[cfg(feature = "alloc")]
    if let Some(mut buffer) = binding.buffer {
        sweep.update(buffer.get_mut().expect("a spare buffer is unique"));
        return R::adopt(sizes, buffer);
    }

    let mut result = [1; MAX_RANK];
    let long = sizes.len() - usize::from(per_row);
    result[..long].copy_from_slice(&sizes[..long]);
    R::build(&result[..sizes.len() - usize::from(P::DROPS_AXIS)], |out| sweep.fill(out))
}

impl<P: Program<Values: Ends>, A: Operands> Group<'_, P, A> {
    /// Whether work whose result is never used can be left out: it would not fail.
    #[inline(always)]
    pub fn skips(mut self) -> bool {
        self.surveyed().is_valid()
    }

    #[inline(always)]
    fn surveyed(&mut self) -> Survey {
        let mut survey = Survey::new();
        self.0.survey(&mut survey);
        survey
    }
}

impl<O: Primitive, P: Program<Values: Ends<Element = O>>, A: Anchor<O>> Group<'_, P, A> {
    /// The group's result, if `dead_work_skips` and the operands allow one pass.
    #[inline(always)]
    pub fn run<R: Target<O>>(self, dead_work_skips: bool) -> Result<R, Eager<true>> {
        // A small product has a kernel for its sizes. A short pass with no product is over so soon
        // that planning it at compile time shows.
        #[cfg(feature = "alloc")]
        if const {
            R::SIZES.is_some() && !R::IN_PLACE && A::SEPARATE_UP_TO == 0 && (A::EXISTS || !R::SHORT)
        } {
            return self.run_shapeless(dead_work_skips);
        }
        self.run_as(dead_work_skips)
    }

    /// The same in a function of many groups, which inlines only those that need no allocation.
    #[inline(always)]
    pub fn run_apart<R: Target<O>>(self, dead_work_skips: bool) -> Result<R, Eager<true>> {
        #[cfg(feature = "alloc")]
        if const { !R::IN_PLACE } {
            return match const { R::SIZES.is_some() && A::SEPARATE_UP_TO == 0 } {
                true => self.run_shapeless(dead_work_skips),
                false => self.run_outlined(dead_work_skips),
            };
        }
        self.run_as(dead_work_skips)
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn run_shapeless<R: Target<O>>(self, dead_work_skips: bool) -> Result<R, Eager<true>> {
        let found = Group(self.0, &self.1.shapeless()).run_outlined(dead_work_skips);
        found.map(|Shapeless(buffer, pending)| {
            let mut result = R::adopt(R::SIZES.unwrap_or_default(), buffer);
            if let Some(pending) = pending {
                result.follow(pending);
            }
            result
        })
    }

    #[cfg(feature = "alloc")]
    #[inline(never)]
    fn run_outlined<R: Target<O>>(self, dead_work_skips: bool) -> Result<R, Eager<true>> {
        self.run_as(dead_work_skips)
    }

    #[inline(always)]
    fn run_as<R: Target<O>>(mut self, dead_work_skips: bool) -> Result<R, Eager<true>> {
        if const { R::TINY && !P::ROWWISE } {
            return Err(self.eager());
        }
        let survey = self.surveyed();
        // The compiler fuses tiny rows itself, and one cheap step after a small product gains
        // nothing if it saves no allocation.
        if const { !cfg!(target_os = "none") && R::IN_PLACE }
            && let Some(len) = survey.len_if_worthwhile()
            && (R::TINY && len <= 64 || len <= A::SEPARATE_UP_TO && survey.cost() == 1)
        {
            return Err(self.eager());
        }
        let len = survey.len_if_worthwhile().filter(|_| dead_work_skips);
        #[cfg(feature = "alloc")]
        {
            let mut recorded = None;
            if survey.tracked || self.1.trails().iter().any(Option::is_some) {
                if const {
                    R::TRACKS
                        && A::SEPARATE_UP_TO == 0
                        && matches!(O::DTYPE, DType::F32 | DType::F64)
                        && matches!(P::PLAN, Some(plan) if plan.is_real())
                } && len.is_some_and(|len| survey.pays_under_a_gradient(len))
                {
                    recorded = self.recorded();
                }
                if recorded.is_none() {
                    return Err(self.eager());
                }
            }
            let len = len.ok_or(Eager::UNTRACED)?;
            let kept = recorded.as_ref().map(|(_, product)| match product {
                Some(product) if A::EXISTS => product.buffer().as_slice().typed(),
                _ => &[][..],
            });
            let mut result: R = compute(&mut self.0, self.1, &survey, len, kept);
            if let Some((pending, _)) = recorded {
                result.follow(pending);
            }
            Ok(result)
        }
        #[cfg(not(feature = "alloc"))]
        Ok(compute(&mut self.0, self.1, &survey, len.ok_or(Eager::UNTRACED)?, None))
    }

    /// The group's operands and its product, if their recordings can take it as one step.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn recorded(&self) -> Option<(Box<Pending>, Option<Value>)> {
        let mut admitted = true;
        let mut check = |trail: Option<&Value>| admitted &= trail.is_none_or(Pending::admits);
        self.0.trails(&mut check);
        self.1.trails().into_iter().for_each(check);
        let (mut pending, product) =
            (Pending::new(P::PLAN.filter(|_| admitted)?), self.1.recorded());
        self.0.show(&mut pending, product.as_ref());
        Some((pending, product))
    }

    #[inline(always)]
    fn eager(&self) -> Eager<true> {
        #[cfg(feature = "alloc")]
        {
            use crate::primitives::record::GroupInputs;

            /// A call for each operand would cost a tiny group as much as its arithmetic.
            #[inline(always)]
            fn note(traced: &mut Option<GroupInputs>, trail: Option<&Value>) {
                if let Some(trail) = trail {
                    *traced = GroupInputs::with(traced.take(), trail.clone());
                }
            }

            let mut traced = None;
            self.0.trails(&mut inlined(
                #[inline(always)]
                |trail| note(&mut traced, trail),
            ));
            for trail in self.1.trails() {
                note(&mut traced, trail);
            }
            Eager { traced }
        }
        #[cfg(not(feature = "alloc"))]
        Eager::UNTRACED
    }
}

/// `visit` itself. A closure takes an attribute only as an argument.
#[cfg(feature = "alloc")]
#[inline(always)]
fn inlined<F: FnMut(Option<&Value>)>(visit: F) -> F {
    visit
}

/// The other case of [`Group`]: its operands are not all tensors and plain numbers.
pub trait Unfused: Sized {
    #[inline(always)]
    fn skips(self) -> bool {
        false
    }

    #[inline(always)]
    fn run<R>(self, _dead_work_skips: bool) -> Result<R, Eager<false>> {
        Err(Eager::UNTRACED)
    }

    #[inline(always)]
    fn run_apart<R>(self, dead_work_skips: bool) -> Result<R, Eager<false>> {
        self.run(dead_work_skips)
    }
}

impl<P, A> Unfused for Group<'_, P, A> {}

/// Drops a local whose buffer a group may have taken. The move lets the borrow checker confirm that
/// the macro found its last use.
#[inline(always)]
pub fn release<X>(_: X) {}
