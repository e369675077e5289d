//! The tensors of a file: their types and units, and the wire that each has become.

use std::cell::{Cell, RefCell};

use super::schema::{self, field};
use super::table::{Stored, Table, damaged, numbers};
use super::unsupported;
use crate::build::{Builder, Wire};
use crate::kernels::element::{DType, Element};
use crate::kernels::int8::Quantization;
use crate::kernels::{AnyBuffer, Buffer};
use crate::limits;
use crate::primitives::Value;
use crate::primitives::error::Result;

pub(super) struct Tensors<'a> {
    pub(super) builder: &'a Builder,
    tables: Vec<Table<'a>>,
    buffers: Vec<Table<'a>>,
    wires: RefCell<Vec<Option<Wire<'a>>>>,
    /// The bytes that may still be read or made. Tables can share their data, and so name far more
    /// than the file holds.
    budget: Cell<usize>,
}

/// The quantisation of a tensor, with one entry for all of it or one for each place along `axis`.
pub(super) struct Scales {
    pub(super) scales: Vec<f32>,
    pub(super) zero_points: Vec<i64>,
    pub(super) axis: i32,
}

pub(super) fn shaped<T: Element>(values: Vec<T>, sizes: &[usize]) -> Value {
    Value::new(AnyBuffer::new(Buffer::from(values)), sizes)
}

impl<'a> Tensors<'a> {
    pub(super) fn new(
        builder: &'a Builder,
        model: Table<'a>,
        graph: Table<'a>,
        file_len: usize,
    ) -> Result<Self> {
        let (tables, buffers) =
            (graph.tables(field::subgraph::TENSORS)?, model.tables(field::model::BUFFERS)?);
        let (wires, budget) = (
            vec![None; tables.len()].into(),
            file_len.saturating_mul(32).saturating_add(1 << 24).into(),
        );
        Ok(Self { builder, tables, buffers, wires, budget })
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(bytes);
        let message =
            "the model's constants would take over 32 times the size of its file, and 16 MiB";
        self.budget.set(left.ok_or_else(|| limits::exceeded(message))?);
        Ok(())
    }

