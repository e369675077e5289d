//! The reader of ONNX files.
//!
//! Each operator has a rule in [`ops`] that writes it in primitives. A rule that needs a value which
//! only a run gives says so, and is applied again in each run, when all its operands are constants.

mod deferred;
mod lower;
mod node;
mod ops;
mod order;
mod proto;
mod source;
mod tensor;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use lower::{Context, Scope};
use node::Stop;
use proto::{Message, Model, ValueInfo};
use source::{Input, Source};
use tensor::Folder;

use crate::build::{Builder, Int};
use crate::limits;
use crate::load::unreadable;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::graph::Graph;
use crate::primitives::sizes::DimInfo;

const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// The graph of a model in memory, before any pass.
pub fn read(bytes: &[u8]) -> Result<Graph> {
    lowered(parsed(&mut Cursor::new(bytes), Folder::default())?)
}

/// The graph of a model whose weights may be in files beside it, before any pass.
pub fn open(path: &Path) -> Result<Graph> {
    lowered(parsed(&mut File::open(path).map_err(unreadable)?, Folder::of(path))?)
}

fn parsed(input: &mut dyn Input, folder: Folder) -> Result<Model> {
    let (mut source, mut model) = (Source::new(input, folder)?, Model::default());
    let end = source.len();
    if source.at_hand(0, LFS_POINTER.len() as u64) == Some(LFS_POINTER) {
        return Err(damaged(
            "it is a pointer of Git LFS, which `git lfs pull` replaces with the model",
        ));
    }
    let outcome = model.read(&mut source, end);
    source.check().and(outcome).map(|()| model)
}

fn lowered(model: Model) -> Result<Graph> {
    let graph = model.graph.ok_or_else(|| damaged("it has no graph"))?;
    if let Some(name) = graph.free.first() {
        return Err(damaged(format_args!("nothing defines `{name}`")));
    }
    let (context, builder) = (Context::new(&model.opsets, model.functions)?, Builder::new());
    let mut scope = Scope::new(&builder, context);
    let stored: BTreeSet<_> = graph.initializers.iter().map(|tensor| &tensor.name).collect();
    for ports in [&graph.inputs, &graph.outputs] {
        let mut names = BTreeSet::new();
        if let Some(port) = ports.iter().find(|port| !names.insert(&port.name)) {
            return Err(damaged(format_args!("`{}` is listed twice", port.name)));
        }
    }
    for input in graph.inputs.iter().filter(|input| !stored.contains(&input.name)) {
        let dtype = match input.dtype() {
            Ok(dtype) => dtype,
            Err(what) => {
                scope.lacks(what);
                continue;
            }
        };
        let axes = input.axes();
        let sizes = axes
            .as_ref()
            .map(|axes| axes.iter().map(|dim| dim.size.map(Int::from)).collect::<Vec<_>>());
        let wire = builder.open_input(dtype, sizes.as_deref()).named(&input.name);
        builder
            .check()
            .map_err(|error| error.context(format_args!("the input `{}`", input.name)))?;
        for (size, dim) in wire.dims().iter().zip(axes.unwrap_or_default()) {
            builder.name_size(size, dim.name);
        }
        scope.define(&input.name, wire);
    }
    for output in graph.outputs.iter().filter(|output| output.ty.tensor.is_some()) {
        output.dtype().map(drop).unwrap_or_else(|what| scope.lacks(what));
    }
    let results = scope.declaring(&graph).graph(&graph).map_err(Stop::into_error)?;
    if results.is_empty() {
        return Err(damaged("it has no outputs"));
    }
    for (output, wire) in graph.outputs.iter().zip(results) {
        builder.declared_output(&output.name, wire, output.axes().unwrap_or_default());
    }
    builder.finish().and_then(ops::sequence::check)
}

impl ValueInfo {
    /// The element type, or what we lack for it.
    fn dtype(&self) -> Result<crate::kernels::element::DType, String> {
        let ty = self.ty.tensor.as_ref();
        tensor::dtype(ty.ok_or("inputs that are sequences, maps or optional")?.element)
    }

    fn axes(&self) -> Option<Vec<DimInfo>> {
        let axis = |dim: &proto::Dim| DimInfo {
            // Some exporters write an open size as -1.
            size: dim.size.and_then(|size| size.try_into().ok()),
            name: Builder::axis_name(&dim.name),
        };
        Some(self.ty.tensor.as_ref()?.shape.as_ref()?.dims.iter().map(axis).collect())
    }
}

fn damaged(why: impl Display) -> Error {
    Error::message(ErrorKind::Parse, format_args!("not a valid ONNX model: {why}"))
}

fn too_deep() -> Error {
    let depth = limits::DEPTH;
    limits::exceeded(format_args!(
        "functions, branches and loops are nested more than {depth} deep, or a function calls itself"
    ))
}
