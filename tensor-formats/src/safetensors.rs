//! The header of the safetensors format.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::{Cursor, repeated, required, set_once};
use super::{Array, NAMES, Refusal, Scalar, Source, header_len, invalid, other_format};

/// The key of the metadata, which no tensor can have.
pub const METADATA_KEY: &str = "__metadata__";

/// What a file holds.
#[derive(Debug, Default)]
pub struct Header {
    /// The tensors by name. One of an unsupported type is a refusal, and the others can still be read.
    pub tensors: BTreeMap<String, Result<Array, Refusal>>,
    /// The free-form text.
    pub metadata: BTreeMap<String, String>,
}

/// Parses the header, and checks that the tensors cover the rest of the file exactly.
/// `expected` is what a file of another format is said not to be.
pub fn parse(
    source: &mut dyn Source,
    max_header_bytes: u64,
    expected: &str,
) -> Result<Header, Refusal> {
    let total = source.total();
    if total < 8 {
        return Err(invalid!("truncated, or not {expected}: it has only {total} bytes"));
    }
    let start = source.next(total.min(9) as usize)?;
    let len = start[..8].iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    // The format has no signature but a length, far below 2^48, and then a JSON object.
    let opens = start.get(8).is_none_or(|byte| b"{ \t\r\n".contains(byte));
    if !(1..1 << 48).contains(&len) || !opens || start.starts_with(b"GGUF") {
        return Err(other_format(expected, &start, source));
    }
    let mut text = source.next(header_len(source, 8, len, max_header_bytes)? - 1)?;
    text.insert(0, start[8]);
    let text = str::from_utf8(&text).map_err(|cause| invalid!("malformed header: {cause}"))?;

    let (mut tensors, mut metadata, mut spans) = (BTreeMap::new(), None, Vec::new());
    let mut cursor = Cursor::json(text);
    cursor.object(&mut |cursor, key| {
        if key == METADATA_KEY {
            return set_once(&mut metadata, &key, parse_metadata(cursor)?);
        }
        let (array, span) = parse_tensor(cursor, 8 + len).map_err(|refusal| match refusal {
            Refusal::Limit(message) => Refusal::Limit(format!("key {key:?}: {message}")),
            other => invalid!("key {key:?}: {}", other.message()),
        })?;
        if tensors.insert(key.clone(), array).is_some() {
            return Err(repeated(&key));
        }
        spans.push((span, key));
        Ok(())
    })?;
    cursor.end()?;
    check_spans(spans, total - 8 - len)?;
    Ok(Header { tensors, metadata: metadata.unwrap_or_default() })
}

/// Parses the index of a model in shards, and gives the name of the file that holds each key.
pub fn parse_index(
    source: &mut dyn Source,
    max_header_bytes: u64,
) -> Result<BTreeMap<String, String>, Refusal> {
    const MAP: &str = "weight_map";
    let len = header_len(source, 0, source.total(), max_header_bytes)?;
    let text = source.next(len)?;
    let text = str::from_utf8(&text).map_err(|cause| invalid!("malformed index: {cause}"))?;
    let (mut cursor, mut homes) = (Cursor::json(text), None);
    cursor.object(&mut |cursor, key| match key.as_str() {
        MAP => set_once(&mut homes, MAP, parse_metadata(cursor)?),
        _ => cursor.skip(0),
    })?;
    cursor.end()?;
    required(homes, MAP)
}

fn parse_metadata(cursor: &mut Cursor<'_>) -> Result<BTreeMap<String, String>, Refusal> {
    let mut metadata = BTreeMap::new();
    if !cursor.eat("null") {
        cursor.object(&mut |cursor, key| {
            metadata.insert(key.clone(), cursor.string()?).map_or(Ok(()), |_| Err(repeated(&key)))
        })?;
    }
    Ok(metadata)
}

