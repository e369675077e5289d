//! Optimisers with the user's own rule.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::slice;

use super::passes::{in_order, is_reached, not_finite, refusal};
use super::rules::{Settings, UpdateRule};
use super::state::{Array, State};
use super::{Optimizer, Plan};
use crate::element::{Element, Float, cast};
use crate::error::Result;
use crate::nn::Schedule;
use crate::primitives::Operand;
use crate::shape::{AnyShape, Shape};
use crate::structure::{Module, PairVisitor, Path, VisitorMut, aliased, changed, if_float, paired};
use crate::tensor::{IntoTensor, Tensor};

/// An update rule of your own, for [`Optimizer::custom`].
///
/// The optimiser around it sees to schedules, clipping, weight decay, half precision, checkpoints, and
/// refusing a step that is not finite.
///
/// ```
/// use tensor_core::nn::{Optimizer, Rule, Step};
/// use tensor_core::prelude::*;
///
/// struct RmsProp;
///
/// impl Rule for RmsProp {
///     const NAME: &'static str = "rmsprop";
///     const MOMENTS: usize = 1;
///
///     fn change<T: Float>(&self, step: Step<'_, T>) -> Tensor<T, AnyShape> {
///         let (square, of) = (&mut step.moments[0], T::from_f64);
///         *square = &*square * of(0.9) + step.gradient.square() * of(0.1);
///         step.gradient * (&*square + of(1e-7)).rsqrt() * of(-step.rate)
///     }
/// }
///
/// let mut x = tensor![1.0];
/// Optimizer::custom(RmsProp, 0.1).step(&mut x, &tensor![5.0]);
/// assert_close!(x, [0.6838], atol = 1e-4);
/// ```
#[doc(alias = "update_step")]
pub trait Rule {
    /// What a checkpoint calls it. One that has another name is refused.
    const NAME: &'static str;
    /// The number of running values that it keeps for each element.
    const MOMENTS: usize;

    /// What to add to one parameter, in its shape. `T` is f32, or f64 for a parameter of f64.
    fn change<T: Float>(&self, step: Step<'_, T>) -> Tensor<T, AnyShape>;
}

/// What a [`Rule`] is told of one parameter.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a, T: Float> {
    /// Its path in the model.
    pub path: &'a str,
    /// Its value.
    pub parameter: &'a Tensor<T, AnyShape>,
    /// Its gradient, after any clipping.
    pub gradient: &'a Tensor<T, AnyShape>,
    /// Its running values, to update. They have its shape, and start as zeros.
    pub moments: &'a mut [Tensor<T, AnyShape>],
    /// The learning rate.
    pub rate: f64,
    /// The number of steps before this one.
    pub count: u64,
}

/// A [`Rule`] as an optimiser holds it.
#[derive(Clone, Copy, Debug)]
pub struct Custom<R>(R);

impl<R: Rule> Optimizer<Custom<R>> {
    /// An optimiser that follows `rule`, at a rate that is a number or a [`Schedule`].
    pub fn custom(rule: R, learning_rate: impl Into<Schedule>) -> Self {
        Self::with_rule(Custom(rule), learning_rate.into())
    }
}

impl<R: Rule> UpdateRule for Custom<R> {}

impl<R: Rule> Settings for Custom<R> {
    type Descent = (u64, f64);
    const NAME: &'static str = R::NAME;
    const MOMENTS: usize = R::MOMENTS;

    fn at(&self, step: u64, rate: f64) -> Result<(u64, f64), &'static str> {
        Ok((step, rate))
    }

    /// Nothing bounds what the rule gives, so all of it is worked out before any is kept.
    fn apply<M: Module>(
        &self,
        at: (u64, f64),
        plan: &Plan<'_>,
        states: &mut [State],
        model: &mut M,
        gradient: &M,
    ) -> Result<()> {
        let mut next = states.to_vec();
        let proposal =
            Proposal { rule: &self.0, at, plan, states: next.iter_mut(), values: Vec::new() };
        let values =
            paired(model, gradient, proposal)?.values.into_iter().collect::<Result<Vec<_>>>()?;
        changed(model, Commit(values.into_iter()));
        states.swap_with_slice(&mut next);
        Ok(())
    }
}

