//! `#[function]`: parse, find the last uses, split at unknown calls, build graphs, and emit.
//!
//! | module | job |
//! |---|---|
//! | `operation` | which expressions are operations that the macro knows |
//! | `liveness` | which use of a local is its last |
//! | `repeats` | keeps a value that several groups would each compute |
//! | `split` | moves unknown calls out of expressions, so that what is left has no side effects between its operations |
//! | `group` | finds the statements that make one kernel |
//! | `graph`, `passes` | their dataflow graph, and the rewrites on it |
//! | `emit` | the graph as a program of `tensor_core`'s `fuse` module, beside the user's own code |
//! | `borrow` | borrows operands in the user's own code |

mod borrow;
mod emit;
mod graph;
mod group;
mod liveness;
mod operation;
mod passes;
mod repeats;
mod split;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Error, ItemFn, Result};

struct Options {
    eager: bool,
    root: TokenStream,
}

fn options(arguments: TokenStream) -> Result<Options> {
    let (mut eager, mut root) = (false, None);
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("eager") {
            eager = true;
        } else if option.path.is_ident("crate") {
            root = Some(option.value()?.parse::<syn::Path>()?.into_token_stream());
        } else {
            return Err(option.error("`#[function]` takes only `eager` and `crate = path`"));
        }
        Ok(())
    });
    parser.parse2(arguments)?;
    Ok(Options { eager, root: root.unwrap_or_else(crate::root::path) })
}

/// On a mistake the item is still emitted, so that the user sees one error and not one per call.
pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rewrite(arguments, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn rewrite(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let Options { eager, root } = options(arguments)?;
    let mut function = match syn::parse2::<ItemFn>(item.clone()) {
        Ok(function) => function,
        Err(_) if syn::parse2::<syn::Item>(item.clone()).is_ok() => {
            return Err(Error::new(
                proc_macro2::Span::call_site(),
                "`#[function]` goes on a function or method with a body",
            ));
        }
        // A syntax error, which rustc reports itself.
        Err(_) => return Ok(item),
    };
    if let Some(constness) = function.sig.constness {
        return Err(Error::new(constness.span, "`#[function]` cannot be `const`"));
    }
    let fuse = quote!(#root::__private::fuse);
    let known = operation::Known::new(&function.sig.generics);
    let mut locals = liveness::analyse(&mut function);
    if !eager && !locals.is_ambiguous {
        repeats::Repeats { known: &known, locals: &locals, fuse: &fuse }
            .compute_once(&mut function);
        form_groups(&mut function.block, &known, &mut locals, &fuse, &mut |_| {});
    }
    borrow::Borrows { locals: &locals, fuse: &fuse }.visit_block_mut(&mut function.block);
    liveness::finish(&mut function, &locals);
    function.block.stmts.insert(
        0,
        syn::parse_quote! {
            #[allow(unused_imports)]
            use #fuse::{NotATensor as _, Reuse as _, Unfused as _, UnfusedAnchor as _};
        },
    );
    Ok(function.into_token_stream())
}

fn form_groups(
    block: &mut syn::Block,
    known: &operation::Known,
    locals: &mut liveness::Locals,
    fuse: &TokenStream,
    found: &mut dyn FnMut(&[&syn::Expr]),
) {
    split::Split { known, locals, fuse }.visit_block_mut(block);
    group::Groups { known, locals, fuse, found, count: 0 }.visit_block_mut(block);
}

/// Visitors leave these alone: their bodies run as written.
macro_rules! skip_nested_bodies {
    () => {
        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
        fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}
        fn visit_expr_async_mut(&mut self, _: &mut syn::ExprAsync) {}
        fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
        fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

        fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
            self.visit_expr_mut(&mut repeat.expr);
        }
    };
}
use skip_nested_bodies;

#[cfg(test)]
mod tests {
    use super::*;

    /// Outside the compiler, no span tells which expansion it comes from.
    #[test]
    fn locals_of_one_name_run_unfused_if_their_spans_cannot_be_read() {
        let is_fused = |local: TokenStream| {
            let function = quote!(fn f(x: &T) -> T { let #local = x.exp(); #local.sin() + 1.0 });
            let [fused, eager] = [quote!(crate = t), quote!(crate = t, eager)]
                .map(|options| expand(options, function.clone()).to_string());
            fused != eager
        };
        assert!(is_fused(quote!(y)));
        assert!(!is_fused(quote!(x)));
    }

    #[test]
    fn a_mistake_gives_one_error_and_keeps_the_item() {
        for (arguments, item) in [
            (
                quote!(lazy),
                quote!(
                    fn f() {}
                ),
            ),
            (
                quote!(),
                quote!(
                    struct F;
                ),
            ),
            (
                quote!(),
                quote!(
                    const fn f() {}
                ),
            ),
        ] {
            let expanded = expand(arguments, item.clone()).to_string();
            assert_eq!(expanded.matches("compile_error").count(), 1);
            assert!(expanded.ends_with(&item.to_string()));
        }
    }
}
