//! Branches and loops: nodes that hold graphs of their own.

use crate::build::{Builder, Int, Wire, invalid};
use crate::evaluate::{self, converted, elements};
use crate::kernels::element::DType;
use crate::passes;
use crate::primitives::Value;
use crate::primitives::error::{Error, Result};
use crate::primitives::graph::{Graph, Type};
use crate::primitives::primitive::nested::Body;
use crate::primitives::primitive::{Join, Nested, Nth};
use crate::primitives::record::Escape;

/// A loop of a known count is written out if it has up to this many turns and nodes.
const UNROLLED_TURNS: usize = 32;
const UNROLLED_NODES: usize = 4096;

/// The operands are a `bool` scalar, and the inputs of either graph. The first runs if it is true.
pub struct If(pub [Graph; 2]);

/// The operands are the most turns to take, whether to take any, the carried values and the others.
/// The body takes the turn's number in place of the first. It gives whether to go on, the carried
/// values, and a row of each further result.
pub struct Loop {
    pub body: Graph,
    pub carried: usize,
}

/// An element type, and each size that is known if the rank is.
pub type Outline = (DType, Option<Vec<Option<Int>>>);

fn indented(graph: &Graph) -> String {
    graph.to_string().lines().fold("{".to_owned(), |text, line| text + "\n    " + line) + "\n}"
}

/// The one element of a value that steers a run, which a trace around it could not follow.
fn steering(value: &Value) -> Result<i64> {
    value.escape(Escape::Comparison);
    match elements(value)?[..] {
        [element] => Ok(element),
        _ => Err(invalid(format_args!("a condition or count has shape {:?}", value.sizes()))),
    }
}

impl Body for If {
    fn name(&self) -> &'static str {
        "if"
    }

    fn arguments(&self) -> String {
        format!("{} else {}", indented(&self.0[0]), indented(&self.0[1]))
    }

    fn run(&self, mut x: Vec<Value>) -> Result<Vec<Value>> {
        let holds = steering(&x.remove(0))? != 0;
        self.0[usize::from(!holds)].run(x)
    }
}

impl Body for Loop {
    fn name(&self) -> &'static str {
        "loop"
    }

    fn arguments(&self) -> String {
        indented(&self.body)
    }

    fn run(&self, mut x: Vec<Value>) -> Result<Vec<Value>> {
        let (count, others) = (steering(&x.remove(0))?, x.split_off(self.carried + 1));
        let row_types = &self.body.outputs[self.carried + 1..];
        let mut rows = vec![Vec::new(); row_types.len()];
        for turn in 0..count {
            if steering(&x[0])? == 0 {
                break;
            }
            x[0] = Value::scalar(true);
            x.insert(0, Value::scalar(turn));
            x.extend_from_slice(&others);
            x = self.body.run(x)?;
            rows.iter_mut().zip(x.drain(self.carried + 1..)).for_each(|(all, row)| all.push(row));
        }
        for (mut rows, output) in rows.into_iter().zip(row_types) {
            x.push(if rows.is_empty() {
                let sizes = output.ty.dims.iter().map(|dim| dim.size.unwrap_or(0));
                let sizes: Vec<_> = [0].into_iter().chain(sizes).collect();
                let none = converted(&Value::vector(Vec::<f32>::new()), output.ty.dtype)?;
                none.viewed(0, &sizes, &vec![0; sizes.len()])
            } else if rows.iter().any(|row| row.dtype() != rows[0].dtype()) {
                return Err(invalid("the rows of a loop's result differ in their element type"));
            } else {
                evaluate::call(Join { axis: 0, stacks: true }).apply(&mut rows)?
            });
        }
        Ok(x.split_off(1))
    }
}

/// What holds of `x` in another graph.
fn outline(x: Wire<'_>) -> Outline {
    let dims = x.dims().iter().map(|dim| dim.fixed().map(Int::from)).collect();
    (x.dtype(), x.has_rank().then_some(dims))
}

fn outline_of(ty: &Type) -> Outline {
    let size = |dim: &crate::primitives::sizes::DimInfo| dim.size.map(Int::from);
    (ty.dtype, ty.axes().map(|dims| dims.iter().map(size).collect()))
}

/// What holds of both.
fn common((dtype, a): Outline, (other, b): Outline) -> Result<Outline> {
    let Some((a, b)) = a.zip(b) else { return Ok((dtype, None)) };
    if dtype != other {
        return Err(invalid(format_args!("one result is both {dtype} and {other}")));
    }
    let dims = a.iter().zip(&b).map(|(a, b)| a.clone().filter(|_| a == b));
    Ok((dtype, (a.len() == b.len()).then(|| dims.collect())))
}

