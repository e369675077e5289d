//! Tokens as text, in a small part of a tokenizer's memory.

use tokenizers::decoders::byte_level::ByteLevel;
use tokenizers::{Decoder, Result, Tokenizer};

/// Spells a stream of tokens.
pub struct Spelling {
    /// Every token's symbols, one token after another, and where each token starts.
    symbols: String,
    starts: Vec<usize>,
    /// The symbols of tokens that end inside a character.
    waiting: String,
}

impl Spelling {
    pub fn new(tokenizer: &Tokenizer, tokens: u32) -> Self {
        let (mut symbols, mut starts) = (String::new(), vec![0]);
        for token in 0..tokens {
            symbols.extend(tokenizer.id_to_token(token));
            starts.push(symbols.len());
        }
        Self { symbols, starts, waiting: String::new() }
    }

    /// The text that `token` completes. Tokens beyond those known have none.
    pub fn step(&mut self, token: u32) -> Result<String> {
        if let Some(&[start, end, ..]) = self.starts.get(token as usize..) {
            self.waiting += &self.symbols[start..end];
        }
        let text = ByteLevel::default().decode(vec![self.waiting.clone()])?;
        if text.ends_with(char::REPLACEMENT_CHARACTER) {
            return Ok(String::new());
        }
        self.waiting.clear();
        Ok(text)
    }
}
