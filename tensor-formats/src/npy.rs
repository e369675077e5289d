//! The header of NumPy's .npy format, versions 1 to 3.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::{Cursor, required, set_once};
use super::{Array, NAMES, Refusal, Scalar, Source, header_len, invalid, other_format};

/// The first bytes of every file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Parses the header, and leaves `source` at the first element.
pub fn parse(source: &mut dyn Source, max_header_bytes: u64) -> Result<Array, Refusal> {
    let total = source.total();
    let cut_short = || invalid!("truncated: the file ends inside its header, after {total} bytes");
    let start = source.next(total.min(8) as usize)?;
    if !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
        return Err(other_format("an .npy file", &start, source));
    }
    let length_bytes = match start.get(6..8).ok_or_else(cut_short)? {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        other => return Err(invalid!("unknown .npy version {}.{}", other[0], other[1])),
    };
    let text_start = 8 + length_bytes as u64;
    if total < text_start {
        return Err(cut_short());
    }
    let len = source.next(length_bytes)?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    let text = source.next(header_len(source, text_start, len, max_header_bytes)?)?;
    // Only the field names of a structured array, which is refused anyway, can be other than ASCII.
    let array = parse_dict(&String::from_utf8_lossy(&text), text_start + len)?;

    let (needed, left) = (array.byte_count() as u64, total - array.offset);
    if needed > left {
        let sizes = &array.sizes;
        return Err(invalid!(
            "truncated: shape {sizes:?} needs {needed} bytes of data, but only {left} follow the header"
        ));
    }
    // Each string costs memory, and no bytes in the file would vouch for these.
    if array.scalar.width() == 0 && array.count() > 0 {
        return Err(invalid!("strings of width 0 are not supported"));
    }
    Ok(array)
}

fn parse_dict(text: &str, offset: u64) -> Result<Array, Refusal> {
    let (mut descr, mut fortran_order, mut sizes) = (None, None, None);
    let mut cursor = Cursor::python(text);
    cursor.object(&mut |cursor, key| match key.as_str() {
        "descr" if cursor.peek() == Some('[') => Err(invalid!(
            "a structured array, whose elements have named fields, is not a tensor; save each field as an array"
        )),
        "descr" => set_once(&mut descr, &key, parse_descr(&cursor.string()?)?),
        "fortran_order" if cursor.eat("True") => set_once(&mut fortran_order, &key, true),
        "fortran_order" if cursor.eat("False") => set_once(&mut fortran_order, &key, false),
        "fortran_order" => Err(cursor.expected("`True` or `False`")),
        "shape" => set_once(&mut sizes, &key, cursor.numbers()?),
        _ => Err(invalid!("malformed header: unknown key {key:?}")),
    })?;
    cursor.end()?;
    let (scalar, big_endian) = required(descr, "descr")?;
    let fortran_order = required(fortran_order, "fortran_order")?;
    let array = Array::new(scalar, &required(sizes, "shape")?, offset)?;
    Ok(Array { big_endian, fortran_order, ..array })
}

/// The type that a string such as `<f4` names, and whether it is big-endian.
fn parse_descr(descr: &str) -> Result<(Scalar, bool), Refusal> {
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let count = || code[1..].parse::<usize>().ok();
    let scalar = match code.as_bytes().first() {
        Some(b'O') => {
            return Err(invalid!(
                "an array of Python objects is stored as a pickle, which is never read because it can run code"
            ));
        }
        Some(b'M' | b'm') => {
            return Err(invalid!("unsupported dtype {descr:?}: save dates and times as int64"));
        }
        Some(b'S') => count().map(Scalar::Bytes),
        Some(b'U') => count().and_then(|count| count.checked_mul(4)).map(Scalar::Unicode),
        Some(b'?') if code.len() == 1 => Some(Scalar::Bool),
        _ => NAMES.iter().find(|names| names.1 == Some(code)).map(|names| names.0),
    };
    Ok((scalar.ok_or_else(|| invalid!("unsupported dtype {descr:?}"))?, descr.starts_with('>')))
}

/// The header of a little-endian array in row-major order, or `None` if NumPy lacks the type.
///
/// There must be at most [`MAX_RANK`](super::MAX_RANK) sizes, so that version 1 has room for them.
#[must_use]
pub fn header(scalar: Scalar, sizes: &[usize]) -> Option<Vec<u8>> {
    let descr = match scalar {
        Scalar::Bytes(width) => format!("|S{width}"),
        _ => {
            let code = NAMES.iter().find(|names| names.0 == scalar)?.1?;
            format!("{}{code}", if scalar.width() == 1 { '|' } else { '<' })
        }
    };
    let list = format!("{sizes:?}");
    let (list, comma) = (&list[1..list.len() - 1], if sizes.len() == 1 { "," } else { "" });
    let dict =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({list}{comma}), }}");
    // The format pads the header so that the elements start at a multiple of 64.
    let len = (10 + dict.len() + 1).next_multiple_of(64) - 10;
    let text = format!("{dict:<width$}\n", width = len - 1);
    Some([MAGIC, &[1, 0], &(len as u16).to_le_bytes(), text.as_bytes()].concat())
}
