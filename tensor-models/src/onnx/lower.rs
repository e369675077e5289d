//! The walk over a graph's nodes, into its functions and the graphs inside it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::node::{Lowered, Node, Stop};
use super::proto::{self, Attribute, Function, Graph, Opset, ValueInfo};
use super::{damaged, deferred, ops, tensor, too_deep};
use crate::build::{Builder, Wire};
use crate::limits;
use crate::primitives::error::Result;

/// The versions of the standard operators that the rules follow.
const OPSETS: RangeInclusive<i64> = 7..=29;

/// What the meaning of a node depends on, apart from its operands.
#[derive(Clone)]
pub(super) struct Context {
    /// By domain, name and overload.
    functions: Arc<HashMap<[String; 3], Function>>,
    pub opset: i64,
    /// The attributes of the function that the node is in.
    bindings: Arc<HashMap<String, Arc<Attribute>>>,
    depth: usize,
}

fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

fn version(opsets: &[Opset]) -> Option<i64> {
    opsets.iter().find(|opset| is_standard(&opset.domain)).map(|opset| opset.version)
}

impl Context {
    pub fn new(opsets: &[Opset], functions: Vec<Function>) -> Result<Self> {
        if opsets.is_empty() {
            return Err(damaged("it names no operator set"));
        }
        let keyed =
            |own: Function| ([&own.domain, &own.name, &own.overload].map(String::clone), own);
        let functions = Arc::new(functions.into_iter().map(keyed).collect());
        let opset = version(opsets).unwrap_or(*OPSETS.end());
        Ok(Self { functions, opset, bindings: Arc::default(), depth: 0 })
    }

    pub fn deeper(&self) -> Result<Self> {
        if self.depth < limits::DEPTH {
            Ok(Self { depth: self.depth + 1, ..self.clone() })
        } else {
            Err(too_deep())
        }
    }

    /// `attribute`, or that of the function which it refers to.
    pub fn resolve<'c>(&'c self, attribute: &'c Arc<Attribute>) -> Option<&'c Arc<Attribute>> {
        if attribute.refers_to.is_empty() {
            Some(attribute)
        } else {
            self.bindings.get(&attribute.refers_to)
        }
    }

    fn function(&self, node: &proto::Node) -> Option<&Function> {
        self.functions.get(&[&node.domain, &node.operator, &node.overload].map(String::clone))
    }

    fn rule(&self, node: &proto::Node) -> Option<ops::Rule> {
        ops::rule(&node.operator).filter(|_| is_standard(&node.domain))
    }

    /// Adds the operators that we lack among `node` and all that is inside it.
    fn survey<'c>(
        &'c self,
        node: &'c proto::Node,
        seen: &mut HashSet<*const Function>,
        lacks: &mut BTreeSet<String>,
    ) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let graphs = node.attributes.iter().flat_map(|attribute| &attribute.graph);
            pending.extend(graphs.flat_map(|graph| &graph.nodes).map(|node| &**node));
            match self.function(node) {
                Some(function) if seen.insert(function) => {
                    pending.extend(function.nodes.iter().map(|node| &**node))
                }
                None if self.rule(node).is_none() => _ = lacks.insert(node.lack()),
                _ => {}
            }
        }
    }
}

impl proto::Node {
    pub fn label(&self) -> String {
        let name = Some(&self.name).filter(|name| !name.is_empty()).or(self.outputs.first());
        format!("the {} node `{}`", self.operator, name.map_or("", |name| name))
    }

    fn lack(&self) -> String {
        match is_standard(&self.domain) {
            true => format!("the operator {}", self.operator),
            false => format!("the operator {}.{}", self.domain, self.operator),
        }
    }
}

