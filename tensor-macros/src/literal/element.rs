//! The element type of a literal, and each element's expression.

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Lit, Result, Token, Type};

use crate::input;

/// A literal's element type.
pub struct ElementType {
    /// The type, or `_` where the expressions decide.
    pub tokens: TokenStream,
    spelling: Spelling,
}

/// How a plain literal becomes an element.
enum Spelling {
    AsWritten,
    Float,
    Half,
    Complex,
    String,
}

/// What an expression made only of unsuffixed literals and operators is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Plain {
    Integer,
    Float,
    String,
}

fn plain(tokens: &[TokenTree]) -> Option<Plain> {
    let mut kind = None;
    for token in tokens {
        kind = kind.max(match token {
            TokenTree::Literal(literal) => Some(match Lit::new(literal.clone()) {
                Lit::Int(number) if number.suffix().is_empty() => Plain::Integer,
                Lit::Float(number) if number.suffix().is_empty() => Plain::Float,
                Lit::Str(_) | Lit::ByteStr(_) => Plain::String,
                _ => return None,
            }),
            TokenTree::Punct(punct) if "+-*/%".contains(punct.as_char()) => None,
            TokenTree::Group(group)
                if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None) =>
            {
                Some(plain(&group.stream().into_iter().collect::<Vec<_>>())?)
            }
            _ => return None,
        });
    }
    kind
}

/// Splits off a leading `Type:`.
pub fn split_type(tokens: TokenStream) -> (Option<Type>, TokenStream) {
    // Only a path can be one, which spares a long literal the parser.
    if !matches!(
        tokens.clone().into_iter().next(),
        Some(TokenTree::Ident(_) | TokenTree::Group(_) | TokenTree::Punct(_))
    ) {
        return (None, tokens);
    }
    let prefix = |input: ParseStream| {
        let named: Type = input.parse()?;
        input.parse::<Token![:]>()?;
        Ok((Some(named), input.parse()?))
    };
    prefix.parse2(tokens.clone()).unwrap_or((None, tokens))
}

fn last_name(named: &Type) -> Option<String> {
    match named {
        Type::Group(group) => last_name(&group.elem),
        Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

impl ElementType {
    /// The named type, or the one that the elements imply.
    pub fn new(root: &TokenStream, named: Option<Type>, elements: &[&[TokenTree]]) -> Self {
        let (tokens, spelling) = match named {
            Some(named) => match (last_name(&named).as_deref(), quote!(#named)) {
                (Some("f32" | "f64"), tokens) => (tokens, Spelling::Float),
                // Not the user's path: the bare name is also a primitive type that is not stable.
                (Some("f16"), _) => (quote!(#root::f16), Spelling::Half),
                (Some("bf16"), _) => (quote!(#root::bf16), Spelling::Half),
                (Some("Complex" | "Complex32" | "Complex64"), tokens) => {
                    (tokens, Spelling::Complex)
                }
                (Some("ByteString"), tokens) => (tokens, Spelling::String),
                (_, tokens) => (tokens, Spelling::AsWritten),
            },
            None => {
                let kinds: Vec<Option<Plain>> =
                    elements.iter().map(|tokens| plain(tokens)).collect();
                match (kinds.iter().max().copied().flatten(), kinds.contains(&None)) {
                    (Some(Plain::String), _) => (quote!(#root::ByteString), Spelling::String),
                    (Some(Plain::Float), false) => (quote!(f32), Spelling::Float),
                    (Some(Plain::Integer), false) => (quote!(i32), Spelling::AsWritten),
                    _ => (quote!(_), Spelling::AsWritten),
                }
            }
        };
        Self { tokens, spelling }
    }

    /// The expression for one element.
    pub fn spell(&self, root: &TokenStream, tokens: &[TokenTree]) -> Result<TokenStream> {
        let (written, span, element) = (input::stream(tokens), input::span(tokens), &self.tokens);
        if !matches!(tokens.last(), Some(TokenTree::Literal(_)))
            || tokens.len() > 2
            || tokens.len() == 2 && !input::is_punct(&tokens[0], '-')
        {
            let message = "expected an element; separate elements with commas";
            syn::parse2::<syn::Expr>(written.clone())
                .map_err(|_| Error::new_spanned(&written, message))?;
        }
        let number = || matches!(plain(tokens), Some(Plain::Integer | Plain::Float));
        Ok(match (&self.spelling, tokens) {
            (Spelling::String, _) => quote_spanned!(span=> #root::ByteString::from(#written)),
            (Spelling::Float, _) => as_float(tokens),
            (Spelling::Half, _) if number() => {
                let value = as_float(tokens);
                quote_spanned!(span=> <#element>::from_f32_const(#value))
            }
            (Spelling::Complex, _) if number() => {
                let value = as_float(tokens);
                quote_spanned!(span=> <#element>::new(#value, 0.0))
            }
            (Spelling::Complex, [TokenTree::Group(pair)]) => {
                match &input::entries(pair.stream())?[..] {
                    [re, im] => {
                        let (re, im) = (as_float(re), as_float(im));
                        quote_spanned!(span=> <#element>::new(#re, #im))
                    }
                    _ => written,
                }
            }
            _ => written,
        })
    }
}

/// The expression, with a lone integer literal written as a float.
fn as_float(tokens: &[TokenTree]) -> TokenStream {
    match (plain(tokens), input::integer(tokens)) {
        (Some(Plain::Integer), Ok(Some(value))) => {
            let mut magnitude = Literal::f64_unsuffixed(value.unsigned_abs() as f64);
            magnitude.set_span(input::span(tokens));
            let sign = &tokens[..tokens.len() - 1];
            quote!(#(#sign)* #magnitude)
        }
        _ => input::stream(tokens),
    }
}
