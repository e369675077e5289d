//! The derivative of a group in one pass over memory.
//!
//! Each block of elements goes forwards through the values that some slope reads, and then backwards,
//! while it stays in cache. The loops and the rules are those of the primitives' own derivatives.

use alloc::vec::Vec;
use core::ops::Range;

use super::register::{Block, Register};
use super::{Kind, Slot, long_axes, reduce_rows};
use crate::backward::Wide;
use crate::error::Result;
use crate::kernels::derivatives::{self, Chain};
use crate::kernels::element::DType;
use crate::kernels::element::math::mul_no_nan;
use crate::kernels::functions::{Add, BinaryOp, UnaryOp};
use crate::kernels::reduce::{ReduceOp, Sum};
use crate::kernels::{AnyBuffer, AxisVec, Isa, Strided, map, parallel};
use crate::sizes::{Sizes, joined};
use crate::{Operand, Value};

/// The elements of a block, unless a reduced row is longer.
const BLOCK: usize = 2048;

/// The blocks that one thread takes at a time, and whose shares of a repeated operand are added one
/// after another.
const PIECE: usize = 32;

/// One group's turn in the walk.
pub(crate) struct Task<'a> {
    pub slots: &'a [Slot],
    /// For each slot that is kept whole, its value and whether that needs a gradient.
    pub leaves: &'a [Option<(&'a Value, bool)>],
    /// A bit for each slot that is computed from those.
    pub inner: u32,
    pub result: &'a Value,
}

/// Shares of slots' gradients, each still to be summed to its slot's sizes.
pub(crate) type Shares = Vec<(usize, Value)>;

/// From the gradient of the result, which it may take over, to the shares. It gives `None` if the
/// gradient passes through another type, or through an operation that has no rule here.
pub(crate) type PullBack = fn(&Task<'_>, &mut Value) -> Option<Result<Shares>>;

pub(crate) fn pull_back<W: Wide>(task: &Task<'_>, g: &mut Value) -> Option<Result<Shares>> {
    /// Compiled in this crate, and not by every program that takes a gradient.
    #[inline(never)]
    fn single(task: &Task<'_>, g: &mut Value, loops: &Loops<f32>) -> Option<Result<Shares>> {
        Some(Pass::new(task, loops)?.run(g))
    }

    if const { matches!(W::DTYPE, DType::F32) } {
        return single(task, g, &Loops::new());
    }
    Some(Pass::new(task, &Loops::<W>::new())?.run(g))
}

/// The vector loops, which a program that takes a gradient compiles in any case.
struct Loops<W> {
    unary: fn(UnaryOp) -> Option<Chain<W>>,
    binary: fn(BinaryOp, bool) -> Option<Chain<W>>,
    add: fn(&mut [W], &[W]),
    sum_rows: fn(&mut Register, &[W], usize),
}

impl<W: Wide> Loops<W> {
    fn new() -> Self {
        Self {
            unary: derivatives::unary,
            binary: derivatives::binary,
            add: |sums, data| {
                let terms = Strided { data, offset: 0, sizes: &[data.len()], strides: &[1] };
                map::binary_in_place::<W, Add>(Isa::best(), sums, terms, true);
            },
            sum_rows: reduce_rows::<W, Sum>,
        }
    }
}

/// The places that a value has elements for: all of the group's, or one for each row.
struct Domain {
    sizes: Sizes,
    len: usize,
    block: usize,
}

/// A whole tensor, as broadcast to a domain.
struct Source<'a> {
    x: Operand<'a>,
    strides: AxisVec<isize>,
    is_contiguous: bool,
    /// The axes at the front along which it repeats, if every block of it is the same.
    repeats: Option<usize>,
}

impl<'a> Source<'a> {
    fn new(x: Operand<'a>, domain: &Domain) -> Self {
        let strides = x.spread(domain.sizes.len());
        let is_contiguous =
            Operand { sizes: &domain.sizes, strides: &strides, ..x }.is_contiguous();
        let front =
            domain.sizes.len() + x.sizes.iter().take_while(|&&size| size == 1).count() - x.rank();
        let period: usize = domain.sizes[front..].iter().product();
        let repeats = domain.block < domain.len && domain.block.is_multiple_of(period);
        Self { x, strides, is_contiguous, repeats: repeats.then_some(front) }
    }

