use tensor_core::prelude::*;

fn main() {
    let set = tensor![[1, 2, 3], [4, 5, 6]];
    let _ = tensor![2, 7].is_in(&set);
}
