//! A layer's bias, or the lack of one.

use crate::element::Float;
use crate::error::Result;
use crate::kernels::functions::Add;
use crate::ops::argument::Argument;
use crate::ops::binary::binary;
use crate::shape::{Const, Shape};
use crate::structure::{
    Construct, Container, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut,
};
use crate::tensor::Tensor;

/// The bias of a layer with `O` outputs: a vector, or [`NoBias`].
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a bias of {O} `{T}`s nor `NoBias`")]
pub trait LayerBias<T: Float, const O: usize>: Construct {
    #[doc(hidden)]
    fn zeros() -> Self;

    /// `sums`, which have `O` on their last axis, plus this.
    #[doc(hidden)]
    fn added_to<S: Shape>(&self, sums: Tensor<T, S>) -> Result<Tensor<T, S>>;
}

pub(super) type Vector<T, const N: usize> = Tensor<T, (Const<N>,)>;

#[diagnostic::do_not_recommend]
impl<T: Float, const O: usize> LayerBias<T, O> for Vector<T, O> {
    fn zeros() -> Self {
        Self::zeros()
    }

    #[inline(always)]
    fn added_to<S: Shape>(&self, sums: Tensor<T, S>) -> Result<Tensor<T, S>> {
        biased(sums, self)
    }
}

/// `sums + bias`, without a bound that says what the layer has already seen to.
#[inline(always)]
pub(super) fn biased<T: Float, S: Shape>(
    mut sums: Tensor<T, S>,
    bias: &Tensor<T, impl Shape>,
) -> Result<Tensor<T, S>> {
    binary::<Add, T, _, _, _, _, _, _>(Argument::Owned(&mut sums), Argument::Borrowed(bias))
}

/// In the place of a layer's bias, as in `Dense<64, 10, f32, NoBias>`. A file that has one there is
/// refused.
#[doc(alias = "use_bias")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoBias;

#[diagnostic::do_not_recommend]
impl<T: Float, const O: usize> LayerBias<T, O> for NoBias {
    fn zeros() -> Self {
        Self
    }

    fn added_to<S: Shape>(&self, sums: Tensor<T, S>) -> Result<Tensor<T, S>> {
        Ok(sums)
    }
}

#[diagnostic::do_not_recommend]
impl Structure for NoBias {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        visitor.enter(path, Container::Absent);
        visitor.leave();
    }
}

#[diagnostic::do_not_recommend]
impl Module for NoBias {
    fn walk_mut<V: VisitorMut>(&mut self, _: &Path<'_>, _: &mut V) {}

    fn walk_with<V: PairVisitor>(&mut self, _: &Self, _: &Path<'_>, _: &mut V) -> Result<()> {
        Ok(())
    }

    fn map_tensors<M: Mapper>(&self, _: &Path<'_>, _: &mut M) -> Self {
        Self
    }
}

#[diagnostic::do_not_recommend]
impl Construct for NoBias {
    fn construct<R: Source>(_: &Path<'_>, _: &mut R) -> Option<Self> {
        Some(Self)
    }
}
