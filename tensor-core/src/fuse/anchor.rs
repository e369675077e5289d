//! The matmul or convolution that a group follows, and finishes block by block.

use super::input::{Anchored, Plain};
use super::operand::{Held, Holder};
use crate::element::{Float, Number, Primitive};
use crate::error::or_panic;
use crate::kernels::matmul::Epilogue;
use crate::kernels::{Isa, Output, conv};
use crate::ops::matmul::Static;
use crate::primitives::Operand;
use crate::primitives::primitive::convolve::Side;
use crate::primitives::primitive::{self, Convolve};
#[cfg(feature = "alloc")]
use crate::primitives::{Call, Compute, Value, primitive::convolve::Forward};
use crate::shape::{Convolves, MatMul, ShapeRepr, Sliding};

/// Something that can be looked at without being computed.
pub trait Operands {
    #[cfg(feature = "alloc")]
    fn trails(&self) -> [Option<&Value>; 2];
}

/// What computes the first value of a group with elements `O`.
pub trait Anchor<O: Primitive>: Operands {
    /// The most elements for which a pass afterwards is faster than an epilogue, because the product
    /// alone has a kernel for its static sizes.
    const SEPARATE_UP_TO: usize = 0;

    const EXISTS: bool = true;

    /// The same with no shape in its type.
    fn shapeless(&self) -> impl Anchor<O>;

    /// Writes the product, which has these `sizes`.
    fn fill(&self, out: &mut Output<'_, O>, sizes: &[usize], epilogue: Epilogue<'_, O>);

    /// The product on its own, recorded if an operand is tracked.
    #[cfg(feature = "alloc")]
    fn recorded(&self) -> Option<Value>;
}

/// The anchor of a group that has none.
pub struct NoAnchor;

impl Operands for NoAnchor {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&Value>; 2] {
        [None, None]
    }
}

impl<O: Primitive> Anchor<O> for NoAnchor {
    const EXISTS: bool = false;

    #[inline(always)]
    fn shapeless(&self) -> impl Anchor<O> {
        Self
    }

    #[inline(always)]
    fn fill(&self, _: &mut Output<'_, O>, _: &[usize], _: Epilogue<'_, O>) {}

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn recorded(&self) -> Option<Value> {
        None
    }
}

/// A primitive and its two operands.
#[derive(Clone)]
struct Shapeless<'a, P>(P, [Operand<'a>; 2]);

impl<P> Operands for Shapeless<'_, P> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&Value>; 2] {
        [self.1[0].trail, self.1[1].trail]
    }
}

impl<T: Number> Anchor<T> for Shapeless<'_, primitive::MatMul> {
    fn shapeless(&self) -> impl Anchor<T> {
        self.clone()
    }

    #[inline(always)]
    fn fill(&self, out: &mut Output<'_, T>, sizes: &[usize], epilogue: Epilogue<'_, T>) {
        primitive::MatMul::fill_with(out, &self.1, sizes, epilogue);
    }

    #[cfg(feature = "alloc")]
    fn recorded(&self) -> Option<Value> {
        apply(Compute::<(T,)>::call(primitive::MatMul), &self.1)
    }
}

impl<T: Float> Anchor<T> for Shapeless<'_, Convolve> {
    fn shapeless(&self) -> impl Anchor<T> {
        self.clone()
    }

    #[inline(always)]
    fn fill(&self, out: &mut Output<'_, T>, _: &[usize], epilogue: Epilogue<'_, T>) {
        let Self(convolve, [images, filter]) = self;
        let (window, _) = or_panic(convolve.window(images.sizes, filter.sizes));
        let weights = filter.elements.derived();
        conv::conv2d(
            Isa::best(),
            out,
            images.strided(),
            filter.strided(),
            weights,
            &window,
            epilogue,
        );
    }

    #[cfg(feature = "alloc")]
    fn recorded(&self) -> Option<Value> {
        apply(Compute::<Forward<T, false>>::call(self.0), &self.1)
    }
}

