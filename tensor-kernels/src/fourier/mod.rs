//! Discrete Fourier transforms along one axis.
//!
//! Each is made of a forward complex transform. An inverse conjugates before and after it, and a real
//! signal of even length is read as a complex one of half that length.

#[cfg(feature = "alloc")]
mod across;
#[cfg(feature = "alloc")]
mod plan;
mod sample;
mod stockham;

pub use sample::{Phasor, Sample};
pub use stockham::root;

use crate::element::{Fractional, cast};
use crate::positions::{Axis, Positions};
use crate::{AxisVec, Output, Strided};

/// Which side of a transform is real. The other then holds only the frequencies that are not negative.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RealSide {
    Neither,
    Operand,
    Result,
}

/// Which of a Fourier transform and its inverse is divided by the length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "norm")]
pub enum Scaling {
    /// The inverse.
    #[default]
    Backward,
    /// Each, by the square root. That keeps a signal's energy.
    Ortho,
    /// The forward transform.
    Forward,
}

#[derive(Clone, Copy)]
pub struct Transform {
    pub axis: usize,
    /// That of the whole signal. The operand is cut, or padded with zeros, to fit it.
    pub length: usize,
    pub inverse: bool,
    pub real: RealSide,
    pub scaling: Scaling,
}

/// A forward complex transform of one length, `n`.
trait Engine<C> {
    /// Transforms each of the signals in `values`.
    fn forward(&self, values: &mut [C], spare: &mut [C]);
    /// [`mix`] with this length's twiddles.
    fn mix(&self, lows: &mut [C], highs: &mut [C], shares: [C; 2]);
}

struct Direct(usize);

impl<C: Phasor> Engine<C> for Direct {
    fn forward(&self, values: &mut [C], spare: &mut [C]) {
        stockham::forward(values, spare);
    }

    fn mix(&self, lows: &mut [C], highs: &mut [C], shares: [C; 2]) {
        mix(lows, highs, twiddles(self.0), shares);
    }
}

/// `exp(-πik / length)` for `k` from 1 on.
fn twiddles<C: Phasor>(length: usize) -> impl Iterator<Item = C> {
    stockham::roots::<C>(1, 1, 2 * length).map(cast)
}

impl Transform {
    /// The size of the result's axis.
    #[inline]
    pub fn size(self) -> usize {
        if self.real == RealSide::Operand { self.length / 2 + 1 } else { self.length }
    }

    /// What the sums are multiplied by.
    #[inline]
    fn factor(self) -> f64 {
        match (self.scaling, self.inverse) {
            (Scaling::Backward, false) | (Scaling::Forward, true) => 1.0,
            (Scaling::Ortho, _) => 1.0 / libm::sqrt(self.length as f64),
            _ => 1.0 / self.length as f64,
        }
    }

    /// The length of the complex transform inside.
    #[inline]
    fn inner(self) -> usize {
        let is_halved = self.real != RealSide::Neither && self.length.is_multiple_of(2);
        if is_halved { self.length / 2 } else { self.length }
    }

    /// Fills `out` with the transform of `x`, computed in `C`. It works on the stack if a `Room` can
    /// hold twice the complex transform inside.
    #[inline]
    pub fn fill<T: Fractional, C: Phasor, U: Fractional, Room>(
        self,
        out: &mut Output<'_, U>,
        x: Strided<'_, T>,
    ) {
        let (out, inner) = (out.fill(U::ZERO), self.inner());
        if out.is_empty() || x.len() == 0 || inner == 0 {
            return;
        }
        if const { size_of::<Room>() > 0 } && inner <= size_of::<Room>() / size_of::<[C; 2]>() {
            return crate::scratch::within::<Room, C>(2 * inner, C::ZERO, &mut |room| {
                self.each_lane(out, x, &Direct(inner), (room, 1));
            });
        }
        #[cfg(feature = "alloc")]
        {
            let plan = plan::Plan::<C>::of(inner);
            self.each_lane(out, x, &*plan, (&mut plan.room.borrow_mut(), plan.together));
        }
        #[cfg(not(feature = "alloc"))]
        unreachable!("a static result gives room for its transform");
    }

