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
    pub rate: f64,
    pub momentum: f64,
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
    pub rate: f64,
    pub betas: [f64; 2],
    pub epsilon: f64,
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
pub struct Common {
    /// The gradient is multiplied by this, and then held within `limit` of zero.
    pub scale: f64,
    pub limit: f64,
    /// The share of a parameter that weight decay takes.
    pub decay: f64,
}

/// One step. `moments` holds each of `D`'s running values for all the elements, one after the other.
/// `master` holds half-precision parameters in full precision, and is empty for others.
pub fn update<T: Float, D: Descent>(
    isa: Isa,
    parameters: &mut [T],
    gradient: &[T],
    [moments, master]: [&mut [T::Wide]; 2],
    (descent, common): (D, Common),
) {
    let len = parameters.len();
    assert!(gradient.len() == len && moments.len() == D::MOMENTS * len);
    let (first, second) = moments.split_at_mut(len);
    let piece = parallel::piece_len(len, 2);
    if piece >= len {
        let kept = [first, second, master];
        return isa.vectorize(Update { parameters, gradient, kept, descent, common });
    }
    let mut kept = [first, second, master].map(|values| values.chunks_mut(piece));
    let mut pieces: alloc::vec::Vec<_> = (parameters.chunks_mut(piece).zip(gradient.chunks(piece)))
        .map(|own| Some((own, kept.each_mut().map(|pieces| pieces.next().unwrap_or_default()))))
        .collect();
    parallel::for_each_chunk(&mut pieces, 1, &|_, piece| {
        if let Some(((parameters, gradient), kept)) = piece[0].take() {
            isa.vectorize(Update { parameters, gradient, kept, descent, common });
        }
    });
}

struct Update<'a, T: Float, D> {
    parameters: &'a mut [T],
    gradient: &'a [T],
    /// The first and second running values, and the master copy.
    kept: [&'a mut [T::Wide]; 3],
    descent: D,
    common: Common,
}

const fn is_half<T: Float>() -> bool {
    size_of::<T>() < size_of::<T::Wide>()
}

impl<T: Float, D: Descent> Vectorize for Update<'_, T, D> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { parameters, gradient, kept: [first, second, master], descent, common } = self;
        let len = parameters.len();
        let (gradient, first) = (&gradient[..len], &mut first[..len]);
        let second = &mut second[..if D::MOMENTS > 1 { len } else { 0 }];
        let master = &mut master[..if is_half::<T>() { len } else { 0 }];
        let [scale, limit, decay] = [common.scale, common.limit, common.decay].map(T::Wide::of);
        if let Some(rate) = descent.plain_rate().map(T::Wide::of) {
            if !is_half::<T>()
                && (common.scale, common.limit, common.decay) == (1.0, f64::INFINITY, 0.0)
            {
                for (x, g) in parameters.iter_mut().zip(gradient) {
                    *x = T::narrow(x.widen() + -rate * g.widen());
                }
                return;
            }
            for i in 0..len {
                let change = -rate * clipped(gradient[i].widen() * scale, limit);
                parameters[i] = moved::<T, FMA>(parameters[i], (master, i), decay, change);
            }
            return;
        }
        for i in 0..len {
            let g = clipped(gradient[i].widen() * scale, limit);
            let mut unused = g;
            let second = if D::MOMENTS > 1 { &mut second[i] } else { &mut unused };
            let change = descent.change::<_, FMA>(g, &mut first[i], second);
            parameters[i] = moved::<T, FMA>(parameters[i], (master, i), decay, change);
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
fn moved<T: Float, const FMA: bool>(
    parameter: T,
    (master, i): (&mut [T::Wide], usize),
    decay: T::Wide,
    change: T::Wide,
) -> T {
    let mut x = parameter.widen();
    // A master that does not round to its parameter is new, or the parameter was set from outside.
    if is_half::<T>() && T::narrow(master[i]).widen() == x {
        x = master[i];
    }
    // An infinity, as in a mask, must not become a NaN.
    let decaying = if x.magnitude() < T::Wide::of(f64::INFINITY) { x } else { T::Wide::ZERO };
    let x = decaying.times_plus::<FMA>(-decay, x) + change;
    if is_half::<T>() {
        master[i] = x;
    }
    T::narrow(x)
}

/// The Euclidean norm, which is not finite if an element is not.
pub fn norm<T: Float<Wide: Float>>(isa: Isa, values: &[T]) -> f64 {
    struct Squares<'a, T>(&'a [T]);

    impl<T: Float> Vectorize for Squares<'_, T> {
        type Output = T::Wide;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> T::Wide {
            fold(self.0, T::Wide::ZERO, |x| x.widen() * x.widen(), |a, b| a + b)
        }
    }

    match isa.vectorize(Squares(values)).to_f64() {
        f64::INFINITY => values.iter().fold(0.0, |norm, x| libm::hypot(norm, x.to_f64())),
        squares => libm::sqrt(squares),
    }
}
