//! The tokens that JSON and Python's literals have in common.

use alloc::string::String;
use alloc::vec::Vec;

use super::{MAX_RANK, Refusal, invalid};

type Result<T> = core::result::Result<T, Refusal>;

/// Bounds the recursion on values that are skipped.
const MAX_DEPTH: usize = 32;

pub(super) struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
    /// Whether single quotes, trailing commas and Python 2's `3L` are allowed.
    python: bool,
}

impl<'a> Cursor<'a> {
    pub(super) fn json(text: &'a str) -> Self {
        Self { text, rest: text, python: false }
    }

    pub(super) fn python(text: &'a str) -> Self {
        Self { python: true, ..Self::json(text) }
    }

    pub(super) fn expected(&self, what: &str) -> Refusal {
        let at = self.text.len() - self.rest.len();
        let found: String = self.rest.chars().take(12).collect();
        invalid!("malformed header: expected {what} at its byte {at}, but found {found:?}")
    }

    pub(super) fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.chars().next()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&alloc::format!("`{token}`"))) }
    }

    pub(super) fn end(&mut self) -> Result<()> {
        self.peek().map_or(Ok(()), |_| Err(self.expected("the end")))
    }

    fn list(
        &mut self,
        [open, close]: [&str; 2],
        item: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        let mut may_close = true;
        while !(may_close && self.eat(close)) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
            may_close = self.python;
        }
        Ok(())
    }

    /// Calls `value` after each key of an object or dict.
    pub(super) fn object(
        &mut self,
        value: &mut dyn FnMut(&mut Self, String) -> Result<()>,
    ) -> Result<()> {
        self.list(["{", "}"], &mut |cursor| {
            let key = cursor.string()?;
            cursor.expect(":")?;
            value(cursor, key)
        })
    }

    /// A list or tuple of sizes or offsets.
    pub(super) fn numbers(&mut self) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        self.list(if self.python { ["(", ")"] } else { ["[", "]"] }, &mut |cursor| {
            if numbers.len() == MAX_RANK {
                return Err(Refusal::Limit(alloc::format!("a shape has over {MAX_RANK} axes")));
            }
            numbers.push(cursor.number()?);
            Ok(())
        })?;
        Ok(numbers)
    }

    fn number(&mut self) -> Result<u64> {
        self.peek();
        let (digits, rest) =
            self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        if digits.is_empty() {
            return Err(self.expected("a whole number that is not negative"));
        }
        self.rest = rest.strip_prefix('L').filter(|_| self.python).unwrap_or(rest);
        digits
            .parse()
            .map_err(|_| Refusal::Limit(alloc::format!("the size {digits:.40} overflows")))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let quote = match self.peek() {
            Some('"') => '"',
            Some('\'') if self.python => '\'',
            _ => return Err(self.expected("a string")),
        };
        self.next_char()?;
        let mut string = String::new();
        loop {
            match self.next_char()? {
                '\\' => string.push(self.escape()?),
                end if end == quote => return Ok(string),
                other => string.push(other),
            }
        }
    }

    fn next_char(&mut self) -> Result<char> {
        let mut chars = self.rest.chars();
        let next = chars.next().ok_or_else(|| self.expected("a closing quote"))?;
        self.rest = chars.as_str();
        Ok(next)
    }

    fn escape(&mut self) -> Result<char> {
        Ok(match self.next_char()? {
            same @ ('"' | '\\' | '/') => same,
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => {
                let mut units = [self.hex()?, 0];
                if let (0xd800..0xdc00, Some(rest)) = (units[0], self.rest.strip_prefix("\\u")) {
                    self.rest = rest;
                    units[1] = self.hex()?;
                }
                let decoded = char::decode_utf16(units).next().and_then(|decoded| decoded.ok());
                decoded.ok_or_else(|| self.expected("a whole surrogate pair"))?
            }
            _ => return Err(self.expected("a known escape")),
        })
    }

    fn hex(&mut self) -> Result<u16> {
        (0..4).try_fold(0, |high, _| {
            let digit =
                self.next_char()?.to_digit(16).ok_or_else(|| self.expected("hex digits"))?;
            Ok(high << 4 | digit as u16)
        })
    }

    /// Passes over one JSON value of any kind.
    pub(super) fn skip(&mut self, depth: usize) -> Result<()> {
        match self.peek() {
            _ if depth > MAX_DEPTH => Err(self.expected("less nesting")),
            Some('{') => self.object(&mut |cursor, _| cursor.skip(depth + 1)),
            Some('[') => self.list(["[", "]"], &mut |cursor| cursor.skip(depth + 1)),
            Some('"') => self.string().map(drop),
            _ => {
                let in_word = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
                let rest = self.rest.trim_start_matches(in_word);
                if rest.len() == self.rest.len() {
                    return Err(self.expected("a value"));
                }
                self.rest = rest;
                Ok(())
            }
        }
    }
}

/// Fills `slot`, which a repeated key would find full.
pub(super) fn set_once<T>(slot: &mut Option<T>, key: &str, value: T) -> Result<()> {
    slot.replace(value).map_or(Ok(()), |_| Err(repeated(key)))
}

pub(super) fn repeated(key: &str) -> Refusal {
    invalid!("malformed header: the key {key:?} is repeated")
}

pub(super) fn required<T>(slot: Option<T>, key: &str) -> Result<T> {
    slot.ok_or_else(|| invalid!("malformed header: the key {key:?} is missing"))
}
