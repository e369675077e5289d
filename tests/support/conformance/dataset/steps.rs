//! Each recorded step as a call of ours.

use serde_json::Value as Json;
use tensor_core::DType;
use tensor_core::data::{BatchSize, DropRemainder, Windowing};
use tensor_core::prelude::*;
use tensor_core::structure::Nest;

use super::parts::{self, Parts, joined};
use super::{Item, Pipeline, functions};
use crate::conformance::case::Case;
use crate::conformance::ops::{Refusal, unsigned};
use crate::conformance::rules::Rule;

pub(super) fn build(case: &Case, steps: &Json) -> Result<Pipeline, Refusal> {
    // A step's fields are read as a case's attributes are.
    let with = |step: &Json| Case { json: serde_json::json!({ "attrs": step }), ..case.clone() };
    let mut steps = steps.as_array().ok_or("no `steps`")?.iter().map(with);
    let first = source(&steps.next().ok_or("no source")?)?;
    steps.try_fold(first, |pipeline, step| apply(pipeline, &step))
}

fn number(n: i64) -> Item {
    Item::Tensor(scalar(n).into())
}

fn source(step: &Case) -> Result<Pipeline, Refusal> {
    match step.attr::<String>("step")?.as_str() {
        "range" => {
            let numbers = match step.attr::<Vec<i64>>("args")?[..] {
                [end] => Dataset::range(0..end),
                [start, end] => Dataset::range(start..end),
                [start, end, by] => Dataset::range_by(start, end, by),
                _ => return Err("a range has 1 to 3 arguments".into()),
            };
            Ok(Pipeline { items: numbers.map(number), layout: Nest::Leaf(DType::I64) })
        }
        "from_tensor_slices" => {
            let inputs = step.attr::<Vec<usize>>("inputs")?.into_iter().map(|at| step.dense(at));
            let tensors = inputs.collect::<Result<Vec<_>, _>>()?;
            let layout = match tensors[..] {
                [only] => Nest::Leaf(only.dtype),
                _ => Nest::Tuple(tensors.iter().map(|tensor| Nest::Leaf(tensor.dtype)).collect()),
            };
            let whole = Item::Tuple(tensors.into_iter().cloned().map(Item::Tensor).collect());
            Ok(joined(Dataset::from_tensor_slices(parts::split(whole)), layout))
        }
        other => Err(format!("unknown source `{other}`").into()),
    }
}

fn size(step: &Case, name: &str) -> Result<usize, Refusal> {
    unsigned(step.attr(name)?, Rule::NegativeCount)
}

fn apply(Pipeline { items, layout }: Pipeline, step: &Case) -> Result<Pipeline, Refusal> {
    let name = step.attr::<String>("step")?;
    // TensorFlow writes "all" as a negative count.
    let count = usize::try_from(step.attr_or("count", -1_i64)?).ok();
    let drop_remainder = step.attr_or("drop_remainder", false)?;
    let other = || build(step, &step.json["attrs"]["other"]);
    let parts = items.map(parts::split);
    let items = match name.as_str() {
        "take" => items.take(count.unwrap_or(usize::MAX)),
        "skip" => items.skip(count.unwrap_or(usize::MAX)),
        "repeat" => count.map_or_else(|| items.repeat_forever(), |count| items.repeat(count)),
        "shard" => items.shard(size(step, "num_shards")?, size(step, "index")?),
        "filter" => items.filter(functions::predicate(&step.attr::<String>("fn")?)?),
        "concatenate" => match other()? {
            other if other.layout == layout => items.concatenate(&other.items),
            _ => return Err(Refusal::RuledOut(Rule::MixedDatasets)),
        },
        "map" => return functions::map(&Pipeline { items, layout }, &step.attr::<String>("fn")?),
        "zip" => {
            let other = other()?;
            return Ok(pairs(items.zip(&other.items), [layout, other.layout]));
        }
        "enumerate" => {
            let numbered = items.enumerate_from(step.attr_or("start", 0)?);
            let numbered = numbered.map(|(position, item)| (number(position), item));
            return Ok(pairs(numbered, [Nest::Leaf(DType::I64), layout]));
        }
        "batch" | "padded_batch" => {
            let size = size(step, "batch_size")?;
            let batches = match drop_remainder {
                true => batch(&parts, DropRemainder(size), step)?,
                false => batch(&parts, size, step)?,
            };
            return Ok(joined(batches, layout));
        }
        "unbatch" => return Ok(joined(parts.unbatch(), layout)),
        "window" => return Ok(joined(parts.window(window(step)?), windowed(&layout))),
        other => return Err(format!("unknown step `{other}`").into()),
    };
    Ok(Pipeline { items, layout })
}

fn pairs(items: Dataset<(Item, Item)>, layouts: [Nest<DType>; 2]) -> Pipeline {
    let items = items.map(|(left, right)| Item::Tuple(vec![left, right]));
    Pipeline { items, layout: Nest::Tuple(layouts.into()) }
}

fn batch(
    parts: &Dataset<Parts>,
    size: impl BatchSize<Dim = Dyn>,
    step: &Case,
) -> Result<Dataset<Parts>, Refusal> {
    if step.attr::<String>("step")? == "batch" {
        return Ok(parts.batch(size));
    }
    let value = &step.json["attrs"]["padding_values"];
    let shape: Vec<Option<usize>> = step.attr_or("padded_shapes", vec![])?;
    if shape.iter().all(Option::is_none) {
        return Ok(parts.padded_batch(size, parts::padding(value)));
    }
    let sizes: Option<Vec<usize>> = shape.into_iter().collect();
    let sizes = sizes.ok_or("a padded shape gives every size or none")?;
    Ok(parts.padded_batch(size, parts::padding_to(value, &sizes)))
}

fn window(step: &Case) -> Result<Windowing, Refusal> {
    let size = size(step, "size")?;
    let window =
        Windowing::new(size).shift(step.attr_or("shift", size)?).stride(step.attr_or("stride", 1)?);
    Ok(if step.attr_or("drop_remainder", false)? { window.drop_remainder() } else { window })
}

fn windowed(layout: &Nest<DType>) -> Nest<DType> {
    match layout {
        Nest::Tuple(parts) => Nest::Tuple(parts.iter().map(windowed).collect()),
        part => Nest::Dataset(part.clone().into()),
    }
}
