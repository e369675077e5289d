//! A graph as text and as DOT.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::{Graph, Kind, Node, Type};

impl fmt::Display for Type {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_rank {
            return write!(f, "{}[...]", self.dtype);
        }
        let axes = self.dims.iter().map(|dim| match (dim.name, dim.size) {
            (Some(name), Some(size)) => format!("{name}={size}"),
            (Some(name), None) => name.into(),
            (None, Some(size)) => size.to_string(),
            (None, None) => "None".into(),
        });
        write!(f, "{}[{}]", self.dtype, axes.collect::<Vec<_>>().join(", "))
    }
}

impl Node {
    /// The value of a scalar constant, which is shown where it is used and not as a node.
    #[inline]
    fn literal(&self) -> Option<String> {
        match &self.kind {
            Kind::Constant(value) if value.sizes().is_empty() => {
                Some(format!("{:?}", value.buffer().as_slice().show(0)))
            }
            _ => None,
        }
    }
}

impl Graph {
    #[inline]
    fn mention(&self, node: usize) -> String {
        self.nodes[node].literal().unwrap_or_else(|| self.nodes[node].name.clone())
    }

    /// What stands after a node's `=`.
    #[inline]
    fn definition(&self, node: &Node) -> String {
        let op = match &node.kind {
            Kind::Input => return "input".into(),
            Kind::Constant(_) | Kind::Packed(..) => return "constant".into(),
            Kind::Call(call) => &call.op,
        };
        let operands = node.operands.iter().map(|&operand| self.mention(operand));
        let all: Vec<_> =
            operands.chain(Some(op.arguments()).filter(|text| !text.is_empty())).collect();
        format!("{}({})", op.name(), all.join(", "))
    }

    #[inline]
    fn shown(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| node.literal().is_none())
    }

    /// A line for each input and each output.
    #[inline]
    pub fn signature(&self) -> String {
        let inputs = self.inputs().map(|node| format!("input {}: {}\n", node.name, node.ty));
        let outputs = self.outputs.iter().map(|own| format!("output {}: {}\n", own.name, own.ty));
        inputs.chain(outputs).collect()
    }

    /// The graph in Graphviz's DOT language, with a frame around each fused group.
    #[must_use]
    #[inline]
    pub fn to_dot(&self) -> String {
        let mut dot = String::new();
        self.write_dot(&mut dot).expect("a `String` takes any text");
        dot
    }

    #[inline]
    fn write_dot(&self, dot: &mut String) -> fmt::Result {
        let label = |name: &str, definition: &str, ty: &Type| {
            let text = format!("{name} = {definition}\n{ty}");
            text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
        };
        writeln!(dot, "digraph {{\n  node [shape=box];")?;
        let mut nodes: Vec<_> = self.shown().collect();
        nodes.sort_by_key(|(_, node)| node.group);
        for group in nodes.chunk_by(|(_, a), (_, b)| a.group == b.group) {
            let number = group[0].1.group;
            if let Some(number) = number {
                writeln!(dot, "  subgraph cluster_{number} {{\n    label=\"fused {number}\";")?;
            }
            for (at, node) in group {
                let indent = if number.is_some() { "    " } else { "  " };
                let style = match node.kind {
                    Kind::Input => ", shape=ellipse",
                    Kind::Constant(_) | Kind::Packed(..) => ", style=dashed",
                    Kind::Call(_) => "",
                };
                let label = label(&node.name, &self.definition(node), &node.ty);
                writeln!(dot, "{indent}n{at} [label=\"{label}\"{style}];")?;
            }
            if number.is_some() {
                writeln!(dot, "  }}")?;
            }
        }
        let is_shown = |node: &usize| self.nodes[*node].literal().is_none();
        for (at, node) in self.shown() {
            for operand in node.operands.iter().copied().filter(is_shown) {
                writeln!(dot, "  n{operand} -> n{at};")?;
            }
        }
        for (at, output) in self.outputs.iter().enumerate() {
            let label = label(&output.name, &self.mention(output.node), &output.ty);
            writeln!(dot, "  o{at} [label=\"{label}\", shape=ellipse];")?;
            if is_shown(&output.node) {
                writeln!(dot, "  n{} -> o{at};", output.node)?;
            }
        }
        writeln!(dot, "}}")
    }
}

/// One line for each node, and then one for each output.
impl fmt::Display for Graph {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (_, node) in self.shown() {
            write!(f, "{}: {} = {}", node.name, node.ty, self.definition(node))?;
            match node.group {
                Some(group) => writeln!(f, "  [fused {group}]")?,
                None => writeln!(f)?,
            }
        }
        self.outputs.iter().try_for_each(|output| {
            writeln!(f, "return {}: {} = {}", output.name, output.ty, self.mention(output.node))
        })
    }
}
