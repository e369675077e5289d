//! A part of a tensor, uncopied.

use alloc::borrow::Cow;
use alloc::string::ToString;

use super::*;
use crate::slice_item::{Selection, SliceItem};
use crate::value::operands;

/// Each form says how the part follows the operand's sizes, so that a graph holds at other sizes, or
/// fails as the function would.
#[derive(Clone)]
pub enum Slice {
    /// One entry for each axis of the operand, and one for each new axis.
    Items(Vec<SliceItem>),
    /// One flag for each axis, which is set for those that run backwards.
    Reversed(AxisVec<bool>),
    /// One of the `count` entries of an axis, without that axis.
    Entry { axis: usize, index: usize, count: usize },
    /// One of `count` equal parts of an axis.
    Share { axis: usize, index: usize, count: usize },
    /// A run of an axis whose size is `least`, or more unless that is `exact`.
    Run { axis: usize, start: Edge, stop: Edge, least: usize, exact: bool },
    /// The first so many entries of the first axes, and all of one whose size is inferred.
    Prefix(Vec<Size>),
    /// What follows as many entries of an axis as the second operand has there.
    After { axis: usize },
}

/// A place along an axis, by its distance from one end.
#[derive(Clone, Copy)]
pub enum Edge {
    Front(usize),
    Back(usize),
}

/// Where the elements of a slice lie.
pub struct Layout {
    pub offset: usize,
    pub sizes: Sizes,
    pub strides: AxisVec<isize>,
}

impl Primitive for Slice {
    fn name(&self) -> &'static str {
        match self {
            Self::Items(_) => "slice",
            Self::Reversed(_) => "reverse",
            Self::Entry { .. } => "unstack",
            Self::Share { .. } | Self::Run { .. } | Self::After { .. } => "split",
            Self::Prefix(_) => "narrow",
        }
    }

    #[inline]
    fn arguments(&self) -> String {
        let edge = |edge| match edge {
            Edge::Front(distance) => distance.to_string(),
            Edge::Back(distance) => format!("end-{distance}"),
        };
        match *self {
            Self::Items(ref items) => listed(&items.iter().map(written).collect::<Vec<_>>()),
            Self::Reversed(ref axes) => format!("axes={:?}", flagged(axes)),
            Self::Entry { axis, index, .. } => format!("axis={axis}, index={index}"),
            Self::Share { axis, index, count } => format!("axis={axis}, part {index} of {count}"),
            Self::Run { axis, start, stop, .. } => format!("axis={axis}, {}:{}", edge(start), edge(stop)),
            Self::Prefix(ref sizes) => listed(sizes),
            Self::After { axis } => format!("axis={axis}, $1.{axis}:"),
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let sum = match self {
            _ if !step.wants(0) => return Ok(()),
            Self::Reversed(_) => g.apply(self.clone(), []),
            _ => step.take(0).add_to(self.clone(), &step.inputs()[1..], g),
        };
        step.give(0, sum)
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

/// An entry as Python writes it.
#[inline]
fn written(item: &SliceItem) -> String {
    let bound = |bound: Option<isize>| bound.map(|bound| bound.to_string()).unwrap_or_default();
    match *item {
        SliceItem::Index(index) => index.to_string(),
        SliceItem::Range { start, stop, step: 1 } => format!("{}:{}", bound(start), bound(stop)),
        SliceItem::Range { start, stop, step } => format!("{}:{}:{step}", bound(start), bound(stop)),
        SliceItem::First(len) => format!(":{len}"),
        SliceItem::NewAxis => "None".into(),
        SliceItem::Ellipsis => "...".into(),
    }
}

impl Slice {
    fn items(&self, x: &[Operand<'_>]) -> Result<Cow<'_, [SliceItem]>> {
        let sizes = x[0].sizes;
        let run = |start: usize, stop: usize| SliceItem::between(Some(start as isize), Some(stop as isize));
        let (axis, item) = match *self {
            Self::Items(ref items) => return Ok(items.into()),
            Self::Reversed(ref axes) => {
                let item = |&flag| SliceItem::Range { start: None, stop: None, step: if flag { -1 } else { 1 } };
                return Ok(axes.iter().map(item).collect());
            }
            Self::Prefix(ref own) => {
                return Ok(own.iter().map(|size| size.given(x).map_or(SliceItem::ALL, SliceItem::First)).collect());
            }
            Self::Entry { axis, index, count } => {
                (axis, (sizes[axis] == count).then_some(SliceItem::Index(index as isize)))
            }
            Self::Share { axis, index, count } => {
                let len = sizes[axis] / count;
                (axis, (len * count == sizes[axis]).then(|| run(index * len, (index + 1) * len)))
            }
            Self::Run { axis, start, stop, least, exact } => {
                let at = |edge| match edge {
                    Edge::Front(distance) => distance,
                    Edge::Back(distance) => sizes[axis] - distance,
                };
                (axis, (sizes[axis] == least || sizes[axis] > least && !exact).then(|| run(at(start), at(stop))))
            }
            Self::After { axis } => (axis, Some(run(x[1].sizes[axis], sizes[axis]))),
        };
        item.map(|item| item.along(axis, axis + 1).into()).ok_or_else(|| {
            let template = "axis {} of shape [] does not have the size that its parts need";
            Error::new(ErrorKind::Shape, self.name(), template).number(axis).shape(sizes)
        })
    }

    /// The slice of a first operand that lies at `offset` with these `strides`.
    pub(super) fn layout(&self, x: &[Operand<'_>], offset: usize, strides: &[isize]) -> Result<Layout> {
        let items = self.items(x)?;
        let selection = Selection::new(self.name(), &items, x[0].sizes)?;
        let mut part = Layout { offset, sizes: Sizes::filled(0, selection.rank), strides: AxisVec::filled(0, selection.rank) };
        part.offset = selection.lay_out((offset, strides), &mut part.sizes, &mut part.strides)?;
        Ok(part)
    }
}

impl Rearrange for Slice {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        let all = operands(x);
        let part = self.layout(&all, all[0].offset, all[0].strides)?;
        Ok(x[0].viewed(part.offset, &part.sizes, &part.strides))
    }
}

#[test]
fn each_form_picks_its_part_or_refuses_the_size() {
    use crate::testing::*;
    let (x, model) = (array(&[4], [1.0, 2.0, 3.0, 4.0]), array(&[3], [0u8; 3]));
    let middle = |least, exact| Slice::Run { axis: 0, start: Edge::Front(1), stop: Edge::Back(1), least, exact };
    for (slice, want) in [
        (Slice::Reversed(only(0, 1)), &[4.0, 3.0, 2.0, 1.0][..]),
        (Slice::Entry { axis: 0, index: 2, count: 4 }, &[3.0]),
        (Slice::Share { axis: 0, index: 1, count: 2 }, &[3.0, 4.0]),
        (middle(2, false), &[2.0, 3.0]),
        (Slice::Prefix(alloc::vec![Size::Of { operand: 1, axis: 0 }]), &[1.0, 2.0, 3.0]),
        (Slice::After { axis: 0 }, &[4.0]),
    ] {
        assert_eq!(run::<f64>(slice.clone().call(), &[&x, &model]), want);
        check_derivatives(slice.call(), &[&x, &model]);
    }
    for slice in [middle(3, true), middle(5, false), Slice::Share { axis: 0, index: 0, count: 3 }] {
        assert!(slice.call().apply(&mut [x.clone()]).is_err());
    }
}
