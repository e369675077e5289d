//! The shape that a reshape gives.

use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::shape::compute::{Evaluate, ExactlyOver, Over, Value, rule, step};
use crate::shape::message::Message;
use crate::shape::sizes::printable;
use crate::shape::table::{Count, Known, Unknown};
use crate::shape::{At, DimInfo, Dyn, Flag, IntoShape, No, Origins, Position, Sealed, Shape, Yes};

/// The result of [`dims!`](crate::dims!) with a `-1` at axis `AT`.
#[derive(Clone, Copy, Debug)]
pub struct Inferred<D, const AT: isize>(#[doc(hidden)] pub D);

/// A target that the [`Concrete`](crate::shape::Concrete) shape `S` can be reshaped to: the result of
/// [`dims!`](crate::dims!) or of `dims()`, or a list of sizes.
#[diagnostic::on_unimplemented(
    message = "cannot reshape `{S}` to `{Self}`",
    note = "write the target as `dims![3, -1]`; for generic sizes, use `reshape_as`"
)]
pub trait Reshape<S>: Request {
    /// The new shape.
    type Output: Shape;
}

/// A target that any shape `S` can be reshaped to. Static sizes are checked when the program is built.
#[diagnostic::on_unimplemented(
    message = "cannot reshape `{S}` to `{Self}`",
    note = "write the target as `dims![3, -1]`"
)]
pub trait ReshapeAnySize<S>: Request {
    /// The new shape.
    type Output: Shape;
}

/// A reshape's target as a value.
pub trait Request: Sealed {
    /// The sizes as written, with -1 for the one to infer.
    fn request(self, origins: &mut Origins) -> AxisVec<i128>;
}

impl<D: IntoShape> Request for D {
    #[inline]
    fn request(self, origins: &mut Origins) -> AxisVec<i128> {
        origins.take(self.into_shape()).iter().map(|&size| size as i128).collect()
    }
}

impl<D, const AT: isize> Sealed for Inferred<D, AT> {}

impl<D: IntoShape, const AT: isize> Request for Inferred<D, AT> {
    #[inline]
    fn request(self, origins: &mut Origins) -> AxisVec<i128> {
        let mut sizes = self.0.request(origins);
        origins.inferred = Some(AT as usize);
        sizes[AT as usize] = -1;
        sizes
    }
}

impl Sealed for &[isize] {}

impl Request for &[isize] {
    fn request(self, _: &mut Origins) -> AxisVec<i128> {
        self.iter().map(|&size| size as i128).collect()
    }
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{Self}` to `{Target}`: a size is generic or off the size table",
        label = "the new sizes cannot be counted",
        note = "name the result with `reshape_as::<shape![..]>()`, which takes any size"
    )]
    CountedTarget<Target, Written> for S -> Shape = S where S: Shape, Written: Count
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{Self}` to `{Target}`: the numbers of elements differ",
        label = "a reshape keeps every element",
        note = "a `-1` in `dims![]` stands for whatever size is left"
    )]
    SameCount<Target, Written> for S -> Shape = Target
    where Target: Shape, Written: Count, S: Count<Count: Equals<Written::Count>>
}

/// Two counts that can be equal.
pub trait Equals<Rhs> {}

impl<U> Equals<Known<U>> for Known<U> {}
impl<U> Equals<Unknown> for Known<U> {}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{Self}` to `{Target}`: the other sizes do not divide the number of elements",
        label = "no size fits the `-1`",
        note = "a reshape keeps every element, and the `-1` stands for whatever size is left"
    )]
    DivisibleBy<Target, Written> for S -> Shape = S where S: Shape, ExactlyOver<S, Written>: Count
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{Self}` to `{Target}`: the size of the `-1` is off the size table",
        label = "the `-1` cannot be computed",
        note = "name the result with `reshape_as::<shape![..]>()`, which takes any size"
    )]
    LeftOver<Target, Written> for S -> Dim = Value<Over<S, Written>> where Over<S, Written>: Evaluate
}

type Counted<S, D> = <S as CountedTarget<<D as IntoShape>::Shape, D>>::Output;
type Divisible<S, D> = <Counted<S, D> as DivisibleBy<<D as IntoShape>::Shape, D>>::Output;

step! {
    Exactly<D> for S = <Counted<S, D> as SameCount<D::Shape, D>>::Output
    where D: IntoShape, S: CountedTarget<D::Shape, D, Output: SameCount<D::Shape, D>>
}

step! {
    Inferring<D, P> for S = P::With<<Divisible<S, D> as LeftOver<D::Shape, D>>::Output>
    where
        D: IntoShape,
        P: Position<D::Shape>,
        S: CountedTarget<D::Shape, D, Output: DivisibleBy<D::Shape, D, Output: LeftOver<D::Shape, D>>>
}

