//! The published schema is that of the report. `UPDATE_EXPECT=1` rewrites it.

use schemars::generate::SchemaSettings;

#[test]
fn the_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../schemas/races.schema.json");
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema =
        serde_json::to_string_pretty(&generator.into_root_schema_for::<lds_races::Report>()).unwrap() + "\n";
    if std::env::var_os("UPDATE_EXPECT").is_some_and(|value| !value.is_empty()) {
        std::fs::write(path, &schema).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), schema);
}
