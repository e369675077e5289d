//! Structures whose tensors can be changed, replaced and loaded.

use alloc::string::ToString;
use core::fmt::Display;

use super::arithmetic::{Blend, Copied, changed, combine};
use super::{Limits, Path, Structure, Summary};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::Shape;
use crate::tensor::Tensor;

/// A [`Structure`] of parameters: a `Tensor`, an `Inline` or a `Variable`, or a tuple, array, `Vec`,
/// `Option`, `Box`, map or derived struct of modules. It can be saved, loaded and trained.
///
/// Every method meets the tensors in the order of [`Structure::walk`]. A `Variable` that is in
/// several fields is one parameter: it is met at each path, and only what is made of it at the
/// first is kept.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tensor or a module",
    note = "a struct needs `#[derive(Module)]`, and a field that holds no parameters needs `#[module(skip)]`"
)]
pub trait Module: Structure + Sized {
    /// Lets `visitor` change each tensor. A `Variable` is assigned the result.
    ///
    /// # Panics
    ///
    /// If `visitor` changes the sizes of a `Variable`, which keeps its shape.
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V);

    /// Lets `visitor` change each tensor, given the one at the same path in `other`.
    ///
    /// # Errors
    ///
    /// If a `Vec`, `Option` or map does not have the same entries in both, or fields that share a
    /// `Variable` here do not in `other`. The tensors before that have been visited by then. The
    /// sizes of `None` axes are not compared.
    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()>;

    /// A copy with each tensor replaced by `mapper`'s. It shares no `Variable` with this module,
    /// and fields that share one here share one there.
    #[must_use]
    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self;

    /// A copy that no later change reaches, where a clone would share this module's `Variable`s. The
    /// elements are copied only once either is written to.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut model = (Variable::new(1),);
    /// let before = model.snapshot();
    /// model.0.assign(2);
    /// model.copy_from(&before)?;
    /// assert_eq!(model.0.read().item(), 1);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    #[doc(alias = "get_weights")]
    #[must_use]
    fn snapshot(&self) -> Self {
        mapped(self, &mut Copied)
    }

    /// The path, type and size of each tensor, to print or count.
    fn summary(&self) -> Summary {
        Summary::of(self)
    }

    /// Gives each tensor, frozen or not, the value that it has in `other`, and so too each setting of a
    /// layer that the program left open.
    ///
    /// # Errors
    ///
    /// If the two have other parts or sizes. This one is then as it was.
    #[doc(alias = "set_weights")]
    fn copy_from(&mut self, other: &Self) -> Result<()> {
        combine(self, other, Copied)
    }

    /// Multiplies each float that is not frozen by `factor`.
    fn scale_by(&mut self, factor: f64) {
        changed(self, Blend::Scaled(factor));
    }

    /// Adds `factor` times `other` to each float that is not frozen, as to accumulate gradients.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut sum = (tensor![1.0, 2.0], scalar(3.0f32));
    /// sum.add_scaled(&(tensor![10.0, 20.0], scalar(30.0)), 0.5)?;
    /// assert_eq!(sum, (tensor![6.0, 12.0], scalar(18.0)));
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`copy_from`](Self::copy_from).
    #[doc(alias = "axpy", alias = "accumulate")]
    fn add_scaled(&mut self, other: &Self, factor: f64) -> Result<()> {
        combine(self, other, Blend::Added(factor))
    }

    /// Moves each float that is not frozen a `share` of the way to `other`, as to average weights.
    ///
    /// # Errors
    ///
    /// As [`copy_from`](Self::copy_from).
    #[doc(alias = "lerp", alias = "ema")]
    fn move_towards(&mut self, other: &Self, share: f64) -> Result<()> {
        combine(self, other, Blend::Towards(share))
    }
}

/// What [`Module::walk_mut`] calls.
pub trait VisitorMut {
    /// Whether the walk only tells each `State` if it is frozen.
    #[doc(hidden)]
    const FREEZES: bool = false;

    /// A new value for a layer's setting, given what it is and whether the program chose that.
    #[doc(hidden)]
    fn setting(&mut self, _path: &Path<'_>, _limits: &Limits, _now: (f64, bool)) -> Option<f64> {
        None
    }

    /// Changes the tensor at `path`.
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, tensor: &mut Tensor<T, S>);
}

