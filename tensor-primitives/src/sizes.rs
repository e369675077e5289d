//! Checks on lists of sizes at run time.

use crate::error::{Error, ErrorKind, OPEN_SIZE, Result};
use crate::kernels::AxisVec;
use crate::kernels::unrolled::each_axis;

/// The size of each axis.
pub type Sizes = AxisVec<usize>;

/// What a dim's type says, for const assertions and run-time checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DimInfo {
    pub size: Option<usize>,
    pub name: Option<&'static str>,
}

/// What a shape's type says of each axis, or `None` if not even the rank is known.
pub type Dims = Option<&'static [DimInfo]>;

/// The number of elements.
///
/// The product of the sizes other than 0 must fit in an `isize` even where the tensor is empty, so
/// that no stride or partial product overflows later.
#[inline]
pub fn checked_len(operation: &'static str, sizes: &[usize]) -> Result<usize> {
    let (mut span, mut len) = (1usize, 1usize);
    for &size in sizes {
        span = span.saturating_mul(size.max(1));
        len = len.wrapping_mul(size);
    }
    if span <= isize::MAX as usize { Ok(len) } else { Err(too_large(operation, sizes)) }
}

#[cold]
pub fn too_large(operation: &'static str, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Limit, operation, "shape [] has too many elements to hold").shape(sizes)
}

/// Whether `sizes` fit a shape's type.
#[inline(always)]
pub fn fits(dims: Option<&[DimInfo]>, sizes: &[usize]) -> bool {
    let Some(dims) = dims else { return true };
    let mut fits = dims.len() == sizes.len();
    if fits {
        each_axis(
            dims.len(),
            #[inline(always)]
            |axis| fits &= !matches!(dims[axis].size, Some(own) if own != sizes[axis]),
        );
    }
    fits
}

/// Checks that `sizes` fit a shape's type.
#[inline(always)]
pub fn check_fit(operation: &'static str, dims: Option<&[DimInfo]>, sizes: &[usize]) -> Result<()> {
    if fits(dims, sizes) { Ok(()) } else { Err(misfit(operation, dims, sizes)) }
}

#[cold]
pub fn misfit(operation: &'static str, dims: Option<&[DimInfo]>, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Shape, operation, "expected shape [], but found []")
        .shape(&printable(dims))
        .shape(sizes)
}

/// A shape's type in the form that `Error::shape` prints, with `None` for each open size.
pub fn printable(dims: Option<&[DimInfo]>) -> AxisVec<i128> {
    dims.unwrap_or_default()
        .iter()
        .map(|dim| dim.size.map_or(OPEN_SIZE, |size| size as i128))
        .collect()
}

/// The lists in `parts`, one after another.
#[inline]
pub fn joined(parts: &[&[usize]]) -> Sizes {
    parts.iter().copied().flatten().copied().collect()
}

/// Writes the `sizes` that two shapes broadcast to, of which there are as many as the longer has.
#[inline]
pub fn broadcast_sizes(
    operation: &'static str,
    (a, a_dims): (&[usize], Option<&[DimInfo]>),
    (b, b_dims): (&[usize], Option<&[DimInfo]>),
    sizes: &mut [usize],
) -> Result<()> {
    for (back, size) in sizes.iter_mut().rev().enumerate() {
        let ((x, x_named), (y, y_named)) = (from_back(a, a_dims, back), from_back(b, b_dims, back));
        *size = if x == y || (y == 1 && !y_named) {
            x
        } else if x == 1 && !x_named {
            y
        } else {
            return Err(mismatch(operation, a, b, x == 1 || y == 1));
        };
    }
    Ok(())
}

/// The size of an axis counted from the last, or 1 if there is none, and whether it has a name.
#[inline]
fn from_back(sizes: &[usize], dims: Option<&[DimInfo]>, back: usize) -> (usize, bool) {
    match sizes.len().checked_sub(back + 1) {
        Some(axis) => (
            sizes[axis],
            dims.and_then(|dims| dims.get(axis)).is_some_and(|dim| dim.name.is_some()),
        ),
        None => (1, false),
    }
}

#[cold]
fn mismatch(operation: &'static str, a: &[usize], b: &[usize], named: bool) -> Error {
    let template = match named {
        true => "cannot broadcast shapes [] and []: a named dim is never stretched",
        false => "cannot broadcast shapes [] and []",
    };
    Error::new(ErrorKind::Shape, operation, template).shape(a).shape(b)
}

/// Whether a tensor of the sizes `own` broadcasts to `sizes`.
#[inline]
pub fn stretches(own: &[usize], sizes: &[usize]) -> bool {
    let mut pairs = own.iter().rev().zip(sizes.iter().rev());
    own.len() <= sizes.len() && pairs.all(|(&own, &size)| own == 1 || own == size)
}