fn parse_tensor(
    cursor: &mut Cursor<'_>,
    data_start: u64,
) -> Result<(Result<Array, Refusal>, [u64; 2]), Refusal> {
    let (mut dtype, mut sizes, mut offsets) = (None, None, None);
    cursor.object(&mut |cursor, key| match key.as_str() {
        "dtype" => set_once(&mut dtype, &key, cursor.string()?),
        "shape" => set_once(&mut sizes, &key, cursor.numbers()?),
        "data_offsets" => set_once(&mut offsets, &key, cursor.numbers()?),
        _ => cursor.skip(0),
    })?;
    let (dtype, sizes) = (required(dtype, "dtype")?, required(sizes, "shape")?);
    let (start, end) = match required(offsets, "data_offsets")?[..] {
        [start, end] if start <= end => (start, end),
        ref other => return Err(invalid!("the offsets {other:?} are not a start and an end")),
    };
    let Some(&(scalar, ..)) = NAMES.iter().find(|names| names.2 == Some(&dtype)) else {
        return Ok((Err(invalid!("unsupported dtype {dtype:?}")), [start, end]));
    };
    let array = Array::new(scalar, &sizes, data_start.saturating_add(start))?;
    let (needed, given) = (array.byte_count() as u64, end - start);
    if needed != given {
        return Err(invalid!(
            "{dtype} of shape {sizes:?} needs {needed} bytes, but its offsets [{start}, {end}] span {given}"
        ));
    }
    Ok((Ok(array), [start, end]))
}

fn check_spans(mut spans: Vec<([u64; 2], String)>, data_bytes: u64) -> Result<(), Refusal> {
    spans.sort_unstable();
    if let Some(([_, end], key)) = spans.iter().find(|([_, end], _)| *end > data_bytes) {
        return Err(invalid!(
            "truncated: the offsets of key {key:?} run past the end, to byte {end} of {data_bytes} bytes of data"
        ));
    }
    let gap =
        |from, to| invalid!("the data's bytes from offset {from} to {to} belong to no tensor");
    let (mut covered, mut last) = (0, "");
    for ([start, end], key) in &spans {
        if *start < covered {
            return Err(invalid!("the offsets of keys {last:?} and {key:?} overlap"));
        }
        if *start > covered {
            return Err(gap(covered, *start));
        }
        (covered, last) = (*end, key);
    }
    if covered < data_bytes { Err(gap(covered, data_bytes)) } else { Ok(()) }
}

/// The format's name for a type, if it has the type.
#[must_use]
pub fn dtype_name(scalar: Scalar) -> Option<&'static str> {
    NAMES.iter().find(|names| names.0 == scalar)?.2
}

/// The header for tensors that will follow in this order. Each type must have a [`dtype_name`].
#[must_use]
pub fn header(
    tensors: &[(&str, Scalar, &[usize])],
    metadata: &BTreeMap<String, String>,
) -> Vec<u8> {
    let mut members = Vec::new();
    if !metadata.is_empty() {
        let pairs = metadata.iter().map(|(key, text)| format!("{}:{}", quoted(key), quoted(text)));
        members.push(format!("\"{METADATA_KEY}\":{{{}}}", pairs.collect::<Vec<_>>().join(",")));
    }
    let mut start = 0u64;
    for &(key, scalar, sizes) in tensors {
        let count = sizes.iter().product::<usize>() as u64;
        let end = start.saturating_add(count.saturating_mul(scalar.width() as u64));
        let (key, dtype) = (quoted(key), dtype_name(scalar).unwrap_or_default());
        members.push(format!(
            r#"{key}:{{"dtype":"{dtype}","shape":{sizes:?},"data_offsets":[{start},{end}]}}"#
        ));
        start = end;
    }
    let mut text = format!("{{{}}}", members.join(",")).into_bytes();
    // Readers that map the file want the data aligned.
    text.resize(text.len().next_multiple_of(8), b' ');
    [&(text.len() as u64).to_le_bytes()[..], &text].concat()
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\0'..' ' => quoted += &format!("\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
