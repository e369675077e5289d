//! Prints the tensors in an .npy, .npz, safetensors, PNG, JPEG or CSV file.
//!
//!     cargo run --release --all-features --example inspect -- [--json] FILE

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use tensor_core::AnyTensor;
use tensor_core::io::{self, Archive};
use tensor_core::prelude::*;

fn main() -> ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--json");
    let path = match &paths[..] {
        [path] if path != "--help" && path != "-h" => Path::new(path),
        _ => {
            eprintln!("usage: inspect [--json] FILE");
            return ExitCode::from(2);
        }
    };
    match run(path, !flags.is_empty()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(path: &Path, json: bool) -> Result<(), Box<dyn Error>> {
    let contents = Contents::read(path)?;
    let text = if json { contents.json() } else { contents.text() };
    match writeln!(std::io::stdout(), "{text}") {
        // `inspect FILE | head` closes the pipe early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// What a file holds.
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Contents {
    /// An .npy, an image or a table.
    One(AnyTensor),
    /// An .npz, or a safetensors file with its metadata.
    Named(BTreeMap<String, AnyTensor>, Option<BTreeMap<String, String>>),
}

impl Contents {
    /// Reads a file as its first bytes say, or else as its extension does.
    pub fn read(path: &Path) -> tensor_core::Result<Self> {
        let mut start = Vec::new();
        // Looking into a pipe would use its bytes up. The reader reports a file that cannot be opened.
        if path.is_file() {
            _ = File::open(path).and_then(|file| file.take(9).read_to_end(&mut start));
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match &start[..] {
            [0x93, b'N', b'U', b'M', ..] => "npy",
            [b'P', b'K', 3, 4, ..] => "npz",
            [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, ..] => "png",
            [_, _, _, _, 0, 0, 0, 0, b'{'] | [0x80, 2..=5, ..] if extension != "npy" => {
                "safetensors"
            }
            _ => &extension,
        };
        Ok(match format {
            "npy" => Self::One(io::read_npy(path)?),
            "png" | "jpg" | "jpeg" => Self::One(io::read_image(path)?),
            "npz" | "safetensors" => {
                let mut archive = Archive::open(path)?;
                let metadata = (format == "safetensors").then(|| archive.metadata().clone());
                Self::Named(archive.read_all()?, metadata)
            }
            _ => Self::One(io::read_csv(path)?),
        })
    }

    fn text(&self) -> String {
        match self {
            Self::One(tensor) => tensor.to_string(),
            Self::Named(tensors, metadata) => {
                let notes =
                    metadata.iter().flatten().map(|(key, text)| format!("{key:?} = {text:?}"));
                let tensors = tensors.iter().map(|(key, tensor)| format!("{key:?}: {tensor}"));
                notes.chain(tensors).collect::<Vec<_>>().join("\n")
            }
        }
    }

    /// The form of `tests/data/npy/expected.json`.
    pub fn json(&self) -> String {
        match self {
            Self::One(tensor) => dense(tensor),
            Self::Named(tensors, None) => format!(r#"{{"tensors": {}}}"#, object(tensors, dense)),
            Self::Named(tensors, Some(metadata)) => {
                let metadata = object(metadata, |text| quoted(text));
                format!(r#"{{"tensors": {}, "metadata": {metadata}}}"#, object(tensors, dense))
            }
        }
    }
}

fn dense(tensor: &AnyTensor) -> String {
    let data = match tensor {
        AnyTensor::Bool(x) => list(x, bool::to_string),
        AnyTensor::I8(x) => list(x, i8::to_string),
        AnyTensor::I16(x) => list(x, i16::to_string),
        AnyTensor::I32(x) => list(x, i32::to_string),
        AnyTensor::I64(x) => list(x, i64::to_string),
        AnyTensor::U8(x) => list(x, u8::to_string),
        AnyTensor::U16(x) => list(x, u16::to_string),
        AnyTensor::U32(x) => list(x, u32::to_string),
        AnyTensor::U64(x) => list(x, u64::to_string),
        AnyTensor::F16(x) => list(x, |x| float(x.to_f64())),
        AnyTensor::BF16(x) => list(x, |x| float(x.to_f64())),
        AnyTensor::F32(x) => list(x, |&x| float(x)),
        AnyTensor::F64(x) => list(x, |&x| float(x)),
        AnyTensor::Complex64(x) => list(x, |z| format!("[{}, {}]", float(z.re), float(z.im))),
        AnyTensor::Complex128(x) => list(x, |z| format!("[{}, {}]", float(z.re), float(z.im))),
        AnyTensor::String(x) => list(x, string),
        _ => "null".into(),
    };
    format!(r#"{{"dtype": "{}", "shape": {:?}, "data": [{data}]}}"#, tensor.dtype(), tensor.shape())
}

fn list<T: Element>(x: &Tensor<T, AnyShape>, spell: impl Fn(&T) -> String) -> String {
    let mut list = String::new();
    for value in x.as_slice().expect("the readers give elements in row-major order") {
        list += if list.is_empty() { "" } else { ", " };
        list += &spell(value);
    }
    list
}

/// The shortest digits that give the value back. JSON has no numbers for NaN and the infinities.
fn float(value: impl Float) -> String {
    let text = format!("{value:?}");
    if value.to_f64().is_finite() { text } else { quoted(&text.to_lowercase()) }
}

fn string(bytes: &ByteString) -> String {
    str::from_utf8(bytes).map_or_else(|_| format!("{:?}", &bytes[..]), quoted)
}

fn object<X>(entries: &BTreeMap<String, X>, spell: impl Fn(&X) -> String) -> String {
    let members = entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), spell(value)));
    format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\u{unit:04x}"),
        }
    }
    quoted + "\""
}
