//! The type of a large model, or of one with open axes: a graph behind a typed signature.

use std::path::Path;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use tensor_core_models::kernels::element::DType;
use tensor_core_models::primitives::graph::{Graph, Type};

use super::Declaration;
use super::fixed::gathered;

/// The type parameter for each name that the file gives an axis of an input.
struct Dims(Vec<(&'static str, Ident)>);

/// The runs of letters and digits in a name.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// `wanted`, unless that is no identifier or is `taken`.
fn identifier(wanted: &str, taken: impl Fn(&Ident) -> bool, stem: &str) -> Ident {
    let wanted = syn::parse_str(wanted).into_iter();
    let mut names = wanted.chain((0usize..).map(|number| format_ident!("{stem}{number}")));
    names.find(|name| !taken(name)).expect("there is no end of numbers")
}

impl Dims {
    fn of(graph: &Graph) -> Self {
        let mut dims = Vec::<(&str, Ident)>::new();
        let open = graph.inputs().flat_map(|node| &node.ty.dims).filter(|dim| dim.size.is_none());
        for name in open.filter_map(|dim| dim.name) {
            if dims.iter().all(|known| known.0 != name) {
                let camel: String =
                    words(name).map(|word| word[..1].to_uppercase() + &word[1..]).collect();
                dims.push((
                    name,
                    identifier(&camel, |own| dims.iter().any(|known| known.1 == *own), "Axis"),
                ));
            }
        }
        Self(dims)
    }

    /// The element type and the shape.
    fn arguments(&self, root: &TokenStream, ty: &Type) -> TokenStream {
        let element = match format_ident!("{}", format!("{:?}", ty.dtype).to_lowercase()) {
            half if matches!(ty.dtype, DType::F16 | DType::BF16) => quote!(#root::#half),
            element => quote!(::core::primitive::#element),
        };
        let Some(dims) = ty.axes().filter(|dims| dims.len() <= 6) else {
            return quote!(#element, #root::AnyShape);
        };
        let dims = dims.iter().map(|dim| {
            match (
                dim.size.map(Literal::usize_unsuffixed),
                self.0.iter().find(|known| Some(known.0) == dim.name),
            ) {
                (Some(size), _) => quote!(#root::Const<#size>),
                (_, Some((_, parameter))) => quote!(#parameter),
                _ => quote!(#root::Dyn),
            }
        });
        quote!(#element, (#(#dims,)*))
    }
}

/// The program can hold the model if `embedded` gives its file. `why` says why it is no fixed one.
pub(super) fn items(
    root: &TokenStream,
    declaration: &Declaration,
    graph: &Graph,
    embedded: Option<&Path>,
    why: &str,
) -> TokenStream {
    let Declaration { attributes, visibility, name, .. } = declaration;
    let (dims, signature) = (Dims::of(graph), graph.signature());
    let about = attributes.iter().all(|attribute| !attribute.path().is_ident("doc"));
    let about = about.then(|| quote!(#[doc = "A trained model. One serves many threads."]));
    let about_run =
        format!("Runs the model, and panics where `try_run` fails.\n\n```text\n{signature}```");

    let mut arguments = Vec::<Ident>::new();
    for node in graph.inputs() {
        let snake = words(&node.name).collect::<Vec<_>>().join("_").to_lowercase();
        arguments.push(identifier(&snake, |own| arguments.contains(own), "input_"));
    }
    let parameters = dims.0.iter().map(|(_, parameter)| quote!(#parameter: #root::Dim));
    let inputs = graph.inputs().map(|node| dims.arguments(root, &node.ty));
    let takes = quote!(<#(#parameters),*>(&self, #(#arguments: &#root::TensorBase<#inputs, impl #root::Storage>),*));
    let outputs = graph.outputs.iter().map(|output| dims.arguments(root, &output.ty));
    let result = gathered(outputs.map(|arguments| quote!(#root::Tensor<#arguments>)));
    let taken = gathered(graph.outputs.iter().map(|_| quote!(#root::GraphOutputs::take(results)?)));

    let private = quote!(#root::__private::model);
    let new = embedded.map(|path| path.display().to_string()).map(|path| {
        quote! {
            /// Loads the model from a copy of its file in the program.
            #[inline]
            pub fn new() -> Self {
                Self(#private::or_panic(#root::Graph::decode(::core::include_bytes!(#path))))
            }
        }
    });
    let without_std = format!("{why}, so the model needs the feature `std` of tensor-core");
    quote! {
        #root::__with_std! {
            { #visibility type #name = ::core::compile_error!(#without_std); }

            #about
            #(#attributes)*
            #[derive(Clone)]
            #visibility struct #name(#root::Graph);

            #[allow(warnings, clippy::all, clippy::pedantic, clippy::restriction)]
            impl #name {
                #new

                /// Loads a file, whose inputs and outputs must be those that the program was compiled for.
                #[inline]
                pub fn open(path: impl ::core::convert::AsRef<::std::path::Path>) -> #root::Result<Self> {
                    #private::open(path.as_ref(), #signature).map(Self)
                }

                #[doc = #about_run]
                #[track_caller]
                pub fn run #takes -> #result {
                    #private::or_panic(self.try_run(#(#arguments),*))
                }

                /// Fails if an operation refuses its operands, as a lookup does an index out of range.
                pub fn try_run #takes -> #root::Result<#result> {
                    let results = &mut #private::results(&self.0, [#(#private::argument(#arguments)),*].into())?;
                    ::core::result::Result::Ok(#taken)
                }

                /// The graph, to print or export.
                pub fn graph(&self) -> &#root::Graph {
                    &self.0
                }

                /// The model with other weights, as `Graph::with_weights` gives it.
                pub fn with_weights(
                    &self,
                    weights: &::std::collections::BTreeMap<
                        ::std::string::String,
                        #root::Tensor<::core::primitive::f32, #root::AnyShape>,
                    >,
                ) -> #root::Result<Self> {
                    self.0.with_weights(weights).map(Self)
                }
            }
        }
    }
}
