//! The node that reads a slice of an operand.

use super::anchor::UnfusedAnchor;
use super::cursor::Cursor;
use super::input::{Input, retyped};
use super::operand::{Held, Holder};
use super::program::{Binding, Each, Node, Span};
use super::survey::{MAX_RANK, Survey};
use crate::element::Primitive;
use crate::kernels::Strided;
use crate::primitives::slice_item::{Selection, SliceItem};
#[cfg(feature = "alloc")]
use crate::primitives::{
    Value, group::Slot, primitive::Rearrange, primitive::Slice, primitive::fused::Pending,
};
use crate::shape::{DimInfo, SliceItems};

/// `whole.slice(entries)`
pub struct PartOf<A, I>(pub A, pub I);

impl<H: Holder, I: SliceItems> PartOf<Held<H>, I> {
    #[inline(always)]
    pub fn node(&self) -> Part<'_, H::Element> {
        let (items, symbols) = self.1.symbolic_items();
        // A trace follows a length that it leaves open.
        let items = (!symbols.iter().any(|symbol| symbol.is_live())).then_some(items);
        Part { input: Input::new::<H::Shape>(self.0.0.tensor().parts()), items }
    }
}

impl<A, I> UnfusedAnchor for PartOf<A, I> {}

/// It is laid out when it is surveyed, so that a group which the compiler inlines never does that.
pub struct Part<'a, T> {
    input: Input<'a, T>,
    items: Option<&'a [SliceItem]>,
}

/// A slice's sizes, and its strides as broadcast and aligned at the end.
struct Layout {
    offset: usize,
    rank: usize,
    sizes: [usize; MAX_RANK],
    spread: [isize; MAX_RANK],
    /// Whether an axis may have a named dim, which is never stretched.
    may_be_named: bool,
}

/// `None` if the user's code would panic, or the rank is too high.
#[inline(never)]
fn lay_out(x: Strided<'_, ()>, dims: Option<&[DimInfo]>, items: &[SliceItem]) -> Option<Layout> {
    let selection = Selection::new("slice", items, x.sizes).ok()?;
    let (rank, mut sizes, mut strides) = (selection.rank, [1; MAX_RANK], [0; MAX_RANK]);
    let offset =
        selection.lay_out((x.offset, x.strides), sizes.get_mut(..rank)?, &mut strides).ok()?;
    let mut spread = [0; MAX_RANK];
    Strided { sizes: &sizes[..rank], strides: &strides[..rank], ..x }.spread_strides(&mut spread);
    let may_be_named = dims.unwrap_or_default().iter().any(|dim| dim.name.is_some())
        || items.iter().any(|item| matches!(item, SliceItem::First(_)));
    Some(Layout { offset, rank, sizes, spread, may_be_named })
}

impl<Env, T: Primitive> Node<Env> for Part<'_, T> {
    type Value = Each<T>;
    type State<'s>
        = Cursor<'s, T>
    where
        Self: 's;
    type Window<'w> = &'w [T];
    #[cfg(feature = "alloc")]
    const SLOT: Slot = Slot::operand::<T>();
    const IS_READ: bool = true;

    #[inline(always)]
    fn run<'w, U: Primitive>(window: &Self::Window<'w>) -> &'w [U] {
        retyped(window)
    }

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        const NAMED: [DimInfo; MAX_RANK] = [DimInfo { size: None, name: Some("") }; MAX_RANK];
        let (input, Strided { offset, sizes, strides, .. }) =
            (&self.input, self.input.parts.elements);
        #[cfg(feature = "alloc")]
        {
            survey.tracked |= input.parts.trail.is_some();
        }
        let whole = Strided { data: &[], offset, sizes, strides };
        let layout = self.items.and_then(|items| lay_out(whole, input.dims, items));
        survey.require(layout.is_some());
        let (mut sizes, mut dims) = (&[][..], None);
        if let Some(layout) = &layout {
            (self.input.offset, self.input.spread) = (layout.offset, layout.spread);
            (sizes, dims) =
                (&layout.sizes[..layout.rank], layout.may_be_named.then_some(&NAMED[..]));
        }
        survey.operand(sizes, dims);
    }

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, binding: &mut Binding<'_, O>) {
        self.input.admit(binding, false);
        self.input.offer(binding);
    }

    #[inline(always)]
    fn state<'s>(&'s self, sizes: &'s [usize]) -> Cursor<'s, T> {
        Node::<Env>::state(&self.input, sizes)
    }

    #[inline(always)]
    fn window<'w, O: Primitive>(cursor: &'w mut Cursor<'_, T>, span: Span<'w, O>) -> &'w [T] {
        &cursor.read(span.start, span.len)[..span.len]
    }

    #[inline(always)]
    fn eval<const FMA: bool>(window: &&[T], i: usize, _: &Env) -> Each<T> {
        Each(window[i])
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trail(&self) -> Option<&Value> {
        self.input.parts.trail
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, _: Option<&Value>) {
        pending.push(recorded(self.input.value(), self.items.unwrap_or_default()));
    }
}

/// A slice that has been laid out, as an ordinary call.
#[cfg(feature = "alloc")]
#[inline(never)]
fn recorded(whole: Value, items: &[SliceItem]) -> Value {
    use crate::error::or_panic;

    let items = or_panic(Selection::new("slice", items, whole.sizes())).spelled_out().collect();
    or_panic(Slice::Items(items).call().apply(&mut [whole]))
}
