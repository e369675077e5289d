//! Running a primitive, and keeping it to run again.

use core::marker::PhantomData;

use smallvec::SmallVec;

use crate::error::{Error, ErrorKind, Result};
use crate::kernels::element::Element;
use crate::kernels::{AnyBuffer, AnySlice, AxisVec, Buffer, Output, row_major};
use crate::primitive::{Compute, Op};
use crate::sizes::{Dims, Sizes, check_fit, checked_len, too_large};
use crate::value::{operands, with_operands};
use crate::{Operand, Value};

/// A primitive's evaluation for certain element types. It may overwrite an operand that nothing
/// else holds.
pub type Evaluator = fn(&Op, &mut [Value]) -> Result<Value>;

/// A primitive, and its evaluation for the element types that it was called with.
///
/// Those are the kernels that the call itself needed, so running a graph compiles no others.
#[derive(Clone)]
pub struct Call {
    pub op: Op,
    pub evaluator: Evaluator,
}

impl Call {
    /// A call that can be recorded, but not run again.
    #[inline]
    pub fn unrepeatable(op: impl Into<Op>) -> Self {
        Self { op: op.into(), evaluator: refuse }
    }

    /// The result, which is recorded if an operand is tracked.
    pub fn apply(self, x: &mut [Value]) -> Result<Value> {
        if !x.iter().any(Value::is_tracked) {
            return (self.evaluator)(&self.op, x);
        }
        let mut held: SmallVec<[Value; 3]> = x.iter().cloned().collect();
        let result = (self.evaluator)(&self.op, &mut held)?;
        let plain = Operand { dims: None, ..result.operand() };
        let value = self.record(&operands(x), &plain).unwrap_or_else(|| Value::of(&plain));
        Ok(match result.other_results() {
            [] => value,
            others => value.with_results(others.to_vec()),
        })
    }
}

pub(crate) fn refuse(_: &Op, _: &mut [Value]) -> Result<Value> {
    Err(Error::message(ErrorKind::Record, "a graph cannot run it again"))
}

/// A [`Compute`] behind a pointer, so that the code around it is compiled once for each result type.
trait Steps<U> {
    fn name(&self) -> &'static str;
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes>;
    fn fill(&self, out: &mut Output<'_, U>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()>;
    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value>;
    fn call(&self) -> Call;
}

// Only a function that is never inlined can be taken from `prebuilt`.
impl<Types, P: Compute<Types>> Steps<P::Out> for (&P, PhantomData<Types>) {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[inline(never)]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.0.sizes(x)
    }

    #[inline(never)]
    fn fill(&self, out: &mut Output<'_, P::Out>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        self.0.fill(out, x, sizes)
    }

    #[inline(never)]
    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        self.0.reuse(x, sizes)
    }

    #[inline(never)]
    fn call(&self) -> Call {
        self.0.clone().call()
    }
}

/// The [`Evaluator`] of a primitive that computes new elements.
#[inline(never)]
pub(crate) fn evaluate<Types, P: Compute<Types>>(op: &Op, x: &mut [Value]) -> Result<Value> {
    #[inline(never)]
    fn run<U: Element>(steps: &dyn Steps<U>, x: &mut [Value]) -> Result<Value> {
        let outcome = with_operands(x, |x| steps.sizes(x));
        let Ok(sizes) = &outcome else { return outcome.map(|_| unreachable!()) };
        if let Some(result) = steps.reuse(x, sizes) {
            return Ok(result);
        }
        let buffer = with_operands(x, |x| {
            allocate(steps.name(), sizes, &mut |out| steps.fill(out, x, sizes))
        })?;
        Ok(Value::new(AnyBuffer::new(buffer), sizes))
    }
    run(&(P::of(op), PhantomData), x)
}

/// A result on the heap in row-major order, for a typed tensor to take over.
pub struct Computed<T> {
    pub buffer: Buffer<T>,
    pub trail: Option<Value>,
}

/// Where a result's sizes go.
pub enum Found<'a> {
    /// As many as the caller does not know: all or none. It then has no list to drop.
    Array(&'a mut [usize]),
    /// An empty list, for a caller that does not know the rank.
    List(&'a mut Sizes),
}

impl Found<'_> {
    pub fn set(self, sizes: &[usize]) {
        match self {
            Self::Array([]) => {}
            Self::Array([only]) => *only = sizes[0],
            Self::Array(found) => found.copy_from_slice(sizes),
            Self::List(found) => found.extend(sizes.iter().copied()),
        }
    }
}

/// The result of `primitive`, which must fit `dims`. It is recorded if an operand is tracked.
///
/// This is all the code that operations on large or run-time shapes have, and no shape is in its type.
#[inline]
pub fn compute<Types, P: Compute<Types>>(
    primitive: P,
    x: &[Operand<'_>],
    dims: Dims,
    found: Found<'_>,
) -> Result<Computed<P::Out>> {
    #[inline(never)]
    fn run<U: Element>(
        steps: &dyn Steps<U>,
        x: &[Operand<'_>],
        dims: Dims,
        found: Found<'_>,
    ) -> Result<Computed<U>> {
        // Moving a list that was just written would stall the processor, so it is read where it is.
        let outcome = steps.sizes(x);
        let Ok(sizes) = &outcome else { return outcome.map(|_| unreachable!()) };
        check_fit(steps.name(), dims, sizes)?;
        let buffer = allocate(steps.name(), sizes, &mut |out| steps.fill(out, x, sizes))?;
        let trail = match x.iter().any(|operand| operand.trail.is_some()) {
            true => record_whole(&steps.call(), x, AnySlice::of_buffer(&buffer), sizes, dims),
            false => None,
        };
        found.set(sizes);
        Ok(Computed { buffer, trail })
    }
    run(&(&primitive, PhantomData), x, dims, found)
}

/// [`Call::record`] for a result in row-major order.
#[inline(never)]
pub fn record_whole(
    call: &Call,
    x: &[Operand<'_>],
    elements: AnySlice<'_>,
    sizes: &[usize],
    dims: Dims,
) -> Option<Value> {
    let strides = &mut AxisVec::filled(0, sizes.len());
    row_major(sizes, strides);
    call.record(x, &Operand { elements, offset: 0, sizes, strides, dims, trail: None })
}

/// The elements of a tensor of these `sizes`, which `fill` writes in row-major order even if it fails.
#[inline]
pub fn allocate<T: Element>(
    operation: &'static str,
    sizes: &[usize],
    fill: &mut (impl FnMut(&mut Output<'_, T>) -> Result<()> + ?Sized),
) -> Result<Buffer<T>> {
    let mut failure = None;
    let buffer = Buffer::build(checked_len(operation, sizes)?, &mut |out| {
        if let Err(error) = fill(out) {
            failure = Some(error);
        }
    });
    match failure {
        None => buffer.ok_or_else(|| too_large(operation, sizes)),
        Some(error) => Err(error),
    }
}
