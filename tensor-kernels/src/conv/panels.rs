//! Convolution with a filter that is held only as [`Panels`].

use super::patches::Patches;
use super::{Convolution, strips, winograd};
use crate::matmul::blocked::Left;
use crate::matmul::{Epilogue, Panels};
use crate::window::{Images, Window};
use crate::{Isa, Output, Strided, row_major};

/// The layout for a filter of one group, unless another kernel reads it better as it is.
#[must_use]
pub fn filter_panels(isa: Isa, [height, width, inputs, outputs]: [usize; 4]) -> Option<Panels> {
    let line = width.checked_mul(inputs).filter(|&line| line >= strips::SHORT)?;
    // Winograd's method saves most where the channels are few, and its copy is then small.
    if [height, width] == [3, 3] && inputs.saturating_mul(outputs) <= 128 * 128 {
        return None;
    }
    Panels::new(isa, [height.checked_mul(line)?, outputs], Some(line))
}

/// As [`conv2d`](super::conv2d), for a filter of these `sizes` that is `packed` by `panels`.
pub fn by_panels(
    isa: Isa,
    out: &mut Output<'_, f32>,
    input: Strided<'_, f32>,
    (sizes, panels, packed): ([usize; 4], Panels, &[f32]),
    window: &Window,
    epilogue: Epilogue<'_, f32>,
) {
    let filter = Images { data: packed, offset: 0, sizes, strides: [0; 4] };
    let conv = Convolution {
        input: Images::new(input),
        filter,
        weights: None,
        may_transform: true,
        window,
    };
    assert!(sizes[..2] == window.kernel && sizes[2] == conv.input.sizes[3]);
    assert!(panels.sizes() == [conv.patch_len(), sizes[3]]);
    // So many pixels repay unpacking the filter and transforming it, for this call alone.
    if conv.pixels() >= 768 && winograd::pays(&conv, 48) {
        let (len, mut strides) = (conv.patch_len() * sizes[3], [0; 4]);
        let data = &Output::into_vec(len, |out| panels.unpack(out, packed));
        row_major(&sizes, &mut strides);
        let filter = Strided { data, offset: 0, sizes: &sizes, strides: &strides };
        return super::conv2d(isa, out, input, filter, None, window, epilogue);
    }
    if winograd::pays(&conv, 16) && winograd::by_panels(isa, out, &conv, (panels, packed), epilogue)
    {
        return;
    }
    let patches = Patches::new(conv.input, window, 0, sizes[2]);
    panels.product(out, Left::Gathered(&patches), packed, epilogue);
}
