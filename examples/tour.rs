//! A walk through the API: `cargo run --example tour`.
//!
//! The types on the `let`s are there to be read. The compiler would infer each of them.

use tensor_core::Result;
use tensor_core::prelude::*;

/// Prints each expression and its value.
macro_rules! show {
    ($($value:expr),+) => {$(
        println!("> {}\n{}", stringify!($value), $value);
    )+};
}

fn making() {
    let matrix: Tensor<f32, shape![2, 3]> = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    show!(matrix, scalar(4), tensor![f16: 0.5, 1.5], tensor![true, false]);
    show!(Tensor::<i32, shape![2, 2]>::eye(), Tensor::range_by(10, 0, -4));
    show!(matrix.dtype(), matrix.rank(), matrix.len(), matrix[[1, 2]], matrix.cast::<u8>());
    println!("A precision applies to every element:\n{:.2}", matrix.sqrt());
}

fn arithmetic() {
    let (column, row) = (tensor![[1.0], [2.0], [3.0]], tensor![1.0, 2.0, 3.0, 4.0]);
    let table: Tensor<f32, shape![3, 4]> = &column * &row;
    // `&table + tensor![1.0, 2.0]` does not compile: 4 and 2 do not broadcast.
    show!(table, table.greater(5.0).select(&table, 0.0), tensor![7, -7].floor_div(2));

    let gram: Tensor<f32, shape![3, 3]> = table.matmul(table.transpose());
    show!(gram, table.matmul(&row));
}

fn reductions() {
    let x = tensor![[1.0, 2.0, 3.0], [6.0, 5.0, 4.0]];
    show!(x.sum(..).item(), x.mean(axis![0]), x.argmax(axis![-1]));
    show!(&x - x.max(axis![-1].keep()), x.softmax(axis![-1]));
}

fn indexing() {
    let mut x = Tensor::<i32, shape![3, 4]>::counting(0, 1);
    let corner: Tensor<i32, shape![2, 2]> = x.slice(s![1:, ::-2]);
    let start = 1;
    let rest: Tensor<i32, shape![3, None]> = x.slice(s![:, start:]);
    show!(x, corner, rest, x.gather([2, 0], axis![0]), x.boolean_mask(x.greater(8), axis![0]));

    // Tensors are values, so the slices above keep what they had.
    x.assign_slice(s![..., -1], 0);
    show!(x, corner);
}

fn shapes() {
    let x = tensor![[1, 2, 3], [4, 5, 6]];
    let tall: Tensor<i32, shape![3, 2]> = x.reshape(dims![3, -1]);
    let wide: Tensor<i32, shape![2, 6]> = concat((&x, &x), axis![1]);
    let [top, bottom] = x.unstack(axis![0]);
    show!(tall, wide, stack([&bottom, &top]), top.pad(dims![2], dims![0], PadMode::Reflect));
    show!(map_fn(&x, |row| row.sum(..)));

    let images = Tensor::<f32, shape![1, 9, 9, 1]>::ones();
    let filter = Tensor::<f32, shape![3, 3, 1, 1]>::ones();
    let features: Tensor<f32, shape![1, 4, 4, 1]> =
        images.conv2d(&filter, VALID.strides(dims![2, 2]));
    show!(features.squeeze(..));
}

fn run_time_sizes() -> Result<()> {
    let values = vec![1, 2, 3, 4, 5, 6];
    let rows = values.len() / 3;
    let x = Tensor::<i32, shape![None, 3]>::from_vec(values, dims![rows, 3])?;
    show!(x.clone().try_into_shape::<shape![2, 3]>()?);
    if let Err(error) = x.try_add(Tensor::<i32, shape![5, 3]>::ones()) {
        show!(error);
    }

    // Two names never match, so swapped axes are caught even when their sizes are equal.
    dim!(Batch, Seq);
    let (batch, seq) = (Batch::new(2), Seq::new(2));
    let tokens = Tensor::<i32, shape![Batch, Seq]>::ones_of(dims![batch, seq]);
    let lengths: Tensor<i32, shape![Batch]> = tokens.sum(axis![1]);
    show!(lengths);
    Ok(())
}

fn storage() {
    // An `Inline` is a plain array: it is `Copy`, can be a constant and needs no allocator.
    const TURN: Inline<f32, shape![2, 2]> = inline![[0.0, -1.0], [1.0, 0.0]];
    let borrowed: View<f32, shape![2, 2]> = TURN.view();
    show!(TURN.matmul(inline![1.0, 0.0]), borrowed.transpose());

    // A `Variable` is the one thing that changes under all of its clones.
    let total = Variable::new(tensor![1.0, 2.0]);
    let before = total.read();
    total.clone().assign_add([10.0, 20.0]);
    show!(before, total.read());
}

/// The bias and the activation run on each finished block of the product.
#[function]
fn dense<Rows: Dim, const I: usize, const O: usize>(
    x: &Tensor<f32, shape![Rows, I]>,
    w: &Tensor<f32, shape![I, O]>,
    b: &Tensor<f32, shape![O]>,
) -> Tensor<f32, shape![Rows, O]> {
    (x.matmul(w) + b).relu()
}

fn functions_and_gradients() {
    let (x, w, b) = (tensor![[1.0, 2.0]], tensor![[1.0, -1.0], [1.0, -1.0]], tensor![0.5, 0.5]);
    let (loss, gradient) = value_and_grad(&w, |w| dense(&x, w, &b).sum(..));
    show!(dense(&x, &w, &b), loss, gradient);
}

fn uneven_data() {
    let words = tensor!["tensors have shapes", "compilers check"].split_whitespace();
    let rows = ragged![[1, 2, 3], [], [4]];
    show!(words, rows, rows.to_dense(), Sparse::from_dense(&tensor![[0, 7], [0, 0]]));
}

fn datasets() -> Result<()> {
    let pairs = (tensor![[1, 2], [3, 4], [5, 6]], tensor![0, 1, 0]);
    for batch in Dataset::from_tensor_slices(pairs).batch(2) {
        let (features, labels) = batch?;
        show!(features, labels);
    }
    Ok(())
}

fn main() -> Result<()> {
    let chapter = |title: &str| println!("\n== {title} ==");
    chapter("Making and asking");
    making();
    chapter("Arithmetic and broadcasting");
    arithmetic();
    chapter("Reductions");
    reductions();
    chapter("Indexing");
    indexing();
    chapter("Shapes that the compiler computes");
    shapes();
    chapter("Sizes known at run time");
    run_time_sizes()?;
    chapter("Storage");
    storage();
    chapter("Functions and gradients");
    functions_and_gradients();
    chapter("Strings, ragged and sparse tensors");
    uneven_data();
    chapter("Datasets");
    datasets()
}
