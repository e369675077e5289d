//! Sums and products that are built one term at a time, and stay right however many there are.

use num_complex::Complex;

use super::Arithmetic;

/// A sum of terms `W` whose error does not grow with their number.
pub trait RunningSum<W>: Copy + Send + Sync {
    const EMPTY: Self;

    fn include(&mut self, term: W);
    fn total(self) -> W;
}

impl RunningSum<f32> for f64 {
    const EMPTY: Self = 0.0;

    #[inline(always)]
    fn include(&mut self, term: f32) {
        *self += f64::from(term);
    }

    #[inline(always)]
    fn total(self) -> f32 {
        self as f32
    }
}

/// A sum, and what rounding has taken from it, by Knuth's two-sum.
#[derive(Clone, Copy)]
pub struct Compensated {
    sum: f64,
    lost: f64,
}

impl RunningSum<f64> for Compensated {
    const EMPTY: Self = Self { sum: 0.0, lost: 0.0 };

    #[inline(always)]
    fn include(&mut self, term: f64) {
        let sum = self.sum + term;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (term - added);
        self.sum = sum;
    }

    #[inline(always)]
    fn total(self) -> f64 {
        // An infinite sum makes the correction NaN.
        if self.lost.is_nan() { self.sum } else { self.sum + self.lost }
    }
}

impl<W, R: RunningSum<W>> RunningSum<Complex<W>> for Complex<R> {
    const EMPTY: Self = Self::new(R::EMPTY, R::EMPTY);

    #[inline(always)]
    fn include(&mut self, term: Complex<W>) {
        self.re.include(term.re);
        self.im.include(term.im);
    }

    #[inline(always)]
    fn total(self) -> Complex<W> {
        Complex::new(self.re.total(), self.im.total())
    }
}

/// `value * 2^exponent`: a product that neither overflows nor underflows on its way.
#[derive(Clone, Copy)]
pub struct Scaled<W> {
    value: W,
    exponent: i64,
}

impl<W: Arithmetic> Scaled<W> {
    #[inline(always)]
    pub const fn new(value: W, exponent: i64) -> Self {
        Self { value, exponent }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let (value, exponent) = (self.value.times(other.value), self.exponent + other.exponent);
        if value.is_in_range() {
            return Self { value, exponent };
        }
        core::hint::cold_path();
        let (a, b) = (self.value.exponent(), other.value.exponent());
        let value = self.value.shifted(-a).times(other.value.shifted(-b));
        Self { value, exponent: exponent + i64::from(a + b) }
    }

    #[inline(always)]
    pub fn get(self) -> W {
        match self.exponent {
            0 => self.value,
            exponent => self.value.shifted(exponent.clamp(-4096, 4096) as i32),
        }
    }
}