/// What builds the results of a graph from its inputs.
pub type Step<'f, E> = &'f dyn for<'b> Fn(&'b Builder, &[Wire<'b>]) -> Result<Vec<Wire<'b>>, E>;

/// The graph of `step` on inputs of the `first` types and then `shared`, and the wires among those
/// that it takes as inputs and does not hold itself.
fn closure<'a, E: From<Error>>(
    outer: &'a Builder,
    first: &[Outline],
    shared: &[Wire<'a>],
    step: Step<'_, E>,
) -> Result<(Graph, Vec<Wire<'a>>), E> {
    let (inner, mut taken) = (outer.inner(), Vec::new());
    let input = |(dtype, dims): &Outline| inner.open_input(*dtype, dims.as_deref());
    let mut x: Vec<_> = first.iter().map(input).collect();
    for &wire in shared {
        x.push(wire.plain_value().map_or_else(
            || {
                taken.push(wire);
                input(&outline(wire))
            },
            |value| inner.constant(value),
        ));
    }
    for (number, result) in step(&inner, &x)?.into_iter().enumerate() {
        inner.output(&format!("result{number}"), result);
    }
    Ok((passes::optimize_body(inner.finish()?, &mut inner.folded_buffers()), taken))
}

impl Builder {
    /// The results of `body` on the operands, of which there is at least one.
    pub fn nested<'a>(
        &'a self,
        body: impl Body,
        x: &[Wire<'a>],
        results: &[Outline],
    ) -> Vec<Wire<'a>> {
        let all = self.stated(evaluate::call(Nested::new(body)), x, DType::Bool, Some(&[]));
        let nth = |(number, (dtype, dims)): (usize, &Outline)| {
            self.stated(evaluate::call(Nth(number + 1)), &[all], *dtype, dims.as_deref())
        };
        results.iter().enumerate().map(nth).collect()
    }

    /// The results of the first branch on `shared` if `condition` holds, or else of the second.
    pub fn branch<'a, E: From<Error>>(
        &'a self,
        condition: Wire<'a>,
        shared: &[Wire<'a>],
        [then, otherwise]: [Step<'_, E>; 2],
    ) -> Result<Vec<Wire<'a>>, E> {
        if let Some(holds) = condition.plain_value() {
            return if steering(&holds)? != 0 {
                then(self, shared)
            } else {
                otherwise(self, shared)
            };
        }
        let (then, taken) = closure(self, &[], shared, then)?;
        let otherwise = closure(self, &[], shared, otherwise)?.0;
        if then.outputs.len() != otherwise.outputs.len()
            || otherwise.inputs().count() != taken.len()
        {
            return Err(invalid("the two branches do not match").into());
        }
        let pairs = then.outputs.iter().zip(&otherwise.outputs);
        let results = pairs.map(|(a, b)| common(outline_of(&a.ty), outline_of(&b.ty)));
        let results = results.collect::<Result<Vec<_>>>()?;
        Ok(self.nested(If([then, otherwise]), &[&[condition], &taken[..]].concat(), &results))
    }

    /// The results of a [`Loop`] on the operands `x`, of which so many after the first two are
    /// `carried`. `step` builds its body.
    pub fn repeat<'a, E: From<Error>>(
        &'a self,
        x: &[Wire<'a>],
        carried: usize,
        step: Step<'_, E>,
    ) -> Result<Vec<Wire<'a>>, E> {
        let (own, shared) = x.split_at(carried + 2);
        let too_few = || invalid("the body of a loop gives fewer values than it carries");
        let step: Step<'_, E> = &|builder, x| {
            let results = step(builder, x)?;
            if results.len() > carried { Ok(results) } else { Err(too_few().into()) }
        };
        if let Some(results) = self.unrolled(own, shared, step)? {
            return Ok(results);
        }
        let mut types = vec![(DType::I64, Some(Vec::new())), (DType::Bool, Some(Vec::new()))];
        types.extend(own[2..].iter().copied().map(outline));
        // A carried value may change its sizes, and then the body is built again with those open.
        let (body, taken) = loop {
            let (body, taken) = closure(self, &types, shared, step)?;
            let before = types.clone();
            for (ty, output) in types[2..].iter_mut().zip(&body.outputs[1..]) {
                *ty = common(ty.clone(), outline_of(&output.ty))?;
            }
            if types == before {
                break (body, taken);
            }
        };
        let stacked = body.outputs[carried + 1..].iter().map(|row| {
            let (dtype, dims) = outline_of(&row.ty);
            (dtype, dims.map(|dims| [None].into_iter().chain(dims).collect()))
        });
        let results: Vec<_> = types.drain(2..).chain(stacked).collect();
        Ok(self.nested(Loop { body, carried }, &[own, &taken].concat(), &results))
    }

    /// The turns of a short loop that never ends early, one after another.
    fn unrolled<'a, E>(
        &'a self,
        own: &[Wire<'a>],
        shared: &[Wire<'a>],
        step: Step<'_, E>,
    ) -> Result<Option<Vec<Wire<'a>>>, E> {
        let count = own[0].literal().unwrap_or(0.0) as usize;
        if !(1..=UNROLLED_TURNS).contains(&count) {
            return Ok(None);
        }
        let (mut state, mut rows, start) = (own[1..].to_vec(), Vec::new(), self.count());
        for turn in 0..count {
            if state[0].literal() != Some(1.0)
                || (self.count() - start) * count > UNROLLED_NODES * turn.max(1)
            {
                return Ok(None);
            }
            state = step(self, &[&[self.scalar(turn)], &state[..], shared].concat())?;
            rows.push(state.split_off(own.len() - 1));
        }
        if rows.iter().flatten().any(|row| !row.has_rank()) {
            return Ok(None);
        }
        let stacked = |at| self.stack(&rows.iter().map(|row| row[at]).collect::<Vec<_>>(), 0);
        Ok(Some(state.drain(1..).chain((0..rows[0].len()).map(stacked)).collect()))
    }
}
