//! The few operators that no primitives express, in plain Rust. None has a gradient or an export.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

use super::*;
use crate::build::invalid;
use crate::control::Outline;
use crate::evaluate::{converted, elements};
use crate::kernels::element::Primitive;
use crate::kernels::{AnyBuffer, Buffer};
use crate::onnx::tensor;
use crate::primitives::error::Result;
use crate::primitives::primitive::nested::Body;
use crate::primitives::record::Escape;
use crate::primitives::{Value, allocate};

struct Native(&'static str, Box<dyn Fn(&[Value]) -> Result<Value> + Send + Sync>);

impl Body for Native {
    fn name(&self) -> &'static str {
        self.0
    }

    fn arguments(&self) -> String {
        String::new()
    }

    fn run(&self, x: Vec<Value>) -> Result<Vec<Value>> {
        let result = self.1(&x)?;
        let escape = if result.dtype().is_float() { Escape::Iter } else { Escape::Comparison };
        x.iter().for_each(|x| x.escape(escape));
        Ok(vec![result])
    }
}

fn native<'a>(
    name: &'static str,
    x: &[Wire<'a>],
    result: Outline,
    run: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Wire<'a> {
    x[0].builder.nested(Native(name, Box::new(run)), x, &[result])[0]
}

fn sized(dtype: DType, dims: &[Int]) -> Outline {
    (dtype, Some(dims.iter().cloned().map(Some).collect()))
}

fn shaped<T: Primitive>(elements: Vec<T>, sizes: &[usize]) -> Value {
    Value::new(AnyBuffer::new(Buffer::from(elements)), sizes)
}

pub(super) fn bit_cast<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    let to = n.dtype("to")?.unwrap_or(x.dtype());
    require(
        tensor::width(to) == tensor::width(x.dtype()),
        format_args!("{} and {to} differ in width", x.dtype()),
    )?;
    Ok(native("bit_cast", &[x], sized(to, &x.dims()), move |x| {
        let mut bytes = x[0].compact()?.buffer().as_slice().bytes().unwrap_or_default().to_vec();
        if cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(tensor::width(to)).for_each(<[u8]>::reverse);
        }
        tensor::decoded(to, x[0].sizes(), &mut &bytes[..])
    }))
}

/// `x` with each update combined by `op` into the element at its row-major place.
pub(super) fn combine_at<'a>(
    op: BinaryOp,
    x: Wire<'a>,
    places: Wire<'a>,
    updates: Wire<'a>,
) -> Wire<'a> {
    fn combined<T: Primitive>(x: &[Value], combine: impl Fn(T, T) -> T) -> Result<Value> {
        if x[1].sizes() != x[2].sizes() {
            return Err(invalid(format_args!(
                "the updates have shape {:?}, and not {:?}",
                x[2].sizes(),
                x[1].sizes()
            )));
        }
        let mut all = elements::<T>(&x[0])?;
        for (place, update) in elements::<i64>(&x[1])?.into_iter().zip(elements(&x[2])?) {
            all[place as usize] = combine(all[place as usize], update);
        }
        converted(&shaped(all, x[0].sizes()), x[0].dtype())
    }
    native("scatter", &[x, places, updates], sized(x.dtype(), &x.dims()), move |x| {
        match (x[0].dtype(), op) {
            (dtype, BinaryOp::Mul) if dtype.is_float() => combined(x, |a: f64, b| a * b),
            (dtype, _) if dtype.is_float() => combined(x, |a: f64, b| {
                if a.is_nan() || if op == BinaryOp::Maximum { a > b } else { a < b } {
                    a
                } else {
                    b
                }
            }),
            (_, BinaryOp::Mul) => combined(x, i64::wrapping_mul),
            (DType::U64, _) => {
                combined(x, if op == BinaryOp::Maximum { u64::max } else { u64::min })
            }
            _ => combined(x, if op == BinaryOp::Maximum { i64::max } else { i64::min }),
        }
    })
}

