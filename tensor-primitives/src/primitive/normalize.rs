//! Layer or batch normalisation as one step of a gradient. A trace records the steps that it is made
//! of instead, so no graph holds one.

use alloc::borrow::Cow;

use super::*;
use crate::kernels::functions::UnaryOp;
use crate::kernels::normalize::Norm;
use crate::kernels::{AnyBuffer, Buffer, copy};

/// The operands are the tensor, with the features last, and a gain and a bias for each feature.
///
/// Its evaluator computes the derivative, so that other programs' gradients do not compile that.
#[derive(Clone)]
pub struct Normalize {
    /// Whether the moments are those of each feature, and not of each row.
    of_features: bool,
    epsilon: f64,
    moments: Value,
}

/// A recorded result, and the mean and the variance of each row or feature.
pub struct Normalized {
    pub result: Value,
    pub means: Value,
    pub variances: Value,
}

fn in_order<'a, W: Wide>(x: &Operand<'a>) -> Cow<'a, [W]> {
    let x = x.strided::<W>();
    let copied = || Output::into_vec(x.len(), |out| copy::copy(Isa::best(), out, x)).into();
    x.as_slice().map_or_else(copied, Cow::Borrowed)
}

impl Normalize {
    /// `None` if the steps must be recorded one by one: for a trace or a gradient of a gradient, or
    /// where a variance or a gain is extreme, so that the order of the steps matters.
    #[inline(never)]
    pub fn recorded<W: Wide>(x: &[Operand<'_>; 3], of_features: bool, epsilon: f64) -> Option<Normalized> {
        if x[0].sizes.contains(&0) || !x.iter().filter_map(|x| x.trail).all(fused::Pending::admits) {
            return None;
        }
        let ([elements, gain, bias], mut found) = (x.each_ref().map(in_order::<W>), Default::default());
        let norm = Norm { x: &elements, gain: &gain, of_features, add_up: None };
        let buffer = Buffer::build(elements.len(), &mut |out| found = norm.apply(Isa::best(), out, &bias, W::of(epsilon)))?;
        let (moments, variances) = found;
        let is_moderate = |x: W, least: f64| (least..1e12).contains(&x.to_f64().abs());
        if !moments.iter().all(|&[_, scale]| is_moderate(scale, 1e-12)) || !gain.iter().all(|&gain| is_moderate(gain, 0.0)) {
            return None;
        }
        let (plain, moments) = (Value::new(AnyBuffer::new(buffer), x[0].sizes), Value::vector(moments.into_flattened()));
        let means = moments.viewed(0, &[variances.len()], &[2]);
        let call = Call { op: Self { of_features, epsilon, moments }.into(), evaluator: pull_back::<W> };
        let result = call.record(x, &Operand { dims: x[0].dims, ..plain.operand() }).unwrap_or(plain);
        Some(Normalized { result, means, variances: Value::vector(variances) })
    }
}

/// From the tensor, the gain and the result's gradient to the three gradients.
fn pull_back<W: Wide>(op: &Op, x: &mut [Value]) -> Result<Value> {
    let (Normalize { of_features, moments, .. }, [x, gain, g]) = (Normalize::of(op), x) else { unreachable!() };
    let (elements, gain) = (in_order::<W>(&x.operand()), in_order::<W>(&gain.operand()));
    if g.spare::<W>(x.sizes()).is_none() {
        let copy = crate::allocate::<W>("normalize", x.sizes(), &mut |out| {
            copy::copy(Isa::best(), out, g.operand().strided());
            Ok(())
        });
        *g = Value::new(AnyBuffer::new(copy?), x.sizes());
    }
    let (norm, moments) = (Norm { x: &elements, gain: &gain, of_features: *of_features, add_up: None }, moments.buffer().as_slice());
    let own = g.spare(x.sizes()).expect("it is new or spare");
    let sums = norm.pull_back(Isa::best(), own, moments.typed().as_chunks().0);
    Ok(core::mem::replace(g, x.clone()).with_results(sums.map(Value::vector).into()))
}

impl Primitive for Normalize {
    fn name(&self) -> &'static str {
        if self.of_features { "batch_norm" } else { "layer_norm" }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        // Against a gradient that is not finite a zero must win, which the kernel does not see to.
        if !step.is_direct(&g) || !g.is_finite() {
            return self.step_by_step(step, g);
        }
        let call = step.value.origin().expect("a step is recorded").call();
        let mut found = (call.evaluator)(&call.op, &mut [step.input(0).clone(), step.input(1).clone(), g.value])?;
        for (operand, share) in (1..).zip(found.take_results()) {
            step.give(operand, step.kernels.term(share))?;
        }
        step.give(0, step.kernels.term(found))
    }
}

impl Normalize {
    /// The same in primitives, which a recording can follow.
    #[cold]
    fn step_by_step(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, kernels) = (step.rank(0), step.kernels);
        let axes: AxisVec<bool> = (1..=rank).map(|axis| (axis == rank) != self.of_features).collect();
        let count: usize = step.input(0).sizes().iter().zip(&*axes).filter(|axis| *axis.1).map(|axis| axis.0).product();
        let mean = |term: Term| term.sum(axes.clone()) / kernels.constant(count as f64);
        let centred = step.operand(0) - mean(step.operand(0));
        let variance = mean(centred.clone() * centred.clone()) + kernels.constant(self.epsilon);
        let scale = kernels.constant(1.0) / variance.apply(Unary(UnaryOp::Sqrt), []);
        let (z, h) = (centred * scale.clone(), g.clone() * step.operand(1));
        step.give(0, (h.clone() - mean(h.clone()) - z.clone() * mean(h * z.clone())) * scale)?;
        step.give_summed(1, g.clone() * z)?;
        step.give_summed(2, g)
    }
}

#[test]
fn both_kinds_have_the_derivatives_of_their_formula() {
    use crate::testing::*;
    let x = array(&[3, 3], [0.3, -1.0, 2.0, 0.5, 0.1, -0.7, 1.5, 0.9, 0.2]);
    let (gain, bias) = (array(&[3], [0.5, -2.0, 1.0]), array(&[3], [0.1, 0.2, 0.3]));
    for of_features in [false, true] {
        let apply = |x: &[Value]| {
            // A gradient of a gradient is refused, so this records the step itself.
            let plain = [0, 1, 2].map(|at| Operand { trail: None, ..x[at].operand() });
            let Normalized { result, means, .. } = Normalize::recorded::<f64>(&plain, of_features, 0.1).unwrap();
            let op = Normalize { of_features, epsilon: 0.1, moments: means.viewed(0, &[6], &[1]) }.into();
            let call = Call { op, evaluator: pull_back::<f64> };
            call.record(&crate::value::operands(x), &result.operand()).unwrap_or(result)
        };
        check_function(&[&x, &gain, &bias], &apply);
        let (first, others) = (0.3, if of_features { [0.5, 1.5] } else { [-1.0, 2.0] });
        let mean = (first + others[0] + others[1]) / 3.0;
        let variance = [first, others[0], others[1]].map(|x: f64| (x - mean).powi(2)).iter().sum::<f64>() / 3.0;
        let got = elements::<f64>(&apply(&[x.clone(), gain.clone(), bias.clone()]))[0];
        assert!((got - ((first - mean) / (variance + 0.1).sqrt() * 0.5 + 0.1)).abs() < 1e-12);
    }
}
