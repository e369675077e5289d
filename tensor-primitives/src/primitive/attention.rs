//! Scaled dot-product attention that stores no whole matrix of scores. It has no export, and a
//! derivative only where it [`suits_a_gradient`](Attention::suits_a_gradient). Elsewhere a tracked
//! operation is composed of products and a softmax.

use super::*;
use crate::kernels::{adjoints, attention, parallel};
use crate::kernels::element::Float;
use crate::sizes::{broadcast_sizes, joined};

/// The operands are queries, keys, values and perhaps a bias for the scores. A query whose every
/// score is minus infinity gives zeros.
#[derive(Clone, Copy)]
pub struct Attention {
    /// Whether each query sees one key fewer than the next, and the last sees all.
    pub causal: bool,
    pub scale: f64,
}

impl Primitive for Attention {
    #[inline]
    fn name(&self) -> &'static str {
        "attention"
    }

    #[inline]
    fn arguments(&self) -> String {
        format!("causal={}, scale={}", self.causal, self.scale)
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let plain: Vec<_> = step.inputs().iter().map(|x| Operand { trail: None, ..x.operand() }).collect();
        if !self.suits_a_gradient(&plain) {
            return Err(step.no_gradient());
        } else if !step.is_direct(&g) {
            return self.step_by_step(step, g);
        }
        let all = step.unconverted(0).apply(*self, [step.input(1).clone(), step.input(2).clone(), g.value]).finish()?;
        let (mut offset, heads) = (0, all.operand().strides);
        for (operand, x) in step.inputs().iter().enumerate() {
            let &[.., rows, columns] = x.sizes() else { unreachable!("it is a stack of matrices") };
            let strides: AxisVec<isize> = heads[..heads.len() - 1].iter().copied().chain([columns as isize, 1]).collect();
            step.give(operand, step.kernels.term(all.viewed(offset, x.sizes(), &strides)))?;
            offset += rows * columns;
        }
        Ok(())
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<Backward<W>, Self>
    }
}

impl Attention {
    /// Whether a gradient can take it as one step: it alone follows the operands, they have no bias
    /// and the same batch axes, and every query sees a key.
    pub fn suits_a_gradient(&self, x: &[Operand<'_>]) -> bool {
        let [queries, keys, values] = x else { return false };
        let ([batch @ .., asking, _], [.., asked, _]) = (queries.sizes, keys.sizes) else { return false };
        let fits = |x: &Operand<'_>| {
            let is_plain = x.trail.is_none_or(fused::Pending::admits) && !x.sizes.contains(&0);
            is_plain && x.rank() == batch.len() + 2 && x.sizes.starts_with(batch)
        };
        [queries, keys, values].into_iter().all(fits) && (!self.causal || asking <= asked)
    }

    /// The derivative in primitives, which a recording can follow.
    #[cold]
    fn step_by_step(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let ([queries, keys, values], rank) = ([0, 1, 2].map(|at| step.operand(at)), step.rank(0));
        let queries = queries * step.constant(self.scale);
        let mut scores = queries.clone().matmul(keys.clone().transposed(rank));
        if self.causal {
            let [asking, asked] = [0, 1].map(|at| step.input(at).sizes()[rank - 2]);
            let sees = (0..asking * asked).map(|at| at % asked + asking <= at / asked + asked).collect();
            let sees = Value::vector::<bool>(sees).viewed(0, &[asking, asked], &[asked as isize, 1]);
            scores = step.kernels.term(sees).select(scores, step.constant(f64::NEG_INFINITY));
        }
        let weights = scores.apply(Softmax { axis: rank - 1, log: false }, []);
        step.give(2, weights.clone().transposed(rank).matmul(g.clone()))?;
        let shares = g.matmul(values.transposed(rank)) * weights.clone();
        let shares = shares.clone() - weights * shares.sum(only(rank - 1, rank));
        step.give(1, shares.clone().transposed(rank).matmul(queries))?;
        step.give(0, shares.matmul(keys) * step.constant(self.scale))
    }
}

/// The types of the derivative, which is never recorded. The last operand is the result's gradient, and
/// for each head the result holds those of the queries, the keys and the values in turn.
struct Backward<W>(W);

