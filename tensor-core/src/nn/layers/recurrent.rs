//! The recurrent layers.

use alloc::vec::Vec;

use super::glorot;
use crate::element::Float;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::functions::Add;
use crate::ops::join::try_stack_along;
use crate::random::Rng;
use crate::shape::{At, Axes, Const, Dim, Dyn, Kept, StaticShape};
use crate::storage::Storage;
use crate::structure::{Module, Stored};
use crate::tensor::{Tensor, TensorBase};

const FIRST: Axes<(At<0>,)> = Axes((At,));
const SECOND: Axes<(At<1>,)> = Axes((At,));

const INPUT_WEIGHT: Stored = Stored::new("weight_ih_l0", &[&[1, 2], &[0]]);
const RECURRENT_WEIGHT: Stored = Stored::new("weight_hh_l0", &[&[1, 2], &[0]]);
const INPUT_BIAS: Stored = Stored::new("bias_ih_l0", &[&[0, 1]]);
const RECURRENT_BIAS: Stored = Stored::new("bias_hh_l0", &[&[0, 1]]);
// PyTorch's GRU has its reset gate first.
const GRU_INPUT_WEIGHT: Stored = Stored { swaps_gates: true, ..INPUT_WEIGHT };
const GRU_RECURRENT_WEIGHT: Stored = Stored { swaps_gates: true, ..RECURRENT_WEIGHT };
const GRU_INPUT_BIAS: Stored = Stored { swaps_gates: true, ..INPUT_BIAS };
const GRU_RECURRENT_BIAS: Stored = Stored { swaps_gates: true, ..RECURRENT_BIAS };

/// From `I` features to `G` gates of `H`.
type Weights<T, const I: usize, const G: usize, const H: usize> =
    Tensor<T, (Const<I>, Const<G>, Const<H>)>;
type Biases<T, const G: usize, const H: usize> = Tensor<T, (Const<G>, Const<H>)>;
type Hidden<T, B, const H: usize> = Tensor<T, (B, Const<H>)>;

/// A gated recurrent unit with `H` features, over sequences `[batch, steps, I]`. The reset gate is
/// applied after the recurrent product, as in Keras and PyTorch.
///
/// ```
/// use tensor_core::{nn::Gru, prelude::*};
///
/// let (gru, x) = (Gru::<3, 8>::new(&mut Rng::new(0)), Tensor::<f32, shape![2, 5, 3]>::ones());
/// let last: Tensor<f32, shape![2, 8]> = gru.forward(&x);
/// assert_eq!(gru.sequence(&x).slice(s![:, -1]), last);
/// ```
#[doc(alias = "GRU")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Gru<const I: usize, const H: usize, T: Float = f32> {
    /// From the input to the update gate, the reset gate and the candidate, which is Keras's order.
    #[module(__stored = GRU_INPUT_WEIGHT)]
    pub input_weight: Weights<T, I, 3, H>,
    /// From the state to the same three.
    #[module(__stored = GRU_RECURRENT_WEIGHT)]
    pub recurrent_weight: Weights<T, H, 3, H>,
    /// Added to the input's products.
    #[module(__stored = GRU_INPUT_BIAS)]
    pub input_bias: Biases<T, 3, H>,
    /// Added to the state's products.
    #[module(__stored = GRU_RECURRENT_BIAS)]
    pub recurrent_bias: Biases<T, 3, H>,
}

/// A long short-term memory with `H` features, over sequences `[batch, steps, I]`. Its state is its
/// output and its cell.
///
/// ```
/// use tensor_core::{nn::Lstm, prelude::*};
///
/// let (lstm, x) = (Lstm::<3, 8>::new(&mut Rng::new(0)), Tensor::<f32, shape![2, 5, 3]>::ones());
/// let (outputs, [last, _cell]) = lstm.run(&x, None, None);
/// assert_eq!(outputs.slice(s![:, -1]), last);
/// ```
#[doc(alias = "LSTM")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Lstm<const I: usize, const H: usize, T: Float = f32> {
    /// From the input to the input gate, the forget gate, the candidate and the output gate.
    #[module(__stored = INPUT_WEIGHT)]
    pub input_weight: Weights<T, I, 4, H>,
    /// From the last output to the same four.
    #[module(__stored = RECURRENT_WEIGHT)]
    pub recurrent_weight: Weights<T, H, 4, H>,
    /// Added to the input's products.
    #[module(__stored = INPUT_BIAS)]
    pub input_bias: Biases<T, 4, H>,
    /// A second bias, which PyTorch has and Keras does not.
    #[module(__stored = RECURRENT_BIAS)]
    pub recurrent_bias: Option<Biases<T, 4, H>>,
}

