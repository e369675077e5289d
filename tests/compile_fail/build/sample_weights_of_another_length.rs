use tensor_core::nn::Weighted;
use tensor_core::prelude::*;

fn main() {
    let weighted = Weighted::new().samples(&tensor![1.0, 2.0, 3.0]);
    let _ = weighted.sparse_cross_entropy(&tensor![[0.0, 1.0], [1.0, 0.0]], &tensor![0, 1]);
}
