//! Copies, sums and averages of whole modules.

use core::any::Any;

use super::module::unlike;
use super::{Mapper, Module, PairVisitor, Path, Role, VisitorMut};
use crate::element::{Element, Float};
use crate::error::Result;
use crate::ops::moments::is_half;
use crate::shape::{AnyShape, Shape};
use crate::tensor::Tensor;

/// Runs `$body` with `$alias` as another name for `$element`, if that is a float type. The others
/// are not compiled.
macro_rules! if_float {
    ($element:ty as $alias:ident => $body:block) => {
        $crate::structure::if_among!($element, $alias, $body;
            F16 half::f16, BF16 half::bf16, F32 f32, F64 f64)
    };
}

/// The same for the types that are listed.
macro_rules! if_among {
    ($element:ty, $alias:ident, $body:block; $($dtype:ident $type:ty),*) => {{$(
        if const { matches!(<$element>::DTYPE, $crate::element::DType::$dtype) } {
            type $alias = $type;
            $body
        }
    )*}};
}
pub(crate) use {if_among, if_float};

/// `x` under the other name of its element type.
pub(crate) fn aliased<F: Element, S: Shape>(x: &mut Tensor<impl Element, S>) -> &mut Tensor<F, S> {
    (x as &mut dyn Any).downcast_mut().expect("the dtype names the element type")
}

/// Walks `module` with `other`, as one walk even if the module's impl is written by hand.
pub(crate) fn paired<M: Module, V: PairVisitor>(
    module: &mut M,
    other: &M,
    mut visitor: V,
) -> Result<V> {
    Path::ROOT.walking(|path| module.walk_with(other, path, &mut visitor))?;
    Ok(visitor)
}

/// The same for [`Module::walk_mut`].
pub(crate) fn changed<V: VisitorMut>(module: &mut impl Module, mut visitor: V) -> V {
    Path::ROOT.walking(|path| module.walk_mut(path, &mut visitor));
    visitor
}

/// Walks the two once it is known that they have the same parts and sizes.
pub(super) fn combine<M: Module>(
    module: &mut M,
    other: &M,
    visitor: impl PairVisitor,
) -> Result<()> {
    paired(module, other, Alike(Ok(())))?.0?;
    paired(module, other, visitor).map(drop)
}

struct Alike(Result<()>);

impl PairVisitor for Alike {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        y: &Tensor<T, S>,
    ) {
        let (own, other) = (x.sizes(), y.sizes());
        if self.0.is_ok() && own != other {
            self.0 = Err(unlike(path, format_args!("one has shape {own:?} and another {other:?}")));
        }
    }
}

/// Takes each tensor as it is.
pub(super) struct Copied;

impl Mapper for Copied {
    fn tensor<T: Element, S: Shape>(&mut self, _: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        x.clone()
    }
}

impl PairVisitor for Copied {
    const COPIES: bool = true;

    fn pair<T: Element, S: Shape>(&mut self, _: &Path<'_>, x: &mut Tensor<T, S>, y: &Tensor<T, S>) {
        *x = y.clone();
    }
}

/// What becomes of a float tensor, given another.
#[derive(Clone, Copy)]
pub(super) enum Blend {
    Scaled(f64),
    Added(f64),
    Towards(f64),
}

type Open<T> = Tensor<T, AnyShape>;

impl Blend {
    fn of<F: Float>(self, x: Open<F>, y: Open<F>) -> Open<F> {
        if const { is_half::<F>() } {
            return self.of(x.cast::<f32>(), y.cast()).cast();
        }
        match self {
            Self::Scaled(factor) => x * F::from_f64(factor),
            Self::Added(1.0) => x + y,
            Self::Added(factor) => x + y * F::from_f64(factor),
            Self::Towards(0.0) => x,
            Self::Towards(1.0) => y,
            // Equal elements stay so, even infinite ones, as in a mask.
            Self::Towards(share) => x.equal(&y).select(&x, &x + (&y - &x) * F::from_f64(share)),
        }
    }
}

impl PairVisitor for Blend {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        y: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if path.role() != Role::Frozen && !path.is_repeat() {
                let (x, y) = (aliased::<F, S>(x), aliased::<F, S>(&mut y.clone()).clone());
                let blend = self.of::<F>(x.clone().into_shape(), y.into_shape());
                *x = crate::error::or_panic(blend.try_into_shape());
            }
        });
    }
}

impl VisitorMut for Blend {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &mut Tensor<T, S>) {
        self.pair(path, x, &x.clone());
    }
}
