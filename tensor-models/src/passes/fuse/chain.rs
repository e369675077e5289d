//! Elementwise operations in a row, run on each part of a result while it is in cache. That result
//! may be a product's or a convolution's, and then they are its epilogue.

use std::sync::Arc;

use super::{Group, Survey, slot};
use crate::evaluate::{BinaryLoop, UnaryLoop, binary_loop, unary_loop};
use crate::kernels::element::DType;
use crate::kernels::matmul::Panels;
use crate::kernels::{AnyBuffer, Isa, Output, Strided, conv, parallel};
use crate::passes::pattern::Patterns;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::convolve::Side;
use crate::primitives::primitive::{Convolve, MatMul, Op};
use crate::primitives::{Value, allocate};

/// The elements that go through every step together. They fit the first cache.
const BLOCK: usize = 4096;
const LONGEST: usize = 32;

/// What the steps work on. Its operands are the first of the group's.
enum Head {
    Operand,
    Product,
    Convolution(Convolve),
}

enum Step {
    Unary(UnaryLoop),
    /// The other operand's place, and whether that is on the right.
    Binary(BinaryLoop, usize, bool),
}

struct Chain {
    head: Head,
    steps: Vec<Step>,
    /// The layout and the sizes of the head's weight, if the graph packs it.
    packed: Option<(Panels, Vec<usize>)>,
}

/// The step that makes the node `at` of the node `from`.
fn step(graph: &Graph, from: usize, at: usize, operands: &mut Vec<usize>) -> Option<Step> {
    let (own, result) = (&graph.nodes[from].ty, &graph.nodes[at].ty);
    let keeps_size = |(own, result): (
        &crate::primitives::sizes::DimInfo,
        &crate::primitives::sizes::DimInfo,
    )| own.size == result.size;
    if own.dtype != DType::F32
        || own.dims.len() != result.dims.len()
        || !own.dims.iter().zip(&result.dims).all(keeps_size)
    {
        return None;
    }
    match graph.op(at)? {
        (Op::Unary(function), _) => unary_loop(function.0).map(Step::Unary),
        (Op::Binary(function), &[a, b]) => {
            let (function, other) = (binary_loop(function.0)?, if a == from { b } else { a });
            // Any other broadcast has its own loop.
            let sizes: Vec<_> = graph.nodes[other].ty.dims.iter().map(|dim| dim.size).collect();
            let is_row = sizes.iter().rev().skip(1).all(|&size| size == Some(1));
            let is_whole = sizes.iter().eq(own.dims.iter().map(|dim| &dim.size));
            (is_row || is_whole).then(|| Step::Binary(function, slot(operands, other), a == from))
        }
        _ => None,
    }
}

pub(super) fn find(survey: &Survey<'_>, first: usize) -> Option<Group> {
    let (graph, mut steps) = (survey.graph, Vec::new());
    let (head, mut operands) = match graph.op(first)? {
        (Op::MatMul(_), &[a, b]) if a != b => (Head::Product, vec![a, b]),
        (&Op::Convolve(how @ Convolve { depthwise: false, finds: Side::Result, .. }), &[a, b])
            if a != b =>
        {
            (Head::Convolution(how), vec![a, b])
        }
        (_, x) => x
            .iter()
            .filter(|&&from| !matches!(graph.nodes[from].kind, Kind::Constant(_)))
            .find_map(|&from| {
                let mut operands = vec![from];
                steps.push(step(graph, from, first, &mut operands)?);
                Some((Head::Operand, operands))
            })?,
    };
    let mut members = vec![first];
    while let Some(&last) = members.last().filter(|_| members.len() < LONGEST)
        && let Some(next) = survey.only_user(last)
        && let Some(step) = step(graph, last, next, &mut operands)
    {
        members.push(next);
        steps.push(step);
    }
    let packed = operands.get(1).filter(|_| !matches!(head, Head::Operand));
    let packed =
        packed.and_then(|&at| Some((survey.panels[at]?, graph.nodes[at].ty.sizes.clone())));
    let (pays, chain) = (members.len() > 1 || packed.is_some(), Chain { head, steps, packed });
    pays.then(|| Group { members, operands, kernel: Arc::new(move |x| chain.run(x)) })
}

/// A step with its other operand, whose elements repeat along the result.
enum Bound<'a> {
    Unary(UnaryLoop),
    Binary(BinaryLoop, &'a [f32], bool),
}