    fn over<'s>(&'s self, domain: &'s Domain) -> Operand<'s> {
        Operand { sizes: &domain.sizes, strides: &self.strides, ..self.x }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// Reads the slot with this index, which is kept whole.
    Load(usize),
    /// Repeats a value of each row along that row.
    Spread,
    Compute,
}

/// A slot in one domain. The arguments of all but a spread and a reduction are in the same.
struct Line<'a, W> {
    work: Work,
    /// With the indices of lines as its arguments.
    slot: Slot,
    per_row: bool,
    /// Where its elements are, if they need not be computed.
    source: Option<Source<'a>>,
    /// Whether it lies between the result and an operand that needs a gradient.
    flows: bool,
    /// Whether its elements are read.
    is_read: bool,
    /// For each argument, the slope unless that is 1, and which of `[a, b, y]` it reads.
    chains: [Option<(Chain<W>, [bool; 3])>; 2],
}

struct Pass<'a, W> {
    lines: Vec<Line<'a, W>>,
    /// That of all elements, and that of the rows.
    domains: [Domain; 2],
    loops: &'a Loops<W>,
}

impl<'a, W: Wide> Pass<'a, W> {
    fn new(task: &Task<'a>, loops: &'a Loops<W>) -> Option<Self> {
        let lines = Vec::with_capacity(task.slots.len() + 2);
        let mut pass = Self { lines, domains: domains(task), loops };
        pass.write_lines(task);
        pass.choose_rules()?;
        Some(pass)
    }

    fn write_lines(&mut self, task: &Task<'a>) {
        let all = long_axes(&self.domains[0].sizes);
        // For each slot, its long axes and its line in each domain.
        let mut axes = [0; u32::BITS as usize];
        let mut places = [[None; 2]; u32::BITS as usize];
        for (index, slot) in task.slots.iter().enumerate() {
            if let Some((value, _)) = task.leaves[index] {
                axes[index] = long_axes(value.sizes());
                continue;
            }
            if task.inner >> index & 1 == 0 {
                continue;
            }
            let joint = slot.arguments().fold(0, |joint, at| joint | axes[at]);
            let reduces = matches!(slot.kind, Kind::Reduce(..));
            axes[index] = joint & !u8::from(reduces);
            let (per_row, mut own) = (joint != all, *slot);
            for (side, at) in slot.arguments().enumerate() {
                let mut argument = task.slots[at];
                let other = places[at][1];
                own.arguments[side] = *places[at][usize::from(per_row)].get_or_insert_with(|| {
                    let Some((value, flows)) = task.leaves[at] else {
                        argument.arguments[0] = other.expect("it has a value for each row");
                        argument.kind = Kind::Again;
                        return self.push(Work::Spread, argument, false);
                    };
                    argument.kind = Kind::Operand;
                    let place = self.push(Work::Load(at), argument, per_row);
                    let source = Source::new(value.operand(), &self.domains[usize::from(per_row)]);
                    let line = &mut self.lines[usize::from(place)];
                    (line.source, line.flows) = (Some(source), flows);
                    place
                });
            }
            let per_row = per_row || reduces;
            places[index][usize::from(per_row)] = Some(self.push(Work::Compute, own, per_row));
        }
        // An extreme is found again, since it must equal one of the values that are computed again.
        if let Some(last) = self.lines.last_mut()
            && !matches!(last.slot.kind, Kind::Reduce(..))
        {
            let domain = &self.domains[usize::from(last.per_row)];
            last.source = Some(Source::new(task.result.operand(), domain));
        }
    }

    fn push(&mut self, work: Work, slot: Slot, per_row: bool) -> u8 {
        let flows = slot.dtype != DType::Bool && slot.arguments().any(|at| self.lines[at].flows);
        let (source, is_read, chains) = (None, false, [None; 2]);
        self.lines.push(Line { work, slot, per_row, source, flows, is_read, chains });
        (self.lines.len() - 1) as u8
    }

