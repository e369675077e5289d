//! What the function-like macros share: the crate's path, and splitting tokens.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::{Error, Result};

/// Runs `expander` on the tokens after the leading `$crate`.
pub fn expand(
    tokens: TokenStream,
    expander: fn(&TokenStream, TokenStream) -> Result<TokenStream>,
) -> TokenStream {
    let mut tokens = tokens.into_iter();
    let root: TokenStream = tokens.next().into_iter().collect();
    expander(&root, tokens.collect()).unwrap_or_else(Error::into_compile_error)
}

/// The entries of a list. A comma may follow the last.
pub fn entries(tokens: TokenStream) -> Result<Vec<Vec<TokenTree>>> {
    let mut entries = vec![Vec::new()];
    // Commas inside a turbofish belong to the entry.
    let mut angles = 0usize;
    for token in tokens {
        let entry = entries.last_mut().expect("starts with one entry");
        let turbofish = angles > 0 || entry.last().is_some_and(|last| is_punct(last, ':'));
        if is_punct(&token, '<') && turbofish {
            angles += 1;
        } else if is_punct(&token, '>') {
            angles = angles.saturating_sub(1);
        }
        if angles > 0 || !is_punct(&token, ',') {
            entry.push(token);
        } else if entry.is_empty() {
            return Err(Error::new(token.span(), "expected an entry before this comma"));
        } else {
            entries.push(Vec::new());
        }
    }
    entries.pop_if(|entry| entry.is_empty());
    Ok(entries.into_iter().map(unwrapped).collect())
}

/// An entry without the invisible group that `macro_rules!` puts around a fragment.
fn unwrapped(entry: Vec<TokenTree>) -> Vec<TokenTree> {
    match &entry[..] {
        [TokenTree::Group(group)]
            if group.delimiter() == Delimiter::None && !group.stream().is_empty() =>
        {
            unwrapped(group.stream().into_iter().collect())
        }
        _ => entry,
    }
}

pub fn is_punct(token: &TokenTree, punct: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punct)
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn span(tokens: &[TokenTree]) -> Span {
    tokens.first().map_or_else(Span::call_site, TokenTree::span)
}

/// The value of an integer literal, with its sign.
pub fn integer(tokens: &[TokenTree]) -> Result<Option<i128>> {
    let (sign, literal) = match tokens {
        [TokenTree::Literal(literal)] => (1, literal),
        [minus, TokenTree::Literal(literal)] if is_punct(minus, '-') => (-1, literal),
        _ => return Ok(None),
    };
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Int(integer) => Ok(Some(sign * i128::from(integer.base10_parse::<i64>()?))),
        _ => Err(Error::new(literal.span(), "expected a whole number")),
    }
}

/// What a path's last name says it is, by Rust's naming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// `N`, `HIDDEN`
    Constant,
    /// `Batch`
    Type,
    /// `rows`
    Value,
}

/// The naming of `tokens`, if they are a plain path.
pub fn naming(tokens: &[TokenTree]) -> Option<Naming> {
    let path = syn::parse2::<syn::Path>(stream(tokens)).ok()?;
    Some(naming_of(&path.segments.last()?.ident))
}

fn naming_of(name: &Ident) -> Naming {
    let name = name.to_string();
    match (
        name.trim_start_matches('_').starts_with(char::is_uppercase),
        name.contains(char::is_lowercase),
    ) {
        (true, false) => Naming::Constant,
        (true, true) => Naming::Type,
        (false, _) => Naming::Value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn a_comma_in_a_turbofish_does_not_split() {
        let lengths: Vec<usize> =
            entries(quote!(a, f::<A, B>(), b < c,)).unwrap().iter().map(Vec::len).collect();
        assert_eq!(lengths, [1, 9, 3]);
    }

    #[test]
    fn names_follow_rust() {
        let of = |tokens: TokenStream| naming(&tokens.into_iter().collect::<Vec<_>>());
        assert_eq!(of(quote!(config::HIDDEN_2)), Some(Naming::Constant));
        assert_eq!(of(quote!(Batch)), Some(Naming::Type));
        assert_eq!(of(quote!(rows)), Some(Naming::Value));
        assert_eq!(of(quote!(rows + 1)), None);
    }
}
