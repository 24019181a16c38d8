//! What cannot be done with split components, and what the compiler says of it.

use super::compiler::{Project, passes};

const COMMON: &str = "#![forbid(unsafe_code)] #![deny(warnings)] use dotwork::prelude::*;";

#[test]
fn cmp_14_what_cannot_be_split_is_refused_with_a_remedy() {
    let split = "#[derive(Component, Clone, Copy)] #[component(split)]";
    let cases = [
        ("#[derive(Component)] #[component(split)] pub struct A(pub u8);".into(), "Copy"),
        (format!("{split} #[component(shared)] pub struct A(u8);"), "remove `split` or `shared`"),
        (format!("{split} pub enum A {{ B(u8) }}"), "only a struct can be split"),
        (format!("{split} pub struct A;"), "a tag has no fields to split"),
        (format!("{split} #[repr(C, packed)] pub struct A(u8, u32);"), "remove `packed`"),
        (format!("{split} #[split(whole)] pub struct A(u8);"), "on a field, or remove `split`"),
        (format!("{split} pub struct A(#[split(hole)] u8);"), "valid: `whole`"),
        (format!("{split} pub struct A(std::net::Ipv4Addr);"), "mark the field `#[split(whole)]`"),
        ("#[derive(BufferElement)] #[buffer(split)] struct A(u8);".into(), "a buffer cannot be"),
        (
            format!(
                "mod inner {{ use super::*; {split} pub struct A {{ secret: u8 }} }}
                 pub fn peek(chunk: QueryChunk<&inner::A>) -> u8 {{ chunk.columns.secret[0] }}"
            ),
            "is private",
        ),
    ];
    let project = Project::new("unsplittable");
    for (program, lesson) in cases {
        let errors = project.check(&format!("{COMMON}{program}")).expect_err(&program);
        assert!(errors.contains(lesson), "\"{lesson}\" is missing from:\n{errors}");
    }
}

#[test]
fn cmp_15_a_reference_to_a_split_component_is_refused_with_what_to_write() {
    let project = Project::new("split_references");
    // The check is made when generic code is instantiated, so the program must really be built.
    let build = |call: &str| {
        let program = format!(
            "{COMMON} #[derive(Component, Clone, Copy)] #[component(split)] pub struct A(f32, Vec3);
             #[inline(never)]
             pub fn act(world: &mut World, lookup: &mut Lookup<&mut A>, entity: Entity) {{
                 _ = (&world, &lookup); _ = {call}; _ = entity;
             }}"
        );
        project.compile("rustc", &program, &["--crate-type=lib"])
    };
    let refused = [
        "world.get::<A>(entity)",
        "world.try_get::<A>(entity)",
        "world.get_mut::<A>(entity)",
        "world.singleton::<A>()",
        "world.singleton_mut::<A>()",
        "lookup.get(entity)",
        "lookup.try_get(entity)",
        "lookup.get_mut(entity)",
        "lookup.try_get_mut(entity)",
        "lookup.get_each(&[entity]).len()",
        "world.query::<&A>().get(entity).is_ok()",
        "world.query::<&mut A>().get_mut(entity).is_ok()",
        "world.query::<&A>().single().is_ok()",
        "world.query::<Option<&A>>().try_single().is_ok()",
        "world.query::<(Entity, &A)>().iter().next().is_some()",
    ];
    for call in refused {
        let errors = build(call).expect_err(call);
        assert!(errors.contains("read it with `get_copy`"), "{errors}");
        assert!(errors.contains(call), "the user's own line is not shown:\n{errors}");
        assert_eq!(errors.matches("error[").count(), 1, "the lesson is buried:\n{errors}");
    }
    passes(build("lookup.set(entity, world.get_copy(entity).unwrap())"));
}
