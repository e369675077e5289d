//! The cross-entropy of rows of logits, and its gradient.
//!
//! A row of a few classes would leave most of a vector empty. So several are turned into columns and
//! worked on side by side.

use super::isa::Vectorize;
use super::reader::{CHUNK, Reader};
use super::reduce::{below, whole_and_rest};
use super::scratch::Scratch;
use super::{Isa, Output, Strided};
use crate::element::Float;
use crate::element::math::{Analytic, Arithmetic, FloatMath};

/// The rows that are read at once.
const READ: usize = if cfg!(target_os = "none") { 1 } else { 8 };

/// The rows that are worked on side by side: several vectors, since each step waits for the last.
const ROWS: usize = if cfg!(target_os = "none") { 1 } else { 4 * READ };

/// The most classes that these kernels take. Longer rows fill the vectors of `softmax`.
pub const FEW_CLASSES: usize = CHUNK / READ;

/// Roughly how many additions one logit costs.
const COST: usize = 6;

/// Minus the log-softmax of each row of `logits` at its label, which must be one of the classes.
pub fn losses<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    logits: Strided<'_, T>,
    labels: Strided<'_, i64>,
) {
    let classes = logits.sizes[labels.sizes.len()];
    assert!(classes <= FEW_CLASSES && out.remaining() == labels.len());
    out.fill_split(COST * classes.max(1), |first, out| {
        isa.vectorize_narrowly(Rows { out, logits, labels, first, gradient: None })
    });
}

/// The gradient of the logits, given that of the [`losses`].
#[cfg(feature = "alloc")]
pub fn gradient<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    logits: Strided<'_, T>,
    labels: Strided<'_, i64>,
    gradient: Strided<'_, T>,
) {
    let classes = logits.sizes[labels.sizes.len()];
    assert!(classes <= FEW_CLASSES && out.remaining() == logits.len());
    if out.remaining() > 0 {
        let piece = super::parallel::piece_len(out.remaining(), COST).next_multiple_of(classes);
        out.fill_pieces(piece, &|start, out| {
            let (first, gradient) = (start / classes, Some(gradient));
            isa.vectorize_narrowly(Rows { out, logits, labels, first, gradient })
        });
    }
}

/// Fills `out` for the rows from `first` on: with their gradients if it has one, or else their losses.
struct Rows<'a, 'o, T> {
    out: &'a mut Output<'o, T>,
    logits: Strided<'a, T>,
    labels: Strided<'a, i64>,
    first: usize,
    gradient: Option<Strided<'a, T>>,
}

impl<T: Float> Vectorize for Rows<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, logits, labels, mut first, gradient } = self;
        let classes = logits.sizes[labels.sizes.len()];
        // The losses never read `weights`.
        let mut weights = Reader::new(gradient.unwrap_or(logits));
        let (mut logits, mut labels) = (Reader::new(logits), Reader::new(labels));
        let mut columns = Scratch::<[T::Wide; ROWS], FEW_CLASSES>::new();
        let columns = columns.filled(classes, [T::Wide::of(0.0); ROWS]);
        let (out, each) = (out.fill(T::ZERO), if gradient.is_some() { classes } else { 1 });
        for out in out.chunks_mut(ROWS * each) {
            // The lanes after the last row are worked on too, and ignored.
            let rows = if out.len() == ROWS * each { ROWS } else { out.len() / each };
            let (labels, mut chosen) = (labels.read(first, rows), [T::Wide::ZERO; ROWS]);
            for (part, labels) in labels.chunks(READ).enumerate().take(ROWS / READ) {
                let values = logits.read((first + part * READ) * classes, labels.len() * classes);
                let lines: [&[T]; READ] = core::array::from_fn(|row| {
                    &values[row.min(labels.len() - 1) * classes..][..classes]
                });
                for (class, column) in columns[..classes].iter_mut().enumerate() {
                    column.as_chunks_mut::<READ>().0[part] =
                        core::array::from_fn(|row| lines[row][class].widen());
                }
            }
            for (row, (chosen, &label)) in chosen.iter_mut().zip(labels).enumerate() {
                *chosen = columns[label as usize][row];
            }
            let maxima = less_their_maxima(columns, rows.next_multiple_of(READ));
            for x in columns.as_flattened_mut() {
                *x = x.decay::<FMA>();
            }
            let (mut ones, mut rests) = ([T::Wide::ZERO; ROWS], [T::Wide::ZERO; ROWS]);
            for column in &*columns {
                for row in 0..ROWS {
                    let (whole, rest) = whole_and_rest(column[row]);
                    (ones[row], rests[row]) = (ones[row] + whole, rests[row] + rest);
                }
            }
            if gradient.is_some() {
                let mut scales = [T::Wide::ZERO; ROWS];
                scales
                    .iter_mut()
                    .zip(weights.read(first, rows))
                    .for_each(|(scale, weight)| *scale = weight.widen());
                for row in 0..ROWS {
                    scales[row] = scales[row] / (ones[row] + rests[row]);
                }
                for (row, &label) in labels.iter().enumerate().take(ROWS) {
                    let chosen = &mut columns[label as usize][row];
                    *chosen = *chosen - ones[row] - rests[row];
                }
                for column in &mut *columns {
                    for row in 0..ROWS {
                        column[row] = column[row] * scales[row];
                    }
                }
                for (row, out) in out.chunks_exact_mut(classes).enumerate().take(ROWS) {
                    for (x, column) in out.iter_mut().zip(&*columns) {
                        *x = T::narrow(column[row]);
                    }
                }
            } else {
                let mut logs = rests;
                for row in 0..ROWS {
                    logs[row] = (ones[row] - T::Wide::ONE + rests[row]).ln_1p::<FMA>();
                }
                for (row, loss) in out.iter_mut().enumerate().take(ROWS) {
                    *loss = T::narrow(logs[row] - below(chosen[row], maxima[row]));
                }
            }
            first += rows;
        }
    }
}

