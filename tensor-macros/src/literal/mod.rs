//! `tensor![]` and `inline![]`.

mod element;
pub mod ragged;
mod tree;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Result;

use crate::shape::Size;
use element::ElementType;
use tree::Tree;

struct Parsed<'a> {
    root: &'a TokenStream,
    tree: Tree,
    element: ElementType,
    sizes: Vec<(Size, Span)>,
}

impl<'a> Parsed<'a> {
    fn new(root: &'a TokenStream, tokens: TokenStream) -> Result<Self> {
        let (named, rest) = element::split_type(tokens);
        let tree = Tree::parse(rest, Span::call_site())?;
        let sizes = tree.sizes()?;
        let element = ElementType::new(root, named, &tree.elements());
        Ok(Self { root, tree, element, sizes })
    }

    fn shape(&self) -> Result<TokenStream> {
        let dims = self
            .sizes
            .iter()
            .map(|(size, span)| size.to_type(self.root, *span))
            .collect::<Result<Vec<_>>>()?;
        Ok(quote!((#(#dims,)*)))
    }

    /// `tree` as nested Rust arrays.
    fn array(&self, tree: &Tree) -> Result<TokenStream> {
        Ok(match tree {
            Tree::Element(tokens) => self.element.spell(self.root, tokens)?,
            Tree::List(items, _) => {
                let items =
                    items.iter().map(|item| self.array(item)).collect::<Result<Vec<_>>>()?;
                quote!([#(#items),*])
            }
            Tree::Repeat(item, count, _) => {
                let item = self.array(item)?;
                quote!([#item; #(#count)*])
            }
        })
    }

    fn inline(&self) -> Result<TokenStream> {
        let (root, element, shape, array) =
            (self.root, &self.element.tokens, self.shape()?, self.array(&self.tree)?);
        Ok(quote!(#root::Inline::<#element, #shape>::new(#array)))
    }
}

pub fn expand_inline(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    Parsed::new(root, tokens)?.inline()
}

pub fn expand_tensor(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let literal = Parsed::new(root, tokens)?;
    let element = &literal.element.tokens;
    let values =
        literal.tree.elements().into_iter().map(|tokens| literal.element.spell(root, tokens));
    match (literal.tree.repeats(), &values.collect::<Result<Vec<_>>>()?[..]) {
        (false, values) => {
            let shape = literal.shape()?;
            Ok(quote!(#root::__private::from_flat::<#element, #shape, _>([#(#values),*])))
        }
        // One value repeated never passes through the stack, and its counts may be run-time values.
        (true, [value]) => {
            let dims = literal
                .sizes
                .iter()
                .map(|(size, span)| size.to_value(root, *span))
                .collect::<Result<Vec<_>>>()?;
            Ok(quote!(#root::Tensor::<#element, _>::full_of(#value, (#(#dims,)*))))
        }
        (true, _) => {
            let inline = literal.inline()?;
            Ok(quote!(#inline.to_tensor()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inline(tokens: TokenStream) -> String {
        expand_inline(&quote!(t), tokens).unwrap().to_string().replace(' ', "")
    }

    #[test]
    fn unsuffixed_numbers_are_f32_or_i32() {
        assert_eq!(inline(quote!(1, -2.5)), "t::Inline::<f32,(t::Const<2>,)>::new([1.0,-2.5])");
        assert_eq!(inline(quote!(1, 2 * 3)), "t::Inline::<i32,(t::Const<2>,)>::new([1,2*3])");
    }

    #[test]
    fn expressions_and_suffixes_leave_the_type_to_rustc() {
        assert_eq!(inline(quote!(x, 1.0)), "t::Inline::<_,(t::Const<2>,)>::new([x,1.0])");
        assert_eq!(inline(quote!(1u8)), "t::Inline::<_,(t::Const<1>,)>::new([1u8])");
    }

    #[test]
    fn malformed_input_is_an_error() {
        for tokens in [
            quote!(,),
            quote!(1 2),
            quote!(1;),
            quote!(;2),
            quote!(1, 2; 3),
            quote!([1][2]),
            quote!(0; -1),
        ] {
            assert!(expand_tensor(&quote!(t), tokens.clone()).is_err(), "{tokens}");
        }
    }
}
