//! The published schemas are those of what `explain` and `report` print. `UPDATE_EXPECT=1` rewrites them.

use lds_engine::explain::Explanation;
use lds_engine::report::Report;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn check<T: JsonSchema>(name: &str) {
    let path = format!("{}/../schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
    let schema = SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if std::env::var_os("UPDATE_EXPECT").is_some_and(|value| !value.is_empty()) {
        std::fs::write(&path, &text).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), text, "run the tests with UPDATE_EXPECT=1");
}

#[test]
fn the_schemas_are_current() {
    check::<Explanation>("explain");
    check::<Report>("report");
}