/// Takes their maxima from the first `rows`, and returns them. A NaN that they miss still reaches the total.
#[inline(always)]
fn less_their_maxima<W: FloatMath>(columns: &mut [[W; ROWS]], rows: usize) -> [W; ROWS] {
    let mut maxima = [W::LOWEST; ROWS];
    for column in &*columns {
        for row in 0..ROWS {
            maxima[row] = if maxima[row] > column[row] { maxima[row] } else { column[row] };
        }
    }
    for column in columns {
        // With a constant count the compiler would unroll this, and then take the lanes one by one.
        for (x, &max) in column[..rows].iter_mut().zip(&maxima) {
            *x = below(*x, max);
        }
    }
    maxima
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng, collect};

    #[test]
    fn losses_and_gradients_of_any_layout_follow_their_formulas() {
        let rng = &mut Rng::new(31);
        let small = (0..200).map(|case| (case % 41, 1 + case % FEW_CLASSES));
        // The last is large enough to be split.
        for (rows, classes) in small.chain([(20_001, 7)]) {
            let x = Operand::random(rng, &[rows, classes], |rng| rng.uniform(-30.0, 30.0) as f32);
            let labels = Operand::random(rng, &[rows], |rng| rng.below(classes) as i64);
            let weights = Operand::random(rng, &[rows], |rng| rng.uniform(-1.0, 1.0) as f32);
            let (mut want_losses, mut want_gradient) = (Vec::new(), Vec::new());
            let each = labels.to_vec().into_iter().zip(weights.to_vec());
            for (row, (label, weight)) in x.to_vec().chunks(classes).zip(each) {
                let total: f64 = row.iter().map(|&x| libm::exp(x.into())).sum();
                want_losses.push(libm::log(total) - f64::from(row[label as usize]));
                want_gradient.extend((0..).zip(row).map(|(class, &x)| {
                    (libm::exp(x.into()) / total - f64::from(class == label)) * f64::from(weight)
                }));
            }
            for isa in Isa::available() {
                let (x, labels, weights) = (x.strided(), labels.strided(), weights.strided());
                let got_losses = collect(rows, |out| losses(isa, out, x, labels));
                let got_gradient = collect(x.len(), |out| gradient(isa, out, x, labels, weights));
                for (got, want) in [(got_losses, &want_losses), (got_gradient, &want_gradient)] {
                    for (got, want) in got.into_iter().zip(want) {
                        let error = (f64::from(got) - want).abs();
                        assert!(error <= 1e-6 * want.abs().max(1.0), "{got} is not {want}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_nan_spoils_its_own_row_and_a_masked_class_none() {
        let values = std::vec![f32::NAN, 1.0, 2.0, 1.0, f32::NEG_INFINITY, 1.0];
        let x = Operand::contiguous(&[2, 3], values);
        let labels = Operand::contiguous(&[2], std::vec![2, 0]);
        for isa in Isa::available() {
            let got = collect(2, |out| losses(isa, out, x.strided(), labels.strided()));
            assert!(got[0].is_nan() && (got[1] - core::f32::consts::LN_2).abs() < 1e-6);
        }
    }
}
