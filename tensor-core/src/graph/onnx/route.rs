//! Entries that are read or written along a route.

use alloc::vec::Vec;

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::primitives::graph::Type;
use crate::primitives::primitive::Put;
use crate::primitives::route::Route;

impl Writer {
    /// The source has the first of the `types`, and the indices, if the route has any, the last.
    pub(super) fn entries(
        &mut self,
        route: Route,
        x: Wire,
        indices: Wire,
        types: &[&Type],
    ) -> Wire {
        let (x, rank) = (self.carried(x), types[0].sizes.len());
        let along = |axis: usize| [("axis", Integer(axis as i64))];
        let counted = |w: &mut Self, axis| {
            let size = w.size_of(x, axis);
            w.count_to(size)
        };
        let (kept, entries) = match route {
            Route::Coordinates => {
                let indices = self.cast(indices, DType::I64);
                return self.op("GatherND", &[x, indices]);
            }
            Route::Along { axis } => {
                let indices = self.cast(indices, DType::I64);
                return self.op_with("GatherElements", &[x, indices], &along(axis));
            }
            Route::Roll { axis, shift } => {
                let (size, shift) = (self.size_of(x, axis), self.integer(shift as i64));
                let moved =
                    [counted(self, axis), self.formula("Mod(a, Max(b, 1))", &[shift, size])];
                let moved = self.op("Sub", &moved);
                return self.op_with("Gather", &[x, moved], &along(axis));
            }
            Route::Repeat { axis, count } => {
                let sizes = [self.size_of(x, axis), self.integer(count as i64)];
                let at = self.formula("Div(Range(0, Squeeze(Mul(a, b)), 1), Max(b, 1))", &sizes);
                return self.op_with("Gather", &[x, at], &along(axis));
            }
            Route::Diagonal => {
                let sizes = [rank - 2, rank - 1].map(|axis| self.size_of(x, axis));
                let at = self.formula("Mul(Range(0, Squeeze(Min(a, b)), 1), Add(b, 1))", &sizes);
                let flat = self.merge(x, rank - 2..rank);
                return self.op_with("Gather", &[flat, at], &along(rank - 2));
            }
            Route::Segments => {
                let (ids, depth) =
                    (self.cast(indices, DType::I64), types[types.len() - 1].sizes.len());
                let kept = self.formula("GreaterOrEqual(x, 0)", &[ids]);
                let kept =
                    self.on_axes("Unsqueeze", kept, &Vec::from_iter(depth..depth + rank - 1));
                (kept, self.formula("Gather(b, Max(a, 0))", &[ids, x]))
            }
            Route::OnDiagonal => {
                let columns = counted(self, rank - 1);
                let rows = self.on_axes("Unsqueeze", columns, &[1]);
                (self.op("Equal", &[rows, columns]), self.on_axes("Unsqueeze", x, &[rank]))
            }
            Route::Triangle { k, lower } => {
                let [rows, columns] = [rank - 2, rank - 1].map(|axis| counted(self, axis));
                let rows = self.on_axes("Unsqueeze", rows, &[1]);
                let sides = [self.op("Sub", &[columns, rows]), self.integer(k as i64)];
                (self.op(if lower { "LessOrEqual" } else { "GreaterOrEqual" }, &sides), x)
            }
        };
        let zero = self.number(0.0, x.dtype);
        self.select(kept, entries, zero)
    }

    /// Picks from the target's own positions, counted from 1 so that 0 is nowhere, and scatters to those.
    pub(super) fn put(&mut self, put: Put, x: &[Wire], types: &[&Type]) -> Wire {
        let positions = self.positions(x[0]);
        let numbers = self.formula("Add(x, 1)", &[positions]);
        let numbers = self.entries(put.route, numbers, x[x.len() - 1], types);
        let is_somewhere = self.formula("Greater(x, 0)", &[numbers]);
        let updates = self.formula("Where(b, a, 0)", &[x[1], is_somewhere]);
        let chosen = self.formula("Max(Sub(x, 1), 0)", &[numbers]);
        self.scatter(x[0], chosen, updates, put.adds)
    }
}
