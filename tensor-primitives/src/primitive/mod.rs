//! The primitives, one a file: how the result's sizes follow from the operands', how it is evaluated,
//! its derivative and its test.
//!
//! The set is closed under derivatives. Every other operation is composed of these.

#[cfg(feature = "alloc")]
use alloc::{format, string::String, vec::Vec};

use crate::Operand;
#[cfg(feature = "alloc")]
use crate::backward::{Step, Term, Wide};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::element::Element;
use crate::kernels::{AxisVec, Isa, Output, Strided};
use crate::sizes::Sizes;
#[cfg(feature = "alloc")]
use crate::{Call, Evaluator, Value, call::evaluate, sizes::Size};

/// An operation, with the arguments that are not tensors. Axes are resolved to indices.
pub trait Primitive: Listed {
    /// The name of the method that users know it by.
    fn name(&self) -> &'static str;

    /// The arguments as a graph prints them.
    #[cfg(feature = "alloc")]
    fn arguments(&self) -> String {
        String::new()
    }

    /// Hands `g`, the gradient of the step's result, on to its operands.
    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, _g: Term) -> Result<()> {
        Err(step.no_gradient())
    }

    /// The evaluation inside a derivative that computes in `W`, for a primitive that one uses.
    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        crate::call::refuse
    }
}

/// A primitive that computes new elements from operands of these `Types`.
pub trait Compute<Types>: Primitive {
    type Out: Element;

    /// The result's sizes, or what is wrong with the operands.
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes>;

