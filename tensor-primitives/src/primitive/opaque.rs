//! An operation that only its caller could compute, such as a `map` of a closure.

use super::*;

/// It has a name, but no gradient, and a graph can neither run nor export it.
#[derive(Clone)]
pub struct Opaque(pub &'static str);

impl Primitive for Opaque {
    fn name(&self) -> &'static str {
        self.0
    }
}

impl Opaque {
    #[inline]
    pub fn call(self) -> Call {
        Call::unrepeatable(self)
    }
}

#[test]
fn cannot_be_evaluated() {
    assert!(Opaque("map").call().apply(&mut []).is_err_and(|error| error.kind() == ErrorKind::Record));
}
