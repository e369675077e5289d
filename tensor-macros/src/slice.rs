//! `s![]`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::{Error, Expr, Lit, Result};

use crate::input;
use crate::shape::Size;

/// An index, a bound or a step.
enum Number {
    /// A literal or a constant, which is negated if the flag is set.
    Static(bool, Size),
    Value(TokenStream),
}

impl Number {
    fn parse(root: &TokenStream, tokens: &[TokenTree]) -> Result<Self> {
        let (all, span) = (input::stream(tokens), input::span(tokens));
        let (negated, magnitude) = match tokens {
            [minus, rest @ ..] if input::is_punct(minus, '-') => (true, rest),
            _ => (false, tokens),
        };
        if let [TokenTree::Group(group)] = magnitude
            && matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None)
            && !group.stream().is_empty()
            && let Self::Static(inner, size) = Self::parse(root, &Vec::from_iter(group.stream()))?
        {
            return Ok(Self::Static(negated != inner, size));
        }
        input::integer(magnitude)?;
        if has_name(all.clone()) && syn::parse2(all.clone()).is_ok_and(|it| is_arithmetic(&it)) {
            return Ok(Self::Static(false, Size::Constant(quote!({ #all }))));
        }
        match (Size::parse(magnitude), syn::parse2::<syn::Expr>(all.clone())) {
            (Ok(size @ (Size::Literal(_) | Size::Constant(_))), _) => {
                Ok(Self::Static(negated, size))
            }
            (Ok(dim @ Size::Type(_)), _) if !negated => Ok(Self::Value(dim.to_value(root, span)?)),
            (_, Ok(syn::Expr::Range(_))) => Err(Error::new_spanned(
                all,
                "`s![]` takes Python's ranges: write `1:3`, `:` for a whole axis, or `...` for several",
            )),
            // The call that this goes in has parentheses of its own.
            (_, Ok(syn::Expr::Paren(_))) if let [TokenTree::Group(group)] = tokens => {
                Ok(Self::Value(group.stream()))
            }
            (_, Ok(_)) => Ok(Self::Value(all)),
            (_, Err(_)) => Err(Error::new_spanned(
                all,
                "expected an index or a range, such as `-1`, `1:` or `::2`; a path goes in parentheses",
            )),
        }
    }

    fn literal(&self) -> Option<i128> {
        match self {
            Self::Static(negated, Size::Literal(size)) => {
                Some(if *negated { -i128::from(*size) } else { i128::from(*size) })
            }
            _ => None,
        }
    }

    /// The number in a type, if it is static.
    fn to_static(&self, root: &TokenStream, span: Span) -> Option<TokenStream> {
        let Self::Static(negated, size) = self else { return None };
        let sign = Ident::new(if *negated { "Minus" } else { "Plus" }, span);
        let size = size.to_value(root, span).ok()?;
        Some(quote_spanned!(span=> #root::__private::slice::#sign(#size)))
    }

    /// The number as an `isize`.
    fn to_offset(&self, root: &TokenStream, span: Span) -> Result<TokenStream> {
        let (sign, value) = match self {
            Self::Static(negated, size) => {
                let size = size.to_value(root, span)?;
                (negated.then(|| quote!(-)), quote!(#root::shape::IntoDim::into_dim(#size)))
            }
            Self::Value(value) => (None, value.clone()),
        };
        Ok(quote_spanned!(span=> #sign #root::__private::slice::Offset::offset(#value)))
    }
}

/// Whether this is arithmetic on whole numbers and constants, such as `BIAS + 3`. A constant of one
/// letter is taken for a generic parameter, with which a type cannot compute.
fn is_arithmetic(expression: &Expr) -> bool {
    let is_constant = |operand: &Expr| match operand {
        Expr::Lit(literal) => matches!(&literal.lit, Lit::Int(it) if it.suffix().is_empty()),
        Expr::Path(path) => path.path.get_ident().is_some_and(|name| {
            let name = name.to_string();
            name.len() > 1 && !name.contains(char::is_lowercase)
        }),
        other => is_arithmetic(other),
    };
    match expression {
        Expr::Paren(inner) => is_arithmetic(&inner.expr),
        Expr::Binary(both) => is_constant(&both.left) && is_constant(&both.right),
        _ => false,
    }
}

/// Whether these tokens name anything. Without a name, as in `1 - 2`, a value may be negative.
fn has_name(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_name(group.stream()),
        other => matches!(other, TokenTree::Ident(_)),
    })
}

enum Entry {
    Ellipsis,
    NewAxis,
    /// An entry that uses up an axis, as an expression.
    Axis(TokenStream),
}

fn is_none(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(name)] if name == "None")
}

fn parse(root: &TokenStream, tokens: &[TokenTree]) -> Result<Entry> {
    if tokens.len() == 3 && tokens.iter().all(|token| input::is_punct(token, '.')) {
        return Ok(Entry::Ellipsis);
    }
    if is_none(tokens) {
        return Ok(Entry::NewAxis);
    }
    let span = input::span(tokens);
    let number = |part: &[TokenTree]| match part.is_empty() || is_none(part) {
        true => Ok(None),
        false => Number::parse(root, part).map(Some),
    };
    let parts: Vec<_> = tokens.split(|token| input::is_punct(token, ':')).collect();
    let expression = match parts[..] {
        [index] => {
            let index = Number::parse(root, index)?;
            match (index.to_static(root, span), index.to_offset(root, span)?) {
                (Some(index), _) => quote_spanned!(span=> #root::__private::slice::Pick(#index)),
                (None, index) => quote_spanned!(span=> #root::__private::slice::SomeIndex(#index)),
            }
        }
        [start, stop] => range(root, span, number(start)?, number(stop)?, None)?,
        [start, stop, step] => range(root, span, number(start)?, number(stop)?, number(step)?)?,
        _ => {
            let message = "a range is `start:stop:step`; a path goes in parentheses";
            return Err(Error::new_spanned(input::stream(tokens), message));
        }
    };
    Ok(Entry::Axis(expression))
}

fn range(
    root: &TokenStream,
    span: Span,
    start: Option<Number>,
    stop: Option<Number>,
    step: Option<Number>,
) -> Result<TokenStream> {
    let path = quote_spanned!(span=> #root::__private::slice);
    let step = step.unwrap_or(Number::Static(false, Size::Literal(1)));
    match (start.as_ref().map(Number::literal), &stop, step.literal()) {
        (_, _, Some(0)) => return Err(Error::new(span, "cannot slice with a step of 0")),
        (None | Some(Some(0)), None, Some(1)) => return Ok(quote!(#path::Whole::<1>)),
        (None | Some(Some(-1)), None, Some(-1)) => return Ok(quote!(#path::Whole::<-1>)),
        (None | Some(Some(0)), Some(Number::Value(stop)), Some(1)) => {
            return Ok(quote_spanned!(span=> {
                #[allow(unused_imports)]
                use #path::UpToInteger as _;
                #path::UpTo(#stop).entry()
            }));
        }
        _ => {}
    }
    let in_type = |bound: &Option<Number>| match bound {
        Some(bound) => bound.to_static(root, span),
        None => Some(quote!(#path::Open)),
    };
    if let (Some(start), Some(stop), Some(step)) =
        (in_type(&start), in_type(&stop), step.to_static(root, span))
    {
        return Ok(quote!(#path::Span(#start, #stop, #step)));
    }
    let as_value = |bound: &Option<Number>| match bound {
        Some(bound) => {
            bound.to_offset(root, span).map(|at| quote!(::core::option::Option::Some(#at)))
        }
        None => Ok(quote!(::core::option::Option::None)),
    };
    let (start, stop, step) = (as_value(&start)?, as_value(&stop)?, step.to_offset(root, span)?);
    Ok(quote!(#path::SomeRange(#start, #stop, #step)))
}

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let path = quote!(#root::__private::slice);
    let (mut names, mut values, mut items) = (Vec::new(), Vec::new(), Vec::new());
    let (mut symbols, no_symbol) = (Vec::new(), quote!(::core::default::Default::default()));
    // The start of each link in the list of types, and where the `...` is.
    let (mut links, mut ellipsis) = (Vec::new(), None);
    for tokens in input::entries(tokens)? {
        match parse(root, &tokens)? {
            Entry::Ellipsis => {
                if ellipsis.replace(links.len()).is_some() {
                    let message = "a slice can have only one `...`";
                    return Err(Error::new_spanned(input::stream(&tokens), message));
                }
                items.push(quote!(#root::SliceItem::Ellipsis));
                links.push((quote!(Ellipsis), quote!()));
            }
            Entry::NewAxis => {
                items.push(quote!(#root::SliceItem::NewAxis));
                links.push((quote!(NewAxis), quote!()));
            }
            Entry::Axis(value) => {
                let name = format_ident!("entry_{}", names.len(), span = Span::mixed_site());
                items.push(quote!(#path::Entry::item(#name)));
                links.push((quote!(Then), quote!(#name,)));
                symbols.resize(items.len() - 1, no_symbol.clone());
                symbols.push(quote!(#path::Entry::symbol(#name)));
                names.push(name);
                values.push(value);
            }
        }
    }
    if let Some(at) = ellipsis {
        links[at + 1..].reverse();
    }
    let list =
        links.iter().rfold(quote!(()), |rest, (link, entry)| quote!(#path::#link(#entry #rest)));
    symbols.resize(items.len(), no_symbol);
    Ok(quote!({
        let (#(#names,)*) = (#(#values,)*);
        #root::shape::Slice::new([#(#items),*], [#(#symbols),*], #list)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(source: &str) -> String {
        let tokens = Vec::from_iter(source.parse::<TokenStream>().unwrap());
        let Entry::Axis(value) = parse(&quote!(t), &tokens).unwrap() else { panic!("{source}") };
        value.to_string().replace(' ', "").replace("t::__private::slice::", "")
    }

    #[test]
    fn a_range_over_the_whole_axis_keeps_its_dim() {
        assert_eq!([":", "0:", "::1", "None:None"].map(entry), ["Whole::<1>"; 4]);
        assert_eq!(["::-1", "-1::-1"].map(entry), ["Whole::<-1>"; 2]);
    }

    #[test]
    fn two_colons_part_a_start_from_a_step_unless_in_parentheses() {
        assert!(entry("i::k").starts_with("SomeRange"));
        assert_eq!(entry("(i::k)"), "SomeIndex(Offset::offset(i::k))");
        assert!(entry("-(config::N):").starts_with("Span(Minus"));
    }

    #[test]
    fn arithmetic_on_constants_is_static_unless_one_may_be_generic() {
        assert!(
            ["BIAS:BIAS + 3", "-(BIAS + 1):"].map(entry).iter().all(|it| it.starts_with("Span"))
        );
        assert!(
            ["N - 1", "bias + 3", "1 - 2"].map(entry).iter().all(|it| it.starts_with("SomeIndex"))
        );
    }

    #[test]
    fn malformed_input_is_an_error() {
        for source in [",", "::0", "1:2:3:4", "..., ...", "1..3", "..", "1.5", "a b", "-", "-:"] {
            assert!(expand(&quote!(t), source.parse().unwrap()).is_err(), "{source}");
        }
    }
}
