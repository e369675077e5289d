//! Operators that move elements and compute none.

use super::*;
use crate::kernels::pad::Border;

pub(super) fn shape<'a>(n: &Node<'a>) -> One<'a> {
    let dims = n.input(0)?.dims();
    let rank = dims.len() as i64;
    let edge = |at: i64| (if at < 0 { at + rank } else { at }).clamp(0, rank) as usize;
    Ok(n.b.vector(dims.get(edge(n.int("start", 0))..edge(n.int("end", rank))).unwrap_or_default()))
}

pub(super) fn reshape<'a>(n: &Node<'a>) -> One<'a> {
    let ([x, request], b, copies) = (n.first()?, n.b, !n.flag("allowzero"));
    let (own, mut request) = (x.dims(), items(request)?);
    require(
        request.len() <= crate::limits::RANK,
        format_args!("a shape of {} axes is too long", request.len()),
    )?;
    let inferred = request.iter().filter(|size| size.is(-1)).count();
    require(inferred <= 1, format_args!("the shape {request:?} has more than one -1"))?;
    // A size that is made of other sizes is meant as it stands. Any other may be a 0 or a -1.
    let is_plain = |size: &Int| size.fixed().is_some() || b.is_size(size);
    for (size, own) in request.iter_mut().zip(&*own).filter(|_| copies) {
        if size.is(0) {
            *size = own.clone();
        } else if !is_plain(size) {
            let given = b.scalar(&*size);
            *size = items(given.equal(0.0).select(b.scalar(own), given))?.swap_remove(0);
        }
    }
    let settled = |size: &Int| match size {
        _ if is_plain(size) => (!size.is(-1)).then(|| size.clone()),
        _ if inferred == 1 => Some(b.size_from(b.scalar(size))),
        _ => {
            let rest = b.quotient(b.product(&own), b.most(b.product(&request) * -1, 1));
            Some(b.size_from(b.scalar(size).equal(-1.0).select(b.scalar(rest), size)))
        }
    };
    Ok(x.reshape_inferring(&request.iter().map(settled).collect::<Vec<_>>()))
}

pub(super) fn flatten<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    let at = if n.int("axis", 1) == x.rank() as i64 { x.rank() } else { n.axis(x, 1)? };
    Ok(x.reshape(&[n.b.product(&x.dims()[..at]), n.b.product(&x.dims()[at..])]))
}

pub(super) fn squeeze<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    Ok(x.squeeze(&match n.list("axes", 1)?.filter(|list| !list.is_empty()) {
        Some(list) => axes(&list, x.rank())?,
        None => {
            let sizes = x.sizes().ok_or(Stop::Later)?;
            (0..sizes.len()).filter(|&axis| sizes[axis] == 1).collect()
        }
    }))
}

pub(super) fn unsqueeze<'a>(n: &Node<'a>) -> One<'a> {
    let (x, list) = (n.input(0)?, n.list("axes", 1)?.unwrap_or_default());
    Ok(x.unsqueeze(&axes(&list, (x.rank() + list.len()).min(crate::limits::RANK))?))
}

pub(super) fn transpose<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    Ok(x.permute(&match n.ints("perm") {
        Some(order) => axes(order, x.rank())?,
        None => (0..x.rank()).rev().collect(),
    }))
}

pub(super) fn concat<'a>(n: &Node<'a>) -> One<'a> {
    let mut parts = n.all()?;
    // PyTorch lets an empty vector join tensors of any rank.
    let rank = parts.iter().map(|part| part.rank()).max().unwrap_or(0);
    parts.retain(|part| part.rank() == rank || part.count() != Some(0));
    Ok(n.b.concat(&parts, n.axis(parts[0], 0)?))
}

pub(super) fn split<'a>(n: &Node<'a>) -> Many<'a> {
    let (x, b, count) = (n.input(0)?, n.b, n.proto.outputs.len().max(1));
    let (axis, mut start) = (n.axis(x, 0)?, Int::default());
    let lens = match (n.optional(1).filter(|lens| lens.count() != Some(0)), n.ints("split")) {
        (Some(lens), _) => sizes(lens)?,
        (_, Some(lens)) => lens.iter().map(|&len| len.into()).collect(),
        _ => {
            let share = b.quotient(x.size(axis) + (count - 1), count);
            let last = x.size(axis) - &share * (count - 1);
            std::iter::repeat_n(share, count - 1).chain([last]).collect()
        }
    };
    let mut parts = Vec::new();
    for len in lens {
        parts.push(x.narrow(axis, &start, &len));
        start = b.size_from(b.scalar(start + len));
        b.check()?;
    }
    require(
        !start.differs(&x.size(axis)),
        format_args!("parts of {start:?} entries do not make up {:?}", x.dims()),
    )?;
    Ok(parts)
}

pub(super) fn expand<'a>(n: &Node<'a>) -> One<'a> {
    let (x, mut target) = (n.input(0)?, sizes(n.input(1)?)?);
    let x = x.with_rank(target.len().min(crate::limits::RANK));
    target.splice(..0, std::iter::repeat_n(1.into(), x.rank().saturating_sub(target.len())));
    let dims: Option<Vec<_>> =
        x.dims().iter().zip(&target).map(|(a, b)| n.b.stretched(a, b)).collect();
    require(
        dims.is_some() && target.len() == x.rank(),
        format_args!("cannot broadcast shapes {:?} and {target:?}", x.dims()),
    )?;
    Ok(x.broadcast(&dims.unwrap_or_default()))
}

