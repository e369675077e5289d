//! The ways in which `Pick` reads entries of a tensor, and `Put` writes them.

use crate::Operand;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::element::DType;
use crate::kernels::gather::all_below;
use crate::kernels::positions::Positions;
use crate::sizes::{Sizes, joined, too_large};

/// Where each entry of a picked tensor lies in the source. An entry is the source's last axes, from
/// [`entry_axis`](Self::entry_axis) on.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// The last axis of the indices holds coordinates along the source's first axes.
    Coordinates,
    /// Each index is a position along the first axis. A negative one is nowhere.
    Segments,
    /// Each index replaces its own coordinate along this axis.
    Along { axis: usize },
    /// Each entry comes from `shift` places before it, around the ends.
    Roll { axis: usize, shift: isize },
    /// Each entry is taken `count` times in a row.
    Repeat { axis: usize, count: usize },
    /// The diagonal of each matrix.
    Diagonal,
    /// Each vector as the diagonal of a matrix.
    OnDiagonal,
    /// The elements of each matrix that are on or to one side of its `k`th diagonal.
    Triangle { k: isize, lower: bool },
}

/// `count` entries of the source, each `step` after the last. With no `start` they are nowhere.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Option<usize>,
    pub step: isize,
    pub count: usize,
}

fn places(indices: &Operand<'_>) -> Positions {
    Positions::new(indices.offset, indices.sizes, indices.strides)
}

/// The index at the place `at`. Reading any integer type here keeps the walk from being generic.
fn index(indices: &Operand<'_>, at: usize) -> i128 {
    macro_rules! by_type {
        ($($dtype:ident $t:ty),*) => {
            match indices.dtype() {
                $(DType::$dtype => indices.elements.typed::<$t>()[at].into(),)*
                _ => indices.elements.typed::<i64>()[at].into(),
            }
        };
    }
    by_type!(I8 i8, I16 i16, I32 i32, U8 u8, U16 u16, U32 u32, U64 u64)
}