    /// Writes the result in row-major order. It fills `out` even if it fails.
    fn fill(
        &self,
        out: &mut Output<'_, Self::Out>,
        x: &[Operand<'_>],
        sizes: &[usize],
    ) -> Result<()>;

    /// The result in an operand's buffer, if there is one to spare.
    #[cfg(feature = "alloc")]
    fn reuse(&self, _x: &mut [Value], _sizes: &[usize]) -> Option<Value> {
        None
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn call(self) -> Call {
        Call { op: self.into(), evaluator: evaluate::<Types, Self> }
    }
}

/// A primitive whose result is its first operand's elements under another layout.
#[cfg(feature = "alloc")]
pub trait Rearrange: Primitive {
    fn rearrange(&self, x: &[Value]) -> Result<Value>;

    #[inline]
    fn call(self) -> Call {
        Call { op: self.into(), evaluator: rearrange::<Self> }
    }
}

#[cfg(feature = "alloc")]
fn rearrange<P: Rearrange>(op: &Op, x: &mut [Value]) -> Result<Value> {
    P::of(op).rearrange(x)
}

/// A member of the list below.
#[cfg(feature = "alloc")]
pub trait Listed: Clone + Into<Op> {
    /// Panics if `op` is another primitive.
    fn of(op: &Op) -> &Self;
}

#[cfg(not(feature = "alloc"))]
pub trait Listed: Sized {}
#[cfg(not(feature = "alloc"))]
impl<P> Listed for P {}

#[cfg(feature = "alloc")]
pub(crate) struct FitsWord<const FITS: bool>;

#[cfg(feature = "alloc")]
pub(crate) trait Packing {
    type Of<P>;
}

#[cfg(feature = "alloc")]
impl Packing for FitsWord<true> {
    type Of<P> = P;
}

#[cfg(feature = "alloc")]
impl Packing for FitsWord<false> {
    type Of<P> = alloc::boxed::Box<P>;
}

macro_rules! list {
    ($($(#[$only:meta])? $file:ident $name:ident,)*) => {
        $(
            $(#[$only])? pub mod $file;
            $(#[$only])? pub use $file::$name;

            #[cfg(feature = "alloc")]
            impl From<$name> for Op {
                #[inline]
                fn from(primitive: $name) -> Self {
                    Self::$name(primitive)
                }
            }

            #[cfg(feature = "alloc")]
            impl Listed for $name {
                #[inline]
                fn of(op: &Op) -> &Self {
                    let Op::$name(primitive) = op else { unreachable!() };
                    primitive
                }
            }
        )*

        /// Any primitive.
        #[cfg(feature = "alloc")]
        #[derive(Clone)]
        pub enum Op { $($name($name)),* }

        #[cfg(feature = "alloc")]
        impl Op {
            pub fn name(&self) -> &'static str {
                match self { $(Self::$name(primitive) => primitive.name()),* }
            }

            #[inline]
            pub fn arguments(&self) -> String {
                match self { $(Self::$name(primitive) => primitive.arguments()),* }
            }

            pub(crate) fn packed(&self) -> PackedOp {
                match self { $(Self::$name(primitive) => PackedOp::$name(primitive.clone().into())),* }
            }

            pub(crate) fn evaluator<W: Wide>(&self) -> Evaluator {
                match self { $(Self::$name(primitive) => primitive.evaluator::<W>()),* }
            }
        }

        /// An [`Op`] in two words, as a trail keeps it: arguments of more than one are boxed.
        #[cfg(feature = "alloc")]
        pub(crate) enum PackedOp { $($name(<FitsWord<{ size_of::<$name>() <= size_of::<usize>() }> as Packing>::Of<$name>)),* }

        #[cfg(feature = "alloc")]
        impl PackedOp {
            pub(crate) fn unpacked(&self) -> Op {
                match self { $(Self::$name(primitive) => Op::$name($name::clone(primitive))),* }
            }

            pub(crate) fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
                match self { $(Self::$name(primitive) => primitive.derivative(step, g)),* }
            }
        }
    };
}

// Without an allocator nothing is recorded, and a typed tensor works out its own views.
list! {
    #[cfg(feature = "alloc")] adjoint Adjoint,
    arg_extreme ArgExtreme,
    #[cfg(feature = "alloc")] arg_where ArgWhere,
    #[cfg(feature = "alloc")] assign Assign,
    #[cfg(feature = "alloc")] attention Attention,
    binary Binary,
    #[cfg(feature = "alloc")] boolean_mask BooleanMask,
    #[cfg(feature = "alloc")] broadcast Broadcast,
    #[cfg(feature = "alloc")] cast Cast,
    #[cfg(feature = "alloc")] cholesky Cholesky,
    convolve Convolve,
    #[cfg(feature = "alloc")] cross Cross,
    cross_entropy CrossEntropy,
    cumprod Cumprod,
    cumsum Cumsum,
    #[cfg(feature = "alloc")] custom Custom,
    #[cfg(feature = "alloc")] determinant Determinant,
    #[cfg(feature = "alloc")] eigenvalues Eigenvalues,
    #[cfg(feature = "alloc")] eigh Eigh,
    #[cfg(feature = "alloc")] exponential Exponential,
    fourier Fourier,
    #[cfg(feature = "alloc")] fused Fused,
    gather Gather,
    #[cfg(feature = "alloc")] identity Identity,
    join Join,
    matmul MatMul,
    #[cfg(feature = "alloc")] nested Nested,
    #[cfg(feature = "alloc")] nth Nth,
    #[cfg(feature = "alloc")] normalize Normalize,
    one_hot OneHot,
    #[cfg(feature = "alloc")] ones Ones,
    #[cfg(feature = "alloc")] opaque Opaque,
    pad Pad,
    parts Parts,
    #[cfg(feature = "alloc")] permute Permute,
    pick Pick,
    pool Pool,
    #[cfg(feature = "alloc")] pseudo_inverse PseudoInverse,
    put Put,
    #[cfg(feature = "alloc")] qr Qr,
    quantile Quantile,
    #[cfg(feature = "alloc")] quantized Quantized,
    #[cfg(feature = "alloc")] rank Rank,
    #[cfg(feature = "alloc")] recurrence Recurrence,
    reduce Reduce,
    #[cfg(feature = "alloc")] reshape Reshape,
    resize Resize,
    #[cfg(feature = "alloc")] scatter_add ScatterAdd,
    #[cfg(feature = "alloc")] segments Segments,
    search Search,
    select Select,
    #[cfg(feature = "alloc")] size_of SizeOf,
    #[cfg(feature = "alloc")] slice Slice,
    #[cfg(feature = "alloc")] slope Slope,
    softmax Softmax,
    #[cfg(feature = "alloc")] solve Solve,
    sort Sort,
    #[cfg(feature = "alloc")] sparse_matmul SparseMatMul,
    #[cfg(feature = "alloc")] sum_like SumLike,
    #[cfg(feature = "alloc")] svd Svd,
    tile Tile,
    top_k TopK,
    unary Unary,
}

/// One flag for each of `rank` axes, which is set for `axis` alone.
#[cfg(feature = "alloc")]
fn only(axis: usize, rank: usize) -> AxisVec<bool> {
    (0..rank).map(|other| other == axis).collect()
}

/// The axes whose flag is set.
#[cfg(feature = "alloc")]
#[inline]
pub fn flagged(axes: &[bool]) -> Vec<usize> {
    (0..axes.len()).filter(|&axis| axes[axis]).collect()
}

#[cfg(feature = "alloc")]
fn listed<X: core::fmt::Display>(entries: &[X]) -> String {
    let entries: Vec<_> = entries.iter().map(|entry| format!("{entry}")).collect();
    format!("[{}]", entries.join(", "))
}
