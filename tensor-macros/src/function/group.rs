//! Finds the statements that make one kernel, and writes both of their forms.
//!
//! A group is a closed tree that a statement evaluates first, with the `let`s just before it whose
//! values nothing else uses. No other code runs between them, so nothing is reordered.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Stmt};

use super::borrow::Borrows;
use super::emit;
use super::graph::Graph;
use super::liveness::{Locals, untagged};
use super::operation::{Known, operands, operation, referent};
use super::passes::{dead_ends, gains, is_one_kernel, merge_repeats, needed_for};
use super::split::bare;

/// The most groups that one function inlines. The optimiser's time grows as the square of their number.
const MOST_INLINED: usize = 4;

pub struct Groups<'a> {
    pub known: &'a Known,
    pub locals: &'a mut Locals,
    pub fuse: &'a TokenStream,
    /// Is shown what each group computes, fused or not: its result, then the `let`s which that needs.
    pub found: &'a mut dyn FnMut(&[&Expr]),
    /// The number of groups so far.
    pub count: usize,
}

/// `let name: Type = closed tree;`, or `let _ = ..`.
struct Let<'a> {
    binding: Option<usize>,
    written: Option<&'a syn::Type>,
    value: &'a Expr,
}

/// The kernels of a group: the one that runs, and those that are only checked.
struct Kernels {
    live: Option<Graph>,
    dead: Vec<Graph>,
}

/// The known operation that `statement` evaluates before anything else.
fn first_evaluated(statement: &mut Stmt) -> Option<&mut Expr> {
    let mut expr = match statement {
        Stmt::Local(local) if local.attrs.is_empty() => &mut *local.init.as_mut()?.expr,
        Stmt::Expr(expr, _) => expr,
        _ => return None,
    };
    while operation(expr).is_none() {
        expr = match expr {
            Expr::Assign(inner) if inner.attrs.is_empty() => &mut inner.right,
            Expr::Call(inner) if inner.attrs.is_empty() && matches!(*inner.func, Expr::Path(_)) => {
                inner.args.first_mut()?
            }
            Expr::Match(inner) if inner.attrs.is_empty() => &mut inner.expr,
            Expr::MethodCall(inner) if inner.attrs.is_empty() => &mut inner.receiver,
            Expr::Paren(inner) if inner.attrs.is_empty() => &mut inner.expr,
            Expr::Reference(inner) if inner.attrs.is_empty() => &mut inner.expr,
            Expr::Return(inner) if inner.attrs.is_empty() => inner.expr.as_mut()?,
            Expr::Try(inner) if inner.attrs.is_empty() => &mut inner.expr,
            Expr::Tuple(inner) if inner.attrs.is_empty() => inner.elems.first_mut()?,
            _ => return None,
        };
    }
    Some(expr)
}

