//! A graph as a `fuse::Group`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::graph::{Graph, Node};
use super::operation::Operation;

/// The locals whose buffers `graph` may take. A group with a product writes into that instead.
pub fn lenders(graph: &Graph) -> Vec<(usize, &TokenStream)> {
    let anchored = graph.nodes.iter().any(Node::is_anchor);
    let lender = |node| match node {
        &Node::Operand { ref tokens, lender: Some(binding) } if !anchored => {
            Some((binding, tokens))
        }
        _ => None,
    };
    graph.nodes.iter().filter_map(lender).collect()
}

/// `Group(program, anchor).call`, for a graph that [`is_one_kernel`](super::passes::is_one_kernel).
pub fn group(fuse: &TokenStream, graph: &Graph, lend: bool, call: &TokenStream) -> TokenStream {
    let span = Span::mixed_site();
    let lenders = if lend { lenders(graph) } else { Vec::new() };
    let operand = |at: usize| match &graph.nodes[at] {
        Node::Operand { tokens, lender: Some(binding) }
            if lenders.iter().any(|(lender, _)| lender == binding) =>
        {
            quote!(&mut #tokens)
        }
        Node::Operand { tokens, .. } | Node::Literal(tokens) => quote!(&(#tokens)),
        Node::Operation(..) | Node::Slice(..) => unreachable!("a product's operands are stored"),
    };
    let held = |at: usize| {
        let operand = operand(at);
        quote!(#fuse::Hold(#operand).hold())
    };

    let (name, mut anchor) = (Ident::new("__anchor", span), quote!(#fuse::NoAnchor));
    let mut program = quote!(());
    // The slot that holds each node's value, and the number of slots so far.
    let (mut slots, mut count) = (vec![0; graph.nodes.len()], 0);
    for (at, node) in graph.nodes.iter().enumerate() {
        let inputs =
            node.inputs().iter().map(|&input| slot(fuse, (count - slots[input]).max(1) - 1));
        let function = |function: &str| {
            let function = format_ident!("{function}");
            quote!(#fuse::functions::#function)
        };
        let step = match node {
            Node::Operation(Operation::Unary(unary), _) => {
                let function = function(unary);
                quote!(#fuse::Unary::<#function, #(#inputs),*>(#fuse::PhantomData))
            }
            Node::Operation(Operation::Cast(target), _) => {
                quote!(#fuse::Unary::<#fuse::functions::Cast<#target>, #(#inputs),*>(#fuse::PhantomData))
            }
            Node::Operation(Operation::Binary(binary), _) => {
                let function = function(binary);
                quote!(#fuse::Binary::<#function, #(#inputs),*>(#fuse::PhantomData))
            }
            Node::Operation(Operation::Select, _) => {
                quote!(#fuse::Select::<#(#inputs),*>(#fuse::PhantomData))
            }
            Node::Operation(Operation::Reduce { function: reducer, keep }, reduced) => {
                let function = function(reducer);
                let step =
                    quote!(#fuse::Rowwise::<#function, #(#inputs,)* #keep>(#fuse::PhantomData), ());
                // Later nodes read the stored row.
                (slots[reduced[0]], count) = (count, count + 1);
                step
            }
            Node::Operation(product, operands) => {
                let (a, b) = (held(operands[0]), held(operands[1]));
                anchor = match product {
                    Operation::Conv2d => {
                        let options = operand(operands[2]);
                        quote!(#fuse::Conv2dOf(#a, #b, #options))
                    }
                    _ => quote!(#fuse::MatMulOf(#a, #b)),
                };
                quote!(#name.node())
            }
            Node::Slice(whole, entries) => {
                quote!(#fuse::PartOf(#fuse::Hold(&(#whole)).hold(), #entries).node())
            }
            _ if graph
                .nodes
                .iter()
                .all(|user| user.is_anchor() || !user.inputs().contains(&at)) =>
            {
                continue;
            }
            _ => {
                let held = held(at);
                quote!(#held.node())
            }
        };
        program = quote!((#program, #step));
        (slots[at], count) = (count, count + 1);
    }
    quote_spanned!(span=> match &#anchor { #name => #fuse::Group(#program, #name).#call })
}

/// The type that names the slot `back` places before the newest.
fn slot(fuse: &TokenStream, back: usize) -> TokenStream {
    (0..back).fold(quote!(#fuse::Here), |slot, _| quote!(#fuse::Back<#slot>))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::function::liveness::Locals;
    use crate::function::passes::merge_repeats;

    fn program(expr: syn::Expr) -> String {
        let graph = merge_repeats(&Graph::build(&[], Some(&expr), &Locals::default()).unwrap());
        let text = group(&quote!(f), &graph, true, &quote!(run())).to_string().replace(' ', "");
        ["f::", "functions::", "(PhantomData)", ".hold()", ".node()"]
            .iter()
            .fold(text, |text, noise| text.replace(noise, ""))
    }

    #[test]
    fn a_products_operands_take_no_slot() {
        assert_eq!(
            program(syn::parse_quote!(x.matmul(w) + b)),
            "match&MatMulOf(Hold(&(x)),Hold(&(w))){__anchor=>Group(((((),__anchor),Hold(&(b))),Binary::<Add,Back<Here>,Here>),__anchor).run()}"
        );
    }

    #[test]
    fn a_reduced_value_is_read_back_from_its_stored_row() {
        let program = program(syn::parse_quote!(x.exp() / x.exp().sum(axis![-1].keep())));
        assert!(
            program.contains("Rowwise::<Sum,Here,true>,()),Binary::<Div,Back<Here>,Here>"),
            "{program}"
        );
    }
}
