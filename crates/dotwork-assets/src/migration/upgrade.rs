//! Planning how one stored type becomes a current one, and converting values by that plan.

use dotwork_describe::{Decoder, Encoder, Migration, MigrationError};
use dotwork_describe::{MigrationErrorKind, Shape, Unclaimed};
use dotwork_ecs::image::{Encoded, Identity};

use super::migrator::{Migrator, catch_panic};
use crate::error::{SceneErrorKind, quoted};

type Result<T> = std::result::Result<T, SceneErrorKind>;

/// How the values of one stored type become values of a current one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Upgrade<T> {
    /// The current type.
    pub target: T,
    stages: Vec<Stage>,
    /// What messages call the data.
    what: String,
}

#[derive(Debug)]
enum Stage {
    /// Fields and variants are matched by their names.
    ByName(Box<Migration>),
    /// An index into the user's conversions.
    Converted(usize),
}

impl<T> Upgrade<T> {
    /// The upgrade of values that are current already.
    pub(crate) fn none(target: T) -> Self {
        Self { target, stages: Vec::new(), what: String::new() }
    }

    /// Whether the stored values can be decoded as they are.
    pub fn changes_nothing(&self) -> bool {
        self.stages.is_empty()
    }
}

impl Migrator {
    /// Plans the upgrade of stored data, or returns `None` if the data is left behind.
    ///
    /// `label` is its [label](Self::label), and `what` describes it for messages. `claim` looks up the
    /// current type, with its shape, for a type that was stored or that a conversion gives.
    ///
    /// # Errors
    /// If the type has changed in a way that no migration covers, or data would be lost that the
    /// migrations do not discard.
    pub fn plan<T>(
        &self,
        label: &str,
        what: &str,
        stored: (Identity, Shape),
        claim: impl Fn(&Identity, &Shape) -> Option<(T, Shape)>,
    ) -> Result<Option<Upgrade<T>>> {
        let is_current = || claim(&stored.0, &stored.1).is_some_and(|(_, now)| now == stored.1);
        let upgrade = match self.discards(label) || self.names_as_discarded(label) && !is_current()
        {
            true => None,
            false => self.find_upgrade(what, stored, claim)?,
        };
        if upgrade.is_none() {
            self.drop_data(label, what.into())?;
        }
        Ok(upgrade)
    }

    /// `None` if no current type claims the data.
    ///
    /// A conversion from exactly the stored shape comes first. Next is a lossless match with the
    /// current type, then a conversion from a shape that the stored one grows into, and last any loss.
    pub(super) fn find_upgrade<T>(
        &self,
        what: &str,
        (mut identity, mut shape): (Identity, Shape),
        claim: impl Fn(&Identity, &Shape) -> Option<(T, Shape)>,
    ) -> Result<Option<Upgrade<T>>> {
        let mut stages = Vec::new();
        loop {
            let claimed = claim(&identity, &shape);
            let is_current = claimed.as_ref().is_some_and(|(_, current)| *current == shape);
            let is_used =
                |at| stages.iter().any(|of| matches!(of, &Stage::Converted(used) if used == at));
            let mut offered =
                self.conversions().enumerate().filter_map(|(at, (of, is_standing))| {
                    let applies = of.old.stands_for(&identity) && !(is_standing && is_current);
                    (applies && !is_used(at)).then_some((at, of))
                });
            let mut chosen = offered.clone().find(|(_, of)| of.old.shape == shape);
            let lossless = |to: &Shape| Migration::new(&shape, to, Unclaimed::Refuse).ok();
            if chosen.is_none()
                && !is_current
                && claimed.as_ref().is_none_or(|(_, current)| lossless(current).is_none())
                && let Some((conversion, growth)) =
                    offered.find_map(|(at, of)| Some(((at, of), lossless(&of.old.shape)?)))
            {
                chosen = Some(conversion);
                stages.push(Stage::ByName(Box::new(growth)));
            }
            if let Some((at, conversion)) = chosen {
                stages.push(Stage::Converted(at));
                (identity, shape) = (conversion.new.identity.clone(), conversion.new.shape.clone());
                continue;
            }
            let Some((target, current)) = claimed else { return Ok(None) };
            if !is_current {
                stages.push(Stage::ByName(Box::new(self.match_by_name(what, &shape, &current)?)));
            }
            return Ok(Some(Upgrade { target, stages, what: what.into() }));
        }
    }

    fn match_by_name(&self, what: &str, old: &Shape, current: &Shape) -> Result<Migration> {
        let migration = Migration::new(old, current, Unclaimed::Drop).map_err(|error| {
            // If a field was renamed with no alias, its old name makes the more helpful message.
            let first = Migration::new(old, current, Unclaimed::Refuse).err();
            let is_refused = |first: &MigrationError| {
                first.kind == MigrationErrorKind::Unclaimed && !self.may_drop(&first.path)
            };
            SceneErrorKind::changed(what, first.filter(is_refused).unwrap_or(error))
        })?;
        migration.dropped().iter().try_for_each(|path| self.drop_field(path))?;
        Ok(migration)
    }

    pub(super) fn drop_field(&self, path: &str) -> Result<()> {
        self.drop_data(path, format!("the field {}", quoted(path)))
    }

    /// Reads `count` stored values, and encodes them as current ones.
    ///
    /// # Errors
    /// If the values are invalid or use a variant that was removed, or a conversion fails.
    ///
    /// # Panics
    /// If the upgrade [changes nothing](Upgrade::changes_nothing), or another migrator planned it.
    pub fn convert<T>(
        &self,
        upgrade: &Upgrade<T>,
        count: usize,
        input: &mut Decoder,
    ) -> Result<Encoded> {
        let (first, rest) = upgrade.stages.split_first().expect("the upgrade changes something");
        let converted = self.run_stage(first, &upgrade.what, count, input)?;
        rest.iter().try_fold(converted, |values, stage| {
            self.run_stage(stage, &upgrade.what, count, &mut values.decoder())
        })
    }

    /// Replaces `count` stored values with current ones.
    ///
    /// # Errors
    /// Those of [`convert`](Self::convert), or if bytes follow the values.
    pub fn convert_in_place<T>(
        &self,
        upgrade: &Upgrade<T>,
        count: usize,
        values: &mut Encoded,
    ) -> Result<()> {
        if !upgrade.changes_nothing() {
            let mut input = values.decoder();
            let converted = self.convert(upgrade, count, &mut input)?;
            let damaged = |error| SceneErrorKind::corrupt(format!("in {}, {error}", upgrade.what));
            input.finish().map_err(damaged)?;
            *values = converted;
        }
        Ok(())
    }

    fn run_stage(
        &self,
        stage: &Stage,
        what: &str,
        count: usize,
        input: &mut Decoder,
    ) -> Result<Encoded> {
        let mut out = Encoder::new();
        match stage {
            Stage::ByName(migration) => (0..count)
                .try_for_each(|_| migration.convert(input, &mut out))
                .map_err(|error| SceneErrorKind::changed(what, error))?,
            &Stage::Converted(at) => {
                let (conversion, _) = self.conversions().nth(at).expect("this migrator planned it");
                let run =
                    || (0..count).try_for_each(|_| conversion.run.borrow_mut()(input, &mut out));
                let failed = |why| SceneErrorKind::Migration(format!("converting {what}: {why}"));
                catch_panic(run).map_err(failed)?;
            }
        }
        Encoded::of(out).map_err(|error| SceneErrorKind::changed(what, error))
    }
}
