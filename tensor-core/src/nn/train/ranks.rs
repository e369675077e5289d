//! What the ranks of a distributed run send each other: the leader's run at the start, and their
//! gradients and state in each step.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::ops::Range;

use super::Run;
use super::evaluate::rows_of;
use super::weights::{Undo, fingerprint};
use crate::data::RowWise;
use crate::element::{Element, Float, Primitive, cast};
use crate::error::Result;
use crate::io::plain::{bytes_of, copy_from_bytes};
use crate::nn::Mean;
use crate::nn::group::{Group, Purpose};
use crate::nn::metrics::ratio;
use crate::nn::mode::Shard;
use crate::nn::optimizer::{Moments, in_order, is_reached};
use crate::primitives::Operand;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{
    Limits, Module, Path, Structure, Visitor, VisitorMut, aliased, changed, if_among, if_float,
};
use crate::tensor::{Tensor, TensorBase};

/// A group of several ranks, and how to divide a batch among them.
pub(super) struct Team<X, Y> {
    pub(super) group: Group,
    take_rows: fn(&(X, Y), Range<usize>, usize) -> Result<(X, Y)>,
}

impl<X, Y: Structure> Team<X, Y> {
    /// A rank that is alone trains as if there were no group.
    pub(super) fn of(group: &Group) -> Option<Self>
    where
        (X, Y): RowWise,
    {
        (group.size() > 1).then(|| Self { group: group.clone(), take_rows: RowWise::take_rows })
    }

    /// This rank's part of a batch that has rows. The whole batch is noted as `seen`.
    pub(super) fn divide(&self, batch: &(X, Y), seen: &mut Purpose) -> Result<(Shard, (X, Y))> {
        let shard = Shard::of(&self.group, rows_of(&batch.1));
        *seen = seen.and(shard.total as u64).and(fingerprint(&batch.1));
        let own = (self.take_rows)(batch, shard.rows.clone(), shard.total)?;
        Ok((shard, own))
    }
}

/// What each of the `parts` of this rank's loss is multiplied by, for the sum over all ranks to be the
/// whole batch's. A lone part needs no exchange: it is divided by the rows for now, and by its count in
/// [`Parcel::exchange`].
pub(super) fn shares<T: Float>(shard: &Shard, parts: &[Mean<T>]) -> Result<Vec<f64>> {
    let own: Vec<f64> = parts.iter().map(|part| f64::from(shard.counts) * part.count).collect();
    let mut totals = own.clone();
    match &mut totals[..] {
        [only] => *only = shard.total as f64,
        several => shard.group.total(Purpose::of("counts"), several)?,
    }
    Ok(own.into_iter().zip(totals).map(|(own, total)| ratio(own, total)).collect())
}

/// Makes every rank's run the leader's, whose callbacks may have resumed it.
pub(super) fn follow_leader<M: Module>(
    group: &Group,
    run: &mut Run<'_, M>,
    seed: &mut u64,
) -> Result<()> {
    let learnt = run.optimizer.learnt();
    let mut outline = Outline(Purpose::of(learnt.rule).and(run.epochs as u64));
    run.model.walk(&Path::ROOT, &mut outline);
    run.history.iter().for_each(|(name, _)| outline.name(name));
    group.meet(outline.0, false)?;

    let best = run.best.as_ref().map_or(0, |(epoch, _)| *epoch);
    let [first, next, epochs, best] =
        [learnt.epochs.start, learnt.epochs.end, run.history.epochs(), best]
            .map(|count| count as u64);
    let rate = learnt.rate.unwrap_or(f64::NAN).to_bits();
    let mut words = [*seed, learnt.steps, rate, first, next, epochs, best];
    follow(group, &mut words)?;
    let [_, steps, rate, ..] = words;
    let [.., first, next, epochs, best] = words.map(|count| count as usize);
    *seed = words[0];

    if !group.is_leader() {
        *run.optimizer.learnt_mut() = learnt.blank(run.model)?;
        run.best = (best > 0).then(|| (best, run.model.snapshot()));
    }
    let learnt = run.optimizer.learnt_mut();
    (learnt.steps, learnt.epochs) = (steps, first..next);
    learnt.rate = Some(f64::from_bits(rate)).filter(|rate| !rate.is_nan());
    if steps > 0 {
        // The leader's optimiser may be that of another model, which its first step will refuse.
        let sizes = learnt.states.iter().flat_map(|state| state.sizes());
        let masters = learnt.states.iter().filter(|state| state.master.is_some()).count();
        group.meet(
            sizes.chain([&masters]).fold(outline.0, |purpose, &size| purpose.and(size as u64)),
            false,
        )?;
        for state in &mut learnt.states {
            match &mut state.moments {
                Moments::Single(moments) => follow(group, moments.make_mut())?,
                Moments::Double(moments) => follow(group, moments.make_mut())?,
            }
            state.master.iter_mut().try_for_each(|master| follow(group, master.make_mut()))?;
        }
    }
    for (_, values) in &mut run.history.series {
        values.resize(epochs, 0.0);
        follow(group, values)?;
    }
    let mut models = [&mut *run.model].into_iter().chain(run.best.as_mut().map(|(_, best)| best));
    models.try_for_each(|model| follow_model(group, model))
}

fn follow<T: Primitive>(group: &Group, values: &mut [T]) -> Result<()> {
    let mut bytes = bytes_of(values).to_vec();
    group.follow(&mut bytes)?;
    copy_from_bytes(values, &bytes);
    Ok(())
}

fn follow_model(group: &Group, model: &mut impl Module) -> Result<()> {
    changed(model, Follower(group, Ok(()))).1
}

struct Follower<'a>(&'a Group, Result<()>);