impl Groups<'_> {
    fn is_closed(&self, expr: &Expr) -> bool {
        let Some(own) = operation(expr) else { return false };
        operands(expr).into_iter().all(|operand| {
            self.known.is_inert(operand)
                || self.known.is_slice(operand) && !own.is_anchor()
                || self.is_closed(referent(operand))
        })
    }

    fn reads(&self, trees: &[&Expr], binding: usize) -> bool {
        trees.iter().map(|tree| referent(tree)).any(|tree| {
            self.locals.binding(tree) == Some(binding) || self.reads(&operands(tree), binding)
        })
    }

    fn as_let<'s>(&self, statement: &'s Stmt) -> Option<Let<'s>> {
        let Stmt::Local(local) = statement else { return None };
        let init =
            local.init.as_ref().filter(|init| init.diverge.is_none() && local.attrs.is_empty())?;
        let (pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        let binding = match pattern {
            Pat::Ident(name) if name.mutability.is_none() => Some(Locals::declared(name)?),
            Pat::Wild(_) => None,
            _ => return None,
        };
        let is_slice = matches!(*init.expr, Expr::MethodCall(_)) && self.known.is_slice(&init.expr);
        (is_slice || self.is_closed(&init.expr)).then_some(Let {
            binding,
            written,
            value: &init.expr,
        })
    }

    fn kernels(&self, lets: &[Let<'_>], result: Option<&Expr>) -> Option<Kernels> {
        let lets: Vec<_> = lets.iter().map(|one| (one.binding, one.value)).collect();
        let graph = merge_repeats(&Graph::build(&lets, result, self.locals)?);
        let live = graph.result.map(|result| needed_for(&graph, result));
        let dead: Vec<Graph> =
            dead_ends(&graph).into_iter().map(|end| needed_for(&graph, end)).collect();
        live.iter().chain(&dead).all(is_one_kernel).then_some(Kernels { live, dead })
    }

    /// Makes a group of `result` and as many of the last of `before` as can join it. Those are taken
    /// away, and their declarations are returned with the group's code.
    fn fuse(
        &mut self,
        before: &mut Vec<Stmt>,
        result: Option<&Expr>,
    ) -> Option<(TokenStream, TokenStream)> {
        let (mut lets, mut kernels) = (Vec::new(), self.kernels(&[], result)?);
        for one in before.iter().rev().map_while(|statement| self.as_let(statement)) {
            lets.insert(0, one);
            let Some(larger) = self.kernels(&lets, result) else {
                lets.remove(0);
                break;
            };
            kernels = larger;
        }
        if let Some(result) = result {
            let mut needed = vec![result];
            for one in lets.iter().rev() {
                if one.binding.is_some_and(|binding| self.reads(&needed, binding)) {
                    needed.push(one.value);
                }
            }
            (self.found)(&needed);
        }
        if lets.is_empty() && !kernels.live.as_ref().is_some_and(gains) {
            return None;
        }
        let code = self.write(&lets, result, &kernels);
        before.truncate(before.len() - lets.len());
        Some(code)
    }

    fn write(
        &mut self,
        lets: &[Let<'_>],
        result: Option<&Expr>,
        kernels: &Kernels,
    ) -> (TokenStream, TokenStream) {
        let (fuse, span) = (self.fuse, Span::mixed_site());
        // The `let`s are declared where they were, so that what they hold is dropped where it was.
        // New names keep one from shadowing what the group reads.
        let name = |binding: usize| (binding, format_ident!("__let{binding}", span = span));
        let names: HashMap<usize, Ident> =
            lets.iter().filter_map(|one| one.binding.map(name)).collect();
        let as_written = |expr: &Expr| {
            let mut expr = bare(expr.clone());
            Rename { names: &names, locals: self.locals }.visit_expr_mut(&mut expr);
            Borrows { locals: self.locals, fuse }.visit_expr_mut(&mut expr);
            untagged(&expr)
        };
        let (mut declarations, mut steps) = (TokenStream::new(), TokenStream::new());
        for Let { binding, written, value } in lets {
            let (written, value) = (written.map(|written| quote!(: #written)), as_written(value));
            match binding.map(|binding| &names[&binding]) {
                Some(name) => {
                    declarations.extend(quote_spanned!(span=> let #name #written;));
                    steps.extend(quote_spanned!(span=> #name = #value;));
                }
                None => steps.extend(quote_spanned!(span=> let _ #written = #value;)),
            }
        }

        let checks =
            kernels.dead.iter().map(|dead| emit::group(fuse, dead, false, &quote!(skips())));
        let skips = quote_spanned!(span=> #[allow(overflowing_literals)] let __skips = true #(&& #checks)*;);
        let (Some(result), Some(live)) = (result.map(as_written), &kernels.live) else {
            return (declarations, quote_spanned!(span=> { #skips if !__skips { #steps } }));
        };
        // A result of the wrong type is reported at these two tokens, which span the user's expression.
        let ends = |token: Option<proc_macro2::TokenTree>| token.map_or(span, |token| token.span());
        let first = Ident::new("__as_written", ends(result.clone().into_iter().next()));
        let last = syn::Index { index: 0, span: ends(result.clone().into_iter().last()) };
        self.count += 1;
        let run = Ident::new(if self.count <= MOST_INLINED { "run" } else { "run_apart" }, span);
        let run = emit::group(fuse, live, true, &quote_spanned!(span=> #run(__skips)));
        let (bindings, lenders): (Vec<usize>, Vec<&TokenStream>) =
            emit::lenders(live).into_iter().unzip();
        bindings.into_iter().for_each(|binding| self.locals.lend(binding));
        let code = quote_spanned!(span=> ({
            #skips
            #[allow(overflowing_literals)]
            let __outcome = #run;
            match __outcome {
                ::core::result::Result::Err(__eager) => {
                    #steps
                    let #first = (#result,);
                    __eager.mark(&#first.0);
                    #first.#last
                }
                ::core::result::Result::Ok(__result) => {
                    #(#fuse::release(#lenders);)*
                    __result
                }
            }
        }));
        (declarations, code)
    }
}

impl VisitMut for Groups<'_> {
    super::skip_nested_bodies!();

    /// From the last statement back, so that each group takes all that it can.
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let verbatim = |tokens| Stmt::Expr(Expr::Verbatim(tokens), None);
        let mut done = Vec::new();
        while let Some(mut statement) = block.stmts.pop() {
            let unused =
                |one: Let<'_>| one.binding.is_none_or(|binding| self.locals.mentions(binding) == 0);
            if self.as_let(&statement).is_some_and(unused) {
                block.stmts.push(statement);
                if let Some((declarations, code)) = self.fuse(&mut block.stmts, None) {
                    done.push(verbatim(quote!(#declarations #code;)));
                    continue;
                }
                statement = block.stmts.pop().expect("just pushed");
            }
            let mut declarations = TokenStream::new();
            if let Some(first) =
                first_evaluated(&mut statement).filter(|first| self.is_closed(first))
                && let Some(group) = self.fuse(&mut block.stmts, Some(first))
            {
                (declarations, *first) = (group.0, Expr::Verbatim(group.1));
            }
            self.visit_stmt_mut(&mut statement);
            done.extend([statement, verbatim(declarations)]);
        }
        block.stmts = done.into_iter().rev().collect();
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !self.is_closed(expr) {
            visit_mut::visit_expr_mut(self, expr);
        } else if let Some((_, code)) = self.fuse(&mut Vec::new(), Some(expr)) {
            *expr = Expr::Verbatim(code);
        }
    }
}

struct Rename<'a> {
    names: &'a HashMap<usize, Ident>,
    locals: &'a Locals,
}

impl VisitMut for Rename<'_> {
    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        if let Some(new) =
            self.locals.binding(&path.clone().into()).and_then(|binding| self.names.get(&binding))
        {
            let name = &mut path.path.segments[0].ident;
            *name = Ident::new(&new.to_string(), new.span().located_at(name.span()));
        }
    }
}

#[cfg(test)]
mod tests {
    use quote::quote;

    /// The number of groups that run, and of dead ends that are only checked.
    fn count(body: proc_macro2::TokenStream) -> (usize, usize) {
        let text = crate::function::expand(quote!(crate = t), quote!(fn f(a: &T, b: &T) { #body }))
            .to_string();
        (text.matches(". run (").count(), text.matches(". skips (").count())
    }

    #[test]
    fn lets_that_only_the_result_uses_join_its_group() {
        assert_eq!(count(quote!(let x = a * b + a; let y = x.exp() * b; Ok(y / x))), (1, 0));
    }

    #[test]
    fn a_value_used_elsewhere_is_stored() {
        assert_eq!(count(quote!(let x = a * b + a; let y = x.exp() * b; (y, x))), (2, 0));
    }

    #[test]
    fn an_unknown_statement_ends_a_group() {
        assert_eq!(count(quote!(let x = a * b + a; log(); x.exp() * b)), (2, 0));
    }

    #[test]
    fn a_long_function_inlines_only_a_few_groups() {
        let step = quote!(log(a * b + a););
        let steps = core::iter::repeat_n(step, 20);
        assert_eq!(count(quote!(#(#steps)*)), (super::MOST_INLINED, 0));
    }

    #[test]
    fn unused_lets_are_only_checked() {
        assert_eq!(count(quote!(let x = a.exp(); let _ = b.exp(); a * b + a)), (1, 2));
        assert_eq!(count(quote!(let x = a.exp(); log())), (0, 1));
    }
}
