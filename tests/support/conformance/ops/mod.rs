//! Each of TensorFlow's operations as a call of ours, one family a file.

mod elementwise;
mod index;
pub mod linalg;
mod math;
mod matrix;
mod nn;
mod order;
mod print;
mod ragged;
mod reduce;
mod shape;
mod signal;
mod sparse;
mod strings;

use std::fmt;

use super::case::Case;
use super::rules::Rule;
use super::value::Value;

/// Why a case gave no result.
pub enum Refusal {
    /// The library returned an error.
    Error(tensor_core::Error),
    /// The call would not compile.
    RuledOut(Rule),
    /// The runner could not translate the case, which is a failure whatever was expected.
    Untranslated(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => write!(f, "refused: {error}"),
            Self::RuledOut(rule) => write!(f, "does not compile, as {} shows", rule.file()),
            Self::Untranslated(why) => write!(f, "not translated: {why}"),
        }
    }
}

impl From<tensor_core::Error> for Refusal {
    fn from(error: tensor_core::Error) -> Self {
        Self::Error(error)
    }
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self::Untranslated(why)
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Untranslated(why.into())
    }
}

pub type Outcome = Result<Vec<Value>, Refusal>;

fn one(result: impl Into<Value>) -> Outcome {
    Ok(vec![result.into()])
}

fn many(results: impl IntoIterator<Item: Into<Value>>) -> Outcome {
    Ok(results.into_iter().map(Into::into).collect())
}

fn unknown(case: &Case) -> Outcome {
    Err(format!("unknown operation `{}`", case.op).into())
}

/// A number for a parameter that is a `usize`, where `rule` shows that it cannot be negative.
pub fn unsigned(number: isize, rule: Rule) -> Result<usize, Refusal> {
    number.try_into().map_err(|_| Refusal::RuledOut(rule))
}

/// The results of the case's operation on its inputs. Those of tracked inputs are tracked.
pub fn evaluate(case: &Case) -> Outcome {
    let families = [
        ragged::evaluate,
        sparse::evaluate,
        strings::evaluate,
        elementwise::evaluate,
        reduce::evaluate,
        index::evaluate,
        shape::evaluate,
        linalg::evaluate,
        math::evaluate,
        matrix::evaluate,
        nn::evaluate,
        order::evaluate,
        print::evaluate,
        signal::evaluate,
    ];
    let dtype = case.inputs.first().map_or(tensor_core::DType::F32, Value::dtype);
    families.iter().find_map(|family| family(case, dtype)).unwrap_or_else(|| unknown(case))
}
