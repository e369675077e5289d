//! Convolution and pooling whose every size is in a type, by kernels that have no way to fail.

use core::marker::PhantomData;

use super::window::{Across, Down, PaddingRule, Sliding};
use crate::element::{Element, Float};
use crate::kernels::Output;
use crate::kernels::bare::{self, Floats, Fold, Geometry};
use crate::kernels::window::Window;
use crate::primitives::sliding::slide;
use crate::shape::{Const, Dim, Dyn, IntoDim, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::TensorBase;

/// Names the elements of tensors of static shapes as slices. Those of a view that has gaps, or another
/// order, are copied first.
macro_rules! in_order {
    ($($name:ident = $tensor:expr),+) => {$(
        let copy;
        let $name = match $tensor.in_row_major() {
            Some(elements) => elements,
            None => {
                copy = $tensor.row_major_copy();
                copy.strided().data
            }
        };
    )+};
}
pub(crate) use in_order;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Like `as_slice`, with nothing to work out for elements that are held in place.
    #[inline(always)]
    pub(crate) fn in_row_major(&self) -> Option<&[T]> {
        match self.is_in_place() {
            true => Some(self.strided().data),
            false => self.strided().as_slice(),
        }
    }

    /// Like `is_tracked`, also without an allocator.
    #[inline(always)]
    pub(crate) fn is_recorded(&self) -> bool {
        #[cfg(feature = "alloc")]
        return self.is_tracked();
        #[cfg(not(feature = "alloc"))]
        false
    }

    /// Whether it need not be copied or recorded.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_recorded() && self.in_row_major().is_some()
    }

    /// The elements of this and of `filter`, if both are plain.
    #[inline(always)]
    pub(crate) fn plain_with<'a>(
        &'a self,
        filter: &'a TensorBase<T, impl Shape, impl Storage>,
    ) -> Option<[&'a [T]; 2]> {
        if self.is_plain() && filter.is_plain() {
            Some([self.in_row_major()?, filter.in_row_major()?])
        } else {
            None
        }
    }

    #[inline(always)]
    pub(crate) fn row_major_copy(&self) -> TensorBase<T, S, K::Owned> {
        TensorBase::build_static(|out| crate::kernels::small::map(out, self.flat(), T::clone))
    }

    /// The pool for a `geometry` that is there.
    #[inline(always)]
    pub(crate) fn pooled_barely<F: Fold<Element = T>, R: Shape>(
        &self,
        geometry: &'static Option<Geometry>,
    ) -> TensorBase<T, R, K::Owned> {
        let geometry = geometry.as_ref().expect("the sizes are static");
        in_order!(x = self);
        TensorBase::build_static(
            #[inline(always)]
            |out| bare::pool_slices::<F>(geometry, out, x),
        )
    }
}

/// Whether an operation in floats takes these kernels. Anywhere but in firmware there are faster ones.
pub(crate) const fn is_bare<T, R: Shape, K: OwnedStorage>(geometry: Option<Geometry>) -> bool {
    cfg!(target_os = "none") && geometry.is_some() && crate::storage::is_in_place::<T, R, K>()
}

/// Fills `out` with the convolution of images by a filter, for a `geometry` that is there.
#[inline(always)]
pub(crate) fn convolve<T: Float>(
    geometry: &'static Option<Geometry>,
    out: &mut Output<'_, T>,
    [x, filter]: [&[T]; 2],
) {
    bare::convolve_slices(
        geometry.as_ref().expect("the sizes are static"),
        &Floats::NEW,
        out,
        x,
        filter,
    );
}

/// The size, the stride and the dilation in `G`, with the first given.
const fn steps<G: Shape>(kernel: usize) -> Option<[usize; 3]> {
    match G::DIMS {
        Some([_, stride, dilation]) => match (stride.size, dilation.size) {
            (Some(stride @ 1..), Some(dilation @ 1..)) if kernel > 0 => {
                Some([kernel, stride, dilation])
            }
            _ => None,
        },
        _ => None,
    }
}

/// How `W` slides over images of a height and a width, with these steps down and across.
const fn window<W: Sliding>(
    [height, width]: [usize; 2],
    steps: [Option<[usize; 3]>; 2],
) -> Option<Window> {
    let (Some(same), [Some(vertical), Some(horizontal)], [Some(down), Some(across)]) =
        (W::Padding::SAME, W::Padding::PADS, steps)
    else {
        return None;
    };
    let (Some([rows, top]), Some([columns, left])) =
        (slide(height, down, same, vertical), slide(width, across, same, horizontal))
    else {
        return None;
    };
    Some(Window {
        kernel: [down[0], across[0]],
        strides: [down[1], across[1]],
        dilations: [down[2], across[2]],
        pad_before: [top, left],
        output: [rows, columns],
    })
}

/// Of images or sequences `S` with a filter `F`, to the result `R`.
pub(crate) struct Convolution<S, F, W, R, const DEPTHWISE: bool>(PhantomData<(S, F, W, R)>);

impl<S: Shape, F: Shape, W: Sliding, R: Shape, const DEPTHWISE: bool>
    Convolution<S, F, W, R, DEPTHWISE>
{
    pub(crate) const GEOMETRY: Option<Geometry> = 'found: {
        if S::LEN.is_none() || F::LEN.is_none() || R::LEN.is_none() {
            break 'found None;
        }
        // A sequence is an image one pixel high. A mistake in the sizes is reported elsewhere.
        let (input, [rows, columns, depth], outputs) = match (S::SIZES, F::SIZES, R::SIZES) {
            (&[n, h, w, c], &[rows, columns, depth, _], &[.., outputs]) => {
                ([n, h, w, c], [rows, columns, depth], outputs)
            }
            (&[n, w, c], &[columns, depth, _], &[.., outputs]) => {
                ([n, 1, w, c], [0, columns, depth], outputs)
            }
            _ => break 'found None,
        };
        let down = steps::<Down<W, Dyn, Const<1>>>(if S::SIZES.len() == 3 { 1 } else { rows });
        let across = steps::<Across<W, Dyn, Const<1>>>(columns);
        let Some(mut window) = window::<W>([input[1], input[2]], [down, across]) else {
            break 'found None;
        };
        if S::SIZES.len() == 3 {
            (window.pad_before[0], window.output[0]) = (0, 1);
        }
        let groups = match input[3].checked_div(depth) {
            _ if DEPTHWISE => input[3],
            Some(groups) => groups,
            None => 1,
        };
        Some(Geometry::new(input, outputs, groups, window))
    };
}

/// Of images `S` by windows of `H` by `X`, to the result `R`.
pub(crate) struct Pooling<S, H, X, W, R>(PhantomData<(S, H, X, W, R)>);

impl<S: Shape, H: IntoDim, X: IntoDim, W: Sliding, R: Shape> Pooling<S, H, X, W, R> {
    pub(crate) const GEOMETRY: Option<Geometry> =
        match (S::LEN, R::LEN, S::SIZES, H::Dim::SIZE, X::Dim::SIZE) {
            (Some(_), Some(_), &[n, h, w, c], Some(rows), Some(columns)) => {
                let steps = [
                    steps::<Down<W, H::Dim, H::Dim>>(rows),
                    steps::<Across<W, X::Dim, X::Dim>>(columns),
                ];
                match window::<W>([h, w], steps) {
                    Some(window) => Some(Geometry::new([n, h, w, c], c, c, window)),
                    None => None,
                }
            }
            _ => None,
        };
}