pub(super) fn tile<'a>(n: &Node<'a>) -> One<'a> {
    let (mut x, times) = (n.input(0)?, sizes(n.input(1)?)?);
    require(
        times.len() == x.rank(),
        format_args!("shape {:?} has no axis for each of {times:?}", x.dims()),
    )?;
    for (axis, times) in times.into_iter().enumerate().filter(|(_, times)| !times.is(1)) {
        let mut dims = x.dims().to_vec();
        dims.insert(axis, times);
        x = x.unsqueeze(&[axis]).broadcast(&dims).merge(axis..axis + 2);
        n.b.check()?;
    }
    Ok(x)
}

pub(super) fn pad<'a>(n: &Node<'a>) -> One<'a> {
    let (mut x, mode) = (n.input(0)?, n.text("mode", "constant"));
    if !matches!(mode, "constant" | "edge" | "reflect" | "wrap") {
        return n.lacks_choice("mode");
    }
    let widths = match n.ints("pads") {
        Some(widths) => widths.iter().map(|&width| width.into()).collect(),
        None => items(n.input(1)?)?,
    };
    let padded =
        n.optional(3).map_or_else(|| Ok(x.axes_from(0)), |list| axes(&known(list)?, x.rank()))?;
    require(
        widths.len() == 2 * padded.len(),
        format_args!("{} widths cannot pad {} axes", widths.len(), padded.len()),
    )?;
    let fill = n.optional(2).filter(|fill| fill.count() != Some(0));
    let fill = fill.map_or_else(|| x.number(n.float("value", 0.0)), |fill| fill.reshape(&[]));
    let mut plain = vec![[0; 2]; x.rank()];
    for (at, &axis) in padded.iter().enumerate() {
        let pair = [widths[at].clone(), widths[at + padded.len()].clone()];
        match pair.each_ref().map(Int::size) {
            [Some(0), Some(0)] => {}
            [Some(before), Some(after)] if mode == "constant" && fill.is_constant() => {
                plain[axis] = [before, after]
            }
            _ if mode == "constant" => x = x.extended(axis, pair, fill),
            _ => x = bordered(x, axis, pair, mode),
        }
    }
    Ok(x.pad(&plain, Border::Constant, fill))
}

/// An axis with borders that repeat its own entries.
fn bordered<'a>(x: Wire<'a>, axis: usize, [before, after]: [Int; 2], mode: &str) -> Wire<'a> {
    let b = x.builder;
    // What a negative width cuts off takes no part in a border.
    let x = x.extended(axis, [b.least(&before, 0), b.least(&after, 0)], x.number(0.0));
    let (size, before, after) = (x.size(axis), b.most(before, 0), b.most(after, 0));
    let places = b.positions(&size + &before + after) - &before;
    x.gather(
        axis,
        match mode {
            "edge" => places.clip(0.0, &(size - 1)),
            "wrap" => places.floor_mod(&size),
            _ => {
                let period = b.most((size - 1) * 2, 1);
                places.floor_mod(&period).min((-places).floor_mod(&period))
            }
        },
    )
}

pub(super) fn center_crop_pad<'a>(n: &Node<'a>) -> One<'a> {
    let (x, target) = (n.input(0)?, sizes(n.input(1)?)?);
    let changed = n.ints("axes").map_or_else(|| Ok(x.axes_from(0)), |list| axes(list, x.rank()))?;
    Ok(changed.into_iter().zip(target).fold(x, |x, (axis, size)| {
        let (b, more) = (n.b, size - x.size(axis));
        let before = b.quotient(b.most(&more, 0), 2) - b.quotient(b.most(&more * -1, 0), 2);
        x.extended(axis, [before.clone(), more - before], x.number(0.0))
    }))
}

/// Whether the place in a block changes more slowly than the channel.
fn is_block_first(n: &Node<'_>) -> Lowered<bool> {
    match n.text("mode", "DCR") {
        mode @ ("DCR" | "CRD") => Ok(mode == "DCR"),
        _ => n.lacks_choice("mode"),
    }
}

pub(super) fn depth_to_space<'a>(n: &Node<'a>) -> One<'a> {
    let (x, side) = (n.input(0)?.channels_last(), Int::from(n.count("blocksize", 0)?));
    let depth = n.b.quotient(&dims::<4>(x)?[3], &side * &side);
    let blocks = match is_block_first(n)? {
        true => x.unmerge(3, &[side.clone(), side, depth]).permute(&[0, 1, 3, 2, 4, 5]),
        false => x.unmerge(3, &[depth, side.clone(), side]).permute(&[0, 1, 4, 2, 5, 3]),
    };
    Ok(blocks.merge(1..3).merge(2..4).channels_first())
}

pub(super) fn space_to_depth<'a>(n: &Node<'a>) -> One<'a> {
    let (x, side) = (n.input(0)?.channels_last(), Int::from(n.count("blocksize", 0)?));
    let [batch, height, width, depth] = dims(x)?;
    let [rows, columns] = [height, width].map(|size| n.b.quotient(size, &side));
    let blocks = x.reshape(&[batch, rows, side.clone(), columns, side, depth]);
    let order = if is_block_first(n)? { [0, 1, 3, 2, 4, 5] } else { [0, 1, 3, 5, 2, 4] };
    Ok(blocks.permute(&order).merge(3..6).channels_first())
}
