//! Saving and loading modules by field path.

use core::fmt::Write;
use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use super::{Archive, Bundle};
use crate::any_tensor::{AnyTensor, Expected};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{
    Construct, Container, Layout, Limits, Module, Path, Source, Stored, Structure, Visitor,
    VisitorMut,
};
use crate::tensor::{Tensor, TensorBase};

/// Makes a module from a safetensors or .npz file, whose keys are its field paths.
///
/// The file gives the length of each `Vec` and says which `Option`s are `Some`. Items beyond the
/// end of an array, a tuple or a tuple struct are an error, and other keys are ignored. For
/// conversion, a prefix or the metadata, use [`Archive::read_module`].
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// use tensor_core::{io, prelude::*};
///
/// #[derive(Module)]
/// struct Layer {
///     #[module(rename = "dense.weight")]
///     w: Tensor<f32, shape![2, 2]>,
///     bias: Option<Tensor<f32, shape![2]>>,
/// }
///
/// # let path = std::env::temp_dir().join("tensor-core-doc-layers.safetensors");
/// io::write_module(&path, &vec![Layer { w: Tensor::ones(), bias: None }])?;
/// assert_eq!(io::Archive::open(&path)?.keys(), ["0.dense.weight"]);
/// let layers: Vec<Layer> = io::read_module(&path)?;
/// assert!(layers.len() == 1 && layers[0].bias.is_none());
/// # }
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be opened. Otherwise one error lists every missing and mismatched key.
pub fn read_module<M: Construct>(path: impl AsRef<std::path::Path>) -> Result<M> {
    Archive::open(path)?.read_module("")
}

/// Writes a module as a safetensors file, atomically. For metadata or .npz, use [`Bundle::module`].
///
/// # Errors
///
/// As for [`Bundle::write_safetensors`].
#[cfg(feature = "safetensors")]
pub fn write_module(path: impl AsRef<std::path::Path>, module: &impl Structure) -> Result<()> {
    Bundle::new().module("", module).write_safetensors(path)
}

impl Bundle {
    /// Adds each tensor of `module`, under `prefix`, a dot and its field path. `""` is no prefix.
    pub fn module(mut self, prefix: &str, module: &impl Structure) -> Self {
        module.walk(&Path::ROOT.field(prefix), &mut Saver(&mut self));
        self
    }
}

struct Saver<'a>(&'a mut Bundle);

impl Visitor for Saver<'_> {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        if path.stored().is_some_and(|stored| stored.is_ambiguous(x.sizes())) {
            self.0.layouts.insert(layout_key(path), layout_name(path).into());
        }
        let tensor = match as_in_pytorch(path) {
            Some(stored) => AnyTensor::new(or_panic(stored.encode(&x.to_tensor().into_shape()))),
            None => x.into(),
        };
        self.0.insert(path.to_string(), tensor);
    }

    fn setting(&mut self, path: &Path<'_>, value: f64) {
        self.0.insert(path.to_string(), crate::scalar(value).into());
    }
}

/// The entry of the metadata that gives the layout of a weight whose sizes do not.
fn layout_key(path: &Path<'_>) -> String {
    format!("tensor-core.layout.{path}")
}

