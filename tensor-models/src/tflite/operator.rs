//! One operator of a file, as its lowering sees it.

use super::schema::field;
use super::table::{Table, damaged};
use super::tensors::Tensors;
use super::unsupported;
use crate::build::{Builder, Int, Wire, invalid};
use crate::evaluate::elements;
use crate::kernels::element::DType;
use crate::kernels::int8::{Levels, Quantization};
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::primitive::{Compute, Quantized};

pub(super) struct Operator<'t, 'a> {
    pub(super) name: &'static str,
    /// Its fields are numbered as in the schema's table for this operator.
    pub(super) options: Table<'a>,
    pub(super) builder: &'a Builder,
    pub(super) tensors: &'t Tensors<'a>,
    pub(super) inputs: Vec<i32>,
    pub(super) outputs: Vec<i32>,
}

/// The range that an operator keeps its result in.
#[derive(Clone, Copy)]
pub(super) struct Clip(pub(super) [f32; 2]);

impl Clip {
    pub(super) fn levels(self, units: Quantization) -> Levels {
        Levels::between(units, self.0)
    }

    /// Of floats, or of integers that stand for themselves.
    pub(super) fn apply(self, x: Wire<'_>) -> Wire<'_> {
        match self.0 {
            [f32::NEG_INFINITY, _] => x,
            [0.0, f32::INFINITY] => x.relu(),
            [min, max] => x.clip(f64::from(min), f64::from(max)),
        }
    }
}

pub(super) fn sizes(x: Wire<'_>) -> Vec<usize> {
    x.sizes().unwrap_or_default()
}

pub(super) fn reshaped<'a>(x: Wire<'a>, sizes: &[usize]) -> Wire<'a> {
    x.reshape(&sizes.iter().copied().map(Int::from).collect::<Vec<_>>())
}

/// An axis that counts from the end if it is negative.
pub(super) fn axis(axis: impl Into<i64>, rank: usize) -> Result<usize> {
    let axis = axis.into();
    let found = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok();
    found
        .filter(|&found| found < rank)
        .ok_or_else(|| invalid(format_args!("there is no axis {axis} among {rank}")))
}

impl<'t, 'a> Operator<'t, 'a> {
    pub(super) fn new(
        name: &'static str,
        table: Table<'a>,
        tensors: &'t Tensors<'a>,
    ) -> Result<Self> {
        let (inputs, outputs) =
            (table.numbers(field::operator::INPUTS)?, table.numbers(field::operator::OUTPUTS)?);
        tensors.spend(256 * (inputs.len() + outputs.len()))?;
        if inputs.is_empty() || outputs.is_empty() {
            return Err(damaged("it has no operand or no result"));
        }
        let options = table.table(field::operator::OPTIONS)?;
        Ok(Self { name, options, builder: tensors.builder, tensors, inputs, outputs })
    }

    pub(super) fn define(&self, results: &[Wire<'a>]) -> Result<()> {
        if results.len() != self.outputs.len() {
            return Err(damaged(format_args!(
                "it gives {} results, not {}",
                results.len(),
                self.outputs.len()
            )));
        }
        self.outputs
            .iter()
            .zip(results)
            .try_for_each(|(&index, &wire)| self.tensors.define(index, wire))
    }

    pub(super) fn has(&self, operand: usize) -> bool {
        self.inputs.get(operand).is_some_and(|&index| index >= 0)
    }

    pub(super) fn tensor(&self, operand: usize) -> Result<i32> {
        let index = self.inputs.get(operand).copied();
        index.ok_or_else(|| damaged(format_args!("it lacks operand {operand}")))
    }

    pub(super) fn input(&self, operand: usize) -> Result<Wire<'a>> {
        self.tensors.wire(self.tensor(operand)?)
    }