/// Fresh numbers in each run. They come from SplitMix64, from the node's seed if it has one.
pub(super) fn random<'a>(n: &Node<'a>) -> One<'a> {
    let model = n.optional(0);
    let listed = || n.ints("shape").unwrap_or_default().iter().map(|&size| size.into()).collect();
    let dims: Vec<Int> = model.map_or_else(listed, |model| model.dims().to_vec());
    let dtype = n.dtype("dtype")?.or(model.map(Wire::dtype)).unwrap_or(DType::F32);
    let is_normal = n.proto.operator.starts_with("RandomNormal");
    let seed = n
        .attribute("seed")
        .map_or_else(|| RandomState::new().hash_one(0), |seed| seed.float.to_bits().into());
    let state = AtomicU64::new(seed);
    let uniform = move || {
        const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        let bits = state.fetch_add(STEP, Ordering::Relaxed).wrapping_add(STEP);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) >> 40) as f32 / (1 << 24) as f32
    };
    let lender = n.b.number(0.0, DType::Bool).broadcast(&dims);
    let unit = native("random", &[lender], sized(DType::F32, &dims), move |x| {
        let draw = |_| match is_normal {
            true => {
                (-2.0 * (1.0 - uniform()).ln()).sqrt() * (std::f32::consts::TAU * uniform()).cos()
            }
            false => uniform(),
        };
        let buffer = allocate::<f32>("random", x[0].sizes(), &mut |out| {
            out.extend_with(out.remaining(), draw);
            Ok(())
        })?;
        Ok(Value::new(AnyBuffer::new(buffer), x[0].sizes()))
    });
    Ok(match is_normal {
        true => unit * n.float("scale", 1.0) + n.float("mean", 0.0),
        false => unit * (n.float("high", 1.0) - n.float("low", 0.0)) + n.float("low", 0.0),
    }
    .cast(dtype))
}

pub(super) fn non_max_suppression<'a>(n: &Node<'a>) -> One<'a> {
    let ([boxes, scores], is_centered) = (n.first()?, n.flag("center_point_box"));
    let setting = |at, default| {
        let given = n.optional(at).filter(|own| own.count() != Some(0));
        given.map_or_else(
            || n.b.number(default, DType::F64),
            |own| own.reshape(&[]).cast(DType::F64),
        )
    };
    let settings = n.b.stack(&[setting(2, 0.0), setting(3, 0.0), setting(4, f64::NEG_INFINITY)], 0);
    let result = (DType::I64, Some(vec![None, Some(3.into())]));
    Ok(native("non_max_suppression", &[boxes, scores, settings], result, move |x| {
        let (classes, count) = match (x[0].sizes(), x[1].sizes()) {
            (&[batch, count, 4], &[images, classes, own]) if (batch, count) == (images, own) => {
                (classes, count)
            }
            (boxes, scores) => {
                return Err(invalid(format_args!("boxes {boxes:?} do not fit scores {scores:?}")));
            }
        };
        let edges = |&[a, b, c, d]: &[f32; 4]| match is_centered {
            true => [a - c / 2.0, b - d / 2.0, a + c / 2.0, b + d / 2.0],
            false => [a.min(c), b.min(d), a.max(c), b.max(d)],
        };
        let boxes: Vec<_> = elements::<f32>(&x[0])?.as_chunks().0.iter().map(edges).collect();
        let (settings, mut found) = (elements::<f32>(&x[2])?, Vec::new());
        for (row, scores) in elements::<f32>(&x[1])?.chunks(count.max(1)).enumerate() {
            let kept = strongest(
                &boxes[row / classes * count..],
                scores,
                settings[0] as usize,
                settings[1],
                settings[2],
            );
            found.extend(
                kept.into_iter()
                    .flat_map(|at| [row / classes, row % classes, at])
                    .map(|at| at as i64),
            );
        }
        let sizes = [found.len() / 3, 3];
        Ok(shaped(found, &sizes))
    }))
}

/// Up to `most` boxes that score above `least`, none of which overlaps a better one by over `overlap`.
fn strongest(
    boxes: &[[f32; 4]],
    scores: &[f32],
    most: usize,
    overlap: f32,
    least: f32,
) -> Vec<usize> {
    let area = |[a, b, c, d]: [f32; 4]| (c - a).max(0.0) * (d - b).max(0.0);
    let overlaps = |a: [f32; 4], b: [f32; 4]| {
        let both = area([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]);
        both > 0.0 && both / (area(a) + area(b) - both) > overlap
    };
    let (mut order, mut kept) =
        (Vec::from_iter((0..scores.len()).filter(|&at| scores[at] > least)), Vec::new());
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    for at in order {
        if kept.len() < most
            && !kept.iter().any(|&better: &usize| overlaps(boxes[better], boxes[at]))
        {
            kept.push(at);
        }
    }
    kept
}
