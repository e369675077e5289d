//! The matmul or convolution that a group follows, and finishes block by block.

use super::input::{Anchored, Plain};
use super::operand::{Held, Holder};
use crate::element::{Float, Number, Primitive};
use crate::error::Result;
use crate::kernels::matmul::Epilogue;
use crate::ops::conv;
use crate::ops::matmul::{Plan, Static, plain_sizes, product};
use crate::shape::{Convolves, MatMul, Shape, ShapeRepr, Sliding};
use crate::storage::OwnedStorage;
use crate::tensor::TensorBase;

/// Something that can be looked at without being computed.
pub trait Operands {
    #[cfg(feature = "alloc")]
    fn trails(&self) -> [Option<&crate::record::Trail>; 2];
}

/// What computes the first value of a group with elements `O`.
pub trait Anchor<O: Primitive>: Operands {
    /// The most elements for which a pass afterwards is faster than an epilogue, because the product
    /// alone has a kernel for its static sizes.
    const SEPARATE_UP_TO: usize = 0;

    /// The same with its operands' static sizes forgotten.
    fn erased(&self) -> impl Anchor<O>;

    /// The product, or `None` if there is no anchor.
    fn compute<R: Shape, K: OwnedStorage>(
        &self,
        epilogue: Epilogue<'_, O>,
    ) -> Option<Result<TensorBase<O, R, K>>>;
}

/// The anchor of a group that has none.
pub struct NoAnchor;

impl Operands for NoAnchor {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&crate::record::Trail>; 2] {
        [None, None]
    }
}

impl<O: Primitive> Anchor<O> for NoAnchor {
    #[inline(always)]
    fn erased(&self) -> impl Anchor<O> {
        Self
    }

    #[inline(always)]
    fn compute<R: Shape, K: OwnedStorage>(
        &self,
        _: Epilogue<'_, O>,
    ) -> Option<Result<TensorBase<O, R, K>>> {
        None
    }
}

/// `a.matmul(b)`
pub struct MatMulOf<A, B>(pub A, pub B);

impl<T: Number, A: Holder<Element = T, Shape: MatMul<B::Shape>>, B: Holder<Element = T>>
    MatMulOf<Held<A>, Held<B>>
{
    #[inline(always)]
    pub fn node(&self) -> Anchored<T> {
        let (a, b) = (self.0.0.tensor().strided(), self.1.0.tensor().strided());
        let dims = <A::Shape as MatMul<B::Shape>>::Output::DIMS;
        if const { Static::<A::Shape, B::Shape>::APPLIES } {
            return Anchored::new(Some(<A::Shape as MatMul<B::Shape>>::Output::SIZES), dims);
        }
        if let Some(sizes) = plain_sizes(a.sizes, b.sizes) {
            return Anchored::new(Some(&sizes), dims);
        }
        let plan =
            Plan::new((a.sizes, a.strides, A::Shape::DIMS), (b.sizes, b.strides, B::Shape::DIMS));
        Anchored::new(plan.as_ref().ok().map(|plan| &*plan.result), dims)
    }
}

impl<A: Holder, B: Holder> Operands for MatMulOf<Held<A>, Held<B>> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&crate::record::Trail>; 2] {
        [self.0.0.tensor().parts().trail, self.1.0.tensor().parts().trail]
    }
}

impl<T: Number, A: Holder<Element = T>, B: Holder<Element = T>> Anchor<T>
    for MatMulOf<Held<A>, Held<B>>
{
    const SEPARATE_UP_TO: usize =
        match (Static::<A::Shape, B::Shape>::APPLIES, cfg!(target_os = "none")) {
            (false, _) => 0,
            (true, false) if Static::<A::Shape, B::Shape>::IS_SMALL => 1024,
            (true, false) => 0,
            (true, true) => usize::MAX,
        };

    #[inline(always)]
    fn erased(&self) -> impl Anchor<T> {
        MatMulOf(Held(self.0.0.tensor().erased()), Held(self.1.0.tensor().erased()))
    }

    #[inline(always)]
    fn compute<R: Shape, K: OwnedStorage>(
        &self,
        epilogue: Epilogue<'_, T>,
    ) -> Option<Result<TensorBase<T, R, K>>> {
        let (a, b) = (self.0.0.tensor().strided(), self.1.0.tensor().strided());
        Some(product::<T, A::Shape, B::Shape, R, K>(a, b, epilogue))
    }
}

/// The node of an anchor whose operands are not tensors. It is not a `Node`.
pub trait UnfusedAnchor {
    #[inline(always)]
    fn node(&self) -> Plain<'static, ()> {
        Plain(&())
    }
}

impl<A, B> UnfusedAnchor for MatMulOf<A, B> {}

/// `images.conv2d(filter, window)`
pub struct Conv2dOf<'a, A, B, W>(pub A, pub B, pub &'a W);

impl<T: Float, A: Holder<Element = T>, B: Holder<Element = T>, W: Convolves<A::Shape, B::Shape>>
    Conv2dOf<'_, Held<A>, Held<B>, W>
{
    #[inline(always)]
    pub fn node(&self) -> Anchored<T> {
        Anchored::new(self.plan().as_ref().ok().map(|plan| &plan.result[..]), W::Output::DIMS)
    }
}

impl<A: Holder, B: Holder, W: Sliding> Conv2dOf<'_, Held<A>, Held<B>, W> {
    #[inline(always)]
    fn plan(&self) -> Result<conv::Plan> {
        conv::Plan::convolution(
            self.0.0.tensor().sizes(),
            self.1.0.tensor().sizes(),
            self.2.options(),
            false,
        )
    }
}

impl<A: Holder, B: Holder, W> Operands for Conv2dOf<'_, Held<A>, Held<B>, W> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&crate::record::Trail>; 2] {
        [self.0.0.tensor().parts().trail, self.1.0.tensor().parts().trail]
    }
}

impl<T: Float, A: Holder<Element = T>, B: Holder<Element = T>, W: Sliding> Anchor<T>
    for Conv2dOf<'_, Held<A>, Held<B>, W>
{
    #[inline(always)]
    fn erased(&self) -> impl Anchor<T> {
        Conv2dOf(Held(self.0.0.tensor().erased()), Held(self.1.0.tensor().erased()), self.2)
    }

    #[inline(always)]
    fn compute<R: Shape, K: OwnedStorage>(
        &self,
        epilogue: Epilogue<'_, T>,
    ) -> Option<Result<TensorBase<T, R, K>>> {
        let (images, filter) = (self.0.0.tensor().strided(), self.1.0.tensor().strided());
        Some(self.plan().and_then(|plan| conv::convolution(&plan, images, filter, epilogue)))
    }
}

impl<A, B, W> UnfusedAnchor for Conv2dOf<'_, A, B, W> {}
