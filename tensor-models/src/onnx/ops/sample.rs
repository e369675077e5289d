//! Reading images at the points of a grid.

use super::*;
use crate::primitives::primitive::Gather;

/// The entries around each point along one axis: their positions, and their weights.
fn taps<'a>(n: &Node<'a>, point: Wire<'a>, size: &Int) -> Lowered<Vec<[Wire<'a>; 2]>> {
    let (size, margin) =
        (n.b.scalar(size).cast(point.dtype()), if n.flag("align_corners") { 0.0 } else { 0.5 });
    let (span, padding) = (size + (2.0 * margin - 1.0), n.text("padding_mode", "zeros"));
    let inside = |place: Wire<'a>| match padding {
        "reflection" => {
            span - ((place + margin).floor_mod((span * 2.0).max(1.0)) - span).abs() - margin
        }
        _ => place,
    };
    let point = (point + 1.0) / 2.0 * span - margin;
    let around = |first: i32, weight: &dyn Fn(Wire<'a>) -> Wire<'a>| {
        let tap = |step| point.floor() + f64::from(step);
        (first..2 - first).map(|step| [tap(step), weight((tap(step) - point).abs())]).collect()
    };
    let taps: Vec<_> = match n.text("mode", "linear") {
        _ if !matches!(padding, "zeros" | "border" | "reflection") => {
            return n.lacks_choice("padding_mode");
        }
        "nearest" => vec![[point.round(), point.number(1.0)]],
        "linear" | "bilinear" => around(0, &|distance| 1.0 - distance),
        "cubic" | "bicubic" => around(-1, &|distance| resize::cubic(distance, -0.75)),
        _ => return n.lacks_choice("mode"),
    };
    let placed = |[place, weight]: [Wire<'a>; 2]| {
        let near = inside(place).clip(0.0, size - 1.0);
        [
            near.cast(DType::I64),
            if padding == "zeros" { near.equal(place).select(weight, 0.0) } else { weight },
        ]
    };
    Ok(taps.into_iter().map(placed).collect())
}

pub(super) fn grid<'a>(n: &Node<'a>) -> One<'a> {
    let [input, grid] = n.first()?;
    let fits = (3..=5).contains(&input.rank()) && grid.rank() == input.rank();
    require(fits, format_args!("images {:?} do not fit the grid {:?}", input.dims(), grid.dims()))?;
    let (grid, last) = (grid.widened(), grid.rank() - 1);
    let pixels = input.cast(grid.dtype()).channels_last().merge(1..last);
    let mut corners = vec![[n.b.scalar(0), grid.number(1.0)]];
    for axis in 2..input.rank() {
        // A point lists its coordinates from the last axis to the first.
        let (point, size) = (grid.entry_at(last, (last - axis) as i64), input.size(axis));
        let taps = taps(n, point, &size)?;
        let moved =
            |&[place, weight]: &[Wire<'a>; 2]| taps.iter().map(move |tap| (place, weight, *tap));
        corners = corners
            .iter()
            .flat_map(moved)
            .map(|(place, weight, tap)| [place * &size + tap[0], weight * tap[1]])
            .collect();
    }
    let term = |[place, weight]: [Wire<'a>; 2]| {
        pixels.apply(Gather { axis: 1, batch_dims: 1 }, &[place])
            * weight.unsqueeze(&[weight.rank()])
    };
    let sum = corners[1..].iter().fold(term(corners[0]), |sum, &corner| sum + term(corner));
    Ok(sum.cast(input.dtype()).channels_first())
}

pub(super) fn affine_grid<'a>(n: &Node<'a>) -> One<'a> {
    let (matrices, dims) = (n.input(0)?, sizes(n.input(1)?)?);
    require(matches!(dims.len(), 4 | 5), "its images have neither two axes nor three")?;
    let (dims, margin) = (&dims[2..], if n.flag("align_corners") { 0.0 } else { 0.5 });
    let coordinate = |(axis, size): (usize, &Int)| {
        let span = n.b.scalar(size).cast(DType::F64) + (2.0 * margin - 1.0);
        let places = (n.b.positions(size).cast(DType::F64) + margin) * 2.0 / span.max(1.0) - 1.0;
        places.on_axis(axis, dims.len())
    };
    let parts = dims.iter().enumerate().rev().map(coordinate).chain([n.b.number(1.0, DType::F64)]);
    let points = n.b.stack(&parts.map(|part| part.broadcast(dims).flat()).collect::<Vec<_>>(), 1);
    Ok(points.cast(matrices.dtype()).matmul(matrices.transposed()).unmerge(1, dims))
}
