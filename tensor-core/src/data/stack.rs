//! Batches of dense tensors and plain values.

use alloc::string::String;
use alloc::vec::Vec;

use half::{bf16, f16};
use num_complex::Complex;

use super::combine::{Combine, at};
use super::pad::Pads;
use crate::element::{ByteString, Element, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::{Isa, Output, Strided, copy, row_major};
use crate::shape::{Const, Dim, Dyn, Shape, ShapeRepr};
use crate::storage::Storage;
use crate::structure::{Path, plain_values};
use crate::tensor::{IntoTensor, Tensor, TensorBase, escape};

/// A batch of tensors of shape `S`, padded by `P`.
type Stacked<T, S, B, P> = Tensor<T, <<P as Pads<T, S>>::Shape as ShapeRepr>::After<B>>;

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, K: Storage, B: Dim, P: Pads<T, S>> Combine<B, P>
    for TensorBase<T, S, K>
{
    type Output = Stacked<T, S, B, P>;

    fn combine(elements: Vec<Self>, path: &Path<'_>, padding: &P) -> Result<Self::Output> {
        let mut parts = Vec::with_capacity(elements.len());
        for element in &elements {
            escape!(element, Untracked);
            parts.push(element.strided());
        }
        let value = padding.value();
        let sizes =
            batch_sizes(&mut parts.iter().map(|x| x.sizes), value.is_some(), padding.sizes())
                .map_err(|error| at(path, error))?;
        Tensor::build("batch", &sizes, |out| fill(out, &parts, &sizes[1..], value))
    }
}

/// The sizes of a batch of tensors with these sizes.
#[inline]
pub(super) fn batch_sizes(
    parts: &mut dyn ExactSizeIterator<Item = &[usize]>,
    padded: bool,
    target: Option<Vec<usize>>,
) -> Result<AxisVec<usize>> {
    let (len, grows) = (parts.len(), padded && target.is_none());
    let mut sizes = target.unwrap_or_else(|| parts.next().unwrap_or_default().into());
    for part in parts {
        let same_rank = part.len() == sizes.len();
        if grows && same_rank {
            sizes.iter_mut().zip(part).for_each(|(size, &own)| *size = own.max(*size));
        } else if !padded && part != sizes {
            let template = "cannot stack shapes [] and []; `padded_batch` pads them";
            return Err(Error::new(ErrorKind::Shape, "batch", template).shape(&sizes).shape(part));
        } else if !same_rank || part.iter().zip(&sizes).any(|(own, size)| own > size) {
            let error = Error::new(ErrorKind::Shape, "padded_batch", "cannot pad shape [] to []");
            return Err(error.shape(part).shape(&sizes));
        }
    }
    Ok([len].into_iter().chain(sizes).collect())
}

/// Writes each part, padded to `sizes` with `value`.
fn fill<T: Element>(
    out: &mut Output<'_, T>,
    parts: &[Strided<'_, T>],
    sizes: &[usize],
    value: Option<T>,
) {
    let (isa, len) = (Isa::best(), sizes.iter().product());
    let mut strides = AxisVec::filled(0, sizes.len());
    row_major(sizes, &mut strides);
    for &part in parts {
        match &value {
            Some(value) if part.sizes != sizes => {
                out.part(len, |out| copy::assign(out.fill(value.clone()), 0, &strides, part));
            }
            _ => copy::copy(isa, out, part),
        }
    }
}

macro_rules! vectors {
    ($([$($generics:tt)*] $vector:ty => $dim:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, B: Dim, P: Pads<T, ($dim,)>> Combine<B, P> for $vector {
            type Output = Stacked<T, ($dim,), B, P>;

            fn combine(elements: Vec<Self>, path: &Path<'_>, padding: &P) -> Result<Self::Output> {
                let tensors = elements.into_iter().map(IntoTensor::<T>::into_tensor).collect();
                <TensorBase<T, ($dim,), _> as Combine<B, P>>::combine(tensors, path, padding)
            }
        }
    )*};
}

vectors! {
    [T: Element] Vec<T> => Dyn;
    [T: Primitive, const N: usize] [T; N] => Const<N>;
}

macro_rules! scalars {
    ($plain:ty => $element:ty, $convert:expr) => {
        #[diagnostic::do_not_recommend]
        impl<B: Dim, P> Combine<B, P> for $plain {
            type Output = Tensor<$element, (B,)>;

            fn combine(elements: Vec<Self>, _: &Path<'_>, _: &P) -> Result<Self::Output> {
                let len = elements.len();
                Tensor::build("batch", &[len], |out| {
                    out.extend_with(len, |index| $convert(&elements[index]));
                })
            }
        }
    };
}

plain_values!(scalars);
