//! `#[derive(Structure)]`.
//!
//! A batch or a slice of a struct has fields of other types, so it needs another struct. That is the
//! twin: it has the same fields with a type parameter for each, and is its own twin.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Member, parse_quote};

use super::model::{Field, Model, deferred};
use super::module::{members_and_keys, required, walk};

pub fn emit(model: &Model) -> TokenStream {
    let twin = twin(model);
    let definition = definition(&twin);
    let impls = [model, &twin].map(|each| {
        let root = &each.root;
        let bounds = each.bounded().map(|ty| required(ty, quote!(#root::structure::Structure)));
        let name = &twin.name;
        TokenStream::from_iter([
            walk(each, bounds),
            spec(each),
            combine(each, name),
            slices(each, name),
        ])
    });
    let rows = rows(&twin);
    quote!(const _: () = { #definition #(#impls)* #rows };)
}

/// A batch is always the twin, so only that has rows.
fn rows(twin: &Model) -> TokenStream {
    let (root, (members, _)) = (&twin.root, members_and_keys(twin));
    let row_wise = quote!(#root::data::RowWise);
    let header =
        twin.header(row_wise.clone(), types(twin).into_iter().map(|ty| quote!(#ty: #row_wise)));
    quote! {
        #header {
            fn take_rows(&self, __rows: ::core::ops::Range<usize>, __count: usize) -> #root::Result<Self> {
                ::core::result::Result::Ok(Self {
                    #(#members: #row_wise::take_rows(&self.#members, ::core::clone::Clone::clone(&__rows), __count)?,)*
                })
            }

            fn join_rows(__batches: &[&Self]) -> #root::Result<Self> {
                ::core::result::Result::Ok(Self {
                    #(#members: #root::__private::data::join_parts(__batches, |__batch| {
                        ::core::option::Option::Some(&__batch.#members)
                    })?,)*
                })
            }
        }
    }
}

/// One name for each walked field.
fn names(model: &Model, prefix: &str) -> Vec<Ident> {
    (0..model.walked.len()).map(|at| format_ident!("{prefix}{at}")).collect()
}

fn twin(model: &Model) -> Model {
    let parameters = names(model, "__F");
    let fields = model.walked.iter().zip(&parameters).enumerate().map(|(at, (field, ty))| Field {
        member: twin_member(at, field),
        ty: parse_quote!(#ty),
        ..field.clone()
    });
    Model {
        root: model.root.clone(),
        name: format_ident!("{}Parts", model.name),
        label: model.label.clone(),
        generics: parse_quote!(<#(#parameters),*>),
        walked: fields.collect(),
        skipped: vec![],
        errors: vec![],
    }
}

/// A skipped field leaves no gap among the positions of a tuple struct's twin.
fn twin_member(at: usize, field: &Field) -> Member {
    if let Member::Unnamed(_) = field.member { at.into() } else { field.member.clone() }
}

fn twin_members(model: &Model) -> Vec<Member> {
    model.walked.iter().enumerate().map(|(at, field)| twin_member(at, field)).collect()
}

fn definition(twin: &Model) -> TokenStream {
    let Model { name, generics, walked, .. } = twin;
    let fields = walked.iter().map(|Field { visibility, member, ty, .. }| match member {
        Member::Named(name) => quote!(#visibility #name: #ty),
        Member::Unnamed(_) => quote!(#visibility #ty),
    });
    let body = match walked.first().map(|field| &field.member) {
        Some(Member::Unnamed(_)) => quote!((#(#fields),*);),
        _ => quote!({ #(#fields),* }),
    };
    quote! {
        #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[doc(hidden)]
        pub struct #name #generics #body
    }
}

fn types(model: &Model) -> Vec<&syn::Type> {
    model.walked.iter().map(|field| &field.ty).collect()
}

fn spec(model: &Model) -> TokenStream {
    let (root, label, types) = (&model.root, &model.label, types(model));
    let has_spec = quote!(#root::data::HasSpec);
    let header =
        model.header(has_spec.clone(), types.iter().map(|ty| deferred(ty, has_spec.clone())));
    let (_, keys) = members_and_keys(model);
    quote! {
        #header {
            fn spec() -> #root::structure::Nest<#root::data::TensorSpec> {
                #root::__private::data::struct_spec(#label, &[#((#keys, <#types as #has_spec>::spec())),*])
            }
        }
    }
}

/// Each field's result is a parameter of the impl, because an associated type may not name a field's
/// type if that is private.
fn combine(model: &Model, twin: &Ident) -> TokenStream {
    let (root, types, twin_members) = (&model.root, types(model), twin_members(model));
    let (members, keys) = members_and_keys(model);
    let [outputs, paddings, parts] = ["__O", "__P", "__part"].map(|prefix| names(model, prefix));
    let (plumbing, count) =
        (quote!(#root::__private::data), Literal::usize_unsuffixed(types.len()));
    let positions: Vec<_> = (0..types.len()).map(Literal::usize_unsuffixed).collect();
    let bounds = quote! {
        #(__P: #plumbing::Part<#positions, #count, Padding = #paddings>,
        #types: #root::data::Combine<__B, #paddings, Output = #outputs>,
        #outputs: ::core::marker::Send + 'static,)*
        __P: ::core::marker::Sized
    };
    let header = model.header_with(
        quote!(__B, __P, #(#outputs, #paddings,)*),
        quote!(#root::data::Combine<__B, __P>),
        [bounds],
    );
    quote! {
        #header {
            type Output = #twin<#(#outputs),*>;

            fn combine(
                __elements: #plumbing::Vec<Self>,
                __path: &#root::structure::Path<'_>,
                __padding: &__P,
            ) -> #root::Result<Self::Output> {
                #(let mut #parts = #plumbing::Vec::with_capacity(__elements.len());)*
                for __element in __elements {
                    #(#parts.push(__element.#members);)*
                }
                ::core::result::Result::Ok(#twin {
                    #(#twin_members: <#types as #root::data::Combine<__B, #paddings>>::combine(
                        #parts,
                        &__path.field(#keys),
                        #plumbing::Part::<#positions, #count>::part(__padding),
                    )?,)*
                })
            }
        }
    }
}

fn slices(model: &Model, twin: &Ident) -> TokenStream {
    let (root, types, twin_members) = (&model.root, types(model), twin_members(model));
    let (members, keys) = members_and_keys(model);
    let [outputs, hows, lengths, parts] =
        ["__O", "__H", "__L", "__part"].map(|it| names(model, it));
    let plumbing = quote!(#root::__private::data);
    let bounds = (0..types.len()).map(|at| {
        let (ty, how, output, length) = (types[at], &hows[at], &outputs[at], &lengths[at]);
        quote! {
            #ty: #root::data::Slices<#how, Slice = #output, Lengths = #length>,
            #output: ::core::marker::Send + 'static
        }
    });
    let header = model.header_with(
        quote!(#(#outputs, #hows, #lengths,)*),
        quote!(#root::data::Slices<(#(#hows,)*)>),
        bounds,
    );
    let pairs = lengths.iter().rfold(quote!(()), |rest, first| quote!((#first, #rest)));
    quote! {
        #header {
            type Slice = #twin<#(#outputs),*>;
            type Lengths = #pairs;

            fn slicer(
                self,
                __path: &#root::structure::Path<'_>,
                __lengths: &mut #plumbing::Lengths,
            ) -> #root::Result<#plumbing::Slicer<Self::Slice>> {
                #(let #parts = <#types as #root::data::Slices<#hows>>::slicer(
                    self.#members,
                    &__path.field(#keys),
                    __lengths,
                )?;)*
                ::core::result::Result::Ok(#plumbing::Slicer::new(move |__index| {
                    ::core::result::Result::Ok(#twin { #(#twin_members: #parts.at(__index)?,)* })
                }))
            }
        }
    }
}
