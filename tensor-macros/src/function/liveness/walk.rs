//! The walk over a function that finds its locals and their mentions, in the order of evaluation.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, ItemFn, Pat};

use super::{Binding, Branch, Locals, Role, Use, tag, tagged};
use crate::function::operation::{self, owner, peel, referent};

/// Macros that only read the locals which they name.
const READERS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "eprintln",
    "format",
    "panic",
    "print",
    "println",
    "vec",
    "write",
    "writeln",
];

#[derive(Default)]
struct Analysis {
    locals: Locals,
    scope: Vec<(Ident, usize)>,
    branches: Vec<Branch>,
    forks: usize,
    loops: usize,
    /// The depth of closures and the like, inside which nothing is an operand or returns.
    nested: usize,
}

/// Tags the function's bindings and their mentions.
pub fn analyse(function: &mut ItemFn) -> Locals {
    let mut analysis = Analysis::default();
    analysis.locals.is_opaque = function.sig.unsafety.is_some();
    for parameter in &mut function.sig.inputs {
        match parameter {
            FnArg::Typed(typed) => {
                typed.attrs.iter_mut().for_each(|own| analysis.visit_attribute_mut(own));
                analysis.declare(&mut typed.pat, Some(&typed.ty));
            }
            FnArg::Receiver(receiver) => {
                let reference = matches!(*receiver.ty, syn::Type::Reference(_));
                let fixed = receiver.mutability.is_none();
                let frozen = fixed && is_shared_reference(Some(&receiver.ty));
                analysis.bind(
                    receiver.self_token.into(),
                    Binding { reference, frozen, fixed, ..Binding::default() },
                );
            }
        }
    }
    analysis.visit_block_mut(&mut function.block);
    analysis.locals
}

/// The expansion that `name` comes from. Only a span's `Debug` form tells, as `#7 bytes(..)`.
fn hygiene(name: &Ident) -> Option<u32> {
    format!("{:?}", name.span()).strip_prefix('#')?.split_once(" bytes(")?.0.parse().ok()
}

/// Whether two names surely come from one expansion.
fn are_of_one_expansion(a: &Ident, b: &Ident) -> bool {
    hygiene(a).is_some_and(|known| Some(known) == hygiene(b))
}

fn is_cfg(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr")
}

fn is_shared_reference(written: Option<&syn::Type>) -> bool {
    matches!(written, Some(syn::Type::Reference(to)) if to.mutability.is_none())
}

impl Analysis {
    fn bind(&mut self, name: Ident, binding: Binding) -> usize {
        let clashes =
            |(other, _): &(Ident, usize)| *other == name && !are_of_one_expansion(other, &name);
        self.locals.is_ambiguous |= self.scope.iter().any(clashes);
        let number = self.locals.bindings.len();
        self.locals.bindings.push(Binding { loops: self.loops, ..binding });
        self.scope.push((name, number));
        number
    }

