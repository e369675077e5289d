//! Following the elements of small tensors of integers, which is how a file computes its shapes.

use std::rc::Rc;

use super::{Builder, Int, Wire};
use crate::evaluate::{converted, elements, evaluate};
use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;
use crate::kernels::{AnyBuffer, Buffer};
use crate::primitives::Value;
use crate::primitives::primitive::{Binary, Broadcast, Cast, Op, Unary};

/// The most elements that are followed.
const FEW: usize = 64;

fn is_followed(x: Wire<'_>) -> bool {
    matches!(x.dtype(), DType::I64 | DType::I32 | DType::Bool)
        && x.count().is_some_and(|count| count <= FEW)
}

fn shaped(values: Vec<i64>, sizes: &[usize]) -> Value {
    Value::new(AnyBuffer::new(Buffer::from(values)), sizes)
}

impl<'a> Wire<'a> {
    /// The elements in row-major order, if this is a small tensor of integers.
    pub fn items(self) -> Option<Rc<[Int]>> {
        if let Some(items) = self.entry(|entry| entry.items.clone()) {
            return Some(items);
        } else if self.dtype().is_float() {
            return None;
        } else if let Some(value) =
            self.count().is_none_or(|count| count <= FEW).then(|| self.value())?
        {
            let is_few = value.sizes().iter().product::<usize>() <= FEW;
            return Some(
                is_few.then(|| elements::<i64>(&value))?.ok()?.into_iter().map(Int::from).collect(),
            );
        }
        let count = self.count()?;
        let flat = self.cast(DType::I64).flat();
        let scalars: Vec<_> = (0..count).map(|at| flat.entry_at(0, at as i64)).collect();
        if self.builder.has_failed() {
            return None;
        }
        let items: Rc<[_]> = scalars.into_iter().map(|x| self.builder.atom(x, false)).collect();
        self.builder.entries.borrow_mut()[self.id].items = Some(items.clone());
        Some(items)
    }

    /// Whether anything is known of its elements that an input decides.
    fn has_items(self) -> bool {
        self.entry(|entry| entry.items.is_some())
    }
}

impl Builder {
    /// A vector of `i64`.
    pub fn vector(&self, items: &[Int]) -> Wire<'_> {
        match items.iter().map(Int::fixed).collect::<Option<Vec<_>>>() {
            Some(numbers) => self.constant(Value::vector(numbers)),
            None => self.stack(&items.iter().map(|item| self.scalar(item)).collect::<Vec<_>>(), 0),
        }
    }
}

/// `result`, with what follows for its elements from those of its operands.
pub(super) fn follow<'a>(result: Wire<'a>, op: &Op, x: &[Wire<'a>]) -> Wire<'a> {
    let builder = result.builder;
    // A shape may be put together from constants and numbers of which nothing is known.
    let joins = matches!(op, Op::Join(_)) && result.rank() == 1;
    if result.is_computed()
        || !is_followed(result)
        || !x.iter().all(|&x| is_followed(x))
        || !(joins || x.iter().any(|x| x.has_items()))
    {
        return result;
    }
    let Some(items) = found(result, op, x).filter(|_| !builder.has_failed()) else { return result };
    let items: Rc<[_]> = items.into_iter().map(|item| builder.tamed(item)).collect();
    if let Some(numbers) = items.iter().map(Int::fixed).collect::<Option<Vec<_>>>()
        && let Some(sizes) = result.sizes()
        && let Ok(value) = converted(&shaped(numbers, &sizes), result.dtype())
    {
        return builder.constant(value);
    }
    builder.entries.borrow_mut()[result.id].items = Some(items);
    result
}

fn found<'a>(result: Wire<'a>, op: &Op, x: &[Wire<'a>]) -> Option<Vec<Int>> {
    let (builder, sizes) = (result.builder, result.sizes()?);
    let spread = |at: usize| moved(&Broadcast::to(&sizes).op, &x[at..=at], 1);
    match op {
        Op::Reshape(_) | Op::Permute(_) | Op::Slice(_) | Op::Broadcast(_) | Op::Gather(_) => {
            moved(op, x, 1)
        }
        Op::Join(_) => moved(op, x, x.len()),
        // No size of a tensor in a model is past the range of an `i32`.
        Op::Cast(Cast(DType::I64)) => spread(0),
        Op::Cast(Cast(DType::I32)) => {
            spread(0).filter(|items| items.iter().all(|item| fits_i32(builder, item)))
        }
        Op::Unary(Unary(UnaryOp::Neg)) if result.dtype() == DType::I64 => {
            Some(spread(0)?.iter().map(|item| item * -1).collect())
        }
        Op::Binary(Binary(op)) => {
            let items = spread(0)?.into_iter().zip(spread(1)?);
            let items: Vec<_> =
                items.map(|(a, b)| combined(builder, *op, a, b)).collect::<Option<_>>()?;
            let fits =
                result.dtype() != DType::I32 || items.iter().all(|item| fits_i32(builder, item));
            fits.then_some(items)
        }
        Op::Select(_) => {
            let branches = spread(1)?.into_iter().zip(spread(2)?);
            let choose = |(holds, (a, b)): (Int, _)| Some(if holds.fixed()? != 0 { a } else { b });
            spread(0)?.into_iter().zip(branches).map(choose).collect()
        }
        Op::Reduce(how) if how.op == ReduceOp::Prod && result.count() == Some(1) => {
            let product = builder.product(&x[0].items()?);
            fits_i32(builder, &product).then_some(vec![product])
        }
        _ => None,
    }
}

/// Whether `item` is a small number, or made of sizes and small numbers.
fn fits_i32(builder: &Builder, item: &Int) -> bool {
    match item.fixed() {
        Some(number) => i32::try_from(number).is_ok(),
        None => builder.is_size(&(item + i32::MAX)),
    }
}

/// The result of an operation that moves the elements of its `first` few operands, and whose others
/// are constants. It is run on the numbers of the elements.
fn moved(op: &Op, x: &[Wire<'_>], first: usize) -> Option<Vec<Int>> {
    let others = x[first..].iter().map(|x| x.value()).collect::<Option<Vec<_>>>()?;
    let (mut pool, mut operands) = (Vec::new(), Vec::new());
    for x in &x[..first] {
        let start = pool.len() as i64;
        pool.extend_from_slice(&x.items()?);
        operands.push(shaped((start..pool.len() as i64).collect(), &x.sizes()?));
    }
    operands.extend(others);
    let places = elements::<i64>(&evaluate(op, &mut operands).ok()?).ok()?;
    Some(places.into_iter().map(|at| pool[at as usize].clone()).collect())
}

fn combined(builder: &Builder, op: BinaryOp, a: Int, b: Int) -> Option<Int> {
    let truth = |holds: bool| Int::from(i64::from(holds));
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::FloorDiv if !b.is(0) => builder.quotient(a, b),
        BinaryOp::FloorMod if !b.is(0) => &a - builder.quotient(&a, &b) * b,
        BinaryOp::Minimum => builder.least(a, b),
        BinaryOp::Maximum => builder.most(a, b),
        BinaryOp::LessEqual => truth(builder.at_most(&a, &b)?),
        BinaryOp::Less => truth(!builder.at_most(&b, &a)?),
        BinaryOp::Equal if a == b => truth(true),
        BinaryOp::Equal => {
            let differs = |a, b| builder.at_most(a, b) == Some(false);
            (differs(&a, &b) || differs(&b, &a)).then(|| truth(false))?
        }
        _ => return None,
    })
}