/// The names of one graph, and what they stand for.
pub(super) struct Scope<'a, 'g> {
    builder: &'a Builder,
    context: Context,
    wires: HashMap<&'g str, Wire<'a>>,
    /// The inputs of a function that its caller did not give.
    left_out: HashSet<&'g String>,
    declared: HashMap<&'g str, &'g ValueInfo>,
    /// Once there is one, what depends on it is only looked at for more.
    lacks: BTreeSet<String>,
    surveyed: HashSet<*const Function>,
}

impl<'a, 'g> Scope<'a, 'g> {
    pub fn new(builder: &'a Builder, context: Context) -> Self {
        let (wires, left_out, declared, lacks, surveyed) = Default::default();
        Self { builder, context, wires, left_out, declared, lacks, surveyed }
    }

    pub fn define(&mut self, name: &'g str, wire: Wire<'a>) {
        self.wires.insert(name, wire);
    }

    pub fn lacks(&mut self, what: String) {
        self.lacks.insert(what);
    }

    /// Takes from `graph` the types of the results that cannot be worked out.
    pub fn declaring(mut self, graph: &'g Graph) -> Self {
        self.declared =
            graph.values.iter().chain(&graph.outputs).map(|info| (&*info.name, info)).collect();
        self
    }

    /// The outputs of `graph`, whose inputs have been defined.
    pub fn graph(mut self, graph: &'g Graph) -> Lowered<Vec<Wire<'a>>> {
        if !graph.sparse_initializers.0.is_empty() {
            self.lacks("sparse initializers".into());
        }
        for stored in &graph.initializers {
            match (&stored.value, tensor::dtype(stored.element)) {
                (Some(value), _) => {
                    self.define(&stored.name, self.builder.weight(&stored.name, value.clone()))
                }
                (None, lack) => self.lacks.extend(lack.err()),
            }
        }
        self.results(&graph.nodes, graph.outputs.iter().map(|output| &output.name))
    }

    fn results(
        mut self,
        nodes: &'g [Arc<proto::Node>],
        outputs: impl Iterator<Item = &'g String>,
    ) -> Lowered<Vec<Wire<'a>>> {
        if !OPSETS.contains(&self.context.opset) {
            let (opset, first, last) = (self.context.opset, OPSETS.start(), OPSETS.end());
            self.lacks(format!("operator set {opset} (it reads {first} to {last})"));
            nodes.iter().for_each(|node| self.survey(node));
            return Err(Stop::Lacks(self.lacks));
        }
        for node in nodes {
            match self.node(node) {
                Ok(()) => {}
                Err(Stop::Lacks(lacks)) => {
                    self.lacks.extend(lacks);
                    self.survey(node);
                }
                Err(stop) => return Err(stop.into_error().context(node.label()).into()),
            }
        }
        if !self.lacks.is_empty() {
            return Err(Stop::Lacks(self.lacks));
        }
        outputs.map(|name| self.wire(name)).collect()
    }

    fn survey(&mut self, node: &proto::Node) {
        self.context.survey(node, &mut self.surveyed, &mut self.lacks);
    }

    fn wire(&self, name: &str) -> Lowered<Wire<'a>> {
        self.wires.get(name).copied().ok_or_else(|| match self.lacks.is_empty() {
            true => damaged(format_args!("nothing defines `{name}`")).into(),
            false => Stop::Lacks(BTreeSet::new()),
        })
    }

    fn node(&mut self, proto: &'g Arc<proto::Node>) -> Lowered<()> {
        let is_absent = |name: &String| name.is_empty() || self.left_out.contains(name);
        let input = |name: &String| (!is_absent(name)).then(|| self.wire(name)).transpose();
        let node = Node {
            b: self.builder,
            inputs: proto.inputs.iter().map(input).collect::<Lowered<_>>()?,
            captured: proto.captured().map(|name| self.wire(name)).collect::<Lowered<_>>()?,
            proto: proto.clone(),
            context: self.context.clone(),
        };
        // A name that is a number would print as one.
        let is_word = |name: &&String| name.starts_with(|first: char| !first.is_ascii_digit());
        self.builder
            .enter(proto.outputs.iter().chain([&proto.name]).find(is_word).map(|name| &**name));
        let results = match node.lower() {
            Err(Stop::Later) => {
                self.survey(proto);
                let declared = proto.outputs.iter().map(|name| self.declared.get(&**name).copied());
                deferred::defer(&node, &declared.collect::<Vec<_>>())
            }
            results => results?,
        };
        self.builder.check()?;
        for (name, wire) in proto.outputs.iter().zip(results).filter(|(name, _)| !name.is_empty()) {
            self.define(name, if is_word(&name) { wire.named(name) } else { wire });
        }
        Ok(())
    }
}

