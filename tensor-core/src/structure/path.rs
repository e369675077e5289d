//! Where a tensor lies in a structure.

use core::fmt::{self, Display};

/// The fields, positions and keys that lead to a part of a structure. It prints with dots between
/// them, as in `layers.0.weight`, and costs nothing unless it is printed.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Index(usize),
    Key(&'a dyn Display),
}

impl Path<'_> {
    /// The path of the whole structure, which prints as nothing.
    pub const ROOT: Path<'static> = Path { parent: None, step: Step::Field("") };

    /// The path of a field of this part. An empty name adds nothing to the printed path.
    #[must_use]
    #[inline]
    pub fn field<'b>(&'b self, name: &'b str) -> Path<'b> {
        Path { parent: Some(self), step: Step::Field(name) }
    }

    /// The path of an item of this tuple or list.
    #[must_use]
    #[inline]
    pub fn index(&self, index: usize) -> Path<'_> {
        Path { parent: Some(self), step: Step::Index(index) }
    }

    /// The path of an entry of this map.
    #[must_use]
    #[inline]
    pub fn key<'b>(&'b self, key: &'b dyn Display) -> Path<'b> {
        Path { parent: Some(self), step: Step::Key(key) }
    }

    /// The last field, position or key.
    #[inline]
    pub(crate) fn last(&self) -> &dyn Display {
        match &self.step {
            Step::Field(name) => name,
            Step::Index(index) => index,
            Step::Key(key) => key,
        }
    }

    /// The number of steps from the root.
    #[inline]
    pub(super) fn depth(&self) -> usize {
        core::iter::successors(self.parent, |path| path.parent).count()
    }

    #[inline]
    fn adds_nothing(&self) -> bool {
        matches!(self.step, Step::Field(""))
    }

    /// Whether this path prints as nothing.
    #[inline]
    pub(crate) fn is_root(&self) -> bool {
        self.adds_nothing() && self.parent.is_none_or(Path::is_root)
    }
}

impl Display for Path<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent.filter(|parent| !parent.is_root()) {
            write!(f, "{parent}{}", if self.adds_nothing() { "" } else { "." })?;
        }
        write!(f, "{}", self.last())
    }
}

impl fmt::Debug for Path<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
