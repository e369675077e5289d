use tensor_core::prelude::*;

dim!(Batch);

fn main() {
    let _ = Batch::new(1);
}
