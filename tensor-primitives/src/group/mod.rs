//! A group of `#[function]` as data, so that its derivative is compiled once and not for each group.
//!
//! Under a gradient the group's own kernel computes the result, and the trail keeps only that and the
//! operands. The derivative computes again, block by block, the values in between that it needs.

pub(crate) mod blocks;
mod register;

use smallvec::SmallVec;

use crate::kernels::element::{DType, Element, Primitive};
use crate::kernels::functions::{BinaryFn, BinaryOp, UnaryFn, UnaryOp};
use crate::kernels::reduce::{ReduceOp, Reducer, reduce};
use crate::kernels::{Isa, Strided, map};
use crate::primitive::{Binary, Op, Reduce, Select, Unary, binary, unary};
use crate::{Call, Evaluator, Operand, Value, call};
use register::{Block, Register};

/// The slots of a group up to one, as a list that a constant can build.
pub struct Plan {
    pub before: Option<&'static Plan>,
    pub slot: Slot,
}

/// How one value of a group is computed.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(crate) kind: Kind,
    pub(crate) dtype: DType,
    /// In a [`Plan`], how far before the slot just before this one each is. Otherwise their indices.
    arguments: [u8; 3],
    loops: &'static Loops,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Operand,
    /// Its argument under another number.
    Again,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Select,
    /// Over the last axis, and whether that is kept.
    Reduce(ReduceOp, bool),
}

