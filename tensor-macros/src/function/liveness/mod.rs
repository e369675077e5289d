//! Which use of a local is its last.
//!
//! Each binding and each mention gets a numbered attribute, so that later passes can move expressions
//! about and still look them up. [`finish`] takes the attributes off again.

mod walk;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ItemFn, parse_quote};

pub use walk::analyse;

use super::operation::{owner, peel};

const TAG: &str = "__local";

/// One arm of an `if` or `match`: which one of those, and which arm.
type Branch = (usize, usize);

#[derive(Clone, Default)]
struct Binding {
    /// The loops around its declaration.
    loops: usize,
    /// Whether it is a whole `let` pattern or parameter, which can be made `mut`.
    simple: bool,
    /// Whether its type is written as a reference.
    reference: bool,
    /// Whether it is an immutable `&T`, through which nothing can change.
    frozen: bool,
    /// Whether it is not `mut`, and no macro can have declared another of its name.
    fixed: bool,
    /// Whether it may be used at any later point: by a `macro_rules!`, or if `cfg` removes what shadows it.
    pinned: bool,
    /// Whether a group needs it to be `mut`.
    lends: bool,
    uses: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    /// An operand of a known operation, whose result does not borrow it; or an assignment's target.
    Operand,
    /// The variable in an operand such as `self.weight`.
    Owner,
    #[default]
    Other,
}

#[derive(Clone, Default)]
struct Use {
    binding: usize,
    branches: Vec<Branch>,
    loops: usize,
    role: Role,
    /// Whether a later operand of its operation mentions the local too, so that it cannot be moved.
    mentioned_again: bool,
    /// Whether such a mention may change or move the local, so that it cannot be borrowed either.
    disturbed: bool,
    /// Whether the assignment that it is part of gives the local a new value straight afterwards.
    overwritten: bool,
    /// The first mention after the `return` that it is part of.
    returns_at: Option<usize>,
}

/// The function's locals and their uses.
#[derive(Clone, Default)]
pub struct Locals {
    /// Whether a name may not be what it seems: `cfg` can remove a `let`, and `unsafe` code can change
    /// what is immutable or named like a constant.
    pub is_opaque: bool,
    /// Whether two locals of one name may come from different macros, so that neither need shadow
    /// the other.
    pub is_ambiguous: bool,
    bindings: Vec<Binding>,
    uses: Vec<Use>,
}

pub fn tag(number: usize) -> Attribute {
    let (name, number) = (Ident::new(TAG, Span::call_site()), Literal::usize_unsuffixed(number));
    parse_quote!(#[#name = #number])
}

pub fn tagged(attributes: &[Attribute]) -> Option<usize> {
    let tag = attributes.iter().find(|attribute| attribute.path().is_ident(TAG))?;
    tag.meta.require_name_value().ok()?.value.to_token_stream().to_string().parse().ok()
}

impl Locals {
    fn use_of(expr: &Expr) -> Option<usize> {
        if let Expr::Path(path) = peel(expr) { tagged(&path.attrs) } else { None }
    }

    /// The binding that `expr` is a mention of.
    pub fn binding(&self, expr: &Expr) -> Option<usize> {
        Some(self.uses[Self::use_of(expr)?].binding)
    }

    /// The binding that `pattern` declares.
    pub fn declared(pattern: &syn::PatIdent) -> Option<usize> {
        tagged(&pattern.attrs)
    }

    pub fn mentions(&self, binding: usize) -> usize {
        self.bindings[binding].uses.len() + usize::from(self.bindings[binding].pinned)
    }

    pub fn is_reference(&self, binding: usize) -> bool {
        self.bindings[binding].reference
    }

    pub fn is_fixed(&self, binding: usize) -> bool {
        self.bindings[binding].fixed
    }

    pub fn is_frozen(&self, binding: usize) -> bool {
        self.bindings[binding].frozen
    }

    /// Whether `expr` is a local that nothing can read afterwards.
    pub fn is_last(&self, expr: &Expr) -> bool {
        let Some(number) = Self::use_of(expr) else { return false };
        let this = &self.uses[number];
        let binding = &self.bindings[this.binding];
        let reachable = |later: &usize| {
            let apart =
                |(ours, theirs): (&Branch, &Branch)| ours.0 == theirs.0 && ours.1 != theirs.1;
            *later > number
                && this.returns_at.is_none_or(|end| *later < end)
                && !this.branches.iter().zip(&self.uses[*later].branches).any(apart)
        };
        let once = this.loops == binding.loops || this.returns_at.is_some();
        !binding.pinned && (this.overwritten || (once && !binding.uses.iter().any(reachable)))
    }

    /// Whether `expr` is a local that can be passed by value.
    pub fn moves(&self, expr: &Expr) -> bool {
        self.is_last(expr)
            && Self::use_of(expr).is_some_and(|number| !self.uses[number].mentioned_again)
    }

    /// Whether the operand `expr` must be copied at once, because a later operand may change it.
    pub fn is_disturbed(&self, expr: &Expr) -> bool {
        Self::use_of(owner(expr)).is_some_and(|number| self.uses[number].disturbed)
    }

    /// Whether `expr` is a local whose buffer a group may take: this is its last use, and no other use
    /// can have left a borrow of it behind.
    pub fn may_lend(&self, expr: &Expr) -> bool {
        let unborrowed = |binding: &Binding| {
            binding.uses.iter().all(|&number| {
                self.uses[number].role == Role::Operand || Some(number) > Self::use_of(expr)
            })
        };
        let binding = self.binding(expr).map(|binding| &self.bindings[binding]);
        self.is_last(expr)
            && binding
                .is_some_and(|binding| binding.simple && !binding.reference && unborrowed(binding))
    }

    /// Notes that a group borrows the binding exclusively.
    pub fn lend(&mut self, binding: usize) {
        self.bindings[binding].lends = true;
    }

    /// A new local with one use: its name, and that use.
    pub fn temporary(&mut self) -> (Ident, Expr) {
        let (binding, number) = (self.bindings.len(), self.uses.len());
        self.bindings.push(Binding { simple: true, uses: vec![number], ..Binding::default() });
        self.uses.push(Use { binding, role: Role::Operand, ..Use::default() });
        let name = format_ident!("__value{binding}", span = Span::mixed_site());
        (
            name.clone(),
            Expr::Path(syn::ExprPath { attrs: vec![tag(number)], qself: None, path: name.into() }),
        )
    }
}

struct Finish<'a>(&'a Locals);

