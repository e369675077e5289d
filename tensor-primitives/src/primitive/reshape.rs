//! The same elements in another shape.

use core::ops::Range;

use super::*;
use crate::kernels::{copy, row_major};
use crate::sizes::{joined, reshaped};
use crate::value::operands;

/// Each form says how the sizes follow the operand's, so that a graph holds at other sizes.
#[derive(Clone)]
pub enum Reshape {
    To(Vec<Size>),
    /// To the sizes of the second operand, whose elements take no part.
    Like,
    /// One flag for each axis of the result, which is set for the new ones of size 1.
    Insert(AxisVec<bool>),
    /// One flag for each axis of the operand, which is set for those of size 1 that go.
    Remove(AxisVec<bool>),
    /// These axes become one.
    Merge(Range<usize>),
}

impl Primitive for Reshape {
    fn name(&self) -> &'static str {
        match self {
            Self::To(_) => "reshape",
            Self::Like => "reshape_like",
            Self::Insert(_) => "expand_dims",
            Self::Remove(_) => "squeeze",
            Self::Merge(_) => "flatten",
        }
    }

    #[inline]
    fn arguments(&self) -> String {
        match self {
            Self::To(sizes) => listed(sizes),
            Self::Like => String::new(),
            Self::Insert(axes) | Self::Remove(axes) => format!("axes={:?}", flagged(axes)),
            Self::Merge(axes) => format!("axes={axes:?}"),
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(0) { step.give(0, g.reshape_like(step.input(0))) } else { Ok(()) }
    }

    /// A walk reshapes masks and indices too.
    fn evaluator<W: Wide>(&self) -> Evaluator {
        |op, x| if x[0].dtype() == W::DTYPE { evaluate::<W, Self>(op, x) } else { rearrange::<Self>(op, x) }
    }
}

impl Term {
    pub fn reshape_like(self, model: &Value) -> Self {
        self.apply(Reshape::Like, [model.clone()])
    }

    pub fn insert_axes(self, axes: AxisVec<bool>) -> Self {
        self.apply(Reshape::Insert(axes), [])
    }

    pub fn merge_axes(self, axes: Range<usize>) -> Self {
        if axes.len() == 1 { self } else { self.apply(Reshape::Merge(axes), []) }
    }
}

impl Reshape {
    /// To the sizes as a caller gave them, with -1 for an inferred one.
    pub fn requested(request: &[i128]) -> Self {
        Self::To(request.iter().map(|&size| size.try_into().map_or(Size::Inferred, Size::Fixed)).collect())
    }

    fn reshaped(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let own = x[0].sizes;
        let requested = |len, size: &dyn Fn(usize) -> Option<usize>| {
 let request: AxisVec<_> = (0..len).map(|axis| size(axis).map_or(-1, |size| size as i128)).collect();
 reshaped(own, &request)
};
        match self {
            Self::To(sizes) => requested(sizes.len(), &|axis| sizes[axis].given(x)),
            Self::Like => requested(x[1].rank(), &|axis| Some(x[1].sizes[axis])),
            Self::Insert(axes) => {
                let mut old = own.iter().copied();
                Ok(axes.iter().filter_map(|&is_new| if is_new { Some(1) } else { old.next() }).collect())
            }
            Self::Remove(axes) => {
                crate::sizes::check_removable(own, axes)?;
                Ok(own.iter().zip(&**axes).filter(|axis| !axis.1).map(|axis| *axis.0).collect())
            }
            Self::Merge(axes) => {
                Ok(joined(&[&own[..axes.start], &[own[axes.clone()].iter().product()], &own[axes.end..]]))
            }
        }
    }

    /// The result uncopied, if the elements are in order or only axes of size 1 come and go.
    fn view(x: &Value, sizes: &[usize]) -> Option<Value> {
        let (own, mut strides) = (x.operand(), AxisVec::filled(0, sizes.len()));
        if own.is_contiguous() {
            row_major(sizes, &mut strides);
        } else {
            let mut long = own.sizes.iter().zip(own.strides).filter(|axis| *axis.0 != 1);
            for (stride, size) in strides.iter_mut().zip(sizes).filter(|axis| *axis.1 != 1) {
                *stride = *long.next().filter(|axis| axis.0 == size)?.1;
            }
        }
        Some(x.viewed(own.offset, sizes, &strides))
    }
}

/// For any element type, with a slow copy where one is needed.
impl Rearrange for Reshape {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        let sizes = self.reshaped(&operands(x))?;
        match Self::view(&x[0], &sizes) {
            Some(view) => Ok(view),
            None => Ok(Self::view(&x[0].compact()?, &sizes).expect("a copy is in order")),
        }
    }
}

impl<T: Element> Compute<T> for Reshape {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.reshaped(x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        Self::view(&x[0], sizes)
    }
}

#[test]
fn keeps_row_major_order_whatever_the_layout() {
    use crate::testing::*;
    let turned = array(&[2, 2], [1.0, 2.0, 3.0, 4.0]).viewed(0, &[2, 2], &[1, 2]);
    let to_column = Reshape::To(alloc::vec![Size::Inferred, Size::Fixed(1)]);
    for reshape in [to_column, Reshape::Merge(0..2), Reshape::Insert(only(1, 3))] {
        for call in [in_f64(reshape.clone()), Rearrange::call(reshape)] {
            assert_eq!(run::<f64>(call.clone(), &[&turned]), [1.0, 3.0, 2.0, 4.0]);
            check_derivatives(call, &[&turned]);
        }
    }
}