    /// Fills `out`, whose axis has this `size`, with the conjugate transpose of this transform of `y`.
    /// A real side is the real part of complex numbers here.
    #[cfg(feature = "alloc")]
    pub fn fill_adjoint<C: Phasor>(self, out: &mut Output<'_, C>, y: Strided<'_, C>, size: usize) {
        let (Self { axis, length, real, .. }, out) = (self, out.fill(C::ZERO));
        if out.is_empty() || length == 0 {
            return;
        }
        let scaling = match self.scaling {
            Scaling::Backward => Scaling::Forward,
            Scaling::Ortho => Scaling::Ortho,
            Scaling::Forward => Scaling::Backward,
        };
        let back = Self { inverse: !self.inverse, real: RealSide::Neither, scaling, ..self };
        let whole =
            Output::into_vec(out.len() / size * length, |out| back.fill::<C, C, C, ()>(out, y));
        let width = y.sizes[axis + 1..].iter().product::<usize>();
        for (out, whole) in out.chunks_mut(size * width).zip(whole.chunks(length * width)) {
            for (at, (out, whole)) in out.chunks_mut(width).zip(whole.chunks(width)).enumerate() {
                // A frequency of a real result stands for its negative too.
                let uses = match real {
                    RealSide::Result if 2 * at > length => break,
                    RealSide::Result if at > 0 && 2 * at < length => 2.0,
                    _ => 1.0,
                };
                out.iter_mut().zip(whole).for_each(|(out, z)| *out = z.scaled(cast(uses)));
            }
        }
    }

    /// Transforms the lanes, so many `together`. That spares a call for each short one, and uses whole
    /// lines of the cache where they lie side by side.
    fn each_lane<T: Fractional, C: Phasor, U: Fractional>(
        self,
        out: &mut [U],
        x: Strided<'_, T>,
        engine: &impl Engine<C>,
        (room, together): (&mut [C], usize),
    ) {
        let (axis, inner, size) = (self.axis, self.inner(), self.size());
        let (values, spare) = room.split_at_mut(together * inner);
        let (along, mut others) =
            (Axis { size: x.sizes[axis], stride: x.strides[axis] }, AxisVec::from(x.sizes));
        others[axis] = 1;
        let (width, scale) =
            (x.sizes[axis + 1..].iter().product::<usize>(), cast::<_, C>(self.factor()));
        let (mut starts, mut slab, mut column) =
            (Positions::new(x.offset, &others, x.strides), 0, 0);
        while starts.len() > 0 {
            let values = &mut values[..together.min(starts.len()) * inner];
            for (values, start) in values.chunks_exact_mut(inner).zip(&mut starts) {
                self.load(values, (x.data, start, along), engine);
            }
            engine.forward(values, spare);
            for values in values.chunks_exact_mut(inner) {
                self.store(&mut out[slab + column..], (width, scale), values, engine);
                (slab, column) =
                    if column + 1 == width { (slab + width * size, 0) } else { (slab, column + 1) };
            }
        }
    }

    #[inline(always)]
    fn turned<C: Phasor>(self, z: C) -> C {
        if self.inverse { z.conjugate() } else { z }
    }

