//! An optimiser's step over one parameter, in place and in one pass.

use super::isa::Vectorize;
use super::reduce::fold;
use super::{Isa, parallel};
use crate::element::Float;
use crate::element::math::{Analytic, Arithmetic, FloatMath};

/// How one element's gradient, and the running values kept for it, give its change.
pub trait Descent: Copy + Sync {
    /// How many of the two running values it uses.
    const MOMENTS: usize;

    fn change<W: FloatMath, const FMA: bool>(self, gradient: W, first: &mut W, second: &mut W)
    -> W;

    /// The learning rate, if the change is just minus that times the gradient. The running values
    /// are then neither read nor written.
    fn plain_rate(self) -> Option<f64> {
        None
    }
}

/// Stochastic gradient descent with momentum.
#[derive(Clone, Copy)]
pub struct Velocity {
    pub(crate) rate: f64,
    pub(crate) momentum: f64,
}

impl Descent for Velocity {
    const MOMENTS: usize = 1;

    #[inline(always)]
    fn change<W: FloatMath, const FMA: bool>(self, g: W, velocity: &mut W, _: &mut W) -> W {
        *velocity =
            flushed(velocity.times_plus::<FMA>(W::of(self.momentum), -W::of(self.rate) * g));
        *velocity
    }

    #[inline(always)]
    fn plain_rate(self) -> Option<f64> {
        (self.momentum == 0.0).then_some(self.rate)
    }
}

/// Adam, with the correction for its moments' bias already in `rate`.
#[derive(Clone, Copy)]
pub struct Adaptive {
    pub(crate) rate: f64,
    pub(crate) betas: [f64; 2],
    pub(crate) epsilon: f64,
}

impl Descent for Adaptive {
    const MOMENTS: usize = 2;

    #[inline(always)]
    fn change<W: FloatMath, const FMA: bool>(self, g: W, mean: &mut W, square: &mut W) -> W {
        *mean = flushed((g - *mean).times_plus::<FMA>(W::of(1.0 - self.betas[0]), *mean));
        *square = flushed((g * g - *square).times_plus::<FMA>(W::of(1.0 - self.betas[1]), *square));
        -W::of(self.rate) * *mean / (square.sqrt() + W::of(self.epsilon))
    }
}

/// Where a gradient stays zero, as under a dead unit, its moments decay into the subnormals and stick
/// there, and every later step is many times slower. This is far enough above them that the products
/// of a step are normal too, and far too small to move a weight.
#[inline(always)]
fn flushed<W: FloatMath>(x: W) -> W {
    if x.magnitude() < W::of(1e-30) { W::ZERO } else { x }
}

/// What is done to every parameter, whatever the [`Descent`].
#[derive(Clone, Copy)]
pub(crate) struct Common {
    /// The gradient is multiplied by this, and then held within `limit` of zero.
    pub(crate) scale: f64,
    pub(crate) limit: f64,
    /// The share of a parameter that weight decay takes.
    pub(crate) decay: f64,
}

/// One step. `moments` holds each of `D`'s running values for all the elements, one after the other.
pub(crate) fn update<T: Float, D: Descent>(
    isa: Isa,
    parameters: &mut [T],
    gradient: &[T],
    moments: &mut [T::Wide],
    (descent, common): (D, Common),
) {
    let len = parameters.len();
    assert!(gradient.len() == len && moments.len() == D::MOMENTS * len);
    let (first, second) = moments.split_at_mut(len);
    let piece = parallel::piece_len(len, 2);
    if piece >= len {
        return isa.vectorize(Update { parameters, gradient, first, second, descent, common });
    }
    let mut second = second.chunks_mut(piece);
    let pieces = parameters.chunks_mut(piece).zip(gradient.chunks(piece));
    let mut pieces: alloc::vec::Vec<_> = (pieces.zip(first.chunks_mut(piece)))
        .map(|((parameters, gradient), first)| {
            let second = second.next().unwrap_or_default();
            Some((parameters, gradient, first, second))
        })
        .collect();
    parallel::for_each_chunk(&mut pieces, 1, &|_, piece| {
        if let Some((parameters, gradient, first, second)) = piece[0].take() {
            isa.vectorize(Update { parameters, gradient, first, second, descent, common });
        }
    });
}

struct Update<'a, T: Float, D> {
    parameters: &'a mut [T],
    gradient: &'a [T],
    first: &'a mut [T::Wide],
    second: &'a mut [T::Wide],
    descent: D,
    common: Common,
}

impl<T: Float, D: Descent> Vectorize for Update<'_, T, D> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { parameters, gradient, first, second, descent, common } = self;
        let len = parameters.len();
        let (gradient, first) = (&gradient[..len], &mut first[..len]);
        let second = &mut second[..if D::MOMENTS > 1 { len } else { 0 }];
        let [scale, limit, decay] = [common.scale, common.limit, common.decay].map(T::Wide::of);
        if let Some(rate) = descent.plain_rate().map(T::Wide::of) {
            for i in 0..len {
                let change = -rate * clipped(gradient[i].widen() * scale, limit);
                parameters[i] = moved::<T, FMA>(parameters[i], decay, change);
            }
            return;
        }
        for i in 0..len {
            let g = clipped(gradient[i].widen() * scale, limit);
            let mut unused = g;
            let second = if D::MOMENTS > 1 { &mut second[i] } else { &mut unused };
            let change = descent.change::<_, FMA>(g, &mut first[i], second);
            parameters[i] = moved::<T, FMA>(parameters[i], decay, change);
        }
    }
}

/// `g` held within `limit` of zero, in two instructions. A NaN stays one.
#[inline(always)]
fn clipped<W: FloatMath>(g: W, limit: W) -> W {
    let g = if g > limit { limit } else { g };
    if g < -limit { -limit } else { g }
}

#[inline(always)]
fn moved<T: Float, const FMA: bool>(parameter: T, decay: T::Wide, change: T::Wide) -> T {
    let x = parameter.widen();
    T::narrow(x.times_plus::<FMA>(-decay, x) + change)
}

/// The sum of the squares, in f64 so that a gradient which needs clipping does not overflow it.
pub(crate) fn sum_of_squares<T: Float>(isa: Isa, values: &[T]) -> f64 {
    struct Squares<'a, T>(&'a [T]);

    impl<T: Float> Vectorize for Squares<'_, T> {
        type Output = f64;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> f64 {
            fold(self.0, 0.0, |x| x.to_f64() * x.to_f64(), |a, b| a + b)
        }
    }

    isa.vectorize(Squares(values))
}
