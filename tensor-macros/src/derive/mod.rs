//! The derives, which walk a struct's fields.

mod model;
pub mod module;
pub mod structure;

use proc_macro2::TokenStream;

use model::Model;

/// Reads a struct and expands it, or gives the errors found in it.
pub fn expand(tokens: TokenStream, emit: fn(&Model) -> TokenStream) -> TokenStream {
    match syn::parse2(tokens).and_then(|input| Model::new(input, crate::root::path())) {
        Ok(model) => {
            let errors = model.errors.iter().map(syn::Error::to_compile_error);
            errors.chain([emit(&model)]).collect()
        }
        Err(error) => error.to_compile_error(),
    }
}
