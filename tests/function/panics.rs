//! A panic names the line of its operation, whatever the macro has made of the operands.

use std::cell::Cell;
use std::panic::{self, catch_unwind};

use tensor_core::prelude::*;

type Open = Tensor<f32, shape![None, None]>;

thread_local! {
    static LINE: Cell<u32> = const { Cell::new(0) };
}

/// The line that first uses `operands[0]`. Each later one uses the next.
const FIRST_LINE: u32 = line!() + 4;
#[function]
fn misfit(x: Open, operands: &[Open; 10]) -> Open {
    let [w, b, c, d, e, f, g, h, i, j] = operands;
    let shared = x.matmul(w).relu();
    let left = x.matmul(w) + b;
    let right = c * x.matmul(w);
    let stored = x.transpose() - d;
    let fused = stored * stored + e;
    let mut borrowed = x + f;
    borrowed += g * g + 1.0;
    let copied = borrowed + std::mem::replace(&mut borrowed, h.clone()) * h;
    let element = (i * i + 1.0)[[19, 19]];
    let reshaped = (j * j + 1.0).reshape(dims![400]);
    shared + left + right + fused + copied + x * element + reshaped[0]
}

#[test]
fn a_panic_names_the_line_of_its_operation() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        LINE.set(panic.location().filter(|at| at.file() == file!()).map_or(0, |at| at.line()));
        usual(panic);
    }));
    let sized = |n: usize| Open::ones_of(dims![n, n]);
    let lines: [u32; 10] = std::array::from_fn(|wrong| {
        let operands = std::array::from_fn(|at| sized(if at == wrong { 3 } else { 20 }));
        assert!(catch_unwind(|| misfit(sized(20), &operands)).is_err());
        LINE.get()
    });
    assert_eq!(lines, std::array::from_fn(|line| FIRST_LINE + line as u32));
}

/// The macro cannot see a use that another macro's output adds after what it takes for the last.
#[test]
#[should_panic = "there is no element [99] in shape [100]"]
fn a_tensor_that_has_given_its_buffer_away_has_no_elements_to_index() {
    use tensor_core::__private::fuse::{
        Group, Here, Hold, NoAnchor, PhantomData, Unary, functions,
    };

    let mut x = Tensor::<f32, shape![100]>::ones();
    let negated = Unary::<functions::Neg, Here>(PhantomData);
    let result: Result<Tensor<f32, shape![100]>, _> =
        Group((((), Hold(&mut x).hold().node()), negated), &NoAnchor).run(true);
    assert!(result.is_ok_and(|result| result[99] == -1.0));
    let _ = x[99];
}
