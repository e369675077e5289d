//! A structure as a value.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::ops::Index;

/// The layout of a structure, with an `X` in the place of each tensor. It is what
/// [`to_shape`](super::to_shape) and [`element_spec`](crate::Dataset::element_spec) give.
///
/// Index it by position or by name. It prints much as the structure is written.
///
/// ```
/// use tensor_core::{prelude::*, to_shape};
///
/// let shapes = to_shape(&(tensor![1, 2, 3], vec![Some(1.0), None]));
/// assert_eq!(shapes.to_string(), "((3,), [(), None])");
/// assert_eq!(shapes[0].leaf().unwrap().sizes(), Some(&[Some(3)][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Nest<X> {
    /// A tensor or a plain value.
    Leaf(X),
    /// A tuple.
    Tuple(Vec<Self>),
    /// An array, a slice or a `Vec`.
    List(Vec<Self>),
    /// A set, in which equal parts appear once.
    Set(Vec<Self>),
    /// A map, in the order of its keys.
    Map(Vec<(String, Self)>),
    /// A map known only by its type, which gives its values' layout and not its keys.
    AnyKeys(Box<Self>),
    /// A derived struct: its name and its fields.
    Struct(&'static str, Vec<(String, Self)>),
    /// An `Option` that is `None`.
    Absent,
    /// A dataset of elements with this layout.
    Dataset(Box<Self>),
}

impl<X> Nest<X> {
    /// The value, if this is a leaf.
    #[must_use]
    pub fn leaf(&self) -> Option<&X> {
        if let Self::Leaf(value) = self { Some(value) } else { None }
    }

    /// The part at a position of a tuple, list or set.
    #[must_use]
    pub fn item(&self, position: usize) -> Option<&Self> {
        match self {
            Self::Tuple(items) | Self::List(items) | Self::Set(items) => items.get(position),
            _ => None,
        }
    }

    /// The part under a name in a map or struct.
    #[must_use]
    pub fn field(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Map(entries) | Self::Struct(_, entries) => {
                entries.iter().find(|(key, _)| key == name).map(|(_, part)| part)
            }
            Self::AnyKeys(values) => Some(values),
            _ => None,
        }
    }

    /// The same layout with `f` of each leaf.
    #[must_use]
    pub fn map<Y: PartialEq>(&self, mut f: impl FnMut(&X) -> Y) -> Nest<Y> {
        self.map_leaves(&mut f)
    }

    fn map_leaves<Y: PartialEq>(&self, f: &mut dyn FnMut(&X) -> Y) -> Nest<Y> {
        let mut part = |part: &Self| part.map_leaves(f);
        let mut entries = |entries: &[(String, Self)]| {
            entries.iter().map(|(key, value)| (key.clone(), part(value))).collect()
        };
        match self {
            Self::Leaf(value) => Nest::Leaf(f(value)),
            Self::Tuple(items) => Nest::Tuple(items.iter().map(part).collect()),
            Self::List(items) => Nest::List(items.iter().map(part).collect()),
            Self::Set(items) => Nest::set(items.iter().map(part)),
            Self::Map(own) => Nest::Map(entries(own)),
            Self::AnyKeys(values) => Nest::AnyKeys(part(values).into()),
            Self::Struct(name, own) => Nest::Struct(name, entries(own)),
            Self::Absent => Nest::Absent,
            Self::Dataset(element) => Nest::Dataset(part(element).into()),
        }
    }

    pub(super) fn set(items: impl Iterator<Item = Self>) -> Self
    where
        X: PartialEq,
    {
        let mut distinct = Vec::new();
        for item in items {
            if !distinct.contains(&item) {
                distinct.push(item);
            }
        }
        Self::Set(distinct)
    }
}

/// Panics where [`item`](Nest::item) gives `None`.
impl<X> Index<usize> for Nest<X> {
    type Output = Self;

    #[track_caller]
    fn index(&self, position: usize) -> &Self {
        let Some(item) = self.item(position) else { panic!("there is no item {position}") };
        item
    }
}

/// Panics where [`field`](Nest::field) gives `None`.
impl<X> Index<&str> for Nest<X> {
    type Output = Self;

    #[track_caller]
    fn index(&self, name: &str) -> &Self {
        let Some(field) = self.field(name) else { panic!("there is no field `{name}`") };
        field
    }
}

impl<X: Display> Display for Nest<X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn named(entry: &(String, impl Display)) -> impl Display {
            fmt::from_fn(move |f| write!(f, "{}: {}", entry.0, entry.1))
        }
        match self {
            Self::Leaf(value) => value.fmt(f),
            Self::Tuple(items) => write_tuple(f, items.iter()),
            Self::List(items) => write_list(f, "[", items, "]"),
            Self::Set(items) => write_list(f, "{", items, "}"),
            Self::Map(entries) => write_list(f, "{", entries.iter().map(named), "}"),
            Self::AnyKeys(values) => write!(f, "{{..: {values}}}"),
            Self::Struct(name, fields) => {
                f.write_str(name)?;
                write_list(f, " { ", fields.iter().map(named), " }")
            }
            Self::Absent => f.write_str("None"),
            Self::Dataset(element) => write!(f, "Dataset<{element}>"),
        }
    }
}

pub(super) fn write_tuple(
    f: &mut fmt::Formatter<'_>,
    items: impl ExactSizeIterator<Item: Display>,
) -> fmt::Result {
    let close = if items.len() == 1 { ",)" } else { ")" };
    write_list(f, "(", items, close)
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (position, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if position == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}
