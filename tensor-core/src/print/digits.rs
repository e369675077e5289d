//! The decimal digits of a float, without an allocator.

use core::fmt::{self, Write};

use half::f16;

use crate::element::DType;

/// A few bytes of formatted text.
pub(super) struct Text {
    bytes: [u8; 40],
    len: usize,
}

impl Text {
    /// `text` must be short, as 20 digits with a point and an exponent are.
    #[inline]
    pub(super) fn of(text: fmt::Arguments<'_>) -> Self {
        let mut this = Self { bytes: [0; 40], len: 0 };
        let fits = this.write_fmt(text).is_ok();
        debug_assert!(fits);
        this
    }

    #[inline]
    pub(super) fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.len]).unwrap_or_default()
    }
}

impl Write for Text {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let place = self.bytes.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?;
        place.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

/// The number of bytes that `write` writes.
pub(super) fn measure(write: impl FnOnce(&mut dyn Write) -> fmt::Result) -> usize {
    struct Counter(usize);
    impl Write for Counter {
        #[inline]
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }

    let mut counter = Counter(0);
    _ = write(&mut counter);
    counter.0
}

#[inline]
pub(super) fn repeat(out: &mut dyn Write, c: char, count: usize) -> fmt::Result {
    (0..count).try_for_each(|_| out.write_char(c))
}

/// The nearest value to `x` that the float type `dtype` has.
#[inline]
pub(super) fn rounded_to(dtype: DType, x: f64) -> f64 {
    match dtype {
        DType::F16 => f16::from_f64(x).to_f64(),
        DType::F32 => f64::from(x as f32),
        _ => x,
    }
}

/// The number `digits * 10^scale`, which is not negative.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    digits: u64,
    scale: i32,
}

impl Decimal {
    /// Reads what `{}` or `{:e}` writes.
    #[inline]
    fn read(text: fmt::Arguments<'_>) -> Self {
        let text = Text::of(text);
        let (mantissa, exponent) = text.as_str().split_once('e').unwrap_or((text.as_str(), "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let digits = mantissa.bytes().filter(u8::is_ascii_digit);
        Self {
            digits: digits.fold(0, |high, digit| high * 10 + u64::from(digit - b'0')),
            scale: exponent.parse().unwrap_or(0) - decimals as i32,
        }
    }

    /// `x` rounded to `count` digits, at most 17.
    #[inline]
    pub(super) fn significant(x: f64, count: usize) -> Self {
        Self::read(format_args!("{x:.0$e}", count - 1)).trimmed()
    }

    /// `x` rounded to `count` places after the point. It must then have at most 17 digits.
    #[inline]
    pub(super) fn places(x: f64, count: usize) -> Self {
        Self::read(format_args!("{x:.count$}")).trimmed()
    }

    /// The fewest digits that tell `x` from the other values of `dtype`.
    ///
    /// Rust's own shortest form breaks ties upward where NumPy takes the even digit, and does not
    /// know f16, so it only says where to start.
    #[inline]
    pub(super) fn shortest(x: f64, dtype: DType) -> Self {
        let fewest = match dtype {
            DType::F16 => 1,
            DType::F32 => Self::read(format_args!("{:e}", x as f32)).count(),
            _ => Self::read(format_args!("{x:e}")).count(),
        };
        let reads_back = |candidate: &Self| {
            let text = Text::of(format_args!("{}e{}", candidate.digits, candidate.scale));
            match dtype {
                DType::F32 => text.as_str().parse() == Ok(x as f32),
                _ => text.as_str().parse().is_ok_and(|read| rounded_to(dtype, read) == x),
            }
        };
        let mut candidates = (fewest..=17).flat_map(|count| {
            let nearest = Self::read(format_args!("{x:.0$e}", count - 1));
            // Above a power of two the gap is twice that below, so the next one up may fit instead.
            [nearest, Self { digits: nearest.digits + 1, ..nearest }]
        });
        candidates.find(reads_back).map_or_else(|| Self::significant(x, 17), Self::trimmed)
    }

    #[inline]
    fn trimmed(self) -> Self {
        match self.digits {
            0 => Self { digits: 0, scale: 0 },
            digits if digits % 10 == 0 => {
                Self { digits: digits / 10, scale: self.scale + 1 }.trimmed()
            }
            _ => self,
        }
    }

    /// The number of significant digits.
    #[inline]
    pub(super) fn count(self) -> usize {
        self.digits.checked_ilog10().unwrap_or(0) as usize + 1
    }

    /// The power of ten of the first digit.
    #[inline]
    pub(super) fn exponent(self) -> i32 {
        self.scale + self.count() as i32 - 1
    }

    /// The number of digits after the point.
    #[inline]
    pub(super) fn decimals(self) -> usize {
        self.scale.min(0).unsigned_abs() as usize
    }

    /// The number of digits before the point.
    #[inline]
    pub(super) fn whole_digits(self) -> usize {
        self.exponent().max(0) as usize + 1
    }

    /// This number divided by its power of ten.
    #[inline]
    pub(super) fn mantissa(self) -> Self {
        Self { scale: self.scale - self.exponent(), ..self }
    }

    /// Writes the digits with `decimals` after the point, and `bare` for the point if there are none.
    #[inline]
    pub(super) fn write(self, out: &mut dyn Write, decimals: usize, bare: &str) -> fmt::Result {
        for power in (-(decimals as i32)..self.whole_digits() as i32).rev() {
            let unit = u32::try_from(power - self.scale).ok().and_then(|at| 10u64.checked_pow(at));
            let digit = unit.map_or(0, |unit| self.digits / unit % 10);
            out.write_str(if power == -1 { "." } else { "" })?;
            out.write_char(char::from(b'0' + digit as u8))?;
        }
        out.write_str(if decimals == 0 { bare } else { "" })
    }
}
