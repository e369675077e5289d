//! Which expressions are operations that the macro knows. They are known by syntax alone; whether the
//! operands are tensors is for rustc to say.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    BinOp, Expr, ExprMethodCall, GenericArgument, Generics, Lit, TypeParamBound, UnOp,
    WherePredicate,
};

use crate::input::{is_punct, stream};

/// An operation, with the name of its function in `fuse::functions`.
#[derive(Clone, Debug)]
pub enum Operation {
    Unary(&'static str),
    Cast(TokenStream),
    Binary(&'static str),
    Select,
    /// Over the last axis.
    Reduce {
        function: &'static str,
        keep: bool,
    },
    MatMul,
    Conv2d,
}

impl Operation {
    /// Whether this is a product, which a group can follow but whose operands must be stored.
    pub fn is_anchor(&self) -> bool {
        matches!(self, Self::MatMul | Self::Conv2d)
    }

    /// Whether its result is no longer aligned with its operand, so that nothing can be fused after it.
    pub fn ends_group(&self) -> bool {
        matches!(self, Self::Reduce { keep: false, .. })
    }
}

/// The same text for the same operation.
impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unary(function) | Self::Binary(function) => f.write_str(function),
            Self::Cast(target) => write!(f, "Cast<{target}>"),
            other => write!(f, "{other:?}"),
        }
    }
}

macro_rules! rows {
    ($($(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        &[$((stringify!($op), &[$(stringify!($method)),+])),*]
    };
}

type Table = &'static [(&'static str, &'static [&'static str])];

const UNARY: Table = tensor_core_tables::unary_table!(rows);
const BINARY: Table = tensor_core_tables::binary_table!(rows);
const REDUCTIONS: Table = &[
    ("Sum", &["sum"]),
    ("Mean", &["mean"]),
    ("Prod", &["prod"]),
    ("Max", &["max"]),
    ("Min", &["min"]),
    ("Any", &["any"]),
    ("All", &["all"]),
];

fn find(table: Table, method: &str) -> Option<&'static str> {
    // A plain number has `-` but no `negate` of ours, and one node stands for both.
    let plain = !method.starts_with("try_") && method != "negate";
    table
        .iter()
        .find(|(_, methods)| plain && methods.contains(&method))
        .map(|(function, _)| *function)
}

/// The expression inside any parentheses.
pub fn peel(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

pub fn peel_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) => peel_mut(inner),
        other => other,
    }
}

/// The expression inside any parentheses and `&`.
pub fn referent(expr: &Expr) -> &Expr {
    match peel(expr) {
        Expr::Reference(reference) if reference.mutability.is_none() => referent(&reference.expr),
        other => other,
    }
}

pub fn referent_mut(expr: &mut Expr) -> &mut Expr {
    let expr = peel_mut(expr);
    if !matches!(expr, Expr::Reference(reference) if reference.mutability.is_none()) {
        return expr;
    }
    match expr {
        Expr::Reference(reference) => referent_mut(&mut reference.expr),
        other => other,
    }
}

/// The variable that the place `expr` is a part of, or `expr` itself.
pub fn owner(expr: &Expr) -> &Expr {
    projected(referent(expr)).map_or(referent(expr), owner)
}

/// What `expr` is a field, an element or the target of.
pub fn projected(expr: &Expr) -> Option<&Expr> {
    match peel(expr) {
        Expr::Field(syn::ExprField { base: whole, .. })
        | Expr::Index(syn::ExprIndex { expr: whole, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: whole, .. }) => Some(whole),
        _ => None,
    }
}

/// What is known about the function's signature.
pub struct Known {
    /// The type parameters bound by `Float`, whose `from_f64` is ours.
    floats: Vec<Ident>,
}

