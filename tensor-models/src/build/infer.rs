//! The type of a primitive's result. Whatever its evaluation takes for granted is checked here.

use super::{Builder, Int, Wire, invalid};
use crate::evaluate::lacks;
use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::primitive::*;
use crate::primitives::route::Route;
use crate::primitives::sizes::Size;
use crate::primitives::slice_item::SliceItem;
use crate::primitives::sliding::Options;

/// Each size, or `None` where nothing is known of it.
type Found = Vec<Option<Int>>;

pub(super) fn result(builder: &Builder, op: &Op, x: &[Wire<'_>]) -> Result<(DType, Found)> {
    let dtype = dtype(op, x)?;
    let dims: Vec<_> = x.iter().map(|x| x.dims()).collect();
    let dims: Vec<&[Int]> = dims.iter().map(|dims| &dims[..]).collect();
    let found = x.iter().all(|x| x.has_rank()).then(|| sizes(builder, op, &dims)).flatten();
    let found = found.ok_or_else(|| {
        let shown: Vec<_> = dims.iter().map(|dims| format!("{dims:?}")).collect();
        invalid(format_args!(
            "{}({}) cannot take shapes {}",
            op.name(),
            op.arguments(),
            shown.join(", ")
        ))
    })?;
    Ok((dtype, found))
}

fn dtype(op: &Op, x: &[Wire<'_>]) -> Result<DType> {
    use {BinaryOp::*, UnaryOp::*};
    let (alike, indices) = match op {
        Op::Select(_) if x[0].dtype() != DType::Bool => return Err(lacks(op, x[0].dtype())),
        Op::Select(_) => (&x[1..], &x[..0]),
        Op::Gather(_) | Op::Pick(_) => x.split_at(1),
        Op::Put(_) => x.split_at(2),
        Op::Reshape(_) | Op::Broadcast(_) | Op::Slice(_) => (&x[..1], &x[..0]),
        _ => (x, &x[..0]),
    };
    let own = alike[0].dtype();
    if let Some(other) = alike.iter().map(|x| x.dtype()).find(|&other| other != own) {
        let message = format_args!("`{}` cannot take {own} with {other}", op.name());
        return Err(Error::message(ErrorKind::DType, message));
    } else if let Some(index) = indices.iter().find(|x| x.dtype() != DType::I64) {
        return Err(lacks(op, index.dtype()));
    }
    let (float, integer, truth) = (own.is_float(), own.is_integer(), own == DType::Bool);
    let (takes, result) = match op {
        Op::Cast(cast::Cast(to)) => (true, *to),
        Op::Unary(Unary(IsNan | IsInfinite)) => (float, DType::Bool),
        Op::Unary(Unary(Not)) | Op::Binary(Binary(And | Or | Xor)) => (truth, own),
        Op::Unary(Unary(Neg | Abs | Sign | Square | Relu)) => (!truth, own),
        Op::Unary(Unary(BitNot)) => (integer, own),
        Op::Binary(Binary(Equal)) => (true, DType::Bool),
        Op::Binary(Binary(Less | LessEqual)) => (!truth, DType::Bool),
        Op::Binary(Binary(Add | Sub | Mul | FloorMod | Pow | Maximum | Minimum)) => (!truth, own),
        Op::Binary(Binary(FloorDiv | BitAnd | BitOr | BitXor | Shl | Shr)) => (integer, own),
        Op::Unary(_) | Op::Binary(_) | Op::Softmax(_) | Op::Determinant(_) => (float, own),
        Op::Convolve(_) | Op::Pool(_) => (float && own != DType::F64, own),
        Op::MatMul(_) if own == DType::I8 => (true, DType::I32),
        Op::ArgExtreme(_) | Op::Sort(_) => (true, DType::I64),
        Op::ArgWhere(_) => (truth, DType::I64),
        _ => (true, own),
    };
    if takes { Ok(result) } else { Err(lacks(op, own)) }
}

fn broadcast(builder: &Builder, a: &[Int], b: &[Int]) -> Option<Vec<Int>> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let (front, back) = long.split_at(long.len() - short.len());
    let back = back.iter().zip(short).map(|(a, b)| builder.stretched(a, b));
    front.iter().cloned().map(Some).chain(back).collect()
}

/// Sizes that must be equal, as the better known of the two.
fn same(a: &Int, b: &Int) -> Option<Int> {
    (!a.differs(b)).then(|| if b.fixed().is_some() { b.clone() } else { a.clone() })
}

fn given(size: &Size, x: &[&[Int]]) -> Option<Int> {
    match *size {
        Size::Fixed(size) => Some(size.into()),
        Size::Inferred => None,
        Size::Of { operand, axis } => x.get(operand)?.get(axis).cloned(),
    }
}

/// `None` if the operands do not fit.
fn sizes(builder: &Builder, op: &Op, x: &[&[Int]]) -> Option<Found> {
    let (own, rank) = (x[0], x[0].len());
    let without = |flags: &[bool]| {
        own.iter().zip(flags).filter(|axis| !axis.1).map(|axis| axis.0.clone()).collect()
    };
    let known: Vec<Int> = match *op {
        Op::Unary(_) | Op::Cast(_) | Op::Identity(_) => own.into(),
        Op::Softmax(Softmax { axis, .. })
        | Op::Cumsum(Cumsum { axis, .. })
        | Op::Cumprod(Cumprod { axis, .. })
        | Op::Sort(Sort { axis, .. }) => (axis < rank).then(|| own.into())?,
        Op::Binary(_) => broadcast(builder, own, x[1])?,
        Op::Select(_) => broadcast(builder, own, &broadcast(builder, x[1], x[2])?)?,
        Op::Permute(Permute(ref order)) => {
            let is_whole = order.len() == rank && (0..rank).all(|axis| order.contains(&axis));
            is_whole.then(|| order.iter().map(|&axis| own[axis].clone()).collect())?
        }
        Op::Broadcast(Broadcast::To(ref sizes)) => {
            let sizes = sizes.iter().map(|size| given(size, x)).collect::<Option<Vec<_>>>()?;
            let mut pairs = own.iter().rev().zip(sizes.iter().rev());
            let fits = pairs.all(|(own, size)| own.is(1) || !own.differs(size));
            (fits && sizes.len() >= rank).then_some(sizes)?
        }
        Op::Reshape(ref how) => reshaped(builder, how, x)?,
        Op::Slice(ref how) => return sliced(builder, how, x),
        Op::Join(Join { axis, stacks }) => {
            let mut sizes = (axis < rank + usize::from(stacks)).then(|| own.to_vec())?;
            for part in &x[1..] {
                for (at, size) in sizes.iter_mut().enumerate() {
                    let other = part.get(at)?;
                    *size = if at == axis && !stacks {
                        builder.tamed(&*size + other)
                    } else {
                        same(size, other)?
                    };
                }
                (part.len() == rank).then_some(())?;
            }
            if stacks {
                sizes.insert(axis, x.len().into());
            }
            sizes
        }
        Op::Pad(Pad { ref before, ref after, .. }) => {
            (before.len() == rank && after.len() == rank && x[1].is_empty()).then_some(())?;
            (0..rank).map(|axis| &own[axis] + before[axis] + after[axis]).collect()
        }
        Op::Gather(Gather { axis, batch_dims }) => {
            (batch_dims <= axis).then_some(())?;
            [own.get(..axis)?, x[1].get(batch_dims..)?, own.get(axis + 1..)?].concat()
        }
        Op::Pick(Pick { route, .. }) => picked(route, x)?,
        Op::Put(Put { route, .. }) => picked(route, x).map(|_| own.into())?,
        Op::Reduce(Reduce { ref axes, keep, .. }) if axes.len() == rank => match keep {
            true => (0..rank).map(|at| if axes[at] { 1.into() } else { own[at].clone() }).collect(),
            false => without(axes),
        },
        Op::ArgExtreme(ArgExtreme { axis, .. }) => {
            [own.get(..axis)?, own.get(axis + 1..)?].concat()
        }
        Op::ArgWhere(_) => return Some(vec![None, Some(rank.into())]),
        Op::Determinant(_) => own[..rank.checked_sub(2)?].into(),
        Op::MatMul(_) => {
            let (left, right) = (own, x[1]);
            same(left.last()?, right.get(right.len().saturating_sub(2))?)?;
            let [a, b] = [left, right].map(|x| &x[..x.len().saturating_sub(2)]);
            let mut sizes = broadcast(builder, a, b)?;
            sizes.extend(left.len().checked_sub(2).map(|rows| left[rows].clone()));
            sizes.extend(right.last().filter(|_| right.len() > 1).cloned());
            sizes
        }
        Op::Convolve(Convolve { options, depthwise, finds: convolve::Side::Result }) => {
            let filter = x[1].iter().map(Int::size).collect::<Option<Vec<_>>>()?;
            let &[height, width, inputs, outputs] = &filter[..] else { return None };
            let feeds = |channels| crate::primitives::sliding::feeds(channels, inputs, outputs);
            (inputs > 0 && own.last()?.size().is_none_or(feeds)).then_some(())?;
            let channels = if depthwise { inputs * outputs } else { outputs };
            slid(builder, own, options, [height, width], [1, 1], channels.into())?
        }
        Op::Pool(Pool { size, options, .. }) => {
            slid(builder, own, options, size, size, own.last()?.clone())?
        }
        _ => return None,
    };
    Some(known.into_iter().map(Some).collect())
}

fn slid(
    builder: &Builder,
    images: &[Int],
    options: Options,
    kernel: [usize; 2],
    strides: [usize; 2],
    channels: Int,
) -> Option<Vec<Int>> {
    let ([batch, height, width, _], strides) = (images, options.strides.unwrap_or(strides)) else {
        return None;
    };
    let along = |axis: usize, size: &Int| {
        let steps = [kernel[axis], strides[axis], options.dilations[axis]];
        steps.iter().all(|step| (1..1 << 24).contains(step)).then_some(())?;
        let reach = if options.same { 1 } else { (steps[0] - 1) * steps[2] + 1 };
        let room = size + options.pads[axis][0] + options.pads[axis][1] + strides[axis] - reach;
        Some(builder.most(builder.quotient(room, strides[axis]), 0))
    };
    Some(vec![batch.clone(), along(0, height)?, along(1, width)?, channels])
}

fn picked(route: Route, x: &[&[Int]]) -> Option<Vec<Int>> {
    let (own, indices) = (x[0], x[x.len() - 1]);
    match route {
        Route::Coordinates => {
            let (depth, list) = indices.split_last()?;
            Some([list, own.get(depth.size().filter(|&depth| depth > 0)?..)?].concat())
        }
        Route::Along { axis } => {
            (axis < own.len() && indices.len() == own.len()).then(|| indices.into())
        }
        _ => None,
    }
}

fn reshaped(builder: &Builder, how: &Reshape, x: &[&[Int]]) -> Option<Vec<Int>> {
    let own = x[0];
    match how {
        Reshape::To(sizes) => {
            let sizes: Found = sizes.iter().map(|size| given(size, x)).collect();
            let known: Vec<_> = sizes.iter().flatten().cloned().collect();
            let (all, part) = (builder.product(own), builder.product(&known));
            let rest = builder.quotient(&all, if part.is(0) { 1.into() } else { part });
            let sizes: Vec<_> =
                sizes.into_iter().map(|size| size.unwrap_or(rest.clone())).collect();
            (!builder.product(&sizes).differs(&all)).then_some(sizes)
        }
        Reshape::Like => Some(x[1].into()),
        Reshape::Insert(axes) => {
            let mut old = own.iter().cloned();
            let sizes = axes.iter().map(|&is_new| if is_new { Some(1.into()) } else { old.next() });
            sizes.collect::<Option<_>>().filter(|_| old.next().is_none())
        }
        Reshape::Remove(axes) => {
            let pairs = own.iter().zip(&**axes);
            let fits = pairs.clone().all(|(size, &goes)| !goes || !size.differs(&1.into()));
            let sizes = pairs.filter(|axis| !axis.1).map(|axis| axis.0.clone());
            (fits && axes.len() == own.len()).then(|| sizes.collect())
        }
        Reshape::Merge(axes) => {
            let merged = [builder.product(own.get(axes.clone())?)];
            Some([&own[..axes.start], &merged, &own[axes.end..]].concat())
        }
    }
}

fn sliced(builder: &Builder, how: &Slice, x: &[&[Int]]) -> Option<Found> {
    let mut found: Found = x[0].iter().cloned().map(Some).collect();
    match how {
        Slice::Reversed(axes) => (axes.len() == found.len()).then_some(())?,
        &Slice::Run {
            axis,
            start: slice::Edge::Front(0),
            stop: slice::Edge::Back(0),
            least,
            exact,
        } => {
            let size = found.get_mut(axis)?;
            *size = if exact { Some(least.into()) } else { size.take() };
        }
        Slice::After { axis } => *found.get_mut(*axis)? = Some(x[0].get(*axis)? - x[1].get(*axis)?),
        Slice::Prefix(sizes) => {
            for (axis, size) in sizes.iter().enumerate() {
                *found.get_mut(axis)? = given(size, x).or(x[0].get(axis).cloned());
            }
        }
        Slice::Items(items) if items.len() == found.len() => {
            found.clear();
            for (item, size) in items.iter().zip(x[0]) {
                let len = match (*item, size.size()) {
                    (_, Some(size)) => Some(item.run(size)?.len.into()),
                    (SliceItem::Index(_), None) => None,
                    (SliceItem::Range { start, stop, step: step @ 1..0x1000_0000 }, None) => {
                        let edge = |at: isize| builder.edge(&(at as i64).into(), size);
                        let (start, stop) =
                            (start.map_or(0.into(), edge), stop.map_or(size.clone(), edge));
                        let len = builder.most(stop - start, 0);
                        Some(builder.quotient(len + (step as i64 - 1), step as i64))
                    }
                    (SliceItem::Range { .. }, None) => None,
                    _ => return None,
                };
                found.extend((!matches!(item, SliceItem::Index(_))).then_some(len));
            }
        }
        _ => return None,
    }
    Some(found)
}
