//! Tensors of any element type, read from the corpus or given by an operation.

use std::any::Any;
use std::sync::Arc;

use serde_json::{Value as Json, from_value};
use tensor_core::prelude::*;
use tensor_core::{ByteString, Complex, DType};

use super::dispatch::dispatch;
use super::ops::Refusal;
use super::rules::Rule;

pub type Dynamic<T> = Tensor<T, AnyShape>;

/// An element of any type, exactly.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Complex(f64, f64),
    Bytes(ByteString),
}

/// An element type that the corpus uses.
pub trait Recorded: Element {
    fn read(json: &Json) -> Result<Self, String>;
    fn cell(&self) -> Cell;
}

fn float(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json.as_str()?.parse().ok())
}

fn bytes(json: &Json) -> Option<ByteString> {
    json.as_str()
        .map(Into::into)
        .or_else(|| from_value::<Vec<u8>>(json.clone()).ok().map(Into::into))
}

macro_rules! recorded {
    ($($($t:ty),* => |$json:ident| $read:expr, |$x:ident| $cell:expr;)*) => {$($(
        impl Recorded for $t {
            fn read($json: &Json) -> Result<Self, String> {
                $read.ok_or_else(|| format!("{} is not a {}", $json, Self::DTYPE))
            }

            fn cell(&self) -> Cell {
                let $x = self.clone();
                $cell
            }
        }
    )*)*};
}

recorded! {
    bool => |json| json.as_bool(), |x| Cell::Bool(x);
    i8, i32, u8 => |json| json.as_i64().and_then(|x| x.try_into().ok()), |x| Cell::Integer(x.into());
    i64 => |json| json.as_i64(), |x| Cell::Integer(x);
    f16, bf16 => |json| float(json).map(Self::from_f64), |x| Cell::Float(x.into());
    f32 => |json| float(json).map(|x| x as f32), |x| Cell::Float(x.into());
    f64 => |json| float(json), |x| Cell::Float(x);
    Complex<f32> => |json| float(&json[0]).zip(float(&json[1])).map(|(re, im)| Self::new(re as f32, im as f32)),
        |x| Cell::Complex(x.re.into(), x.im.into());
    Complex<f64> => |json| float(&json[0]).zip(float(&json[1])).map(|(re, im)| Self::new(re, im)),
        |x| Cell::Complex(x.re, x.im);
    ByteString => |json| bytes(json), |x| Cell::Bytes(x);
}

pub fn dtype_named(name: &str) -> Result<DType, String> {
    use DType::{BF16, Bool, Complex64, Complex128, F16, F32, F64, I8, I32, I64, U8};
    [Bool, I8, I32, I64, U8, F16, BF16, F32, F64, Complex64, Complex128, DType::String]
        .into_iter()
        .find(|dtype| dtype.name() == name)
        .ok_or(format!("the runner does not know the dtype `{name}`"))
}

trait Erased: Any + Send + Sync {
    fn sizes(&self) -> &[usize];
    fn cells(&self) -> Vec<Cell>;
}

impl<T: Recorded> Erased for Dynamic<T> {
    fn sizes(&self) -> &[usize] {
        self.shape()
    }

    fn cells(&self) -> Vec<Cell> {
        self.to_vec().iter().map(T::cell).collect()
    }
}

/// A dense tensor of any element type. A tracked tensor stays tracked.
#[derive(Clone)]
pub struct Dense {
    pub dtype: DType,
    tensor: Arc<dyn Erased>,
}

impl Dense {
    pub fn read(json: &Json) -> Result<Self, String> {
        fn typed<T: Recorded>(json: &Json) -> Result<Dense, Refusal> {
            let data = json["data"].as_array().ok_or("a tensor has no `data`")?;
            let sizes: Vec<usize> = field(json, "shape")?;
            Ok(Tensor::from_vec(data.iter().map(T::read).collect::<Result<_, _>>()?, sizes)?.into())
        }
        let dtype = dtype_named(json["dtype"].as_str().ok_or("a tensor has no `dtype`")?)?;
        dispatch!(Element, dtype, typed(json)).map_err(|refusal| refusal.to_string())
    }

