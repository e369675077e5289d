//! Scaled dot-product attention that stores no whole matrix of scores. It has no derivative and no
//! export: where either may be wanted, the operation is composed of products and a softmax.

use super::*;
use crate::kernels::attention;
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
}

impl Attention {
    #[inline]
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
