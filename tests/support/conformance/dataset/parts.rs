//! An element of any structure as one Rust type that the library can slice, batch and window: for each
//! dtype, a map from a tensor's position in the element to the tensor.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tensor_core::data::Pad;
use tensor_core::prelude::*;
use tensor_core::structure::Nest;
use tensor_core::{ByteString, DType};

use super::{Item, Pipeline};
use crate::conformance::value::{Dense, Dynamic, Recorded};

type Column<X> = BTreeMap<usize, X>;

/// A part of an element, as the library gives it.
pub(super) trait Part {
    fn into_item(self) -> Item;
}

impl<T: Recorded> Part for Dynamic<T> {
    fn into_item(self) -> Item {
        Item::Tensor(self.into())
    }
}

impl<T: Recorded> Part for Dataset<Dynamic<T>> {
    fn into_item(self) -> Item {
        Item::Dataset(self.map(Part::into_item))
    }
}

/// The parts of an element, by dtype.
pub(super) trait Columns: Send + 'static {
    fn into_items(self) -> Column<Item>;
}

macro_rules! columns {
    ($($element:ident $part:ident $at:tt),*) => {
        pub(super) type Parts = ($(Column<Dynamic<$element>>,)*);

        impl<$($part: Part + Send + 'static),*> Columns for ($(Column<$part>,)*) {
            fn into_items(self) -> Column<Item> {
                let mut items = Column::new();
                $(items.extend(self.$at.into_iter().map(|(at, part)| (at, part.into_item())));)*
                items
            }
        }

        /// Panics, which fails the case, if a dtype is not among these.
        pub(super) fn split(item: Item) -> Parts {
            let tensors = tensors_of(item);
            let parts = ($(column::<$element>(&tensors),)*);
            assert_eq!(0 $(+ parts.$at.len())*, tensors.len(), "the runner lacks a dtype");
            parts
        }

        /// A dtype that cannot hold `value` pads with zero, so a case that uses it fails.
        pub(super) fn padding(value: &Json) -> ($(Pad<$element>,)*) {
            ($(Pad::with($element::read(value).unwrap_or_default()),)*)
        }

        pub(super) fn padding_to(value: &Json, sizes: &[usize]) -> ($(Pad<$element, AnyShape>,)*) {
            let padding = padding(value);
            ($(padding.$at.to(sizes),)*)
        }
    };
}

columns!(i32 A 0, i64 B 1, f32 C 2, f64 D 3, bool E 4, ByteString F 5);

fn column<T: Element>(tensors: &[Dense]) -> Column<Dynamic<T>> {
    tensors.iter().enumerate().filter_map(|(at, tensor)| Some((at, tensor.typed()?))).collect()
}

fn tensors_of(item: Item) -> Vec<Dense> {
    match item {
        Item::Tensor(tensor) => vec![tensor],
        Item::Tuple(parts) => parts.into_iter().flat_map(tensors_of).collect(),
        Item::Dataset(_) => panic!("the runner cannot take a window apart"),
    }
}

/// A dataset of parts, as one of elements with this layout.
pub(super) fn joined(parts: Dataset<impl Columns>, layout: Nest<DType>) -> Pipeline {
    fn join(layout: &Nest<DType>, parts: &mut dyn Iterator<Item = Item>) -> Item {
        match layout {
            Nest::Tuple(inner) => Item::Tuple(inner.iter().map(|it| join(it, parts)).collect()),
            _ => parts.next().expect("a part is missing"),
        }
    }
    let own = layout.clone();
    let items = parts.map(move |parts| join(&own, &mut parts.into_items().into_values()));
    Pipeline { items, layout }
}
