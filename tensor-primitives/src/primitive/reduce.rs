//! The elements along some axes combined into one.

use super::*;
#[cfg(feature = "alloc")]
use crate::kernels::functions::BinaryOp;
use crate::kernels::reduce::{self, ReduceOp, Reducer};

#[derive(Clone)]
pub struct Reduce {
    pub op: ReduceOp,
    /// One flag for each axis of the operand.
    pub axes: AxisVec<bool>,
    /// Whether those axes stay, with size 1.
    pub keep: bool,
}

impl Primitive for Reduce {
    #[inline]
    fn name(&self) -> &'static str {
        self.op.name()
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axes={:?}{}", flagged(&self.axes), if self.keep { ", keep" } else { "" })
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (x, axes) = (step.input(0), || self.axes.clone());
        // Axes at the front come back by broadcasting.
        let is_aligned = self.keep || self.axes.iter().rev().is_sorted();
        let aligned = |term: Term| if is_aligned { term } else { term.insert_axes(axes()) };
        let share = match self.op {
            ReduceOp::Mean if step.is_traced() => {
                let count = step.constant(1.0).broadcast_like(x).sum(axes());
                (aligned(g) / count).broadcast_like(x)
            }
            ReduceOp::Mean => {
                let reduced = x.sizes().iter().zip(&*self.axes).filter(|axis| *axis.1);
                let count = reduced.map(|axis| axis.0).product::<usize>() as f64;
                match g.single() {
                    // The mean of everything ends most losses.
                    Some(g) => step.constant(g / count).broadcast_like(x),
                    None => aligned(g / step.constant(count)).broadcast_like(x),
                }
            }
            ReduceOp::Max | ReduceOp::Min => {
                // Ties share the gradient evenly, as in TensorFlow. A NaN equals nothing, and gets 0 / 0.
                let is_extreme = step.operand(0).binary(BinaryOp::Equal, aligned(step.result()));
                let count = is_extreme.clone().select(step.constant(1.0), step.constant(0.0)).sum(axes());
                let g = aligned(g);
                let [hit, miss] = [1.0, 0.0].map(|share| g.clone() * (step.constant(share) / count.clone()));
                is_extreme.select(hit, miss)
            }
            ReduceOp::Prod if !step.is_recorded(&g) => {
                return step.give_in_f64(&self.axes, g, &crate::kernels::cofactors::of_product);
            }
            ReduceOp::Prod => {
                let (mut share, mut x) = (aligned(g).broadcast_like(x), step.operand(0));
                for axis in flagged(&self.axes) {
                    let never = step.constant(0.0).broadcast_like(&x.value);
                    let others = |reverse| x.clone().running_product(axis, reverse, never.clone());
                    share = share * others(false) * others(true);
                    x = x.apply(Self { op: self.op, axes: only(axis, self.axes.len()), keep: true }, []);
                }
                share
            }
            ReduceOp::Sum | ReduceOp::Any | ReduceOp::All => aligned(g).broadcast_like(x),
        };
        step.give(0, share)
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match self.op {
            ReduceOp::Sum => evaluate::<(W, reduce::Sum), Self>,
            _ => last_product::<W>,
        }
    }
}

/// A product over one kept axis, in a scalar loop. Vector code for it would be compiled by every
/// program that takes a gradient.
#[cfg(feature = "alloc")]
fn last_product<W: Wide>(op: &Op, x: &mut [Value]) -> Result<Value> {
    use crate::kernels::positions::Positions;

    let (x, sizes) = (x[0].operand(), Reduce::of(op).reduced(x[0].sizes()));
    let result = Value::new(crate::kernels::AnyBuffer::new(crate::allocate("prod", &sizes, &mut |out| {
        let (products, strides) = (out.fill(W::of(1.0)), &mut AxisVec::filled(0, sizes.len()));
        crate::kernels::row_major(&sizes, strides);
        let strides = Operand { sizes: &sizes, strides, ..x }.spread(sizes.len());
        let places = Positions::new(0, x.sizes, &strides);
        places.zip(x.strided::<W>().elements()).for_each(|(at, &factor)| products[at] *= factor);
        Ok(())
    })?), &sizes);
    Ok(result)
}

#[cfg(feature = "alloc")]
impl Term {
    /// Whether the sum of the elements is finite, and so each of them is.
    pub fn is_finite(&self) -> bool {
        self.clone().sum(AxisVec::filled(true, self.value.sizes().len())).single().is_some_and(f64::is_finite)
    }

    /// The sum over the flagged axes, which are kept.
    pub fn sum(self, axes: AxisVec<bool>) -> Self {
        self.apply(Reduce { op: ReduceOp::Sum, axes, keep: true }, [])
    }
}

impl Reduce {
    #[inline]
    fn reduced(&self, sizes: &[usize]) -> Sizes {
        let left = sizes.iter().zip(&*self.axes).filter(|(_, reduced)| self.keep || !**reduced);
        left.map(|(&size, &reduced)| if reduced { 1 } else { size }).collect()
    }
}

impl<T: Element, R: Reducer<T>> Compute<(T, R)> for Reduce {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(self.reduced(x[0].sizes))
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        reduce::reduce::<T, R>(Isa::best(), out, x[0].strided(), &self.axes);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn each_reduction_has_its_values_and_derivatives_with_zeros_present() {
    use crate::testing::*;
    fn check<R: Reducer<f64>>(want: [f64; 2]) {
        let x = array(&[2, 2, 2], [0.0, 2.0, 1.0, 3.0, 4.0, 0.0, 0.5, 2.0]);
        let call = Compute::<(f64, R)>::call(Reduce { op: R::OP, axes: [true, false, true][..].into(), keep: false });
        assert_eq!(run::<f64>(call.clone(), &[&x]), want);
        check_derivatives(call, &[&x]);
    }
    check::<reduce::Sum>([6.0, 6.5]);
    check::<reduce::Mean>([1.5, 1.625]);
    check::<reduce::Max>([4.0, 3.0]);
    check::<reduce::Prod>([0.0, 3.0]);
}
