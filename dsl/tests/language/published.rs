//! The JSON schema, the TextMate grammar and the manual keep in step with the language.

use crate::common::{load_text, ok};
use lds_dsl::limits::VERSION;
use lds_dsl::syntax::KEYWORDS;
use lds_dsl::types::SCALARS;
use lds_dsl::yaml::shapes::{FILE, Holds, IMPORT, STATEMENTS, Shape};
use lds_dsl::{Form, format};
use serde_json::{Map, Value, json};
use std::fs;

fn list(items: Value) -> Value {
    json!({"type": ["array", "null"], "items": items})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn value_schema(holds: Holds) -> Value {
    let mapping = |values| json!({"type": ["object", "null"], "additionalProperties": values});
    match holds {
        Holds::Text | Holds::Code => json!({"type": ["string", "number", "boolean"]}),
        Holds::Codes => {
            json!({"type": ["string", "boolean", "array", "null"], "items": value_schema(Holds::Code)})
        }
        Holds::Arguments => mapping(json!({"type": "string"})),
        Holds::Version => json!({"type": "integer", "minimum": 1, "maximum": VERSION}),
        Holds::Flag => json!({"type": "boolean"}),
        Holds::Literal => json!({"type": ["string", "integer", "boolean", "array", "object"]}),
        Holds::Literals => mapping(value_schema(Holds::Literal)),
        Holds::Imports => list(json!({"anyOf": [{"type": "string"}, shape_schema(&IMPORT)]})),
        Holds::List(shape) => list(shape_schema(shape)),
        Holds::Statements => list(reference("statement")),
    }
}

fn shape_schema(shape: &Shape) -> Value {
    let properties = shape.keys.iter().map(|key| {
        let mut schema = value_schema(key.holds);
        schema["description"] = key.doc.into();
        (key.name.to_owned(), schema)
    });
    let required: Vec<_> = shape.keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    json!({"type": "object", "properties": Map::from_iter(properties), "required": required, "additionalProperties": false})
}

#[test]
fn the_schema_has_the_keys_that_the_reader_takes() {
    const PATH: &str = "../schemas/rules.schema.json";
    let statements = [json!({"type": "string"})].into_iter().chain(STATEMENTS.iter().map(shape_schema));
    let mut schema =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": "lds-opt rule file"});
    schema.as_object_mut().unwrap().append(shape_schema(&FILE).as_object_mut().unwrap());
    schema["definitions"] = json!({"statement": {"anyOf": Value::from_iter(statements)}});
    let text = format!("{schema:#}\n");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(PATH, &text).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == text, "run this test with INSTA_UPDATE=always");
}

#[test]
fn the_textmate_grammar_has_every_keyword_and_type() {
    let text = fs::read_to_string("../editors/vscode/ldsr.tmLanguage.json").unwrap();
    serde_json::from_str::<Value>(&text).unwrap();
    let alternatives: Vec<_> = text.split(['(', '|', ')']).collect();
    let scalars = SCALARS.iter().map(|row| row.0.trim_start_matches("ptr<").trim_end_matches('>'));
    for word in KEYWORDS.concat().into_iter().chain(scalars) {
        assert!(alternatives.contains(&word), "{word}");
    }
}

#[test]
fn the_yaml_manual_has_a_working_example_and_every_key() {
    let page = fs::read_to_string("../docs/yaml.md").unwrap();
    let example = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(ok(load_text("example.yaml", example)).warnings.is_empty());
    assert_eq!(ok(format("example.yaml", example, Form::Yaml)), example);
    let entries = FILE
        .keys
        .iter()
        .filter_map(|key| if let Holds::List(shape) = key.holds { Some(shape) } else { None });
    for key in entries.chain([&FILE, &IMPORT]).chain(STATEMENTS).flat_map(|shape| shape.keys) {
        assert!(['`', ':'].iter().any(|end| page.contains(&format!("`{}{end}", key.name))), "{}", key.name);
    }
}
