//! The operations on int8 tensors whose integers stand for real numbers. None has a derivative.

use super::convolve::Convolve;
use super::pool::{Pool, Pooled};
use super::*;
use crate::kernels::bare::{self, Geometry, Integers};
use crate::kernels::int8::{self, Levels, Multiplier, Pairing, Pairwise, Quantization, Scale, Total};
use crate::kernels::positions::Positions;
use crate::kernels::row_major;
use crate::sliding::four;
use alloc::borrow::Cow;

#[derive(Clone)]
pub enum Quantized {
    /// The operands are the input, the weights, the `i32` biases, and the `f64` factors from a sum to
    /// the output's units. The last two have one for each output, or one for all.
    ///
    /// Without a `convolution` it is a dense layer over the last axis, with weights of `[inputs,
    /// outputs]`. That rounds its product by the factor once, and a convolution twice.
    Layer { convolution: Option<Convolve>, input_zero: i8, output: Levels },
    /// Its two operands broadcast.
    Pairwise(Pairwise),
    /// The maximum or the mean, in the operand's own units.
    Pool(Pool),
    /// A sum or a mean over the flagged axes, which stay with size 1.
    Total { axes: AxisVec<bool>, total: Total },
    /// Along the last axis.
    Softmax(int8::Softmax),
    /// The second operand has 256 entries of any type, and each byte of the first picks one.
    Lookup,
    /// Of `f32`s.
    Quantize(Quantization),
}

impl Primitive for Quantized {
    #[inline]
    fn name(&self) -> &'static str {
        match self {
            Self::Layer { convolution: None, .. } => "quantized_dense",
            Self::Layer { convolution: Some(Convolve { depthwise: false, .. }), .. } => "quantized_conv2d",
            Self::Layer { .. } => "quantized_depthwise_conv2d",
            Self::Pairwise(Pairwise { pairing, .. }) => match pairing {
                Pairing::Add => "quantized_add",
                Pairing::Sub => "quantized_sub",
                Pairing::Mul => "quantized_mul",
                Pairing::SquaredDifference => "quantized_squared_difference",
                Pairing::Prelu => "quantized_prelu",
            },
            Self::Pool(Pool { finds: Pooled::Max, .. }) => "max_pool2d",
            Self::Pool(_) => "quantized_avg_pool2d",
            Self::Total { .. } => "quantized_sum",
            Self::Softmax(_) => "quantized_softmax",
            Self::Lookup => "lookup",
            Self::Quantize(_) => "quantize",
        }
    }

    #[inline]
    fn arguments(&self) -> String {
        match self {
            Self::Layer { convolution: Some(convolution), .. } => convolution.arguments(),
            Self::Pool(pool) => pool.arguments(),
            Self::Total { axes, .. } => format!("axes={}", listed(&flagged(axes))),
            Self::Quantize(units) => format!("scale={}, zero_point={}", units.scale, units.zero_point),
            _ => String::new(),
        }
    }
}

impl Quantized {
    /// The result's sizes, for operands of the sizes `x`.
    #[inline]
    pub fn result(&self, x: &[&[usize]]) -> Result<Sizes> {
        let refuse = || {
            let shapes: Vec<_> = x.iter().map(|sizes| listed(sizes)).collect();
            let message = format!("{}: cannot take shapes {}", self.name(), shapes.join(", "));
            Err(Error::message(ErrorKind::Shape, message))
        };
        Ok(match (self, x) {
            (Self::Layer { convolution, .. }, &[input, weights, biases, scales]) => {
                let sizes: Sizes = match (convolution, input, weights) {
                    (Some(convolution), ..) => convolution.window(input, weights)?.1[..].into(),
                    (None, [rows @ .., last], [inputs, outputs]) if last == inputs => {
                        crate::sizes::joined(&[rows, &[*outputs]])
                    }
                    _ => return refuse(),
                };
                let outputs = &sizes[sizes.len() - 1..];
                if [biases, scales].iter().any(|&own| own != outputs && own != [1]) {
                    return refuse();
                }
                sizes
            }
            (Self::Pairwise(_), &[a, b]) => {
                let mut sizes = Sizes::filled(0, a.len().max(b.len()));
                crate::sizes::broadcast_sizes(self.name(), (a, None), (b, None), &mut sizes)?;
                sizes
            }
            (Self::Pool(pool), &[images]) => {
                let [rows, columns] = pool.window(images)?.output;
                [images[0], rows, columns, images[3]][..].into()
            }
            (Self::Total { axes, .. }, &[sizes]) if axes.len() == sizes.len() => {
                sizes.iter().zip(&**axes).map(|(&size, &goes)| if goes { 1 } else { size }).collect()
            }
            (Self::Softmax(_), &[sizes @ [_, ..]])
            | (Self::Lookup, &[sizes, [256]])
            | (Self::Quantize(_), &[sizes]) => sizes.into(),
            _ => return refuse(),
        })
    }
}

/// That of a convolution of operands that fit, or without one that of a product by a matrix.
#[inline]
pub fn geometry(convolution: Option<&Convolve>, x: &[usize], weights: &[usize]) -> Result<Geometry> {
    let Some(convolution) = convolution else {
        return Ok(Geometry::product(x[..x.len() - 1].iter().product(), weights[0], weights[1]));
    };
    let (window, [.., outputs]) = convolution.window(x, weights)?;
    let groups = if convolution.depthwise { x[3] } else { x[3].checked_div(weights[2]).unwrap_or(1) };
    Ok(Geometry::new(four(x), outputs, groups, window))
}

/// That of a pool.
#[inline]
pub fn pool_geometry(pool: &Pool, x: &[usize]) -> Result<Geometry> {
    pool.window(x).map(|window| Geometry::new(four(x), x[3], x[3], window))
}

