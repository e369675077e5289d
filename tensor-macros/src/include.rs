//! `include_tensor!`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, Result, Token};
use tensor_core_formats::{Array, MAX_HEADER_BYTES, Refusal, Scalar, Source, npy, safetensors};

const USAGE: &str =
    r#"expected `include_tensor!("file.npy")` or `include_tensor!("file.safetensors", "key")`"#;

pub fn expand(root: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let arguments = arguments(tokens)?;
    let (written, key) = match &arguments[..] {
        [path] => (path, None),
        [path, key] => (path, Some(text(key)?)),
        _ => return Err(Error::new(Span::call_site(), USAGE)),
    };
    let path = locate(Path::new(&text(written)?), written.span());
    let shown = path.display().to_string();
    let refuse = |cause: &str| Error::new(written.span(), format!("{shown}: {cause}"));
    let (array, bytes) = read(&path, key.as_deref()).map_err(|cause| refuse(cause.message()))?;
    let element = element(root, array.scalar)
        .ok_or_else(|| refuse("it holds strings, which an `Inline` cannot"))?;
    if array.sizes.len() > 6 {
        return Err(refuse(&format!("shape {:?} has more than 6 axes", array.sizes)));
    }
    let sizes = array.sizes.iter().map(|&size| Literal::usize_unsuffixed(size));
    // One literal, because a token for each element would take the compiler seconds a megabyte.
    let bytes = Literal::byte_string(&bytes);
    Ok(quote!(const {
        // These make the build depend on the file, and on any variable in its path.
        const _: (&[u8], &str) = (::core::include_bytes!(#shown), #written);
        unsafe {
            #root::__private::inline_from_le_bytes::<#element, (#(#root::Const<#sizes>,)*), _>(*#bytes)
        }
    }))
}

fn arguments(tokens: TokenStream) -> Result<Vec<Expr>> {
    Ok(Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter().collect())
}

/// The value of a string literal, or of `concat!`, `env!` and `stringify!`, with which a build script's files are named.
pub fn text(expr: &Expr) -> Result<String> {
    let joined = |tokens: &TokenStream| -> Result<String> {
        arguments(tokens.clone())?.iter().map(text).collect()
    };
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) => Ok(literal.value()),
        Expr::Group(group) => text(&group.expr),
        Expr::Macro(call) if call.mac.path.is_ident("concat") => joined(&call.mac.tokens),
        Expr::Macro(call) if call.mac.path.is_ident("stringify") => Ok(call.mac.tokens.to_string()),
        Expr::Macro(call) if call.mac.path.is_ident("env") => {
            let name = joined(&call.mac.tokens)?;
            std::env::var(&name)
                .map_err(|cause| Error::new(expr.span(), format!("{name}: {cause}")))
        }
        _ => Err(Error::new(expr.span(), "expected a string literal, `concat!` or `env!`")),
    }
}

/// Looks beside the source file, as `include_bytes!` does, and then in the package's root.
pub fn locate(path: &Path, span: Span) -> PathBuf {
    let source = proc_macro::is_available().then(|| span.unwrap().local_file()).flatten();
    let beside = source.and_then(|source| Some(source.parent()?.join(path)));
    let in_root = std::env::var_os("CARGO_MANIFEST_DIR").map(|root| Path::new(&root).join(path));
    let places: Vec<PathBuf> = beside.into_iter().chain(in_root).collect();
    let found = places.iter().find(|place| place.exists()).or(places.first());
    let found = found.map_or(path, PathBuf::as_path);
    std::path::absolute(found).unwrap_or_else(|_| found.into())
}

struct Opened(File, u64);

impl Source for Opened {
    fn total(&self) -> u64 {
        self.1
    }

    fn next(&mut self, count: usize) -> std::result::Result<Vec<u8>, Refusal> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).map(|()| bytes).map_err(unreadable)
    }
}

fn unreadable(cause: std::io::Error) -> Refusal {
    Refusal::Io(cause.to_string())
}