    /// From the result back, finds the lines that its gradient reaches and the values that they read.
    fn choose_rules(&mut self) -> Option<()> {
        let mut reached = 1u128 << (self.lines.len() - 1);
        for index in (0..self.lines.len()).rev() {
            let (before, [line, ..]) = self.lines.split_at_mut(index) else { unreachable!() };
            line.flows &= reached >> index & 1 == 1;
            let mut reads = [false; 3];
            for (side, at) in line.slot.arguments().enumerate() {
                if !line.flows || !before[at].flows {
                    continue;
                }
                reached |= 1 << at;
                let own = match (line.slot.kind, side == 0) {
                    (Kind::Unary(UnaryOp::Cast) | Kind::Binary(BinaryOp::Add), _)
                    | (Kind::Binary(BinaryOp::Sub), true)
                    | (Kind::Reduce(ReduceOp::Sum | ReduceOp::Mean, _), _)
                    | (Kind::Operand | Kind::Again, _) => [false; 3],
                    (Kind::Unary(op), _) => {
                        let chain = ((self.loops.unary)(op)?, derivatives::unary_reads(op));
                        line.chains[0].insert(chain).1
                    }
                    (Kind::Binary(op), left) => {
                        let reads = derivatives::binary_reads(op, left);
                        line.chains[side].insert(((self.loops.binary)(op, left)?, reads)).1
                    }
                    (Kind::Select, _) => [true, false, false],
                    (Kind::Reduce(ReduceOp::Max | ReduceOp::Min, _), _) => [true, false, true],
                    (Kind::Reduce(..), _) => return None,
                };
                reads = [0, 1, 2].map(|at| reads[at] | own[at]);
            }
            if line.flows && line.slot.dtype != W::DTYPE {
                return None;
            }
            line.is_read |= reads[2];
            let is_computed = line.is_read && line.source.is_none();
            for (side, at) in line.slot.arguments().enumerate() {
                before[at].is_read |= is_computed || side < 2 && reads[side];
            }
        }
        Some(())
    }

    fn domain(&self, line: &Line<'_, W>) -> &Domain {
        &self.domains[usize::from(line.per_row)]
    }

    /// The lines that lead to an operand's gradient, and the blocks whose shares land on one place.
    fn sinks(&self) -> impl Iterator<Item = (usize, &Line<'a, W>, usize)> {
        self.lines.iter().filter_map(|line| match (line.work, &line.source) {
            (Work::Load(slot), Some(source)) if line.flows => {
                Some((slot, line, if source.repeats.is_some() { PIECE } else { 1 }))
            }
            _ => None,
        })
    }

    fn run(&self, g: &mut Value) -> Result<Shares> {
        let blocks = self.domains[0].len.div_ceil(self.domains[0].block);
        let last = self.domain(&self.lines[self.lines.len() - 1]);
        let (mut shares, mut heir) = (Shares::with_capacity(4), None);
        for (slot, line, fold) in self.sinks() {
            let domain = self.domain(line);
            if heir.is_none()
                && fold == 1
                && core::ptr::eq(domain, last)
                && g.spare::<W>(&domain.sizes).is_some()
            {
                // Each block of the result's gradient is read before this one's is written over it.
                heir = Some(shares.len());
                shares.push((slot, core::mem::replace(g, Value::scalar(false))));
                continue;
            }
            let mut sizes = domain.sizes.clone();
            if let Some(front) = line.source.as_ref().and_then(|source| source.repeats) {
                sizes[..front].fill(1);
                let periods = domain.block / sizes.iter().product::<usize>();
                sizes = joined(&[&[blocks.div_ceil(fold) * periods], &sizes]);
            }
            let zeros = crate::allocate::<W>("function", &sizes, &mut |out| {
                out.fill(W::of(0.0));
                Ok(())
            });
            shares.push((slot, Value::new(AnyBuffer::new(zeros?), &sizes)));
        }

        let mut g = g.operand();
        let (sizes, strides);
        if heir.is_none() && g.rank() + 1 == last.sizes.len() {
            (sizes, strides) = (
                joined(&[g.sizes, &[1]]),
                g.strides.iter().copied().chain([0]).collect::<AxisVec<_>>(),
            );
            g = Operand { sizes: &sizes, strides: &strides, ..g };
        }
        let seed = heir.ok_or_else(|| Source::new(g, last));
        let whole = shares.iter_mut().map(|(_, share)| share.0.spare::<W>().expect("it is new"));
        let mut sinks: Vec<&mut [W]> = whole.collect();
        let len = self.domains[0].len;
        if parallel::piece_len(len, self.lines.len()) >= len || parallel::threads() == 1 {
            self.sweep(0..blocks, &seed, &mut sinks);
            return Ok(shares);
        }
        let mut pieces: Vec<Vec<&mut [W]>> = Vec::new();
        pieces.resize_with(blocks.div_ceil(PIECE), Vec::new);
        for (sink, (_, line, fold)) in sinks.into_iter().zip(self.sinks()) {
            let parts = sink.chunks_mut(PIECE / fold * self.domain(line).block);
            pieces.iter_mut().zip(parts).for_each(|(piece, part)| piece.push(part));
        }
        parallel::for_each_chunk(&mut pieces, 1, &|at, piece| {
            self.sweep(at * PIECE..blocks.min((at + 1) * PIECE), &seed, &mut piece[0]);
        });
        Ok(shares)
    }