    /// Binds the pattern of a `let` or a parameter.
    fn declare(&mut self, pattern: &mut Pat, written: Option<&syn::Type>) {
        match pattern {
            Pat::Type(typed) => self.declare(&mut typed.pat, Some(&typed.ty)),
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                let reference = matches!(written, Some(syn::Type::Reference(_)));
                let fixed = name.mutability.is_none();
                let frozen = fixed && is_shared_reference(written);
                let binding = self.bind(
                    name.ident.clone(),
                    Binding { simple: true, reference, frozen, fixed, ..Binding::default() },
                );
                name.attrs.push(tag(binding));
            }
            other => self.visit_pat_mut(other),
        }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.scope.iter().rev().find(|(bound, _)| bound == name).map(|(_, binding)| *binding)
    }

    fn mention(&mut self, binding: usize) -> usize {
        let number = self.locals.uses.len();
        self.locals.bindings[binding].uses.push(number);
        let (branches, loops) = (self.branches.clone(), self.loops);
        self.locals.uses.push(Use { binding, branches, loops, ..Use::default() });
        number
    }

    /// The locals that a macro's tokens may name, also inside a format string.
    fn named_in(&self, tokens: TokenStream) -> Vec<usize> {
        let named = |token: TokenTree| match token {
            TokenTree::Ident(name) => self.find(&name.to_string()).into_iter().collect(),
            TokenTree::Group(group) => self.named_in(group.stream()),
            TokenTree::Literal(text) => {
                let text = text.to_string();
                let holes = text.split('{').skip(1).filter_map(|hole| hole.split('}').next());
                let words =
                    holes.flat_map(|hole| hole.split(|c: char| !c.is_alphanumeric() && c != '_'));
                words.filter_map(|word| self.find(word)).collect()
            }
            TokenTree::Punct(_) => Vec::new(),
        };
        tokens.into_iter().flat_map(named).collect()
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let depth = self.scope.len();
        visit(self);
        self.scope.truncate(depth);
    }

    fn branch(&mut self, branch: Branch, visit: impl FnOnce(&mut Self)) {
        self.branches.push(branch);
        visit(self);
        self.branches.pop();
    }

    fn fork(&mut self) -> usize {
        self.forks += 1;
        self.forks
    }

    fn repeated(&mut self, visit: impl FnOnce(&mut Self)) {
        self.loops += 1;
        self.scoped(visit);
        self.loops -= 1;
    }

    /// Revisits the operands of a known operation, all of whose mentions have just been made.
    fn operation(&mut self, expr: &mut Expr) {
        let has_receiver = operation::has_receiver(expr);
        let mut operands = operation::operands_mut(expr);
        for operand in &operands {
            if let Some(number) = Locals::use_of(owner(operand)) {
                let whole = Locals::use_of(referent(operand)).is_some();
                self.locals.uses[number].role = if whole { Role::Operand } else { Role::Owner };
            }
        }
        let end = self.locals.uses.len();
        for (i, operand) in operands.iter_mut().enumerate() {
            let Some(old) = Locals::use_of(owner(operand)) else { continue };
            let binding = &self.locals.bindings[self.locals.uses[old].binding];
            let later: Vec<Role> = binding
                .uses
                .iter()
                .filter(|&&number| number > old && number < end)
                .map(|&number| self.locals.uses[number].role)
                .collect();
            if later.is_empty() {
                continue;
            }
            // The operand is borrowed until its operation runs, which is after those mentions.
            let borrowed = (i == 0 && has_receiver) || matches!(peel(operand), Expr::Reference(_));
            let disturbed = !borrowed && !binding.frozen && later.contains(&Role::Other);
            let (number, mention) = (self.locals.uses.len(), self.locals.uses[old].clone());
            let uses = &mut self.locals.bindings[mention.binding].uses;
            uses.retain(|&other| other != old);
            uses.push(number);
            self.locals.uses[old].binding = usize::MAX;
            self.locals.uses.push(Use { mentioned_again: true, disturbed, ..mention });
            Retag { old, number }.visit_expr_mut(operand);
        }
    }

    /// `x = .. x ..`: the last mention on the right is a last use, unless a jump can skip the write.
    fn assignment(&mut self, assignment: &mut syn::ExprAssign) {
        let first = self.locals.uses.len();
        self.visit_expr_mut(&mut assignment.right);
        let end = self.locals.uses.len();
        self.visit_expr_mut(&mut assignment.left);
        let Some(binding) = self.locals.binding(&assignment.left) else { return };
        let text = assignment.right.to_token_stream().to_string();
        let loops = self.loops;
        if let Some(write) = self.locals.uses.get_mut(end) {
            write.role = Role::Operand;
        }
        if let Some(last) =
            self.locals.uses[first..end].iter_mut().rfind(|mention| mention.binding == binding)
        {
            last.overwritten =
                last.loops == loops && !text.contains("break") && !text.contains("continue");
        }
    }
}