impl Chain {
    /// The steps for a result of these `sizes`, if each operand is a scalar, a row or the whole.
    /// `x` lacks the first so many operands.
    fn bound<'a>(&self, x: &'a [Value], lacking: usize, sizes: &[usize]) -> Option<Vec<Bound<'a>>> {
        let bind = |step: &Step| match *step {
            Step::Unary(function) => Some(Bound::Unary(function)),
            Step::Binary(function, at, is_right) => {
                let other = x[at.checked_sub(lacking)?].operand().strided::<f32>();
                let long =
                    &other.sizes[other.sizes.iter().take_while(|&&size| size == 1).count()..];
                sizes.ends_with(long).then_some(Bound::Binary(
                    function,
                    other.as_slice()?,
                    is_right,
                ))
            }
        };
        self.steps.iter().map(bind).collect()
    }

    fn run(&self, x: &mut [Value]) -> Option<Value> {
        // A weight that has been replaced has its own axes again.
        if let Some((panels, sizes)) = self.packed.as_ref().filter(|_| x[1].sizes().len() == 1) {
            return self.run_packed(x, *panels, sizes);
        }
        let sizes = match self.head {
            Head::Operand => x[0].sizes().into(),
            Head::Product => MatMul::product_sizes(&[x[0].operand(), x[1].operand()]).ok()?,
            Head::Convolution(how) => how.window(x[0].sizes(), x[1].sizes()).ok()?.1[..].into(),
        };
        let cost = self.steps.len();
        if let (Head::Operand, [first, others @ ..]) = (&self.head, &mut *x)
            && let Some(steps) = self.bound(others, 1, &sizes)
            && let Some(values) = first.spare::<f32>(&sizes)
        {
            parallel::split(values, cost, |start, values| apply(&steps, start, values));
            return Some(first.clone());
        }
        let steps = self.bound(x, 0, &sizes)?;
        let epilogue = |start, values: &mut [f32]| apply(&steps, start, values);
        let first = x[0].operand().strided::<f32>();
        let whole = if let Head::Operand = self.head { first.as_slice()? } else { &[] };
        let fill: &mut dyn FnMut(&mut Output<'_, f32>) -> _ = &mut |out| {
            match self.head {
                Head::Operand => out.fill_split(cost, |start, piece| {
                    for at in (0..piece.remaining()).step_by(BLOCK) {
                        piece.extend_from_slice(
                            &whole[start + at..][..piece.remaining().min(BLOCK)],
                        );
                        epilogue(start + at, &mut piece.written()[at..]);
                    }
                }),
                Head::Product => MatMul::fill_with(
                    out,
                    &[x[0].operand(), x[1].operand()],
                    &sizes,
                    Some(&epilogue),
                ),
                Head::Convolution(how) => {
                    let (filter, (window, _)) =
                        (x[1].operand().strided(), how.window(first.sizes, x[1].sizes())?);
                    conv::conv2d(
                        Isa::best(),
                        out,
                        first,
                        filter,
                        x[1].buffer().as_slice().derived(),
                        &window,
                        Some(&epilogue),
                    );
                }
            }
            Ok(())
        };
        Some(Value::new(AnyBuffer::new(allocate("run", &sizes, fill).ok()?), &sizes))
    }

    fn run_packed(&self, x: &[Value], panels: Panels, weight: &[usize]) -> Option<Value> {
        let (packed, [rows, columns]) = (x[1].buffer().as_slice().typed(), panels.sizes());
        let (window, sizes) = match self.head {
            Head::Convolution(how) => {
                let (window, sizes) = how.window(x[0].sizes(), weight).ok()?;
                (x[0].sizes()[3] == weight[2]).then(|| (Some(window), sizes.to_vec()))?
            }
            _ => (None, [x[0].sizes().strip_suffix(&[rows])?, &[columns]].concat()),
        };
        let steps = self.bound(x, 0, &sizes)?;
        let epilogue = |start, values: &mut [f32]| apply(&steps, start, values);
        let fill: &mut dyn FnMut(&mut Output<'_, f32>) -> _ = &mut |out| {
            if let (Some(window), Ok(weight)) = (&window, weight.try_into()) {
                let (images, filter) = (x[0].operand().strided(), (weight, panels, packed));
                conv::by_panels(Isa::best(), out, images, filter, window, Some(&epilogue));
            } else {
                let a = x[0].compact()?;
                panels.multiply(out, a.buffer().as_slice().typed(), packed, Some(&epilogue));
            }
            Ok(())
        };
        Some(Value::new(AnyBuffer::new(allocate("run", &sizes, fill).ok()?), &sizes))
    }
}

/// Runs the steps on the `values` of the result that lie from `start`.
fn apply(steps: &[Bound<'_>], start: usize, values: &mut [f32]) {
    let isa = Isa::best();
    for (start, block) in (start..).step_by(BLOCK).zip(values.chunks_mut(BLOCK)) {
        for step in steps {
            match *step {
                Bound::Unary(function) => function(isa, block),
                Bound::Binary(function, data, is_right) => {
                    let (period, mut offset, mut rest) =
                        (data.len(), start % data.len(), &mut *block);
                    while !rest.is_empty() {
                        let (sizes, strides) = match rest.len() {
                            len if period == 1 => ([1, len], [0, 0]),
                            len if offset == 0 && len >= period => ([len / period, period], [0, 1]),
                            len => ([1, len.min(period - offset)], [0, 1]),
                        };
                        let part;
                        (part, rest) = rest.split_at_mut(sizes[0] * sizes[1]);
                        function(
                            isa,
                            part,
                            Strided { data, offset, sizes: &sizes, strides: &strides },
                            is_right,
                        );
                        offset = 0;
                    }
                }
            }
        }
    }
}