    /// Works on these `blocks`, at the first of which the `sinks` start. The result's gradient is in
    /// one of those, or else has a source.
    fn sweep(
        &self,
        blocks: Range<usize>,
        seed: &core::result::Result<usize, Source<'_>>,
        sinks: &mut [&mut [W]],
    ) {
        let mut registers = Vec::new();
        registers.resize_with(2 * self.lines.len(), Register::default);
        let (values, gradients) = registers.split_at_mut(self.lines.len());
        let mut state =
            State { pass: self, runs: [(0, 0); 2], values, gradients, free: Vec::new() };
        let last = self.lines.len() - 1;
        for (nth, block) in blocks.enumerate() {
            state.runs = self.domains.each_ref().map(|Domain { len, block: each, .. }| {
                (block * each, len.saturating_sub(block * each).min(*each))
            });
            state.forwards();
            let (domain, (start, len)) = (self.domain(&self.lines[last]), state.run(last));
            let mut g = state.free.pop().unwrap_or_default();
            match seed {
                Ok(heir) => g.fill(len, &mut |out| {
                    out.extend_from_slice(&sinks[*heir][nth * domain.block..][..len])
                }),
                Err(source) => g.gather::<W>(&source.over(domain), start, len),
            }
            state.gradients[last] = g;
            state.backwards();
            let loads = (0..last)
                .filter(|&at| self.lines[at].flows && matches!(self.lines[at].work, Work::Load(_)));
            for ((at, sink), (_, line, fold)) in loads.zip(&mut *sinks).zip(self.sinks()) {
                let mut share = core::mem::take(&mut state.gradients[at]);
                let terms = share.values::<W>();
                let sums = &mut sink[nth / fold * self.domain(line).block..][..terms.len()];
                if nth % fold == 0 {
                    sums.copy_from_slice(terms)
                } else {
                    (self.loops.add)(sums, terms)
                }
                state.free.push(share);
            }
        }
    }
}

/// The sizes that the leaves broadcast to, cut into blocks of whole rows unless those are long.
fn domains(task: &Task<'_>) -> [Domain; 2] {
    let leaves = || task.leaves.iter().flatten().map(|(value, _)| value.sizes());
    let mut sizes = Sizes::filled(1, leaves().map(<[usize]>::len).max().unwrap_or(0).max(1));
    for own in leaves() {
        sizes
            .iter_mut()
            .rev()
            .zip(own.iter().rev())
            .for_each(|(size, &own)| *size = own.max(*size));
    }
    let (len, mut rows) = (sizes.iter().product::<usize>(), sizes.clone());
    let row_len = core::mem::replace(&mut rows[sizes.len() - 1], 1);
    let reduces = task.slots.iter().any(|slot| matches!(slot.kind, Kind::Reduce(..)));
    let each = (BLOCK / row_len).max(1);
    let block = if reduces || row_len <= 4 * BLOCK { each * row_len } else { BLOCK };
    [Domain { sizes, len, block }, Domain { sizes: rows, len: len / row_len, block: each }]
}

/// What one thread keeps from block to block.
struct State<'a, W> {
    pass: &'a Pass<'a, W>,
    /// The start and the length of the block in each domain.
    runs: [(usize, usize); 2],
    values: &'a mut [Register],
    gradients: &'a mut [Register],
    /// Registers for gradients.
    free: Vec<Register>,
}

