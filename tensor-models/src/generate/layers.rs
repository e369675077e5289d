//! The steps that call a kernel: products, convolutions and pools.

use super::loops::{Access, each_run};
use super::{Generator, Place, refusal};
use crate::evaluate::elements;
use crate::kernels::bare::Geometry;
use crate::kernels::element::DType;
use crate::kernels::int8::Multiplier;
use crate::kernels::packed::{Layer, Weights, depthwise, rows, tiles};
use crate::kernels::window::Window;
use crate::primitives::error::Result;
use crate::primitives::primitive::convolve::Side;
use crate::primitives::primitive::pool::Pooled;
use crate::primitives::primitive::quantized::{geometry, pool_geometry};
use crate::primitives::primitive::{Op, Pool, Quantized};

/// The most scratch memory that the fastest convolution is given. A longer window is not widened.
const SCRATCH_BYTES: usize = 4064;

/// The same work in the form that the kernels are fastest at.
fn simplified(mut g: Geometry) -> Geometry {
    let ([batch, height, width, channels], window) = (g.input, &mut g.window);
    // A column of pixels lies in memory as a row does, and a row of a window is read in one piece.
    if (width, window.kernel[1], window.output[1], window.pad_before[1]) == (1, 1, 1, 0) {
        let Window { kernel, strides, dilations, pad_before, output } = window;
        [kernel, strides, dilations, pad_before, output]
            .into_iter()
            .for_each(|pair| pair.swap(0, 1));
        g.input = [batch, 1, height, channels];
    }
    g
}

fn le_bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

