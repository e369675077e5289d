//! The signal family, and the contractions of the matrix family.

use tensor_core::prelude::*;
use tensor_core::shape::Axes;
use tensor_core::{DType, Padding, Window, try_einsum};

use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "fft" | "ifft" | "fft2d" | "ifft2d" | "irfft" => {
            dispatch!([Complex64], dtype, complex(case))
        }
        "rfft" | "stft" => dispatch!([F32], dtype, real(case)),
        "conv1d" | "conv2d_transpose" => dispatch!([F32 F64], dtype, convolve(case)),
        "einsum" | "tensordot" => dispatch!([F32 F64], dtype, contract(case)),
        _ => return None,
    })
}

fn fft_length(case: &Case) -> Result<Option<usize>, String> {
    Ok(case.integers("fft_length")?.and_then(|lengths| lengths.last()?.to_owned().try_into().ok()))
}

fn complex<T: Recorded + Sample<Complex = T, Part: Recorded>>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "fft" => one(x.try_fft()?),
        "ifft" => one(x.try_ifft()?),
        "fft2d" => one(x.try_fft2d()?),
        "ifft2d" => one(x.try_ifft2d()?),
        _ => {
            let even = x.shape().last().map_or(0, |bins| 2 * bins.saturating_sub(1));
            one(x.try_irfft(fft_length(case)?.unwrap_or(even))?)
        }
    }
}

fn real<T: Recorded + Float + Sample<Complex: Recorded>>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match (&*case.op, fft_length(case)?) {
        ("rfft", None) => one(x.try_rfft()?),
        ("rfft", Some(length)) => one(x.try_rfft_with(length, tensor_core::Scaling::Backward)?),
        (_, length) => {
            let (frame, step): (usize, usize) =
                (case.attr("frame_length")?, case.attr("frame_step")?);
            one(x.try_stft(frame, step, length.unwrap_or(frame.next_power_of_two()))?)
        }
    }
}

fn convolve<T: Recorded + Float>(case: &Case) -> Outcome {
    let (x, filter) = (case.tensor::<T>(0)?, case.tensor::<T>(1)?);
    if case.op == "conv1d" {
        let same = case.attr::<String>("padding")? == "SAME";
        let window = Window::new(if same { Padding::Same } else { Padding::Valid });
        return one(x
            .try_conv1d(filter, window.stride(case.attr::<usize>("stride")?))?
            .into_shape::<AnyShape>());
    }
    let [_, height, width, _]: [usize; 4] = case.attr("output_shape")?;
    one(x
        .try_conv2d_transpose(filter, (height, width), super::nn::window(case)?)?
        .into_shape::<AnyShape>())
}

fn contract<T: Recorded + Number>(case: &Case) -> Outcome {
    let x = (0..case.inputs.len()).map(|at| case.tensor::<T>(at)).collect::<Result<Vec<_>, _>>()?;
    if case.op == "einsum" {
        return one(try_einsum(&case.attr::<String>("equation")?, &Vec::from_iter(&x))?);
    }
    let [left, right]: [Vec<isize>; 2] = case.attr("axes").or_else(|_| {
        case.attr("axes").map(|count: isize| [Vec::from_iter(-count..0), Vec::from_iter(0..count)])
    })?;
    one(x[0].try_tensordot(case.tensor::<T>(1)?, (Axes::new(&left), Axes::new(&right)))?)
}
