//! Matrix products and contractions.

use std::collections::BTreeMap;

use super::*;

/// The product in the operands' own element type.
fn product<'a>(a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    a.matmul(b).cast(a.dtype())
}

pub(super) fn matmul<'a>(n: &Node<'a>) -> One<'a> {
    n.first().map(|[a, b]| product(a, b))
}

pub(super) fn gemm<'a>(n: &Node<'a>) -> One<'a> {
    let [a, b] = n.first()?;
    dims::<2>(b)?;
    let turned = |x: Wire<'a>, name| if n.flag(name) { x.transposed() } else { x }.widened();
    let scaled = |x: Wire<'a>, factor: f64| match x.dtype().is_float() || factor == 1.0 {
        true => x.scaled(factor),
        false => (x.cast(DType::F64) * factor).cast(x.dtype()),
    };
    let result = scaled(product(turned(a, "transA"), turned(b, "transB")), n.float("alpha", 1.0));
    let (beta, bias) = (n.float("beta", 1.0), n.optional(2));
    Ok(bias
        .filter(|_| beta != 0.0)
        .map_or(result, |bias| result + scaled(bias.widened(), beta))
        .cast(a.dtype()))
}

/// A letter, or an axis under the `...` by its distance from the last such.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Dots(std::cmp::Reverse<usize>),
    Letter(char),
}

/// The labels of a term whose `...`, if it has one, stands for so many axes.
fn labels(term: &str, dots: usize) -> Vec<Label> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let dots = (0..if term.contains("...") { dots } else { 0 }).rev();
    let dots = dots.map(|distance| Label::Dots(std::cmp::Reverse(distance)));
    before.chars().map(Label::Letter).chain(dots).chain(after.chars().map(Label::Letter)).collect()
}

/// An operand of a contraction, in which no label repeats.
struct Factor<'a> {
    x: Wire<'a>,
    labels: Vec<Label>,
}

impl<'a> Factor<'a> {
    /// Takes the diagonal wherever a label repeats.
    fn new(mut x: Wire<'a>, mut labels: Vec<Label>) -> Self {
        while let Some((first, second)) = (0..labels.len())
            .find_map(|at| Some((labels[..at].iter().position(|own| *own == labels[at])?, at)))
        {
            let on_diagonal = x.positions(first).equal(x.positions(second));
            x = on_diagonal.select(x, 0.0).sum(&[second]).squeeze(&[second]);
            labels.remove(second);
        }
        Self { x, labels }
    }

    fn having(&self, test: impl Fn(&Label) -> bool) -> Vec<Label> {
        self.labels.iter().copied().filter(test).collect()
    }

    fn axes(&self, labels: &[Label]) -> Vec<usize> {
        labels.iter().filter_map(|label| self.labels.iter().position(|own| own == label)).collect()
    }

    /// Sums over each axis that is not `needed`.
    fn keeping(self, needed: impl Fn(&Label) -> bool) -> Self {
        let gone = self.axes(&self.having(|label| !needed(label)));
        let x = if gone.is_empty() { self.x } else { self.x.sum(&gone).squeeze(&gone) };
        Self { x, labels: self.having(needed) }
    }

    /// The product as a batch of matrix products, summed over what is not needed `later`.
    fn times(self, other: Self, later: &dyn Fn(&Label) -> bool) -> Self {
        let a = self.keeping(|label| later(label) || other.labels.contains(label));
        let b = other.keeping(|label| later(label) || a.labels.contains(label));
        let batch = a.having(|label| b.labels.contains(label) && later(label));
        let inner = a.having(|label| b.labels.contains(label) && !later(label));
        let (rows, columns) =
            (a.having(|own| !b.labels.contains(own)), b.having(|own| !a.labels.contains(own)));
        let sizes = |own: &Self, labels: &[Label]| {
            own.axes(labels).into_iter().map(|at| own.x.size(at)).collect::<Vec<_>>()
        };
        let depths = sizes(&a, &inner).into_iter().zip(sizes(&b, &inner));
        let depths: Vec<_> = depths.map(|(a, b)| if a.is(1) { b } else { a }).collect();
        let matrices = |own: &Self, outer: &[Label]| {
            let x = own.x.permute(&own.axes(&[&batch[..], outer, &inner].concat()));
            let (x, at) = (
                x.broadcast(&[sizes(own, &batch), sizes(own, outer), depths.clone()].concat()),
                batch.len(),
            );
            x.merge(at..at + outer.len()).merge(at + 1..at + 1 + inner.len())
        };
        let x = product(matrices(&a, &rows), matrices(&b, &columns).transposed());
        let x = x
            .unmerge(batch.len() + 1, &sizes(&b, &columns))
            .unmerge(batch.len(), &sizes(&a, &rows));
        Self { x, labels: [batch, rows, columns].concat() }
    }
}

pub(super) fn einsum<'a>(n: &Node<'a>) -> One<'a> {
    let (x, equation) = (n.all()?, n.text("equation", "").replace(' ', ""));
    let misfit = format_args!("the equation `{equation:.200}` does not fit its operands");
    let (left, right) =
        equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    require(left.split(',').count() == x.len() && equation.len() < 1024, misfit)?;
    let (mut factors, mut counts) = (Vec::new(), BTreeMap::new());
    for (term, &x) in left.split(',').zip(&x) {
        let labels = labels(term, (x.rank() + 3).saturating_sub(term.len()));
        require(labels.len() == x.rank(), misfit)?;
        labels.iter().for_each(|&label| *counts.entry(label).or_insert(0) += 1);
        factors.push(Factor::new(x.widened(), labels));
    }
    let is_dots = |label: &Label| matches!(label, Label::Dots(_));
    let result = match right {
        Some(term) => labels(term, counts.keys().filter(|label| is_dots(label)).count()),
        None => counts
            .iter()
            .filter(|(label, count)| is_dots(label) || **count == 1)
            .map(|entry| *entry.0)
            .collect(),
    };
    let mut all = factors.remove(0);
    while !factors.is_empty() {
        let next = factors.remove(0);
        all = all.times(next, &|label| {
            result.contains(label) || factors.iter().any(|own| own.labels.contains(label))
        });
    }
    let all = all.keeping(|label| result.contains(label));
    require(all.labels.len() == result.len(), misfit)?;
    Ok(all.x.permute(&all.axes(&result)).cast(x[0].dtype()))
}
