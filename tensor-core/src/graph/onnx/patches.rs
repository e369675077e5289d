//! Sliding windows as a table of the pixels under each, worked out when the model runs.
//!
//! Gathering by the table and its transpose give every side of a convolution or a pool, for any
//! sizes. They serve where ONNX's own operators, which are faster, do not.

use alloc::format;

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::primitives::primitive::{Convolve, Pool, convolve::Side, pool::Pooled};
use crate::primitives::sliding::Options;

/// The windows over a batch of images. Each size is a vector of one element.
struct Windows {
    /// The pixel under each tap of each window, by its position in an image. Padding is the one
    /// after the last.
    table: Wire,
    pixels: Wire,
    taps: Wire,
    /// The number of windows down and across.
    counts: [Wire; 2],
}

impl Writer {
    fn windows(
        &mut self,
        images: Wire,
        kernel: [Wire; 2],
        options: Options,
        strides: [usize; 2],
    ) -> Windows {
        let sizes = [1, 2].map(|axis| self.size_of(images, axis));
        let [(rows, down, is_row), (columns, across, is_column)] = [0, 1].map(|axis| {
            let (stride, dilation) =
                (options.strides.unwrap_or(strides)[axis], options.dilations[axis]);
            let reach =
                self.formula(&format!("Add(Mul(Sub(x, 1), {dilation}), 1)"), &[kernel[axis]]);
            let [first, last] = options.pads[axis];
            let room =
                self.formula(&format!("Sub(Add(a, {}), b)", first + last), &[sizes[axis], reach]);
            let count = match options.same {
                true => {
                    self.formula(&format!("Div(Add(x, {}), {stride})", stride - 1), &[sizes[axis]])
                }
                false => self.formula(&format!("Div(Max(Add(x, {stride}), 0), {stride})"), &[room]),
            };
            // Windows that need no padding end inside the image, and so get only what is explicit.
            let before = self.formula(
                &format!("Add(Div(Max(Sub(Mul(Sub(a, 1), {stride}), b), 0), 2), {first})"),
                &[count, room],
            );
            let (starts, taps) = (self.count_to(count), self.count_to(kernel[axis]));
            let starts = self.formula(&format!("Sub(Mul(a, {stride}), b)"), &[starts, before]);
            let starts = self.on_axes("Unsqueeze", starts, &[1]);
            let at = self.formula(&format!("Add(a, Mul(b, {dilation}))"), &[starts, taps]);
            let at = self.on_axes("Unsqueeze", at, &[1 - axis, 3 - axis]);
            (count, at, self.formula("And(GreaterOrEqual(a, 0), Less(a, b))", &[at, sizes[axis]]))
        });
        let (pixels, taps) = (self.op("Mul", &sizes), self.op("Mul", &kernel));
        let (row, is_inside) =
            (self.op("Mul", &[down, sizes[1]]), self.op("And", &[is_row, is_column]));
        let pixel = self.op("Add", &[row, across]);
        let (table, count) =
            (self.select(is_inside, pixel, pixels), self.op("Mul", &[rows, columns]));
        Windows { table: self.sized(table, &[count, taps]), pixels, taps, counts: [rows, columns] }
    }

    fn sized(&mut self, x: Wire, sizes: &[Wire]) -> Wire {
        let sizes = self.concat(sizes, 0);
        self.reshape(x, sizes)
    }

    /// The elements under the windows, by image, window, tap and channel.
    fn patches(&mut self, images: Wire, windows: &Windows, padding: f64) -> Wire {
        let pixels = self.merge(images, 1..3);
        let pixels = self.append_entry(pixels, 3, 1, padding);
        self.op_with("Gather", &[pixels, windows.table], &[("axis", Integer(1))])
    }

    /// The transpose of [`patches`](Self::patches), in the sizes of `images`.
    fn overlaid(&mut self, patches: Wire, windows: &Windows, images: Wire) -> Wire {
        let padded = self.formula("Add(x, 1)", &[windows.pixels]);
        let sizes = [self.size_of(images, 0), padded, self.size_of(images, 3)];
        let sizes = self.concat(&sizes, 0);
        let sums = self.ungather(sizes, 1, windows.table, patches);
        let (sums, shape) = (self.cut(sums, 1, [0, -1, 1]), self.op("Shape", &[images]));
        self.reshape(sums, shape)
    }

