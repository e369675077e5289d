//! The `#[function]`s under test, each compiled with and without the graph's passes.

macro_rules! formulas {
    ($attribute:meta) => {
        use tensor_core::prelude::*;

        type Matrix<R, C> = Tensor<f32, (R, C)>;
        type Vector<N> = Tensor<f32, (N,)>;

        #[$attribute]
        pub fn multiply_add<N: Dim>(a: &Vector<N>, b: &Vector<N>, c: &Vector<N>) -> Vector<N> {
            a * b + c
        }

        #[$attribute]
        pub fn chain<N: Dim>(a: &Vector<N>, b: &Vector<N>, c: &Vector<N>) -> Vector<N> {
            (a * b + c).tanh() * 0.5 + a.relu()
        }

        #[$attribute]
        pub fn softmax<R: Dim, C: Dim>(x: &Matrix<R, C>) -> Matrix<R, C> {
            let e = (x - x.max(axis![-1].keep())).exp();
            &e / e.sum(axis![-1].keep())
        }

        #[$attribute]
        pub fn layer_norm<R: Dim, C: Dim>(
            x: &Matrix<R, C>,
            scale: &Vector<C>,
            shift: &Vector<C>,
        ) -> Matrix<R, C> {
            let centred = x - x.mean(axis![-1].keep());
            let variance = centred.square().mean(axis![-1].keep());
            centred * (variance + 1e-5).rsqrt() * scale + shift
        }

        #[$attribute]
        pub fn dense<Batch: Dim, I: Dim, O: Dim>(
            x: &Matrix<Batch, I>,
            w: &Matrix<I, O>,
            b: &Vector<O>,
        ) -> Matrix<Batch, O> {
            (x.matmul(w) + b).relu()
        }

        #[$attribute]
        pub fn normalise(
            frames: &[Tensor<u8, shape![480, 640, 3]>],
            mean: &Tensor<f32, shape![3]>,
            deviation: &Tensor<f32, shape![3]>,
        ) -> Tensor<f32, shape![None, 480, 640, 3]> {
            (stack(frames).cast::<f32>() - mean) / deviation
        }
    };
}

pub mod fused {
    formulas!(function);
}

pub mod eager {
    formulas!(function(eager));
}
