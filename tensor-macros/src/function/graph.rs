//! The dataflow graph of a run of statements.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Expr;

use super::liveness::{Locals, untagged};
use super::operation::{Operation, is_literal, is_place, operands, operation, referent, sliced};
use crate::input::{is_punct, stream};

/// A value. Its inputs come before it.
#[derive(Clone, Debug)]
pub enum Node {
    /// An inert expression, and the local whose buffer it may lend.
    Operand {
        tokens: TokenStream,
        lender: Option<usize>,
    },
    /// A literal, which is never shared because each mention may have another type.
    Literal(TokenStream),
    /// A place, and the `s![..]` that picks a part of it.
    Slice(TokenStream, TokenStream),
    Operation(Operation, Vec<usize>),
}

impl Node {
    pub fn inputs(&self) -> &[usize] {
        if let Self::Operation(_, inputs) = self { inputs } else { &[] }
    }

    pub fn is_anchor(&self) -> bool {
        matches!(self, Self::Operation(operation, _) if operation.is_anchor())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The value that the statements are there for.
    pub result: Option<usize>,
}

impl Graph {
    /// The graph of `lets`, each a binding and a closed tree, and then of the tree `result`.
    ///
    /// It is `None` if one of those bindings is also mentioned anywhere else.
    pub fn build(
        lets: &[(Option<usize>, &Expr)],
        result: Option<&Expr>,
        locals: &Locals,
    ) -> Option<Self> {
        let mut builder = Builder { graph: Self::default(), bound: HashMap::new(), locals };
        for (binding, value) in lets {
            let node = builder.add(value);
            builder.bound.extend(binding.map(|binding| (binding, (node, 0))));
        }
        builder.graph.result = result.map(|result| builder.add(result));
        let all_inside = builder
            .bound
            .iter()
            .all(|(binding, (_, mentions))| locals.mentions(*binding) == *mentions);
        all_inside.then_some(builder.graph)
    }
}

struct Builder<'a> {
    graph: Graph,
    /// Each binding's node, and how often it has been mentioned.
    bound: HashMap<usize, (usize, usize)>,
    locals: &'a Locals,
}

impl Builder<'_> {
    fn add(&mut self, expr: &Expr) -> usize {
        let (expr, locals) = (referent(expr), self.locals);
        let binding = locals.binding(expr);
        if let Some((node, mentions)) = binding.and_then(|binding| self.bound.get_mut(&binding)) {
            *mentions += 1;
            return *node;
        }
        let node = match operation(expr) {
            Some(operation) => Node::Operation(
                operation,
                operands(expr).into_iter().map(|operand| self.add(operand)).collect(),
            ),
            None if let Some((whole, entries)) = sliced(expr) => {
                Node::Slice(untagged(whole), without_moves(entries))
            }
            None if is_literal(expr) => Node::Literal(untagged(expr)),
            None => Node::Operand {
                tokens: untagged(expr),
                lender: binding.filter(|_| locals.may_lend(expr)),
            },
        };
        self.graph.nodes.push(node);
        self.graph.nodes.len() - 1
    }
}

/// `entries` with a copy of each that is a variable. Another crate's `s![]` may take a range from
/// one, which the user's code must still find there.
fn without_moves(entries: &syn::Macro) -> TokenStream {
    let tokens = Vec::from_iter(entries.tokens.clone());
    let each = tokens.split(|token| is_punct(token, ',')).map(|entry| {
        let (is_local, entry) = (starts_in_lower_case(entry), stream(entry));
        match is_local && syn::parse2(entry.clone()).is_ok_and(|expr| is_place(&expr)) {
            true => quote!((::core::clone::Clone::clone(&#entry))),
            false => entry,
        }
    });
    syn::Macro { tokens: quote!(#(#each),*), ..entries.clone() }.into_token_stream()
}

fn starts_in_lower_case(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(name), ..] if !name.to_string().starts_with(char::is_uppercase))
}