    /// Makes the `values` of the complex transform inside from the lane of `data` at `start`.
    #[inline(always)]
    fn load<T: Fractional, C: Phasor>(
        self,
        values: &mut [C],
        (data, start, along): (&[T], usize, Axis),
        engine: &impl Engine<C>,
    ) {
        let (length, inner) = (self.length, values.len());
        let read = |at: usize| {
            self.turned(if at < along.size { cast(data[along.step(start, at)]) } else { C::ZERO })
        };
        let read_all = |values: &mut [C]| {
            if along.stride == 1 && along.size >= values.len() {
                values.iter_mut().zip(&data[start..]).for_each(|(z, &x)| *z = self.turned(cast(x)));
            } else {
                values.iter_mut().enumerate().for_each(|(at, z)| *z = read(at));
            }
        };
        match self.real {
            RealSide::Operand if inner < length && along.stride == 1 && along.size >= length => {
                let pairs = values.iter_mut().zip(data[start..].as_chunks().0);
                pairs.for_each(|(z, &[a, b])| *z = C::paired(cast(a), cast(b)));
            }
            RealSide::Operand if inner < length => {
                (0..inner).for_each(|at| values[at] = read(2 * at).paired(read(2 * at + 1)));
            }
            RealSide::Result if inner < length => {
                read_all(values);
                values[0] = (read(0) + read(inner)).paired(read(0) - read(inner));
                untangle(engine, values, [C::ONE, -C::ONE]);
            }
            RealSide::Result => {
                let (lows, highs) = values.split_at_mut(length / 2 + 1);
                read_all(lows);
                // The constant term of a real signal's spectrum is real.
                lows[0] = lows[0].paired(C::ZERO);
                highs
                    .iter_mut()
                    .zip(lows.iter().rev())
                    .for_each(|(high, low)| *high = low.conjugate());
            }
            _ => read_all(values),
        }
    }

    /// Makes a lane of `out`, whose elements are `width` apart, from the transformed `values`.
    #[inline(always)]
    fn store<C: Phasor, U: Fractional>(
        self,
        out: &mut [U],
        (width, scale): (usize, C),
        values: &mut [C],
        engine: &impl Engine<C>,
    ) {
        let (inner, finished) = (values.len(), |z: C| cast(self.turned(z).scaled(scale)));
        match self.real {
            RealSide::Result if inner < self.length => {
                if width == 1 {
                    let pairs = out.as_chunks_mut().0.iter_mut().zip(&*values);
                    return pairs
                        .for_each(|(pair, &z)| *pair = [finished(z), finished(z.turned())]);
                }
                for (at, &z) in values.iter().enumerate() {
                    (out[2 * at * width], out[(2 * at + 1) * width]) =
                        (finished(z), finished(z.turned()));
                }
                return;
            }
            RealSide::Operand if inner < self.length => {
                untangle(engine, values, [cast(0.5); 2]);
                let (even, odd) = (values[0], values[0].turned());
                out[inner * width] = finished((even - odd).paired(C::ZERO));
                values[0] = (even + odd).paired(C::ZERO);
            }
            _ => {}
        }
        let values = &values[..inner.min(self.size())];
        if width == 1 {
            out.iter_mut().zip(values).for_each(|(out, &z)| *out = finished(z));
        } else {
            values.iter().enumerate().for_each(|(at, &z)| out[at * width] = finished(z));
        }
    }
}

/// Goes between the spectrum of a real signal and that of its samples taken in pairs, but for the
/// first term. The `shares` are the factors of the even and the odd samples.
fn untangle<C: Phasor>(engine: &impl Engine<C>, values: &mut [C], shares: [C; 2]) {
    let pairs = (values.len() - 1) / 2;
    let (lows, rest) = values[1..].split_at_mut(pairs);
    let (middle, highs) = rest.split_at_mut(rest.len() - pairs);
    engine.mix(lows, highs, shares);
    if let [own] = *middle {
        mix(middle, &mut [own], [C::ONE.turned()].into_iter(), shares);
    }
}

/// Untangles each of the `lows` with its partner, counted from the end of the `highs`.
#[inline(always)]
fn mix<C: Phasor>(
    lows: &mut [C],
    highs: &mut [C],
    twiddles: impl Iterator<Item = C>,
    [even, odd]: [C; 2],
) {
    for ((low, high), twiddle) in lows.iter_mut().zip(highs.iter_mut().rev()).zip(twiddles) {
        let sum = (*low + high.conjugate()).scaled(even);
        let difference = (*low - high.conjugate()).scaled(odd).turned() * twiddle;
        (*low, *high) = (sum + difference, (sum - difference).conjugate());
    }
}
