//! The reader of .tflite files.
//!
//! Each input has the shape that the file gives it, in which the converter writes 1 for an open batch.
//! All other shapes are worked out from those, since the file's own are then only placeholders.

mod activations;
mod arithmetic;
mod layers;
mod layout;
mod operator;
mod resize;
mod schema;
mod table;
mod tensors;

use operator::Operator;
use schema::field;
use table::{Table, damaged};
use tensors::Tensors;

use crate::build::{Builder, Wire};
use crate::kernels::int8::Quantization;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::graph::Graph;

/// The wires of an operator's results.
type Lowering = for<'a> fn(&Operator<'_, 'a>) -> Result<Vec<Wire<'a>>>;

/// A graph, and the units of those of its inputs and outputs that are int8.
pub struct Model {
    pub graph: Graph,
    pub inputs: Vec<Option<Quantization>>,
    pub outputs: Vec<Option<Quantization>>,
}

/// Whether a file that starts with these bytes says that it is one.
pub fn is_tflite(file: &[u8]) -> bool {
    file.get(4..8) == Some(b"TFL3")
}

pub fn read(file: &[u8]) -> Result<Graph> {
    Ok(read_model(file)?.graph)
}

pub fn read_model(file: &[u8]) -> Result<Model> {
    if !is_tflite(file) {
        return Err(Error::message(
            ErrorKind::Parse,
            "it is no .tflite file: it lacks the mark `TFL3`",
        ));
    }
    let (model, builder) = (Table::root(file)?, Builder::new());
    let main = *model
        .tables(field::model::SUBGRAPHS)?
        .first()
        .ok_or_else(|| damaged("it has no graph"))?;
    let operators = main.tables(field::subgraph::OPERATORS)?;
    let lowerings = lowerings(model, &operators)?;
    let tensors = &Tensors::new(&builder, model, main, file.len())?;

    let inputs = ports(model, main, tensors, [field::subgraph::INPUTS, field::signature::INPUTS])?;
    let outputs =
        ports(model, main, tensors, [field::subgraph::OUTPUTS, field::signature::OUTPUTS])?;
    if outputs.is_empty() {
        return Err(damaged("its graph has no output"));
    }
    inputs.iter().try_for_each(|(name, index)| tensors.input(name, *index))?;
    for (place, (&table, (name, lower))) in operators.iter().zip(lowerings).enumerate() {
        let lowered = Operator::new(name, table, tensors).and_then(|operator| {
            // After a failed step the wires are stand-ins, so that failure is the one to report.
            let results = lower(&operator);
            builder.check()?;
            operator.define(&results?)
        });
        lowered.map_err(|error| error.context(format_args!("operator {place}, {name}")))?;
    }
    for (name, index) in &outputs {
        builder.output(name, tensors.wire(*index)?);
    }
    let units =
        |ports: &[(String, i32)]| ports.iter().map(|port| tensors.units(port.1).ok()).collect();
    Ok(Model { inputs: units(&inputs), outputs: units(&outputs), graph: builder.finish()? })
}

/// The names and tensors of the inputs or the outputs. A signature has the names that Keras gave.
fn ports(
    model: Table<'_>,
    main: Table<'_>,
    tensors: &Tensors<'_>,
    fields: [u16; 2],
) -> Result<Vec<(String, i32)>> {
    /// More than any model has, and few enough to compare each with each.
    const MOST: usize = 1024;

    let mut named = Vec::new();
    if let Some(signature) = model.tables(field::model::SIGNATURES)?.first()
        && signature.number(field::signature::SUBGRAPH, 0u32)? == 0
    {
        for entry in signature.tables(fields[1])?.into_iter().take(MOST) {
            named.push((
                entry.text(field::signature::NAME)?,
                entry.number(field::signature::TENSOR, 0i32)?,
            ));
        }
    }
    let (indices, mut ports) = (main.numbers::<i32>(fields[0])?, Vec::<(String, i32)>::new());
    if indices.len() > MOST {
        return Err(crate::limits::exceeded(format_args!(
            "the model has more than {MOST} inputs or outputs"
        )));
    }
    for index in indices {
        let mut name = match named.iter().find(|port| port.1 == index) {
            Some(port) => port.0.clone(),
            None => tensors.name(index)?,
        };
        while ports.iter().any(|port| port.0 == name) {
            name += &format!("_{}", ports.len());
        }
        ports.push((name, index));
    }
    Ok(ports)
}

/// The name and the lowering of each operator, or one error that lists all that have none.
fn lowerings(model: Table<'_>, operators: &[Table<'_>]) -> Result<Vec<(&'static str, Lowering)>> {
    let codes = model.tables(field::model::OPERATOR_CODES)?;
    let (mut found, mut missing) = (Vec::new(), std::collections::BTreeSet::new());
    for operator in operators {
        let code = codes.get(operator.number(field::operator::CODE, 0u32)? as usize);
        let code = code.ok_or_else(|| damaged("an operator has no code"))?;
        let number =
            code.number(field::code::LONG, 0i32)?.max(code.number(field::code::SHORT, 0i8)?.into());
        let name = schema::operator_name(number);
        let tables = [
            layers::lowering,
            arithmetic::lowering,
            activations::lowering,
            layout::lowering,
            resize::lowering,
        ];
        match name.and_then(|name| Some((name, tables.iter().find_map(|lowering| lowering(name))?)))
        {
            Some(known) => found.push(known),
            None => drop(missing.insert(match name {
                Some("CUSTOM") => {
                    format!("{} (a custom one)", code.text(field::code::CUSTOM_NAME)?)
                }
                Some(name) => name.into(),
                None => format!("number {number}"),
            })),
        }
    }
    let advice = match missing.contains("WHILE") {
        true => "; a recurrent layer needs no loop if it is made with `unroll=True`",
        false => "",
    };
    let list: Vec<_> = missing.into_iter().take(40).collect();
    match list.len() {
        0 => Ok(found),
        1 => Err(unsupported(format_args!("the operator {} is not supported{advice}", list[0]))),
        _ => Err(unsupported(format_args!(
            "the operators {} are not supported{advice}",
            list.join(", ")
        ))),
    }
}

fn unsupported(message: impl std::fmt::Display) -> Error {
    Error::message(ErrorKind::Value, message)
}
