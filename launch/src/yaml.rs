//! Launches by kernel name, in YAML.

use crate::file::Entry;
use crate::launch::{
    Argument, Data, DynamicLds, Fact, GroupSize, Launch, MAX_DYNAMIC_LDS, ValueError, scalars,
};
use crate::source::{FileError, Origin, Place, Source};
use indexmap::IndexMap;
use saphyr_parser::{Event, Marker, Parser};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

/// The largest launch file in YAML. Tables and traces have no limit.
pub const MAX_YAML_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 16;
const VERSION: u32 = 1;
const FORMS: &str = "a launch file is YAML with `kernels:`, a table with a column `kernel`, or a kernel trace of \
                     `rocprofv3` in CSV";

/// How kernels are launched.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "lds-opt launch file")]
struct File {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    #[schemars(range(min = 1, max = VERSION))]
    _version: Option<u32>,
    /// Later entries override earlier ones, field by field.
    kernels: Vec<Kernel>,
}

/// The launch of the kernels with some name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Kernel {
    /// The kernel's symbol, C++ name or source name; `*` stands for any text.
    name: String,
    /// The size of a work-group: `256`, `[16, 16]` or `16,16`.
    #[serde(default, deserialize_with = "group_size")]
    #[schemars(schema_with = "group_size_schema")]
    group_size: Option<GroupSize>,
    /// The bytes of LDS that are given at launch.
    #[serde(default, deserialize_with = "dynamic_lds")]
    #[schemars(with = "u32", range(max = MAX_DYNAMIC_LDS))]
    dynamic_lds: Option<DynamicLds>,
    /// Scalar arguments, by the parameter's name or its index from 0. A vector or struct takes a list.
    #[serde(default)]
    #[schemars(schema_with = "arguments_schema")]
    args: IndexMap<String, Scalars>,
    /// What global memory holds.
    data: Option<Data>,
}

/// What must be read first, as a newer file may have keys that are unknown here.
#[derive(Deserialize)]
struct Head {
    version: Option<u32>,
}

/// An argument's value, as `--arg` spells it.
struct Scalars(String);

/// The JSON schema of a launch file in YAML.
pub fn schema() -> String {
    serde_json::to_string_pretty(&schemars::schema_for!(File)).expect("a schema is JSON") + "\n"
}

pub(crate) fn read(source: &Source) -> Result<Vec<Entry>, FileError> {
    if source.text().len() > MAX_YAML_BYTES {
        let message = format!("this is no table or trace, and YAML may have at most {MAX_YAML_BYTES} bytes");
        return Err(source.rest_of_line(0).error(message).with_help(FORMS));
    }
    let outline = Outline::of(source)?;
    if let Some(version) = deserialize::<Head>(source)?.version.filter(|&version| version != VERSION) {
        return Err(outline
            .version
            .error(format!("version is {version}, and this lds-opt reads version {VERSION}")));
    }
    let mut places = outline.entries.into_iter();
    let entry = |kernel: Kernel| {
        let origin = Origin::File(places.next().unwrap_or_else(|| source.rest_of_line(0)));
        let argument =
            |(parameter, value): (&String, &Scalars)| Fact::new(Argument::new(parameter, &value.0), &origin);
        let launch = Launch {
            group_size: kernel.group_size.map(|size| Fact::new(size, &origin)),
            dynamic_lds: kernel.dynamic_lds.map(|lds| Fact::new(lds, &origin)),
            arguments: kernel.args.iter().map(argument).collect(),
            data: kernel.data.map(|data| Fact::new(data, &origin)),
        };
        Entry { module: None, name: kernel.name, origin, launch }
    };
    Ok(deserialize::<File>(source)?.kernels.into_iter().map(entry).collect())
}

fn deserialize<T: DeserializeOwned>(source: &Source) -> Result<T, FileError> {
    serde_yaml::from_str(source.text()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        source.rest_of_line(error.location().map_or(0, |at| at.index())).error(cause)
    })
}

/// The places that serde does not keep.
struct Outline {
    version: Place,
    entries: Vec<Place>,
}

impl Outline {
    fn of(source: &Source) -> Result<Self, FileError> {
        let breaks = source.text().match_indices('\n').map(|(at, _)| at + 1);
        let lines: Vec<_> = [0].into_iter().chain(breaks).map(|start| source.rest_of_line(start)).collect();
        let line = |at: &Marker| lines[at.line().clamp(1, lines.len()) - 1].clone();
        let mut outline = Self { version: lines[0].clone(), entries: Vec::new() };
        let (mut depth, mut is_mapping) = (0, false);
        for event in Parser::new_from_str(source.text()) {
            let (event, span) = event.map_err(|error| {
                let help = if error.info().contains("alias") || error.info().contains("anchor") {
                    "quote a name that starts with `*`"
                } else {
                    FORMS
                };
                line(error.marker()).error(error.info()).with_help(help)
            })?;
            match event {
                Event::MappingStart(..) if depth == 0 => is_mapping = true,
                Event::MappingStart(..) | Event::Alias(_) if depth == 2 => {
                    outline.entries.push(line(&span.start))
                }
                Event::Scalar(ref key, ..) if depth == 1 && key == "version" => {
                    outline.version = line(&span.start)
                }
                _ => {}
            }
            match event {
                Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
                Event::MappingEnd | Event::SequenceEnd => depth -= 1,
                _ => {}
            }
            if depth > MAX_DEPTH {
                return Err(line(&span.start).error(format!("this is nested more than {MAX_DEPTH} deep")));
            }
        }
        if is_mapping {
            Ok(outline)
        } else {
            Err(lines[0].clone().error("this is no launch file").with_help(FORMS))
        }
    }
}

/// Reads a scalar or a list of scalars as text with commas. `parse` runs within the deserializer, which then
/// gives its error a place.
fn as_text<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expecting: &'static str,
    parse: fn(&str) -> Result<T, ValueError>,
) -> Result<T, D::Error> {
    let parse = |text: &str| parse(text).map_err(Error::custom);
    UntaggedEnumVisitor::new()
        .expecting(expecting)
        .bool(|truth| parse(&truth.to_string()))
        .i128(|number| parse(&number.to_string()))
        .f64(|number| parse(&format!("{number:?}")))
        .string(parse)
        .seq(|items| {
            let items: Vec<Scalars> = items.deserialize()?;
            parse(&items.into_iter().map(|item| item.0).collect::<Vec<_>>().join(","))
        })
        .deserialize(deserializer)
}

impl<'de> Deserialize<'de> for Scalars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        as_text(deserializer, "a number, or a list of numbers", |text| Ok(Scalars(scalars(text)?.into())))
    }
}

fn group_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<GroupSize>, D::Error> {
    as_text(deserializer, "a number, or a list of up to three", GroupSize::from_file).map(Some)
}

fn dynamic_lds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<DynamicLds>, D::Error> {
    as_text(deserializer, "a number of bytes", str::parse).map(Some)
}

fn group_size_schema(_: &mut SchemaGenerator) -> Schema {
    let extent = json_schema!({ "type": "integer", "minimum": 1, "maximum": crate::MAX_GROUP_SIZE });
    json_schema!({ "anyOf": [
        extent,
        { "type": "array", "items": extent, "minItems": 1, "maxItems": 3 },
        { "type": "string", "pattern": "^[0-9]+( *, *[0-9]+){0,2}$" },
    ] })
}

fn arguments_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": {
        "type": ["number", "boolean", "string", "array"],
        "items": { "type": ["number", "boolean", "string"] },
    } })
}
