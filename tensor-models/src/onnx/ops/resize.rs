//! Resizing, one axis at a time: each new entry is a weighted sum of a few old ones.

use super::*;

/// How one axis changes.
struct Change<'a> {
    axis: usize,
    len: Int,
    /// An `f32` scalar, as in onnxruntime, whose rounding decides which entry is nearest.
    scale: Wire<'a>,
    /// The part of the axis to take, as fractions of it.
    region: [f64; 2],
}

fn changes<'a>(n: &Node<'a>, x: Wire<'a>) -> Lowered<Vec<Change<'a>>> {
    let (b, given) = (n.b, |at| n.optional(at).filter(|own| own.count() != Some(0)));
    let float = |size: &Int| b.scalar(size).cast(DType::F32);
    let changed = n.ints("axes").map_or_else(|| Ok(x.axes_from(0)), |list| axes(list, x.rank()))?;
    let old: Vec<_> = changed.iter().map(|&axis| x.size(axis)).collect();
    let scales = match (n.attribute("scales"), given(if is_old(n) { 1 } else { 2 })) {
        (Some(listed), _) => Some(listed.floats.clone()),
        (_, scales) => scales.map(known::<f32>).transpose()?.filter(|scales| !scales.is_empty()),
    };
    let (lens, scales): (Vec<Int>, Vec<Wire<'a>>) = if let Some(scales) = scales {
        require(
            scales.iter().all(|scale| (1e-9..1e9).contains(scale)),
            format_args!("cannot scale by {scales:?}"),
        )?;
        let scaled = |(size, &scale): (&Int, &f32)| {
            let factor = b.number(scale.into(), DType::F32);
            (
                if scale.fract() == 0.0 {
                    size * scale as i64
                } else {
                    b.size_from(float(size) * factor)
                },
                factor,
            )
        };
        old.iter().zip(&scales).map(scaled).unzip()
    } else {
        let lens = sizes(n.input(3)?)?;
        let ratio = |(new, old): (&Int, &Int)| {
            if new == old { b.number(1.0, DType::F32) } else { float(new) / float(old) }
        };
        let ratios = lens.iter().zip(&old).map(ratio);
        let common = match n.text("keep_aspect_ratio_policy", "stretch") {
            "stretch" => None,
            "not_larger" => ratios.clone().reduce(Wire::min),
            "not_smaller" => ratios.clone().reduce(Wire::max),
            _ => return n.lacks_choice("keep_aspect_ratio_policy"),
        };
        match common {
            Some(scale) => {
                old.iter().map(|size| (b.size_from(float(size) * scale + 0.5), scale)).unzip()
            }
            None => (lens.clone(), ratios.collect()),
        }
    };
    let crops = n.text("coordinate_transformation_mode", "") == "tf_crop_and_resize";
    let regions = given(1).filter(|_| crops).map(known::<f64>).transpose()?;
    let fits =
        lens.len() == old.len() && regions.as_ref().is_none_or(|own| own.len() == 2 * old.len());
    require(
        fits,
        format_args!("its sizes, scales or region are not one for each of {} axes", old.len()),
    )?;
    let change = |at: usize| Change {
        axis: changed[at],
        len: lens[at].clone(),
        scale: scales[at],
        region: regions.as_ref().map_or([0.0, 1.0], |own| [own[at], own[at + old.len()]]),
    };
    let shifts = n.text("coordinate_transformation_mode", "") == "tf_half_pixel_for_nn";
    let matters = |own: &Change<'_>| {
        own.scale.literal() != Some(1.0) || own.region != [0.0, 1.0] || shifts && own.axis > 1
    };
    Ok((0..old.len()).map(change).filter(matters).collect())
}

/// Whether it is the form of operator sets before 11, which has no choice of coordinates.
fn is_old(n: &Node<'_>) -> bool {
    n.context.opset < 11 || n.proto.operator == "Upsample"
}

/// Where each new entry lies among the `size` old ones.
fn sources<'a>(
    n: &Node<'a>,
    size: &Int,
    Change { len, scale, region, .. }: &Change<'a>,
) -> One<'a> {
    let (at, scale) = (n.b.positions(len).cast(DType::F32), *scale);
    let [old, new] = [size, len].map(|size| n.b.scalar(size).cast(DType::F32));
    let (centered, is_many) = ((at + 0.5) / scale - 0.5, new.greater(1.0));
    let stretched = |span: Wire<'a>| at * span / (new - 1.0).max(1.0);
    Ok(
        match n.text(
            "coordinate_transformation_mode",
            if is_old(n) { "asymmetric" } else { "half_pixel" },
        ) {
            "half_pixel" => centered,
            "half_pixel_symmetric" => centered + old / 2.0 * (1.0 - new / (scale * old)),
            "pytorch_half_pixel" => is_many.select(centered, 0.0),
            "align_corners" => stretched(old - 1.0),
            "asymmetric" => at / scale,
            "tf_half_pixel_for_nn" => (at + 0.5) / scale,
            "tf_crop_and_resize" => {
                let span = (old - 1.0) * (region[1] - region[0]);
                is_many.select(stretched(span), span / 2.0) + (old - 1.0) * region[0]
            }
            _ => return n.lacks_choice("coordinate_transformation_mode"),
        },
    )
}

