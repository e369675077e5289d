//! Messages for const assertions, which catch at build time what traits cannot see.

use core::marker::PhantomData;

use super::DimInfo;

/// What a const assertion about an argument of type `X` returns.
///
/// rustc names the caller's line only for a const block in the function that was called, so each
/// public function holds its own, and none calls another that has one. The type of an `impl Trait`
/// argument cannot be written there, but is inferred from where this goes, such as to `about`.
pub(crate) struct Asserted<X>(PhantomData<fn(&X)>);

impl<X> Asserted<X> {
    pub(crate) const HOLDS: Self = Self(PhantomData);

    #[inline(always)]
    pub(crate) fn about(self, _: &X) {}
}

/// Text that a `const fn` can build. What does not fit is cut.
pub(crate) struct Message {
    bytes: [u8; 320],
    len: usize,
}

impl Message {
    #[inline]
    pub(crate) const fn new(text: &str) -> Self {
        Self { bytes: [0; 320], len: 0 }.text(text)
    }

    #[inline]
    pub(crate) const fn text(mut self, text: &str) -> Self {
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            self = self.byte(*byte);
            rest = tail;
        }
        self
    }

    #[inline]
    pub(crate) const fn number(self, number: i128) -> Self {
        match number {
            ..0 => self.byte(b'-').number(-number),
            0..10 => self.byte(b'0' + number as u8),
            _ => self.number(number / 10).number(number % 10),
        }
    }

    /// Appends a shape as `shape![]` writes it.
    #[inline]
    pub(crate) const fn shape(mut self, dims: Option<&[DimInfo]>) -> Self {
        let Some(mut dims) = dims else { return self.text("AnyShape") };
        self = self.byte(b'[');
        while let [dim, rest @ ..] = dims {
            self = match (dim.name, dim.size) {
                (Some(name), _) => self.text(name),
                (None, Some(size)) => self.number(size as i128),
                (None, None) => self.text("None"),
            };
            self = self.text(if rest.is_empty() { "" } else { ", " });
            dims = rest;
        }
        self.byte(b']')
    }

    /// Stops the build with this message.
    #[track_caller]
    #[inline]
    pub(crate) const fn fail(self) -> ! {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => panic!("the shapes do not fit"),
        }
    }

    #[inline]
    const fn byte(mut self, byte: u8) -> Self {
        if self.len < self.bytes.len() {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        self
    }
}
