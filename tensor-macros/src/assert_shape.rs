//! `assert_shape!()` and `show_shape!()`.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::{Error, Result};

use crate::{input, shape};

/// A reference to the value, at its own span, so that the error points at it.
fn borrowed(tokens: &[TokenTree]) -> Result<TokenStream> {
    let value: syn::Expr = syn::parse2(input::stream(tokens))?;
    Ok(quote_spanned!(input::span(tokens)=> &(#value)))
}

pub fn expand_assert(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    if let [value, shape] = &input::entries(tokens)?[..]
        && let [TokenTree::Group(shape)] = &shape[..]
        && shape.delimiter() == Delimiter::Bracket
    {
        let (value, shape) = (borrowed(value)?, shape::expand_type(root, shape.stream())?);
        return Ok(quote::quote!(#root::__private::assert_shape::<#shape, _>(#value)));
    }
    Err(Error::new(
        Span::call_site(),
        "expected a tensor and a shape, as in `assert_shape!(x, [Batch, 3])`",
    ))
}

pub fn expand_show(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let [value] = &input::entries(tokens)?[..] else {
        return Err(Error::new(Span::call_site(), "expected one tensor, as in `show_shape!(x)`"));
    };
    let value = borrowed(value)?;
    Ok(quote::quote!(#root::__private::show_shape(#value)))
}