impl<const I: usize, const H: usize, T: Float> Gru<I, H, T> {
    /// A layer with Glorot-uniform input weights, orthogonal recurrent ones and biases of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        let (input_weight, recurrent_weight) = (glorot(rng, I, 3 * H), orthogonal(rng));
        Self {
            input_weight,
            recurrent_weight,
            input_bias: Tensor::zeros(),
            recurrent_bias: Tensor::zeros(),
        }
    }

    fn cell(&self) -> Cell<T, 3, 1> {
        let (input, recurrent) = (&self.input_weight, &self.recurrent_weight);
        Cell {
            input: Gate::each(input, Some(&self.input_bias)),
            recurrent: Gate::each(recurrent, Some(&self.recurrent_bias)),
            next: |[xz, xr, xh], [hz, hr, hh], [state]| {
                let (update, candidate) =
                    ((xz + hz).sigmoid(), (xh + (xr + hr).sigmoid() * hh).tanh());
                [(state - &candidate) * update + candidate]
            },
        }
    }
}

impl<const I: usize, const H: usize, T: Float> Lstm<I, H, T> {
    /// A layer with Glorot-uniform input weights, orthogonal recurrent ones, and a bias that is 1 for
    /// the forget gate and otherwise 0.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        let (input_weight, recurrent_weight) = (glorot(rng, I, 4 * H), orthogonal(rng));
        let mut input_bias = Biases::zeros();
        input_bias.make_mut()[H..2 * H].fill(T::ONE);
        Self { input_weight, recurrent_weight, input_bias, recurrent_bias: None }
    }

    fn cell(&self) -> Cell<T, 4, 2> {
        Cell {
            input: Gate::each(&self.input_weight, Some(&self.input_bias)),
            recurrent: Gate::each(&self.recurrent_weight, self.recurrent_bias.as_ref()),
            next: |[xi, xf, xc, xo], [hi, hf, hc, ho], [_, cell]| {
                let cell = (xf + hf).sigmoid() * cell + (xi + hi).sigmoid() * (xc + hc).tanh();
                [(xo + ho).sigmoid() * cell.tanh(), cell]
            },
        }
    }
}

macro_rules! sequences {
    ($($layer:ident: $state:ty, $into_parts:expr, $from_parts:expr;)*) => {$(
        impl<const I: usize, const H: usize, T: Float> $layer<I, H, T> {
            /// The output after the last step, from a state of zeros.
            #[track_caller]
            pub fn forward<B: Dim, S: Dim, K: Storage>(&self, x: &TensorBase<T, (B, S, Const<I>), K>) -> Hidden<T, B, H> {
                let (_, [last, ..]) = or_panic(self.cell().run(&x.to_tensor(), None, None));
                last
            }

            /// The output after each step, from a state of zeros.
            #[doc(alias = "return_sequences")]
            #[track_caller]
            pub fn sequence<B: Dim, S: Dim, K: Storage>(
                &self,
                x: &TensorBase<T, (B, S, Const<I>), K>,
            ) -> Tensor<T, (B, S, Const<H>)> {
                self.run(x, None, None).0
            }

            /// The output after each step and the last state, from `state` or else from zeros. A step at
            /// which `mask` is false is padding: it keeps the state, and its output is the one before.
            ///
            /// # Panics
            ///
            /// If the run-time sizes of the mask or the state are not those of `x`.
            #[doc(alias = "return_state", alias = "initial_state")]
            #[fallible]
            pub fn run<B: Dim, S: Dim, K: Storage>(
                &self,
                x: &TensorBase<T, (B, S, Const<I>), K>,
                mask: Option<&Tensor<bool, (B, S)>>,
                state: Option<$state>,
            ) -> (Tensor<T, (B, S, Const<H>)>, $state) {
                let (x, cell) = (x.to_tensor(), self.cell());
                let (outputs, state) = cell.run(&x, mask, state.map($into_parts))?;
                Ok((stacked(outputs, &x)?, $from_parts(state)))
            }
        }
    )*};
}

sequences! {
    Gru: Hidden<T, B, H>, |state| [state], |[state]: [_; 1]| state;
    Lstm: [Hidden<T, B, H>; 2], core::convert::identity, core::convert::identity;
}

/// A batch of features, whose sizes are checked already.
type Rows<T> = Tensor<T, (Dyn, Dyn)>;

/// The weights into one gate.
struct Gate<T: Float> {
    weight: Rows<T>,
    bias: Option<Tensor<T, (Dyn,)>>,
}

impl<T: Float> Gate<T> {
    fn each<const I: usize, const G: usize, const H: usize>(
        weights: &Weights<T, I, G, H>,
        biases: Option<&Biases<T, G, H>>,
    ) -> [Self; G] {
        let (weights, biases) =
            (weights.unstack_vec(SECOND), biases.map(|all| all.unstack_vec(FIRST)));
        core::array::from_fn(|gate| Self {
            weight: weights[gate].clone().into_shape(),
            bias: biases.as_ref().map(|biases| biases[gate].clone().into_shape()),
        })
    }

