//! Discrete Fourier transforms along one axis.
//!
//! Each is made of a forward complex transform. An inverse conjugates before and after it, and a real
//! signal of even length is read as a complex one of half that length.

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
                self.each_lane(out, x, &Direct(inner), room);
            });
        }
        #[cfg(feature = "alloc")]
        {
            let plan = plan::Plan::<C>::of(inner);
            self.each_lane(out, x, &*plan, &mut plan.room.borrow_mut());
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

    fn each_lane<T: Fractional, C: Phasor, U: Fractional>(
        self,
        out: &mut [U],
        x: Strided<'_, T>,
        engine: &impl Engine<C>,
        room: &mut [C],
    ) {
        let (Self { axis, length, inverse, real, .. }, inner) = (self, self.inner());
        let (values, spare) = room.split_at_mut(inner);
        let (along, mut others) =
            (Axis { size: x.sizes[axis], stride: x.strides[axis] }, AxisVec::from(x.sizes));
        others[axis] = 1;
        let (width, scale) =
            (x.sizes[axis + 1..].iter().product::<usize>(), cast::<_, C>(self.factor()));
        for (lane, start) in Positions::new(x.offset, &others, x.strides).enumerate() {
            let read = |at: usize| {
                let z = if at < along.size { cast(x.data[along.step(start, at)]) } else { C::ZERO };
                if inverse { z.conjugate() } else { z }
            };
            // The constant term of a real signal's spectrum is real, as is its highest.
            let read_real = |at| read(at).paired(C::ZERO);
            let out = &mut out[lane / width * width * self.size() + lane % width..];
            let write = |out: &mut [U], at: usize, z: C| {
                out[at * width] = cast(if inverse { z.conjugate() } else { z }.scaled(scale));
            };
            match real {
                RealSide::Operand if inner < length => {
                    if along.stride == 1 && along.size >= length {
                        let pairs = values.iter_mut().zip(x.data[start..].as_chunks().0);
                        pairs.for_each(|(z, &[a, b])| *z = C::paired(cast(a), cast(b)));
                    } else {
                        (0..inner)
                            .for_each(|at| values[at] = read(2 * at).paired(read(2 * at + 1)));
                    }
                    engine.forward(values, spare);
                    untangle(engine, values, [cast(0.5); 2]);
                    let (even, odd) = (values[0], values[0].turned());
                    write(out, inner, (even - odd).paired(C::ZERO));
                    values[0] = (even + odd).paired(C::ZERO);
                    if width == 1 && !inverse {
                        out.iter_mut()
                            .zip(&*values)
                            .for_each(|(out, z)| *out = cast(z.scaled(scale)));
                    } else {
                        (0..inner).for_each(|at| write(out, at, values[at]));
                    }
                }
                RealSide::Result if inner < length => {
                    values[0] = (read(0) + read(inner)).paired(read(0) - read(inner));
                    (1..inner).for_each(|at| values[at] = read(at));
                    untangle(engine, values, [C::ONE, -C::ONE]);
                    engine.forward(values, spare);
                    for (at, &z) in values.iter().enumerate() {
                        write(out, 2 * at, z);
                        write(out, 2 * at + 1, z.turned());
                    }
                }
                RealSide::Neither if along.stride == 1 && along.size >= length && width == 1 => {
                    let turned = |z: C| if inverse { z.conjugate() } else { z };
                    values
                        .iter_mut()
                        .zip(&x.data[start..])
                        .for_each(|(z, &x)| *z = turned(cast(x)));
                    engine.forward(values, spare);
                    out.iter_mut()
                        .zip(&*values)
                        .for_each(|(out, &z)| *out = cast(turned(z).scaled(scale)));
                }
                _ => {
                    for (at, z) in values.iter_mut().enumerate() {
                        *z = match real {
                            RealSide::Result if at == 0 => read_real(0),
                            RealSide::Result if 2 * at > length => read(length - at).conjugate(),
                            _ => read(at),
                        };
                    }
                    engine.forward(values, spare);
                    (0..self.size()).for_each(|at| write(out, at, values[at]));
                }
            }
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
