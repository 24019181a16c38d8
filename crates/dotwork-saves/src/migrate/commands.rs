//! Migrating waiting commands to the current playback points and component types.

use std::collections::BTreeMap;

use dotwork_assets::container::quoted;
use dotwork_ecs::image::{BufferImage, CommandImage, CommandKind, Identity, QueryImage, Reach};

use super::pairing::Candidate;
use super::{ImageMigration, keep};
use crate::error::Result;
use crate::post_load;

impl ImageMigration<'_> {
    pub(super) fn buffers(
        &mut self,
        saved: &mut Vec<BufferImage>,
        points: [&[BufferImage]; 2],
    ) -> Result<()> {
        let named = |of: &BufferImage| {
            let path = if self.has_paths { &*of.path } else { "" };
            (of.point.clone(), of.path.clone(), Candidate::of(Identity::new(&of.point, path)))
        };
        let [old, current] = points;
        let old =
            BTreeMap::from_iter(old.iter().chain(&*saved).map(|of| (of.point.clone(), named(of))));
        let (names, old): (Vec<_>, Vec<_>) = old.into_iter().unzip();
        let successors = self.pair_named(old, current.iter().map(named).collect());
        let successors = BTreeMap::from_iter(names.into_iter().zip(successors));
        keep(saved, |buffer| {
            let label = self.migrator.label(&buffer.point, &buffer.path).to_owned();
            match successors[&buffer.point] {
                Some(successor) => buffer.point.clone_from(&current[successor].point),
                None if buffer.point == post_load::POINT && !self.migrator.discards(&label) => {}
                None => {
                    let what = format!("the commands for {}", quoted(&buffer.point));
                    return self.drop_data(&label, what).map(|()| false);
                }
            }
            keep(&mut buffer.commands, |command| self.command(command)).map(|()| true)
        })
    }

    fn command(&mut self, command: &mut CommandImage) -> Result<bool> {
        if command.kind == CommandKind::Custom {
            let discarded = command.values.iter().find(|of| self.migrator.discards(&of.name));
            let Some(name) = discarded.map(|value| &value.name) else { return Ok(true) };
            return self.drop_data(name, format!("the command {}", quoted(name))).map(|()| false);
        }
        keep(&mut command.types, |name| self.type_name(name, "a command on"))?;
        keep(&mut command.values, |value| self.component_value(value))?;
        match &mut command.reach {
            Reach::Query(query) | Reach::Members(query) => self.query(query),
            Reach::Target | Reach::List(_) | Reach::Holders => Ok(true),
        }
    }

    /// Says whether all of it stays. With a part gone it could reach other entities, so its
    /// command goes too.
    fn query(&mut self, query: &mut QueryImage) -> Result<bool> {
        let QueryImage { alternatives, written, read, shared, targets, .. } = query;
        let tested = alternatives.iter_mut().flat_map(|alternative| {
            let needed = alternative.needs.iter_mut().map(|need| &mut need.0);
            needed.chain(&mut alternative.changed).chain(&mut alternative.added)
        });
        let mut is_whole = true;
        for name in tested.chain(written).chain(read).chain(targets.iter_mut().map(|of| &mut of.0))
        {
            is_whole &= self.type_name(name, "a command whose query names")?;
        }
        for value in shared {
            is_whole &= self.component_value(value)?;
        }
        Ok(is_whole)
    }
}
