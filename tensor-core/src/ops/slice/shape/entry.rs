//! The entries of `s![]` as types. The macro names these, and nothing else does.

use super::SliceItem;
use crate::shape::{Dim, DimRepr, IntoDim, Symbol};

/// What an entry's type says, for const assertions.
#[derive(Clone, Copy)]
pub enum Written {
    /// All of it.
    Known(SliceItem),
    /// That it is an index.
    SomeIndex,
    /// That it is a range.
    SomeRange,
}

/// An entry that uses up one axis.
pub trait Entry: Copy {
    /// What the type says.
    const WRITTEN: Written;

    /// The entry as a value.
    #[inline(always)]
    fn item(self) -> SliceItem {
        match Self::WRITTEN {
            Written::Known(item) => item,
            _ => unreachable!("an entry with a run-time part has its own `item`"),
        }
    }

    /// Where the length of a `SliceItem::First` came from.
    #[inline(always)]
    fn symbol(self) -> Symbol {
        Symbol::NONE
    }
}

/// The static number `N`, which is a dim.
#[derive(Clone, Copy)]
pub struct Plus<N>(pub N);

/// The static number `-N`.
#[derive(Clone, Copy)]
pub struct Minus<N>(pub N);

/// A bound that is left out.
#[derive(Clone, Copy)]
pub struct Open;

/// A static number, or none.
pub trait Literal: Copy {
    /// The number.
    const VALUE: Option<isize>;
}

const fn magnitude<N: IntoDim>() -> isize {
    match N::Dim::INFO.size {
        Some(size) if size < isize::MAX as usize => size as isize,
        _ => isize::MAX,
    }
}

impl<N: IntoDim + Copy> Literal for Plus<N> {
    const VALUE: Option<isize> = Some(magnitude::<N>());
}

impl<N: IntoDim + Copy> Literal for Minus<N> {
    const VALUE: Option<isize> = Some(-magnitude::<N>());
}

impl Literal for Open {
    const VALUE: Option<isize> = None;
}

/// A static index.
#[derive(Clone, Copy)]
pub struct Pick<I>(pub I);

impl<I: Literal> Entry for Pick<I> {
    const WRITTEN: Written = Written::Known(SliceItem::Index(I::VALUE.unwrap()));
}

/// A static `start:stop:step`.
#[derive(Clone, Copy)]
pub struct Span<Start, Stop, Step>(pub Start, pub Stop, pub Step);

impl<Start: Literal, Stop: Literal, Step: Literal> Entry for Span<Start, Stop, Step> {
    const WRITTEN: Written = Written::Known(SliceItem::Range {
        start: Start::VALUE,
        stop: Stop::VALUE,
        step: Step::VALUE.unwrap(),
    });
}

/// `:` or `::-1`, which keep any dim.
#[derive(Clone, Copy)]
pub struct Whole<const STEP: isize>;

impl<const STEP: isize> Entry for Whole<STEP> {
    const WRITTEN: Written =
        Written::Known(SliceItem::Range { start: None, stop: None, step: STEP });
}

/// `:len` for a dim value, whose type the axis takes.
#[derive(Clone, Copy)]
pub struct Prefix<D>(D);

impl<D: Dim> Entry for Prefix<D> {
    const WRITTEN: Written = match D::INFO.size {
        Some(len) => Written::Known(SliceItem::First(len)),
        None => Written::SomeRange,
    };

    #[inline(always)]
    fn item(mut self) -> SliceItem {
        self.0.swap_symbol(&mut Symbol::default());
        SliceItem::First(self.0.raw())
    }

    #[inline(always)]
    fn symbol(mut self) -> Symbol {
        let mut symbol = Symbol::NONE;
        self.0.swap_symbol(&mut symbol);
        symbol
    }
}

/// A run-time index.
#[derive(Clone, Copy)]
pub struct SomeIndex(pub isize);

