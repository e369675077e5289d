//! `#[derive(Module)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Field, Model, deferred};

pub fn emit(model: &Model) -> TokenStream {
    let root = &model.root;
    // A field of the wrong type is reported once, by the bound on `Module`.
    let bounds = model.bounded().map(|ty| deferred(ty, quote!(#root::structure::Structure)));
    [walk(model, bounds), module(model), construct(model)].into_iter().collect()
}

/// The impl of `Structure`.
pub fn walk(model: &Model, bounds: impl Iterator<Item = TokenStream>) -> TokenStream {
    let (root, name) = (&model.root, &model.label);
    let header = model.header(quote!(#root::structure::Structure), bounds);
    let (members, paths) = members_and_paths(model);
    quote! {
        #header {
            fn walk<__V: #root::structure::Visitor>(
                &self,
                __path: &#root::structure::Path<'_>,
                __visitor: &mut __V,
            ) {
                __visitor.enter(__path, #root::structure::Container::Struct(#name));
                #(#root::structure::Structure::walk(&self.#members, &#paths, __visitor);)*
                __visitor.leave();
            }
        }
    }
}

pub fn members_and_keys(model: &Model) -> (Vec<&syn::Member>, Vec<&String>) {
    model.walked.iter().map(|field| (&field.member, &field.key)).unzip()
}

fn members_and_paths(model: &Model) -> (Vec<&syn::Member>, Vec<TokenStream>) {
    let path = |Field { key, storage, .. }: &Field| quote!(__path.field(#key) #storage);
    model.walked.iter().map(|field| (&field.member, path(field))).unzip()
}

/// `ty: bound`, with an error pointing at the field's type.
pub fn required(ty: &syn::Type, bound: TokenStream) -> TokenStream {
    let bound = bound.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(ty.span()));
        token
    });
    quote_spanned!(ty.span()=> #ty: #(#bound)*)
}

fn module(model: &Model) -> TokenStream {
    let root = &model.root;
    let (module, path) = (quote!(#root::structure::Module), quote!(#root::structure::Path<'_>));
    let walked = model.bounded().map(|ty| required(ty, module.clone()));
    let cloned = model.skipped.iter().map(|it| required(&it.ty, quote!(::core::clone::Clone)));
    let header = model.header(module.clone(), walked.chain(cloned));
    let (members, paths) = members_and_paths(model);
    let skipped = model.skipped.iter().map(|field| &field.member);
    quote! {
        #header {
            fn walk_mut<__V: #root::structure::VisitorMut>(&mut self, __path: &#path, __visitor: &mut __V) {
                __path.walking(|__path| {
                    #(#module::walk_mut(&mut self.#members, &#paths, __visitor);)*
                });
            }

            fn walk_with<__V: #root::structure::PairVisitor>(
                &mut self,
                __other: &Self,
                __path: &#path,
                __visitor: &mut __V,
            ) -> #root::Result<()> {
                __path.walking(|__path| {
                    #(#module::walk_with(&mut self.#members, &__other.#members, &#paths, __visitor)?;)*
                    ::core::result::Result::Ok(())
                })
            }

            fn map_tensors<__M: #root::structure::Mapper>(&self, __path: &#path, __mapper: &mut __M) -> Self {
                __path.walking(|__path| Self {
                    #(#members: #module::map_tensors(&self.#members, &#paths, __mapper),)*
                    #(#skipped: ::core::clone::Clone::clone(&self.#skipped),)*
                })
            }
        }
    }
}

fn construct(model: &Model) -> TokenStream {
    let root = &model.root;
    let construct = quote!(#root::structure::Construct);
    let walked = model.bounded().map(|ty| deferred(ty, construct.clone()));
    let rebuilt = quote!(::core::default::Default + ::core::clone::Clone);
    let defaults = model.skipped.iter().map(|field| deferred(&field.ty, rebuilt.clone()));
    let header = model.header(construct.clone(), walked.chain(defaults));
    let (members, paths) = members_and_paths(model);
    let locals: Vec<_> = (0..members.len()).map(|at| format_ident!("__field{at}")).collect();
    let skipped = model.skipped.iter().map(|field| &field.member);
    quote! {
        #header {
            fn construct<__R: #root::structure::Source>(
                __path: &#root::structure::Path<'_>,
                __source: &mut __R,
            ) -> ::core::option::Option<Self> {
                #(let #locals = #construct::construct(&#paths, __source);)*
                ::core::option::Option::Some(Self {
                    #(#members: #locals?,)*
                    #(#skipped: ::core::default::Default::default(),)*
                })
            }
        }
    }
}
