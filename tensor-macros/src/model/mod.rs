//! `include_model!`.

mod fixed;

use std::path::Path;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Result, Token, Visibility};
use tensor_core_models::{generate, tflite};

use crate::include::{locate, text};

const USAGE: &str = r#"expected `include_model!(pub Name, "file.tflite")`"#;

/// What the user wrote.
struct Declaration {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    path: Expr,
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility, name) =
            (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        input.parse::<Token![,]>()?;
        let path = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { attributes, visibility, name, path })
    }
}

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let declaration: Declaration =
        syn::parse2(tokens).map_err(|_| Error::new(Span::call_site(), USAGE))?;
    let Declaration { visibility, name, path: written, .. } = &declaration;
    let declared = text(written).and_then(|path| {
        let path = locate(Path::new(&path), written.span());
        let shown = path.display().to_string();
        let items = items(root, &declaration, &path)
            .map_err(|cause| Error::new(written.span(), format!("{shown}: {cause}")))?;
        // This makes the build depend on the file, and on any variable in its path.
        Ok(quote!(#items const _: (&[u8], &str) = (::core::include_bytes!(#shown), #written);))
    });
    Ok(declared.unwrap_or_else(|error| {
        // A type that is an error keeps the compiler quiet about every use of it.
        let message = error.to_string();
        quote_spanned!(error.span()=> #visibility type #name = ::core::compile_error!(#message);)
    }))
}

/// Picks the reader, and the form of the model's type.
fn items(
    root: &TokenStream,
    declaration: &Declaration,
    path: &Path,
) -> std::result::Result<TokenStream, String> {
    let file = std::fs::read(path).map_err(|cause| cause.to_string())?;
    let model = tflite::read_model(&file).map_err(|cause| cause.to_string())?;
    let code = generate::code(&model.graph).map_err(|cause| cause.to_string())?;
    fixed::items(root, declaration, &model.graph, [&model.inputs, &model.outputs], &code)
}