impl<'a> Node<'a> {
    /// The results, of which there are at least as many as the node names.
    pub fn lower(&self) -> Lowered<Vec<Wire<'a>>> {
        let (builder, proto) = (self.b, &self.proto);
        builder.spend(
            1 + (self.inputs.len()
                + self.captured.len()
                + proto.outputs.len()
                + proto.attributes.len())
                / 8,
        );
        if builder.count() > limits::NODES {
            return Err(limits::exceeded(format_args!(
                "the model has more than {} operations",
                limits::NODES
            ))
            .into());
        }
        for x in self.operands().filter(|x| x.is_constant() && x.sizes().is_none()) {
            x.value();
        }
        let results = match (self.context.function(proto), self.context.rule(proto)) {
            (Some(function), _) => self.call(function),
            (None, None) => Err(Stop::Lacks([proto.lack()].into())),
            (None, Some(rule)) if self.operands().all(|x| x.has_rank()) => rule(self),
            _ => Err(Stop::Later),
        };
        builder.check()?;
        match results? {
            results if results.len() >= self.wanted() => Ok(results),
            results => Err(damaged(format_args!("it has only {} outputs", results.len())).into()),
        }
    }

    fn call(&self, function: &Function) -> Lowered<Vec<Wire<'a>>> {
        let defaults = function.defaults.iter().map(|own| (own.name.clone(), own.clone()));
        let given = self
            .proto
            .attributes
            .iter()
            .filter_map(|own| Some((own.name.clone(), self.context.resolve(own)?.clone())));
        self.b.spend((function.defaults.len() + function.inputs.len() + function.opsets.len()) / 8);
        let context = Context {
            bindings: Arc::new(defaults.chain(given).collect()),
            opset: version(&function.opsets).unwrap_or(self.context.opset),
            ..self.context.deeper()?
        };
        let mut scope = Scope::new(self.b, context);
        for (at, name) in function.inputs.iter().enumerate() {
            match self.optional(at) {
                Some(wire) => scope.define(name, wire),
                None => _ = scope.left_out.insert(name),
            }
        }
        scope.results(&function.nodes, function.outputs.iter().take(self.wanted()))
    }

    /// The outputs of the graph in an attribute, on `builder`. The wires are its `inputs`, and those
    /// that stand there for all that the node `captured`.
    pub fn subgraph<'b>(
        &self,
        attribute: &str,
        builder: &'b Builder,
        inputs: &[Wire<'b>],
        captured: &[Wire<'b>],
    ) -> Lowered<Vec<Wire<'b>>> {
        let graph = self.attribute(attribute).and_then(|own| own.graph.as_ref());
        let graph = graph.filter(|graph| graph.inputs.len() == inputs.len());
        let graph = graph.ok_or_else(|| {
            damaged(format_args!("`{attribute}` is no graph of {} inputs", inputs.len()))
        })?;
        let mut scope = Scope::new(builder, self.context.deeper()?);
        builder.spend((inputs.len() + captured.len() + graph.outputs.len()) / 8);
        let names = self.proto.captured().chain(graph.inputs.iter().map(|input| &input.name));
        names.zip(captured.iter().chain(inputs)).for_each(|(name, &wire)| scope.define(name, wire));
        scope.graph(graph)
    }
}
