//! Operators that move elements, of any type.

use super::operator::{Operator, axis, reshaped, sizes};
use super::{Lowering, unsupported};
use crate::build::{Int, Wire, invalid};
use crate::evaluate::converted;
use crate::kernels::element::DType;
use crate::kernels::pad::Border;
use crate::primitives::Value;
use crate::primitives::error::Result;

pub(super) fn lowering(name: &str) -> Option<Lowering> {
    Some(match name {
        "RESHAPE" => |op| Ok(vec![reshape(op)?]),
        "SQUEEZE" => |op| Ok(vec![squeeze(op)?]),
        "EXPAND_DIMS" => {
            |op| Ok(vec![op.input(0)?.unsqueeze(&[op.axis(1, op.input(0)?.rank() + 1)?])])
        }
        "TRANSPOSE" => |op| Ok(vec![op.input(0)?.permute(&axes(op, 1)?)]),
        "REVERSE_V2" => |op| Ok(vec![op.input(0)?.reversed(&axes(op, 1)?)]),
        "SHAPE" => |op| Ok(vec![shape(op)?]),
        "FILL" => |op| Ok(vec![op.input(1)?.broadcast(&dims(&op.counts(0)?))]),
        "ZEROS_LIKE" => |op| Ok(vec![op.zero(0)?.broadcast(&op.input(0)?.dims())]),
        "BROADCAST_TO" => |op| Ok(vec![op.input(0)?.broadcast(&dims(&op.counts(1)?))]),
        "TILE" => |op| Ok(vec![tile(op.input(0)?, &op.counts(1)?, false)?]),
        "CONCATENATION" => |op| Ok(vec![concatenate(op)?]),
        "PACK" => |op| Ok(vec![pack(op)?]),
        "UNPACK" => unpack,
        "SPLIT" => |op| split(op, [1, 0], None),
        "SPLIT_V" => |op| split(op, [0, 2], Some(op.integers(1)?)),
        "SLICE" => |op| Ok(vec![slice(op)?]),
        "STRIDED_SLICE" => |op| Ok(vec![strided_slice(op)?]),
        "GATHER" => |op| Ok(vec![gather(op)?]),
        "PAD" | "PADV2" | "MIRROR_PAD" => |op| Ok(vec![pad(op)?]),
        "SPACE_TO_BATCH_ND" => |op| Ok(vec![space_to_batch(op)?]),
        "BATCH_TO_SPACE_ND" => |op| Ok(vec![batch_to_space(op)?]),
        _ => return None,
    })
}

fn dims(sizes: &[usize]) -> Vec<Int> {
    sizes.iter().copied().map(Int::from).collect()
}

/// An operand that lists axes of the first.
fn axes(op: &Operator<'_, '_>, operand: usize) -> Result<Vec<usize>> {
    let rank = op.input(0)?.rank();
    op.integers(operand)?.into_iter().map(|at| axis(at, rank)).collect()
}

fn pairs(op: &Operator<'_, '_>, operand: usize, count: usize) -> Result<Vec<[usize; 2]>> {
    match op.counts(operand)?.as_chunks() {
        (pairs, []) if pairs.len() == count => Ok(pairs.to_vec()),
        _ => Err(invalid(format_args!("its operand {operand} must have {count} pairs"))),
    }
}

fn shape<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let sizes = Value::vector(sizes(op.input(0)?).into_iter().map(|size| size as i64).collect());
    Ok(op.builder.constant(converted(&sizes, op.output_dtype()?)?))
}

fn reshape<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let wanted = match op.has(1) && op.input(1)?.rank() == 1 {
        true => op.integers(1)?,
        false => op.options.numbers::<i32>(0)?.into_iter().take(64).map(i64::from).collect(),
    };
    if wanted.iter().filter(|&&size| size < 0).count() > 1 {
        return Err(invalid(format_args!("only one of the sizes {wanted:?} can be inferred")));
    }
    let dims: Vec<_> = wanted.into_iter().map(|size| (size >= 0).then(|| size.into())).collect();
    Ok(op.input(0)?.reshape_inferring(&dims))
}

fn squeeze<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, named) = (op.input(0)?, op.options.numbers::<i32>(0)?);
    let named =
        named.into_iter().take(64).map(|at| axis(at, x.rank())).collect::<Result<Vec<_>>>()?;
    let goes = |&at: &usize| if named.is_empty() { x.size(at).is(1) } else { named.contains(&at) };
    Ok(x.squeeze(&(0..x.rank()).filter(goes).collect::<Vec<_>>()))
}

