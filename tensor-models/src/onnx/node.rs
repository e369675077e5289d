//! A node as a rule sees it: its operands as wires, and its attributes.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use super::lower::Context;
use super::proto::{self, Attribute};
use super::{damaged, tensor};
use crate::build::{Builder, Int, Wire, invalid};
use crate::evaluate::elements;
use crate::kernels::element::{DType, Primitive};
use crate::primitives::error::{Error, ErrorKind};

pub(super) type Lowered<T> = Result<T, Stop>;

/// Why a rule gave no results.
pub(super) enum Stop {
    Failed(Error),
    /// What the model needs and we do not have.
    Lacks(BTreeSet<String>),
    /// The rule needs a value or a size that only a run gives.
    Later,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Lacks(lacks) => {
                let lacks = Vec::from_iter(lacks).join(", ");
                Error::message(
                    ErrorKind::Value,
                    format_args!("the model needs what tensor-core lacks: {lacks}"),
                )
            }
            Self::Later => {
                invalid("an operand that says how to compute the result has too many elements")
            }
        }
    }
}

pub(super) struct Node<'a> {
    pub b: &'a Builder,
    pub proto: Arc<proto::Node>,
    pub context: Context,
    pub inputs: Vec<Option<Wire<'a>>>,
    /// What its branches or its body take from outside.
    pub captured: Vec<Wire<'a>>,
}

/// An axis that counts from the end if it is negative.
pub(super) fn axis(axis: i64, rank: usize) -> Lowered<usize> {
    let found = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok();
    let message = || {
        Error::message(ErrorKind::Axis, format_args!("axis {axis} is out of range for rank {rank}"))
    };
    Ok(found.filter(|&found| found < rank).ok_or_else(message)?)
}

pub(super) fn axes(axes: &[i64], rank: usize) -> Lowered<Vec<usize>> {
    require(axes.len() <= rank, format_args!("there are {} axes for rank {rank}", axes.len()))?;
    axes.iter().map(|&own| axis(own, rank)).collect()
}

pub(super) fn require(holds: bool, otherwise: impl Display) -> Lowered<()> {
    if holds { Ok(()) } else { Err(invalid(otherwise).into()) }
}

/// The sizes of `x`, which must have `N` axes.
pub(super) fn dims<const N: usize>(x: Wire<'_>) -> Lowered<[Int; N]> {
    let dims = x.dims().to_vec().try_into();
    dims.map_err(|dims| invalid(format_args!("shape {dims:?} does not have {N} axes")).into())
}

/// The elements of an operand that says how to compute a result.
pub(super) fn known<T: Primitive>(x: Wire<'_>) -> Lowered<Vec<T>> {
    match x.count() {
        Some(0) => Ok(Vec::new()),
        Some(1..=4096) => Ok(elements(&x.value().ok_or(Stop::Later)?)?),
        _ => Err(Stop::Later),
    }
}

/// The one element of such an operand.
pub(super) fn single<T: Primitive>(x: Wire<'_>) -> Lowered<T> {
    match known(x)?[..] {
        [element] => Ok(element),
        _ => Err(invalid(format_args!("shape {:?} does not hold one number", x.dims())).into()),
    }
}

/// The elements of a list of integers, each of which a run may decide.
pub(super) fn items(x: Wire<'_>) -> Lowered<Vec<Int>> {
    match x.items() {
        Some(items) => Ok(items.to_vec()),
        None => Ok(known::<i64>(x)?.into_iter().map(Int::from).collect()),
    }
}

/// Likewise, of a list of sizes.
pub(super) fn sizes(x: Wire<'_>) -> Lowered<Vec<Int>> {
    Ok(items(x)?.iter().map(|item| x.builder.size_from(x.builder.scalar(item))).collect())
}

impl<'a> Node<'a> {
    pub fn operands(&self) -> impl Iterator<Item = Wire<'a>> {
        self.inputs.iter().flatten().chain(&self.captured).copied()
    }

    pub fn optional(&self, at: usize) -> Option<Wire<'a>> {
        *self.inputs.get(at)?
    }

    pub fn input(&self, at: usize) -> Lowered<Wire<'a>> {
        self.optional(at).ok_or_else(|| damaged(format_args!("its input {at} is missing")).into())
    }

    pub fn first<const N: usize>(&self) -> Lowered<[Wire<'a>; N]> {
        let mut inputs = [self.input(0)?; N];
        for (at, input) in inputs.iter_mut().enumerate() {
            *input = self.input(at)?;
        }
        Ok(inputs)
    }

    /// Every input, of which there is at least one.
    pub fn all(&self) -> Lowered<Vec<Wire<'a>>> {
        (0..self.inputs.len().max(1)).map(|at| self.input(at)).collect()
    }

    /// The number of outputs up to the last that has a name.
    pub fn wanted(&self) -> usize {
        self.proto.outputs.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        Some(self.context.resolve(self.proto.attributes.iter().find(|own| own.name == name)?)?)
    }

    pub fn int(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, |own| own.int)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.int(name, 0) != 0
    }

    /// An attribute that counts something.
    pub fn count(&self, name: &str, default: i64) -> Lowered<usize> {
        let count = self.int(name, default);
        require((1..1 << 24).contains(&count), format_args!("`{name}` cannot be {count}"))?;
        Ok(count as usize)
    }

    pub fn float(&self, name: &str, default: f32) -> f64 {
        self.attribute(name).map_or(default, |own| own.float).into()
    }

    pub fn text<'t>(&'t self, name: &str, default: &'t str) -> &'t str {
        self.attribute(name).map_or(default, |own| &own.text)
    }

    pub fn ints(&self, name: &str) -> Option<&[i64]> {
        Some(&self.attribute(name)?.ints)
    }

    /// A list that older operator sets give as an attribute, and newer ones as an input.
    pub fn list(&self, name: &str, at: usize) -> Lowered<Option<Vec<i64>>> {
        Ok(self.optional(at).map(known).transpose()?.or_else(|| self.ints(name).map(Vec::from)))
    }

    /// The attribute `axis`, among those of `x`.
    pub fn axis(&self, x: Wire<'_>, default: i64) -> Lowered<usize> {
        axis(self.int("axis", default), x.rank())
    }

    /// The element type that an attribute names, unless it is absent or 0.
    pub fn dtype(&self, name: &str) -> Lowered<Option<DType>> {
        let number = Some(self.int(name, 0)).filter(|&number| number != 0);
        number.map(tensor::dtype).transpose().map_err(|what| Stop::Lacks([what].into()))
    }

    /// This operator has a form that we lack.
    pub fn lacks<T>(&self, form: impl Display) -> Lowered<T> {
        Err(Stop::Lacks([format!("the operator {} with {form}", self.proto.operator)].into()))
    }

    /// A text attribute has a value that we lack.
    pub fn lacks_choice<T>(&self, name: &str) -> Lowered<T> {
        self.lacks(format_args!("{name} `{}`", self.text(name, "")))
    }
}
