//! Slices, and reading and writing at positions.

use super::*;
use crate::primitives::primitive::{ArgWhere, Gather, Pick, Put};
use crate::primitives::route::Route;

pub(super) fn slice<'a>(n: &Node<'a>) -> One<'a> {
    let (mut x, b) = (n.input(0)?, n.b);
    let bounds = |name, at| match n.ints(name) {
        Some(bounds) => Ok(bounds.iter().map(|&bound| bound.into()).collect()),
        None => items(n.input(at)?),
    };
    let (starts, stops): (Vec<Int>, Vec<Int>) = (bounds("starts", 1)?, bounds("ends", 2)?);
    let cut =
        axes(&n.list("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect()), x.rank())?;
    let steps = n.list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    let are_alike = [stops.len(), cut.len(), steps.len()] == [starts.len(); 3];
    require(are_alike && !steps.contains(&0), "its lists differ in length, or a step is 0")?;
    for (((start, stop), axis), step) in starts.iter().zip(&stops).zip(cut).zip(steps) {
        let size = x.size(axis);
        x = match (start.fixed(), stop.fixed()) {
            (Some(0), Some(stop))
                if step == 1 && stop >= size.fixed().unwrap_or(i32::MAX.into()) =>
            {
                x
            }
            // An exporter writes "to the end" as a huge number, and the size is then simpler without.
            (Some(start), Some(stop)) if step > 0 => {
                x.cut(axis, Some(start), (stop < i32::MAX.into()).then_some(stop), step)
            }
            // Going backwards, ONNX starts at the first entry where Python would take nothing.
            (Some(start), Some(stop)) => {
                let first = if start < -1 { -size.fixed().ok_or(Stop::Later)? } else { start };
                x.cut(axis, Some(start.max(first)), Some(stop), step)
            }
            _ if step > 0 => {
                let start = b.edge(start, &size);
                let run = x.narrow(axis, &start, b.most(b.edge(stop, &size) - &start, 0));
                if step == 1 { run } else { run.cut(axis, None, None, step) }
            }
            _ => return Err(Stop::Later),
        };
    }
    Ok(x)
}

pub(super) fn gather<'a>(n: &Node<'a>) -> One<'a> {
    let [x, indices] = n.first()?;
    let axis = n.axis(x, 0)?;
    Ok(match indices.literal().filter(|_| indices.rank() == 0) {
        Some(index) => x.entry_at(axis, index as i64),
        None => x.gather(axis, indices.wrapped(&x.size(axis))),
    })
}

/// The entries of `x` that `indices` replace their own coordinate along an axis with.
pub(super) fn take_along<'a>(x: Wire<'a>, axis: usize, indices: Wire<'a>) -> Wire<'a> {
    x.apply(Pick { route: Route::Along { axis }, once: false }, &[indices])
}

pub(super) fn gather_elements<'a>(n: &Node<'a>) -> One<'a> {
    let [x, indices] = n.first()?;
    let axis = n.axis(x, 0)?;
    let others = (0..x.rank()).filter(|&other| other != axis);
    let part = others.fold(x, |x, other| x.narrow(other, 0, indices.size(other)));
    Ok(take_along(part, axis, indices.wrapped(&x.size(axis))))
}

/// The last axis of `indices` as coordinates of `x` from its axis `first`, none of them negative.
fn coordinates<'a>(x: Wire<'a>, indices: Wire<'a>, first: usize) -> One<'a> {
    let depth = indices.size(indices.rank().saturating_sub(1)).size().ok_or(Stop::Later)?;
    require(
        depth > 0 && first + depth <= x.rank(),
        format_args!("shape {:?} has no {depth} coordinates", x.dims()),
    )?;
    Ok(indices.wrapped(x.builder.vector(&x.dims()[first..first + depth])))
}

pub(super) fn gather_nd<'a>(n: &Node<'a>) -> One<'a> {
    let [x, indices] = n.first()?;
    let batch_dims = axis(n.int("batch_dims", 0), indices.rank())?;
    let (indices, last) = (coordinates(x, indices, batch_dims)?, indices.rank() - 1);
    if indices.size(last).is(1) {
        return Ok(x.apply(Gather { axis: batch_dims, batch_dims }, &[indices.squeeze(&[last])]));
    }
    let list = indices.entry_at(last, 0);
    let batch =
        (0..batch_dims).map(|axis| list.positions(axis).broadcast(&list.dims()).unsqueeze(&[last]));
    let indices = n.b.concat(&batch.chain([indices]).collect::<Vec<_>>(), last);
    Ok(x.apply(Pick { route: Route::Coordinates, once: false }, &[indices]))
}

