use tensor_core::prelude::*;

fn main() {
    let _ = tensor![0, 1].one_hot(-1_isize);
}
