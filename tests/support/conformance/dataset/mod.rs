//! The dataset family.
//!
//! Shapes here are `AnyShape`, so an element spec has no sizes to compare. Its layout and dtypes are
//! checked here, and its sizes by tests/dataset/typed.rs.

mod functions;
mod parts;
mod steps;

use serde_json::Value as Json;
use tensor_core::structure::Nest;
use tensor_core::{DType, Dataset};

use super::case::Case;
use super::compare::{self, Tolerance, same};
use super::ops::Refusal;
use super::value::{Dense, dtype_named};
use super::{Verdict, judge};

/// An element of any structure.
#[derive(Clone)]
enum Item {
    Tensor(Dense),
    Tuple(Vec<Item>),
    Dataset(Dataset<Item>),
}

/// A dataset, with what a typed one has in its type.
struct Pipeline {
    items: Dataset<Item>,
    layout: Nest<DType>,
}

pub fn check(case: &Case) -> Verdict {
    // Only a `map` computes; every other step moves data, and must be exact.
    let rounds = case.json["attrs"].to_string().contains("\"map\"");
    let tolerance = if rounds { Tolerance::default() } else { Tolerance::of(&case.op) };
    judge(case, run(case), |(layout, items)| {
        same("the spec's layout", &layout, &recorded_layout(&case.json["element_spec"])?)?;
        compare_items(&items, &case.json["outputs"], tolerance)
    })
}

fn run(case: &Case) -> Result<(Nest<DType>, Vec<Item>), Refusal> {
    // A step that fails to end the dataset must fail the case, and not hang it.
    const MOST_ITEMS: usize = 100_000;
    let Pipeline { items, layout } = steps::build(case, &case.json["attrs"]["steps"])?;
    Ok((layout, items.iter().take(MOST_ITEMS).collect::<Result<_, _>>()?))
}

fn recorded_layout(spec: &Json) -> Result<Nest<DType>, String> {
    Ok(match (spec.as_array(), spec.get("dataset")) {
        (Some(parts), _) => {
            Nest::Tuple(parts.iter().map(recorded_layout).collect::<Result<_, _>>()?)
        }
        (_, Some(element)) => Nest::Dataset(recorded_layout(element)?.into()),
        _ => Nest::Leaf(dtype_named(spec["dtype"].as_str().ok_or("a spec has no `dtype`")?)?),
    })
}

fn compare_items(got: &[Item], want: &Json, tolerance: Tolerance) -> Verdict {
    let want = want.as_array().ok_or("a tuple or dataset, where a tensor was expected")?;
    same("the number of items", &got.len(), &want.len())?;
    got.iter().zip(want).enumerate().try_for_each(|(at, (got, want))| {
        let verdict = match got {
            Item::Tensor(got) => compare::dense(got, &Dense::read(want)?, tolerance),
            Item::Tuple(parts) => compare_items(parts, want, tolerance),
            Item::Dataset(window) => {
                let items: Result<Vec<_>, _> = window.iter().collect();
                compare_items(&items.map_err(|why| why.to_string())?, &want["dataset"], tolerance)
            }
        };
        verdict.map_err(|why| format!("item {at}: {why}"))
    })
}
