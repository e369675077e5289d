//! The elements along an axis in order, and where each came from.

use core::cmp::Ordering;

use super::*;
use crate::kernels::copy;
use crate::kernels::element::math::Ordered;
use crate::kernels::element::{Real, cast};
#[cfg(feature = "alloc")]
use crate::kernels::sort;

/// A longer lane is sorted as integer keys.
#[cfg(feature = "alloc")]
const LONG: usize = 12;

/// NaN counts as the largest, and equal elements keep their order.
///
/// It has two results: the `i64` positions along the axis, and the elements at them. Where nothing
/// records it, either is computed alone.
#[derive(Clone, Copy)]
pub struct Sort {
    pub axis: usize,
    pub descending: bool,
    /// False for a result that is held in place.
    pub may_allocate: bool,
}

impl Primitive for Sort {
    #[inline]
    fn name(&self) -> &'static str {
        "argsort"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}, descending={}", self.axis, self.descending)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, _: Term) -> Result<()> {
        let Some(g) = step.gradient_of_result(1) else { return Ok(()) };
        let (rank, last) = (step.rank(0), step.rank(0) - 1);
        let turned = |term: Term| term.exchanged(rank, [self.axis, last]);
        let positions = turned(step.kernels.term(step.value.clone()));
        let sum = turned(step.take(0)).scatter_add(Gather { axis: last, batch_dims: last }, positions, turned(g));
        step.give(0, turned(sum))
    }
}

impl Sort {
    /// The call that gives both results.
    #[cfg(feature = "alloc")]
    pub fn both<T: Real>(self) -> Call {
        let evaluator: Evaluator = |op, x| {
            let positions = evaluate::<Positions<T>, Self>(op, x)?;
            let (own, axis) = (x[0].operand(), Self::of(op).axis);
            let (mut strides, elements) = (AxisVec::from(own.strides), own.elements.typed::<T>());
            let step = core::mem::take(&mut strides[axis]);
            let sorted = crate::allocate("sort", own.sizes, &mut |out| {
                let starts = crate::kernels::positions::Positions::new(own.offset, own.sizes, &strides);
                for (start, &at) in starts.zip(positions.buffer().as_slice().typed::<i64>()) {
                    out.push(elements[start.wrapping_add_signed(at as isize * step)]);
                }
                Ok(())
            })?;
            let sorted = Value::new(crate::kernels::AnyBuffer::new(sorted), own.sizes);
            Ok(positions.with_results(alloc::vec![sorted]))
        };
        Call { op: self.into(), evaluator }
    }