/// Copies along each axis: of all of it, or of `each` entry in its place.
pub(super) fn tile<'a>(x: Wire<'a>, copies: &[usize], each: bool) -> Result<Wire<'a>> {
    let own = sizes(x);
    if copies.len() != own.len() {
        return Err(invalid(format_args!("{copies:?} copies do not suit the shape {own:?}")));
    }
    let ordered = |size, copies| if each { [size, copies] } else { [copies, size] };
    let spaced: Vec<_> = own.iter().flat_map(|&size| ordered(size, 1)).collect();
    let full: Vec<_> =
        own.iter().zip(copies).flat_map(|(&size, &copies)| ordered(size, copies)).collect();
    let merged: Vec<_> = full.chunks(2).map(|pair| pair[0] * pair[1]).collect();
    Ok(reshaped(reshaped(x, &spaced).broadcast(&dims(&full)), &merged))
}

fn concatenate<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let parts = op.all_inputs()?;
    if op.number(0)?.1 {
        for part in 0..parts.len() {
            if op.units(part)? != op.output_units()? {
                return Err(invalid(
                    "its operands must have the scale and the zero point of its result",
                ));
            }
        }
    }
    let along = axis(op.options.number(0, 0i32)?, parts[0].rank())?;
    op.clipped(op.builder.concat(&parts, along), op.clip(1)?)
}

fn pack<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let parts = op.all_inputs()?;
    Ok(op.builder.stack(&parts, axis(op.options.number(1, 0i32)?, parts[0].rank() + 1)?))
}

fn unpack<'a>(op: &Operator<'_, 'a>) -> Result<Vec<Wire<'a>>> {
    let x = op.input(0)?;
    let along = axis(op.options.number(1, 0i32)?, x.rank())?;
    Ok((0..op.outputs.len()).map(|at| x.entry_at(along, at as i64)).collect())
}

/// Into parts of equal length, or of these `lengths`, of which a negative one takes the rest.
fn split<'a>(
    op: &Operator<'_, 'a>,
    operands: [usize; 2],
    lengths: Option<Vec<i64>>,
) -> Result<Vec<Wire<'a>>> {
    let (x, count) = (op.input(operands[0])?, op.outputs.len());
    let along = op.axis(operands[1], x.rank())?;
    let size = sizes(x)[along] as i64;
    let mut lengths = lengths.unwrap_or_else(|| vec![size / count as i64; count]);
    let rest = size - lengths.iter().filter(|&&len| len > 0).sum::<i64>();
    lengths.iter_mut().filter(|len| **len < 0).for_each(|len| *len = rest.max(0));
    if lengths.iter().sum::<i64>() != size {
        return Err(invalid(format_args!("its parts do not make up an axis of size {size}")));
    }
    let ends = lengths.iter().scan(0, |end, &len| Some((std::mem::replace(end, *end + len), len)));
    Ok(ends.map(|(start, len)| x.narrow(along, start, len)).collect())
}

fn slice<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (mut x, starts, lengths) = (op.input(0)?, op.counts(1)?, op.integers(2)?);
    if starts.len() != x.rank() || lengths.len() != x.rank() {
        return Err(invalid("it needs a start and a length for each axis"));
    }
    for (axis, size) in sizes(x).into_iter().enumerate() {
        x = x.narrow(
            axis,
            starts[axis],
            usize::try_from(lengths[axis]).unwrap_or(size.saturating_sub(starts[axis])),
        );
    }
    Ok(x)
}