/// The weight of an entry at this `distance`, by Keys' cubic with the parameter `a`.
pub(super) fn cubic(distance: Wire<'_>, a: f64) -> Wire<'_> {
    let (near, far) = (distance.min(1.0), distance.clip(1.0, 2.0));
    (near * (a + 2.0) - (a + 3.0)) * near.square()
        + 1.0
        + (((far - 5.0) * far + 8.0) * far - 4.0) * a
}

fn nearest<'a>(n: &Node<'a>, source: Wire<'a>, scale: Wire<'a>) -> One<'a> {
    Ok(match n.text("nearest_mode", "round_prefer_floor") {
        _ if is_old(n) => scale.less(1.0).select(source.ceil(), source.floor()),
        "round_prefer_floor" => (source - 0.5).ceil(),
        "round_prefer_ceil" => (source + 0.5).floor(),
        "floor" => source.floor(),
        "ceil" => source.ceil(),
        _ => return n.lacks_choice("nearest_mode"),
    })
}

fn interpolated<'a>(
    n: &Node<'a>,
    x: Wire<'a>,
    change: &Change<'a>,
    source: Wire<'a>,
    is_cubic: bool,
) -> One<'a> {
    let (axis, last) = (change.axis, x.size(change.axis) - 1);
    // Against aliasing, the filter is as much wider as the axis shrinks.
    let narrowing =
        if n.flag("antialias") { change.scale.literal().ok_or(Stop::Later)?.min(1.0) } else { 1.0 };
    let radius = (if is_cubic { 2.0 } else { 1.0 } / narrowing).ceil();
    require(radius <= 4096.0, "it shrinks an axis by too much to filter")?;
    let places = source.floor()
        + (n.b.positions(2 * radius as usize).cast(DType::F32) + (1.0 - radius)).unsqueeze(&[1]);
    let distances = (places - source).abs().scaled(narrowing);
    let mut weights = if is_cubic {
        cubic(distances, n.float("cubic_coeff_a", -0.75))
    } else {
        (1.0 - distances).max(0.0)
    };
    let inside = places.clip(0.0, &last);
    if n.flag("exclude_outside") {
        weights = inside.equal(places).select(weights, 0.0);
    }
    if n.flag("exclude_outside") || n.flag("antialias") {
        weights = weights / weights.sum(&[0]);
    }
    let (inside, weights) = (inside.cast(DType::I64), weights.cast(x.dtype()));
    let term = |tap| {
        x.gather(axis, inside.entry_at(0, tap)) * weights.entry_at(0, tap).on_axis(axis, x.rank())
    };
    Ok((1..2 * radius as i64).fold(term(0), |sum, tap| sum + term(tap)))
}

pub(super) fn resize<'a>(n: &Node<'a>) -> One<'a> {
    let (input, mode) = (n.input(0)?, n.text("mode", "nearest"));
    let mut x = match mode {
        "nearest" => input,
        "linear" | "cubic" if input.dtype() == DType::F64 => input,
        "linear" | "cubic" => input.cast(DType::F32),
        _ => return n.lacks_choice("mode"),
    };
    let mut outside = Vec::new();
    for change in changes(n, input)? {
        let (axis, size) = (change.axis, x.size(change.axis));
        let source = sources(n, &size, &change)?;
        x = match mode {
            "nearest" => x.gather(
                axis,
                nearest(n, source, change.scale)?.clip(0.0, &(&size - 1)).cast(DType::I64),
            ),
            _ => interpolated(n, x, &change, source, mode == "cubic")?,
        };
        if change.region != [0.0, 1.0] {
            outside.push((source.less(0.0) | source.greater(&(size - 1))).on_axis(axis, x.rank()));
        }
    }
    let x = outside
        .into_iter()
        .fold(x, |x, outside| outside.select(x.number(n.float("extrapolation_value", 0.0)), x));
    Ok(x.cast(input.dtype()))
}