/// A parameter's new elements as a `Vec` of their type, unless it stays as it is.
type Proposed = Option<Box<dyn Any>>;

struct Proposal<'a, R> {
    rule: &'a R,
    at: (u64, f64),
    plan: &'a Plan<'a>,
    states: slice::IterMut<'a, State>,
    values: Vec<Result<Proposed>>,
}

impl<R: Rule> PairVisitor for Proposal<'_, R> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if path.is_trained() {
                let value = self.propose::<F>(path, &x.operand(), &g.operand());
                self.values.push(value);
            }
        });
    }
}

impl<R: Rule> Proposal<'_, R> {
    #[inline(never)]
    fn propose<F: Float<Wide: Float>>(
        &mut self,
        path: &Path<'_>,
        x: &Operand<'_>,
        g: &Operand<'_>,
    ) -> Result<Proposed> {
        let Some(state) = self.states.next().filter(|_| is_reached(g)) else { return Ok(None) };
        let (common, name, of) =
            (self.plan.common_for(state), state.path.clone(), <F::Wide as Float>::from_f64);
        let array = |values: Vec<F::Wide>| values.into_tensor().with_sizes::<AnyShape>(x.sizes);
        let (old, [kept, master]) = (in_order::<F>(x), state.values::<F::Wide>());
        // A master that does not round to its parameter is new, or the parameter was set from outside.
        let exact = |(at, &x): (usize, &F)| {
            master.get(at).copied().filter(|&it| cast::<_, F>(it) == x).unwrap_or(cast(x))
        };
        let parameter = &array(old.iter().enumerate().map(exact).collect())?;
        let gradient =
            array(in_order::<F>(g).iter().map(|&g| cast(g)).collect())? * of(common.scale);
        let gradient = &gradient.maximum(of(-common.limit)).minimum(of(common.limit));
        let moments = (0..R::MOMENTS).map(|at| array(kept[at * old.len()..][..old.len()].to_vec()));
        let moments = &mut moments.collect::<Result<Vec<Array<F::Wide>>>>()?;

        let (count, rate) = self.at;
        let change =
            self.rule.change(Step { path: &name, parameter, gradient, moments, rate, count });
        if let Some(other) = moments.iter().chain([&change]).find(|other| other.sizes() != x.sizes)
        {
            let why =
                format_args!("it has shape {:?}, but the rule gave {:?}", x.sizes, other.sizes());
            return Err(refusal(path, why));
        }
        let decayed =
            |x: F::Wide| if Float::to_f64(x).is_finite() { x - x * of(common.decay) } else { x };
        let moved = (parameter.map(decayed) + change).to_vec();
        let new: Vec<F> = moved.iter().map(|&x| cast(x)).collect();
        let moments: Vec<F::Wide> = moments.iter().flat_map(Tensor::to_vec).collect();
        if not_finite(&new) + not_finite(&moments) > not_finite(&old) + not_finite(kept) {
            return Err(refusal(path, format_args!("the rule's step is not finite")));
        }
        kept.copy_from_slice(&moments);
        master.copy_from_slice(&moved[..master.len()]);
        Ok(Some(Box::new(new)))
    }
}

struct Commit(alloc::vec::IntoIter<Proposed>);

impl VisitorMut for Commit {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &mut Tensor<T, S>) {
        if_float!(T as F => {
            if path.is_trained() && let Some(new) = self.0.next().flatten() {
                let new: &Vec<F> = new.downcast_ref().expect("both walks meet the same tensors");
                x.set_trail(None);
                aliased::<F, S>(x).make_mut().copy_from_slice(new);
            }
        });
    }
}
