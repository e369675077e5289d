//! `include_model!`.

mod fixed;
mod loaded;

use std::path::Path;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Result, Token, Visibility};
use tensor_core_models::primitives::graph::{Graph, Kind};
use tensor_core_models::{generate, onnx, passes, tflite, tflite_bytes};

use crate::include::{locate, text};

const USAGE: &str = r#"expected `include_model!(pub Name, "file")`, with `inline` or `graph` as a third argument or none"#;
const ASKED: &str = "it is marked `graph`";

/// The bytes up to which an ONNX model is compiled to code unasked. Its memory may lie on a stack.
const SMALL_WEIGHTS: usize = 2 << 20;
const SMALL_MEMORY: usize = 512 << 10;
/// A larger file is not copied into a program.
const EMBEDDED_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Inline,
    Graph,
}

/// What the user wrote.
struct Declaration {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    path: Expr,
    form: Option<Form>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility, name) =
            (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        input.parse::<Token![,]>()?;
        let path = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        let form = match input.parse::<Option<Ident>>()? {
            None => None,
            Some(word) if word == "inline" => Some(Form::Inline),
            Some(word) if word == "graph" => Some(Form::Graph),
            Some(word) => return Err(Error::new(word.span(), USAGE)),
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { attributes, visibility, name, path, form })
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
        quote_spanned!(error.span()=> #visibility type #name = [(); ::core::compile_error!(#message)];)
    }))
}

/// Picks the reader, and the form of the model's type.
fn items(
    root: &TokenStream,
    declaration: &Declaration,
    path: &Path,
) -> std::result::Result<TokenStream, String> {
    let form = declaration.form;
    if let Some(file) = tflite_bytes(path).map_err(|cause| cause.to_string())? {
        let model = tflite::read_model(&file).map_err(|cause| cause.to_string())?;
        if form == Some(Form::Graph) {
            return Ok(loaded::items(root, declaration, &model.graph, Some(path), ASKED));
        }
        let code = generate::code(&model.graph).map_err(|cause| cause.to_string())?;
        return fixed::items(
            root,
            declaration,
            &model.graph,
            [&model.inputs, &model.outputs],
            &code,
        );
    }
    let is_light = path.metadata().is_ok_and(|file| file.len() <= EMBEDDED_BYTES);
    let whole = is_light.then(|| onnx::read(&std::fs::read(path).ok()?).ok()).flatten();
    let embedded = whole.is_some().then_some(path);
    let graph = whole.map_or_else(|| onnx::open(path), Ok).map_err(|cause| cause.to_string())?;
    match compiled(root, declaration, &graph) {
        Err(why) if form != Some(Form::Inline) => {
            Ok(loaded::items(root, declaration, &graph, embedded, &why))
        }
        items => items,
    }
}

/// The fixed form of an ONNX model, or why it has none.
fn compiled(
    root: &TokenStream,
    declaration: &Declaration,
    graph: &Graph,
) -> std::result::Result<TokenStream, String> {
    let stored = graph.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Constant(value) => value.buffer().as_slice().bytes(),
        _ => None,
    });
    let is_free = declaration.form.is_none();
    if declaration.form == Some(Form::Graph) {
        return Err(ASKED.into());
    } else if let Some(open) = graph.inputs().find(|node| !node.ty.is_static()) {
        return Err(format!("the input `{}` is {}, which has an open axis", open.name, open.ty));
    } else if is_free && stored.map(<[u8]>::len).sum::<usize>() > SMALL_WEIGHTS {
        return Err(format!(
            "its weights take over {SMALL_WEIGHTS} bytes and it is not marked `inline`"
        ));
    }
    let graph = passes::simplify(graph.clone());
    let code = generate::code(&graph).map_err(|cause| cause.to_string())?;
    if is_free && code.memory > SMALL_MEMORY {
        return Err(format!("it works in over {SMALL_MEMORY} bytes and is not marked `inline`"));
    }
    fixed::items(root, declaration, &graph, [&[], &[]], &code)
}