impl Entry for SomeIndex {
    const WRITTEN: Written = Written::SomeIndex;

    #[inline(always)]
    fn item(self) -> SliceItem {
        SliceItem::Index(self.0)
    }
}

/// A `start:stop:step` with a run-time part.
#[derive(Clone, Copy)]
pub struct SomeRange(pub Option<isize>, pub Option<isize>, pub isize);

impl Entry for SomeRange {
    const WRITTEN: Written = Written::SomeRange;

    #[inline(always)]
    fn item(self) -> SliceItem {
        SliceItem::Range { start: self.0, stop: self.1, step: self.2 }
    }
}

/// A run-time number in a slice.
#[diagnostic::on_unimplemented(
    message = "cannot slice with a value of type `{Self}`",
    note = "an index, bound or step is an integer or a dim; `gather` takes a tensor of indices"
)]
pub trait Offset {
    /// The number. One too large to be an `isize` is beyond any axis either way.
    fn offset(self) -> isize;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> Offset for D {
    #[inline(always)]
    fn offset(self) -> isize {
        self.raw().offset()
    }
}

macro_rules! offsets {
    ($($t:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Offset for $t {
            #[inline(always)]
            fn offset(self) -> isize {
                (self as i128).clamp(isize::MIN as i128, isize::MAX as i128) as isize
            }
        }
    )*};
}

offsets!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// `:stop` before it is known whether `stop` is a dim.
///
/// Method lookup tells the two apart, where an associated type would leave the shape open until an
/// unsuffixed integer falls back to `i32`.
pub struct UpTo<V>(pub V);

impl<D: Dim> UpTo<D> {
    /// The entry for a dim.
    #[inline(always)]
    pub fn entry(self) -> Prefix<D> {
        Prefix(self.0)
    }
}

/// What [`UpTo`] falls through to.
pub trait UpToInteger<V> {
    /// The entry for an integer.
    fn entry(self) -> SomeRange
    where
        V: Offset;
}

impl<V> UpToInteger<V> for UpTo<V> {
    #[inline(always)]
    fn entry(self) -> SomeRange
    where
        V: Offset,
    {
        SomeRange(None, Some(self.0.offset()), 1)
    }
}

/// The entry `E` before the list `Rest`. The empty list is `()`.
pub struct Then<E, Rest>(pub E, pub Rest);

/// A new axis before the list `Rest`.
pub struct NewAxis<Rest>(pub Rest);

/// `...`, and the entries after it from the last to the first.
pub struct Ellipsis<Back>(pub Back);

/// A list of entries as a constant.
pub struct Link(pub(super) Written, pub(super) Option<&'static Link>);

impl Link {
    /// Whether an entry of a list that is written so may be a `:len`.
    #[cfg(feature = "std")]
    pub(crate) const fn may_have_prefix(written: Option<Option<&Self>>) -> bool {
        match written {
            Some(Some(Self(Written::SomeRange | Written::Known(SliceItem::First(_)), _))) => true,
            Some(Some(Self(_, rest))) => Self::may_have_prefix(Some(*rest)),
            _ => false,
        }
    }
}

/// A list of entries.
pub trait Entries {
    /// The first link, unless the list is empty.
    const LINKS: Option<&'static Link>;
}

impl Entries for () {
    const LINKS: Option<&'static Link> = None;
}

impl<E: Entry, Rest: Entries> Entries for Then<E, Rest> {
    const LINKS: Option<&'static Link> = Some(&Link(E::WRITTEN, Rest::LINKS));
}

impl<Rest: Entries> Entries for NewAxis<Rest> {
    const LINKS: Option<&'static Link> =
        Some(&Link(Written::Known(SliceItem::NewAxis), Rest::LINKS));
}

impl<Back: Entries> Entries for Ellipsis<Back> {
    const LINKS: Option<&'static Link> =
        Some(&Link(Written::Known(SliceItem::Ellipsis), Back::LINKS));
}