fn strided_slice<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (mut x, starts, stops, steps) =
        (op.input(0)?, op.integers(1)?, op.integers(2)?, op.integers(3)?);
    let masks = (0..5).map(|field| op.options.number(field, 0u32)).collect::<Result<Vec<_>>>()?;
    let count = starts.len();
    if stops.len() != count || steps.len() != count || count > 31 || steps.contains(&0) {
        return Err(invalid("each entry needs a start, a stop and a step other than 0"));
    } else if op.options.flag(5)? {
        return Err(unsupported("its stops count from its starts"));
    }
    let mut axis = 0;
    for entry in 0..count {
        let [from_edge, to_edge, is_ellipsis, is_new, is_index] =
            [0, 1, 2, 3, 4].map(|mask| masks[mask] >> entry & 1 == 1);
        if is_ellipsis {
            let later = (entry + 1..count).filter(|later| masks[3] >> later & 1 == 0).count();
            axis = x.rank().saturating_sub(later).max(axis);
        } else if is_new {
            (x, axis) = (x.unsqueeze(&[axis]), axis + 1);
        } else if is_index {
            x = x.entry_at(axis, if from_edge { 0 } else { starts[entry] });
        } else {
            let (start, stop) =
                ((!from_edge).then_some(starts[entry]), (!to_edge).then_some(stops[entry]));
            let part = x.cut(axis, start, stop, steps[entry]);
            let is_all = steps[entry] == 1 && part.dims() == x.dims();
            (x, axis) = (if is_all { x } else { part }, axis + 1);
        }
    }
    Ok(x)
}

fn gather<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, indices) = (op.input(0)?, op.input(1)?);
    if op.options.number(1, 0i32)? != 0 || !indices.dtype().is_integer() {
        return Err(unsupported("it needs integer indices, and no batch axes"));
    }
    let indices = match indices.is_constant() {
        true => op.builder.constant(converted(&op.constant(1)?, DType::I64)?),
        false => indices.cast(DType::I64),
    };
    Ok(x.gather(axis(op.options.number(0, 0i32)?, x.rank())?, indices))
}

fn pad<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let border = match op.name {
        "MIRROR_PAD" if op.options.flag(0)? => Border::Symmetric,
        "MIRROR_PAD" => Border::Reflect,
        _ => Border::Constant,
    };
    let (x, fill) =
        (op.input(0)?, if op.has(2) { reshaped(op.input(2)?, &[]) } else { op.zero(0)? });
    Ok(x.pad(&pairs(op, 1, x.rank())?, border, fill))
}

/// The size of a block along each axis after the first, and the product of those.
fn blocks(op: &Operator<'_, '_>) -> Result<(Vec<usize>, usize)> {
    let block = op.counts(1)?;
    match block.len() < op.input(0)?.rank().min(4)
        && block.iter().all(|size| (1..0x1_0000).contains(size))
    {
        true => Ok((block.clone(), block.iter().product())),
        false => Err(invalid(format_args!("it cannot take blocks of {block:?}"))),
    }
}

/// The order that takes `[batch, size, block, size, block, .., rest]` to `[block, block, .., batch,
/// size, size, .., rest]`.
fn blocks_first(axes: usize) -> Vec<usize> {
    let each = |first| (0..axes).map(move |axis| first + 2 * axis);
    each(2).chain([0]).chain(each(1)).chain([2 * axes + 1]).collect()
}

/// With its inverse, this is how the converter writes a dilated convolution for an open batch.
fn space_to_batch<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, (block, count)) = (op.input(0)?, blocks(op)?);
    let mut widths = [vec![[0; 2]], pairs(op, 2, block.len())?].concat();
    widths.resize(x.rank(), [0; 2]);
    let x = x.pad(&widths, Border::Constant, op.zero(0)?);
    op.builder.check()?;
    let (mut sizes, mut cut) = (sizes(x), Vec::new());
    cut.push(sizes[0]);
    for (size, &block) in sizes[1..].iter_mut().zip(&block) {
        *size /= block;
        cut.extend([*size, block]);
    }
    cut.push(sizes[block.len() + 1..].iter().product());
    sizes[0] = sizes[0].saturating_mul(count);
    Ok(reshaped(reshaped(x, &cut).permute(&blocks_first(block.len())), &sizes))
}

fn batch_to_space<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, (block, count)) = (op.input(0)?, blocks(op)?);
    let (mut sizes, axes, order) = (sizes(x), block.len(), blocks_first(block.len()));
    sizes[0] /= count;
    let cut = [&block, &sizes[..=axes], &[sizes[axes + 1..].iter().product()]].concat();
    let mut inverse: Vec<_> = (0..order.len()).collect();
    inverse.sort_by_key(|&axis| order[axis]);
    sizes[1..].iter_mut().zip(&block).for_each(|(size, block)| *size *= block);
    let mut x = reshaped(reshaped(x, &cut).permute(&inverse), &sizes);
    for (axis, [before, after]) in (1..).zip(pairs(op, 2, axes)?) {
        x = x.narrow(axis, before, sizes[axis].saturating_sub(before + after));
    }
    Ok(x)
}
