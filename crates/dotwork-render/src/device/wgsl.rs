//! Joining a user's WGSL to the renderer's own, and tracing errors back to the user's lines.

use std::error::Error;
use std::fmt::Write;

use dotwork_graphics::{ArchivedProperty, ArchivedPropertyValue};
use wgpu::naga;

const LIBRARY: &str = concat!(
    include_str!("../shaders/common.wgsl"),
    include_str!("../shaders/instance.wgsl"),
    include_str!("../shaders/surface.wgsl"),
    include_str!("../shaders/lighting.wgsl"),
);

const SIGNATURE: &str = "fn shade(in: Fragment, base: Surface) -> Surface";

/// What is wrong with a shader.
pub struct ShaderError {
    pub line: Option<u32>,
    pub reason: String,
}

/// A whole module, with the user's text last.
#[derive(PartialEq, Eq, Hash)]
pub struct ShaderText {
    pub text: String,
    /// The byte offsets of the generated declarations of properties, and of the user's text.
    starts: [usize; 2],
}

impl ShaderText {
    /// A shader whose `shade` has this body, and that has no properties.
    pub fn built_in(body: &str) -> Self {
        Self::join(&format!("{SIGNATURE} {{ {body} }}"), &[], &[])
    }

    pub fn new(
        code: &str,
        properties: &[ArchivedProperty],
        numbers: &[u32],
    ) -> Result<Self, ShaderError> {
        for name in properties.iter().map(|property| property.name.as_str()) {
            let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            if !is_word
                || naga::front::wgsl::parse_str(&format!("struct S {{ {name}: f32 }}")).is_err()
            {
                let reason = format!("the property {name:?} needs a name that WGSL allows");
                return Err(ShaderError { line: None, reason });
            }
        }
        Ok(Self::join(code, properties, numbers))
    }

    fn join(code: &str, properties: &[ArchivedProperty], numbers: &[u32]) -> Self {
        let (mut members, mut values) = (String::new(), String::new());
        for (index, (property, number)) in properties.iter().zip(numbers).enumerate() {
            let (kind, part) = match property.value {
                ArchivedPropertyValue::Float(_) => ("f32", "x"),
                ArchivedPropertyValue::Vec2(_) => ("vec2f", "xy"),
                ArchivedPropertyValue::Vec3(_) => ("vec3f", "xyz"),
                ArchivedPropertyValue::Vec4(_) => ("vec4f", "xyzw"),
            };
            _ = write!(members, "{}: {kind}, ", property.name);
            _ = write!(values, "dw_property(id, {number}u, dw_values[{index}]).{part}, ");
        }
        // The last member is there because a struct cannot be empty.
        let head = format!(
            "{LIBRARY}@group(1) @binding(1) var<storage, read> dw_values: array<vec4f>;\n\
             struct Properties {{ {members}dw_id: u32 }}\n\
             fn dw_properties(id: u32) -> Properties {{ return Properties({values}id); }}\n"
        );
        Self { starts: [LIBRARY.len(), head.len()], text: head + code }
    }

    pub fn check(&self) -> Result<(), ShaderError> {
        let module = naga::front::wgsl::parse_str(&self.text).map_err(|error| {
            self.locate_error(error.message().to_owned(), error.labels().map(|(span, _)| span))
        })?;
        let flags = naga::valid::ValidationFlags::all();
        let mut validator = naga::valid::Validator::new(flags, Default::default());
        validator.validate(&module).map(drop).map_err(|error| {
            let first: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |&error| error.source());
            let reason = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // The spans go from the whole function down to the faulty expression.
            let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
            self.locate_error(reason, spans.into_iter().rev())
        })
    }

    fn locate_error(
        &self,
        mut reason: String,
        spans: impl Iterator<Item = naga::Span>,
    ) -> ShaderError {
        let offsets: Vec<_> = spans.filter_map(|span| Some(span.to_range()?.start)).collect();
        let [properties, code] = self.starts;
        let line = offsets.iter().find(|&&offset| offset >= code).map(|&offset| {
            let before = self.text.as_bytes()[code..].iter().take(offset - code);
            before.filter(|&&byte| byte == b'\n').count() as u32 + 1
        });
        if line.is_none() && offsets.iter().any(|&offset| offset >= properties) {
            reason += "\nhelp: give each of the surface's properties a name of its own";
        } else if line.is_none() {
            _ = write!(reason, "\nhelp: a shader defines `{SIGNATURE}`");
        }
        ShaderError { line, reason }
    }
}
