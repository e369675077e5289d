use tensor_core::prelude::*;

fn main() {
    let _ = tensor![1, 2].pad(dims![1], dims![0], tensor_core::PadMode::Constant(0));
}