fn layout_name(path: &Path<'_>) -> &'static str {
    if path.layout() == Layout::PyTorch { "pytorch" } else { "keras" }
}

/// How the file holds the tensor at `path`, unless it is as in the module.
fn as_in_pytorch(path: &Path<'_>) -> Option<&'static Stored> {
    path.stored().filter(|_| path.layout() == Layout::PyTorch)
}

impl Archive {
    /// Makes a module from the keys under `prefix`, or from all of them if it is `""`. See
    /// [`read_module`].
    ///
    /// # Errors
    ///
    /// One error lists every missing and mismatched key, up to a thousand. Keys that leave most
    /// items of long lists empty, or nest over 128 deep, are refused.
    pub fn read_module<M: Construct>(&mut self, prefix: &str) -> Result<M> {
        let mut loader = Loader::new(self);
        let module = M::construct(&Path::ROOT.field(prefix), &mut loader);
        module.iter().for_each(|module| loader.check_extra_items(prefix, module));
        loader.finish()?;
        let message = "its keys do not make up a module of this type, or nest too deeply";
        module.ok_or_else(|| self.named(Error::message(ErrorKind::Value, message)))
    }

    /// Replaces each tensor of an existing module, and assigns each `Variable`, from the keys under
    /// `prefix`. Skipped fields, settings that the program gave a layer, the lengths of `Vec`s and
    /// `Option`s stay as they are.
    ///
    /// An item that the module has no place for is an error: one beyond the end of a list, an entry
    /// that a map lacks, or a value for a `None`.
    /// [`ReadOptions::ignore_extra_items`](super::ReadOptions::ignore_extra_items) allows them.
    ///
    /// ```
    /// use tensor_core::{io, prelude::*};
    ///
    /// # #[cfg(feature = "safetensors")] {
    /// let saved = io::Bundle::new().tensor("model.0", tensor![1.0, 2.0]).encode_safetensors()?;
    /// let mut model = (Tensor::<f32, shape![2]>::zeros(),);
    /// io::Archive::from_bytes(saved)?.load_module("model", &mut model)?;
    /// assert_eq!(model.0, tensor![1.0, 2.0]);
    /// # }
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// One error lists every missing and mismatched key, and the module is then unchanged. If the
    /// keys fit but data turns out broken, the module is left partly loaded: each old tensor is
    /// freed before the new one is read, so that the model is never in memory twice.
    pub fn load_module(&mut self, prefix: &str, module: &mut impl Module) -> Result<()> {
        let path = Path::ROOT.field(prefix);
        let mut loader = Loader::new(self);
        module.walk(&path, &mut loader);
        loader.check_extra_items(prefix, module);
        if loader.problems.is_empty() {
            module.walk_mut(&path, &mut loader);
        }
        loader.finish()
    }
}

/// The most keys that one error lists. Each key of a file can imply a thousand missing ones.
const MAX_PROBLEMS: usize = 1000;

/// The memory for the items of lists that no key stands for: this much, and more for each key.
const GAP_BYTES: usize = 16 << 20;
const GAP_BYTES_PER_KEY: usize = 1 << 10;

struct Loader<'a> {
    archive: &'a mut Archive,
    problems: Vec<Error>,
    /// What is left of that memory, or `None` once it has been asked for more.
    gap_bytes: Option<usize>,
}

impl<'a> Loader<'a> {
    fn new(archive: &'a mut Archive) -> Self {
        let earned = archive.keys().len().saturating_mul(GAP_BYTES_PER_KEY);
        Self { archive, problems: Vec::new(), gap_bytes: Some(earned.saturating_add(GAP_BYTES)) }
    }

    fn sorted_keys(&self) -> &[String] {
        // With no keys, every list that is still to be made is empty.
        if self.has_given_up() { &[] } else { self.archive.keys() }
    }

    fn check(&mut self, path: &Path<'_>, expected: Expected) {
        if !self.has_given_up() {
            let problem = self.fit(path, expected).err();
            self.problems.extend(problem);
        }
    }

    /// What to ask of the file for a field that expects this, if the header fits.
    fn fit(&mut self, path: &Path<'_>, expected: Expected) -> Result<Expected> {
        let key = &path.to_string();
        // Only the library's layers say how PyTorch stores them, and their shapes are static.
        let (Some(stored), Some(dims)) = (path.stored(), expected.dims) else {
            return self.archive.check(key, expected).map(|_| expected);
        };
        let own: Vec<usize> = dims.iter().filter_map(|dim| dim.size).collect();
        let (theirs, found) = (stored.sizes(&own), self.archive.sizes(key));
        let is_theirs = found.as_deref() == Some(&theirs[..]);
        let refusal =
            |why: String| Err(Error::message(ErrorKind::Shape, format!("key {key:?}: {why}")));
        let written = self.archive.metadata().get(&layout_key(path));
        if let Some(written) = written.filter(|written| *written != layout_name(path)) {
            return refusal(format!(
                "it was written in another layout; read it with `#[module({written})]`"
            ));
        }
        let is_unsure = written.is_none() && self.is_pytorchs() && stored.is_ambiguous(&own);
        match (path.layout(), found) {
            (Layout::PyTorch, Some(found)) if !is_theirs => refusal(format!(
                "expected {:?}, which is PyTorch's layout of {own:?}, but found {found:?}",
                &theirs[..]
            )),
            (Layout::PyTorch, _) => {
                let expected = Expected { dims: None, ..expected };
                self.archive.check(key, expected).map(|_| expected)
            }
            (Layout::Unstated, Some(found)) if is_theirs && found != own => refusal(format!(
                "expected {expected}, but found {found:?}, which is PyTorch's layout; declare \
                 that with `#[module(pytorch)]`"
            )),
            (Layout::Unstated, _) if is_theirs && is_unsure => refusal(format!(
                "PyTorch wrote this file, and {own:?} fits both its layout and ours; declare which \
                 with `#[module(pytorch)]` or `#[module(keras)]`"
            )),
            _ => self.archive.check(key, expected).map(|_| expected),
        }
    }

    fn check_extra_items(&mut self, prefix: &str, module: &impl Structure) {
        if self.archive.options.ignore_extra_items {
            return;
        }
        let mut parts = Parts::default();
        module.walk(&Path::ROOT.field(prefix), &mut parts);
        let extra = self.archive.keys().iter().filter_map(|key| {
            let cause = parts.lacks_item(key)?;
            let message =
                format!("key {key:?}: {cause}; `ReadOptions::ignore_extra_items` leaves it out");
            Some(Error::message(ErrorKind::Shape, message))
        });
        self.problems.extend(extra.take(MAX_PROBLEMS.saturating_sub(self.problems.len())));
    }

    fn has_given_up(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    fn read<T: Element, S: Shape>(&mut self, path: &Path<'_>) -> Option<Tensor<T, S>> {
        // After one problem the result is an error, and only headers can add to it.
        if !self.problems.is_empty() {
            self.check(path, Expected::of::<T, S>());
            return None;
        }
        let tensor = self.fit(path, Expected::of::<T, S>()).and_then(|expected| {
            let any = self.archive.read_any(&path.to_string(), expected)?;
            match as_in_pytorch(path) {
                Some(stored) => stored.decode(any.try_into_tensor()?, S::SIZES)?.retyped("read"),
                None => any.try_into_tensor(),
            }
        });
        tensor.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Whether the file has the mark that the Hugging Face libraries give PyTorch's weights.
    fn is_pytorchs(&self) -> bool {
        self.archive.metadata().get("format").is_some_and(|format| format == "pt")
    }

    fn read_setting(&mut self, path: &Path<'_>, limits: &Limits) -> Option<f64> {
        let key = path.to_string();
        let is_pytorchs = path.layout() == Layout::Unstated && self.is_pytorchs();
        let path = &if is_pytorchs { path.in_layout(Layout::PyTorch) } else { *path };
        if let (false, Some(default)) = (self.archive.contains(&key), limits.default_at(path)) {
            return Some(default);
        }
        let value = self.read::<f64, ()>(path)?.item();
        if !limits.range.contains(&value) {
            let message = format!("key {key:?}: it is {value}, but {}", limits.demand);
            self.problems.push(Error::message(ErrorKind::Value, message));
            return None;
        }
        Some(value)
    }

    fn finish(mut self) -> Result<()> {
        if self.gap_bytes.is_none() && self.problems.is_empty() {
            let message = "its keys leave too many items of the module's lists empty";
            self.problems.push(Error::message(ErrorKind::Limit, message));
        }
        if let [first, _, ..] = &self.problems[..] {
            let more = if self.has_given_up() { " or more" } else { "" };
            let mut message = format!("{}{more} keys do not fit the module:", self.problems.len());
            self.problems.iter().for_each(|problem| _ = write!(message, "\n  {problem}"));
            self.problems = std::vec![Error::message(first.kind(), message)];
        }
        self.problems.pop().map_or(Ok(()), |problem| Err(self.archive.named(problem)))
    }
}

/// The path of each part of a module, with the kind of container that it is unless it is a tensor.
#[derive(Default)]
struct Parts(BTreeMap<String, Option<Container>>);

impl Parts {
    /// Why `key` has no place, if the innermost part on its path could have held it.
    fn lacks_item(&self, key: &str) -> Option<&'static str> {
        let mut ends =
            [key.len()].into_iter().chain(key.rmatch_indices('.').map(|(at, _)| at)).chain([0]);
        let (path, part) = ends.find_map(|end| self.0.get_key_value(&key[..end]))?;
        let step = key[path.len()..].trim_start_matches('.').split('.').next()?;
        match (*part)? {
            Container::List | Container::Tuple if step.parse::<usize>().is_ok() => {
                Some("it lies beyond the end of the module's list")
            }
            Container::Struct(_) if self.is_beyond_fields(path, step) => {
                Some("it lies beyond the end of the module's tuple struct")
            }
            Container::Struct("Gru" | "Lstm") if step.starts_with("weight_ih_l") => {
                Some("the module's recurrent layer has one layer and one direction")
            }
            Container::Map => Some("the module's map has no such entry"),
            Container::Absent => Some("the module has `None` there"),
            _ => None,
        }
    }

    /// Whether the struct at `path` has numbered fields, and `step` is a number above them all. One
    /// between them is a skipped field's.
    fn is_beyond_fields(&self, path: &str, step: &str) -> bool {
        let dot = if path.is_empty() { "" } else { "." };
        // `:` is the character after the digits.
        let numbered = self.0.range(format!("{path}{dot}0")..format!("{path}{dot}:"));
        let last = numbered
            .filter_map(|(key, _)| key[path.len() + dot.len()..].parse::<usize>().ok())
            .max();
        last.is_some_and(|last| step.parse().is_ok_and(|step: usize| step > last))
    }
}

impl Visitor for Parts {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        _: &TensorBase<T, S, K>,
    ) {
        self.0.insert(path.to_string(), None);
    }

    fn enter(&mut self, path: &Path<'_>, container: Container) {
        // A field renamed to "" has its struct's path, where only a list's keys can be told apart.
        let part = self.0.entry(path.to_string()).or_insert(Some(container));
        if matches!(container, Container::List | Container::Tuple) {
            *part = Some(container);
        }
    }
}

impl Source for Loader<'_> {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.sorted_keys().iter().map(String::as_str)
    }

    fn keys_near(&self, path: &str) -> impl Iterator<Item = &str> {
        let keys = self.sorted_keys();
        let start = |bound: &str| keys.partition_point(|key| key.as_str() < bound);
        // `/` is the character after the dot.
        let (at, under) = match path {
            "" => (None, keys),
            _ => (
                keys.get(start(path)),
                &keys[start(&format!("{path}."))..start(&format!("{path}/"))],
            ),
        };
        at.filter(|key| *key == path).into_iter().chain(under).map(String::as_str)
    }

    fn setting(&mut self, path: &Path<'_>, limits: &Limits) -> Option<f64> {
        self.read_setting(path, limits)
    }

    fn allows_gaps(&mut self, count: usize, bytes: usize) -> bool {
        // Even an item that takes no memory takes time.
        let cost = count.saturating_mul(bytes.max(size_of::<usize>()));
        self.gap_bytes = self.gap_bytes.and_then(|left| left.checked_sub(cost));
        self.gap_bytes.is_some()
    }

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>) -> Option<Tensor<T, S>> {
        self.read(path)
    }
}

impl Visitor for Loader<'_> {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        _: &TensorBase<T, S, K>,
    ) {
        self.check(path, Expected::of::<T, S>());
    }
}

impl VisitorMut for Loader<'_> {
    fn setting(
        &mut self,
        path: &Path<'_>,
        limits: &Limits,
        (_, is_chosen): (f64, bool),
    ) -> Option<f64> {
        if is_chosen { None } else { self.read_setting(path, limits) }
    }

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &mut Tensor<T, S>) {
        if !self.problems.is_empty() {
            return;
        }
        if path.is_repeat() {
            let Some(again) = self.read::<T, S>(path) else { return };
            let is_nan = |x: &T| T::ne(x, x);
            let same = |(a, b): (&T, &T)| a == b || is_nan(a) && is_nan(b);
            if again.sizes() != x.sizes() || !again.iter().zip(x.iter()).all(same) {
                let message = format!(
                    "key \"{path}\" differs from an earlier key, though their fields share a `Variable`"
                );
                self.problems.push(Error::message(ErrorKind::Value, message));
            }
            return;
        }
        // Zeros that take no memory stand in while the new tensor is read.
        *x = x.zeros_in_no_memory();
        if let Some(loaded) = self.read(path) {
            *x = loaded;
        }
    }
}
