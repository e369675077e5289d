//! The nesting of a literal, and the check that it is not ragged.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::{Error, Result};

use crate::input;
use crate::shape::{MAX_RANK, Size, too_many_axes};

/// A literal, or a part of one.
pub enum Tree {
    /// An expression, left as tokens so that a long literal costs no parsing.
    Element(Vec<TokenTree>),
    List(Vec<Tree>, Span),
    /// `[item; count]`
    Repeat(Box<Tree>, Vec<TokenTree>, Span),
}

impl Tree {
    /// Parses what stands between a pair of brackets.
    pub fn parse(tokens: TokenStream, span: Span) -> Result<Self> {
        let flat: Vec<TokenTree> = tokens.clone().into_iter().collect();
        let Some(semicolon) = flat.iter().position(|token| input::is_punct(token, ';')) else {
            return Ok(Self::List(
                input::entries(tokens)?.into_iter().map(Self::item).collect::<Result<_>>()?,
                span,
            ));
        };
        let one = |tokens: &[TokenTree]| {
            <[_; 1]>::try_from(input::entries(input::stream(tokens)).ok()?).ok()
        };
        match (one(&flat[..semicolon]), one(&flat[semicolon + 1..])) {
            (Some([item]), Some([count])) => {
                Ok(Self::Repeat(Box::new(Self::item(item)?), count, span))
            }
            _ => Err(Error::new(
                flat[semicolon].span(),
                "a repeat is written `[item; count]`, as in `[[0.0; 3]; 2]`",
            )),
        }
    }

    fn item(tokens: Vec<TokenTree>) -> Result<Self> {
        match &tokens[..] {
            [TokenTree::Group(row)] if row.delimiter() == Delimiter::Bracket => {
                Self::parse(row.stream(), row.span())
            }
            [TokenTree::Group(row), TokenTree::Group(next), ..]
                if row.delimiter() == Delimiter::Bracket =>
            {
                Err(Error::new(next.span(), "expected a comma before this row"))
            }
            _ => Ok(Self::Element(tokens)),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Element(tokens) => input::span(tokens),
            Self::List(_, span) | Self::Repeat(_, _, span) => *span,
        }
    }

    fn children(&self) -> &[Self] {
        match self {
            Self::Element(_) => &[],
            Self::List(items, _) => items,
            Self::Repeat(item, ..) => std::slice::from_ref(item),
        }
    }

    /// The length of this row, or `None` for an element.
    fn size(&self) -> Result<Option<Size>> {
        match self {
            Self::Element(_) => Ok(None),
            Self::List(items, _) => Ok(Some(Size::Literal(items.len() as u64))),
            Self::Repeat(_, count, _) => match Size::parse(count)? {
                Size::Infer | Size::Open => {
                    Err(Error::new(input::span(count), "expected the number of repeats"))
                }
                size => Ok(Some(size)),
            },
        }
    }

    /// The size of each axis. A ragged literal is an error at its first short row.
    pub fn sizes(&self) -> Result<Vec<(Size, Span)>> {
        let mut sizes = Vec::new();
        let mut level = vec![self];
        while let Some(first) = level.first() {
            let lengths = level.iter().map(|tree| tree.size()).collect::<Result<Vec<_>>>()?;
            if let Some(odd) =
                lengths.iter().position(|length| length.is_some() != lengths[0].is_some())
            {
                return Err(Error::new(
                    level[odd].span(),
                    "ragged literal: rows and single elements are mixed",
                ));
            }
            let literal = |size: &Option<Size>| {
                if let Some(Size::Literal(size)) = size { Some(*size) } else { None }
            };
            let longest = lengths.iter().filter_map(literal).max().unwrap_or(0);
            let mut rows =
                lengths.iter().zip(&level).filter_map(|(size, tree)| Some((literal(size)?, tree)));
            if let Some((short, row)) = rows.find(|(size, _)| *size < longest) {
                let message = format!(
                    "ragged literal: this row has length {short}, but another has length {longest}"
                );
                return Err(Error::new(row.span(), message));
            }
            sizes.extend(first.size()?.map(|size| (size, first.span())));
            level = level.iter().flat_map(|tree| tree.children()).collect();
        }
        match sizes.get(MAX_RANK) {
            Some((_, span)) => Err(Error::new(*span, too_many_axes(sizes.len()))),
            None => Ok(sizes),
        }
    }

    /// The elements as written, in order.
    pub fn elements(&self) -> Vec<&[TokenTree]> {
        match self {
            Self::Element(tokens) => vec![tokens],
            _ => self.children().iter().flat_map(Self::elements).collect(),
        }
    }

    /// Whether there is a repeat anywhere.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Repeat(..)) || self.children().iter().any(Self::repeats)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    fn sizes(tokens: TokenStream) -> Result<Vec<u64>> {
        let sizes = Tree::parse(tokens, Span::call_site())?.sizes()?;
        Ok(sizes
            .iter()
            .map(|(size, _)| if let Size::Literal(size) = size { *size } else { u64::MAX })
            .collect())
    }

    #[test]
    fn measures_lists_and_repeats() {
        assert_eq!(sizes(quote!([[1, 2, 3], [0; 3]]; 4)).unwrap(), [4, 2, 3]);
        assert_eq!(sizes(quote!([], [])).unwrap(), [2, 0]);
    }

    #[test]
    fn names_both_lengths_of_a_ragged_literal() {
        let error = sizes(quote!([1], [2, 3])).unwrap_err();
        assert_eq!(
            error.to_string(),
            "ragged literal: this row has length 1, but another has length 2"
        );
        assert!(sizes(quote!([1], 2)).is_err());
    }
}