    #[inline(always)]
    fn compare<T: Real>(self, a: &T, b: &T) -> Ordering {
        let is_nan = |x: &T| x.partial_cmp(x).is_none();
        let order = a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)));
        if self.descending { order.reverse() } else { order }
    }

    /// Sorts narrow elements as integer keys.
    #[cfg(feature = "alloc")]
    fn by_keys<T: Real>(self, lane: &mut [T]) {
        let (copy, mut order) = (lane.to_vec(), alloc::vec![0; lane.len()]);
        sort::positions(Isa::best(), &mut order, |at| copy[at], self.descending);
        lane.iter_mut().zip(order).for_each(|(place, at)| *place = copy[at as usize]);
    }

    /// Turns lanes that are not rows into rows, sorts those, and turns them back, if there is the memory.
    #[cfg(feature = "alloc")]
    fn in_rows<Types>(self, out: &mut Output<'_, <Self as Compute<Types>>::Out>, x: &Operand<'_>) -> Option<Result<()>>
    where
        Self: Compute<Types>,
    {
        if !self.may_allocate || x.sizes[self.axis + 1..].iter().all(|&size| size == 1) {
            return None;
        }
        let (last, mut outcome) = (x.rank() - 1, Ok(()));
        copy::with_axis_moved(out, (x.sizes, x.strides), [self.axis, last], &mut |out, sizes, strides| {
            outcome = Self { axis: last, ..self }.fill(out, &[Operand { sizes, strides, ..*x }], sizes);
        })?;
        Some(outcome)
    }

    /// Zero and minus zero are equal, so in a sorted lane they take the order that they have in its `source`.
    #[inline(always)]
    fn restore_zeros<T: Real>(self, lane: &mut [T], stride: usize, source: impl ExactSizeIterator<Item = T>) {
        let (mut first, mut span) = (0, source.len());
        while span > 1 {
            let (half, is_before) = (span / 2, |x: T| if self.descending { !x.le(&T::ZERO) } else { x < T::ZERO });
            first += usize::from(is_before(lane[(first + half - 1) * stride])) * half;
            span -= half;
        }
        let (rest, is_zero) = (&mut lane[first * stride..], |x: &T| *x == T::ZERO);
        let mut signs = rest.iter().step_by(stride).copied().take_while(is_zero).map(|x| cast::<T, f64>(x).is_sign_negative());
        if signs.next().is_some_and(|sign| signs.any(|other| other != sign)) {
            rest.iter_mut().step_by(stride).zip(source.filter(is_zero)).for_each(|(place, zero)| *place = zero);
        }
    }

    /// So do NaNs, whatever their signs and payloads.
    #[inline(always)]
    fn restore_nans<T: Real>(self, lane: &mut [T], stride: usize, source: impl DoubleEndedIterator<Item = T>) {
        let (is_nan, places) = (|x: &T| x.widen().is_nan(), lane.iter_mut().step_by(stride));
        let restore = |(place, nan): (&mut T, T)| *place = nan;
        match self.descending {
            true => places.take_while(|x| is_nan(x)).zip(source.filter(is_nan)).for_each(restore),
            false => places.rev().take_while(|x| is_nan(x)).zip(source.rev().filter(is_nan)).for_each(restore),
        }
    }

    /// Calls `each` with every lane of row-major `values`, from its first element, and its stride.
    fn lanes<X>(self, values: &mut [X], sizes: &[usize], mut each: impl FnMut(&mut [X], usize)) {
        let (len, inner) = (sizes[self.axis], sizes[self.axis + 1..].iter().product::<usize>());
        for block in values.chunks_exact_mut((len * inner).max(1)) {
            (0..inner).for_each(|first| each(&mut block[first..=first + (len - 1) * inner], inner));
        }
    }
}

/// Sorts every `stride`th element. It allocates nothing.
fn sort_lane<X: Copy>(lane: &mut [X], stride: usize, compare: impl Fn(&X, &X) -> Ordering + Copy) {
    let len = lane.len().div_ceil(stride);
    if stride == 1 {
        return lane.sort_unstable_by(compare);
    }
    // Shell's method, with gaps that shrink by about 2.2.
    let mut gap = len;
    while gap > 1 {
        gap = (gap * 5 / 11).max(1);
        for mut at in gap..len {
            while at >= gap && compare(&lane[(at - gap) * stride], &lane[at * stride]).is_gt() {
                lane.swap((at - gap) * stride, at * stride);
                at -= gap;
            }
        }
    }
}

/// The types of a sort that gives its elements alone.
pub struct Elements<T>(T);

impl<T: Real> Compute<Elements<T>> for Sort {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        #[cfg(feature = "alloc")]
        if let Some(outcome) = self.in_rows::<Elements<T>>(out, &x[0]) {
            return outcome;
        }
        let (x, mut others) = (x[0].strided::<T>(), Sizes::from(sizes));
        let (len, step) = (core::mem::replace(&mut others[self.axis], 1), x.strides[self.axis]);
        let mut starts = crate::kernels::positions::Positions::new(x.offset, &others, x.strides);
        copy::copy(Isa::best(), out, x);
        #[cfg(feature = "alloc")]
        let is_done = const { sort::sorts_in_place::<T>() } && len > 0 && sizes[self.axis + 1..].iter().all(|&size| size == 1);
        #[cfg(not(feature = "alloc"))]
        let is_done = false;
        #[cfg(feature = "alloc")]
        if is_done && !sort::elements(Isa::best(), out.written(), len, self.descending) {
            return Ok(());
        }
        self.lanes(out.written(), sizes, |lane, stride| {
            match stride {
                _ if is_done => {}
                #[cfg(feature = "alloc")]
                1 if const { !sort::sorts_in_place::<T>() } && len > LONG && self.may_allocate => self.by_keys(lane),
                _ => sort_lane(lane, stride, |a, b| self.compare(a, b)),
            }
            let start = starts.next().unwrap_or_default();
            if const { !T::DTYPE.is_integer() } {
                let source = (0..len).map(|at| x.data[start.wrapping_add_signed(at as isize * step)]);
                self.restore_zeros(lane, stride, source.clone());
                self.restore_nans(lane, stride, source);
            }
        });
        Ok(())
    }
}

