//! Attention and rotary positions.

use super::*;

/// `[batch, steps, heads * depth]` as `[batch, heads, steps, depth]`, unless it is that already.
fn in_heads<'a>(n: &Node<'a>, x: Wire<'a>, attribute: &str) -> One<'a> {
    if x.rank() == 4 {
        return Ok(x);
    }
    let ([_, _, width], heads) = (dims(x)?, n.count(attribute, 0)?);
    Ok(x.unmerge(2, &[heads.into(), n.b.quotient(width, heads)]).permute(&[0, 2, 1, 3]))
}

/// The way back, to the rank of `model`.
fn like<'a>(x: Wire<'a>, model: Wire<'a>) -> Wire<'a> {
    if model.rank() == 4 { x } else { x.permute(&[0, 2, 1, 3]).merge(2..4) }.cast(model.dtype())
}

/// What the masks add to the `scores`, if there are any.
fn bias<'a>(n: &Node<'a>, scores: Wire<'a>) -> Option<Wire<'a>> {
    let (b, keys) = (n.b, scores.positions(3));
    let lengths = n.optional(6).map(|lengths| lengths.on_axis(0, 4));
    let offset = match (n.optional(4), lengths) {
        (Some(past), _) => b.scalar(past.size(2)),
        (_, Some(lengths)) => lengths - &scores.size(2),
        _ => b.scalar(0),
    };
    let behind = scores.positions(2) + offset - keys;
    let window = |name| Some(n.int(name, -1)).filter(|&size| size >= 0).map(|size| b.scalar(size));
    let allowed = [
        n.flag("is_causal").then(|| behind.greater_equal(0.0)),
        window("left_window_size").map(|size| behind.less_equal(size)),
        window("right_window_size").map(|size| behind.greater_equal(-size)),
        lengths.map(|lengths| keys.less(lengths)),
    ];
    let additive = |allowed: Wire<'a>| allowed.select(scores.number(0.0), f64::NEG_INFINITY);
    let mask = n.optional(3).map(|mask| {
        let mask =
            if mask.dtype() == DType::Bool { additive(mask) } else { mask.cast(scores.dtype()) };
        let last = mask.rank().saturating_sub(1);
        mask.extended(
            last,
            [0.into(), scores.size(3) - mask.size(last)],
            scores.number(f64::NEG_INFINITY),
        )
    });
    let allowed = allowed.into_iter().flatten().reduce(|a, b| a & b).map(additive);
    mask.into_iter().chain(allowed).reduce(|a, b| a + b)
}

pub(super) fn attention<'a>(n: &Node<'a>) -> Many<'a> {
    let ([input, keys, values], b) = (n.first()?, n.b);
    let queries = in_heads(n, input, "q_num_heads")?.widened();
    let with_past = |x, at| -> One<'a> {
        let x = in_heads(n, x, "kv_num_heads")?;
        Ok(n.optional(at).map_or(x, |past| b.concat(&[past, x], 2)))
    };
    let present = [with_past(keys, 4)?, with_past(values, 5)?];
    let [keys, values] = present
        .map(|x| x.cast(queries.dtype()).repeated(1, b.quotient(queries.size(1), x.size(1))));
    let scale = match n.attribute("scale") {
        Some(scale) => queries.number(scale.float.into()),
        None => 1.0 / b.scalar(queries.size(3)).cast(queries.dtype()).sqrt(),
    };
    let (scores, cap) = (queries.matmul(keys.transposed()) * scale, n.float("softcap", 0.0));
    let capped = if cap > 0.0 { (scores / cap).tanh() * cap } else { scores };
    let bias = bias(n, scores);
    // A query that may see no key gives zeros. Its bias is cleared, so that no NaN arises on the way.
    let is_blind = bias.map(|bias| {
        bias.reduce(ReduceOp::Max, &[bias.rank().saturating_sub(1)]).equal(f64::NEG_INFINITY)
    });
    let cleared = |x: Wire<'a>| is_blind.map_or(x, |is_blind| is_blind.select(x.number(0.0), x));
    let weights = bias.map_or(capped, |bias| capped + cleared(bias)).softmax(3, false);
    let seen = match n.int("qk_matmul_output_mode", 0) {
        0 => scores,
        1 => capped,
        2 => bias.map_or(capped, |bias| capped + bias),
        _ => cleared(weights),
    };
    Ok(vec![
        like(cleared(weights.matmul(values)), input),
        present[0],
        present[1],
        seen.cast(input.dtype()),
    ])
}

pub(super) fn rotary<'a>(n: &Node<'a>) -> One<'a> {
    let ([input, cos, sin], b) = (n.first()?, n.b);
    let x = in_heads(n, input, "num_heads")?.widened();
    let turned = Some(n.int("rotary_embedding_dim", 0))
        .filter(|&depth| depth > 0)
        .map_or_else(|| x.size(3), Int::from);
    let half = b.quotient(&turned, 2);
    let [cos, sin] = [cos, sin].map(|table| {
        n.optional(3).map_or(table, |at| table.gather(0, at)).unsqueeze(&[1]).widened()
    });
    let (front, pairs) = (x.narrow(3, 0, &turned), if n.flag("interleaved") { 4 } else { 3 });
    let parts = front.unmerge(3, &if pairs == 4 { [half, 2.into()] } else { [2.into(), half] });
    let [real, imaginary] = [0, 1].map(|at| parts.entry_at(pairs, at));
    let front =
        b.stack(&[real * cos - imaginary * sin, real * sin + imaginary * cos], pairs).merge(3..5);
    let whole = if turned == x.size(3) {
        front
    } else {
        b.concat(&[front, x.narrow(3, &turned, x.size(3) - &turned)], 3)
    };
    Ok(like(whole, input))
}
