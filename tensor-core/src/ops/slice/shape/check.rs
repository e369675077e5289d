//! The const assertion for slices whose sizes traits cannot see.

use super::entry::{Link, Written};
use super::{SliceItem, SliceItems};
use crate::shape::message::{Asserted, Message};
use crate::shape::sizes::may_match;
use crate::shape::{DimInfo, Shape};

type Dims<'a> = Option<&'a [DimInfo]>;

/// A slice with more axes than this is checked only when it runs.
const ROOM: usize = 16;

/// Stops the build if no tensor of shape `S` can be sliced by `I` to give shape `R`.
#[track_caller]
pub(crate) const fn assert_slices<S: Shape, I: SliceItems, R: Shape>() -> Asserted<I> {
    if let Some(links) = I::WRITTEN {
        assert_links(links, S::DIMS, R::DIMS);
    }
    Asserted::HOLDS
}

#[track_caller]
#[inline]
const fn assert_links(mut links: Option<&Link>, from: Dims<'_>, to: Dims<'_>) {
    let Some(mut left) = from else { return };
    let message = Message::new("cannot slice shape ").shape(from);
    // The result's dims: those before a `...` fill this from the front, and those after it from the back.
    let (mut dims, mut front, mut back) = ([DimInfo { size: None, name: None }; ROOM], 0, ROOM);
    let mut backwards = false;
    while let Some(&Link(written, rest)) = links {
        links = rest;
        let size = match written {
            Written::Known(SliceItem::Ellipsis) => {
                backwards = true;
                continue;
            }
            Written::Known(SliceItem::NewAxis) => Some(1),
            _ => {
                let Some(dim) = take(&mut left, backwards) else {
                    message.text(": too many indices").fail()
                };
                match (written, dim.size) {
                    (Written::Known(item), Some(size)) => match item.run(size) {
                        Some(run) => Some(run.len),
                        None => refuse(message, item, size),
                    },
                    _ => None,
                }
            }
        };
        if matches!(written, Written::SomeIndex | Written::Known(SliceItem::Index(_))) {
            continue;
        }
        if back - front <= left.len() {
            return;
        }
        if backwards {
            back -= 1;
            dims[back].size = size;
        } else {
            dims[front].size = size;
            front += 1;
        }
    }
    while let Some(dim) = take(&mut left, false) {
        (dims[front], front) = (dim, front + 1);
    }
    while back < ROOM {
        (dims[front], front, back) = (dims[back], front + 1, back + 1);
    }
    let found = Some(dims.split_at(front).0);
    if !may_match(found, to) {
        message.text(": this slice has shape ").shape(found).text(", not ").shape(to).fail();
    }
}

#[inline]
const fn take(dims: &mut &[DimInfo], last: bool) -> Option<DimInfo> {
    let Some((dim, rest)) = (if last { dims.split_last() } else { dims.split_first() }) else {
        return None;
    };
    *dims = rest;
    Some(*dim)
}

#[track_caller]
#[inline]
const fn refuse(message: Message, item: SliceItem, size: usize) -> ! {
    let message = match item {
        SliceItem::Index(index) => message.text(": index ").number(index as i128),
        SliceItem::First(len) => message.text(": a length of ").number(len as i128),
        _ => message.text(": the step is 0").fail(),
    };
    message.text(" is out of range for an axis of size ").number(size as i128).fail()
}
