//! The cross-entropy of logits and class labels.

use super::*;
use crate::kernels::cross_entropy::{self, FEW_CLASSES};
use crate::kernels::element::{Float, Integer};

/// The operands are logits, with the classes last, and `i64` labels.
#[derive(Clone)]
pub enum CrossEntropy {
    /// One loss for each label. More than [`FEW_CLASSES`] need an allocator.
    Losses,
    /// The logits' gradient, from the losses' as a third operand. It is never recorded.
    Gradient,
}

impl Primitive for CrossEntropy {
    #[inline]
    fn name(&self) -> &'static str {
        "cross_entropy"
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (logits, labels) = (step.operand(0), step.unconverted(1));
        if !step.wants(0) {
            return Ok(());
        } else if !step.is_recorded(&g) {
            return step.give(0, logits.apply(Self::Gradient, [labels.value, g.value]));
        }
        let (last, one) = (step.rank(1), step.constant(1.0));
        let (picks, classes) = (Gather { axis: last, batch_dims: last }, only(last, last + 1));
        let ones = one.clone().broadcast_like(step.input(1));
        let hot = step.constant(0.0).broadcast_like(step.input(0)).scatter_add(picks, labels, ones);
        // The label's probability less 1 would cancel where the row is confident.
        let others = logits.apply(Softmax { axis: last, log: false }, []) * (one - hot.clone());
        let slope = others.clone() - hot * others.sum(classes.clone());
        step.give(0, slope * g.insert_axes(classes))
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<Backward<W>, Self>
    }
}

/// Checks that there is one label for each row of logits of these sizes, and that each is a class.
pub fn check_labels<I: Integer>(operation: &'static str, logits: &[usize], labels: Strided<'_, I>) -> Result<()> {
    let Some((&classes, _)) = logits.split_last().filter(|(_, rows)| *rows == labels.sizes) else {
        let template = "labels of shape [] do not fit logits of shape []: each row needs one";
        return Err(Error::new(ErrorKind::Shape, operation, template).shape(labels.sizes).shape(logits));
    };
    let is_wrong = |&label: &I| !(0..classes as i128).contains(&label.into());
    match labels.as_slice().map_or_else(|| labels.elements().copied().find(is_wrong), |all| all.iter().copied().find(is_wrong)) {
        None => Ok(()),
        Some(label) => {
            let template = "the label {} is not one of the {} classes";
            Err(Error::new(ErrorKind::Index, operation, template).number(label).number(classes))
        }
    }
}

impl<T: Float> Compute<T> for CrossEntropy {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        check_labels::<i64>(self.name(), x[0].sizes, x[1].strided()).map(|()| x[1].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (logits, labels, classes) = (x[0].strided::<T>(), x[1].strided::<i64>(), x[0].sizes[sizes.len()]);
        if classes <= FEW_CLASSES || cfg!(not(feature = "alloc")) {
            cross_entropy::losses(Isa::best(), out, logits, labels);
            return Ok(());
        }
        #[cfg(feature = "alloc")]
        {
            let softmax = Softmax { axis: sizes.len(), log: true };
            let losses = out.fill(T::ZERO);
            let logs = crate::allocate::<T>(self.name(), logits.sizes, &mut |out| softmax.fill(out, x, &[]))?;
            for ((loss, row), &label) in losses.iter_mut().zip(logs.as_slice().chunks(classes)).zip(labels.elements()) {
                *loss = T::ZERO - row[label as usize];
            }
        }
        Ok(())
    }
}

#[cfg(feature = "alloc")]
struct Backward<W>(W);

#[cfg(feature = "alloc")]
impl<W: Wide> Compute<Backward<W>> for CrossEntropy {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        use crate::kernels::reduce::{self, Sum};

        let (logits, labels, g, last) = (x[0].strided(), x[1].strided(), x[2].strided::<W>(), x[1].rank());
        if sizes[last] <= FEW_CLASSES {
            cross_entropy::gradient(Isa::best(), out, logits, labels, g);
            return Ok(());
        }
        reduce::softmax(Isa::best(), out, logits, last, false);
        let rows = out.written().chunks_exact_mut(sizes[last]);
        for ((row, &g), &label) in rows.zip(g.elements()).zip(labels.elements()) {
            row[label as usize] = W::of(0.0);
            row[label as usize] = -reduce::reduce_slice::<W, Sum, false>(row);
            row.iter_mut().for_each(|x| *x *= g);
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn equal_logits_cost_the_logarithm_of_their_number() {
    use crate::testing::*;
    for classes in [3, FEW_CLASSES + 1] {
        let (logits, labels) = (array(&[1, classes], alloc::vec![0.5; classes]), array(&[1], [2i64]));
        let call = Compute::<f64>::call(CrossEntropy::Losses);
        assert!((run::<f64>(call.clone(), &[&logits, &labels])[0] - (classes as f64).ln()).abs() < 1e-12);
        check_derivatives(call, &[&logits, &labels]);
    }
}