/// The elements in row-major order.
fn row_by_row<'a, T: Element>(x: &Operand<'a>) -> Cow<'a, [T]> {
    let x = x.strided::<T>();
    let copy = || Output::into_vec(x.len(), |out| crate::kernels::copy::copy(Isa::best(), out, x));
    x.as_slice().map_or_else(|| copy().into(), Cow::Borrowed)
}

fn layer<S: Scale>(geometry: &Geometry, terms: &Integers<'_, S>, out: &mut Output<'_, i8>, [x, weights]: [&[i8]; 2]) {
    let (isa, Geometry { depth, outputs, window, .. }) = (Isa::best(), *geometry);
    let sums = || match (window.kernel, window.strides, window.pad_before, depth == geometry.input[3]) {
        ([1, 1], [1, 1], [0, 0], true) if x.len() == geometry.pixels() * depth => {
            let a = Strided { data: x, offset: 0, sizes: &[geometry.pixels(), depth], strides: &[depth as isize, 1] };
            let b = Strided { data: weights, offset: 0, sizes: &[depth, outputs], strides: &[outputs as isize, 1] };
            let mut sums = alloc::vec![0; geometry.pixels() * outputs];
            int8::add_product(isa, &mut sums, (a, terms.input_zero), b).map(|()| sums)
        }
        _ => int8::convolution(isa, geometry, (x, terms.input_zero), weights),
    };
    let pays = !x.is_empty() && int8::floats_pay(isa, geometry.pixels().saturating_mul(weights.len()));
    match pays.then(sums).flatten() {
        Some(sums) => int8::rescale_rows(isa, out, &sums, terms),
        None => bare::convolve_slices(geometry, terms, out, x, weights),
    }
}

/// `T` is the result's type, which is `i8` for all but a lookup.
impl<T: Element> Compute<T> for Quantized {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        match self {
            Self::Pairwise(_) => x[0].broadcast_with(self.name(), &x[1]),
            _ => self.result(&x.iter().map(|x| x.sizes).collect::<Vec<_>>()),
        }
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        if let Self::Lookup = self {
            let (table, bytes) = (row_by_row::<T>(&x[1]), x[0].elements.bytes().expect("integers"));
            let places = Positions::new(x[0].offset, x[0].sizes, x[0].strides);
            places.for_each(|at| out.push(table[usize::from(bytes[at])].clone()));
            return Ok(());
        }
        self.compute(out.downcast().expect("only a lookup gives another type"), x, sizes)
    }
}

impl Quantized {
    #[inline]
    fn compute(&self, out: &mut Output<'_, i8>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        match *self {
            _ if out.remaining() == 0 => {}
            Self::Layer { ref convolution, input_zero, output } => {
                let geometry = &geometry(convolution.as_ref(), x[0].sizes, x[1].sizes)?;
                let (input, weights) = (&row_by_row(&x[0]), &row_by_row(&x[1]));
                let (biases, scales) = (&row_by_row(&x[2]), &row_by_row::<f64>(&x[3]));
                if convolution.is_none() {
                    layer(geometry, &Integers { input_zero, biases, scales, output }, out, [input, weights]);
                } else {
                    let scales: &Vec<_> = &scales.iter().map(|&by| Multiplier::new(by)).collect();
                    layer(geometry, &Integers { input_zero, biases, scales, output }, out, [input, weights]);
                }
            }
            Self::Pairwise(function) => {
                let strides = [x[0].spread(sizes.len()), x[1].spread(sizes.len())];
                let pair = [0, 1].map(|side| x[side].stretched::<i8>(sizes, &strides[side]));
                crate::kernels::map::slices(out, pair, |out, [a, b, _]| function.fill(Isa::best(), out, a, b));
            }
            Self::Pool(ref pool) => {
                let (geometry, images) = (&pool_geometry(pool, x[0].sizes)?, &row_by_row(&x[0]));
                match pool.finds {
                    Pooled::Max => bare::pool_slices::<bare::Largest<i8>>(geometry, out, images),
                    _ => bare::pool_slices::<bare::IntegerMean>(geometry, out, images),
                }
            }
            Self::Total { ref axes, total } => {
                let (mut sums, mut strides) = (alloc::vec![0i32; out.remaining()], AxisVec::filled(0, sizes.len()));
                row_major(sizes, &mut strides);
                flagged(axes).into_iter().for_each(|axis| strides[axis] = 0);
                for (&term, at) in x[0].strided::<i8>().elements().zip(Positions::new(0, x[0].sizes, &strides)) {
                    sums[at] = sums[at].wrapping_add(term.into());
                }
                out.extend_with(sums.len(), |at| total.apply(sums[at]));
            }
            Self::Softmax(softmax) => {
                out.extend_from_slice(&row_by_row(&x[0]));
                softmax.apply_to_rows(out.written(), sizes[sizes.len() - 1]);
            }
            Self::Quantize(units) => x[0].strided::<f32>().elements().for_each(|&x| out.push(units.quantize(x))),
            Self::Lookup => unreachable!("`fill` looks up"),
        }
        Ok(())
    }
}

#[test]
fn a_dense_layer_takes_zero_points_and_a_factor_for_each_output() {
    use crate::testing::*;
    let layer = Quantized::Layer { convolution: None, input_zero: 10, output: Levels::all(-1) };
    let (x, weights) = (array(&[2], [12i8, 7]), array(&[2, 2], [1i8, 4, 2, -4]));
    let (biases, scales) = (array(&[2], [1, 0]), array(&[2], [0.5f64, 0.1]));
    // The sums are -3 and 20.
    assert_eq!(run::<i8>(Compute::<i8>::call(layer), &[&x, &weights, &biases, &scales]), [-3, 1]);
}