/// A request taken apart: the sizes as written, and the place of the `-1` or `()`.
pub trait Parts {
    type Written;
    type Place;
}

impl<D: IntoShape> Parts for D {
    type Written = D;
    type Place = ();
}

impl<D, const AT: isize> Parts for Inferred<D, AT> {
    type Written = D;
    type Place = At<AT>;
}

impl Parts for &[isize] {
    type Written = crate::shape::AnyShape;
    type Place = ();
}

/// The place of a `-1`, or `()`, which picks the rule for reshaping `S` to the sizes `D`. The sizes
/// are counted unless `Later` is `Yes`.
pub trait Picks<S, D, Later> {
    type Output: Shape;
}

impl<S: Exactly<D>, D> Picks<S, D, No> for () {
    type Output = S::Output;
}

impl<S: Inferring<D, Self>, D, const AT: isize> Picks<S, D, No> for At<AT> {
    type Output = S::Output;
}

impl<S, D: IntoShape> Picks<S, D, Yes> for () {
    type Output = D::Shape;
}

impl<S: InferringAtRunTime<D::Shape, Self>, D: IntoShape, const AT: isize> Picks<S, D, Yes>
    for At<AT>
{
    type Output = S::Output;
}

impl<S: Shape, D: Request + Parts<Place: Picks<S, D::Written, S::Open>>> Reshape<S> for D {
    type Output = <D::Place as Picks<S, D::Written, S::Open>>::Output;
}

impl<S, D: Request + Parts<Place: Picks<S, D::Written, Yes>>> ReshapeAnySize<S> for D {
    type Output = <D::Place as Picks<S, D::Written, Yes>>::Output;
}

rule! {
    /// A shape for which a `-1` among the sizes `Target` is rightly a `None`.
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{Self}` to `{Target}`: the size of the `-1` is generic or off the size table",
        note = "name the result with `reshape_as::<shape![..]>()`, which takes any size"
    )]
    InferAtRunTime<Target> for S -> Dim = Dyn
    where S: Shape, Target: Shape, <S::Open as Flag>::Or<Target::Open>: IsYes
}

step! {
    InferringAtRunTime<Target, P> for S = P::With<<S as InferAtRunTime<Target>>::Output>
    where P: Position<Target>, S: InferAtRunTime<Target>
}

pub trait IsYes {}

impl IsYes for Yes {}

/// Stops the build if no tensor of shape `From` has as many elements as one of shape `To`.
#[track_caller]
pub(crate) const fn assert_count<From: Shape, To: Shape>() {
    let possible = match (From::LEN, To::LEN) {
        (Some(from), Some(to)) => from == to,
        (Some(len), None) => len.is_multiple_of(static_factor(To::DIMS)),
        (None, Some(len)) => len.is_multiple_of(static_factor(From::DIMS)),
        (None, None) => true,
    };
    if !possible {
        let message =
            Message::new("cannot reshape ").shape(From::DIMS).text(" to ").shape(To::DIMS);
        message.text(": the numbers of elements differ").fail();
    }
}

const fn static_factor(dims: Option<&[DimInfo]>) -> usize {
    let Some(mut dims) = dims else { return 1 };
    let mut factor = 1usize;
    while let [dim, rest @ ..] = dims {
        if let Some(size) = dim.size {
            factor = factor.saturating_mul(size);
        }
        dims = rest;
    }
    factor
}

/// For each dim of `reshape_as`'s target, the axis of the source whose size it takes, if any.
///
/// An open dim takes the size of the source's dim of the same name. The last of the others is
/// inferred, and any before it take the sizes of the source's unnamed open axes, in order.
#[inline]
pub(crate) fn sources_of(
    from: &[usize],
    from_dims: Option<&[DimInfo]>,
    to: &[DimInfo],
) -> Result<AxisVec<Option<usize>>> {
    let source =
        |axis: usize| from_dims.map_or(DimInfo { size: None, name: None }, |dims| dims[axis]);
    let named =
        |dim: &DimInfo| (0..from.len()).find(|&axis| dim.name.is_some() && source(axis) == *dim);
    let mut sources: AxisVec<Option<usize>> = to.iter().map(named).collect();
    let mut open =
        (0..from.len()).filter(|&axis| source(axis) == DimInfo { size: None, name: None });
    let is_left = |&at: &usize| to[at].size.is_none() && named(&to[at]).is_none();
    let last = (0..to.len()).rfind(is_left).unwrap_or(0);
    for at in (0..last).filter(is_left) {
        let Some(axis) = open.next() else {
            let template =
                "cannot tell the sizes of [] from shape []; give them to `reshape` in `dims!`";
            return Err(Error::new(ErrorKind::Shape, "reshape_as", template)
                .shape(&printable(Some(to)))
                .shape(from));
        };
        sources[at] = Some(axis);
    }
    Ok(sources)
}
