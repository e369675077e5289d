//! The type of a model of static shapes, which is its working memory.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use tensor_core_models::generate::{Code, type_name};
use tensor_core_models::kernels::element::DType;
use tensor_core_models::kernels::int8::Quantization;
use tensor_core_models::primitives::graph::{Graph, Type};

use super::Declaration;

/// The inputs or the outputs.
struct Ports {
    types: Vec<TokenStream>,
    /// Where each lies, given `memory`.
    pointers: Vec<TokenStream>,
    /// The constants for their units.
    constants: TokenStream,
    /// Their names in the file, for the docs.
    names: String,
}

impl Ports {
    fn new(
        root: &TokenStream,
        side: &str,
        ports: &[(&str, &Type)],
        offsets: &[usize],
        units: &[Option<Quantization>],
    ) -> Result<Self, String> {
        let (mut types, mut pointers, mut constants) = (Vec::new(), Vec::new(), TokenStream::new());
        for (index, (&(name, ty), offset)) in ports.iter().zip(offsets).enumerate() {
            // The memory may hold any bytes, and not every byte is a `bool`.
            if ty.sizes.len() > 6 || ty.dtype == DType::Bool {
                return Err(format!("`{name}` is {ty}, and must be numbers with at most 6 axes"));
            }
            let element = format_ident!("{}", type_name(ty.dtype));
            let sizes = ty.sizes.iter().map(|&size| Literal::usize_unsuffixed(size));
            let tensor =
                quote!(#root::Inline<::core::primitive::#element, (#(#root::Const<#sizes>,)*)>);
            pointers.push(quote!(memory.add(#offset).cast::<#tensor>()));
            types.push(tensor);
            if let Some(Some(Quantization { scale, zero_point })) = units.get(index) {
                let constant = if ports.len() == 1 {
                    format_ident!("{side}")
                } else {
                    format_ident!("{side}_{index}")
                };
                let doc = format!("What the integers of `{name}` stand for.");
                constants.extend(quote! {
                    #[doc = #doc]
                    pub const #constant: #root::Quantization = #root::Quantization::new(#scale, #zero_point);
                });
            }
        }
        let names: Vec<_> = ports.iter().map(|port| format!("`{}`", port.0)).collect();
        Ok(Self { types, pointers, constants, names: names.join(", ") })
    }
}

/// One alone, or a tuple of any other number.
pub(super) fn gathered(entries: impl Iterator<Item = TokenStream>) -> TokenStream {
    match &entries.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        entries => quote!((#(#entries),*)),
    }
}

/// `units` are those of the inputs and of the outputs, as far as the file gives any.
pub(super) fn items(
    root: &TokenStream,
    declaration: &Declaration,
    graph: &Graph,
    units: [&[Option<Quantization>]; 2],
    code: &Code,
) -> Result<TokenStream, String> {
    let inputs: Vec<_> = graph.inputs().map(|node| (&*node.name, &node.ty)).collect();
    let outputs: Vec<_> = graph.outputs.iter().map(|output| (&*output.name, &output.ty)).collect();
    let inputs = Ports::new(root, "INPUT", &inputs, &code.inputs, units[0])?;
    let outputs = Ports::new(root, "OUTPUT", &outputs, &code.outputs, units[1])?;

    let Declaration { attributes, visibility, name, .. } = declaration;
    let (memory, len) = (code.memory, code.constants.len());
    let constants = Literal::byte_string(&code.constants);
    let steps: TokenStream =
        code.source.parse().map_err(|cause| format!("its code is no Rust: {cause}"))?;
    let about = format!(
        "A trained model, which takes {memory} bytes of memory and {len} bytes of constants."
    );
    let about = attributes
        .iter()
        .all(|attribute| !attribute.path().is_ident("doc"))
        .then(|| quote!(#[doc = #about]));
    let about_run = format!("Computes {} from {}.", outputs.names, inputs.names);

    let argument = |index| {
        if inputs.types.len() == 1 {
            format_ident!("input")
        } else {
            format_ident!("input_{index}")
        }
    };
    let arguments: Vec<Ident> = (0..inputs.types.len()).map(argument).collect();
    let Ports { types: input_types, pointers: input_pointers, constants: input_units, .. } =
        &inputs;
    let output_units = &outputs.constants;
    let result = gathered(outputs.types.iter().cloned());
    let copied = gathered(outputs.pointers.iter().map(|pointer| quote!(#pointer.read())));
    let lent_result = gathered(outputs.types.iter().map(|ty| quote!(&#ty)));
    let lent = gathered(outputs.pointers.iter().map(|pointer| quote!(&*#pointer)));
    let lent_input = gathered(input_types.iter().map(|ty| quote!(&mut #ty)));
    let lent_inputs = gathered(input_pointers.iter().map(|pointer| quote!(&mut *#pointer)));
    // The `unsafe` blocks rest on the generator: each place is inside the memory and aligned, the inputs
    // lie apart, and the steps are right for any bytes there. An `Inline` is laid out as its elements.
    Ok(quote! {
        #about
        #(#attributes)*
        #[derive(Clone)]
        #visibility struct #name(#root::__private::model::Aligned<#memory>);

        #[allow(warnings, clippy::all, clippy::pedantic, clippy::restriction)]
        const _: () = {
            ::core::assert!(::core::cfg!(target_endian = "little"), "a model's constants are little-endian");

            mod steps {
                use #root::__private::model::*;
                static CONSTANTS: Aligned<#len> = Aligned(*#constants);
                #steps
            }

            impl #name {
                #input_units
                #output_units

                /// A model whose memory is all zeros.
                #[inline]
                pub const fn new() -> Self {
                    Self(#root::__private::model::Aligned([0; #memory]))
                }

                #[doc = #about_run]
                #[inline]
                pub fn run(&mut self, #(#arguments: &#input_types),*) -> #result {
                    let memory = self.0.0.as_mut_ptr();
                    unsafe {
                        #(#input_pointers.copy_from_nonoverlapping(#arguments, 1);)*
                        steps::run(memory);
                        #copied
                    }
                }

                /// The input of `run_in_place`, in the model's own memory. Fill all of it before each run.
                #[inline]
                pub fn input(&mut self) -> #lent_input {
                    let memory = self.0.0.as_mut_ptr();
                    unsafe { #lent_inputs }
                }

                /// Runs on `input()`, which it overwrites, and lends the result.
                #[inline]
                pub fn run_in_place(&mut self) -> #lent_result {
                    let memory = self.0.0.as_mut_ptr();
                    unsafe {
                        steps::run(memory);
                        #lent
                    }
                }
            }

            impl ::core::default::Default for #name {
                fn default() -> Self {
                    Self::new()
                }
            }
        };
    })
}