impl<W: Wide> State<'_, W> {
    fn run(&self, line: usize) -> (usize, usize) {
        self.runs[usize::from(self.pass.lines[line].per_row)]
    }

    /// The elements of a line that is read.
    fn block(&self, line: usize) -> Block<'_> {
        let (start, len) = self.run(line);
        match &self.pass.lines[line].source {
            Some(Source { x, is_contiguous: true, .. }) => {
                Block { elements: x.elements, start: x.offset + start, len }
            }
            _ => Block { len, ..self.values[line].block() },
        }
    }

    fn forwards(&mut self) {
        for (index, line) in self.pass.lines.iter().enumerate().filter(|(_, line)| line.is_read) {
            let ((start, len), loops) = (self.run(index), line.slot.loops);
            let mut register = core::mem::take(&mut self.values[index]);
            match &line.source {
                Some(source)
                    if source.is_contiguous || source.repeats.is_some() && register.is_filled() => {
                }
                Some(source) => {
                    (loops.gather)(&mut register, &source.over(self.pass.domain(line)), start, len)
                }
                None if line.work == Work::Spread => {
                    let rows = self.block(line.slot.arguments[0].into());
                    let (elements, offset, sizes) =
                        (rows.elements, rows.start, &[rows.len, len / rows.len]);
                    let x = Operand {
                        elements,
                        offset,
                        sizes,
                        strides: &[1, 0],
                        dims: None,
                        trail: None,
                    };
                    (loops.gather)(&mut register, &x, 0, len);
                }
                None => {
                    let mut x = [self.block(line.slot.arguments[0].into()); 3];
                    for (side, at) in line.slot.arguments().enumerate().skip(1) {
                        x[side] = self.block(at);
                    }
                    (loops.block)(&mut register, &x, len);
                }
            }
            self.values[index] = register;
        }
    }

    fn backwards(&mut self) {
        let lines = &self.pass.lines;
        for (index, line) in lines.iter().enumerate().rev() {
            if !line.flows || matches!(line.work, Work::Load(_)) {
                continue;
            }
            let mut g = core::mem::take(&mut self.gradients[index]);
            let mut sides =
                line.slot.arguments().enumerate().filter(|&(_, at)| lines[at].flows).peekable();
            while let Some((side, at)) = sides.next() {
                let mut share = match (sides.peek(), line.slot.kind) {
                    (None, Kind::Unary(_) | Kind::Binary(_) | Kind::Select) => {
                        core::mem::take(&mut g)
                    }
                    (_, kind) => {
                        let mut share = self.free.pop().unwrap_or_default();
                        let (g, len) = (&*g.values::<W>(), self.run(at).1);
                        match kind {
                            Kind::Again => (self.pass.loops.sum_rows)(&mut share, g, len),
                            Kind::Reduce(op, _) => self.undo_reduction(&mut share, op, index, g),
                            _ => share.fill(len, &mut |out| out.extend_from_slice(g)),
                        }
                        share
                    }
                };
                self.scale(share.values(), index, side);
                if self.gradients[at].is_filled() {
                    (self.pass.loops.add)(self.gradients[at].values(), share.values());
                    self.free.push(share);
                } else {
                    self.gradients[at] = share;
                }
            }
            self.free.extend(g.is_filled().then_some(g));
        }
    }

    /// Multiplies `g` by the slope of an elementwise line along one argument.
    fn scale(&mut self, g: &mut [W], index: usize, side: usize) {
        let line = &self.pass.lines[index];
        let [a, b, _] = line.slot.arguments.map(usize::from);
        if line.slot.kind == Kind::Select {
            for (g, &holds) in g.iter_mut().zip(self.block(a).typed::<bool>()) {
                *g = core::hint::select_unpredictable(holds == (side == 1), *g, W::of(0.0));
            }
        } else if let Some((chain, reads)) = line.chains[side] {
            let read = |at: usize| reads[at].then(|| self.block([a, b, index][at]).typed::<W>());
            let x = [read(0), read(1), read(2)];
            // A slope ignores the rest, so any elements will do for those.
            if let Some(any) = x[0].or(x[1]).or(x[2]) {
                return chain.run(Isa::best(), g, x.map(|x| x.unwrap_or(any)));
            }
            let mut any = self.free.pop().unwrap_or_default();
            any.fill(g.len(), &mut |out| out.extend_from_slice(g));
            chain.run(Isa::best(), g, [any.block().typed(); 3]);
            self.free.push(any);
        }
    }

    /// Fills `share` with the gradient of the rows that a line reduces, given `g` for their totals.
    fn undo_reduction(&self, share: &mut Register, op: ReduceOp, index: usize, g: &[W]) {
        let (len, zero) = (self.runs[0].1, W::of(0.0));
        let row_len = len / g.len();
        share.fill::<W>(len, &mut |out| {
            for (row, &g) in g.iter().enumerate() {
                if let ReduceOp::Sum | ReduceOp::Mean = op {
                    let each = if op == ReduceOp::Mean { g / W::of(row_len as f64) } else { g };
                    out.extend_with(row_len, |_| each);
                    continue;
                }
                // Ties share the gradient evenly. A NaN equals nothing, and gets 0 / 0.
                let x = self.block(self.pass.lines[index].slot.arguments[0].into()).typed::<W>();
                let (x, extreme) =
                    (&x[row * row_len..][..row_len], self.block(index).typed::<W>()[row]);
                let count = |x: &[W]| x.iter().map(|&x| u32::from(x == extreme)).sum::<u32>();
                let ties = W::of(x.chunks(1 << 30).map(|x| f64::from(count(x))).sum());
                let [hit, miss] = [W::of(1.0), zero].map(|share| mul_no_nan(g, share / ties));
                out.extend_with(row_len, |at| if x[at] == extreme { hit } else { miss });
            }
        });
    }
}
