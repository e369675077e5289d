//! Nested structures of tensors, and the one way to walk them.
//!
//! A [`Structure`] is a tensor, or a tuple, array, `Vec`, `Option`, map or derived struct of
//! structures. Each tensor in it has a [`Path`] such as `layers.0.weight`. Files, gradients,
//! datasets and [`to_shape`] all find tensors this way, in the same order.
//!
//! | To | Implement | Call |
//! |---|---|---|
//! | read each tensor | [`Visitor`] | [`Structure::walk`] |
//! | change each tensor | [`VisitorMut`] | [`Module::walk_mut`] |
//! | change each tensor, given its twin in another module | [`PairVisitor`] | [`Module::walk_with`] |
//! | make a module of the same type from another | [`Mapper`] | [`Module::map_tensors`] |
//! | make a module from named tensors | [`Source`] | [`Construct::construct`] |
//!
//! Each call starts at [`Path::ROOT`]. A visitor that can fail keeps its own errors, so it can
//! report all of them at once. A `Variable` is seen as its current value.
//!
//! ```
//! use tensor_core::prelude::*;
//! use tensor_core::structure::{Path, Structure, Visitor};
//!
//! #[derive(Module)]
//! struct Layer<const N: usize> {
//!     #[module(rename = "weight")]
//!     w: Tensor<f32, shape![N, N]>,
//!     bias: Option<Tensor<f32, shape![N]>>,
//!     #[module(skip)]
//!     dropout: f32,
//! }
//!
//! struct Names(Vec<String>);
//!
//! impl Visitor for Names {
//!     fn tensor<T: Element, S: Shape, K: Storage>(&mut self, path: &Path, x: &TensorBase<T, S, K>) {
//!         self.0.push(format!("{path} {:?}", x.shape()));
//!     }
//! }
//!
//! let layers = vec![Layer::<2> { w: Tensor::zeros(), bias: None, dropout: 0.1 }];
//! let mut names = Names(Vec::new());
//! layers.walk(&Path::ROOT, &mut names);
//! assert_eq!(names.0, ["0.weight [2, 2]"]);
//! ```

mod arithmetic;
mod layout;
mod leaves;
mod maps;
mod module;
mod nest;
mod path;
mod sequences;
mod shapes;
pub(crate) mod state;
mod summary;

pub(crate) use arithmetic::{aliased, changed, if_among, if_float, paired};
#[doc(hidden)]
pub use layout::Layout;
pub(crate) use layout::{Limited, Limits, Setting, Stored};
pub(crate) use leaves::plain_values;
pub(crate) use maps::{by_key, lone_key, map_types};
pub(crate) use module::mapped;
pub use module::{Construct, Mapper, Module, PairVisitor, Source, VisitorMut};
pub use nest::Nest;
pub use path::Path;
pub(crate) use sequences::{same_len, tuples};
pub use shapes::{PartialShape, to_shape};
pub use state::Role;
pub(crate) use state::State;
pub use summary::{Entry, Summary};

/// Implements [`Module`](trait@Module), [`Construct`] and [`Structure`](trait@Structure) for a
/// struct whose fields are modules.
///
/// | On a field | Effect |
/// |---|---|
/// | `#[module(rename = "name")]` | Its name in paths. The name may hold dots, and `""` adds nothing to the path. |
/// | `#[module(skip)]` | It is not walked. A copy clones it, and [`Construct`] gives it its `Default`. |
/// | `#[module(pytorch)]` | Files hold the layers in it under PyTorch's names, layouts and default settings. On the struct, it holds for every field. |
/// | `#[module(keras)]` | Files hold them as they are, even inside such a field or in a file that PyTorch wrote. |
///
/// Rust's own derives, such as `Clone`, refuse a struct that has both a type parameter and a macro
/// in a field's type. Write `(Const<N>,)` for `shape![N]` there, or use a type alias.
pub use tensor_core_macros::Module;

/// Implements [`Structure`](trait@Structure) for a struct, and lets it be the element or the source
/// of a [`Dataset`](crate::Dataset). A struct derives this or [`Module`](derive@Module), not both.
///
/// Batching or slicing the struct gives one with the same field names, whose types are the batches
/// or slices of the fields. [`Batched`](crate::data::Batched) names that type. Fields take
/// `#[structure(rename = "name")]`, and `#[structure(skip)]`, which leaves them out of it.
///
/// ```
/// use tensor_core::prelude::*;
///
/// #[derive(Structure)]
/// struct Example {
///     point: Tensor<f32, shape![2]>,
///     label: i64,
/// }
///
/// let examples = Dataset::range(0..3).map(|label| Example { point: Tensor::ones(), label });
/// let batch = examples.batch(2).first()?;
/// let points: Tensor<f32, shape![None, 2]> = batch.point;
/// assert_eq!(batch.label, tensor![i64: 0, 1]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
pub use tensor_core_macros::Structure;

use crate::element::Element;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;
use crate::variable::Variable;

/// A tensor or a plain value, or any nesting of them in tuples, arrays, `Vec`s, `Option`s, maps,
/// sets and derived structs.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tensor or a structure of tensors",
    note = "a struct needs `#[derive(Module)]` or `#[derive(Structure)]`"
)]
pub trait Structure {
    /// Shows `visitor` each part: fields as they are declared, and a map's entries by key.
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V);
}

/// What [`Structure::walk`] calls.
pub trait Visitor {
    /// A tensor. A plain number or string comes as a scalar.
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        tensor: &TensorBase<T, S, K>,
    );

    #[doc(hidden)]
    fn variable<T: Element, S: Shape>(&mut self, path: &Path<'_>, variable: &Variable<T, S>) {
        self.tensor(path, &variable.read());
    }

    /// A layer's setting that a file must hold.
    #[doc(hidden)]
    fn setting(&mut self, _path: &Path<'_>, _value: f64) {}

    /// An array that is not a dense tensor: a ragged or sparse tensor, or another crate's array.
    /// No [`Module`](trait@Module) holds one.
    fn other(&mut self, _path: &Path<'_>, _shape: PartialShape) {}

    /// The start of a container, whose parts come next.
    fn enter(&mut self, _path: &Path<'_>, _container: Container) {}

    /// The end of the last container entered.
    fn leave(&mut self) {}
}

/// The kinds of thing that hold other structures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Container {
    /// A tuple.
    Tuple,
    /// An array, a slice or a `Vec`.
    List,
    /// A `BTreeMap` or a `HashMap`.
    Map,
    /// A `BTreeSet` or a `HashSet`.
    Set,
    /// A derived struct, with its name.
    Struct(&'static str),
    /// An `Option` that is `None`. One that is `Some` is walked as its value.
    Absent,
}
