//! `axis![]`.

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use crate::input::{self, Naming};
use crate::shape::MAX_RANK;

struct Position {
    /// The position as an `isize`.
    value: TokenStream,
    /// The position as a type's only value, if it is static.
    marker: Option<TokenStream>,
}

fn parse(root: &TokenStream, tokens: &[TokenTree]) -> Result<Position> {
    let (value, span) = (input::stream(tokens), input::span(tokens));
    let braced =
        matches!(tokens, [TokenTree::Group(block)] if block.delimiter() == Delimiter::Brace);
    let marker = match input::integer(tokens)? {
        Some(-1) => Some(quote_spanned!(span=> #root::shape::Last)),
        Some(position) => {
            let position = Literal::i128_unsuffixed(position);
            Some(quote_spanned!(span=> #root::shape::At::<#position>))
        }
        None if braced => Some(quote_spanned!(span=> #root::shape::At::<#value>)),
        None if input::naming(tokens) == Some(Naming::Constant) => {
            Some(quote_spanned!(span=> #root::shape::At::<{ #value }>))
        }
        None if syn::parse2::<syn::Expr>(value.clone()).is_ok() => None,
        None => return Err(Error::new_spanned(value, "expected an axis, such as `0` or `-1`")),
    };
    Ok(Position { value: quote_spanned!(span=> #root::__private::position(#value)), marker })
}

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    if tokens.to_string() == ".." {
        return Ok(quote!(#root::shape::Axes(..)));
    }
    let positions = input::entries(tokens)?
        .iter()
        .map(|entry| parse(root, entry))
        .collect::<Result<Vec<_>>>()?;
    let markers: Option<Vec<_>> =
        positions.iter().map(|position| position.marker.as_ref()).collect();
    let values = positions.iter().map(|position| &position.value);
    let list = match markers {
        Some(markers) if markers.len() <= MAX_RANK => quote!((#(#markers,)*)),
        _ if positions.len() == 1 => quote!((#(#values,)*)),
        _ => quote!([#(#values),*]),
    };
    Ok(quote!(#root::shape::Axes(#list)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(tokens: TokenStream) -> String {
        expand(&quote!(t), tokens).unwrap().to_string().replace(' ', "")
    }

    #[test]
    fn literals_become_types() {
        assert_eq!(expanded(quote!(0, -1)), "t::shape::Axes((t::shape::At::<0>,t::shape::Last,))");
    }

    #[test]
    fn one_run_time_axis_makes_the_list_a_value() {
        assert_eq!(
            expanded(quote!(0, k)),
            "t::shape::Axes([t::__private::position(0),t::__private::position(k)])"
        );
    }
}
