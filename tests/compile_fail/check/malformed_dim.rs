use tensor_core::prelude::*;

dim!(BATCH);

fn main() {}