/// What [`Module::walk_with`] calls.
pub trait PairVisitor {
    /// Whether a layer's open settings become the other's.
    #[doc(hidden)]
    const COPIES: bool = false;

    /// Changes the tensor at `path`, given the other module's.
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        tensor: &mut Tensor<T, S>,
        other: &Tensor<T, S>,
    );
}

/// What [`Module::map_tensors`] calls.
pub trait Mapper {
    /// Whether the copy stands in for the module, so that a write to one of its `Variable`s is made
    /// to the original too.
    #[doc(hidden)]
    const STANDS_IN: bool = false;

    /// The tensor that takes the place of the one at `path`.
    fn tensor<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        tensor: &Tensor<T, S>,
    ) -> Tensor<T, S>;
}

/// [`Module::map_tensors`] from the root, as one walk even if the module's impl is written by hand.
pub(crate) fn mapped<M: Module>(module: &M, mapper: &mut impl Mapper) -> M {
    Path::ROOT.walking(|path| module.map_tensors(path, mapper))
}

/// A [`Module`] that can be made from named tensors alone. A derived one is, if each skipped field
/// has a `Default`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be made from named tensors alone",
    note = "it needs `#[derive(Module)]`, and a `Default` for each `#[module(skip)]` field"
)]
pub trait Construct: Module {
    /// Whether this is one tensor, so that a map of them may have dots in its keys.
    #[doc(hidden)]
    const IS_TENSOR: bool = false;

    /// Asks `source` for every tensor, even after one is refused, and gives `None` if any was.
    ///
    /// The source's keys give the length of a `Vec` and the keys of a map. An `Option` is `Some` if
    /// a key lies at or under its path. Any of these more than 128 steps deep gives `None`.
    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self>;
}

/// Named tensors, such as a file's, for [`Construct::construct`].
pub trait Source {
    /// The full name of every tensor.
    fn keys(&self) -> impl Iterator<Item = &str>;

    /// The tensor named `path`. If it is missing or does not fit, keep the reason and give `None`.
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>) -> Option<Tensor<T, S>>;

    /// A layer's setting: the scalar named `path`, or else its default.
    #[doc(hidden)]
    fn setting(&mut self, path: &Path<'_>, limits: &Limits) -> Option<f64> {
        let key = path.to_string();
        let is_held = self.keys_near(&key).any(|other| other == key);
        let held =
            || Some(self.tensor::<f64, ()>(path)?.item()).filter(|it| limits.range.contains(it));
        limits.default_at(path).filter(|_| !is_held).or_else(held)
    }

    /// At least the keys at or under `path`. Looking through all of them for each list and option
    /// takes quadratic time.
    #[doc(hidden)]
    fn keys_near(&self, _path: &str) -> impl Iterator<Item = &str> {
        self.keys()
    }

    /// Whether a list may have `count` items of `bytes` each that no key stands for.
    #[doc(hidden)]
    fn allows_gaps(&mut self, _count: usize, _bytes: usize) -> bool {
        true
    }
}

/// The most steps in the path of a `Vec`, map or `Option` that is made from keys. A long key would
/// otherwise make a recursive type overflow the stack.
const MAX_DEPTH: usize = 128;

/// `read` of what follows `path` and its dot in each key at or under it, or `None` if `path` is too
/// deep.
pub(super) fn with_keys_under<X>(
    path: &Path<'_>,
    source: &impl Source,
    read: impl FnOnce(&mut dyn Iterator<Item = &str>) -> X,
) -> Option<X> {
    let prefix = (path.depth() <= MAX_DEPTH).then(|| path.to_string())?;
    let mut rests =
        source.keys_near(&prefix).filter_map(|key| match key.strip_prefix(&prefix)? {
            rest if prefix.is_empty() || rest.is_empty() => Some(rest),
            rest => rest.strip_prefix('.'),
        });
    Some(read(&mut rests))
}

#[inline]
pub(super) fn first_step(key: &str) -> &str {
    key.split_once('.').map_or(key, |(first, _)| first)
}

/// The error for two structures of one type that do not have the same parts.
#[cold]
pub(crate) fn unlike(path: &Path<'_>, difference: impl Display) -> Error {
    let place = if path.is_root() { "".into() } else { alloc::format!(" at `{path}`") };
    Error::message(ErrorKind::Shape, format_args!("the structures differ{place}: {difference}"))
}
