use tensor_core::prelude::*;

fn main() {
    let _ = ragged![[70], [[2]]];
}
