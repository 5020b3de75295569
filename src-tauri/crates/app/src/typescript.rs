//! Writes the window's types from the Rust ones. A test fails when the committed file is out of date.

use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
};

use slipway_model::NodeMap;
use ts_rs::{Config, TS, TypeVisitor};

pub(crate) struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    types: BTreeMap<String, String>,
    calls: String,
}

impl Declarations {
    /// Declares `T` and all that it refers to, and returns its TypeScript name.
    pub(crate) fn add<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub(crate) fn call(&mut self, name: &str, arguments: &[(&str, String)], output: &str) {
        let fields: Vec<String> = arguments.iter().map(|(name, kind)| format!("{name}: {kind}")).collect();
        let input =
            if fields.is_empty() { "Record<string, never>".into() } else { format!("{{ {} }}", fields.join("; ")) };
        self.calls += &format!("  {name}: {{ input: {input}; output: {output} }};\n");
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.types.insert(T::ident(&self.config), declaration);
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}

/// The text of `ui/src/lib/api/generated.ts`.
pub fn typescript() -> String {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, seen: HashSet::new(), types: BTreeMap::new(), calls: String::new() };
    crate::api::declare(&mut declarations);
    declarations.add::<NodeMap>();
    let types: String = declarations.types.into_values().collect();
    format!(
        "// Generated from Rust by `./x types`. Do not edit.\n\n{types}export type Calls = {{\n{}}};\n",
        declarations.calls
    )
}
