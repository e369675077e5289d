//! Entries of a tensor, read along a [`Route`].

use super::*;
use crate::kernels::positions::Positions;
use crate::route::{Route, Run};

/// The operands are the source and the route's indices, if it has any. An entry that is nowhere is
/// zeros.
#[derive(Clone, Copy)]
pub struct Pick {
    pub route: Route,
    /// Whether an entry that is picked again later is zeros, as in the transpose of overwriting it.
    pub once: bool,
}

impl Primitive for Pick {
    #[inline]
    fn name(&self) -> &'static str {
        match self.route {
            Route::Coordinates => "gather_nd",
            Route::Segments => "gather_segments",
            Route::Along { .. } => "take_along_axis",
            Route::Roll { .. } => "roll",
            Route::Repeat { .. } => "repeat",
            Route::Diagonal => "diag_part",
            Route::OnDiagonal => "diag",
            Route::Triangle { lower: true, .. } => "tril",
            Route::Triangle { .. } => "triu",
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        match self.route {
            Route::Along { axis } => format!("axis={axis}"),
            Route::Roll { axis, shift } => format!("shift={shift}, axis={axis}"),
            Route::Repeat { axis, count } => format!("count={count}, axis={axis}"),
            Route::Triangle { k, .. } => format!("k={k}"),
            _ => if self.once { "once" } else { "" }.into(),
        }
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if !step.wants(0) {
            return Ok(());
        }
        match self.route {
            Route::Triangle { .. } => return step.give(0, g.apply(*self, [])),
            Route::Roll { axis, shift } if shift != isize::MIN => {
                return step.give(0, g.apply(Self { route: Route::Roll { axis, shift: -shift }, ..*self }, []));
            }
            Route::Repeat { axis, count: count @ 1.. } if step.is_direct(&g) => {
                let (g, own) = (g.value.operand(), step.input(0).sizes());
                let (mut sizes, mut strides) = (Sizes::from(own), AxisVec::from(g.strides));
                sizes.insert(axis + 1, count);
                strides.insert(axis, strides[axis].wrapping_mul(count as isize));
                let (copies, mut one) = (Operand { sizes: &sizes, strides: &strides, dims: None, ..g }, sizes.clone());
                one[axis + 1] = 1;
                let (sums, strides) = ((step.kernels.direct.sum_to)(&copies, &one)?, &mut AxisVec::filled(0, own.len()));
                crate::kernels::row_major(own, strides);
                return step.give(0, step.kernels.term(sums.viewed(0, own, strides)));
            }
            _ => {}
        }
        let zeros = step.constant(0.0).broadcast_like(step.input(0));
        let put = Put { route: self.route, adds: !self.once, may_allocate: true };
        step.give(0, zeros.put(put, g, &step.inputs()[1..]))
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Pick {
    /// Zeroes each of the `picked` entries of this `width` that a later one repeats.
    #[cfg(feature = "alloc")]
    fn keep_last<T: Element>(self, picked: &mut [T], x: &[Operand<'_>], width: usize) {
        let mut entries = Vec::with_capacity(picked.len() / width);
        match self.route {
            Route::Coordinates => self.route.numbers(x, &mut |numbers| entries.extend_from_slice(numbers)),
            route => route.each_entry(x, &mut |entry| entries.push(entry.unwrap_or(usize::MAX))),
        }
        let mut seen = alloc::vec![false; x[0].sizes[..self.route.entry_axis(x)].iter().product()];
        for (picked, &entry) in picked.chunks_exact_mut(width).zip(&entries).rev() {
            if seen.get_mut(entry).is_some_and(|seen| core::mem::replace(seen, true)) {
                picked.fill(T::default());
            }
        }
    }
}

impl<T: Element> Compute<T> for Pick {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.route.picked(self.name(), x[0].sizes, x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        if out.remaining() == 0 {
            return Ok(());
        }
        #[cfg(feature = "alloc")]
        if self.once {
            Self { once: false, ..*self }.fill(out, x, sizes)?;
            self.keep_last(out.written(), x, x[0].sizes[self.route.entry_axis(x)..].iter().product());
            return Ok(());
        }
        if let (Route::Roll { axis, shift }, false) = (self.route, cfg!(target_os = "none")) {
            let wrapped = shift.rem_euclid(sizes[axis] as isize) as usize;
            crate::kernels::join::roll(out, x[0].strided(), axis, wrapped, x[0].elements.is_on_heap());
            return Ok(());
        }
        // Indices that pick single elements gain nothing from their order.
        let is_scattered = matches!(self.route, Route::Coordinates | Route::Along { .. }) && self.route.entry_axis(x) == x[0].rank();
        let reads = match (self.route, x[0].sizes) {
            _ if is_scattered => 0,
            (Route::Diagonal, _) => 0,
            // Most of a triangle far from square may be zeros.
            (Route::Triangle { k, lower }, &[.., rows, columns]) => {
                let (lines, kept) = if lower { (columns, rows.saturating_add_signed(k)) } else { (rows, columns.saturating_sub_signed(k)) };
                out.remaining() / lines * kept.min(lines)
            }
            _ => out.remaining(),
        };
        let source = x[0].in_rows::<T>(reads);
        let x = &[Operand::new(source.strided()), x[x.len() - 1]][..x.len()];
        let (axis, data) = (self.route.entry_axis(x), x[0].elements.typed::<T>());
        let entry = Operand { sizes: &x[0].sizes[axis..], strides: &x[0].strides[axis..], ..x[0] };
        let (width, is_whole) = (entry.sizes.iter().product::<usize>(), entry.is_contiguous());
        #[cfg(feature = "alloc")]
        match self.route {
            _ if cfg!(target_os = "none") => {}
            Route::Coordinates | Route::Along { .. } if width == 1 => {
                self.route.starts(x, &mut |starts| out.extend_with(starts.len(), |i| data[starts[i]].clone()));
                return Ok(());
            }
            Route::Diagonal => {
                let (last, mut strides) = (sizes.len() - 1, AxisVec::from(&x[0].strides[..sizes.len()]));
                strides[last] = strides[last].wrapping_add(x[0].strides[last + 1]);
                crate::kernels::copy::copy(Isa::best(), out, x[0].stretched(sizes, &strides));
                return Ok(());
            }
            Route::Repeat { axis, count } => {
                let (mut sizes, mut strides) = (Sizes::from(x[0].sizes), AxisVec::from(x[0].strides));
                sizes.insert(axis + 1, count);
                strides.insert(axis + 1, 0);
                crate::kernels::copy::copy(Isa::best(), out, x[0].stretched(&sizes, &strides));
                return Ok(());
            }
            _ => {}
        }
        self.route.walk(x[0].offset, x[0].strides, x, &mut |Run { start, step, count }| {
            let Some(mut start) = start else {
                return out.extend_with(count * width, |_| T::default());
            };
            if is_whole && count > 0 && step == width as isize {
                return out.extend_from_slice(&data[start..][..count * width]);
            }
            for _ in 0..count {
                if width == 1 {
                    out.push(data[start].clone());
                } else if is_whole {
                    out.extend_from_slice(&data[start..][..width]);
                } else {
                    for at in Positions::new(start, entry.sizes, entry.strides) {
                        out.push(data[at].clone());
                    }
                }
                start = start.wrapping_add_signed(step);
            }
        });
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn every_route_has_its_entries_and_derivatives() {
    use crate::testing::*;
    let x = array(&[2, 2], [1.0, 3.0, 2.0, 4.0]).viewed(0, &[2, 2], &[1, 2]);
    let (pairs, column) = (array(&[2, 2], [1u8, 0, 1, 0]), array(&[2, 1], [1i32, -1]));
    let cases: [(Route, &[&Value], &[f64]); 8] = [
        (Route::Coordinates, &[&x, &pairs], &[3.0, 3.0]),
        (Route::Segments, &[&x, &column], &[3.0, 4.0, 0.0, 0.0]),
        (Route::Along { axis: 0 }, &[&x, &pairs], &[3.0, 2.0, 3.0, 2.0]),
        (Route::Roll { axis: 0, shift: -3 }, &[&x], &[3.0, 4.0, 1.0, 2.0]),
        (Route::Repeat { axis: 1, count: 2 }, &[&x], &[1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0]),
        (Route::Diagonal, &[&x], &[1.0, 4.0]),
        (Route::OnDiagonal, &[&x], &[1.0, 0.0, 0.0, 2.0, 3.0, 0.0, 0.0, 4.0]),
        (Route::Triangle { k: 0, lower: false }, &[&x], &[1.0, 2.0, 0.0, 4.0]),
    ];
    for (route, x, want) in cases {
        let call = in_f64(Pick { route, once: false });
        assert_eq!(run::<f64>(call.clone(), x), want);
        check_derivatives(call, x);
    }
}
