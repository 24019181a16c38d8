//! The way from one saved type to a current one, and carrying values along it.

use dotwork_describe::{Decoder, Describe, Encoder, Migration, MigrationError};
use dotwork_describe::{MigrationErrorKind, Shape, Unclaimed};
use dotwork_ecs::image::{Encoded, Identity, ValueImage};

use super::error::quoted;
use super::{Migrations, Result, SaveErrorKind};

/// The current type that claims a name, if any does, and its shape.
pub(super) type Claim<T> = Option<(T, Shape)>;

pub(super) struct Route<T> {
    pub target: T,
    /// The paths of the fields that it leaves behind.
    pub dropped: Vec<String>,
    legs: Vec<Leg>,
    /// The data, for messages.
    what: String,
}

enum Leg {
    ByName(Box<Migration>),
    /// An index into the user's conversions.
    Converted(usize),
}

impl<T> Route<T> {
    /// `None` if no current type claims the data. `claim` looks one up by name and saved shape.
    ///
    /// A conversion from exactly the saved shape comes first, then a lossless match with the current
    /// type, then a conversion from a shape that the saved one grows into, and only then any loss.
    pub fn plan(
        what: String,
        (mut identity, mut shape): (Identity, Shape),
        migrations: &Migrations,
        claim: impl Fn(&Identity, &Shape) -> Claim<T>,
    ) -> Result<Option<Self>> {
        let mut legs = Vec::new();
        loop {
            let claimed = claim(&identity, &shape);
            let is_unused =
                |at| !legs.iter().any(|leg| matches!(leg, Leg::Converted(used) if *used == at));
            let mut offered = migrations
                .conversions
                .iter()
                .enumerate()
                .filter(|&(at, of)| is_unused(at) && of.old.stands_for(&identity));
            let mut chosen = offered.clone().find(|(_, of)| of.old.shape == shape);
            let fits = |(_, current): &(T, Shape)| {
                *current == shape || Migration::new(&shape, current, Unclaimed::Refuse).is_ok()
            };
            if chosen.is_none() && !claimed.as_ref().is_some_and(fits) {
                let grown = offered.find_map(|(at, of)| {
                    Some(((at, of), Migration::new(&shape, &of.old.shape, Unclaimed::Refuse).ok()?))
                });
                if let Some((conversion, migration)) = grown {
                    chosen = Some(conversion);
                    legs.push(Leg::ByName(Box::new(migration)));
                }
            }
            if let Some((at, conversion)) = chosen {
                legs.push(Leg::Converted(at));
                (identity, shape) = (conversion.new.identity.clone(), conversion.new.shape.clone());
                continue;
            }
            let Some((target, current)) = claimed else { return Ok(None) };
            let mut route = Self { target, dropped: Vec::new(), legs, what };
            if current != shape {
                route.end_by_name(&shape, &current, migrations)?;
            }
            return Ok(Some(route));
        }
    }

    fn end_by_name(&mut self, old: &Shape, current: &Shape, migrations: &Migrations) -> Result<()> {
        let migration = Migration::new(old, current, Unclaimed::Drop).map_err(|error| {
            // A field that was renamed with no alias is better told as the one that is unclaimed.
            let first = Migration::new(old, current, Unclaimed::Refuse).err();
            let is_refused = |first: &MigrationError| {
                first.kind == MigrationErrorKind::Unclaimed && !migrations.may_lose(&first.path)
            };
            changed(&self.what, first.filter(is_refused).unwrap_or(error))
        })?;
        if let Some(path) = migration.dropped().iter().find(|path| !migrations.may_lose(path)) {
            return Err(SaveErrorKind::Unclaimed(format!("the field {}", quoted(path))));
        }
        self.dropped = migration.dropped().to_vec();
        self.legs.push(Leg::ByName(Box::new(migration)));
        Ok(())
    }

    /// Rewrites `count` saved values as current ones.
    pub fn carry(
        &self,
        values: &mut Encoded,
        count: usize,
        migrations: &mut Migrations,
    ) -> Result<()> {
        for leg in &self.legs {
            *values = rewrite(values, count, &self.what, |input, out| match leg {
                Leg::ByName(migration) => {
                    migration.convert(input, out).map_err(|error| changed(&self.what, error))
                }
                &Leg::Converted(at) => {
                    (migrations.conversions[at].run)(input, out).map_err(|error| {
                        SaveErrorKind::Migration(format!("converting {}: {error}", self.what))
                    })
                }
            })?;
        }
        Ok(())
    }
}

fn rewrite(
    values: &Encoded,
    count: usize,
    what: &str,
    mut convert: impl FnMut(&mut Decoder, &mut Encoder) -> Result<()>,
) -> Result<Encoded> {
    let (mut input, mut out) = (values.decoder(), Encoder::new());
    (0..count).try_for_each(|_| convert(&mut input, &mut out))?;
    input.finish().map_err(|error| SaveErrorKind::corrupt(format_args!("in {what}, {error}")))?;
    Encoded::of(out).map_err(|error| changed(what, error))
}

/// Reads a value of one of the library's own types, which may have grown since it was saved.
pub(super) fn decode<T: Describe>(saved: &ValueImage) -> Result<T> {
    let migration = Migration::new(&saved.shape, &T::shape(), Unclaimed::Refuse)
        .map_err(SaveErrorKind::corrupt)?;
    let convert = |input: &mut Decoder, out: &mut Encoder| Ok(migration.convert(input, out)?);
    Ok(T::decode(&mut rewrite(&saved.value, 1, &quoted(&saved.name), convert)?.decoder())?)
}

pub(super) fn changed(what: &str, reason: impl ToString) -> SaveErrorKind {
    SaveErrorKind::Changed { what: what.into(), reason: reason.to_string() }
}
