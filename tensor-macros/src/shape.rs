//! `shape![]` and `dims![]`.

use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Error, Result};
use tensor_core_tables::sizes;

use crate::input::{self, Naming};

/// The highest static rank.
pub const MAX_RANK: usize = 6;

/// One entry of either macro.
pub enum Size {
    Literal(u64),
    /// `-1`
    Infer,
    /// `None`
    Open,
    /// `N` or `{ 2 * N }`
    Constant(TokenStream),
    /// `Batch` or `type B`
    Type(TokenStream),
    /// `rows` or `x.len()`
    Value(TokenStream),
}

impl Size {
    pub fn parse(tokens: &[TokenTree]) -> Result<Self> {
        let all = input::stream(tokens);
        Ok(match (input::integer(tokens)?, tokens) {
            (Some(-1), _) => Self::Infer,
            (Some(size), _) => Self::Literal(
                size.try_into()
                    .map_err(|_| Error::new_spanned(all, "a size cannot be negative"))?,
            ),
            (_, [TokenTree::Ident(name)]) if name == "None" => Self::Open,
            (_, [TokenTree::Ident(name)]) if name == "_" => Self::Type(all),
            (_, [TokenTree::Ident(name), rest @ ..]) if name == "type" => {
                let dim = input::stream(rest);
                syn::parse2::<syn::Type>(dim.clone())
                    .map_err(|_| Error::new_spanned(all, "expected a dim after `type`"))?;
                Self::Type(dim)
            }
            (_, [TokenTree::Group(block)]) if block.delimiter() == Delimiter::Brace => {
                Self::Constant(all)
            }
            _ => match input::naming(tokens) {
                Some(Naming::Constant) => Self::Constant(quote!({ #all })),
                Some(Naming::Type) => Self::Type(all),
                _ if syn::parse2::<syn::Expr>(all.clone()).is_ok() => Self::Value(all),
                _ => {
                    return Err(Error::new_spanned(
                        all,
                        "expected a size, such as `3`, `N`, `Batch` or `None`",
                    ));
                }
            },
        })
    }

    /// This size as a dim type.
    pub fn to_type(&self, root: &TokenStream, span: Span) -> Result<TokenStream> {
        match self {
            Self::Literal(size) => {
                let size = Literal::u64_unsuffixed(*size);
                Ok(quote_spanned!(span=> #root::Const<#size>))
            }
            Self::Open => Ok(quote_spanned!(span=> #root::Dyn)),
            Self::Constant(size) => Ok(quote_spanned!(span=> #root::Const<#size>)),
            Self::Type(dim) => Ok(dim.clone()),
            Self::Infer => Err(Error::new(
                span,
                "a shape has no `-1`; write `None` for a size known only at run time",
            )),
            Self::Value(value) => Err(Error::new_spanned(
                value,
                "a run-time value cannot be part of a type; write `None`, or `{ .. }` around a constant expression",
            )),
        }
    }

    /// This size as an argument.
    pub fn to_value(&self, root: &TokenStream, span: Span) -> Result<TokenStream> {
        Ok(match self {
            Self::Literal(size) if !sizes::contains(*size) && *size < sizes::DENSE.pow(3) => {
                let digit = |place: u32| size / sizes::DENSE.pow(place) % sizes::DENSE;
                let parts = [*size, digit(2), digit(1), digit(0)].map(Literal::u64_unsuffixed);
                quote_spanned!(span=> #root::__private::Large::<#(#parts),*>)
            }
            Self::Literal(_) | Self::Constant(_) => {
                let dim = self.to_type(root, span)?;
                quote_spanned!(span=> <#dim as ::core::default::Default>::default())
            }
            Self::Type(dim) => quote_spanned!(span=> #root::__private::static_dim::<#dim>()),
            Self::Infer => quote_spanned!(span=> #root::shape::Infer),
            Self::Value(value) => quote_spanned!(span=> #root::shape::IntoDim::into_dim(#value)),
            Self::Open => {
                return Err(Error::new(
                    span,
                    "`dims![]` needs the size itself, as in `dims![rows, 3]`",
                ));
            }
        })
    }
}

fn parse(tokens: TokenStream) -> Result<Vec<(Size, Span)>> {
    let entries = input::entries(tokens)?;
    if let Some(extra) = entries.get(MAX_RANK) {
        return Err(Error::new_spanned(input::stream(extra), too_many_axes(entries.len())));
    }
    entries.iter().map(|entry| Ok((Size::parse(entry)?, input::span(entry)))).collect()
}

pub fn too_many_axes(rank: usize) -> String {
    format!(
        "a static shape has at most {MAX_RANK} axes, but this has {rank}; `AnyShape` holds any rank"
    )
}

pub fn expand_type(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let dims = parse(tokens)?
        .iter()
        .map(|(size, span)| size.to_type(root, *span))
        .collect::<Result<Vec<_>>>()?;
    Ok(quote!((#(#dims,)*)))
}

/// A `compile_error!` in a type's place is taken for `()`, which would cause a second error. As a
/// const argument it leaves the type unknown instead.
pub fn expand_type_or_error(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    Ok(expand_type(root, tokens).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!((#root::Const<{ #error }>,))
    }))
}

pub fn expand_value(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let sizes = parse(tokens)?;
    let dims =
        sizes.iter().map(|(size, span)| size.to_value(root, *span)).collect::<Result<Vec<_>>>()?;
    let mut inferred =
        sizes.iter().enumerate().filter(|(_, (size, _))| matches!(size, Size::Infer));
    match (inferred.next(), inferred.next()) {
        (None, _) => Ok(quote!((#(#dims,)*))),
        (Some((at, _)), None) => {
            let at = Literal::usize_unsuffixed(at);
            Ok(quote!(#root::shape::Inferred::<_, #at>((#(#dims,)*))))
        }
        (_, Some((_, (_, span)))) => {
            Err(Error::new(*span, "cannot reshape with two `-1`s: only one size can be inferred"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_constants_from_types_by_their_names() {
        let expanded =
            expand_type(&quote!(t), quote!(2, None, N, Batch, type B, { 2 * M })).unwrap();
        let expected =
            quote!((t::Const<2>, t::Dyn, t::Const<{ N }>, Batch, B, t::Const<{ 2 * M }>,));
        assert_eq!(expanded.to_string().replace(' ', ""), expected.to_string().replace(' ', ""));
    }

    #[test]
    fn a_literal_off_the_table_carries_its_digits() {
        let expanded =
            expand_value(&quote!(t), quote!(10007)).unwrap().to_string().replace(' ', "");
        assert_eq!(expanded, "(t::__private::Large::<10007,0,2,1815>,)");
    }

    #[test]
    fn malformed_input_is_an_error() {
        for tokens in [
            quote!(,),
            quote!(-2),
            quote!(1.5),
            quote!(type),
            quote!(a b),
            quote!(1, 1, 1, 1, 1, 1, 1),
        ] {
            assert!(expand_type(&quote!(t), tokens.clone()).is_err(), "{tokens}");
            assert!(expand_value(&quote!(t), tokens.clone()).is_err(), "{tokens}");
        }
    }
}
