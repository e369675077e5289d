//! A table of a module's tensors.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use super::{Path, Role, Visitor};
use crate::element::{DType, Element};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;
use crate::variable::Variable;

/// The path, type and size of each tensor of a module, from [`summary`](super::Module::summary). It
/// prints as a table.
///
/// ```
/// use tensor_core::{nn::Dense, prelude::*};
///
/// let summary = Dense::<64, 32>::new(&mut Rng::new(0)).summary();
/// let table = "\
/// weight  float32 [64, 32]  2,048
/// bias    float32 [32]         32
/// 2,080 parameters in 8,320 bytes: 2,080 trained, 0 frozen, 0 of state";
/// assert_eq!((summary.total(), summary.to_string().as_str()), (2080, table));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Summary(Vec<Entry>);

/// One tensor in a [`Summary`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its key in a file.
    pub path: String,
    /// Its element type.
    pub dtype: DType,
    /// Its sizes in the module, whatever the layout of files.
    pub shape: Vec<usize>,
    /// What training does to it. A tensor that does not hold floats is never trained, and so is state.
    pub role: Role,
    /// The first path of a `Variable` that has several. Only that one is counted.
    pub same_as: Option<String>,
    element_bytes: usize,
}

impl Entry {
    #[inline]
    fn count(&self) -> usize {
        if self.same_as.is_some() { 0 } else { self.shape.iter().product() }
    }
}

impl Summary {
    pub(super) fn of(module: &impl super::Structure) -> Self {
        let mut lister = Lister::default();
        module.walk(&Path::ROOT, &mut lister);
        Self(lister.entries)
    }

    /// The tensors, in the order of the module's fields.
    #[must_use]
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The number of elements.
    #[doc(alias = "count_params")]
    #[must_use]
    #[inline]
    pub fn total(&self) -> usize {
        self.0.iter().map(Entry::count).sum()
    }

    /// The number of elements that have `role`.
    #[must_use]
    #[inline]
    pub fn count(&self, role: Role) -> usize {
        self.0.iter().filter(|entry| entry.role == role).map(Entry::count).sum()
    }

    /// The memory that the elements take.
    #[must_use]
    #[inline]
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|entry| entry.count() * entry.element_bytes).sum()
    }
}

#[inline]
fn in_thousands(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", in_thousands(count / 1000), count % 1000),
    }
}

impl fmt::Display for Summary {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut rows, mut widths) = (vec![], [0; 3]);
        for entry in &self.0 {
            let kind = format!("{} {:?}", entry.dtype, entry.shape);
            let cells = [entry.path.clone(), kind, in_thousands(entry.count())];
            widths = [0, 1, 2].map(|at| widths[at].max(cells[at].chars().count()));
            rows.push((cells, entry));
        }
        let [first, second, third] = widths;
        for ([path, kind, count], entry) in rows {
            write!(f, "{path:first$}  {kind:second$}  {count:>third$}")?;
            match (&entry.same_as, entry.role) {
                (Some(path), _) => writeln!(f, "  same as {path}")?,
                (_, Role::Trained) => writeln!(f)?,
                (_, Role::State) => writeln!(f, "  state")?,
                (_, Role::Frozen) => writeln!(f, "  frozen")?,
            }
        }
        let [total, bytes] = [self.total(), self.bytes()].map(in_thousands);
        let [trained, frozen, state] =
            [Role::Trained, Role::Frozen, Role::State].map(|role| in_thousands(self.count(role)));
        write!(
            f,
            "{total} parameters in {bytes} bytes: {trained} trained, {frozen} frozen, {state} of state"
        )
    }
}

#[derive(Default)]
struct Lister {
    entries: Vec<Entry>,
    /// The first path of each `Variable`, by its address.
    variables: BTreeMap<usize, String>,
}

impl Visitor for Lister {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        let role = match path.role() {
            Role::Trained if !T::DTYPE.is_float() => Role::State,
            role => role,
        };
        let (path, shape, element_bytes) = (path.to_string(), x.sizes().into(), size_of::<T>());
        self.entries.push(Entry {
            path,
            dtype: T::DTYPE,
            shape,
            role,
            same_as: None,
            element_bytes,
        });
    }

    fn variable<T: Element, S: Shape>(&mut self, path: &Path<'_>, variable: &Variable<T, S>) {
        self.tensor(path, &variable.read());
        match (self.variables.get(&variable.address()), self.entries.last_mut()) {
            (Some(first), Some(entry)) => entry.same_as = Some(first.clone()),
            _ => _ = self.variables.insert(variable.address(), path.to_string()),
        }
    }
}
