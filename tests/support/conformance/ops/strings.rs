//! The strings family.

use tensor_core::prelude::*;
use tensor_core::text::{self, OnInvalid};
use tensor_core::{ByteString, DType};

use super::{Outcome, one, unknown};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::{Dynamic, Recorded};

pub fn evaluate(case: &Case, _: DType) -> Option<Outcome> {
    case.op.strip_prefix("strings.").map(|name| run(case, name))
}

fn run(case: &Case, name: &str) -> Outcome {
    let x = case.tensor::<ByteString>(0)?;
    let word = |name| case.optional::<String>(name);
    let bytes = |name| case.element::<ByteString>(name).map(Option::unwrap_or_default);
    match name {
        "split" => match usize::try_from(case.attr_or("maxsplit", -1isize)?) {
            Ok(splits) => one(x.split_at_most(splits, bytes("sep")?)),
            Err(_) => one(x.split_on(bytes("sep")?)),
        },
        "bytes_split" => one(x.bytes_split()),
        "length" if word("unit")?.as_deref() == Some("UTF8_CHAR") => one(x.char_lengths()),
        "length" => one(x.byte_lengths()),
        "to_number" => dispatch!(Real, case.dtype_or("out_type", DType::F32)?, to_number(&x)),
        "join" => {
            let parts = (0..case.inputs.len()).map(|position| case.tensor::<ByteString>(position));
            one(text::join(parts.collect::<Result<Vec<_>, _>>()?, bytes("separator")?)?)
        }
        "unicode_decode" if word("input_encoding")?.as_deref() == Some("UTF-8") => one(x
            .unicode_decode_with(match word("errors")?.as_deref() {
                Some("ignore") => OnInvalid::Ignore,
                Some("strict") => OnInvalid::Fail,
                _ => OnInvalid::Replace,
            })?),
        _ => unknown(case),
    }
}

fn to_number<T: Recorded + Real>(x: &Dynamic<ByteString>) -> Outcome {
    one(x.to_number::<T>()?)
}