    pub(super) fn all_inputs(&self) -> Result<Vec<Wire<'a>>> {
        self.inputs.iter().map(|&index| self.tensors.wire(index)).collect()
    }

    /// An operand that is computed with, and whether it is quantised.
    pub(super) fn number(&self, operand: usize) -> Result<(Wire<'a>, bool)> {
        let x = self.input(operand)?;
        match x.dtype() {
            DType::U8 => Err(unsupported("it computes in uint8; convert the model to int8")),
            dtype => Ok((x, dtype == DType::I8)),
        }
    }

    pub(super) fn units(&self, operand: usize) -> Result<Quantization> {
        self.tensors.units(self.tensor(operand)?)
    }

    pub(super) fn output_units(&self) -> Result<Quantization> {
        self.tensors.units(self.outputs[0])
    }

    pub(super) fn output_dtype(&self) -> Result<DType> {
        self.tensors.dtype(self.outputs[0])
    }

    pub(super) fn constant(&self, operand: usize) -> Result<Value> {
        let x = self.input(operand)?;
        self.tensors.spend(x.count().unwrap_or(0))?;
        x.value().ok_or_else(|| {
            unsupported(format_args!("its operand {operand} must not depend on the model's input"))
        })
    }

    /// A constant list of sizes, axes or places.
    pub(super) fn integers(&self, operand: usize) -> Result<Vec<i64>> {
        let value = self.constant(operand)?;
        let integers = elements::<i64>(&value)?;
        match value.dtype().is_integer() && integers.len() <= 4096 {
            // No size is past 32 bits, and bounds that are mean the end of an axis.
            true => Ok(integers
                .into_iter()
                .map(|x| x.clamp(i32::MIN.into(), i32::MAX.into()))
                .collect()),
            false => {
                Err(invalid(format_args!("its operand {operand} is no short list of integers")))
            }
        }
    }

    /// Likewise, none of which is negative.
    pub(super) fn counts(&self, operand: usize) -> Result<Vec<usize>> {
        let integers = self.integers(operand)?;
        let counts = integers.iter().map(|&count| count.try_into().ok()).collect::<Option<_>>();
        counts.ok_or_else(|| invalid(format_args!("the sizes {integers:?} must not be negative")))
    }

    /// An operand that names one axis.
    pub(super) fn axis(&self, operand: usize, rank: usize) -> Result<usize> {
        match self.integers(operand)?[..] {
            [only] => axis(only, rank),
            _ => Err(invalid(format_args!("its operand {operand} must be one axis"))),
        }
    }

    /// The fused activation in this field of the options.
    pub(super) fn clip(&self, field: u16) -> Result<Clip> {
        Ok(Clip(match self.options.number(field, 0u8)? {
            0 => [f32::NEG_INFINITY, f32::INFINITY],
            1 => [0.0, f32::INFINITY],
            2 => [-1.0, 1.0],
            3 => [0.0, 6.0],
            _ => return Err(unsupported("only a kind of ReLU can be fused with it")),
        }))
    }

    /// The scalar of the type of `operand` that stands for 0.
    pub(super) fn zero(&self, operand: usize) -> Result<Wire<'a>> {
        let (x, is_quantized) = self.number(operand)?;
        let zero = if is_quantized { self.units(operand)?.zero_point } else { 0 };
        Ok(self.builder.number(zero.into(), x.dtype()))
    }

    pub(super) fn quantized(&self, op: Quantized, x: &[Wire<'a>]) -> Result<Wire<'a>> {
        self.builder.check()?;
        let all: Vec<_> = x.iter().map(|&x| sizes(x)).collect();
        let sizes = op.result(&all.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let dtype = if let Quantized::Lookup = op { x[1].dtype() } else { DType::I8 };
        let call = match dtype {
            DType::F32 => Compute::<f32>::call(op),
            DType::I32 => Compute::<i32>::call(op),
            DType::U8 => Compute::<u8>::call(op),
            _ => Compute::<i8>::call(op),
        };
        Ok(self.builder.push(call, x, dtype, &sizes))
    }

    /// `function` of each element of `x`, which holds bytes. A `u8` is given to it less 128.
    pub(super) fn lookup<T: crate::kernels::element::Element>(
        &self,
        x: Wire<'a>,
        function: impl Fn(i8) -> T,
    ) -> Result<Wire<'a>> {
        let flip = if x.dtype() == DType::U8 { 0x80 } else { 0 };
        let table =
            Value::vector((0..=u8::MAX).map(|byte| function((byte ^ flip) as i8)).collect());
        self.quantized(Quantized::Lookup, &[x, self.builder.constant(table)])
    }

    /// `x`, which is already in the result's units, within the range of `clip`.
    pub(super) fn clipped(&self, x: Wire<'a>, clip: Clip) -> Result<Wire<'a>> {
        if x.dtype() != DType::I8 {
            return Ok(clip.apply(x));
        }
        match clip.levels(self.output_units()?) {
            Levels { min: i8::MIN, max: i8::MAX, .. } => Ok(x),
            Levels { min, max, .. } => self.lookup(x, |q| q.max(min).min(max)),
        }
    }
}
