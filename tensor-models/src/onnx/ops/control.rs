//! `If`, `Loop` and `Scan`.

use super::*;
use crate::primitives::error::ErrorKind;

pub(super) fn branch<'a>(n: &Node<'a>) -> Many<'a> {
    let condition = n.input(0)?;
    let results = n.b.branch(
        condition,
        &n.captured,
        [&|b, x| n.subgraph("then_branch", b, &[], x), &|b, x| {
            n.subgraph("else_branch", b, &[], x)
        }],
    );
    match results {
        // A branch need not fit the shapes for which it is never taken.
        Err(Stop::Failed(error))
            if matches!(error.kind(), ErrorKind::Shape | ErrorKind::Axis | ErrorKind::Index)
                && !condition.is_constant() =>
        {
            Err(Stop::Later)
        }
        results => results,
    }
}

pub(super) fn repeat<'a>(n: &Node<'a>) -> Many<'a> {
    let carried = (2..n.inputs.len()).map(|at| n.input(at)).collect::<Lowered<Vec<_>>>()?;
    let count = n.optional(0).map_or_else(|| n.b.scalar(i64::MAX), |count| count.reshape(&[]));
    let starts =
        n.optional(1).map_or_else(|| n.b.number(1.0, DType::Bool), |starts| starts.reshape(&[]));
    // Without a condition the body's is ignored, unless there is no count either.
    let asks = n.optional(1).is_some() || n.optional(0).is_none();
    n.b.repeat(&[&[count, starts], &carried[..], &n.captured].concat(), carried.len(), &|b, x| {
        let (inputs, captured) = x.split_at(carried.len() + 2);
        let mut results = n.subgraph("body", b, inputs, captured)?;
        results
            .iter_mut()
            .take(1)
            .filter(|_| !asks)
            .for_each(|goes_on| *goes_on = b.number(1.0, DType::Bool));
        Ok(results)
    })
}

pub(super) fn scan<'a>(n: &Node<'a>) -> Many<'a> {
    if n.context.opset < 9 {
        return n.lacks("the batches of operator set 8");
    }
    let (mut x, scanned) = (n.all()?, n.count("num_scan_inputs", 0)?);
    require(scanned <= x.len(), format_args!("it has no {scanned} inputs to scan"))?;
    let (carried, own) = (x.len() - scanned, x.len());
    let entry = |name, at: usize| n.ints(name).and_then(|list| list.get(at).copied()).unwrap_or(0);
    let directed = |x: Wire<'a>, name, at| if entry(name, at) == 0 { x } else { x.reversed(&[0]) };
    for (at, x) in x[carried..].iter_mut().enumerate() {
        *x = directed(
            x.move_axis(axis(entry("scan_input_axes", at), x.rank())?, 0),
            "scan_input_directions",
            at,
        );
    }
    let first = [n.b.scalar(x[carried].size(0)), n.b.number(1.0, DType::Bool)];
    let mut results =
        n.b.repeat(&[&first, &x[..], &n.captured].concat(), carried, &|b, x| -> Many<'_> {
            let (turn, (inputs, captured)) = (x[0], x[2..].split_at(own));
            let rows = inputs[carried..].iter().map(|rows| rows.row(turn));
            let inputs: Vec<_> = inputs[..carried].iter().copied().chain(rows).collect();
            Ok([vec![b.number(1.0, DType::Bool)], n.subgraph("body", b, &inputs, captured)?]
                .concat())
        })?;
    for (at, y) in results[carried..].iter_mut().enumerate() {
        *y = directed(*y, "scan_output_directions", at);
        if let listed @ (..=-1 | 1..) = entry("scan_output_axes", at) {
            *y = y.move_axis(0, axis(listed, y.rank())?);
        }
    }
    Ok(results)
}
