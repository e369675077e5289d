//! Putting large weights in the order that their kernels read them, in place of the file's.

use crate::kernels::element::DType;
use crate::kernels::matmul::Panels;
use crate::kernels::memory::free_spare_buffers;
use crate::kernels::{AnyBuffer, Isa, conv};
use crate::passes::pattern::Patterns;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::convolve::Side;
use crate::primitives::primitive::{Convolve, Op};
use crate::primitives::{Value, allocate};

/// The weight of the node `at`, if that has one which is worth packing, and its layout.
pub(super) fn layout(graph: &Graph, at: usize) -> Option<(usize, Panels)> {
    let (op, &[x, weight]) = graph.op(at)? else { return None };
    let Kind::Constant(value) = &graph.nodes[weight].kind else { return None };
    // A buffer with another owner would stay beside its packed form.
    if value.dtype() != DType::F32 || !value.buffer().is_unique() {
        return None;
    }
    let panels = match (op, value.sizes()) {
        (Op::MatMul(_), &[rows, columns]) => Panels::of_matrix(Isa::best(), [rows, columns]),
        (
            Op::Convolve(Convolve { depthwise: false, finds: Side::Result, .. }),
            &[height, width, inputs, outputs],
        ) if graph.nodes[x].ty.dims.last()?.size == Some(inputs) => {
            conv::filter_panels(Isa::best(), [height, width, inputs, outputs])
        }
        _ => None,
    };
    Some((weight, panels?))
}

/// Packs each constant that has a layout, one at a time. One for which there is no memory stays as it is.
pub(super) fn pack(graph: &mut Graph, layouts: &[Option<Panels>]) {
    for (node, &layout) in graph.nodes.iter_mut().zip(layouts) {
        let (Kind::Constant(value), Some(panels)) = (&node.kind, layout) else { continue };
        let sizes = [panels.packed_len()];
        let packed = allocate("load", &sizes, &mut |out| {
            panels.pack(out, value.compact()?.buffer().as_slice().typed());
            Ok(())
        });
        if let Ok(packed) = packed {
            node.kind = Kind::Packed(Value::new(AnyBuffer::new(packed), &sizes), panels);
            free_spare_buffers();
        }
    }
}
