//! The path of `tensor-core` in the crate being compiled.
//!
//! Attribute and derive macros have no `$crate`. proc-macro-crate answers this with a full TOML
//! parser, which would add more to a clean build than these macros take, so the manifest is scanned.

use std::path::Path;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

const PACKAGE: &str = "tensor-core";

/// `::tensor_core`, or the name that the manifest or its workspace gives the package.
pub fn path() -> TokenStream {
    let directory = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let mut manifests = Path::new(&directory)
        .ancestors()
        .filter_map(|at| std::fs::read_to_string(at.join("Cargo.toml")).ok());
    let own = manifests.next().unwrap_or_default();
    let inherited =
        || manifests.filter_map(|manifest| alias(&manifest)).find(|name| inherits(&own, name));
    let name =
        alias(&own).or_else(inherited).unwrap_or_else(|| PACKAGE.to_owned()).replace('-', "_");
    let name =
        syn::parse_str(&name).unwrap_or_else(|_| Ident::new("tensor_core", Span::call_site()));
    quote!(::#name)
}

/// Each line without its comment, spaces and quotes.
fn lines(manifest: &str) -> impl Iterator<Item = String> {
    manifest
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default().replace([' ', '\t', '"', '\''], ""))
}

/// The key of the dependency that has `package = "tensor-core"`.
fn alias(manifest: &str) -> Option<String> {
    let rename = format!("package={PACKAGE}");
    let mut table = String::new();
    for line in lines(manifest) {
        if let Some(header) = line.strip_prefix('[') {
            table = header.trim_end_matches(']').to_owned();
        } else if line == rename {
            return table.rsplit('.').next().map(str::to_owned);
        } else if let Some(key) = line.strip_suffix(&format!(".{rename}")) {
            return Some(key.to_owned());
        } else if let Some((key, fields)) = line.split_once("={")
            && fields.split([',', '}']).any(|field| field == rename)
        {
            return Some(key.to_owned());
        }
    }
    None
}

fn inherits(manifest: &str, name: &str) -> bool {
    let header = format!("dependencies.{name}]");
    lines(manifest)
        .any(|line| line.split(['.', '=']).next() == Some(name) || line.ends_with(&header))
}

#[cfg(test)]
mod tests {
    use super::alias;

    #[test]
    fn finds_a_rename_in_each_spelling() {
        for manifest in [
            "[dependencies]\ntc = { version = \"0.1\", package = \"tensor-core\" } # note",
            "[dependencies.tc]\npackage = 'tensor-core'",
            "[dependencies]\ntc.package = \"tensor-core\"",
        ] {
            assert_eq!(alias(manifest).as_deref(), Some("tc"));
        }
    }

    #[test]
    fn ignores_other_packages() {
        assert_eq!(
            alias(
                "[dependencies]\ntensor-core = \"0.1\"\nm = { package = \"tensor-core-macros\" }"
            ),
            None
        );
    }
}