/// What a slot has of generic code. The same operation outside a group uses the same kernels.
struct Loops {
    /// Computes the whole value.
    evaluator: Evaluator,
    /// Computes so many elements from blocks of the arguments.
    block: fn(&mut Register, &[Block<'_>; 3], usize),
    /// Copies so many elements of the slot's own type, from an index on.
    gather: fn(&mut Register, &Operand<'_>, usize, usize),
}

impl Loops {
    const fn whole<T: Primitive>(evaluator: Evaluator) -> Self {
        Self { evaluator, block: never, gather: Register::gather::<T> }
    }
}

fn never(_: &mut Register, _: &[Block<'_>; 3], _: usize) {
    unreachable!("operands and plain numbers are kept whole")
}

impl Slot {
    const fn new(kind: Kind, dtype: DType, loops: &'static Loops) -> Self {
        Self { kind, dtype, arguments: [0; 3], loops }
    }

    /// With the arguments that lie so far `back`.
    pub const fn of(mut self, back: &[usize]) -> Self {
        let mut at = 0;
        while at < back.len() {
            self.arguments[at] = back[at] as u8;
            at += 1;
        }
        self
    }

    pub const fn operand<T: Primitive>() -> Self {
        Self::new(Kind::Operand, T::DTYPE, const { &Loops::whole::<T>(call::refuse) })
    }

    pub const fn again<T: Primitive>() -> Self {
        Self { kind: Kind::Again, ..Self::operand::<T>() }
    }

    /// `F` of a tensor.
    pub const fn unary<T: Primitive, F: UnaryFn<T, Out: Primitive>>() -> Self {
        let loops = const {
            &Loops {
                block: |to, [x, ..], len| {
                    to.fill(len, &mut |out| map::unary::<T, F>(Isa::best(), out, x.strided()))
                },
                ..Loops::whole::<F::Out>(call::evaluate::<(T, F), Unary>)
            }
        };
        Self::new(Kind::Unary(F::OP), F::Out::DTYPE, loops)
    }

    /// `F` of two operands, of which one or both are tensors.
    pub const fn binary<T: Primitive, F: BinaryFn<T, Out: Primitive>>() -> Self {
        let loops = const {
            &Loops {
                block: |to, [a, b, _], len| {
                    to.fill(len, &mut |out| {
                        map::binary::<T, F>(Isa::best(), out, a.strided(), b.strided())
                    })
                },
                ..Loops::whole::<F::Out>(call::evaluate::<(T, F), Binary>)
            }
        };
        Self::new(Kind::Binary(F::OP), F::Out::DTYPE, loops)
    }

    /// `F` of a plain number.
    pub const fn scalar_unary<T: Primitive, F: UnaryFn<T, Out: Primitive>>() -> Self {
        let loops = const { &Loops::whole::<F::Out>(unary::one_by_one::<T, F>) };
        Self::new(Kind::Unary(F::OP), F::Out::DTYPE, loops)
    }

    /// `F` of two plain numbers.
    pub const fn scalar_binary<T: Primitive, F: BinaryFn<T, Out: Primitive>>() -> Self {
        let loops = const { &Loops::whole::<F::Out>(binary::one_by_one::<T, F>) };
        Self::new(Kind::Binary(F::OP), F::Out::DTYPE, loops)
    }

    pub const fn select<T: Primitive>() -> Self {
        let loops = const {
            &Loops {
                block: |to, [mask, a, b], len| {
                    to.fill(len, &mut |out| {
                        map::select::<T>(Isa::best(), out, mask.strided(), a.strided(), b.strided())
                    })
                },
                ..Loops::whole::<T>(call::evaluate::<T, Select>)
            }
        };
        Self::new(Kind::Select, T::DTYPE, loops)
    }

    pub const fn reduce<T: Primitive, R: Reducer<T>>(keep: bool) -> Self {
        let loops = const {
            &Loops {
                block: |to, [x, ..], rows| reduce_rows::<T, R>(to, x.typed(), rows),
                ..Loops::whole::<T>(call::evaluate::<(T, R), Reduce>)
            }
        };
        Self::new(Kind::Reduce(R::OP, keep), T::DTYPE, loops)
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = usize> + use<> {
        let count = match self.kind {
            Kind::Operand => 0,
            Kind::Again | Kind::Unary(_) | Kind::Reduce(..) => 1,
            Kind::Binary(_) => 2,
            Kind::Select => 3,
        };
        self.arguments.into_iter().take(count).map(usize::from)
    }

    /// Its whole value, as an ordinary call on those of earlier slots.
    pub(crate) fn apply(&self, values: &[Option<Value>]) -> crate::error::Result<Value> {
        let known = |at: usize| values[at].clone().expect("an argument comes before its use");
        let mut x: SmallVec<[Value; 3]> = self.arguments().map(known).collect();
        let op: Op = match self.kind {
            Kind::Unary(op) => Unary(op).into(),
            Kind::Binary(op) => Binary(op).into(),
            Kind::Select => Select.into(),
            Kind::Reduce(op, keep) => {
                let rank = x[0].sizes().len();
                Reduce { op, axes: (1..=rank).map(|axis| axis == rank).collect(), keep }.into()
            }
            Kind::Operand | Kind::Again => unreachable!("it is not computed"),
        };
        Call { op, evaluator: self.loops.evaluator }.apply(&mut x)
    }
}

fn reduce_rows<T: Primitive, R: Reducer<T>>(to: &mut Register, data: &[T], rows: usize) {
    let len = data.len() / rows;
    let x = Strided { data, offset: 0, sizes: &[rows, len], strides: &[len as isize, 1] };
    to.fill(rows, &mut |out| reduce::<T, R>(Isa::best(), out, x, &[false, true]));
}

pub(crate) type Slots = SmallVec<[Slot; 16]>;

impl Plan {
    /// Whether a gradient meets only real floats and masks in it, once its operands are those.
    pub const fn is_real(&self) -> bool {
        let Slot { kind, dtype, .. } = self.slot;
        let leaves_floats = matches!(kind, Kind::Unary(UnaryOp::Cast)) && dtype.is_integer();
        let before = if let Some(before) = self.before { before.is_real() } else { true };
        before && !leaves_floats && !dtype.is_complex()
    }

    /// The slots in order, with the indices of their arguments. None is [`Kind::Again`].
    pub(crate) fn slots(&self) -> Slots {
        /// Returns the number of slots so far, those that were left out included.
        fn add(plan: &Plan, slots: &mut Slots, indices: &mut [u8; u32::BITS as usize]) -> usize {
            let count = plan.before.map_or(0, |before| add(before, slots, indices));
            let mut slot = plan.slot;
            for (at, back) in plan.slot.arguments().enumerate() {
                slot.arguments[at] = indices[count - 1 - back];
            }
            indices[count] = slot.arguments[0];
            if slot.kind != Kind::Again {
                indices[count] = slots.len() as u8;
                slots.push(slot);
            }
            count + 1
        }
        let mut slots = Slots::new();
        add(self, &mut slots, &mut [0; _]);
        slots
    }
}

/// A bit for each axis, counted from the last, whose size is not 1.
pub(crate) fn long_axes(sizes: &[usize]) -> u8 {
    sizes.iter().fold(0, |axes, &size| axes << 1 | u8::from(size != 1))
}
