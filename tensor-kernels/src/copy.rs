//! Moving elements between layouts.

use super::positions::{Axis, Positions};
use super::reader::Runs;
use super::{Isa, Output, Strided, transpose};
use crate::axis_vec::AxisVec;
use crate::bits::{self, with_bits};
use crate::element::Element;

/// Appends the elements of `x` in row-major order.
#[inline(never)]
#[allow(unsafe_code)]
pub fn copy<T: Element>(isa: Isa, out: &mut Output<'_, T>, x: Strided<'_, T>) {
    #[inline(always)]
    fn copy_as<T: Element, B: Element>(isa: Isa, out: &mut Output<'_, T>, x: Strided<'_, T>) {
        // SAFETY: `with_bits` chose `B`, and only elements of `x` are written.
        unsafe {
            bits::fill_as(out, x.len(), |out| gathered(isa, out, bits::strided_as::<T, B>(x)))
        }
    }

    #[inline(never)]
    fn gathered<B: Element>(isa: Isa, out: &mut Output<'_, B>, x: Strided<'_, B>) {
        if !transpose::try_copy(isa, out, x) {
            let runs = Runs::new(x);
            out.fill_split(1, |start, out| runs.append(x.data, out, start, out.remaining()));
        }
    }

    match x.as_slice() {
        Some(values) => out.extend_from_slice(values),
        None => with_bits!(copy_as::<T>(isa, out, x)),
    }
}

/// An operand that is to be read in row-major order. If it is large and transposed, that would miss the
/// cache at every element, and this holds a copy that was made tile by tile.
pub struct RowMajor<'a, T> {
    x: Strided<'a, T>,
    #[cfg(feature = "alloc")]
    copy: Option<(crate::Buffer<T>, AxisVec<isize>)>,
}

impl<'a, T: Element> RowMajor<'a, T> {
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    pub fn new(isa: Isa, x: Strided<'a, T>) -> Self {
        Self {
            x,
            #[cfg(feature = "alloc")]
            copy: match x.strides.last() {
                Some(..-1 | 2..) if !cfg!(target_os = "none") => Self::copy(isa, x, false),
                _ => None,
            },
        }
    }

    /// The same, with a copy too where `x` lies in runs of a few elements.
    #[inline(always)]
    pub fn closed(isa: Isa, x: Strided<'a, T>) -> Self {
        #[cfg(feature = "alloc")]
        if !cfg!(target_os = "none") && x.as_slice().is_none() {
            return Self { x, copy: Self::copy(isa, x, true) };
        }
        Self::new(isa, x)
    }

    /// `x` as it lies.
    #[inline(always)]
    pub fn uncopied(x: Strided<'a, T>) -> Self {
        Self {
            x,
            #[cfg(feature = "alloc")]
            copy: None,
        }
    }

    #[cfg(feature = "alloc")]
    #[inline(never)]
    fn copy(
        isa: Isa,
        x: Strided<'a, T>,
        closes: bool,
    ) -> Option<(crate::Buffer<T>, AxisVec<isize>)> {
        // A copy of a broadcast operand could be far larger than it is.
        if !(4096..=x.data.len()).contains(&x.len())
            || !(transpose::suits(x) || closes && Runs::new(x).are_short() && bits::is_plain::<T>())
        {
            return None;
        }
        let mut strides = AxisVec::filled(0, x.sizes.len());
        crate::row_major(x.sizes, &mut strides);
        Some((crate::Buffer::build(x.len(), &mut |out| copy(isa, out, x))?, strides))
    }

    #[inline(always)]
    pub fn strided(&self) -> Strided<'_, T> {
        #[cfg(feature = "alloc")]
        if let Some((copy, strides)) = &self.copy {
            return Strided { data: copy.as_slice(), offset: 0, strides, ..self.x };
        }
        self.x
    }
}

