//! [`Field`] for numbers, text, collections, vectors and colours.

use dotwork_graphics::Color;
use dotwork_math::{IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3};

use super::input::Kind;
use super::{Field, Input, Reader, Value, rotation};
use crate::authoring::schema::Schema;

impl Field for bool {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match input.kind {
            Kind::Bool(value) => Some(value),
            // Blender before 3.5 has no boolean properties.
            Kind::Integer(bit @ 0..=1) if reader.loader.is_model(input.place) => Some(bit == 1),
            _ => reader.expected(input, "`true` or `false`"),
        }
    }

    fn schema() -> Schema {
        Schema::Bool
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Field for $integer {
            fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
                let Kind::Integer(number) = input.kind else {
                    return reader.expected(input, "a whole number");
                };
                Self::try_from(number).ok().or_else(|| {
                    reader.expected(input, format_args!("from {} to {}", Self::MIN, Self::MAX))
                })
            }

            fn schema() -> Schema {
                Schema::Integer { min: Self::MIN as i128, max: Self::MAX as i128 }
            }

            fn to_value(&self) -> Value {
                Value::Integer(*self as i128)
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl Field for f64 {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        match input.as_number() {
            Some(number) if number.is_finite() => Some(number),
            Some(_) => reader.expected(input, "a finite number"),
            None => reader.expected(input, "a number"),
        }
    }

    fn schema() -> Schema {
        Schema::Float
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

    fn schema() -> Schema {
        Schema::Float
    }

    fn to_value(&self) -> Value {
        Value::F32(*self)
    }
}

impl Field for String {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        input.as_text().map(Self::from).or_else(|| reader.expected(input, "text in quotes"))
    }

    fn schema() -> Schema {
        Schema::Text
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }
}

impl<T: Field> Field for Option<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        T::read(input, reader).map(Some)
    }

    fn schema() -> Schema {
        Schema::Optional(Box::new(T::schema()))
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nothing, T::to_value)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Field> Field for Box<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        T::read(input, reader).map(Self::new)
    }

    fn schema() -> Schema {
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

    fn schema() -> Schema {
        Schema::List { item: Box::new(T::schema()), len: None }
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
                let is_number = matches!(T::schema(), Schema::Float | Schema::Integer { .. });
                let items = if is_number { "numbers" } else { "items" };
                reader.expected(input, format_args!("a list of {N} {items}"))
            }
        }
    }

    fn schema() -> Schema {
        Schema::List { item: Box::new(T::schema()), len: Some(N) }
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

            fn schema() -> Schema {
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

    fn schema() -> Schema {
        Schema::Rotation
    }

    fn to_value(&self) -> Value {
        [self.x, self.y, self.z, self.w].to_value()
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

    fn schema() -> Schema {
        Schema::Color
    }

    fn to_value(&self) -> Value {
        self.to_array().to_value()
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