impl Known {
    pub fn new(generics: &Generics) -> Self {
        let is_float = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| last.ident == "Float"));
        let in_clause = |name: &Ident| {
            generics.where_clause.iter().flat_map(|clause| &clause.predicates).any(|predicate| {
                matches!(predicate, WherePredicate::Type(predicate)
                    if *name == predicate.bounded_ty.to_token_stream().to_string() && predicate.bounds.iter().any(is_float))
            })
        };
        let floats = generics
            .type_params()
            .filter(|param| param.bounds.iter().any(is_float) || in_clause(&param.ident));
        Self { floats: floats.map(|param| param.ident.clone()).collect() }
    }

    /// Whether evaluating `expr` has no effect and moves nothing, so that it can be done twice.
    pub fn is_inert(&self, expr: &Expr) -> bool {
        match referent(expr) {
            Expr::Cast(cast) => {
                matches!(*cast.ty, syn::Type::Path(_))
                    && !matches!(peel(&cast.expr), Expr::Reference(_))
                    && self.is_inert(&cast.expr)
            }
            Expr::Call(call) => {
                self.is_from_f64(&call.func) && call.args.iter().all(|value| self.is_inert(value))
            }
            other => is_literal(other) || is_place(other),
        }
    }

    /// Whether `expr` is `place.slice(s![..])` with entries that can be evaluated twice.
    pub fn is_slice(&self, expr: &Expr) -> bool {
        let is_inert = |part: &[TokenTree]| {
            part.iter().all(|token| is_punct(token, '.'))
                || syn::parse2(stream(part)).is_ok_and(|bound| self.is_bound(&bound))
        };
        sliced(expr).is_some_and(|(_, entries)| {
            let tokens = Vec::from_iter(entries.tokens.clone());
            tokens.split(|token| is_punct(token, ',') || is_punct(token, ':')).all(is_inert)
        })
    }

    fn is_bound(&self, expr: &Expr) -> bool {
        match peel(expr) {
            Expr::Binary(both) => {
                matches!(both.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_))
                    && self.is_bound(&both.left)
                    && self.is_bound(&both.right)
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => self.is_bound(expr),
            Expr::Cast(cast) => self.is_bound(&cast.expr),
            other => matches!(other, Expr::Path(_)) || is_literal(other) || is_place(other),
        }
    }

    fn is_from_f64(&self, function: &Expr) -> bool {
        let Expr::Path(function) = function else { return false };
        let names: Vec<&Ident> =
            function.path.segments.iter().map(|segment| &segment.ident).collect();
        matches!(names[..], [float, name] if name == "from_f64" && self.floats.contains(float))
    }
}

/// The receiver and the `s![..]` of a slice of a place.
pub fn sliced(expr: &Expr) -> Option<(&Expr, &syn::Macro)> {
    let Expr::MethodCall(call) = referent(expr) else { return None };
    let is_plain = call.attrs.is_empty() && call.turbofish.is_none() && call.args.len() == 1;
    match call.args.first()? {
        Expr::Macro(entries) if is_plain && call.method == "slice" && is_place(&call.receiver) => {
            let is_ours = entries.mac.path.segments.last().is_some_and(|last| last.ident == "s");
            is_ours.then_some((&*call.receiver, &entries.mac))
        }
        _ => None,
    }
}

pub fn is_literal(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => is_literal(expr),
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
        _ => false,
    }
}

/// Whether `expr` is a variable or constant, or a field or element of one.
pub fn is_place(expr: &Expr) -> bool {
    match peel(expr) {
        // `None` would leave its type open in the macro's second mention of it.
        Expr::Path(path) => !path.path.is_ident("None"),
        Expr::Field(field) => is_place(&field.base),
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_place(expr),
        Expr::Index(index) => {
            is_place(&index.expr) && (is_literal(&index.index) || is_place(&index.index))
        }
        _ => false,
    }
}

/// The operation that `expr` is.
pub fn operation(expr: &Expr) -> Option<Operation> {
    match peel(expr) {
        literal if is_literal(literal) => None,
        Expr::Unary(unary) if unary.attrs.is_empty() => match unary.op {
            UnOp::Neg(_) => Some(Operation::Unary("Neg")),
            UnOp::Not(_) => Some(Operation::Unary("Not")),
            _ => None,
        },
        Expr::Binary(binary) if binary.attrs.is_empty() => {
            Some(Operation::Binary(match binary.op {
                BinOp::Add(_) => "Add",
                BinOp::Sub(_) => "Sub",
                BinOp::Mul(_) => "Mul",
                BinOp::Div(_) => "Div",
                BinOp::BitAnd(_) => "And",
                BinOp::BitOr(_) => "Or",
                BinOp::BitXor(_) => "Xor",
                _ => return None,
            }))
        }
        Expr::MethodCall(call) if call.attrs.is_empty() => method(call),
        _ => None,
    }
}