#[cfg(feature = "alloc")]
#[inline]
fn apply(call: Call, [a, b]: &[Operand<'_>; 2]) -> Option<Value> {
    Some(or_panic(call.apply(&mut [Value::following(a), Value::following(b)])))
}

/// `a.matmul(b)`
pub struct MatMulOf<A, B>(pub A, pub B);

impl<T: Number, A: Holder<Element = T, Shape: MatMul<B::Shape>>, B: Holder<Element = T>>
    MatMulOf<Held<A>, Held<B>>
{
    #[inline(always)]
    pub fn node(&self) -> Anchored<T> {
        let dims = <A::Shape as MatMul<B::Shape>>::Output::DIMS;
        if const { Static::<A::Shape, B::Shape>::APPLIES } {
            return Anchored::new(Some(<A::Shape as MatMul<B::Shape>>::Output::SIZES), dims);
        }
        let sizes = primitive::MatMul::product_sizes(&[
            self.0.0.tensor().operand(),
            self.1.0.tensor().operand(),
        ]);
        Anchored::new(sizes.as_deref().ok(), dims)
    }
}

impl<A: Holder, B: Holder> Operands for MatMulOf<Held<A>, Held<B>> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&Value>; 2] {
        [self.0.0.tensor().parts().trail, self.1.0.tensor().parts().trail]
    }
}

impl<T: Number, A: Holder<Element = T>, B: Holder<Element = T>> Anchor<T>
    for MatMulOf<Held<A>, Held<B>>
{
    const SEPARATE_UP_TO: usize =
        match (Static::<A::Shape, B::Shape>::IS_INLINED, cfg!(target_os = "none")) {
            (false, _) => 0,
            (true, false) => 1024,
            (true, true) => usize::MAX,
        };

    #[inline(always)]
    fn shapeless(&self) -> impl Anchor<T> {
        Shapeless(primitive::MatMul, [self.0.0.tensor().operand(), self.1.0.tensor().operand()])
    }

    #[inline(always)]
    fn fill(&self, out: &mut Output<'_, T>, sizes: &[usize], epilogue: Epilogue<'_, T>) {
        if const { Static::<A::Shape, B::Shape>::IS_INLINED } {
            let (a, b) = (self.0.0.tensor().strided(), self.1.0.tensor().strided());
            debug_assert!(epilogue.is_none());
            return Static::<A::Shape, B::Shape>::multiply(out, a, b);
        }
        self.shapeless().fill(out, sizes, epilogue);
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn recorded(&self) -> Option<Value> {
        self.shapeless().recorded()
    }
}

/// The node of an anchor or a slice whose operands are not tensors. It is not a `Node`.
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
        let found = self.primitive().window(self.0.0.tensor().sizes(), self.1.0.tensor().sizes());
        Anchored::new(found.as_ref().ok().map(|(_, sizes)| &sizes[..]), W::Output::DIMS)
    }
}

impl<A: Holder, B: Holder, W: Sliding> Conv2dOf<'_, Held<A>, Held<B>, W> {
    #[inline(always)]
    fn primitive(&self) -> Convolve {
        Convolve { options: self.2.options(), depthwise: false, finds: Side::Result }
    }
}

impl<A: Holder, B: Holder, W> Operands for Conv2dOf<'_, Held<A>, Held<B>, W> {
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self) -> [Option<&Value>; 2] {
        [self.0.0.tensor().parts().trail, self.1.0.tensor().parts().trail]
    }
}

impl<T: Float, A: Holder<Element = T>, B: Holder<Element = T>, W: Sliding> Anchor<T>
    for Conv2dOf<'_, Held<A>, Held<B>, W>
{
    #[inline(always)]
    fn shapeless(&self) -> impl Anchor<T> {
        Shapeless(self.primitive(), [self.0.0.tensor().operand(), self.1.0.tensor().operand()])
    }

    #[inline(always)]
    fn fill(&self, out: &mut Output<'_, T>, sizes: &[usize], epilogue: Epilogue<'_, T>) {
        self.shapeless().fill(out, sizes, epilogue);
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn recorded(&self) -> Option<Value> {
        self.shapeless().recorded()
    }
}

impl<A, B, W> UnfusedAnchor for Conv2dOf<'_, A, B, W> {}