/// Takes the tags off, and declares `mut` each local that lends its buffer.
pub fn finish(function: &mut ItemFn, locals: &Locals) {
    Finish(locals).visit_item_fn_mut(function);
}

/// `expr` without its tags, to be emitted as tokens.
pub fn untagged(expr: &Expr) -> TokenStream {
    let mut expr = expr.clone();
    Finish(&Locals::default()).visit_expr_mut(&mut expr);
    quote!(#expr)
}

/// Where `expr` starts in the user's code. Its own span may be a tag's.
pub fn start_of(expr: &Expr) -> Span {
    syn::spanned::Spanned::span(&untagged(expr))
}

impl VisitMut for Finish<'_> {
    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        path.attrs.retain(|attribute| !attribute.path().is_ident(TAG));
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if Locals::declared(pattern)
            .and_then(|binding| self.0.bindings.get(binding))
            .is_some_and(|binding| binding.lends)
        {
            pattern.mutability.get_or_insert_default();
        }
        pattern.attrs.retain(|attribute| !attribute.path().is_ident(TAG));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use syn::visit::Visit;

    /// For each mention of `x` outside macros, whether it can be moved.
    fn last_uses(body: TokenStream) -> Vec<bool> {
        struct Mentions<'a>(&'a Locals, Vec<bool>);
        impl Visit<'_> for Mentions<'_> {
            fn visit_expr_path(&mut self, path: &syn::ExprPath) {
                if path.path.is_ident("x") {
                    self.1.push(self.0.moves(&path.clone().into()));
                }
            }
        }
        let mut function: ItemFn = parse_quote!(fn f(x: T) { #body });
        let locals = analyse(&mut function);
        let mut mentions = Mentions(&locals, Vec::new());
        mentions.visit_item_fn(&function);
        mentions.1
    }

    #[test]
    fn shadowing_ends_a_local() {
        assert_eq!(last_uses(quote!(let x = x * x; x + 1)), [false, false, true]);
        assert_eq!(last_uses(quote!(let x = x * 2; x + 1)), [true, true]);
    }

    #[test]
    fn a_borrowed_operand_lives_until_its_operation() {
        assert_eq!(last_uses(quote!(x.maximum(x * 2))), [false, false]);
        assert_eq!(last_uses(quote!(&x + x)), [false, false]);
    }

    #[test]
    fn each_branch_and_return_has_its_own_last_use() {
        assert_eq!(last_uses(quote!(if c { x + 1 } else { x + 2 })), [true, true]);
        assert_eq!(last_uses(quote!(if c { return x + 1; } x + 2)), [true, true]);
    }

    #[test]
    fn a_loop_keeps_a_local_alive_unless_it_is_overwritten() {
        assert_eq!(
            last_uses(quote!(loop {
                y = x + 1;
            })),
            [false]
        );
        assert_eq!(
            last_uses(quote!(loop {
                x = x + 1;
            })),
            [false, true]
        );
    }

    #[test]
    fn a_format_string_is_a_use() {
        assert_eq!(last_uses(quote!(let y = x + 1; println!("{x:?}");)), [false]);
    }
}
