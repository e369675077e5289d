//! Borrows the operands of known operations, except at a local's last use.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr};

use super::liveness::{Locals, start_of, untagged};
use super::operation::{has_receiver, is_place, operands_mut, operation, peel, referent};
use crate::input::{Naming, naming};

pub struct Borrows<'a> {
    pub locals: &'a Locals,
    pub fuse: &'a TokenStream,
}

/// A reference to `place` if it is a tensor, and a copy otherwise. It has the place's span, so that an
/// error about it points at the user's operand and does not mention the macro.
pub fn borrowed(fuse: &TokenStream, place: Expr) -> Expr {
    let span = start_of(&place);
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
        quote_spanned!(Span::mixed_site().located_at(start_of(place))=> ::core::clone::Clone::clone(&#tokens)),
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

/// Whether the first or last token of `expr` is the macro's.
fn is_generated(expr: &Expr) -> bool {
    match expr {
        Expr::Verbatim(_) | Expr::Match(_) => true,
        Expr::Path(path) => path.path.segments[0].ident.to_string().starts_with("__"),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => is_generated(expr),
        _ => false,
    }
}

/// The span for parentheses around `operand`, if it needs them. An operator with the macro's tokens
/// at either end counts as the macro's, and its panic would name the line of the attribute.
fn disguise(operand: &Expr, operator: Span) -> Option<Span> {
    is_generated(operand).then(|| match referent(operand) {
        Expr::Path(_) => start_of(operand).resolved_at(operator),
        _ => operator,
    })
}

/// `(inner)`, or `(inner,).0` where rustc would warn about bare parentheses.
fn enclosed(inner: Expr, span: Span, as_tuple: bool) -> Expr {
    let (attrs, paren_token) = (Vec::new(), syn::token::Paren(span));
    if !as_tuple {
        return syn::ExprParen { attrs, paren_token, expr: inner.into() }.into();
    }
    let mut field: syn::ExprField = syn::parse_quote_spanned!(span=> self.0);
    *field.base =
        syn::ExprTuple { attrs, paren_token, elems: [inner].into_iter().collect() }.into();
    field.into()
}

pub fn is_compound(operator: &BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_))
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
        let sides = |expr: &Expr| match expr {
            Expr::Binary(both) if is_compound(&both.op) => {
                [None, disguise(&both.right, both.op.span())]
            }
            Expr::Binary(both) if known || matches!(both.op, BinOp::Rem(_)) => {
                [&both.left, &both.right].map(|side| disguise(side, both.op.span()))
            }
            _ => [None; 2],
        };
        let before = sides(expr);
        if known {
            let receivers = usize::from(has_receiver(expr));
            operands_mut(expr)
                .into_iter()
                .skip(receivers)
                .for_each(|operand| self.operand(operand));
        } else if let Expr::Binary(assignment) = expr
            && is_compound(&assignment.op)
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
        let after = sides(expr);
        let Expr::Binary(both) = expr else { return };
        let is_assignment = is_compound(&both.op);
        for (at, side) in [&mut both.left, &mut both.right].into_iter().enumerate() {
            let Some(span) = before[at].or(after[at]) else { continue };
            let inner = std::mem::replace(&mut **side, Expr::PLACEHOLDER);
            **side = enclosed(inner, span, is_assignment);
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
            "{(::core::clone::Clone::clone(&a))+bump(&muta)}"
        );
    }

    #[test]
    fn leaves_closures_as_written() {
        assert_eq!(rewritten(quote!(|| a + a)), "{||a+a}");
    }
}
