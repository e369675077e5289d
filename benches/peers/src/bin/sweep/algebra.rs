//! The sweep's decompositions, contractions and transforms.

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, MatrixNorm, Triangle};

use crate::work::{Work, methods, operand, rows};

/// One function for each type, since generic code would have to name every type that comes of it.
macro_rules! of_type {
    ($function:ident $t:ty) => {
        pub fn $function(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
            let (a, b) = (operand::<$t>(x, 0), operand::<$t>(x, 1));
            let [n, m] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(0));
            methods!(name, a(): cholesky inverse determinant eigvalsh svdvals expm pinv matrix_rank rfft);
            methods!(name, a(&b): solve lstsq cholesky_solve complex);
            rows! { name, None;
                qr = a.qr() => |(_, r)| r.abs();
                eigh = a.eigh() => |(values, _)| values;
                svd = a.svd() => |(_, values, _)| values;
                eigvals = a.eigvals() => |values| values.real().sort(axis![0]);
                slogdet = a.slogdet() => |(_, logarithm)| logarithm;
                lu = a.lu() => |factors| factors.solve(&b);
                triangular_solve = a.triangular_solve(&b, Triangle::Lower);
                matrix_power = a.matrix_power(5);
                matrix_norm = a.matrix_norm(MatrixNorm::Frobenius);
                tensordot = a.tensordot(&b, (axis![0, 2], axis![1, 0]));
                einsum [let [a, b] = [a, b].map(|x| x.try_into_shape::<shape![None, None, None]>().expect("it has three axes"))] = einsum!("bij,bkj->bik", &a, &b);
                fft [let z = a.complex(&b)] = z.fft();
                ifft [let z = a.complex(&b)] = z.ifft();
                fft2d [let z = a.complex(&b)] = z.fft2d();
                irfft [let z = a.complex(&b)] = z.irfft(n);
                hfft [let z = a.complex(&b)] = z.hfft(n);
                ihfft = a.ihfft();
                rfftn = a.rfftn(axis![0, 1]);
                fftshift = a.fftshift(..);
                frame = a.frame(n, m).flatten(..);
                stft = a.stft(n, m, n);
                complex_abs [let z = a.complex(&b)] = z.abs();
                complex_multiply [let z = a.complex(&b)] = &z * &z;
                complex_exp [let z = a.complex(&b)] = z.exp();
                conj [let z = a.complex(&b)] = z.conj();
                angle [let z = a.complex(&b)] = z.angle();
                imag [let z = a.complex(&b)] = z.imag();
            }
        }
    };
}

of_type!(of_singles f32);
of_type!(of_doubles f64);