fn method(call: &ExprMethodCall) -> Option<Operation> {
    // A receiver such as `layer().weight` could be moved out neither by value nor by one kind of borrow.
    if projected(&call.receiver).is_some() && !is_place(&call.receiver) {
        return None;
    }
    let name = call.method.to_string();
    let arguments: Vec<&Expr> = call.args.iter().collect();
    if let Some(turbofish) = &call.turbofish {
        let target = match turbofish.args.iter().collect::<Vec<_>>()[..] {
            [GenericArgument::Type(target @ syn::Type::Path(_))] => target.to_token_stream(),
            _ => return None,
        };
        let inferred = target
            .clone()
            .into_iter()
            .any(|token| matches!(token, TokenTree::Ident(name) if name == "_"));
        return (name == "cast" && arguments.is_empty() && !inferred)
            .then_some(Operation::Cast(target));
    }
    // A closure's parameters are inferred from the call, so it must stay where it is.
    if arguments.iter().any(|argument| matches!(referent(argument), Expr::Closure(_))) {
        return None;
    }
    match (name.as_str(), &arguments[..]) {
        ("matmul", [_]) => Some(Operation::MatMul),
        ("conv2d", [_, _]) => Some(Operation::Conv2d),
        ("select", [_, _]) => Some(Operation::Select),
        (name, []) => find(UNARY, name).map(Operation::Unary),
        (name, [argument]) => match last_axis(argument) {
            Some(keep) => {
                find(REDUCTIONS, name).map(|function| Operation::Reduce { function, keep })
            }
            None => find(BINARY, name).map(Operation::Binary),
        },
        _ => None,
    }
}

/// Whether the axis is kept, if `expr` is `axis![-1]` or `axis![-1].keep()`.
fn last_axis(expr: &Expr) -> Option<bool> {
    match expr {
        Expr::MethodCall(call) if call.method == "keep" && call.args.is_empty() => {
            last_axis(&call.receiver).map(|_| true)
        }
        Expr::Macro(call) => {
            let is_axis = call.mac.path.segments.last().is_some_and(|last| last.ident == "axis");
            (is_axis && call.mac.tokens.to_string().replace(' ', "") == "-1").then_some(false)
        }
        _ => None,
    }
}

macro_rules! operands {
    ($(#[$doc:meta])* $name:ident, $peel:ident, $iter:ident, $($mutable:tt)?) => {
        $(#[$doc])*
        pub fn $name(expr: &$($mutable)? Expr) -> Vec<&$($mutable)? Expr> {
            let is_reduction = matches!(operation(expr), Some(Operation::Reduce { .. }));
            match $peel(expr) {
                Expr::Unary(unary) => vec![&$($mutable)? *unary.expr],
                Expr::Binary(binary) => vec![&$($mutable)? *binary.left, &$($mutable)? *binary.right],
                Expr::MethodCall(call) => {
                    std::iter::once(&$($mutable)? *call.receiver).chain(call.args.$iter().filter(|_| !is_reduction)).collect()
                }
                _ => Vec::new(),
            }
        }
    };
}

operands!(
    /// The operands of an operation, in the order of their evaluation.
    operands, peel, iter,
);
operands!(operands_mut, peel_mut, iter_mut, mut);

/// Whether the first operand of the operation `expr` is a receiver, which Rust borrows as needed.
pub fn has_receiver(expr: &Expr) -> bool {
    matches!(peel(expr), Expr::MethodCall(_))
}

#[cfg(test)]
mod tests {
    use super::*;
    use syn::parse_quote;

    fn name(expr: Expr) -> String {
        format!("{:?}", operation(&expr))
    }

    #[test]
    fn methods_come_from_the_table() {
        assert_eq!(name(parse_quote!((x.tanh()))), r#"Some(Unary("Tanh"))"#);
        assert_eq!(name(parse_quote!(x.floor_div(y))), r#"Some(Binary("FloorDiv"))"#);
        assert_eq!(name(parse_quote!(x.try_floor_div(y))), "None");
    }

    #[test]
    fn only_the_last_axis_reduces() {
        assert_eq!(
            name(parse_quote!(x.max(axis![-1].keep()))),
            r#"Some(Reduce { function: "Max", keep: true })"#
        );
        for other in
            [parse_quote!(x.max(axis![0])), parse_quote!(x.max(y)), parse_quote!(iter.sum())]
        {
            assert_eq!(name(other), "None");
        }
    }

    #[test]
    fn only_our_own_from_f64_is_inert() {
        let known = Known::new(&parse_quote!(<T: Float, U>));
        assert!(known.is_inert(&parse_quote!(T::from_f64(n as f64))));
        assert!(known.is_inert(&parse_quote!(&self.layers[i].bias)));
        assert!(!known.is_inert(&parse_quote!(U::from_f64(1.0))));
        assert!(!known.is_inert(&parse_quote!(items[next()])));
    }
}
