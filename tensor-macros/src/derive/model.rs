//! A struct as the derives see it.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Generics, LitStr, Member, Type, Visibility};

pub struct Model {
    /// The path of `tensor-core`.
    pub root: TokenStream,
    pub name: Ident,
    /// The name to print.
    pub label: String,
    pub generics: Generics,
    pub walked: Vec<Field>,
    pub skipped: Vec<Field>,
    /// Mistakes in attributes. The impls are emitted all the same, so that no other error follows.
    pub errors: Vec<Error>,
}

#[derive(Clone)]
pub struct Field {
    pub visibility: Visibility,
    pub member: Member,
    pub ty: Type,
    /// Its name in paths.
    pub key: String,
    /// The calls on its path that say how files hold it.
    pub storage: TokenStream,
}

impl Model {
    pub fn new(input: DeriveInput, root: TokenStream) -> syn::Result<Self> {
        let DeriveInput { ident: name, generics, data, attrs, .. } = input;
        let Data::Struct(data) = data else {
            return Err(Error::new(name.span(), "only a struct has field paths to walk"));
        };
        let (mut storage, mut errors) = (TokenStream::new(), vec![]);
        for attribute in attrs.iter().filter(|attribute| is_ours(attribute)) {
            match attribute.parse_args().ok().and_then(|name| layout(&name, &root)) {
                Some(call) => storage.extend(call),
                None => errors.push(Error::new_spanned(attribute, "this goes on a field")),
            }
        }
        let label = name.unraw().to_string();
        let mut model =
            Self { root, name, label, generics, walked: vec![], skipped: vec![], errors };
        for (member, field) in data.fields.members().zip(&data.fields) {
            model.add(member, field, storage.clone());
        }
        Ok(model)
    }

    fn add(&mut self, member: Member, field: &syn::Field, mut storage: TokenStream) {
        let mut key = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        let mut skip = false;
        for attribute in field.attrs.iter().filter(|attribute| is_ours(attribute)) {
            let parsed = attribute.parse_nested_meta(|option| {
                if option.path.is_ident("skip") {
                    skip = true;
                } else if option.path.is_ident("rename") {
                    key = option.value()?.parse::<LitStr>()?.value();
                } else if let Some(call) = layout(&option.path, &self.root) {
                    storage.extend(call);
                } else if option.path.is_ident("__stored") {
                    // For the library's own layers.
                    let stored: syn::Path = option.value()?.parse()?;
                    storage.extend(quote!(.stored_as(&#stored)));
                } else {
                    return Err(
                        option.error("expected `skip`, `rename = \"name\"`, `pytorch` or `keras`")
                    );
                }
                Ok(())
            });
            self.errors.extend(parsed.err());
        }
        if !skip && !key.is_empty() && self.walked.iter().any(|earlier| earlier.key == key) {
            self.errors.push(Error::new_spanned(field, format!("two fields are named `{key}`")));
        }
        let fields = if skip { &mut self.skipped } else { &mut self.walked };
        fields.push(Field {
            visibility: field.vis.clone(),
            member,
            ty: field.ty.clone(),
            key,
            storage,
        });
    }

    /// The walked fields to put bounds on. One on a field that holds `Self` would be a cycle.
    pub fn bounded(&self) -> impl Iterator<Item = &Type> {
        let types = self.walked.iter().map(|field| &field.ty);
        types.filter(|ty| !mentions(ty.to_token_stream(), &self.name))
    }

    /// `impl Trait for Struct where ..`, with `bounds` after the struct's own.
    pub fn header(
        &self,
        name: TokenStream,
        bounds: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        self.header_with(TokenStream::new(), name, bounds)
    }

    /// The same with `more` parameters, each followed by a comma.
    pub fn header_with(
        &self,
        more: TokenStream,
        name: TokenStream,
        bounds: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        let mut extended = self.generics.clone();
        let more: Generics = syn::parse_quote!(<#more>);
        extended.params.extend(more.params);
        let (parameters, ..) = extended.split_for_impl();
        let (_, arguments, clause) = self.generics.split_for_impl();
        let own = clause.into_iter().flat_map(|clause| &clause.predicates);
        let (this, bounds) = (&self.name, bounds.into_iter());
        quote! {
            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            impl #parameters #name for #this #arguments where #(#own,)* #(#bounds,)*
        }
    }
}

/// A bound that is checked where the impl is used. Without the `for`, one that names no parameter
/// is checked where it is written.
pub fn deferred(ty: &Type, bound: TokenStream) -> TokenStream {
    quote!(for<'__deferred> #ty: #bound)
}

/// The call on a path that states the layout which `name` stands for.
fn layout(name: &syn::Path, root: &TokenStream) -> Option<TokenStream> {
    let layout = match name.get_ident()?.to_string().as_str() {
        "pytorch" => quote!(PyTorch),
        "keras" => quote!(Keras),
        _ => return None,
    };
    Some(quote!(.in_layout(#root::structure::Layout::#layout)))
}

fn is_ours(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("module") || attribute.path().is_ident("structure")
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    let mut after_path = false;
    tokens.into_iter().any(|token| {
        let qualified = after_path;
        after_path = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
        match token {
            TokenTree::Ident(ident) => !qualified && (ident == *name || ident == "Self"),
            TokenTree::Group(group) => mentions(group.stream(), name),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(input: DeriveInput) -> Vec<String> {
        match Model::new(input, quote!(root)) {
            Ok(model) => model.errors.iter().map(Error::to_string).collect(),
            Err(error) => vec![error.to_string()],
        }
    }

    #[test]
    fn reports_every_bad_attribute() {
        let input = syn::parse_quote! {
            struct Layer { #[module(omit)] a: A, #[module(rename = "a")] b: B }
        };
        let expected = [
            "expected `skip`, `rename = \"name\"`, `pytorch` or `keras`",
            "two fields are named `a`",
        ];
        assert_eq!(errors(input), expected);
    }

    #[test]
    fn refuses_an_enum() {
        assert_eq!(
            errors(syn::parse_quote!(
                enum E {
                    A,
                }
            )),
            ["only a struct has field paths to walk"]
        );
    }
}
