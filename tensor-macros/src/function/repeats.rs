//! Computes once what several groups would each compute: a product, or a value that is stored whole.
//!
//! Two trees are the same if they have the same operations on operands that cannot be assigned, and
//! the second runs only after the first. The first keeps its value in a slot and the others look there
//! before they run. The slot stays empty unless the operands turn out to be tensors and plain numbers.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMatch, ItemFn, parse_quote_spanned};
use tensor_core_tables::MAX_SLOTS;

use super::borrow::is_compound;
use super::liveness::{Locals, start_of, tag, tagged, untagged};
use super::operation::{
    Known, Operation, has_receiver, is_literal, operands, operation, owner, referent,
};
use crate::input::{Naming, naming};

/// An operation. They are numbered in the order of evaluation.
struct Site {
    /// The number of the first operation inside it, or its own.
    start: usize,
    /// Within one region, an operation runs only after all of the earlier ones, and once.
    region: usize,
    /// The same text for the same value, if that cannot change.
    key: Option<String>,
    outline: TokenStream,
    is_product: bool,
    /// The group that computes it, if any does and storing it there would pay.
    group: Option<usize>,
}

pub struct Repeats<'a> {
    pub known: &'a Known,
    pub locals: &'a Locals,
    pub fuse: &'a TokenStream,
}