impl VisitorMut for Follower<'_> {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &mut Tensor<T, S>) {
        if_among!(T, P, {
            if self.1.is_ok() && !path.is_repeat() {
                self.1 = follow(self.0, aliased::<P, S>(x).make_mut());
            }
        }; Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 half::f16, BF16 half::bf16, F32 f32, F64 f64,
            Complex64 num_complex::Complex<f32>, Complex128 num_complex::Complex<f64>);
    }

    /// The leader's file may have held another.
    fn setting(&mut self, _: &Path<'_>, _: &Limits, (value, _): (f64, bool)) -> Option<f64> {
        let mut value = [value];
        if self.1.is_ok() {
            self.1 = follow(self.0, &mut value);
        }
        Some(value[0])
    }
}

/// A hash of a model's paths, types, roles and sizes.
struct Outline(Purpose);

impl Outline {
    #[inline]
    fn name(&mut self, name: &str) {
        self.0 = name.bytes().fold(self.0, |purpose, byte| purpose.and(byte.into()));
    }
}

impl Visitor for Outline {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        self.name(&path.to_string());
        self.name(T::DTYPE.name());
        self.0 = x
            .sizes()
            .iter()
            .fold(self.0.and(path.role() as u64), |purpose, &size| purpose.and(size as u64));
    }
}

/// The buffers of a step's exchange, which are kept from one step to the next.
#[derive(Default)]
pub(super) struct Parcel {
    /// The loss and its count, then a flag for each parameter that the loss reached and for each
    /// variable that was written to.
    head: Vec<f64>,
    /// The gradients in f64, and then the variables' values.
    doubles: Vec<f64>,
    /// All other gradients.
    singles: Vec<f32>,
}

impl Parcel {
    /// Makes `gradient` that of the whole batch's loss, which it gives, and each variable that was
    /// written to its mean over the rows.
    ///
    /// This rank's `loss` is a sum and a count, and `gradient` is that of the sum over the batch's rows.
    pub(super) fn exchange<M: Module>(
        &mut self,
        (shard, seen): (&Shard, Purpose),
        loss: [f64; 2],
        gradient: &mut M,
        undo: &Undo,
    ) -> Result<f64> {
        self.head.clear();
        self.doubles.clear();
        self.singles.clear();
        self.head.extend(loss);
        changed(gradient, Packer(self));
        let (parameters, doubles) = (self.head.len(), self.doubles.len());
        self.head.extend(undo.written().map(f64::from));
        if !shard.counts {
            self.head.fill(0.0);
            self.doubles.fill(0.0);
            self.singles.fill(0.0);
        }
        shard
            .group
            .total(seen.and(doubles as u64).and(self.singles.len() as u64), &mut self.head)?;

        let written = || self.head[parameters..].iter().map(|&ranks| ranks > 0.0);
        undo.pack(written(), shard.share(), &mut self.doubles);
        shard.group.sum_f64(&mut self.doubles)?;
        shard.group.sum_f32(&mut self.singles)?;
        undo.unpack(written(), &self.doubles[doubles..]);

        let per_term = if self.head[1] > 0.0 { 1.0 / self.head[1] } else { 0.0 };
        let (reached, scale) = (&self.head[2..], shard.total as f64 * per_term);
        changed(
            gradient,
            Unpacker { reached, doubles: &self.doubles, singles: &self.singles, scale },
        );
        Ok(self.head[0] * per_term)
    }
}

const fn is_double<F>() -> bool {
    size_of::<F>() == size_of::<f64>()
}

struct Packer<'a>(&'a mut Parcel);

impl Packer<'_> {
    #[inline(never)]
    fn pack<F: Float>(&mut self, g: &Operand<'_>) {
        self.0.head.push(is_reached(g).into());
        let values = in_order::<F>(g);
        match const { is_double::<F>() } {
            true => self.0.doubles.extend(values.iter().map(|&g| cast::<F, f64>(g))),
            false => self.0.singles.extend(values.iter().map(|&g| cast::<F, f32>(g))),
        }
    }
}

impl VisitorMut for Packer<'_> {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, g: &mut Tensor<T, S>) {
        if_float!(T as F => {
            if path.is_trained() {
                self.pack::<F>(&g.operand());
            }
        });
    }
}

/// What is left of a [`Parcel`].
struct Unpacker<'a> {
    reached: &'a [f64],
    doubles: &'a [f64],
    singles: &'a [f32],
    scale: f64,
}

impl Unpacker<'_> {
    #[inline(never)]
    fn unpack<F: Float>(&mut self, len: usize, gradient: &mut [F]) {
        fn scaled<W: Float, F: Float>(sums: &mut &[W], len: usize, scale: f64, gradient: &mut [F]) {
            let (own, scale) = (sums.split_off(..len).unwrap_or_default(), W::from_f64(scale));
            gradient.iter_mut().zip(own).for_each(|(g, &sum)| *g = cast(sum * scale));
        }
        match const { is_double::<F>() } {
            true => scaled(&mut self.doubles, len, self.scale, gradient),
            false => scaled(&mut self.singles, len, self.scale, gradient),
        }
    }
}

impl VisitorMut for Unpacker<'_> {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, g: &mut Tensor<T, S>) {
        if_float!(T as F => {
            if path.is_trained() {
                let (len, g) = (g.sizes().iter().product(), aliased::<F, S>(g));
                if self.reached.split_off_first().is_some_and(|&ranks| ranks > 0.0) {
                    g.set_trail(None);
                    self.unpack(len, g.make_mut());
                } else {
                    // A rank whose rows do not count may have reached it.
                    *g = crate::grad::unreached_like(g);
                    self.unpack::<F>(len, &mut []);
                }
            }
        });
    }
}
