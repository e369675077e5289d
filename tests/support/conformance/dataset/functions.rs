//! The functions that recorded `map` and `filter` steps name, made of the other families' operations.

use serde_json::{Value as Json, json};
use tensor_core::DType;
use tensor_core::structure::Nest;

use super::{Item, Pipeline};
use crate::conformance::case::Case;
use crate::conformance::ops::{self, Refusal};
use crate::conformance::value::{Cell, Dense, Value};

/// Panics, which fails the case, if the operation is refused.
fn call(op: &str, inputs: &[&Dense], attrs: Json) -> Item {
    let inputs = inputs.iter().map(|&input| Value::Dense(input.clone())).collect();
    let case = Case { id: op.into(), op: op.into(), inputs, json: json!({ "attrs": attrs }) };
    match ops::evaluate(&case).as_deref() {
        Ok([Value::Dense(result)]) => Item::Tensor(result.clone()),
        Ok(_) => panic!("{op} did not give one dense tensor"),
        Err(refusal) => panic!("{op}: {refusal}"),
    }
}

fn constant(like: &Dense, value: i32) -> Dense {
    Dense::read(&json!({ "dtype": like.dtype.name(), "shape": [], "data": [value] })).unwrap()
}

fn tensor(item: &Item) -> &Dense {
    let Item::Tensor(tensor) = item else { panic!("the function takes a tensor") };
    tensor
}

fn pair(item: &Item) -> [&Item; 2] {
    match item {
        Item::Tuple(parts) if parts.len() == 2 => [&parts[0], &parts[1]],
        _ => panic!("the function takes a pair"),
    }
}

fn square(x: &Item) -> Item {
    call("multiply", &[tensor(x); 2], Json::Null)
}

pub(super) fn map(Pipeline { items, layout }: &Pipeline, name: &str) -> Result<Pipeline, Refusal> {
    let function: fn(&Item) -> Item = match name {
        "double" => |x| call("add", &[tensor(x); 2], Json::Null),
        "square" => square,
        "add_one" => |x| call("add", &[tensor(x), &constant(tensor(x), 1)], Json::Null),
        "to_float32" => |x| call("cast", &[tensor(x)], json!({ "dtype": "float32" })),
        "sum" => |x| call("reduce_sum", &[tensor(x)], Json::Null),
        "range_to" => |x| {
            let x = tensor(x);
            call("range", &[&constant(x, 0), x, &constant(x, 1)], Json::Null)
        },
        "with_square" => |x| Item::Tuple(vec![x.clone(), square(x)]),
        "add_pair" => |x| call("add", &pair(x).map(tensor), Json::Null),
        "swap" => |x| Item::Tuple(pair(x).into_iter().rev().cloned().collect()),
        other => return Err(format!("unknown function `{other}`").into()),
    };
    let layout = match name {
        "to_float32" => Nest::Leaf(DType::F32),
        "with_square" => Nest::Tuple(vec![layout.clone(); 2]),
        "add_pair" => layout[0].clone(),
        "swap" => Nest::Tuple(vec![layout[1].clone(), layout[0].clone()]),
        _ => layout.clone(),
    };
    Ok(Pipeline { items: items.map(move |item| function(&item)), layout })
}

pub(super) fn predicate(name: &str) -> Result<fn(&Item) -> bool, Refusal> {
    fn number(item: &Item) -> f64 {
        match tensor(item).cells()[..] {
            [Cell::Integer(number)] => number as f64,
            [Cell::Float(number)] => number,
            _ => panic!("the predicate takes one number"),
        }
    }
    Ok(match name {
        "is_even" => |x| number(x) % 2.0 == 0.0,
        "is_positive" => |x| number(x) > 0.0,
        "less_than_5" => |x| number(x) < 5.0,
        other => return Err(format!("unknown predicate `{other}`").into()),
    })
}
