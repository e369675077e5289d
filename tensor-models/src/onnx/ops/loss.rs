//! The two losses over classes.

use super::*;

pub(super) fn loss<'a>(n: &Node<'a>) -> Many<'a> {
    let [scores, labels] = n.first()?;
    let (mut logs, mut labels) = (scores.widened(), labels.cast(DType::I64));
    if n.proto.operator == "SoftmaxCrossEntropyLoss" {
        logs = logs.softmax(1, true);
    }
    let counts = n.attribute("ignore_index").map(|ignored| !labels.equal(n.b.scalar(ignored.int)));
    let counted = |x: Wire<'a>| counts.map_or(x, |counts| counts.select(x, 0.0));
    labels = counted(labels);
    let weights = match n.optional(2) {
        Some(weights) => weights.widened().gather(0, labels),
        None => logs.number(1.0).broadcast(&labels.dims()),
    };
    let losses =
        counted(-index::take_along(logs, 1, labels.unsqueeze(&[1])).squeeze(&[1]) * weights);
    let total = |x: Wire<'a>| x.sum(&x.axes_from(0)).reshape(&[]);
    let loss = match n.text("reduction", "mean") {
        "none" => losses,
        "sum" => total(losses),
        "mean" => total(losses) / total(counted(weights)),
        _ => return n.lacks_choice("reduction"),
    };
    Ok(vec![loss.cast(scores.dtype()), logs.cast(scores.dtype())])
}
