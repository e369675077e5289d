//! `ragged![]`.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

use super::element::{self, ElementType};
use super::tree::Tree;
use crate::shape::{MAX_RANK, too_many_axes};

/// The row splits of each axis after the first.
fn splits(rows: &[Tree]) -> Result<Vec<Vec<usize>>> {
    let mut level: Vec<&Tree> = rows.iter().collect();
    let mut all = Vec::new();
    while all.is_empty() || level.iter().any(|tree| !matches!(tree, Tree::Element(_))) {
        let (mut splits, mut next) = (vec![0], Vec::new());
        for tree in level {
            let message = match tree {
                Tree::List(_, _) if all.len() + 2 > MAX_RANK => &too_many_axes(all.len() + 2),
                Tree::List(items, _) => {
                    next.extend(items);
                    splits.push(next.len());
                    continue;
                }
                Tree::Repeat(..) => "`ragged![]` has no repeats; write the row out",
                Tree::Element(_) if all.is_empty() => {
                    "expected a row, as in `ragged![[1, 2], [3]]`"
                }
                Tree::Element(_) => "ragged![]: every element must be nested equally deep",
            };
            return Err(Error::new(tree.span(), message));
        }
        all.push(splits);
        level = next;
    }
    Ok(all)
}

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let (named, rest) = element::split_type(tokens);
    let tree = Tree::parse(rest, Span::call_site())?;
    let Tree::List(rows, _) = &tree else {
        return Err(Error::new(tree.span(), "`ragged![]` has no repeats; write the rows out"));
    };
    let (splits, elements) = (splits(rows)?, tree.elements());
    let element = ElementType::new(root, named, &elements);
    let values =
        elements.iter().map(|tokens| element.spell(root, tokens)).collect::<Result<Vec<_>>>()?;
    let (element, count) = (&element.tokens, Literal::usize_unsuffixed(rows.len()));
    let axes = splits.iter().map(|_| quote!(#root::Dyn));
    Ok(quote! {
        #root::__private::ragged_literal::<#element, (#root::Const<#count>, #(#axes),*), _>(
            [#(#values),*],
            &[#(&[#(#splits),*]),*],
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_items_of_each_level() {
        let Ok(Tree::List(rows, _)) =
            Tree::parse(quote!([[1, 2], []], [], [[3]]), Span::call_site())
        else {
            panic!("a list");
        };
        assert_eq!(splits(&rows).unwrap(), [[0, 2, 2, 3], [0, 2, 2, 3]]);
    }

    #[test]
    fn malformed_input_is_an_error() {
        let deep = quote!([[[[[[1]]]]]]);
        for tokens in [quote!(1, 2), quote!([1], [[2]]), quote!([0; 2]), quote!([1]; 2), deep] {
            assert!(expand(&quote!(t), tokens.clone()).is_err(), "{tokens}");
        }
    }
}
