//! One line of the corpus.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tensor_core::{DType, Element};

use super::ops::Refusal;
use super::rules::Rule;
use super::value::{Dense, Dynamic, Recorded, Value, dtype_named};

#[derive(Clone)]
pub struct Case {
    pub id: String,
    pub op: String,
    /// A caller may swap these, as for tracked copies, before it evaluates the case.
    pub inputs: Vec<Value>,
    /// The whole line.
    pub json: Json,
}

impl Case {
    pub fn read(line: &str) -> Result<Self, String> {
        let json: Json = serde_json::from_str(line).map_err(|why| why.to_string())?;
        let text = |key: &str| json[key].as_str().map(String::from).ok_or(format!("no `{key}`"));
        let inputs = json["inputs"].as_array().ok_or("no `inputs`")?;
        let inputs = inputs.iter().map(Value::read).collect::<Result<_, _>>()?;
        Ok(Self { id: text("id")?, op: text("op")?, inputs, json })
    }

    /// The corpus's word for why TensorFlow refused the call, if it did.
    pub fn error(&self) -> Option<&str> {
        self.json["error"].as_str()
    }

    pub fn input(&self, position: usize) -> Result<&Value, String> {
        self.inputs.get(position).ok_or(format!("no input {position}"))
    }

    pub fn dense(&self, position: usize) -> Result<&Dense, String> {
        match self.input(position)? {
            Value::Dense(dense) => Ok(dense),
            _ => Err(format!("input {position} is not a dense tensor")),
        }
    }

    /// A dense input, where the operation needs the element type `T`.
    pub fn tensor<T: Element>(&self, position: usize) -> Result<Dynamic<T>, Refusal> {
        self.dense(position)?.typed().ok_or(Refusal::RuledOut(Rule::MixedOperands))
    }

    /// An attribute that may be absent or null.
    pub fn optional<A: DeserializeOwned>(&self, name: &str) -> Result<Option<A>, String> {
        serde_json::from_value(self.json["attrs"][name].clone())
            .map_err(|why| format!("attribute `{name}`: {why}"))
    }

    pub fn attr<A: DeserializeOwned>(&self, name: &str) -> Result<A, String> {
        self.optional(name)?.ok_or(format!("no attribute `{name}`"))
    }

    pub fn attr_or<A: DeserializeOwned>(&self, name: &str, default: A) -> Result<A, String> {
        Ok(self.optional(name)?.unwrap_or(default))
    }

    /// An attribute that is one integer or a list of them.
    pub fn integers(&self, name: &str) -> Result<Option<Vec<isize>>, String> {
        self.optional(name).or_else(|_| Ok(Some(vec![self.attr(name)?])))
    }

    pub fn dtype_or(&self, name: &str, default: DType) -> Result<DType, String> {
        self.optional::<String>(name)?.map_or(Ok(default), |name| dtype_named(&name))
    }

    /// An attribute that is an element.
    pub fn element<T: Recorded>(&self, name: &str) -> Result<Option<T>, String> {
        self.optional::<Json>(name)?.as_ref().map(T::read).transpose()
    }
}
