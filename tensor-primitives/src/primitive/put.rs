//! Entries written or added to the places that a [`Pick`] would read them from: its transpose.

use super::*;
use crate::kernels::copy;
use crate::kernels::element::Number;
use crate::kernels::element::math::Arithmetic;
use crate::kernels::positions::Positions;
use crate::route::Route;

/// The operands are the target, the updates, and the route's indices if it has any. Of several
/// updates that are written to one place, the last stays.
#[derive(Clone, Copy)]
pub struct Put {
    pub route: Route,
    pub adds: bool,
    /// Whether it may take memory to keep long sums accurate.
    pub may_allocate: bool,
}

impl Primitive for Put {
    #[inline]
    fn name(&self) -> &'static str {
        match (self.route, self.adds) {
            (Route::Coordinates, true) => "scatter_nd_add",
            (Route::Coordinates, false) => "scatter_nd_update",
            (Route::Segments, _) => "segment_sum",
            _ => "put",
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        match self.route {
            Route::Coordinates | Route::Segments => String::new(),
            route => format!("{route:?}"),
        }
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let indices = &step.inputs()[2..];
        if step.wants(1) {
            let pick = Pick { route: self.route, once: !self.adds };
            step.give(1, g.clone().apply(pick, indices.iter().cloned()))?;
        }
        if self.adds || !step.wants(0) {
            return step.give(0, g);
        }
        step.give(0, g.put(*self, step.constant(0.0).broadcast_like(step.input(1)), indices))
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        if self.adds { evaluate::<Added<W>, Self> } else { evaluate::<Written<W>, Self> }
    }
}

#[cfg(feature = "alloc")]
impl Term {
    pub fn put(self, how: Put, updates: Self, indices: &[Value]) -> Self {
        self.apply(how, [updates.value].into_iter().chain(indices.iter().cloned()))
    }
}