impl Generator<'_> {
    /// Gives this step `x` and `out`, which must have the sizes that `g` says.
    fn images(&mut self, x: usize, g: &Geometry) -> Result<()> {
        self.read("x", x)?;
        self.write(&[])?;
        match self.len(x) == g.input.iter().product()
            && self.len(self.now) == g.pixels() * g.outputs
        {
            true => Ok(()),
            false => Err(refusal("its operands do not suit its result")),
        }
    }

    pub(super) fn float_layer(&mut self, op: &Op, x: &[usize]) -> Result<String> {
        let call =
            |g: &Geometry| format!("convolve(&{g:?}, &Floats::<f32>::NEW, out, x, weights);");
        match op {
            _ if x.iter().any(|&x| self.dtype(x) != DType::F32) => {
                Err(refusal("it takes only f32"))
            }
            Op::Pool(pool) => self.pool(pool, x[0], ["Largest<f32>", "Mean<f32>"]),
            Op::Convolve(how) if how.finds == Side::Result => {
                let g = simplified(geometry(Some(how), self.sizes(x[0]), self.sizes(x[1]))?);
                self.images(x[0], &g)?;
                self.read("weights", x[1])?;
                Ok(call(&g))
            }
            Op::MatMul(_) => self.product(x, call),
            _ => Err(refusal("firmware has no code for it")),
        }
    }

    /// A product by one matrix is one call. Any other is a call for each matrix of the result.
    fn product(&mut self, x: &[usize], call: impl Fn(&Geometry) -> String) -> Result<String> {
        let (left, right, result) = (self.sizes(x[0]), self.sizes(x[1]), self.sizes(self.now));
        let (depth, columns) =
            (left[left.len() - 1], if let [.., _, columns] = right { *columns } else { 1 });
        let (left_batch, right_batch, rows) = match (left, right) {
            (_, [_] | [_, _]) => (&[][..], &[][..], left[..left.len() - 1].iter().product()),
            ([batch @ .., rows, _], _) => (batch, &right[..right.len() - 2], *rows),
            _ => (&[][..], &right[..right.len() - 2], 1),
        };
        let batch = &result[..left_batch.len().max(right_batch.len())];
        let by_matrix = |mut access: Access, own: &[usize], len: usize| {
            access.strides = Access::whole("", own).stretched(own, batch.len()).strides;
            access.strides.iter_mut().for_each(|stride| *stride *= len as isize);
            (access, len)
        };
        let runs = [
            by_matrix(self.read("x", x[0])?, left_batch, rows * depth),
            by_matrix(self.read("weights", x[1])?, right_batch, depth * columns),
            by_matrix(self.write(&[])?, batch, rows * columns),
        ];
        each_run(
            batch,
            &runs.each_ref().map(|(access, len)| (access, *len)),
            &call(&Geometry::product(rows, depth, columns)),
        )
    }

    fn pool(&mut self, pool: &Pool, x: usize, [largest, mean]: [&str; 2]) -> Result<String> {
        let fold = match pool.finds {
            Pooled::Max => largest,
            Pooled::Mean => mean,
            _ => return Err(refusal("firmware has no code for it")),
        };
        let g = simplified(pool_geometry(pool, self.sizes(x))?);
        self.images(x, &g)?;
        Ok(format!("pool::<{fold}>(&{g:?}, out, x);"))
    }

    pub(super) fn integer_layer(&mut self, op: &Quantized, x: &[usize]) -> Result<String> {
        op.result(&x.iter().map(|&x| self.sizes(x)).collect::<Vec<_>>())?;
        let &Quantized::Layer { ref convolution, input_zero, output } = op else {
            let Quantized::Pool(pool) = op else { unreachable!("the caller picks these two") };
            return self.pool(pool, x[0], ["Largest<i8>", "IntegerMean"]);
        };
        let g = simplified(geometry(convolution.as_ref(), self.sizes(x[0]), self.sizes(x[1]))?);
        self.images(x[0], &g)?;
        let (filter, biases) =
            (&elements::<i8>(self.value(x[1])?)?, &elements::<i32>(self.value(x[2])?)?);
        if biases.len() != g.outputs {
            return Err(refusal("it needs a bias for each output"));
        }
        let scales = elements::<f64>(self.value(x[3])?)?;
        let multipliers: &Vec<_> =
            &scales.iter().cycle().take(g.outputs).map(|&by| Multiplier::new(by)).collect();
        let (layer, weights) =
            (&Layer { geometry: g, input_zero, output }, &Weights { filter, biases, multipliers });

        if convolution.is_some() {
            if let Some((stream, pairs)) = depthwise::pack(layer, weights) {
                self.stream(stream, None)?;
                return Ok(format!("depthwise::run::<{pairs}>(&{layer:?}, out, x, stream);"));
            } else if g.pixels() > 1
                && tiles::scratch_bytes(layer) <= SCRATCH_BYTES
                && let Some((stream, unroll)) = tiles::pack(layer, weights)
            {
                self.stream(stream, Some(tiles::scratch_bytes(layer)))?;
                return Ok(format!("tiles::run::<{unroll}>(&{layer:?}, out, x, stream, scratch);"));
            }
        }
        let (kind, bytes) = match convolution {
            None => ("f64", scales.iter().flat_map(|scale| scale.to_le_bytes()).collect()),
            Some(_) => {
                let words = multipliers[..scales.len()]
                    .iter()
                    .flat_map(|by| [by.fraction as u32, by.exponent as u32]);
                ("Multiplier", le_bytes(words))
            }
        };
        let place = self.store(&bytes, 8)?;
        self.point("scales", kind, place);
        let scales = format!("::core::slice::from_raw_parts(scales, {})", scales.len());
        // Copying a window costs more than its products where a group has one input.
        let is_thin = g.depth == 1 && g.share < g.outputs;
        if !is_thin && let Some((stream, unroll)) = rows::pack(layer, weights) {
            self.stream(stream, Some(rows::scratch_bytes(layer)))?;
            return Ok(format!(
                "rows::run::<{unroll}, _>(&{layer:?}, out, x, stream, scratch, {scales});"
            ));
        }
        self.read("weights", x[1])?;
        self.read("biases", x[2])?;
        let biases = format!("::core::slice::from_raw_parts(biases, {})", g.outputs);
        let terms = format!(
            "Integers {{ input_zero: {input_zero}, biases: {biases}, scales: {scales}, output: {output:?} }}"
        );
        Ok(format!("convolve(&{g:?}, &{terms}, out, x, weights);"))
    }

    /// Gives this step `stream`, and `scratch` of so many bytes.
    fn stream(&mut self, words: Vec<u32>, scratch: Option<usize>) -> Result<()> {
        let place = self.store(&le_bytes(words), 4)?;
        self.point("stream", "u32", place);
        if let Some(bytes) = scratch {
            let buffer = self.buffer(bytes, self.now)?;
            self.point("scratch", "u32", Place::Buffer(buffer));
        }
        Ok(())
    }
}