    fn table(&self, index: i32) -> Result<Table<'a>> {
        let table = usize::try_from(index).ok().and_then(|index| self.tables.get(index));
        table.copied().ok_or_else(|| damaged(format_args!("it has no tensor {index}")))
    }

    pub(super) fn name(&self, index: i32) -> Result<String> {
        self.table(index)?.text(field::tensor::NAME)
    }

    pub(super) fn dtype(&self, index: i32) -> Result<DType> {
        match schema::element(self.table(index)?.number(field::tensor::TYPE, 0)?) {
            Ok(dtype) => Ok(dtype),
            Err(kind) => Err(unsupported(format_args!(
                "`{}` has {kind} elements, and a model must be in int8 or float32",
                self.name(index)?
            ))),
        }
    }

    fn sizes(&self, index: i32) -> Result<Vec<usize>> {
        let shape = self.table(index)?.numbers::<i32>(field::tensor::SHAPE)?;
        let sizes =
            shape.iter().map(|&size| usize::try_from(size).ok()).collect::<Option<Vec<_>>>();
        let span =
            shape.iter().fold(1, |span: usize, &size| span.saturating_mul(size.max(1) as usize));
        match sizes {
            Some(sizes) if sizes.len() <= limits::RANK && span <= limits::ELEMENTS => Ok(sizes),
            _ => Err(damaged(format_args!(
                "tensor {index} has the shape {:?}",
                &shape[..shape.len().min(20)]
            ))),
        }
    }

    pub(super) fn scales(&self, index: i32) -> Result<Scales> {
        let table = self.table(index)?.table(field::tensor::QUANTIZATION)?;
        let scales: Vec<f32> = table.numbers(field::quantization::SCALES)?;
        let zero_points = table.numbers(field::quantization::ZERO_POINTS)?;
        self.spend(4 * scales.len() + 8 * zero_points.len())?;
        if scales.is_empty() {
            let name = self.name(index)?;
            return Err(unsupported(format_args!("`{name}` holds integers with no scale")));
        } else if let Some(scale) = scales.iter().find(|scale| !scale.is_finite() || **scale < 0.0)
        {
            return Err(damaged(format_args!("`{}` has the scale {scale}", self.name(index)?)));
        }
        Ok(Scales { scales, zero_points, axis: table.number(field::quantization::AXIS, 0)? })
    }

    /// The units of a tensor of bytes. Those of `u8`s are for each less 128, which is an `i8`.
    pub(super) fn byte_units(&self, index: i32) -> Result<Quantization> {
        let Scales { scales, zero_points, .. } = self.scales(index)?;
        let shift = if self.dtype(index)? == DType::U8 { 128 } else { 0 };
        let zero_point = zero_points.first().map_or(0, |&zero| zero).saturating_sub(shift);
        match (&scales[..], i8::try_from(zero_point)) {
            (&[scale], Ok(zero_point)) if scale > 0.0 => Ok(Quantization { scale, zero_point }),
            _ => Err(damaged(format_args!(
                "`{}` needs one positive scale, and a zero point in its range",
                self.name(index)?
            ))),
        }
    }

    pub(super) fn units(&self, index: i32) -> Result<Quantization> {
        match self.dtype(index)? {
            DType::I8 => self.byte_units(index),
            dtype => Err(unsupported(format_args!(
                "`{}` is {dtype}, where int8 is needed",
                self.name(index)?
            ))),
        }
    }

    pub(super) fn input(&self, name: &str, index: i32) -> Result<()> {
        self.define(index, self.builder.input(name, self.dtype(index)?, &self.sizes(index)?))
    }

    pub(super) fn define(&self, index: i32, wire: Wire<'a>) -> Result<()> {
        let (dtype, found) = (self.dtype(index)?, wire.dtype());
        if dtype != found {
            let name = self.name(index)?;
            return Err(unsupported(format_args!("it gives {found}, and `{name}` is {dtype}")));
        }
        match self.wires.borrow_mut()[index as usize].replace(wire) {
            None => Ok(()),
            Some(_) => Err(damaged(format_args!("tensor {index} is written twice"))),
        }
    }

    /// A constant is decoded when it is first used.
    pub(super) fn wire(&self, index: i32) -> Result<Wire<'a>> {
        let table = self.table(index)?;
        if let Some(wire) = self.wires.borrow()[index as usize] {
            return Ok(wire);
        }
        let (name, dtype, sizes) = (self.name(index)?, self.dtype(index)?, self.sizes(index)?);
        if table.table(field::tensor::SPARSITY)?.exists() {
            return Err(unsupported(format_args!("`{name}` is sparse")));
        }
        let buffer = self.buffers.get(table.number(field::tensor::BUFFER, 0u32)? as usize);
        let buffer = buffer.ok_or_else(|| damaged(format_args!("`{name}` has no buffer")))?;
        let bytes = match buffer.number(field::buffer::OFFSET, 0u64)? {
            0 | 1 => buffer.bytes(field::buffer::DATA)?,
            at => buffer.span(at as usize, buffer.number(field::buffer::SIZE, 0u64)? as usize)?,
        };
        self.spend(bytes.len())?;
        let value = match dtype {
            DType::F32 => decoded::<f32>(bytes, &sizes),
            DType::F16 => decoded::<half::f16>(bytes, &sizes),
            DType::I32 => decoded::<i32>(bytes, &sizes),
            DType::I64 => decoded::<i64>(bytes, &sizes),
            DType::U8 => decoded::<u8>(bytes, &sizes),
            DType::Bool => decoded::<u8>(bytes, &sizes)
                .and_then(|bytes| crate::evaluate::converted(&bytes, dtype).ok()),
            _ => decoded::<i8>(bytes, &sizes),
        };
        let value = value.ok_or_else(|| match bytes.len() {
            0 => damaged(format_args!("`{name}` is read before anything writes it")),
            len => damaged(format_args!("`{name}` is {dtype}{sizes:?}, and has {len} bytes")),
        })?;
        let wire = self.builder.weight(&name, value);
        self.wires.borrow_mut()[index as usize] = Some(wire);
        Ok(wire)
    }
}

fn decoded<T: Element + Stored>(bytes: &[u8], sizes: &[usize]) -> Option<Value> {
    let len = sizes.iter().product::<usize>().checked_mul(size_of::<T>())?;
    (len == bytes.len()).then(|| shaped(numbers::<T>(bytes), sizes))
}