    /// The tensor, if its elements are `T`.
    pub fn typed<T: Element>(&self) -> Option<Dynamic<T>> {
        (&*self.tensor as &dyn Any).downcast_ref().cloned()
    }

    pub fn shape(&self) -> &[usize] {
        self.tensor.sizes()
    }

    pub fn cells(&self) -> Vec<Cell> {
        self.tensor.cells()
    }
}

impl<T: Recorded, S: Shape, K: Storage> From<TensorBase<T, S, K>> for Dense {
    fn from(tensor: TensorBase<T, S, K>) -> Self {
        Self { dtype: T::DTYPE, tensor: Arc::new(tensor.to_tensor().into_shape::<AnyShape>()) }
    }
}

fn field<A: serde::de::DeserializeOwned>(json: &Json, key: &str) -> Result<A, String> {
    from_value(json[key].clone()).map_err(|why| format!("`{key}`: {why}"))
}

/// An input or a result. Ragged and sparse ones are their parts, which may not be valid.
#[derive(Clone)]
pub enum Value {
    Dense(Dense),
    Ragged { splits: Vec<Vec<i64>>, values: Dense },
    Sparse { indices: Vec<Vec<i64>>, values: Dense, sizes: Vec<usize> },
    Text(String),
}

impl Value {
    pub fn read(json: &Json) -> Result<Self, String> {
        Ok(if let Some(values) = json.get("flat_values") {
            Self::Ragged { splits: field(json, "nested_row_splits")?, values: Dense::read(values)? }
        } else if let Some(values) = json.get("values") {
            let (indices, sizes) = (field(json, "indices")?, field(json, "dense_shape")?);
            Self::Sparse { indices, values: Dense::read(values)?, sizes }
        } else {
            Self::Dense(Dense::read(json)?)
        })
    }

    pub fn dtype(&self) -> DType {
        match self {
            Self::Dense(values) | Self::Ragged { values, .. } | Self::Sparse { values, .. } => {
                values.dtype
            }
            Self::Text(_) => DType::String,
        }
    }

    pub fn ragged<T: Element>(&self) -> Result<Ragged<T, AnyShape>, Refusal> {
        let Self::Ragged { splits, values } = self else {
            return Err("an input is not a ragged tensor".into());
        };
        let values = values.typed::<T>().ok_or(Refusal::RuledOut(Rule::MixedOperands))?;
        let (last, outer) = splits.split_last().ok_or("a ragged tensor has no splits")?;
        let inner = Ragged::from_row_splits(values, last)?;
        Ok(outer.iter().try_rfold(inner, |inner, splits| Ragged::from_row_splits(inner, splits))?)
    }

    pub fn sparse<T: Element>(&self) -> Result<Sparse<T, AnyShape>, Refusal> {
        let Self::Sparse { indices, values, sizes } = self else {
            return Err("an input is not a sparse tensor".into());
        };
        let values = values.typed::<T>().ok_or(Refusal::RuledOut(Rule::MixedOperands))?;
        Ok(Sparse::new(
            Tensor::from_vec(indices.concat(), [indices.len(), sizes.len()])?,
            values,
            sizes,
        )?)
    }
}

impl<T: Recorded, S: Shape, K: Storage> From<TensorBase<T, S, K>> for Value {
    fn from(tensor: TensorBase<T, S, K>) -> Self {
        Self::Dense(tensor.into())
    }
}

impl<T: Recorded> From<Ragged<T, AnyShape>> for Value {
    fn from(ragged: Ragged<T, AnyShape>) -> Self {
        let values = ragged.flat_values().into();
        match ragged.ragged_rank() {
            0 => Self::Dense(values),
            _ => Self::Ragged {
                splits: ragged.nested_row_splits().iter().map(Tensor::to_vec).collect(),
                values,
            },
        }
    }
}

impl<T: Recorded> From<Sparse<T, AnyShape>> for Value {
    fn from(sparse: Sparse<T, AnyShape>) -> Self {
        let (flat, rank) = (sparse.indices().to_vec(), sparse.rank());
        Self::Sparse {
            indices: (0..sparse.entry_count()).map(|at| flat[at * rank..][..rank].into()).collect(),
            values: sparse.values().into(),
            sizes: sparse.shape().into(),
        }
    }
}
