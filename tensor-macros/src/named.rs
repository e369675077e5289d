//! `dim!()`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, Result, Token, Visibility};

use crate::input::{self, Naming};

struct Declaration {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    size: Option<Expr>,
}

fn declaration(input: ParseStream) -> Result<Declaration> {
    let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
    let name: Ident = input.parse().map_err(|_| {
        input.error("expected a name, as in `dim!(Batch)` or `dim!(Vocab = 50257)`")
    })?;
    if input::naming(&[name.clone().into()]) != Some(Naming::Type) || name == "None" {
        return Err(Error::new(
            name.span(),
            "name a dim like a type, such as `Batch`, so that `shape![]` reads it as one",
        ));
    }
    let size = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
    Ok(Declaration { attributes, visibility, name, size })
}

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let list = |input: ParseStream| {
        if input.is_empty() {
            declaration(input)?;
        }
        Punctuated::<_, Token![,]>::parse_terminated_with(input, declaration)
    };
    let items = list.parse2(tokens)?.into_iter().map(
        |Declaration { attributes, visibility, name, size }| {
            // Errors print the tag, as in `Name<BatchDim>`. Its module keeps it from clashing.
            let (module, tag) = (format_ident!("__dim_{name}"), format_ident!("{name}Dim"));
            let size =
                size.map_or_else(|| quote!(#root::Dyn), |size| quote!(#root::Const<{ #size }>));
            let text = name.to_string();
            quote! {
                #[doc(hidden)]
                #[allow(non_snake_case)]
                mod #module {
                    pub struct #tag;
                }
                impl #root::__private::Name for #module::#tag {
                    type Size = #size;
                    const NAME: &'static str = #text;
                }
                #(#attributes)*
                #visibility type #name = #root::Named<#module::#tag>;
            }
        },
    );
    Ok(items.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn malformed_input_is_an_error() {
        for tokens in
            [quote!(), quote!(3), quote!(BATCH), quote!(batch), quote!(Batch =), quote!(Batch Seq)]
        {
            assert!(expand(&quote!(t), tokens.clone()).is_err(), "{tokens}");
        }
    }
}
