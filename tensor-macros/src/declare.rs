//! `#[declare(..)]`: a trait from its only impl.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

pub fn expand(header: TokenStream, item: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(item);
    let (docs, rest) = crate::fallible::split_attributes(&tokens);
    let [start @ .., TokenTree::Group(body)] = rest else { panic!("`#[declare]` goes on an impl") };
    let methods = Vec::from_iter(body.stream());
    let is_body =
        |it: &TokenTree| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let (mut declared, mut defined) = (TokenStream::new(), TokenStream::new());
    for method in methods.split_inclusive(is_body) {
        let (attributes, function) = crate::fallible::split_attributes(method);
        let signature = &function[..function.len() - 1];
        declared.extend(quote!(#(#attributes)* #[fallible] #(#signature)*;));
        defined.extend(quote!(#[inline] #[fallible] #(#function)*));
    }
    let mut defined = Group::new(Delimiter::Brace, defined);
    defined.set_span(body.span());
    quote!(#(#docs)* #header { #declared } #(#start)* #defined)
}
