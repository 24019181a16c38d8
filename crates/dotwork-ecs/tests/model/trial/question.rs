//! A random query, which both the world and the naive model can answer.

use dotwork_ecs::*;

use super::choices::Choices;
use super::kinds::{Kind, Team};
use super::naive::{Naive, Thing};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Clause {
    All,
    Any,
    None,
    Absent,
    Disabled,
    Present,
}

type Alternative = Vec<(ComponentType, Clause)>;

#[derive(Debug)]
pub struct Question {
    alternatives: Vec<Alternative>,
    prefabs: bool,
    disabled: bool,
    ignores_bits: bool,
    team: Option<u32>,
}

impl Question {
    pub fn random(random: &mut Choices, kinds: &[&Kind]) -> Self {
        let team = random.chance(0.15).then(|| random.range(0..3) as u32);
        let alternatives = (0..1 + u32::from(random.chance(0.25))).map(|_| {
            let mut needs = Alternative::new();
            needs.extend(team.map(|_| (ComponentType::of::<Team>(), Clause::All)));
            for _ in 0..random.range(0..4) {
                let of = kinds[random.range(0..kinds.len())].of;
                let clause = match random.range(0..9) {
                    0 | 1 => Clause::Any,
                    2 | 3 => Clause::None,
                    4 => Clause::Absent,
                    5 | 6 if of.is_enableable() => Clause::Disabled,
                    5 => Clause::Present,
                    _ => Clause::All,
                };
                if needs.iter().all(|need| need.0 != of) {
                    needs.push((of, clause));
                }
            }
            needs
        });
        Self {
            alternatives: alternatives.collect(),
            prefabs: random.bool(),
            disabled: random.bool(),
            ignores_bits: random.chance(0.1),
            team,
        }
    }

    pub fn build(&self, world: &World) -> PreparedQuery<Entity> {
        let mut builder = QueryBuilder::new();
        for (index, needs) in self.alternatives.iter().enumerate() {
            let types =
                |clause| needs.iter().filter(move |need| need.1 == clause).map(|need| need.0);
            builder = (if index == 0 { builder } else { builder.or() })
                .all(types(Clause::All))
                .any(types(Clause::Any))
                .none(types(Clause::None))
                .absent(types(Clause::Absent))
                .disabled(types(Clause::Disabled))
                .present(types(Clause::Present));
        }
        builder = if self.prefabs { builder.filter::<IncludePrefabs>() } else { builder };
        builder = if self.disabled { builder.filter::<IncludeDisabled>() } else { builder };
        builder = if self.ignores_bits { builder.filter::<IgnoreEnabled>() } else { builder };
        let query = builder.build(world).unwrap();
        self.team.into_iter().fold(query, |query, team| query.with_shared(Team(team)).unwrap())
    }

    /// The matching entities, in the order of their handles.
    pub fn answer(&self, model: &Naive) -> Vec<Entity> {
        self.matching(model, self.ignores_bits)
    }

    /// The same, whatever the enabled bits.
    pub fn answer_by_chunk(&self, model: &Naive) -> Vec<Entity> {
        self.matching(model, true)
    }

    fn matching(&self, model: &Naive, ignores_bits: bool) -> Vec<Entity> {
        let matches = |thing: &Thing| {
            let team = thing.parts.get(&ComponentType::of::<Team>()).map(|part| part.value.number);
            self.alternatives.iter().any(|needs| self.passes(needs, thing, ignores_bits))
                && (self.team.is_none() || self.team == team)
        };
        model.things.iter().filter(|(_, thing)| matches(thing)).map(|(&entity, _)| entity).collect()
    }

    fn passes(&self, needs: &Alternative, thing: &Thing, ignores_bits: bool) -> bool {
        let holds = |&(of, clause): &(ComponentType, Clause)| match (thing.parts.get(&of), clause) {
            (None, _) => matches!(clause, Clause::None | Clause::Absent),
            (Some(_), Clause::Absent) => false,
            (Some(_), Clause::Present) => true,
            (Some(part), Clause::All | Clause::Any) => part.is_on || ignores_bits,
            (Some(part), Clause::None | Clause::Disabled) => {
                of.is_enableable() && (!part.is_on || ignores_bits)
            }
        };
        let hides = |marker, is_included: bool| {
            let is_named = needs.iter().any(|need| need.0 == marker);
            thing.parts.contains_key(&marker) && !is_included && !is_named
        };
        let mut any = needs.iter().filter(|need| need.1 == Clause::Any).peekable();
        needs.iter().filter(|need| need.1 != Clause::Any).all(holds)
            && (any.peek().is_none() || any.any(holds))
            && !hides(ComponentType::of::<Prefab>(), self.prefabs)
            && !hides(ComponentType::of::<Disabled>(), self.disabled)
    }
}
