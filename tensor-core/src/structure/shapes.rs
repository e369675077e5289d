//! The shapes of a structure's tensors.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::nest::write_tuple;
use super::{Container, Nest, Path, Structure, Visitor};
use crate::element::Element;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// A shape as a value, in which any size, or the rank, may be unknown. It prints as `(None, 2)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PartialShape(Option<Vec<Option<usize>>>);

impl PartialShape {
    /// What the type `S` says.
    #[must_use]
    pub fn of<S: Shape>() -> Self {
        Self(S::DIMS.map(|dims| dims.iter().map(|dim| dim.size).collect()))
    }

    /// The size of each axis, or `None` if the rank is unknown.
    #[must_use]
    #[inline]
    pub fn sizes(&self) -> Option<&[Option<usize>]> {
        self.0.as_deref()
    }
}

impl FromIterator<Option<usize>> for PartialShape {
    fn from_iter<I: IntoIterator<Item = Option<usize>>>(sizes: I) -> Self {
        Self(Some(sizes.into_iter().collect()))
    }
}

impl FromIterator<usize> for PartialShape {
    fn from_iter<I: IntoIterator<Item = usize>>(sizes: I) -> Self {
        sizes.into_iter().map(Some).collect()
    }
}

impl fmt::Display for PartialShape {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(sizes) = self.sizes() else { return f.write_str("<unknown>") };
        write_tuple(f, sizes.iter().map(|size| size.map_or("None".into(), |it| it.to_string())))
    }
}

/// The same structure with a shape in the place of each tensor. A plain number has the shape `()`.
///
/// ```
/// use tensor_core::{prelude::*, to_shape};
///
/// #[derive(Structure)]
/// struct Inputs {
///     x: Tensor<f32, shape![10, 15]>,
///     y: Vec<Tensor<f32, AnyShape>>,
/// }
///
/// let y = vec![Tensor::zeros_of([4]), Tensor::zeros_of([5, 3])];
/// let shapes = to_shape(&Inputs { x: Tensor::zeros(), y });
/// assert_eq!(shapes.to_string(), "Inputs { x: (10, 15), y: [(4,), (5, 3)] }");
/// assert_eq!(shapes.add_batch()["x"].to_string(), "(None, 10, 15)");
/// assert_eq!(shapes.exact_shape(false)["x"].to_string(), "(None, None)");
/// ```
#[must_use]
pub fn to_shape(structure: &(impl Structure + ?Sized)) -> Nest<PartialShape> {
    let mut shapes = Shapes::default();
    structure.walk(&Path::ROOT, &mut shapes);
    shapes.parts.pop().map_or(Nest::Absent, |(_, whole)| whole)
}

impl Nest<PartialShape> {
    /// These shapes with a new first axis of unknown size.
    #[must_use]
    #[inline]
    pub fn add_batch(&self) -> Self {
        self.map(|shape| PartialShape(shape.sizes().map(|sizes| [&[None], sizes].concat())))
    }

    /// These shapes if `exact`, and otherwise their ranks alone, with every size unknown.
    #[must_use]
    #[inline]
    pub fn exact_shape(&self, exact: bool) -> Self {
        let sizes = |sizes: &[Option<usize>]| sizes.iter().map(|it| it.filter(|_| exact)).collect();
        self.map(|shape| PartialShape(shape.sizes().map(sizes)))
    }
}

#[derive(Default)]
struct Shapes {
    /// The finished parts of the containers that are still open, with their names.
    parts: Vec<(String, Nest<PartialShape>)>,
    /// Each open container, with its name and where its parts start.
    open: Vec<(String, Container, usize)>,
}

impl Visitor for Shapes {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        tensor: &TensorBase<T, S, K>,
    ) {
        self.other(path, tensor.shape().iter().copied().collect());
    }

    #[inline]
    fn other(&mut self, path: &Path<'_>, shape: PartialShape) {
        self.parts.push((path.last().to_string(), Nest::Leaf(shape)));
    }

    #[inline]
    fn enter(&mut self, path: &Path<'_>, container: Container) {
        self.open.push((path.last().to_string(), container, self.parts.len()));
    }

    #[inline]
    fn leave(&mut self) {
        let Some((name, container, start)) = self.open.pop() else { return };
        let entries = self.parts.split_off(start).into_iter();
        let whole = match container {
            Container::Tuple => Nest::Tuple(entries.map(|(_, item)| item).collect()),
            Container::List => Nest::List(entries.map(|(_, item)| item).collect()),
            Container::Set => Nest::set(entries.map(|(_, item)| item)),
            Container::Map => Nest::Map(entries.collect()),
            Container::Struct(name) => Nest::Struct(name, entries.collect()),
            Container::Absent => Nest::Absent,
        };
        self.parts.push((name, whole));
    }
}