/// Checks that a tensor of the sizes `own` broadcasts to `sizes`.
#[inline]
pub fn check_stretches(operation: &'static str, own: &[usize], sizes: &[usize]) -> Result<()> {
    let refuse = || Error::new(ErrorKind::Shape, operation, "cannot broadcast shape [] to []");
    if stretches(own, sizes) { Ok(()) } else { Err(refuse().shape(own).shape(sizes)) }
}

/// Checks that each axis that a squeeze flags has size 1.
#[inline]
pub fn check_removable(sizes: &[usize], removed: &[bool]) -> Result<()> {
    let Some(axis) = (0..sizes.len()).find(|&axis| removed[axis] && sizes[axis] != 1) else {
        return Ok(());
    };
    let template = "cannot remove axis {} of shape []: its size is not 1";
    Err(Error::new(ErrorKind::Shape, "squeeze", template).number(axis).shape(sizes))
}

/// The batch axes of a stack of square matrices, and the matrices' side.
#[inline(always)]
pub fn square<'a>(operation: &'static str, sizes: &'a [usize]) -> Result<(&'a [usize], usize)> {
    match *sizes {
        [ref batch @ .., rows, columns] if rows == columns => Ok((batch, rows)),
        _ => {
            let template = "shape [] is not a square matrix or a batch of them";
            Err(Error::new(ErrorKind::Shape, operation, template).shape(sizes))
        }
    }
}

/// The batch sizes, rows and columns of a matrix or a batch of them.
#[inline(always)]
pub fn matrices<'a>(
    operation: &'static str,
    sizes: &'a [usize],
) -> Result<(&'a [usize], [usize; 2])> {
    let template = "shape [] is not a matrix or a batch of matrices";
    let parts = sizes.split_last_chunk().map(|(batch, &own)| (batch, own));
    parts.ok_or_else(|| Error::new(ErrorKind::Shape, operation, template).shape(sizes))
}

/// The columns of the right sides of systems of the sizes `a`. A vector is one column.
#[inline(always)]
pub fn right_columns(operation: &'static str, a: &[usize], b: &[usize]) -> Result<usize> {
    let (batch, [n, _]) = matrices(operation, a)?;
    match *b {
        [rows] if rows == n && batch.is_empty() => Ok(1),
        [ref own @ .., rows, columns] if rows == n && own.iter().eq(batch) => Ok(columns),
        _ => {
            let template = "cannot solve a system of shape [] for a right side of shape []";
            Err(Error::new(ErrorKind::Shape, operation, template).shape(a).shape(b))
        }
    }
}

/// Checks that `a` and `b` are the same sizes, of which the last is 3.
#[inline(always)]
pub fn check_triples(a: &[usize], b: &[usize]) -> Result<()> {
    if a.iter().eq(b) && a.last() == Some(&3) {
        return Ok(());
    }
    let template = "shapes [] and [] must be the same, and end in 3";
    Err(Error::new(ErrorKind::Shape, "cross", template).shape(a).shape(b))
}

/// The sizes that `request` means for a tensor of shape `from`.
pub fn reshaped(from: &[usize], request: &[i128]) -> Result<AxisVec<usize>> {
    let refuse = |template| {
        Err(Error::new(ErrorKind::Shape, "reshape", template).shape(from).shape(request))
    };
    if request.iter().any(|&size| size < -1)
        || request.iter().filter(|&&size| size == -1).count() > 1
    {
        return refuse("cannot reshape [] to []: one size may be -1, and no other may be negative");
    }
    let mut sizes: AxisVec<usize> =
        request.iter().map(|size| size.unsigned_abs() as usize).collect();
    let (len, given) = (from.iter().product::<usize>(), checked_len("reshape", &sizes)?);
    match request.iter().position(|&size| size == -1) {
        None if given == len => {}
        None => return refuse("cannot reshape [] to []: the numbers of elements differ"),
        // As in TensorFlow, an empty tensor's zeros cancel the target's.
        Some(axis) if given == 0 && len == 0 => {
            let span = |sizes: &[usize]| sizes.iter().filter(|&&size| size > 0).product::<usize>();
            sizes[axis] = span(from) / span(&sizes);
        }
        Some(axis) if given > 0 && len.is_multiple_of(given) => sizes[axis] = len / given,
        Some(_) => {
            return refuse(
                "cannot reshape [] to []: the other sizes do not divide the number of elements",
            );
        }
    }
    Ok(sizes)
}

/// One size of a result, which may follow an operand's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(usize),
    /// Whatever the operation leaves over.
    Inferred,
    Of {
        operand: usize,
        axis: usize,
    },
}

impl Size {
    /// The number, unless it is inferred.
    #[inline]
    pub fn given(self, operands: &[crate::Operand<'_>]) -> Option<usize> {
        match self {
            Self::Fixed(size) => Some(size),
            Self::Inferred => None,
            Self::Of { operand, axis } => Some(operands[operand].sizes[axis]),
        }
    }
}

impl core::fmt::Display for Size {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Inferred => f.write_str("-1"),
            Self::Of { operand, axis } => write!(f, "${operand}.{axis}"),
        }
    }
}
