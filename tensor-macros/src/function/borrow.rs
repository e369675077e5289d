//! Borrows the operands of known operations, except at a local's last use.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr};

use super::liveness::{Locals, untagged};
use super::operation::{has_receiver, is_place, operands_mut, operation, peel};
use crate::input::{Naming, naming};

pub struct Borrows<'a> {
    pub locals: &'a Locals,
    pub fuse: &'a TokenStream,
}

/// A reference to `place` if it is a tensor, and a copy otherwise. It has the place's span, so that an
/// error about it points at the user's operand and does not mention the macro.
pub fn borrowed(fuse: &TokenStream, place: Expr) -> Expr {
    let span = place.span();
    let fuse = respanned(fuse, span);
    let mut call: syn::ExprCall = syn::parse_quote_spanned!(span=> #fuse::Borrow());
    let and_token = syn::Token![&](span);
    call.args.push(
        syn::ExprReference {
            attrs: Vec::new(),
            and_token,
            mutability: None,
            expr: Box::new(place),
        }
        .into(),
    );
    let mut operand: syn::ExprMethodCall = syn::parse_quote_spanned!(span=> self.operand());
    *operand.receiver = call.into();
    operand.into()
}

/// A copy of `place`.
pub fn copied(place: &Expr) -> Expr {
    let tokens = untagged(place);
    Expr::Verbatim(
        quote_spanned!(Span::mixed_site().located_at(place.span())=> ::core::clone::Clone::clone(&#tokens)),
    )
}

fn respanned(tokens: &TokenStream, span: Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        // `$crate` and editions resolve by a token's own span.
        token.set_span(if token.to_string() == "$crate" { token.span() } else { span });
        token
    };
    tokens.clone().into_iter().map(respan).collect()
}

impl Borrows<'_> {
    fn operand(&self, operand: &mut Expr) {
        let is_value = |path: &syn::ExprPath| {
            naming(&quote::quote!(#path).into_iter().collect::<Vec<_>>()) == Some(Naming::Type)
        };
        let as_written = match peel(operand) {
            // A unit struct or variant is a new value each time.
            Expr::Path(path) if is_value(path) => true,
            // A reference is copied or reborrowed already.
            local
                if self
                    .locals
                    .binding(local)
                    .is_some_and(|binding| self.locals.is_reference(binding)) =>
            {
                true
            }
            other => !is_place(other) || self.locals.moves(other),
        };
        if !as_written {
            *operand = if self.locals.is_disturbed(operand) {
                copied(operand)
            } else {
                borrowed(self.fuse, peel(operand).clone())
            };
        }
    }
}

impl VisitMut for Borrows<'_> {
    super::skip_nested_bodies!();

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let known = operation(expr).is_some() && !matches!(expr, Expr::Paren(_) | Expr::Group(_));
        visit_mut::visit_expr_mut(self, expr);
        if known {
            let receivers = usize::from(has_receiver(expr));
            operands_mut(expr)
                .into_iter()
                .skip(receivers)
                .for_each(|operand| self.operand(operand));
        } else if let Expr::Binary(assignment) = expr
            && matches!(
                assignment.op,
                BinOp::AddAssign(_)
                    | BinOp::SubAssign(_)
                    | BinOp::MulAssign(_)
                    | BinOp::DivAssign(_)
            )
        {
            // The target is borrowed exclusively, and may be the operand or a part of it.
            let owner = |expr| self.locals.binding(super::operation::owner(expr));
            if owner(&assignment.left).is_some()
                && owner(&assignment.left) == owner(&assignment.right)
                && is_place(&assignment.right)
            {
                *assignment.right = copied(&assignment.right);
            } else {
                self.operand(&mut assignment.right);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::function::liveness::{analyse, finish};
    use quote::{ToTokens, quote};

    fn rewritten(body: TokenStream) -> String {
        let mut function: syn::ItemFn = syn::parse_quote!(fn f(a: T, r: &T) { #body });
        let locals = analyse(&mut function);
        Borrows { locals: &locals, fuse: &quote!(f) }.visit_block_mut(&mut function.block);
        finish(&mut function, &locals);
        function.block.to_token_stream().to_string().replace(' ', "")
    }

    #[test]
    fn borrows_all_but_the_last_use() {
        assert_eq!(rewritten(quote!((a * r).exp() + a)), "{(f::Borrow(&a).operand()*r).exp()+a}");
    }

    #[test]
    fn copies_an_operand_that_a_later_one_changes() {
        assert_eq!(
            rewritten(quote!(a + bump(&mut a))),
            "{::core::clone::Clone::clone(&a)+bump(&muta)}"
        );
    }

    #[test]
    fn leaves_closures_as_written() {
        assert_eq!(rewritten(quote!(|| a + a)), "{||a+a}");
    }
}
