//! The index family.

use tensor_core::prelude::*;
use tensor_core::{DType, Integer, Primitive, SliceItem};

use super::elementwise::condition;
use super::{Outcome, one, unsigned};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::rules::Rule;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "strided_slice" => dispatch!(Element, dtype, slice(case)),
        "gather" => dispatch!(Element, dtype, gather(case)),
        "boolean_mask" => dispatch!(Element, dtype, mask(case)),
        "one_hot" => dispatch!(Integer, dtype, one_hot(case)),
        _ => return None,
    })
}

/// One entry between Python's brackets.
fn item(text: &str) -> Result<SliceItem, String> {
    let number = |text: &str| match text.trim() {
        "" | "None" => Ok(None),
        digits => digits.parse().map(Some).map_err(|_| format!("`{digits}` is not an index")),
    };
    let parts: Vec<&str> = text.trim().split(':').collect();
    Ok(match parts[..] {
        ["..."] => SliceItem::Ellipsis,
        [index] => number(index)?.map_or(SliceItem::NewAxis, SliceItem::Index),
        [start, stop] => SliceItem::Range { start: number(start)?, stop: number(stop)?, step: 1 },
        [start, stop, step] => {
            let step = number(step)?.unwrap_or(1);
            SliceItem::Range { start: number(start)?, stop: number(stop)?, step }
        }
        _ => return Err(format!("`{text}` is not a slice")),
    })
}

fn slice<T: Recorded>(case: &Case) -> Outcome {
    let text: String = case.attr("slice")?;
    let entries = text.split(',').filter(|entry| !matches!(entry.trim(), "" | "()"));
    one(case.tensor::<T>(0)?.try_slice(&entries.map(item).collect::<Result<Vec<_>, _>>()?)?)
}

fn gather<T: Recorded>(case: &Case) -> Outcome {
    fn by<T: Recorded, I: Integer>(case: &Case) -> Outcome {
        let (x, indices) = (case.tensor::<T>(0)?, case.tensor::<I>(1)?);
        let batch_axes = case.attr_or("batch_dims", 0usize)?;
        let at = case.attr_or("axis", batch_axes as isize)?;
        one(x.try_gather_batched(indices, batch_axes, axis![at])?)
    }
    dispatch!(Integer, case.input(1)?.dtype(), by::<T>(case))
}

fn mask<T: Recorded>(case: &Case) -> Outcome {
    let at = case.attr_or("axis", 0isize)?;
    one(case.tensor::<T>(0)?.try_boolean_mask(condition(case, 1)?, axis![at])?)
}

fn one_hot<I: Integer>(case: &Case) -> Outcome {
    fn of<I: Integer, T: Recorded + Primitive>(case: &Case) -> Outcome {
        let depth = unsigned(case.attr("depth")?, Rule::NegativeDepth)?;
        let on = case.element("on_value")?.unwrap_or(T::ONE);
        let off = case.element("off_value")?.unwrap_or(T::ZERO);
        let at = case.attr_or("axis", -1isize)?;
        one(case.tensor::<I>(0)?.try_one_hot_with(depth, on, off, axis![at])?)
    }
    dispatch!(Primitive, case.dtype_or("dtype", DType::F32)?, of::<I>(case))
}
