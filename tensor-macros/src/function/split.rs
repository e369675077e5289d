//! Makes every tree of known operations closed: one kernel's worth, over inert operands and slices.
//!
//! An operand that is anything else is stored first, as `match operand { value => rest }`, which keeps
//! its temporaries alive as long as the user's code did. So is everything evaluated before it, since
//! an operation on other types than tensors may have effects, and their order must hold.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use syn::Expr;
use syn::visit_mut::{self, VisitMut};
use tensor_core_tables::MAX_SLOTS;

use super::borrow::{borrowed, copied};
use super::liveness::{Locals, start_of, untagged};
use super::operation::{
    Known, Operation, operands, operands_mut, operation, peel, projected, referent, referent_mut,
};

pub struct Split<'a> {
    pub known: &'a Known,
    pub locals: &'a mut Locals,
    pub fuse: &'a TokenStream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// An inert operand, or a closed tree that joins its parent's.
    Stays,
    /// A tree that joins its parent's once something in it has been stored.
    Opens,
    Stored,
}

/// What is left of a tree once it is closed, and what becomes of each operand.
struct Summary {
    slots: usize,
    anchors: BTreeSet<String>,
    fates: Vec<Fate>,
}

impl Split<'_> {
    fn summary(&self, expr: &Expr, parent: &Operation) -> Summary {
        let own = if matches!(parent, Operation::Reduce { .. }) { 2 } else { 1 };
        let operands = operands(expr);
        let mut summary = Summary {
            slots: own + operands.len(),
            anchors: BTreeSet::new(),
            fates: vec![Fate::Stored; operands.len()],
        };
        if parent.is_anchor() {
            summary.anchors.insert(untagged(peel(expr)).to_string());
        }
        // From the last operand back, because storing one also stores those before it.
        let mut barrier = false;
        for (fate, operand) in summary.fates.iter_mut().zip(operands).rev() {
            if self.known.is_inert(operand) {
                *fate = if barrier && self.locals.is_disturbed(operand) {
                    Fate::Stored
                } else {
                    Fate::Stays
                };
                continue;
            }
            // What comes after a slice may change its tensor or its bounds.
            if self.known.is_slice(operand) && !barrier && !parent.is_anchor() {
                *fate = Fate::Stays;
                continue;
            }
            let inner = operation(referent(operand))
                .filter(|inner| !barrier && !parent.is_anchor() && !inner.ends_group());
            if let Some(inner) = inner.map(|inner| self.summary(referent(operand), &inner))
                && summary.slots + inner.slots - 1 <= MAX_SLOTS
                && summary.anchors.union(&inner.anchors).count() <= 1
            {
                summary.slots += inner.slots - 1;
                summary.anchors.extend(inner.anchors);
                *fate = if inner.fates.iter().all(|fate| *fate == Fate::Stays) {
                    Fate::Stays
                } else {
                    Fate::Opens
                };
            }
            barrier |= *fate != Fate::Stays;
        }
        summary
    }

    /// Closes the tree `expr`, adding what must be stored first to `stored` in order.
    fn close(&mut self, expr: &mut Expr, stored: &mut Vec<(Ident, Expr)>) {
        let Some(own) = operation(expr) else { return };
        let fates = self.summary(expr, &own).fates;
        for (operand, fate) in operands_mut(expr).into_iter().zip(fates) {
            match fate {
                Fate::Stays => {}
                Fate::Opens => self.close(referent_mut(operand), stored),
                Fate::Stored => {
                    let (name, mention) = self.locals.temporary();
                    let mut value = std::mem::replace(operand, mention);
                    relocate(operand, start_of(&value));
                    if self.known.is_inert(&value) {
                        value = copied(&value);
                    } else {
                        self.visit_expr_mut(&mut value);
                        if projected(&value).is_some() {
                            value = borrowed(self.fuse, value);
                        }
                    }
                    stored.push((name, value));
                }
            }
        }
    }
}

/// Puts a temporary's mention where its value was written, for errors to point at.
fn relocate(mention: &mut Expr, span: Span) {
    if let Expr::Path(path) = mention {
        let name = &mut path.path.segments[0].ident;
        name.set_span(name.span().located_at(span));
    }
}

impl VisitMut for Split<'_> {
    super::skip_nested_bodies!();

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if operation(expr).is_none() {
            return visit_mut::visit_expr_mut(self, expr);
        }
        let mut stored = Vec::new();
        self.close(expr, &mut stored);
        for (name, value) in stored.into_iter().rev() {
            let mut storing: syn::ExprMatch =
                syn::parse_quote_spanned!(Span::mixed_site()=> match () { mut #name => () });
            *storing.expr = bare(value);
            *storing.arms[0].body = bare(std::mem::replace(expr, Expr::PLACEHOLDER));
            *expr = storing.into();
        }
    }
}

/// `expr` without the parentheses that its old place needed, which rustc would now warn about.
pub fn bare(expr: Expr) -> Expr {
    match expr {
        Expr::Paren(inner) if inner.attrs.is_empty() => bare(*inner.expr),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::function::liveness::{analyse, finish};
    use quote::{ToTokens, quote};

    fn split(body: TokenStream) -> String {
        let mut function: syn::ItemFn = syn::parse_quote!(fn f() { #body });
        let mut locals = analyse(&mut function);
        let known = Known::new(&function.sig.generics);
        Split { known: &known, locals: &mut locals, fuse: &quote!(f) }
            .visit_block_mut(&mut function.block);
        finish(&mut function, &locals);
        function.block.stmts[0]
            .to_token_stream()
            .to_string()
            .replace(' ', "")
            .replace("mut__value", "")
            .replace("__value", "$")
    }

    #[test]
    fn a_closed_tree_is_left_alone() {
        assert_eq!(split(quote!((x.matmul(w) + self.b).relu())), "(x.matmul(w)+self.b).relu()");
    }

    #[test]
    fn work_before_an_unknown_call_is_stored_before_it() {
        assert_eq!(split(quote!(a * b + g() * c)), "matcha*b{0=>matchg(){1=>$0+$1*c}}");
    }

    #[test]
    fn a_product_has_stored_operands_and_a_group_to_itself() {
        assert_eq!(split(quote!((a + b).matmul(w))), "matcha+b{0=>$0.matmul(w)}");
        assert_eq!(split(quote!(a.matmul(u) + b.matmul(v))), "matcha.matmul(u){0=>$0+b.matmul(v)}");
    }

    #[test]
    fn a_slice_stays_unless_something_unknown_follows_it_or_is_in_it() {
        assert_eq!(split(quote!(a * b + u.slice(s![i + 1:, ...]))), "a*b+u.slice(s![i+1:,...])");
        assert_eq!(
            split(quote!(u.slice(s![i]) + g())),
            "matchu.slice(s![i]){0=>matchg(){1=>$0+$1}}"
        );
        assert_eq!(split(quote!(a + u.slice(s![g():]))), "matchu.slice(s![g():]){0=>a+$0}");
    }

    #[test]
    fn a_long_chain_is_cut() {
        let steps = vec![quote!(.exp()); 2 * MAX_SLOTS];
        assert_eq!(split(quote!(x #(#steps)*)).matches("match").count(), 2);
    }
}
