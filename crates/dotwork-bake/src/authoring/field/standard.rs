//! [`Field`] for numbers, text, collections, vectors and colours.

use std::sync::LazyLock;

use dotwork_describe::{self as describe, Describe, Hint, Primitive, Record, RecordValue, Style};
use dotwork_graphics::Color;
use dotwork_math::{IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3};

use super::input::Kind;
use super::{Field, Input, Reader, Shape, Value, rotation};

impl Field for bool {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match input.kind {
            Kind::Bool(value) => Some(value),
            // Blender before 3.5 has no boolean properties.
            Kind::Integer(bit @ 0..=1) if reader.loader.is_model(input.place) => Some(bit == 1),
            _ => reader.expected(input, "`true` or `false`"),
        }
    }

    fn schema() -> Shape {
        Self::shape()
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }
}

fn read_integer(input: &Input, reader: &mut Reader<'_>, min: i128, max: i128) -> Option<i128> {
    match input.kind {
        Kind::Integer(number) if (min..=max).contains(&number) => Some(number),
        Kind::Integer(_) => reader.expected(input, format_args!("from {min} to {max}")),
        _ => reader.expected(input, "a whole number"),
    }
}

macro_rules! integers {
    ($($integer:ty: $variant:ident),*) => {$(
        impl Field for $integer {
            fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
                Some(read_integer(input, reader, Self::MIN as i128, Self::MAX as i128)? as Self)
            }

            fn schema() -> Shape {
                Self::shape()
            }

            fn to_value(&self) -> Value {
                Value::$variant(*self as _)
            }
        }
    )*};
}
integers!(u8: U8, u16: U16, u32: U32, u64: U64, usize: U64);
integers!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64);

impl Field for f64 {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match input.as_number() {
            Some(number) if number.is_finite() => Some(number),
            Some(_) => reader.expected(input, "a finite number"),
            None => reader.expected(input, "a number"),
        }
    }

    fn schema() -> Shape {
        Self::shape()
    }

    fn to_value(&self) -> Value {
        Value::F64(*self)
    }
}

impl Field for f32 {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let number = f64::read(input, reader)? as f32;
        match number.is_finite() {
            true => Some(number),
            false => reader.expected(input, "a finite 32-bit number (within 3.4e38 of zero)"),
        }
    }

    fn schema() -> Shape {
        Self::shape()
    }

    fn to_value(&self) -> Value {
        Value::F32(*self)
    }
}

impl Field for String {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        input.as_text().map(Self::from).or_else(|| reader.expected(input, "text in quotes"))
    }

    fn schema() -> Shape {
        Self::shape()
    }

    fn to_value(&self) -> Value {
        Value::String(self.clone())
    }
}

impl<T: Field> Field for Option<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        T::read(input, reader).map(Some)
    }

    fn schema() -> Shape {
        Shape::Option(Box::new(T::schema()))
    }

    fn to_value(&self) -> Value {
        Value::Option(self.as_ref().map(|value| Box::new(value.to_value())))
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Field> Field for Box<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        T::read(input, reader).map(Self::new)
    }

    fn schema() -> Shape {
        T::schema()
    }

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::new)
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match &input.kind {
            Kind::List(items) => reader.items(items),
            _ => reader.expected(input, "a list"),
        }
    }

    fn schema() -> Shape {
        Shape::List(Box::new(T::schema()))
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

impl<T: Field, const N: usize> Field for [T; N] {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match &input.kind {
            Kind::List(items) if items.len() == N => reader.items(items)?.try_into().ok(),
            _ => {
                let is_number =
                    matches!(T::schema(), Shape::Primitive(item) if item != Primitive::Bool);
                let items = if is_number { "numbers" } else { "items" };
                reader.expected(input, format_args!("a list of {N} {items}"))
            }
        }
    }

    fn schema() -> Shape {
        Shape::Array(Box::new(T::schema()), N as u64)
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

macro_rules! vectors {
    ($($vector:ty: $array:ty),*) => {$(
        impl Field for $vector {
            fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
                <$array>::read(input, reader).map(Self::from_array)
            }

            fn schema() -> Shape {
                <$array>::schema()
            }

            fn to_value(&self) -> Value {
                self.to_array().to_value()
            }
        }
    )*};
}
vectors!(Vec2: [f32; 2], IVec2: [i32; 2], UVec2: [u32; 2], IVec4: [i32; 4]);
vectors!(Vec3: [f32; 3], IVec3: [i32; 3], UVec3: [u32; 3], UVec4: [u32; 4]);

static ROTATION: LazyLock<Record> =
    LazyLock::new(|| floats_record("Quat", ["x", "y", "z", "w"], Hint::Rotation));
static COLOR: LazyLock<Record> =
    LazyLock::new(|| floats_record("Color", ["r", "g", "b", "a"], Hint::Color));

/// A struct of four floats that a file holds as a list.
fn floats_record(name: &str, fields: [&str; 4], hint: Hint) -> Record {
    let fields = fields.iter().map(|name| describe::Field::new(name, f32::shape()));
    Record::new(name, Style::Vector, fields.collect()).with_hint(hint)
}

fn floats_value(record: &Record, floats: [f32; 4]) -> Value {
    Value::Struct(RecordValue::new(record, floats.into_iter().map(Value::F32).collect()))
}

impl Field for Quat {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match &input.kind {
            Kind::List(items) if items.len() == 3 => {
                Vec3::read(input, reader).map(rotation::from_degrees)
            }
            Kind::List(items) if items.len() == 4 => {
                rotation::normalized(Field::read(input, reader)?)
                    .or_else(|| reader.expected(input, "a quaternion that is not all zeros"))
            }
            _ => reader.expected(input, "3 angles in degrees, or the 4 numbers of a quaternion"),
        }
    }

    fn schema() -> Shape {
        Shape::Struct(ROTATION.clone())
    }

    fn to_value(&self) -> Value {
        floats_value(&ROTATION, self.to_array())
    }
}

impl Field for Color {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let color = match &input.kind {
            Kind::Text(text) => from_hex(text),
            Kind::List(items) => match reader.items(items)?[..] {
                [r, g, b] => Some(Self::rgb(r, g, b)),
                [r, g, b, a] => Some(Self { r, g, b, a }),
                _ => None,
            },
            _ => None,
        };
        color.filter(|color| color.to_array().iter().all(|&channel| channel >= 0.0)).or_else(|| {
            reader.expected(input, "a colour such as \"#d04030\", or 3 or 4 numbers from 0 up")
        })
    }

    fn schema() -> Shape {
        Shape::Struct(COLOR.clone())
    }

    fn to_value(&self) -> Value {
        floats_value(&COLOR, self.to_array())
    }
}

/// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, as CSS does.
fn from_hex(text: &str) -> Option<Color> {
    let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16));
    let digits: Vec<u32> = digits.collect::<Option<_>>()?;
    let bytes: Vec<u32> = match digits.len() {
        3 | 4 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    let linear = |byte: u32| match f64::from(byte) / 255.0 {
        dark if dark <= 0.04045 => (dark / 12.92) as f32,
        // The standard library's `powf` differs between platforms.
        bright => libm::pow((bright + 0.055) / 1.055, 2.4) as f32,
    };
    let a = bytes.get(3).map_or(1.0, |&byte| byte as f32 / 255.0);
    Some(Color { r: linear(bytes[0]), g: linear(bytes[1]), b: linear(bytes[2]), a })
}