impl Route {
    /// The sizes of what is picked from a source of these `sizes`. The routes that have indices find
    /// them as the last of the operands `x`.
    pub fn picked(self, name: &'static str, sizes: &[usize], x: &[Operand<'_>]) -> Result<Sizes> {
        let (indices, rank) = (&x[x.len() - 1], sizes.len());
        let refuse = |template| {
            Err(Error::new(ErrorKind::Shape, name, template).shape(sizes).shape(indices.sizes))
        };
        let mut picked = Sizes::from(sizes);
        let mut indexed = 0..1;
        match self {
            Self::Coordinates => match indices.sizes.split_last() {
                Some((&depth, list)) if depth <= rank => {
                    (picked, indexed) = (joined(&[list, &sizes[depth..]]), 0..depth);
                }
                _ => {
                    return refuse("shape [] has no coordinates along the last axis of indices []");
                }
            },
            Self::Segments => picked = joined(&[indices.sizes, &sizes[1..]]),
            Self::Along { axis } => {
                picked[axis] = indices.sizes.get(axis).copied().unwrap_or(0);
                if *picked != *indices.sizes {
                    return refuse("shape [] and indices of shape [] must agree on the other axes");
                }
                indexed = axis..axis + 1;
            }
            Self::Roll { .. } => return Ok(picked),
            Self::Repeat { axis, count } => {
                picked[axis] =
                    sizes[axis].checked_mul(count).ok_or_else(|| too_large(name, sizes))?;
                return Ok(picked);
            }
            Self::OnDiagonal if rank > 0 => return Ok(joined(&[sizes, &sizes[rank - 1..]])),
            Self::Diagonal if rank > 1 => {
                return Ok(joined(&[&sizes[..rank - 2], &[sizes[rank - 2].min(sizes[rank - 1])]]));
            }
            Self::Triangle { .. } if rank > 1 => return Ok(picked),
            Self::OnDiagonal | Self::Diagonal | Self::Triangle { .. } => {
                let template = "shape [] has too few axes";
                return Err(Error::new(ErrorKind::Shape, name, template).shape(sizes));
            }
        }
        if indices.dtype() == DType::I64
            && let (Some(all), bounds @ [_, ..]) =
                (indices.strided::<i64>().as_slice(), &sizes[indexed.clone()])
            && bounds.iter().enumerate().all(|(axis, &size)| match bounds.len() {
                1 => all_below(all.iter().copied(), size),
                depth => all_below(all.chunks_exact(depth).map(|place| place[axis]), size),
            })
        {
            return Ok(picked);
        }
        for (at, axis) in places(indices).zip(indexed.cycle()) {
            let index = index(indices, at);
            if index >= sizes[axis] as i128 || index < 0 && !matches!(self, Self::Segments) {
                let template = "index {} is out of range for axis {} of shape []";
                let error = Error::new(ErrorKind::Index, name, template);
                return Err(error.number(index).number(axis).shape(sizes));
            }
        }
        Ok(picked)
    }

    /// The indices, if they are just the entries' numbers, as `i64`s in order.
    #[inline]
    pub fn listed_entries<'a>(self, x: &[Operand<'a>]) -> Option<&'a [i64]> {
        let indices = &x[x.len() - 1];
        let are_numbers =
            matches!((self, indices.sizes), (Self::Segments, _) | (Self::Coordinates, [.., 1]));
        (are_numbers && indices.dtype() == DType::I64).then(|| indices.strided().as_slice())?
    }

    /// The first of the source's axes that are taken whole.
    #[inline]
    pub fn entry_axis(self, x: &[Operand<'_>]) -> usize {
        match self {
            Self::Coordinates => x[x.len() - 1].sizes.last().copied().unwrap_or(0),
            Self::Segments => 1,
            Self::Roll { axis, .. } | Self::Repeat { axis, .. } => axis + 1,
            _ => x[0].rank(),
        }
    }

    /// Gives `each` the entries in the picked order, for the first operand under this layout.
    /// [`picked`](Self::picked) must have passed, with sizes that hold an element.
    pub fn walk(
        self,
        offset: usize,
        strides: &[isize],
        x: &[Operand<'_>],
        each: &mut dyn FnMut(Run),
    ) {
        self.visit(offset, strides, x, each);
    }

    /// [`walk`](Self::walk) for a route whose every run is one entry: their starts, many at a time.
    #[cfg(feature = "alloc")]
    pub fn starts(self, x: &[Operand<'_>], each: &mut dyn FnMut(&[usize])) {
        let (mut starts, mut count) = ([0; 256], 0);
        if let (Self::Along { axis }, DType::I64) = (self, x[1].dtype())
            && let (Some(all), Some((&len @ 1.., lines))) =
                (x[1].strided::<i64>().as_slice(), x[1].sizes.split_last())
        {
            let mut others = AxisVec::from(x[0].strides);
            let along = core::mem::take(&mut others[axis]);
            let across = others[lines.len()];
            for (line, mut lane) in all.chunks(len).zip(Positions::new(x[0].offset, lines, &others))
            {
                for indices in line.chunks(starts.len()) {
                    if count + indices.len() > starts.len() {
                        each(&starts[..core::mem::take(&mut count)]);
                    }
                    for (start, &index) in starts[count..].iter_mut().zip(indices) {
                        *start = lane.wrapping_add_signed(along.wrapping_mul(index as isize));
                        lane = lane.wrapping_add_signed(across);
                    }
                    count += indices.len();
                }
            }
            return each(&starts[..count]);
        }
        if let (Self::Coordinates, DType::I64) = (self, x[1].dtype())
            && let (Some(all), depth @ 1..) = (x[1].strided::<i64>().as_slice(), self.entry_axis(x))
        {
            for places in all.chunks(depth * starts.len()) {
                let starts = &mut starts[..places.len() / depth];
                starts.fill(x[0].offset);
                for (axis, &stride) in x[0].strides[..depth].iter().enumerate() {
                    for (start, place) in starts.iter_mut().zip(places.chunks_exact(depth)) {
                        *start =
                            start.wrapping_add_signed(stride.wrapping_mul(place[axis] as isize));
                    }
                }
                each(starts);
            }
            return;
        }
        self.visit(x[0].offset, x[0].strides, x, |run| {
            starts[count % starts.len()] = run.start.unwrap_or_default();
            count += 1;
            if count % starts.len() == 0 {
                each(&starts);
            }
        });
        each(&starts[..count % starts.len()]);
    }

    /// [`starts`](Self::starts), with each entry by its number.
    #[cfg(feature = "alloc")]
    pub fn numbers(self, x: &[Operand<'_>], each: &mut dyn FnMut(&[usize])) {
        let (axis, mut strides) = (self.entry_axis(x), AxisVec::filled(0, x[0].rank()));
        crate::kernels::row_major(&x[0].sizes[..axis], &mut strides[..axis]);
        self.starts(&[Operand { offset: 0, strides: &strides, ..x[0] }, x[x.len() - 1]], each);
    }

    #[inline(always)]
    fn visit(self, offset: usize, strides: &[isize], x: &[Operand<'_>], mut each: impl FnMut(Run)) {
        let (sizes, indices, rank) = (x[0].sizes, &x[x.len() - 1], strides.len());
        let mut run = |start, step, count| each(Run { start, step, count });
        let moved = |from: usize, axis: usize, steps: usize| {
            from.wrapping_add_signed(strides[axis].wrapping_mul(steps as isize))
        };
        let before = |axis: usize| Positions::new(offset, &sizes[..axis], &strides[..axis]);
        match self {
            Self::Coordinates => {
                let (last, depth) = (indices.rank() - 1, self.entry_axis(x));
                let (list, step) = (&indices.sizes[..last], indices.strides[last]);
                for mut at in Positions::new(indices.offset, list, &indices.strides[..last]) {
                    let mut start = offset;
                    for axis in 0..depth {
                        start = moved(start, axis, index(indices, at) as usize);
                        at = at.wrapping_add_signed(step);
                    }
                    run(Some(start), 0, 1);
                }
            }
            Self::Segments => {
                for at in places(indices) {
                    let segment = usize::try_from(index(indices, at)).ok();
                    run(segment.map(|segment| moved(offset, 0, segment)), 0, 1);
                }
            }
            Self::Along { axis } => {
                let mut others = AxisVec::from(strides);
                others[axis] = 0;
                let (last, lines) = (rank - 1, &indices.sizes[..rank - 1]);
                let firsts = Positions::new(indices.offset, lines, &indices.strides[..last]);
                let (step, across) = (indices.strides[last], others[last]);
                for (mut at, mut lane) in firsts.zip(Positions::new(offset, lines, &others[..last]))
                {
                    for _ in 0..indices.sizes[last] {
                        run(Some(moved(lane, axis, index(indices, at) as usize)), 0, 1);
                        (at, lane) =
                            (at.wrapping_add_signed(step), lane.wrapping_add_signed(across));
                    }
                }
            }
            Self::Roll { axis, shift } => {
                let wrapped = shift.rem_euclid(sizes[axis] as isize) as usize;
                for lane in before(axis) {
                    run(Some(moved(lane, axis, sizes[axis] - wrapped)), strides[axis], wrapped);
                    run(Some(lane), strides[axis], sizes[axis] - wrapped);
                }
            }
            Self::Repeat { axis, count } => {
                for start in before(axis + 1) {
                    run(Some(start), 0, count);
                }
            }
            Self::Diagonal => {
                let step = strides[rank - 2].wrapping_add(strides[rank - 1]);
                for matrix in before(rank - 2) {
                    run(Some(matrix), step, sizes[rank - 2].min(sizes[rank - 1]));
                }
            }
            Self::OnDiagonal => {
                for (start, row) in before(rank).zip((0..sizes[rank - 1]).cycle()) {
                    run(None, 0, row);
                    run(Some(start), 0, 1);
                    run(None, 0, sizes[rank - 1] - row - 1);
                }
            }
            Self::Triangle { k, lower } => {
                let (last, columns) = (rank - 1, sizes[rank - 1]);
                let (rows, step) = (sizes[rank - 2], strides[last]);
                let has_no_gaps = strides[rank - 2] == step.wrapping_mul(columns as isize);
                for matrix in before(rank - 2) {
                    for row in 0..rows {
                        let start = moved(matrix, rank - 2, row);
                        let left = (row + usize::from(lower)).saturating_add_signed(k).min(columns);
                        // The diagonal has left the matrix.
                        if left == columns && (has_no_gaps || !lower) {
                            run(lower.then_some(start), step, (rows - row) * columns);
                            break;
                        }
                        run(lower.then_some(start), step, left);
                        run((!lower).then_some(moved(start, last, left)), step, columns - left);
                    }
                }
            }
        }
    }

    /// [`walk`](Self::walk) in row-major order, one entry at a time, each by its number.
    pub fn each_entry(self, x: &[Operand<'_>], each: &mut dyn FnMut(Option<usize>)) {
        let (axis, mut strides) = (self.entry_axis(x), AxisVec::filled(0, x[0].rank()));
        crate::kernels::row_major(&x[0].sizes[..axis], &mut strides[..axis]);
        self.walk(0, &strides, x, &mut |Run { start, step, count }| {
            for at in 0..count {
                each(start.map(|start| start + at * step as usize));
            }
        });
    }
}
