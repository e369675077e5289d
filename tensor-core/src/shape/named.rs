//! Dims with a name of their own.

use core::hash::{Hash, Hasher};

use super::{Dim, DimInfo, DimRepr, Dyn, StaticDim, Symbol};

/// The tag that [`dim!`](crate::dim!) declares.
pub trait Name: 'static {
    /// `Const<N>` or `Dyn`.
    type Size: Dim;
    /// The name as written.
    const NAME: &'static str;
}

/// A dim declared with [`dim!`](crate::dim!). It matches only its own name, 1 and `None`, and is
/// never stretched from a size of 1.
pub struct Named<N: Name>(N::Size);

impl<N: Name<Size = Dyn>> Named<N> {
    /// This dim at a run-time size. One of static size is made with `default()`.
    #[must_use]
    #[inline]
    pub const fn new(size: usize) -> Self {
        Self(Dyn::new(size))
    }
}

impl<N: Name> DimRepr for Named<N> {
    type Unnamed = <N::Size as DimRepr>::Unnamed;
    type Array<X: Copy + Send + Sync + 'static> = <N::Size as DimRepr>::Array<X>;
    type Open = <N::Size as DimRepr>::Open;
    const INFO: DimInfo = DimInfo { size: <N::Size>::INFO.size, name: Some(N::NAME) };

    #[inline(always)]
    fn from_raw(size: usize) -> Self {
        Self(<N::Size>::from_raw(size))
    }

    #[inline(always)]
    fn raw(self) -> usize {
        self.0.raw()
    }

    #[inline(always)]
    fn swap_symbol(&mut self, symbol: &mut Symbol) {
        self.0.swap_symbol(symbol);
    }
}

#[diagnostic::do_not_recommend]
impl<N: Name<Size: StaticDim>> StaticDim for Named<N> {}

// By hand, because a derive would ask the same of the tag.
impl<N: Name<Size: StaticDim>> Default for Named<N> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<N: Name> Clone for Named<N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N: Name> Copy for Named<N> {}

impl<N: Name> PartialEq for Named<N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<N: Name> Eq for Named<N> {}

impl<N: Name> Hash for Named<N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