impl VisitMut for Analysis {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if self.nested == 0 && operation::operation(expr).is_some() {
            self.operation(expr);
        }
    }

    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        if let Some(binding) = path.path.get_ident().and_then(|name| self.find(&name.to_string())) {
            let number = self.mention(binding);
            path.attrs.push(tag(number));
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        let (reference, fixed) = (pattern.by_ref.is_some(), pattern.mutability.is_none());
        self.bind(pattern.ident.clone(), Binding { reference, fixed, ..Binding::default() });
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let declares_nothing = READERS.iter().any(|name| call.path.is_ident(name));
        for binding in self.named_in(call.tokens.clone()) {
            self.mention(binding);
            self.locals.bindings[binding].fixed &= declares_nothing;
        }
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        self.locals.is_opaque |= is_cfg(attribute);
    }

    fn visit_expr_unsafe_mut(&mut self, block: &mut syn::ExprUnsafe) {
        self.locals.is_opaque = true;
        self.visit_block_mut(&mut block.block);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        if let syn::Item::Macro(definition) = item {
            for binding in self.named_in(definition.mac.tokens.clone()) {
                self.locals.bindings[binding].pinned = true;
            }
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        if !local.attrs.iter().any(is_cfg) {
            return self.declare(&mut local.pat, None);
        }
        // Each later mention is of these locals or of those they shadow, so none is known to be last.
        let mut named = self.named_in(local.pat.to_token_stream());
        let first = self.locals.bindings.len();
        self.declare(&mut local.pat, None);
        named.extend(first..self.locals.bindings.len());
        named.into_iter().for_each(|binding| self.locals.bindings[binding].pinned = true);
        self.locals.is_opaque = true;
    }

    fn visit_expr_let_mut(&mut self, condition: &mut syn::ExprLet) {
        self.visit_expr_mut(&mut condition.expr);
        self.visit_pat_mut(&mut condition.pat);
    }

    fn visit_expr_if_mut(&mut self, choice: &mut syn::ExprIf) {
        let fork = self.fork();
        self.scoped(|this| {
            this.visit_expr_mut(&mut choice.cond);
            this.branch((fork, 0), |this| this.visit_block_mut(&mut choice.then_branch));
        });
        if let Some((_, otherwise)) = &mut choice.else_branch {
            self.branch((fork, 1), |this| this.visit_expr_mut(otherwise));
        }
    }

    fn visit_expr_match_mut(&mut self, choice: &mut syn::ExprMatch) {
        self.visit_expr_mut(&mut choice.expr);
        let fork = self.fork();
        for (number, arm) in choice.arms.iter_mut().enumerate() {
            self.scoped(|this| {
                this.visit_pat_mut(&mut arm.pat);
                // A guard cannot move or change what its arm binds, as if it ran again and again.
                arm.guard
                    .iter_mut()
                    .for_each(|(_, guard)| this.repeated(|this| this.visit_expr_mut(guard)));
                this.branch((fork, number), |this| this.visit_expr_mut(&mut arm.body));
            });
        }
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut syn::ExprForLoop) {
        self.visit_expr_mut(&mut each.expr);
        self.repeated(|this| {
            this.visit_pat_mut(&mut each.pat);
            this.visit_block_mut(&mut each.body);
        });
    }

    fn visit_expr_while_mut(&mut self, repeat: &mut syn::ExprWhile) {
        self.repeated(|this| visit_mut::visit_expr_while_mut(this, repeat));
    }

    fn visit_expr_loop_mut(&mut self, repeat: &mut syn::ExprLoop) {
        self.repeated(|this| visit_mut::visit_expr_loop_mut(this, repeat));
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        self.nested += 1;
        self.repeated(|this| visit_mut::visit_expr_closure_mut(this, closure));
        self.nested -= 1;
    }

    fn visit_expr_async_mut(&mut self, block: &mut syn::ExprAsync) {
        self.nested += 1;
        self.repeated(|this| visit_mut::visit_expr_async_mut(this, block));
        self.nested -= 1;
    }

    fn visit_expr_assign_mut(&mut self, assignment: &mut syn::ExprAssign) {
        self.assignment(assignment);
    }

    fn visit_expr_return_mut(&mut self, exit: &mut syn::ExprReturn) {
        let first = self.locals.uses.len();
        visit_mut::visit_expr_return_mut(self, exit);
        let (end, loops, nested) = (self.locals.uses.len(), self.loops, self.nested);
        for mention in self.locals.uses[first..]
            .iter_mut()
            .filter(|mention| nested == 0 && mention.loops == loops)
        {
            mention.returns_at.get_or_insert(end);
        }
    }
}

struct Retag {
    old: usize,
    number: usize,
}

impl VisitMut for Retag {
    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        if tagged(&path.attrs) == Some(self.old) {
            path.attrs = vec![tag(self.number)];
        }
    }
}