impl<W: Wide> Compute<Backward<W>> for Attention {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let batch = x[0].rank() - 2;
        let each = x[..3].iter().map(|x| x.sizes[batch] * x.sizes[batch + 1]).sum();
        Ok(joined(&[&x[0].sizes[..batch], &[each]]))
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (each, keys) = (sizes[sizes.len() - 1], x[1].sizes[sizes.len() - 1]);
        let (x, piece) = ([0, 1, 2, 3].map(|at| x[at].strided()), parallel::piece_len(out.remaining(), keys / 8 + 1));
        out.fill_pieces(piece.next_multiple_of(each), &|start, out| {
            adjoints::attention(Isa::best(), out, x, start / each, self.causal, W::of(self.scale));
        });
        Ok(())
    }
}

impl Attention {
    pub fn result_sizes(x: &[Operand<'_>]) -> Result<Sizes> {
        let error = |template| Error::new(ErrorKind::Shape, "attention", template);
        let refuse = || {
            let error = error("queries of shape [] cannot attend to keys [] and values []");
            x[..3].iter().fold(error, |error, x| error.shape(x.sizes))
        };
        let ([.., queries, depth], [.., keys, other], [.., rows, width]) = (x[0].sizes, x[1].sizes, x[2].sizes)
        else {
            return Err(refuse());
        };
        let batch = |at: usize| (&x[at].sizes[..x[at].rank() - 2], x[at].dims);
        let both = |a: (&[usize], _), b: (&[usize], _)| {
            let mut sizes = Sizes::filled(0, a.0.len().max(b.0.len()));
            broadcast_sizes("attention", a, b, &mut sizes).map(|()| sizes).map_err(|_| refuse())
        };
        if depth != other || keys != rows {
            return Err(refuse());
        }
        let scores = both(batch(0), batch(1))?;
        let all = both((&scores, None), batch(2))?;
        let scores = joined(&[&scores, &[*queries, *keys]]);
        match x.get(3).filter(|bias| !bias.broadcasts_to(&scores)) {
            None => Ok(joined(&[&all, &[*queries, *width]])),
            Some(bias) => Err(error("the mask [] does not broadcast to the scores []").shape(bias.sizes).shape(&scores)),
        }
    }
}

impl<T: Float> Compute<T> for Attention {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Self::result_sizes(x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (batch, own) = (&sizes[..sizes.len() - 2], |at: usize| &x[at].sizes[x[at].rank() - 2..]);
        let last_two = [own(0), own(1), own(2), &[own(0)[0], own(1)[0]]];
        let layouts: Vec<_> = x.iter().zip(last_two).map(|(x, own)| (joined(&[batch, own]), x.spread(sizes.len()))).collect();
        let stack = |at: usize| x[at].stretched(&layouts[at].0, &layouts[at].1);
        let (queries, keys, values, bias) = (stack(0), stack(1), stack(2), (x.len() > 3).then(|| stack(3)));
        attention::Attention { queries, keys, values, bias, causal: self.causal, scale: self.scale }.fill(Isa::best(), out);
        Ok(())
    }
}

#[cfg(test)]
#[test]
fn the_last_query_sees_every_key_and_one_before_the_first_key_sees_none() {
    use crate::testing::*;
    let (queries, keys, values) = (array(&[3, 1], [0.0; 3]), array(&[2, 1], [1.0; 2]), array(&[2, 1], [2.0, 4.0]));
    let call = Compute::<f64>::call(Attention { causal: true, scale: 1.0 });
    assert_eq!(run::<f64>(call, &[&queries, &keys, &values]), [0.0, 2.0, 3.0]);
}

#[cfg(test)]
#[test]
fn the_derivative_of_each_head_matches_finite_differences() {
    use crate::testing::*;
    let wave = |sizes: &[usize]| array(sizes, (0..sizes.iter().product()).map(|at: usize| ((at * at + sizes[1]) as f64).sin()));
    for causal in [false, true] {
        let call = Compute::<f64>::call(Attention { causal, scale: 0.7 });
        check_derivatives(call, &[&wave(&[2, 2, 2]), &wave(&[2, 3, 2]), &wave(&[2, 3, 1])]);
    }
}
