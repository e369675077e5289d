//! A node that runs other primitives: a branch, a loop, or an operator of a loaded model whose form
//! depends on the values of its operands.

use alloc::boxed::Box;
use core::any::Any;

use super::*;
use crate::kernels::sync::Arc;

/// What a [`Nested`] runs.
pub trait Body: Any + Send + Sync {
    fn name(&self) -> &'static str;

    fn arguments(&self) -> String;

    fn run(&self, x: Vec<Value>) -> Result<Vec<Value>>;
}

/// It is never recorded, and so has no derivative: the primitives that it runs are. Its own result
/// is a placeholder, and the body's results are numbered from 1 for [`Nth`].
#[derive(Clone)]
pub struct Nested(pub Arc<Box<dyn Body>>);

impl Primitive for Nested {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[inline]
    fn arguments(&self) -> String {
        self.0.arguments()
    }
}

impl Nested {
    #[inline]
    pub fn new(body: impl Body) -> Self {
        Self(Arc::new(Box::new(body)))
    }

    /// The body, if it is a `B`.
    pub fn body<B: Body>(&self) -> Option<&B> {
        (&**self.0 as &dyn Any).downcast_ref()
    }
}

impl Rearrange for Nested {
    #[inline]
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        Ok(Value::scalar(false).with_results(self.0.run(x.to_vec())?))
    }
}
