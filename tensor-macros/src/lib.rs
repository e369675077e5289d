//! The procedural macros of `tensor-core`. Use them through that crate, which documents them.
//!
//! Each entry point only converts tokens; the work is in plain functions over proc-macro2. The
//! function-like macros are called through `macro_rules!` wrappers that pass `$crate` first, so they
//! work when the crate is renamed.

mod assert_shape;
mod axes;
mod declare;
mod derive;
mod einsum;
mod fallible;
mod function;
mod include;
mod input;
mod literal;
#[cfg(feature = "model")]
mod model;
mod named;
mod root;
mod shape;
mod size_table;
mod slice;

use proc_macro::TokenStream;

macro_rules! entry_points {
    ($($name:ident => $expand:path,)*) => {$(
        #[doc(hidden)]
        #[proc_macro]
        pub fn $name(tokens: TokenStream) -> TokenStream {
            input::expand(tokens.into(), $expand).into()
        }
    )*};
}

entry_points! {
    assert_shape => assert_shape::expand_assert,
    show_shape => assert_shape::expand_show,
    shape => shape::expand_type_or_error,
    axis => axes::expand,
    dim => named::expand,
    dims => shape::expand_value,
    einsum => einsum::expand_plain,
    try_einsum => einsum::expand,
    include_tensor => include::expand,
    inline => literal::expand_inline,
    ragged => literal::ragged::expand,
    s => slice::expand,
    tensor => literal::expand_tensor,
}

#[cfg(feature = "model")]
entry_points! {
    include_model => model::expand,
}

#[doc(hidden)]
#[proc_macro]
pub fn size_table(_: TokenStream) -> TokenStream {
    size_table::source().parse().expect("the size table is valid Rust")
}

#[allow(missing_docs, reason = "tensor-core documents it")]
#[proc_macro_derive(Module, attributes(module))]
pub fn derive_module(tokens: TokenStream) -> TokenStream {
    derive::expand(tokens.into(), derive::module::emit).into()
}

#[allow(missing_docs, reason = "tensor-core documents it")]
#[proc_macro_derive(Structure, attributes(structure))]
pub fn derive_structure(tokens: TokenStream) -> TokenStream {
    derive::expand(tokens.into(), derive::structure::emit).into()
}

#[allow(missing_docs, reason = "documented where tensor-core re-exports it")]
#[proc_macro_attribute]
pub fn function(arguments: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(arguments.into(), item.into()).into()
}

/// Defines an operation of tensor-core and its `try_` form. The function has the plain form's docs
/// and signature, and the `try_` form's body, which gives a `Result` of the type that is written.
///
/// The plain form panics at its caller's line. Checks at the top of the body (`const { .. }`,
/// `let _ = ..`, `let () = ..`) stand in both forms, as do `#[inline]` and `#[allow]`. A function
/// in an `impl` must take `self` or return `Self`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn fallible(_: TokenStream, item: TokenStream) -> TokenStream {
    fallible::expand(item.into()).into()
}

/// Declares the trait whose header is the argument from its only impl, each method of which is
/// `#[fallible]`. The trait takes the impl's docs and its methods' attributes.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn declare(header: TokenStream, item: TokenStream) -> TokenStream {
    declare::expand(header.into(), item.into()).into()
}
