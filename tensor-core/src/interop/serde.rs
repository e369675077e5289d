//! Tensors through serde, as `{"dtype": "float32", "shape": [2], "data": [1.0, 2.0]}`.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use half::{bf16, f16};
use num_complex::Complex;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tensor_core_tables::MAX_RANK;

use crate::any_tensor::Expected;
use crate::element::{ByteString, DType, Element};
use crate::kernels::Strided;
use crate::primitives::sizes::fits;
use crate::shape::Shape;
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{TensorBase, escape};

const FIELDS: &[&str] = &["dtype", "shape", "data"];

/// One element. Going by `DTYPE` spares generic code a `T: Serialize` bound.
struct Item<T>(T);

/// `value` under the other name of its own type.
fn same<A: Element, B: Element>(value: A) -> B {
    let slot: &mut dyn Any = &mut Some(value);
    slot.downcast_mut().and_then(Option::take).expect("each element type has a `DType` of its own")
}

/// For each element type, the type that serde sees and the conversions to it and back.
macro_rules! forms {
    ($($plain:ident $p:ty),*; $($dtype:ident $t:ty as $form:ty: $to:expr, $from:expr;)*) => {
        impl<T: Element> Serialize for Item<&T> {
            fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
                let value = self.0.clone();
                match T::DTYPE {
                    $(DType::$plain => same::<T, $p>(value).serialize(serializer),)*
                    $(DType::$dtype => ($to as fn($t) -> $form)(same(value)).serialize(serializer),)*
                    _ => unreachable!("every element type is listed"),
                }
            }
        }

        impl<'de, T: Element> Deserialize<'de> for Item<T> {
            fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
                Ok(Self(match T::DTYPE {
                    $(DType::$plain => same(<$p>::deserialize(deserializer)?),)*
                    $(DType::$dtype => same(($from as fn($form) -> $t)(<$form>::deserialize(deserializer)?)),)*
                    _ => unreachable!("every element type is listed"),
                }))
            }
        }
    };
}

forms! {
    Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, F32 f32, F64 f64;
    F16 f16 as f32: f16::to_f32, f16::from_f32;
    BF16 bf16 as f32: bf16::to_f32, bf16::from_f32;
    Complex64 Complex<f32> as [f32; 2]: (|z| [z.re, z.im]), (|[re, im]| Complex::new(re, im));
    Complex128 Complex<f64> as [f64; 2]: (|z| [z.re, z.im]), (|[re, im]| Complex::new(re, im));
    String ByteString as Text: Text, (|text| text.0);
}

/// A string: text where it is UTF-8 and the format is for people, and otherwise bytes.
struct Text(ByteString);

impl Serialize for Text {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        match str::from_utf8(&self.0) {
            Ok(text) if serializer.is_human_readable() => serializer.serialize_str(text),
            _ => serializer.serialize_bytes(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(TextVisitor),
            false => deserializer.deserialize_byte_buf(TextVisitor),
        }
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or bytes")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(Text(text.into()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
        Ok(Text(bytes.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Text, A::Error> {
        Ok(Text(Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes))?.into()))
    }
}

struct Items<'a, T>(Strided<'a, T>);

impl<T: Element> Serialize for Items<'_, T> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        let mut items = serializer.serialize_seq(Some(self.0.len()))?;
        self.0.elements().try_for_each(|value| items.serialize_element(&Item(value)))?;
        items.end()
    }
}

impl<T: Element, S: Shape, K: Storage> Serialize for TensorBase<T, S, K> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        escape!(self, Conversion);
        check_rank(self.sizes()).map_err(ser::Error::custom)?;
        let mut fields = serializer.serialize_struct("Tensor", FIELDS.len())?;
        fields.serialize_field("dtype", T::DTYPE.name())?;
        fields.serialize_field("shape", self.sizes())?;
        fields.serialize_field("data", &Items(self.strided()))?;
        fields.end()
    }
}

impl<'de, T: Element, S: Shape, K: OwnedStorage> Deserialize<'de> for TensorBase<T, S, K> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        let expected = Expected::of::<T, S>();
        let (sizes, items) =
            deserializer.deserialize_struct("Tensor", FIELDS, Fields(expected, PhantomData))?;
        check_rank(&sizes).map_err(de::Error::custom)?;
        if !fits(S::DIMS, &sizes) {
            return Err(de::Error::custom(expected.mismatch(T::DTYPE, &sizes)));
        }
        let values: Vec<T> = items.into_iter().map(|item| item.0).collect();
        Self::adopt("deserialize", &sizes, values.into()).map_err(de::Error::custom)
    }
}

/// Printing recurses once for each axis, so a long list of ones would overflow the stack.
fn check_rank(sizes: &[usize]) -> Result<(), String> {
    match sizes.len() {
        ..=MAX_RANK => Ok(()),
        _ => Err(alloc::format!("a shape has over {MAX_RANK} axes")),
    }
}

struct Fields<T>(Expected, PhantomData<T>);

impl<T: Element> Fields<T> {
    fn check<E: de::Error>(&self, dtype: String) -> Result<(), E> {
        match dtype == T::DTYPE.name() {
            true => Ok(()),
            false => Err(E::custom(format_args!("expected {}, but found {dtype}", self.0))),
        }
    }
}

impl<'de, T: Element> Visitor<'de> for Fields<T> {
    type Value = (Vec<usize>, Vec<Item<T>>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tensor's dtype, shape and data")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let short = |len| de::Error::invalid_length(len, &self);
        self.check(fields.next_element()?.ok_or_else(|| short(0))?)?;
        let sizes = fields.next_element()?.ok_or_else(|| short(1))?;
        Ok((sizes, fields.next_element()?.ok_or_else(|| short(2))?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let (mut dtype, mut sizes, mut items) = (None, None, None);
        while let Some(Name(name)) = fields.next_key()? {
            let repeated = match name {
                "dtype" => dtype.replace(self.check(fields.next_value()?)?).is_some(),
                "shape" => sizes.replace(fields.next_value()?).is_some(),
                _ => items.replace(fields.next_value()?).is_some(),
            };
            if repeated {
                return Err(de::Error::duplicate_field(name));
            }
        }
        let missing = <A::Error as de::Error>::missing_field;
        dtype.ok_or_else(|| missing("dtype"))?;
        Ok((sizes.ok_or_else(|| missing("shape"))?, items.ok_or_else(|| missing("data"))?))
    }
}

/// One of `FIELDS`. Some formats write a field's name otherwise than a string.
struct Name(&'static str);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        let Text(name) = deserializer.deserialize_identifier(TextVisitor)?;
        let known = FIELDS.iter().find(|field| field.as_bytes() == &name[..]);
        known
            .map(|field| Self(field))
            .ok_or_else(|| de::Error::unknown_field(&String::from_utf8_lossy(&name), FIELDS))
    }
}
