//! The maximum or the mean of each window over NHWC images, and what their derivatives need.

use super::*;
use crate::kernels::element::{Float, Real};
use crate::kernels::pool;
use crate::kernels::window::Window;
use crate::sliding::Options;

#[derive(Clone, Copy)]
pub struct Pool {
    pub size: [usize; 2],
    pub options: Options,
    pub finds: Pooled,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pooled {
    Max,
    Mean,
    /// The row-major position in the images of each window's first maximum, as an `i64`.
    MaxPosition,
    /// The transpose of `Mean` on the second operand, in the sizes of the first.
    Spread,
}

impl Primitive for Pool {
    #[inline]
    fn name(&self) -> &'static str {
        match self.finds {
            Pooled::Max => "max_pool2d",
            Pooled::Mean => "avg_pool2d",
            Pooled::MaxPosition => "max_pool2d_positions",
            Pooled::Spread => "avg_pool2d_gradient",
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("window={:?}, {}", self.size, self.options.describe(self.size))
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let finding = |finds| Self { finds, ..*self };
        match self.finds {
            Pooled::Max if Adjoint::suits(step, &g) => step.give(0, Adjoint::MaxPool(*self).share(step, g)),
            Pooled::Max => {
                let positions = step.operand(0).apply(finding(Pooled::MaxPosition), []);
                let sum = step.take(0).merge_axes(0..4).scatter_add(Gather { axis: 0, batch_dims: 0 }, positions, g);
                step.give(0, sum.reshape_like(step.input(0)))
            }
            Pooled::Mean => step.give(0, step.unconverted(0).apply(finding(Pooled::Spread), [g.value])),
            Pooled::Spread => step.give(1, g.apply(finding(Pooled::Mean), [])),
            Pooled::MaxPosition => Err(step.no_gradient()),
        }
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match self.finds {
            Pooled::Max => crate::call::refuse,
            Pooled::Mean => evaluate::<SecondMean<W>, Self>,
            Pooled::MaxPosition => evaluate::<MaxPosition<W>, Self>,
            Pooled::Spread => evaluate::<Spread<W>, Self>,
        }
    }
}

impl Pool {
    #[inline]
    pub fn window(&self, images: &[usize]) -> Result<Window> {
        let window = self.options.window(self.name(), images, self.size, self.size)?;
        // A window over padding alone has neither a maximum nor a mean.
        let is_bare = |axis: usize| {
            let widest = self.options.pads[axis].into_iter().fold(0, usize::max);
            widest >= self.size[axis] || widest > 0 && images[axis + 1] == 0
        };
        if is_bare(0) || is_bare(1) {
            let template = "a window of size [] would cover only the padding of images []";
            return Err(Error::new(ErrorKind::Value, self.name(), template).shape(&self.size).shape(images));
        }
        Ok(window)
    }

    fn pooled(&self, images: &[usize]) -> Result<Sizes> {
        let [rows, columns] = self.window(images)?.output;
        Ok(if self.finds == Pooled::Spread { images.into() } else { [images[0], rows, columns, images[3]][..].into() })
    }
}

macro_rules! pools {
    ($($(#[$only:meta])? $types:ident [$bound:ident] -> $out:ty, |$output:ident, $x:ident, $window:ident| $fill:expr;)*) => {$(
        /// The types of a pool. `SecondMean` is the mean as a second derivative takes it.
        $(#[$only])?
        pub struct $types<T>(T);

        $(#[$only])?
        impl<T: $bound> Compute<$types<T>> for Pool {
            type Out = $out;

            #[inline]
            fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
                self.pooled(x[0].sizes)
            }

            #[inline]
            fn fill(&self, $output: &mut Output<'_, $out>, $x: &[Operand<'_>], _: &[usize]) -> Result<()> {
                let $window = &self.window($x[0].sizes)?;
                $fill;
                Ok(())
            }
        }
    )*};
}

pools! {
    Max [Real] -> T, |out, x, window| pool::max_pool(Isa::best(), out, x[0].strided(), window);
    Mean [Float] -> T, |out, x, window| pool::avg_pool(Isa::best(), out, x[0].strided(), window);
    #[cfg(feature = "alloc")]
    SecondMean [Float] -> T, |out, x, window| pool::avg_pool_portably(out, x[0].strided(), window);
    #[cfg(feature = "alloc")]
    MaxPosition [Float] -> i64, |out, x, window| pool::max_positions::<T>(out, x[0].strided(), window);
    #[cfg(feature = "alloc")]
    Spread [Float] -> T, |out, x, window| {
        pool::avg_pool_grad(out, x[1].strided(), crate::sliding::four(x[0].sizes), window)
    };
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn overlapping_windows_leave_the_padding_out() {
    use crate::testing::*;
    let options = Options { same: true, pads: [[0; 2]; 2], strides: Some([1, 1]), dilations: [1, 1] };
    let (x, pool) = (array(&[1, 1, 3, 1], [1.0, 5.0, 2.0]), |finds| Pool { size: [1, 2], options, finds });
    for (call, want) in [
        (Compute::<Max<f64>>::call(pool(Pooled::Max)), [5.0, 5.0, 2.0]),
        (in_f64(pool(Pooled::Mean)), [3.0, 3.5, 2.0]),
    ] {
        assert_eq!(run::<f64>(call.clone(), &[&x]), want);
        check_derivatives(call, &[&x]);
    }
}
