//! `einsum!`.
//!
//! The compiler meets the dims of each index one pair at a time, as values of no size. The operands
//! are then multiplied from the left, each product under the type that its indices give it.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, LitStr, Result, Token};
use tensor_core_tables::einsum::{ELLIPSIS, Equation, kept};

use crate::shape::MAX_RANK;

/// An expression of the product's `Result`.
pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter();
    let first = arguments.next();
    let literal: LitStr = syn::parse2(quote!(#first)).map_err(|error| {
        let message = "expected an equation such as \"ij,jk->ik\"; \
                       the function `einsum` takes one that is known only at run time";
        Error::new(error.span(), message)
    })?;
    let (operands, text) = (Vec::from_iter(arguments), literal.value().replace(' ', ""));
    let refuse =
        |why| Error::new(literal.span(), format!("cannot take the einsum `{text}`: {why}"));
    let equation = Equation::parse(&text, operands.len()).map_err(refuse)?;
    let terms = Vec::from_iter(equation.terms().map(Vec::from));
    let result = String::from_iter(equation.result()).into_bytes();
    if text.contains(ELLIPSIS) || terms.iter().any(|term| term.len() > MAX_RANK) {
        return Err(refuse("only the function `einsum` takes `...`, or more than 6 axes"));
    }

    let own = quote!(#root::__private::einsum);
    let local = |name: String| Ident::new(&name, Span::mixed_site());
    let names = Vec::from_iter((0..terms.len()).map(|at| local(format!("x{at}"))));
    let (mut checks, mut dims) = (Vec::new(), BTreeMap::new());
    for (at, (term, name)) in terms.iter().zip(&names).enumerate() {
        // An error then underlines the operand.
        let last = quote::ToTokens::to_token_stream(&operands[at]).into_iter().last();
        let span = Span::mixed_site().located_at(last.map_or(literal.span(), |token| token.span()));
        let here = |name: &Ident| Ident::new(&name.to_string(), span);
        let axes = Vec::from_iter((0..term.len()).map(|axis| local(format!("x{at}_{axis}"))));
        let (rank, name) = (Literal::usize_unsuffixed(term.len()), here(name));
        checks.push(quote_spanned!(span=> let (#(#axes,)*) = #own::axes::<#rank, _, _>(#name);));
        for (&index, axis) in term.iter().zip(axes) {
            if let Some(earlier) = dims.insert(index, axis.clone()) {
                let (index, axis) = (char::from(index), here(&axis));
                checks.push(quote_spanned!(span=> let #axis = #own::same::<#index, _, _, _>(#earlier, #axis);));
            }
        }
    }

    let bytes = |term: &[u8]| Literal::byte_string(term);
    let shape = |indices: &[u8]| {
        let dims = indices.iter().rev().map(|index| &dims[index]);
        dims.fold(quote!(#own::SCALAR), |rest, dim| quote!(#own::before(#dim, #rest)))
    };
    let (x, mut indices) = (&names[0], bytes(&terms[0]));
    let (output, whole) = (bytes(&result), shape(&result));
    let mut product = quote!(#own::single((#x, #indices), (#whole, #output)));
    for at in 1..terms.len() {
        let (left, y, right) = (local("left".into()), &names[at], bytes(&terms[at]));
        let next = kept(&terms, at, &result);
        let (shape, next) = (shape(&next), bytes(&next));
        let rest = quote!((#y, #right), (#shape, #next));
        product = match at {
            1 => quote!(#own::pair((#x, #indices), #rest)),
            _ => quote!(#product.and_then(|#left| #own::pair((&#left, #indices), #rest))),
        };
        indices = next;
    }
    Ok(
        quote!(match (#(#own::operand(&(#operands)),)*) { (#(#names,)*) => { #(#checks)* #product } }),
    )
}

/// An expression of the product.
pub fn expand_plain(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    expand(root, tokens).map(|product| quote!(#root::__private::einsum::or_panic(#product)))
}
