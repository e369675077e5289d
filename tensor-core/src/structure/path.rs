//! Where a tensor lies in a structure.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::any::Any;
use core::cell::RefCell;
use core::fmt::{self, Display};

use super::{Layout, Role, Stored};
use crate::element::Element;
use crate::shape::Shape;
use crate::variable::Variable;

/// The fields, positions and keys that lead to a part of a structure. It prints with dots between
/// them, as in `layers.0.weight`, and costs nothing unless it is printed.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    step: Step<'a>,
    met: Option<&'a Met>,
    is_repeat: bool,
    role: Role,
    layout: Layout,
    #[cfg_attr(not(any(feature = "npz", feature = "safetensors")), allow(dead_code))]
    stored: Option<&'static Stored>,
}

/// Each `Variable` that a walk has met, by its address, paired with its twin in another module.
type Met = RefCell<BTreeMap<usize, Box<dyn Any>>>;

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Index(usize),
    Key(&'a dyn Display),
}

impl Path<'_> {
    /// The path of the whole structure, which prints as nothing.
    pub const ROOT: Path<'static> = Path {
        parent: None,
        step: Step::Field(""),
        met: None,
        is_repeat: false,
        role: Role::Trained,
        layout: Layout::Unstated,
        stored: None,
    };

    /// The path of a field of this part. An empty name adds nothing to the printed path.
    #[must_use]
    #[inline]
    pub fn field<'b>(&'b self, name: &'b str) -> Path<'b> {
        Path { parent: Some(self), step: Step::Field(name), ..*self }
    }

    /// The path of an item of this tuple or list.
    #[must_use]
    #[inline]
    pub fn index(&self, index: usize) -> Path<'_> {
        Path { parent: Some(self), step: Step::Index(index), ..*self }
    }

    /// The path of an entry of this map.
    #[must_use]
    #[inline]
    pub fn key<'b>(&'b self, key: &'b dyn Display) -> Path<'b> {
        Path { parent: Some(self), step: Step::Key(key), ..*self }
    }

    /// Calls `walk` with this path, under which a `Variable` is known when it is met again. Every
    /// container walks its parts inside this, since any of them may be the outermost.
    #[doc(hidden)]
    #[inline]
    pub fn walking<R>(&self, walk: impl FnOnce(&Path<'_>) -> R) -> R {
        let met = Met::default();
        walk(&Path { met: self.met.or(Some(&met)), ..*self })
    }

    /// What training does to the tensors here.
    #[must_use]
    #[inline]
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether a float here is a parameter, and is met for the first time.
    #[inline]
    pub(crate) fn is_trained(&self) -> bool {
        self.role == Role::Trained && !self.is_repeat
    }

    #[inline]
    pub(super) fn frozen_if(&self, is_frozen: bool) -> Self {
        Self { role: if is_frozen { Role::Frozen } else { self.role }, ..*self }
    }

    #[inline]
    pub(super) fn in_state(&self) -> Self {
        Self { role: if self.role == Role::Frozen { Role::Frozen } else { Role::State }, ..*self }
    }

    #[doc(hidden)]
    #[inline]
    pub fn in_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// This path to a layer's field, which PyTorch stores in another way.
    #[doc(hidden)]
    #[inline]
    pub fn stored_as(self, stored: &'static Stored) -> Self {
        let step =
            if self.layout == Layout::PyTorch { Step::Field(stored.name) } else { self.step };
        Self { step, stored: Some(stored), ..self }
    }

    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    /// How PyTorch stores the tensor here, whether or not the file is in its layout.
    #[cfg(any(feature = "npz", feature = "safetensors"))]
    #[inline]
    pub(crate) fn stored(&self) -> Option<&'static Stored> {
        self.stored
    }

    /// Notes that the walk has met `variable`, along with `twin`.
    pub(super) fn meet<T: Element, S: Shape>(
        &self,
        variable: &Variable<T, S>,
        twin: &Variable<T, S>,
    ) {
        if let Some(met) = self.met {
            met.borrow_mut().insert(variable.address(), Box::new([variable.clone(), twin.clone()]));
        }
    }

    /// The twin of `variable`, if the walk has met it before.
    pub(super) fn twin<T: Element, S: Shape>(
        &self,
        variable: &Variable<T, S>,
    ) -> Option<Variable<T, S>> {
        let met = self.met?.borrow();
        let [_, twin]: &[Variable<T, S>; 2] = met.get(&variable.address())?.downcast_ref()?;
        Some(twin.clone())
    }

    #[inline]
    pub(super) fn repeated(&self) -> Self {
        Self { is_repeat: true, ..*self }
    }

    /// Whether this leads to a `Variable` that came at an earlier path too, so that what a visitor
    /// makes of it here is dropped.
    #[inline]
    pub(crate) fn is_repeat(&self) -> bool {
        self.is_repeat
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