    /// Any side of a convolution, as one product of matrices for each group of channels.
    pub(super) fn conv_by_patches(&mut self, x: &[Wire], how: Convolve) -> Wire {
        let [batch, channels] = [0, 3].map(|axis| self.size_of(x[0], axis));
        let [height, width, inputs, outputs] = [0, 1, 2, 3].map(|axis| self.size_of(x[1], axis));
        let windows = &self.windows(x[0], [height, width], how.options, [1, 1]);
        let [groups, inputs, outputs] = match how.depthwise {
            true => [channels, self.counts(&[1]), outputs],
            false => {
                let groups = self.formula("Max(Div(a, Max(b, 1)), 1)", &[channels, inputs]);
                [groups, inputs, self.op("Div", &[outputs, groups])]
            }
        };
        let (count, depth) =
            (self.op("Mul", &windows.counts), self.op("Mul", &[windows.taps, inputs]));
        let rows = self.op("Mul", &[batch, count]);
        // Each side as a stack of matrices with its groups in the middle.
        let mut stacked = |side: Side| {
            let own = self.widened(x[side as usize]);
            match side {
                Side::Images => {
                    let patches = self.patches(own, windows, 0.0);
                    let patches = self.sized(patches, &[rows, windows.taps, groups, inputs]);
                    let patches = self.permute(patches, &[0, 2, 1, 3]);
                    self.sized(patches, &[rows, groups, depth])
                }
                Side::Filter => self.sized(own, &[depth, groups, outputs]),
                Side::Result => self.sized(own, &[rows, groups, outputs]),
            }
        };
        let (by_rows, by_columns) = ([1, 0, 2], [1, 2, 0]);
        let factors = match how.finds {
            Side::Result => [(Side::Images, by_rows), (Side::Filter, by_rows)],
            Side::Filter => [(Side::Images, by_columns), (Side::Result, by_rows)],
            Side::Images => [(Side::Result, by_rows), (Side::Filter, by_columns)],
        };
        let factors = factors.map(|(side, order)| (stacked(side), order));
        let factors = factors.map(|(factor, order)| self.permute(factor, &order));
        let product = self.op("MatMul", &factors);
        let found = self.permute(product, &by_rows);
        match how.finds {
            Side::Result => {
                let channels = self.op("Mul", &[groups, outputs]);
                self.sized(found, &[batch, windows.counts[0], windows.counts[1], channels])
            }
            Side::Filter => self.reshape_like(found, x[1]),
            Side::Images => {
                let patches = self.sized(found, &[rows, groups, windows.taps, inputs]);
                let patches = self.permute(patches, &[0, 2, 1, 3]);
                let patches = self.sized(patches, &[batch, count, windows.taps, channels]);
                self.overlaid(patches, windows, x[0])
            }
        }
    }

    /// Anything that a pool finds, in floats.
    pub(super) fn pool_by_patches(&mut self, x: &[Wire], how: Pool) -> Wire {
        let kernel = how.size.map(|size| self.counts(&[size]));
        let windows = &self.windows(x[0], kernel, how.options, how.size);
        // The taps of each window that are not padding.
        let count = |w: &mut Self, dtype| {
            let is_inside = w.op("Less", &[windows.table, windows.pixels]);
            let ones = w.cast(is_inside, dtype);
            w.over("ReduceSum", ones, &[1], true)
        };
        let found = match how.finds {
            Pooled::Max => {
                let patches = self.patches(x[0], windows, f64::NEG_INFINITY);
                self.extreme(patches, &[2], false, true)
            }
            Pooled::Mean => {
                let patches = self.patches(x[0], windows, 0.0);
                let operands =
                    [self.over("ReduceSum", patches, &[2], false), count(self, x[0].dtype)];
                self.op("Div", &operands)
            }
            Pooled::MaxPosition => {
                let (patches, positions) =
                    (self.patches(x[0], windows, f64::NEG_INFINITY), self.positions(x[0]));
                let positions = self.patches(positions, windows, -1.0);
                let is_inside = self.formula("GreaterOrEqual(x, 0)", &[positions]);
                let [best, first] = [patches, is_inside].map(|x| {
                    let tap = self.arg_extreme(x, 2, true);
                    let tap = self.on_axes("Unsqueeze", tap, &[2]);
                    self.op_with("GatherElements", &[positions, tap], &[("axis", Integer(2))])
                });
                // Padding wins only where every pixel is minus infinity too.
                self.formula("Where(Less(a, 0), b, a)", &[best, first])
            }
            Pooled::Spread => {
                let operands = [self.merge(x[1], 1..3), count(self, x[1].dtype)];
                let shares = self.op("Div", &operands);
                let shares = self.on_axes("Unsqueeze", shares, &[2]);
                return self.overlaid(shares, windows, x[0]);
            }
        };
        let [batch, channels] = [0, 3].map(|axis| self.size_of(x[0], axis));
        self.sized(found, &[batch, windows.counts[0], windows.counts[1], channels])
    }

    /// The transpose of a resize of `images`, of this `rank`, on `g`.
    pub(super) fn unresize(&mut self, images: Wire, mut g: Wire, rank: usize) -> Wire {
        for axis in [rank - 3, rank - 2] {
            let [from, to] = [images, g].map(|x| self.size_of(x, axis));
            let sizes = [
                self.op_with("Shape", &[g], &[("end", Integer(axis as i64))]),
                from,
                self.op_with("Shape", &[g], &[("start", Integer(axis as i64 + 1))]),
            ];
            let (sizes, at) = (self.concat(&sizes, 0), self.count_to(to));
            let [from, to, at] = [from, to, at].map(|x| self.cast(x, g.dtype));
            let scale = self.op("Div", &[from, to]);
            let centre = self.formula("Max(Sub(Mul(Add(a, 0.5), b), 0.5), 0)", &[at, scale]);
            let centre = self.formula("Min(a, Sub(b, 1))", &[centre, from]);
            let weight = self.formula("Sub(x, Floor(x))", &[centre]);
            let weight = self.on_axes("Unsqueeze", weight, &[1, 2][..rank - 1 - axis]);
            let shares = [("Floor", "Mul(a, Sub(1, b))"), ("Ceil", "Mul")].map(|(pixel, share)| {
                let (pixel, share) = (self.op(pixel, &[centre]), self.formula(share, &[g, weight]));
                let pixel = self.cast(pixel, DType::I64);
                self.ungather(sizes, axis, pixel, share)
            });
            g = self.op("Add", &shares);
        }
        g
    }
}