impl Repeats<'_> {
    /// Rewrites the repeats in `function`, if there are any.
    pub fn compute_once(&self, function: &mut ItemFn) {
        let sites = self.sites(function);
        // The largest first: what is inside a tree that is looked up no longer runs.
        let mut order: Vec<usize> = (0..sites.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(at - sites[at].start));
        let mut open: Vec<bool> = sites.iter().map(|site| site.group.is_some()).collect();
        // For each site, the first with its value and whether it is the last.
        let mut roles = vec![None; sites.len()];
        for first in order {
            let same: Vec<usize> = (first..sites.len())
                .filter(|&at| open[first] && open[at] && sites[at].repeats(&sites[first]))
                .collect();
            if same.iter().any(|&at| sites[at].group != sites[first].group) {
                for &at in &same {
                    roles[at] = Some((first, same.last() == Some(&at)));
                    open[if at == first { at } else { sites[at].start }..=at].fill(false);
                }
            }
        }

        let (fuse, mut slots) = (self.fuse, Vec::new());
        walk(&mut function.block, &mut |at, _, _, expr| {
            let Some((first, is_last)) = roles[at] else { return };
            // A result of the wrong type is reported at this name, as a mistake in the user's code.
            let value = Ident::new("__value", start_of(expr));
            let span = Span::mixed_site().located_at(value.span());
            let slot = format_ident!("__kept{first}", span = span);
            let written = std::mem::replace(expr, Expr::PLACEHOLDER);
            *expr = if at == first {
                let outline = &sites[at].outline;
                let rest = parse_quote_spanned!(span=> match () {
                    #value => {
                        #slot.keep(&#value);
                        #value
                    }
                });
                let start = parse_quote_spanned!(span=>
                    match #slot = #fuse::OfTensors(#outline).slot() { () => () }
                );
                slots.push(slot);
                with_arm(start, with_scrutinee(rest, written))
            } else {
                let look = Ident::new(if is_last { "last" } else { "again" }, span);
                let found = parse_quote_spanned!(span=> match #slot.#look() {
                    ::core::option::Option::None => (),
                    ::core::option::Option::Some(#value) => #value,
                });
                let rest = parse_quote_spanned!(span=> match () { #value => #value });
                with_scrutinee(rest, with_arm(found, written))
            };
        });
        if !slots.is_empty() {
            // They have no value yet, so the borrow checker confirms that each first site runs first.
            let start = quote! {
                #[allow(unused_imports)]
                use #fuse::Recomputed as _;
                #(let mut #slots;)*
            };
            function.block.stmts.insert(0, syn::Stmt::Expr(Expr::Verbatim(start), None));
        }
    }

    /// The operations of `function`, with the groups that they would be in if nothing were computed once.
    fn sites(&self, function: &ItemFn) -> Vec<Site> {
        let (mut sites, mut trial) = (Vec::<Site>::new(), function.block.clone());
        walk(&mut trial, &mut |at, start, region, expr| {
            // An outline is a type, whose depth the trait solver limits.
            let key = if at - start < MAX_SLOTS { self.key(expr) } else { None };
            let outline = if key.is_some() { self.outline(expr) } else { TokenStream::new() };
            let is_product = operation(expr).is_some_and(|own| own.is_anchor());
            // A tree of constants alone may be part of a constant itself.
            let key = key.filter(|key| key.contains('#'));
            sites.push(Site { start, region, key, outline, is_product, group: None });
            let (attrs, inner) = (vec![tag(at)], std::mem::replace(expr, Expr::PLACEHOLDER));
            *expr =
                syn::ExprParen { attrs, paren_token: <_>::default(), expr: inner.into() }.into();
        });
        let repeated = |at: usize| sites[..at].iter().any(|earlier| sites[at].repeats(earlier));
        if !self.locals.is_opaque && (0..sites.len()).any(repeated) {
            let (mut locals, mut group) = (self.locals.clone(), 0);
            super::form_groups(&mut trial, self.known, &mut locals, self.fuse, &mut |trees| {
                group += 1;
                let mut trees: Vec<_> =
                    trees.iter().enumerate().map(|(i, t)| (*t, i == 0)).collect();
                while let Some((tree, is_stored)) = trees.pop() {
                    if let Some(site) = number(tree).map(|at| &mut sites[at]) {
                        site.group = (is_stored || site.is_product).then_some(group);
                        trees.extend(operands(referent(tree)).into_iter().map(|e| (e, false)));
                    }
                }
            });
        }
        sites
    }

    /// A text for the value of `expr`, in which a local is `#` and its binding.
    fn key(&self, expr: &Expr) -> Option<String> {
        let (expr, locals) = (referent(expr), self.locals);
        if let Some(own) = operation(expr) {
            let operands = operands(expr).into_iter().map(|operand| self.key(operand));
            return Some(format!("{own}({})", operands.collect::<Option<Vec<_>>>()?.join(",")));
        }
        match expr {
            _ if !self.known.is_inert(expr) => None,
            _ if is_literal(expr) => Some(expr.to_token_stream().to_string()),
            Expr::Path(path) => match locals.binding(expr) {
                Some(binding) => locals.is_fixed(binding).then(|| format!("#{binding}")),
                None => {
                    let tokens: Vec<_> = path.to_token_stream().into_iter().collect();
                    (naming(&tokens) == Some(Naming::Constant)).then(|| quote!(#path).to_string())
                }
            },
            Expr::Field(field) if locals.is_frozen(locals.binding(owner(expr))?) => {
                Some(format!("{}.{}", self.key(&field.base)?, field.member.to_token_stream()))
            }
            Expr::Cast(cast) => {
                Some(format!("{} as {}", self.key(&cast.expr)?, cast.ty.to_token_stream()))
            }
            Expr::Call(call) => {
                Some(format!("{}({})", call.func.to_token_stream(), self.key(call.args.first()?)?))
            }
            _ => None,
        }
    }

    /// The `fuse::Tree` for `expr`.
    fn outline(&self, expr: &Expr) -> TokenStream {
        let (expr, fuse) = (referent(expr), self.fuse);
        let Some(own) = operation(expr) else {
            let operand = untagged(expr);
            return match is_literal(expr) {
                true => quote!(#fuse::Numbers),
                false => quote!(#fuse::Leaf::of(&(#operand)).outline()),
            };
        };
        // A tensor's `conv2d` takes no window but ours, which is a plain value.
        let count = if matches!(own, Operation::Conv2d) { 2 } else { 3 };
        let mut parts = operands(expr).into_iter().take(count).map(|operand| self.outline(operand));
        let first = parts.next().unwrap_or_default();
        let first = if has_receiver(expr) { quote!(#fuse::OfTensors(#first)) } else { first };
        parts.fold(first, |tree, part| quote!((#tree, #part)))
    }
}

impl Site {
    fn repeats(&self, other: &Self) -> bool {
        self.key.is_some() && (self.region, &self.key) == (other.region, &other.key)
    }
}

// The user's code is put into a `match` afterwards, since parsing it again would move its tags.
fn with_scrutinee(mut choice: ExprMatch, scrutinee: Expr) -> Expr {
    *choice.expr = scrutinee;
    choice.into()
}

fn with_arm(mut choice: ExprMatch, first: Expr) -> Expr {
    *choice.arms[0].body = first;
    choice.into()
}

/// The number that [`Repeats::sites`] gave to the operation `expr`.
fn number(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Paren(paren) => tagged(&paren.attrs).or_else(|| number(&paren.expr)),
        Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. }) => number(expr),
        _ => None,
    }
}

/// Takes an operation with its number, its start and its region.
type Visit<'a> = &'a mut dyn FnMut(usize, usize, usize, &mut Expr);

/// Visits the operations of `block` in the order of their evaluation.
fn walk(block: &mut Block, visit: Visit<'_>) {
    Walk { visit, operations: 0, regions: 0, region: None }.visit_block_mut(block);
}

struct Walk<'a> {
    visit: Visit<'a>,
    operations: usize,
    regions: usize,
    /// The region of the parts of the current expression, or `None` if each has its own.
    region: Option<usize>,
}

impl VisitMut for Walk<'_> {
    super::skip_nested_bodies!();

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.regions += 1;
        let outer = self.region.replace(self.regions);
        visit_mut::visit_block_mut(self, block);
        self.region = outer;
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.regions += 1;
        let (outer, start) = (self.region, self.operations);
        let region = outer.unwrap_or(self.regions);
        let is_operation =
            operation(expr).is_some() && !matches!(expr, Expr::Paren(_) | Expr::Group(_));
        self.region = Some(region);
        match expr {
            // The two sides of an assignment run in an order that depends on their types.
            Expr::Assign(assignment) => self.visit_expr_mut(&mut assignment.right),
            Expr::Binary(both) if is_compound(&both.op) => self.visit_expr_mut(&mut both.right),
            _ => {
                self.region = (is_operation || runs_in_order(expr)).then_some(region);
                visit_mut::visit_expr_mut(self, expr);
            }
        }
        self.region = outer;
        if is_operation {
            (self.visit)(self.operations, start, region, expr);
            self.operations += 1;
        }
    }
}

/// Whether each part of `expr` runs once, in the order written.
fn runs_in_order(expr: &Expr) -> bool {
    use Expr::*;
    matches!(
        expr,
        Array(_)
            | Call(_)
            | Cast(_)
            | Field(_)
            | Group(_)
            | MethodCall(_)
            | Paren(_)
            | Reference(_)
            | Return(_)
            | Struct(_)
            | Try(_)
            | Tuple(_)
    )
}

#[cfg(test)]
mod tests {
    use quote::quote;

    /// The number of values that are kept, and of their repeats.
    fn count(body: proc_macro2::TokenStream) -> (usize, usize) {
        let mut function: syn::ItemFn =
            syn::parse_quote!(fn f(&self, x: &T, w: T, mut m: T, own: Model) { #body });
        // Not through `expand`, which outside the compiler leaves a function with shadowing as it is.
        let known = crate::function::operation::Known::new(&function.sig.generics);
        let locals = crate::function::liveness::analyse(&mut function);
        super::Repeats { known: &known, locals: &locals, fuse: &quote!(t) }
            .compute_once(&mut function);
        let text = quote!(#function).to_string();
        let calls = |name: &str| text.matches(&format!(". {name} (")).count();
        (calls("keep"), calls("again") + calls("last"))
    }

    #[test]
    fn a_product_or_a_stored_value_is_computed_once_for_all_groups() {
        assert_eq!(count(quote!((x.matmul(w).relu(), x.matmul(&w).tanh(), x.matmul(w)))), (1, 2));
        assert_eq!(count(quote!(f((x * 2).exp().matmul(w), (x * 2).exp().matmul(m)))), (1, 1));
        assert_eq!(count(quote!(m = x.conv2d(self.a.b, SAME); x.conv2d(self.a.b, SAME))), (1, 1));
    }

    #[test]
    fn only_the_largest_repeat_is_kept() {
        assert_eq!(count(quote!(f((x + w).matmul(w).relu(), (x + w).matmul(w).relu()))), (1, 1));
        assert_eq!(count(quote!(f(x.matmul(w).relu(), x.matmul(w).relu(), x.matmul(w)))), (2, 2));
    }

    #[test]
    fn what_is_fused_or_dead_is_not_stored() {
        for body in [
            quote!(let p = x.matmul(w).relu(); let q = x.matmul(w).tanh(); p + q),
            quote!(((x * w).exp(), (x * w).tanh(), x * w)),
            quote!(let _p = x.matmul(w).relu(); log(); x.matmul(w).tanh()),
            quote!(let p = x.matmul(w); let _q = p.exp(); f(x + w, x.matmul(w).tanh())),
        ] {
            assert_eq!(count(body), (0, 0));
        }
    }

    #[test]
    fn operands_that_may_differ_are_not_merged() {
        for body in [
            quote!(f(x.matmul(m), x.matmul(m))),
            quote!(f(x.matmul(own.w), x.matmul(own.w))),
            quote!(f(x.matmul(self.w[0]), x.matmul(self.w[0]))),
            quote!(f(x.matmul(g()), x.matmul(g()))),
            quote!(f(x * 2.0, x * 3.0)),
            quote!(f(x.matmul(w)); let w = g(); f(x.matmul(w))),
            quote!(f(x.matmul(w)); rebind!(w); f(x.matmul(w))),
            quote!(#[cfg(any())] let m = g(); f(x.matmul(m), x.matmul(m))),
            quote!(unsafe { f(x * STATIC_MUT, x * STATIC_MUT) }),
        ] {
            assert_eq!(count(body), (0, 0));
        }
    }

    #[test]
    fn work_that_may_not_run_or_may_run_again_is_not_merged() {
        for body in [
            quote!(if c { f(x + w) } else { f(x + w) }),
            quote!(match c {
                0 => f(x + w),
                _ => f(x + w),
            }),
            quote!(if c { return x + w; } x + w),
            quote!(f(x + w); loop { f(x + w) }),
            quote!(while f(x + w) {
                f(x + w)
            }),
            quote!(f(x + w) && f(x + w)),
            quote!(let Some(y) = f(x + w) else { return x + w };),
            quote!(f(x + w, || x + w)),
        ] {
            assert_eq!(count(body), (0, 0));
        }
    }
}
