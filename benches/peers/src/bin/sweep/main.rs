//! The Rust side of the sweep: it takes cases from sweep.py on its input, and keeps its own time.
//!
//! A request is a line. `array TYPE LAYOUT SIZES..` is followed by the elements' bytes. `load NAME
//! NUMBERS..` makes a case of the arrays so far, and gives its contenders and their results. `time
//! CONTENDER CALLS` repeats one.

mod algebra;
mod gradients;
mod irregular;
mod operations;
mod peers;
mod work;

use std::error::Error;
use std::io::{BufRead, Read, Write};
use std::time::Instant;

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, DType, Primitive, bf16, f16};
use work::Work;

type Any<T> = Tensor<T, AnyShape>;

/// Every element travels as an f64.
fn array(words: &[&str], input: &mut impl Read) -> Result<AnyTensor, Box<dyn Error>> {
    fn laid_out<T: Primitive>(stored: &Any<f64>, layout: &str) -> AnyTensor {
        let stored = stored.cast::<T>();
        match layout {
            "transposed" => stored.matrix_transpose(),
            "sliced" => stored.narrow(1, stored.len_of(axis![-1]) - 3, axis![-1]),
            _ => stored,
        }
        .into()
    }

    let [dtype, layout, sizes @ ..] = words else { return Err("an array needs a type".into()) };
    let sizes = sizes.iter().map(|size| size.parse()).collect::<Result<Vec<usize>, _>>()?;
    let mut bytes = vec![0; 8 * sizes.iter().product::<usize>()];
    input.read_exact(&mut bytes)?;
    let values = bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
    let stored = &Tensor::from_vec(values.collect(), sizes)?;
    Ok(match *dtype {
        "float16" => laid_out::<f16>(stored, layout),
        "bfloat16" => laid_out::<bf16>(stored, layout),
        "float32" => laid_out::<f32>(stored, layout),
        "float64" => laid_out::<f64>(stored, layout),
        "int8" => laid_out::<i8>(stored, layout),
        "int32" => laid_out::<i32>(stored, layout),
        "int64" => laid_out::<i64>(stored, layout),
        _ => laid_out::<bool>(stored, layout),
    })
}

fn ours(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
    let of_its_type = || match x.first()?.dtype() {
        DType::F32 => algebra::of_singles(name, x, numbers)
            .or_else(|| operations::of_floats::<f32>(name, x, numbers)),
        DType::F64 => algebra::of_doubles(name, x, numbers)
            .or_else(|| operations::of_floats::<f64>(name, x, numbers)),
        _ => operations::of_numbers::<i32>(name, x, numbers),
    };
    operations::of_set_types(name, x, numbers)
        .or_else(|| irregular::of_any_type(name, x))
        .or_else(|| gradients::of(name, x, numbers))
        .or_else(of_its_type)
}

fn main() -> Result<(), Box<dyn Error>> {
    if !std::env::args().any(|argument| argument == "--serve") {
        println!("Run the sweep with `python benches/sweep/sweep.py`.");
        return Ok(());
    }
    let (mut input, mut output) = (std::io::stdin().lock(), std::io::stdout().lock());
    let (mut line, mut arrays, mut layouts, mut contenders) =
        (String::new(), Vec::new(), Vec::new(), Vec::new());
    writeln!(output, "{}", tensor_core::InstructionSet::current())?;
    while input.read_line(&mut line)? > 0 {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["array", ref words @ ..] => {
                arrays.push(array(words, &mut input)?);
                layouts.push(words[1].to_owned());
            }
            ["load", name, ref numbers @ ..] => {
                let numbers = numbers.iter().map(|n| n.parse()).collect::<Result<Vec<_>, _>>()?;
                let (x, layouts) = (std::mem::take(&mut arrays), std::mem::take(&mut layouts));
                contenders = peers::of(name, &x, &layouts, &numbers);
                contenders.push((
                    "ours",
                    ours(name, &x, &numbers).ok_or(format!("no operation `{name}`"))?,
                ));
                writeln!(output, "{}", contenders.len())?;
                for (contender, Work { result, .. }) in &contenders {
                    writeln!(output, "{contender} {}", result.len())?;
                    output
                        .write_all(&Vec::from_iter(result.iter().flat_map(|x| x.to_ne_bytes())))?;
                }
            }
            ["time", contender, calls] => {
                let found = contenders.iter().find(|(name, _)| *name == contender);
                let (work, start) =
                    (&found.ok_or("no such contender is loaded")?.1, Instant::now());
                (0..calls.parse::<u64>()?).for_each(|_| (work.call)());
                writeln!(output, "{}", start.elapsed().as_secs_f64())?;
            }
            _ => return Err(format!("unknown request {line:?}").into()),
        }
        output.flush()?;
        line.clear();
    }
    Ok(())
}
