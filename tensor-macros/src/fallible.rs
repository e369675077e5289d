//! `#[fallible]`: an operation's plain form and its `try_` form, from one function.
//!
//! It runs on every operation in every clean build, so it moves tokens and parses no body. They keep
//! their spans, and an error quotes the function as it is written.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{format_ident, quote};

pub fn expand(item: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(item);
    let (attributes, rest) = split_attributes(&tokens);
    let (body, signature) = rest.split_last().expect("an item has tokens");
    let (visibility, signature) = signature.split_at(find(signature, "fn") + 1);
    let [TokenTree::Ident(name), signature @ ..] = signature else {
        panic!("`#[fallible]` goes on a function")
    };
    let (signature, bounds) = signature.split_at(find(signature, "where"));
    let at = at_depth(signature, 0).find(|&at| matches!(signature[at], TokenTree::Group(_)));
    let (inputs, arrow) = signature.split_at(at.expect("a function has parameters") + 1);
    let output = arrow.get(2..).map_or(quote!(()), |output| quote!(#(#output)*));
    let result = quote!(crate::error::Result<#output>);

    let (generics, parameters) = (&inputs[..inputs.len() - 1], inside(&inputs[inputs.len() - 1]));
    let receiver = parameters.iter().find(|it| is(it, "self"));
    let is_associated = receiver.is_some() || arrow.iter().any(|it| is(it, "Self"));
    let try_name = format_ident!("try_{name}", span = name.span());

    let mut plain = body.clone();
    if let TokenTree::Group(written) = body {
        let tokens = inside(body);
        let statements = Vec::from_iter(tokens.split_inclusive(|it| is(it, ";")));
        let (checks, work) =
            statements.split_at(statements.iter().take_while(|it| is_check(it)).count());
        let (checks, rest) = (checks.concat(), work.concat());
        // A `const` block that both forms reached would give its error twice.
        let asserts = statements.iter().any(|it| is_const_block(it));
        let value = if (asserts || work.len() == 1) && !returns_early(&rest) {
            quote!(#(#rest)*)
        } else if asserts {
            quote!((|| -> #result { #(#rest)* })())
        } else {
            let (types, values) = (declared(generics, 1), declared(&parameters, 0));
            let owner = is_associated.then(|| quote!(Self::));
            let receiver = receiver.into_iter();
            quote!(#owner #try_name::<#(#types),*>(#(#receiver,)* #(#values),*))
        };
        let stream = quote!(#(#checks)* crate::error::or_panic({ #value }));
        let mut group = Group::new(Delimiter::Brace, stream);
        group.set_span(written.span());
        plain = group.into();
    }

    let is_for_both =
        |it: &&[TokenTree]| ["inline", "allow"].iter().any(|name| is(&inside(&it[1])[0], name));
    let for_both = attributes.chunks(2).filter(is_for_both).flatten();
    let link = if is_associated { format!("Self::{name}") } else { format!("{name}()") };
    let doc = format!("[`{name}`]({link}) with its error returned.");
    quote! {
        #(#attributes)* #[track_caller] #[allow(unused_mut, unused_braces)]
        #(#visibility)* #name #(#signature)* #(#bounds)* #plain

        #[doc = #doc] #(#for_both)*
        #(#visibility)* #try_name #(#inputs)* -> #result #(#bounds)* #body
    }
}

/// An item's attributes, and the rest of it.
pub fn split_attributes(item: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    item.split_at(2 * item.chunks(2).take_while(|it| is(&it[0], "#")).count())
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.starts_with(mark.as_char()),
        _ => false,
    }
}

/// The place of `word`, or the end.
fn find(tokens: &[TokenTree], word: &str) -> usize {
    tokens.iter().position(|it| is(it, word)).unwrap_or(tokens.len())
}

fn inside(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) => Vec::from_iter(group.stream()),
        _ => Vec::new(),
    }
}

/// The places of the tokens that lie within `wanted` pairs of angle brackets.
fn at_depth(tokens: &[TokenTree], wanted: usize) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        depth += usize::from(is(&tokens[at], "<"));
        depth -= usize::from(is(&tokens[at], ">") && !is(&tokens[at - 1], "-"));
        depth == wanted
    })
}

/// The names that a list of parameters or generics declares, without `self` and lifetimes.
fn declared(list: &[TokenTree], depth: usize) -> Vec<&Ident> {
    let opens = |it| ["<", ",", "const", "mut"].iter().any(|text| is(it, text));
    let names = at_depth(list, depth).filter_map(|at| match (&list[at], list.get(at + 1)?) {
        (TokenTree::Ident(name), TokenTree::Punct(next)) if at == 0 || opens(&list[at - 1]) => {
            let has_type = next.as_char() == ':' && next.spacing() == Spacing::Alone;
            (has_type || depth == 1 && ",>".contains(next.as_char())).then_some(name)
        }
        _ => None,
    });
    names.collect()
}

fn is_const_block(statement: &[TokenTree]) -> bool {
    let value = if is(&statement[0], "let") { statement.get(3..) } else { Some(statement) };
    matches!(value, Some([first, TokenTree::Group(_), ..]) if is(first, "const"))
}

/// Whether it is `const { .. }`, `let _ = ..` or `let () = ..`. The compiler names the user's line
/// only for a constant that the function which they called mentions itself.
fn is_check(statement: &[TokenTree]) -> bool {
    let binds_nothing =
        |it| is(it, "_") || matches!(it, TokenTree::Group(it) if it.stream().is_empty());
    is_const_block(statement)
        || matches!(statement, [first, it, ..] if is(first, "let") && binds_nothing(it))
}

fn returns_early(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|it| is(it, "?") || is(it, "return") || returns_early(&inside(it)))
}