/// The tensor's header, and its elements little-endian and in row-major order.
fn read(path: &Path, key: Option<&str>) -> std::result::Result<(Array, Vec<u8>), Refusal> {
    let len = path.metadata().map_err(unreadable)?.len();
    let mut file = Opened(File::open(path).map_err(unreadable)?, len);
    let array = if key.is_some() || path.extension().is_some_and(|end| end == "safetensors") {
        let mut tensors =
            safetensors::parse(&mut file, MAX_HEADER_BYTES, "a safetensors file")?.tensors;
        key.and_then(|key| tensors.remove(key)).ok_or_else(|| {
            let problem =
                key.map_or("a key must follow the path".into(), |key| format!("no key {key:?}"));
            let keys: Vec<_> = tensors.keys().take(20).collect();
            let more = if tensors.len() > keys.len() { " and more" } else { "" };
            Refusal::Invalid(format!("{problem}; it has {keys:?}{more}"))
        })??
    } else {
        npy::parse(&mut file, MAX_HEADER_BYTES)?
    };
    file.0.seek(SeekFrom::Start(array.offset)).map_err(unreadable)?;
    let mut bytes = file.next(array.byte_count())?;
    if array.scalar == Scalar::Bool {
        // Any byte but 0 is true, and the `unsafe` block in the expansion relies on it being 1.
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    if array.big_endian {
        array.scalar.swap(&mut bytes);
    }
    if array.fortran_order {
        let (width, stored) = (array.scalar.width(), std::mem::take(&mut bytes));
        array
            .fortran_indices()
            .for_each(|at| bytes.extend_from_slice(&stored[at * width..][..width]));
    }
    Ok((array, bytes))
}

fn element(root: &TokenStream, scalar: Scalar) -> Option<TokenStream> {
    Some(match scalar {
        Scalar::Bool => quote!(bool),
        Scalar::I8 => quote!(i8),
        Scalar::I16 => quote!(i16),
        Scalar::I32 => quote!(i32),
        Scalar::I64 => quote!(i64),
        Scalar::U8 => quote!(u8),
        Scalar::U16 => quote!(u16),
        Scalar::U32 => quote!(u32),
        Scalar::U64 => quote!(u64),
        Scalar::F16 => quote!(#root::f16),
        Scalar::BF16 => quote!(#root::bf16),
        Scalar::F32 => quote!(f32),
        Scalar::F64 => quote!(f64),
        Scalar::Complex64 => quote!(#root::Complex<f32>),
        Scalar::Complex128 => quote!(#root::Complex<f64>),
        Scalar::Bytes(_) | Scalar::Unicode(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(file: &str, key: &[&str]) -> String {
        let path = format!("../tests/data/npy/{file}");
        expand(&quote!(t), quote!(#path #(, #key)*)).unwrap_err().to_string()
    }

    #[test]
    fn a_missing_or_broken_file_is_an_error_with_its_path_and_the_cause() {
        for (file, key, cause) in [
            ("absent.npy", &[][..], "os error 2"),
            ("truncated.npy", &[], "truncated"),
            ("object_pickled.npy", &[], "pickle"),
            ("unicode_U.npy", &[], "strings"),
            ("savez.npz", &[], "zip archive"),
            ("truncated.safetensors", &["x"], "truncated"),
            ("bfloat16.safetensors", &["bias"], r#"no key "bias"; it has ["weight"]"#),
            ("bfloat16.safetensors", &[], "a key must follow"),
        ] {
            let message = refusal(file, key);
            let (_, after_path) = message.split_once(&format!("{file}: ")).unwrap();
            assert!(after_path.contains(cause), "{message}");
        }
    }

    #[test]
    fn malformed_arguments_are_an_error() {
        for tokens in [quote!(), quote!(1), quote!("a", "b", "c"), quote!(env!("NO_SUCH_NAME"))] {
            assert!(expand(&quote!(t), tokens.clone()).is_err(), "{tokens}");
        }
    }
}