    fn biased<S: crate::shape::Shape>(&self, sums: Tensor<T, S>) -> Result<Tensor<T, S>> {
        self.bias.as_ref().map_or(Ok(sums.clone()), |bias| sums.with::<Add, _>(bias))
    }
}

/// A layer with `G` gates and a state of `N` parts, of which the first is its output.
struct Cell<T: Float, const G: usize, const N: usize> {
    input: [Gate<T>; G],
    recurrent: [Gate<T>; G],
    /// The next state, from what the input and the state give each gate.
    next: fn([Rows<T>; G], [Rows<T>; G], &[Rows<T>; N]) -> [Rows<T>; N],
}

impl<T: Float, const G: usize, const N: usize> Cell<T, G, N> {
    /// Each step's output, and the last state.
    fn run<B: Dim, S: Dim, const I: usize, const H: usize>(
        &self,
        x: &Tensor<T, (B, S, Const<I>)>,
        mask: Option<&Tensor<bool, (B, S)>>,
        state: Option<[Hidden<T, B, H>; N]>,
    ) -> Result<(Vec<Rows<T>>, [Hidden<T, B, H>; N])> {
        let refusal = |template, sizes: &[usize]| {
            Err(Error::new(ErrorKind::Shape, "run", template).shape(sizes).shape(x.sizes()))
        };
        if let Some(mask) = mask.filter(|mask| mask.sizes() != &x.sizes()[..2]) {
            return refusal("a mask of shape [] does not fit sequences []", mask.sizes());
        }
        if let Some(part) = state.iter().flatten().find(|part| part.sizes()[0] != x.sizes()[0]) {
            return refusal("a state of shape [] does not fit sequences []", part.sizes());
        }
        let zeros = || Tensor::zeros_of((x.dims().0, Const::<H>));
        let state =
            state.unwrap_or_else(|| core::array::from_fn(|_| zeros())).map(Tensor::into_shape);
        // The steps keep their dim, so that a trace knows how many there are.
        let by_step =
            |gate: &Gate<T>| gate.biased(x.try_matmul(&gate.weight)?)?.try_unstack_vec(SECOND);
        let inputs = self.input.iter().map(by_step).collect::<Result<Vec<_>>>()?;
        let mask = mask
            .map(|mask| mask.expanded::<(B, S, Kept)>(2)?.try_unstack_vec(SECOND))
            .transpose()?;
        let steps = (0..x.sizes()[1]).map(|step| {
            let inputs = core::array::from_fn(|gate| inputs[gate][step].clone().into_shape());
            (inputs, mask.as_ref().map(|mask| mask[step].clone().into_shape()))
        });
        let (outputs, state) = self.unrolled(steps.collect(), state);
        Ok((outputs, state.map(|part| or_panic(part.try_into_shape()))))
    }

    fn unrolled(
        &self,
        steps: Vec<([Rows<T>; G], Option<Tensor<bool, (Dyn, Dyn)>>)>,
        mut state: [Rows<T>; N],
    ) -> (Vec<Rows<T>>, [Rows<T>; N]) {
        let mut outputs = Vec::with_capacity(steps.len());
        for (inputs, is_step) in steps {
            let recurrent = self
                .recurrent
                .each_ref()
                .map(|gate| or_panic(gate.biased(state[0].matmul(&gate.weight))));
            let next = (self.next)(inputs, recurrent, &state);
            state = match is_step {
                Some(is_step) => {
                    core::array::from_fn(|part| is_step.select(&next[part], &state[part]))
                }
                None => next,
            };
            outputs.push(state[0].clone());
        }
        (outputs, state)
    }
}

/// The outputs for each step of `x`, as sequences.
fn stacked<T: Float, B: Dim, S: Dim, const I: usize, const H: usize>(
    outputs: Vec<Rows<T>>,
    x: &Tensor<T, (B, S, Const<I>)>,
) -> Result<Tensor<T, (B, S, Const<H>)>> {
    let (batch, steps, _) = x.dims();
    match outputs.is_empty() {
        true => Tensor::try_zeros_of((batch, steps, Const::<H>)),
        false => try_stack_along(&outputs, SECOND)?.reshape_by((batch, steps, Const::<H>)),
    }
}

/// Weights `[H, G, H]` whose `H` rows are orthonormal, drawn evenly from all such.
fn orthogonal<T: Float, S: StaticShape>(rng: &mut Rng) -> Tensor<T, S> {
    let columns = Rows::<f64>::random_normal(rng, (S::SIZES[1] * S::SIZES[2], S::SIZES[0]));
    let (q, r) = columns.qr();
    or_panic((q * r.diag_part().sign()).transpose().cast::<T>().with_sizes(S::SIZES))
}