pub(super) fn scatter<'a>(
    n: &Node<'a>,
    x: Wire<'a>,
    coordinates: Wire<'a>,
    updates: Wire<'a>,
) -> One<'a> {
    let put = |adds| {
        x.apply(
            Put { route: Route::Coordinates, adds, may_allocate: true },
            &[updates, coordinates],
        )
    };
    let op = match n.text("reduction", "none") {
        "none" => return Ok(put(false)),
        "add" => return Ok(put(true)),
        "mul" => BinaryOp::Mul,
        "max" => BinaryOp::Maximum,
        "min" => BinaryOp::Minimum,
        _ => return n.lacks_choice("reduction"),
    };
    let places = n.b.positions(n.b.product(&x.dims())).reshape(&x.dims());
    let places = places.apply(Pick { route: Route::Coordinates, once: false }, &[coordinates]);
    Ok(native::combine_at(op, x, places, updates))
}

pub(super) fn scatter_nd<'a>(n: &Node<'a>) -> One<'a> {
    let [x, indices, updates] = n.first()?;
    scatter(n, x, coordinates(x, indices, 0)?, updates)
}

pub(super) fn scatter_elements<'a>(n: &Node<'a>) -> One<'a> {
    let [x, indices, updates] = n.first()?;
    let axis = n.axis(x, 0)?;
    let coordinate = |own| match own == axis {
        true => indices.wrapped(&x.size(axis)),
        false => indices.positions(own).broadcast(&indices.dims()),
    };
    let coordinates: Vec<_> = (0..x.rank()).map(coordinate).collect();
    let updates =
        (0..x.rank()).fold(updates, |updates, own| updates.narrow(own, 0, indices.size(own)));
    scatter(n, x, n.b.stack(&coordinates, x.rank()), updates)
}

pub(super) fn non_zero<'a>(n: &Node<'a>) -> One<'a> {
    Ok(n.input(0)?.cast(DType::Bool).apply(ArgWhere, &[]).transposed())
}

pub(super) fn compress<'a>(n: &Node<'a>) -> One<'a> {
    let [x, condition] = n.first()?;
    let (x, axis) = if n.attribute("axis").is_some() { (x, n.axis(x, 0)?) } else { (x.flat(), 0) };
    Ok(x.gather(axis, condition.flat().apply(ArgWhere, &[]).squeeze(&[1])))
}

/// The first so many steps of each sequence in reverse order.
pub(super) fn reverse_steps<'a>(
    x: Wire<'a>,
    [time, batch]: [usize; 2],
    lengths: Wire<'a>,
) -> Wire<'a> {
    let (steps, lengths) = (x.positions(time), lengths.cast(DType::I64).on_axis(batch, x.rank()));
    take_along(
        x,
        time,
        steps.less(lengths).select(lengths - steps - 1.0, steps).broadcast(&x.dims()),
    )
}

pub(super) fn reverse_sequence<'a>(n: &Node<'a>) -> One<'a> {
    let [x, lengths] = n.first()?;
    Ok(reverse_steps(
        x,
        [axis(n.int("time_axis", 0), 2)?, axis(n.int("batch_axis", 1), 2)?],
        lengths,
    ))
}

/// Writes each sequence's new steps into a cache, from a position of its own.
pub(super) fn write_cache<'a>(n: &Node<'a>) -> One<'a> {
    let [cache, update] = n.first()?;
    let axis = n.axis(cache, -2)?;
    let starts = n.optional(2).map_or_else(|| n.b.scalar(0), |starts| starts.on_axis(0, axis + 1));
    let steps = match n.text("mode", "linear") {
        "linear" => starts + n.b.positions(update.size(axis)),
        "circular" => (starts + n.b.positions(update.size(axis))).floor_mod(&cache.size(axis)),
        _ => return n.lacks_choice("mode"),
    };
    let list: Vec<_> = (0..=axis).map(|own| update.size(own)).collect();
    let before = (0..axis).map(|own| n.b.positions(&list[own]).on_axis(own, axis + 1));
    let coordinates: Vec<_> = before.chain([steps]).map(|own| own.broadcast(&list)).collect();
    scatter(n, cache, n.b.stack(&coordinates, axis + 1), update)
}