/// Fills `out` with what `work` gives for this layout once its axis `from` has moved `to` another place,
/// and moves that back. `work` gets the new sizes and strides. Without the memory, it does nothing.
#[cfg(feature = "alloc")]
#[inline(never)]
pub fn with_axis_moved<U: Element>(
    out: &mut Output<'_, U>,
    (sizes, strides): (&[usize], &[isize]),
    [from, to]: [usize; 2],
    work: &mut dyn FnMut(&mut Output<'_, U>, &[usize], &[isize]),
) -> Option<()> {
    fn shift<X>(axes: &mut [X], from: usize, to: usize) {
        if from < to { axes[from..=to].rotate_left(1) } else { axes[to..=from].rotate_right(1) }
    }

    let (mut moved, mut strides) = (AxisVec::from(sizes), AxisVec::from(strides));
    shift(&mut moved, from, to);
    shift(&mut strides, from, to);
    let result = crate::Buffer::build(out.remaining(), &mut |out| work(out, &moved, &strides))?;
    crate::row_major(&moved, &mut strides);
    shift(&mut strides, to, from);
    copy(
        Isa::best(),
        out,
        Strided { data: result.as_slice(), offset: 0, sizes, strides: &strides },
    );
    Some(())
}

/// Writes `source` to the elements of `target` that `offset` and `strides` reach.
pub fn assign<T: Element>(
    target: &mut [T],
    offset: usize,
    strides: &[isize],
    source: Strided<'_, T>,
) {
    update(target, offset, strides, source, T::clone_from);
}

/// Calls `change` with each of those elements and its partner in `source`.
pub fn update<T>(
    target: &mut [T],
    offset: usize,
    strides: &[isize],
    source: Strided<'_, T>,
    change: impl Fn(&mut T, &T),
) {
    assert!(strides.len() == source.sizes.len());
    if source.sizes.contains(&0) {
        return;
    }
    let to: AxisVec<Axis> = Axis::all(source.sizes, strides).collect();
    let from: AxisVec<Axis> = Axis::all(source.sizes, source.strides).collect();
    let (mut rank, mut write, mut read) = (to.len(), Axis::UNIT, Axis::UNIT);
    while rank > 0
        && let (Some(w), Some(r)) = (to[rank - 1].join(write), from[rank - 1].join(read))
    {
        (rank, write, read) = (rank - 1, w, r);
    }
    let (to, from) = (&to[..rank], &from[..rank]);
    for (to, from) in Positions::along(offset, to).zip(Positions::along(source.offset, from)) {
        match (write.stride, read.stride) {
            (1, 1) => {
                let pairs = target[to..][..write.size].iter_mut().zip(&source.data[from..]);
                pairs.for_each(|(own, other)| change(own, other));
            }
            (1, 0) => {
                let other = &source.data[from];
                target[to..][..write.size].iter_mut().for_each(|own| change(own, other));
            }
            _ => {
                for i in 0..write.size {
                    change(&mut target[write.step(to, i)], &source.data[read.step(from, i)]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Operand, Rng, collect, for_each_index};

    fn check_copy<T: Element>(x: &Operand<T>) {
        let expected = [std::vec![T::default()], x.to_vec(), std::vec![T::default()]].concat();
        for isa in Isa::available() {
            let copied = collect(expected.len(), |out| {
                out.push(T::default());
                copy(isa, out, x.strided());
                out.push(T::default());
            });
            assert!(copied == expected, "{:?} {:?}", x.sizes, x.strides);
        }
    }

    #[test]
    fn copy_appends_any_layout_in_row_major_order() {
        let rng = &mut Rng::new(6);
        for case in 0..300 {
            let sizes = rng.sizes(case % 5, 6000);
            check_copy(&Operand::random(rng, &sizes, |rng| rng.bits() as u8));
            check_copy(&Operand::random(rng, &sizes, |rng| rng.bits() as u32));
        }
    }

    #[test]
    fn copy_transposes_tiles_edges_and_split_work() {
        let rng = &mut Rng::new(7);
        let shapes = [
            [1, 8, 1, 8],
            [2, 16, 1, 32],
            [1, 37, 3, 50],
            [3, 70, 2, 9],
            [1, 3, 1, 99],
            [1, 70, 1, 256],
            [1, 523, 1, 1010],
        ];
        for [batch, rows, middle, columns] in shapes {
            let len = batch * rows * middle * columns;
            let strides =
                [len / batch, 1, rows, rows * middle].map(|stride| stride as isize).to_vec();
            let sizes = std::vec![batch, rows, middle, columns];
            let data: std::vec::Vec<u64> = (0..len).map(|_| rng.bits()).collect();
            let narrow = data.iter().map(|&x| x as u32).collect();
            check_copy(&Operand {
                data: narrow,
                offset: 0,
                sizes: sizes.clone(),
                strides: strides.clone(),
            });
            check_copy(&Operand { data, offset: 0, sizes, strides });
        }
    }

    #[test]
    #[cfg(feature = "alloc")]
    fn copy_clones_elements_that_own_memory() {
        let rng = &mut Rng::new(8);
        for case in 0..60 {
            let sizes = rng.sizes(case % 4, 600);
            check_copy(&Operand::random(rng, &sizes, |rng| {
                crate::element::ByteString::from(&rng.bits().to_le_bytes())
            }));
        }
    }

    #[test]
    fn assign_writes_the_reached_elements_and_no_others() {
        let rng = &mut Rng::new(9);
        for case in 0..400 {
            let sizes = rng.sizes(case % 5, 1000);
            let [mut target, source] = [(); 2].map(|()| Operand::random(rng, &sizes, Rng::bits));
            let mut expected = target.data.clone();
            for_each_index(&sizes, |index| {
                expected[target.strided().position(index)] = source.at(index)
            });
            assign(&mut target.data, target.offset, &target.strides, source.strided());
            assert_eq!(target.data, expected);
        }
    }
}