/// The types of a sort that gives its positions alone.
pub struct Positions<T>(T);

impl<T: Real> Compute<Positions<T>> for Sort {
    type Out = i64;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        #[cfg(feature = "alloc")]
        if let Some(outcome) = self.in_rows::<Positions<T>>(out, &x[0]) {
            return outcome;
        }
        let source = x[0].in_rows::<T>(out.remaining());
        let (x, mut others) = (source.strided(), Sizes::from(sizes));
        others[self.axis] = 1;
        let mut starts = crate::kernels::positions::Positions::new(x.offset, &others, x.strides);
        self.lanes(out.fill(0), sizes, |lane, stride| {
            let (start, step) = (starts.next().unwrap_or_default(), x.strides[self.axis]);
            let element = |at: &i64| &x.data[start.wrapping_add_signed(*at as isize * step)];
            #[cfg(feature = "alloc")]
            if stride == 1 && lane.len() <= sort::FEW {
                return sort::few_positions(Isa::best(), lane, |at| *element(&(at as i64)), self.descending);
            } else if stride == 1 && self.may_allocate {
                return sort::positions(Isa::best(), lane, |at| *element(&(at as i64)), self.descending);
            }
            lane.iter_mut().step_by(stride).zip(0..).for_each(|(place, at)| *place = at);
            sort_lane(lane, stride, |a, b| self.compare(element(a), element(b)).then(a.cmp(b)));
        });
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn zeros_and_nans_keep_their_order_whatever_their_signs() {
        let nan = |at: usize| f64::from_bits(f64::NAN.to_bits() | (at as u64 * 7 % 5) | (at as u64) << 63);
        for (len, columns, descending, may_allocate) in [(9, 1, false, true), (40, 1, true, true), (50, 1, true, true), (50, 2, false, true), (41, 1, false, false), (90, 2, true, false), (90, 2, false, true)] {
            let values = Vec::from_iter((0..len * columns).map(|at| [0.0, -1.0, if len == 50 { 1.0 } else { -0.0 }, nan(at), 3.0, 2.0, 0.0][at * at % 11 % 7]));
            let sort = Sort { axis: 0, descending, may_allocate };
            let sorted = run::<f64>(Compute::<Elements<f64>>::call(sort), &[&array(&[len, columns], values.clone())]);
            let mut want = Vec::from_iter(values.into_iter().step_by(columns));
            want.sort_by(|a, b| sort.compare(a, b));
            assert!(sorted.iter().step_by(columns).map(|x| x.to_bits()).eq(want.iter().map(|x| x.to_bits())), "{len}");
        }
    }

    #[test]
    fn columns_of_any_length_sort_as_the_standard_library_does() {
        for (len, descending) in [(0, false), (1, true), (37, false), (37, true), (1500, false), (1500, true)] {
            let values: Vec<i32> = (0..2 * len as i32).map(|at| at * 7919 % 23).collect();
            let (x, sort) = (array(&[len, 2], values.clone()), Sort { axis: 0, descending, may_allocate: true });
            let positions = run::<i64>(Compute::<Positions<i32>>::call(sort), &[&x]);
            let sorted = run::<i32>(Compute::<Elements<i32>>::call(sort), &[&x]);
            for column in 0..2 {
                let mut want: Vec<usize> = (0..len).collect();
                want.sort_by_key(|at| values[2 * at + column] * if descending { -1 } else { 1 });
                assert!((0..len).all(|at| positions[2 * at + column] == want[at] as i64));
                assert!((0..len).all(|at| sorted[2 * at + column] == values[2 * want[at] + column]));
            }
        }
    }

    #[test]
    fn the_second_result_has_derivatives() {
        check_function(&[&array(&[3, 2], [3.0, 1.0, -2.0, 5.0, 0.5, 2.0])], &|x| {
            let positions = Sort { axis: 0, descending: false, may_allocate: true }.both::<f64>().apply(&mut [x[0].clone()]);
            Nth(1).call().apply(&mut [positions.unwrap()]).unwrap()
        });
    }
}