impl Put {
    fn checked(self, x: &[Operand<'_>]) -> Result<Sizes> {
        let picked = self.route.picked(self.name(), x[0].sizes, x)?;
        if *picked != *x[1].sizes {
            let template = "these indices into shape [] need values of shape [], but got []";
            let error = Error::new(ErrorKind::Shape, self.name(), template);
            return Err(error.shape(x[0].sizes).shape(&picked).shape(x[1].sizes));
        }
        Ok(x[0].sizes.into())
    }

    /// The number of elements in an entry.
    fn width(self, x: &[Operand<'_>]) -> usize {
        x[0].sizes[self.route.entry_axis(x)..].iter().product()
    }

    /// Adds updates that lie in order, many entries at a time.
    #[cfg(feature = "alloc")]
    fn add_rows<T: Number>(
        self,
        sums: &mut crate::kernels::reduce::RowSums<'_, T::Wide>,
        x: &[Operand<'_>],
        mut rows: &[T],
        width: usize,
    ) {
        if let Some(entries) = self.route.listed_entries(x) {
            return sums.add_rows(Isa::best(), entries, rows);
        }
        if let Route::Coordinates | Route::Along { .. } = self.route {
            let mut entries = [0; 256];
            return self.route.numbers(x, &mut |starts| {
                entries.iter_mut().zip(starts).for_each(|(entry, &start)| *entry = start as i64);
                sums.add_rows(Isa::best(), &entries[..starts.len()], rows);
                rows = &rows[starts.len() * width..];
            });
        }
        let (mut entries, mut count) = ([0; 128], 0);
        self.route.each_entry(x, &mut |entry| {
            (entries[count], count) = (entry.map_or(-1, |entry| entry as i64), count + 1);
            if count == entries.len() || count * width == rows.len() {
                sums.add_rows(Isa::best(), &entries[..count], rows);
                (rows, count) = (&rows[count * width..], 0);
            }
        });
    }

    /// Gives `each` an element of the target and its update, and returns true, if the entries are single
    /// elements at coordinates, and the updates lie in order or are all one.
    #[cfg(feature = "alloc")]
    fn each_element<T: Element>(self, x: &[Operand<'_>], each: &mut impl FnMut(usize, &T)) -> bool {
        let (Route::Coordinates, 1, updates) = (self.route, self.width(x), x[1].strided::<T>()) else {
            return false;
        };
        if updates.len() > 1 && updates.strides.iter().all(|&stride| stride == 0) {
            self.route.numbers(x, &mut |entries| entries.iter().for_each(|&entry| each(entry, &updates.data[updates.offset])));
            return true;
        }
        let Some(mut rest @ [_, ..]) = updates.as_slice() else { return false };
        self.route.numbers(x, &mut |entries| {
            entries.iter().zip(rest).for_each(|(&entry, update)| each(entry, update));
            rest = &rest[entries.len()..];
        });
        true
    }

    /// Gives `each` an entry of the target, a place in that entry, and where the updates for it lie.
    fn runs(self, x: &[Operand<'_>], each: &mut dyn FnMut(usize, usize, core::ops::Range<usize>)) {
        if x[1].sizes.contains(&0) {
            return;
        }
        let (width, is_whole, mut next) = (self.width(x), x[1].is_contiguous(), x[1].offset);
        let mut places = Positions::new(x[1].offset, x[1].sizes, x[1].strides);
        self.route.each_entry(x, &mut |entry| {
            for column in 0..if is_whole { 1 } else { width } {
                let start = if is_whole { next } else { places.next().unwrap_or_default() };
                next = start + if is_whole { width } else { 1 };
                if let Some(entry) = entry {
                    each(entry, column, start..next);
                }
            }
        });
    }
}

/// The types of a [`Put`] that overwrites.
pub struct Written<T>(T);

impl<T: Element> Compute<Written<T>> for Put {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.checked(x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        let (target, width, updates) = (out.written(), self.width(x), x[1].elements.typed::<T>());
        #[cfg(feature = "alloc")]
        if self.each_element(x, &mut |entry, update: &T| target[entry].clone_from(update)) {
            return Ok(());
        }
        self.runs(x, &mut |entry, column, run| {
            target[entry * width + column..][..run.len()].clone_from_slice(&updates[run]);
        });
        Ok(())
    }
}

/// The types of a [`Put`] that adds.
pub struct Added<T>(T);

impl<T: Number> Compute<Added<T>> for Put {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.checked(x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _sizes: &[usize]) -> Result<()> {
        // Terms that lie in order are added whole entries at a time.
        #[cfg(feature = "alloc")]
        if let terms = x[1].strided::<T>()
            && self.may_allocate
            && terms.as_slice().is_none()
            && terms.len() <= terms.data.len()
            && let Some(copy) = crate::kernels::Buffer::build(terms.len(), &mut |out| copy::copy(Isa::best(), out, terms))
        {
            let (copy, mut x) = (Value::new(crate::kernels::AnyBuffer::new(copy), terms.sizes), x.to_vec());
            x[1] = copy.operand();
            return Compute::<Added<T>>::fill(self, out, &x, _sizes);
        }
        copy::copy(Isa::best(), out, x[0].strided());
        let (width, terms) = (self.width(x), x[1].elements.typed::<T>());
        #[cfg(feature = "alloc")]
        if const { !T::DTYPE.is_integer() }
            && self.may_allocate
            && width > 0
            && let Some(out) = out.downcast::<T::Wide>()
        {
            let mut sums = crate::kernels::reduce::RowSums::new(out.written(), width);
            if let Some(rows) = x[1].strided::<T>().as_slice().filter(|rows| !rows.is_empty()) {
                self.add_rows(&mut sums, x, rows, width);
                return Ok(());
            }
            self.runs(x, &mut |entry, column, run| {
                let row = if column == 0 { sums.row(entry) } else { sums.row_again(entry) };
                for (sum, term) in row[column..].iter_mut().zip(&terms[run]) {
                    *sum = sum.plus(term.widen());
                }
            });
            return Ok(());
        }
        let sums = out.written();
        #[cfg(feature = "alloc")]
        if self.each_element(x, &mut |entry, term: &T| sums[entry] = T::narrow(sums[entry].widen().plus(term.widen()))) {
            return Ok(());
        }
        self.runs(x, &mut |entry, column, run| {
            for (sum, term) in sums[entry * width + column..].iter_mut().zip(&terms[run]) {
                *sum = T::narrow(sum.widen().plus(term.widen()));
            }
        });
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn repeated_places_add_up_or_keep_the_last() {
    use crate::testing::*;
    let (target, indices) = (array(&[2, 2], [1.0, 2.0, 3.0, 4.0]), array(&[2, 1], [1i64, 1]));
    let updates = array(&[2, 2], [0.5, 2.5, 1.5, 3.5]).viewed(0, &[2, 2], &[1, 2]);
    for (adds, want) in [(true, [1.0, 2.0, 6.0, 9.0]), (false, [1.0, 2.0, 2.5, 3.5])] {
        let call = in_f64(Put { route: Route::Coordinates, adds, may_allocate: true });
        assert_eq!(run::<f64>(call.clone(), &[&target, &updates, &indices]), want);
        check_derivatives(call, &[&target, &updates, &indices]);
    }
}

/// Counted as a term each, the elements of this row would each have it all moved to a running sum.
#[cfg(all(test, feature = "alloc"))]
#[test]
fn a_long_entry_of_broadcast_terms_is_added_once() {
    use crate::testing::*;
    let (target, indices) = (array(&[1, 300_000], alloc::vec![1.0; 300_000]), array(&[2, 1], [0i64, 0]));
    let terms = array(&[], [0.5]).viewed(0, &[2, 300_000], &[0, 0]);
    let call = in_f64(Put { route: Route::Coordinates, adds: true, may_allocate: true });
    assert!(run::<f64>(call, &[&target, &terms, &indices]).iter().all(|&sum| sum == 2.0));
}
