//! Takes YAML nodes apart, and says what is wrong with those of another form.

use super::QUOTE_IT;
use super::scalar::Scalar;
use super::shapes::Shape;
use super::tree::{Value, Yaml};
use crate::parse::Parsed;
use crate::problem::{Code, Problem, one_of_quoted};
use crate::source::Span;
use std::collections::BTreeMap;

impl Yaml {
    /// Its first line at most, for a label.
    pub(super) fn head(&self) -> Span {
        match &self.kind {
            Value::List(parts) | Value::Mapping(parts) if !parts.is_empty() => parts[0].head(),
            _ => self.span,
        }
    }

    pub(super) fn is_not(&self, wanted: &str) -> Problem {
        let found = match self.kind {
            Value::Nothing => "nothing",
            Value::Scalar(_) => "a string",
            Value::List(_) => "a list",
            Value::Mapping(_) => "a mapping",
        };
        Problem::new(Code::Syntax, format!("expected {wanted}, found {found}")).at(self.head(), "here")
    }

    pub(super) fn scalar(&self) -> Parsed<&Scalar> {
        match &self.kind {
            Value::Scalar(scalar) => Ok(scalar),
            Value::Nothing => Err(self.is_not("a string")),
            _ => Err(self.is_not("a string").advise(QUOTE_IT)),
        }
    }

    pub(super) fn list(&self) -> Parsed<&[Yaml]> {
        match &self.kind {
            Value::List(items) => Ok(items),
            Value::Nothing => Ok(&[]),
            _ => Err(self.is_not("a list").advise("start each item with `- `")),
        }
    }

    /// The items of a list, or else the node itself.
    pub(super) fn one_or_many(&self) -> &[Yaml] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// The keys of a mapping, all different, with their values.
    pub(super) fn entries(&self) -> Parsed<Vec<(&Yaml, &Yaml)>> {
        let parts = match &self.kind {
            Value::Mapping(parts) => &parts[..],
            Value::Nothing => &[],
            _ => return Err(self.is_not("a mapping")),
        };
        let mut seen = BTreeMap::new();
        for key in parts.iter().step_by(2) {
            let name = &key.scalar()?.text;
            if let Some(first) = seen.insert(name, key.span) {
                let problem = Problem::new(Code::Duplicate, format!("the key `{name}` is given twice"));
                return Err(problem.at(key.span, "again here").at(first, "first here"));
            }
        }
        Ok(parts.chunks_exact(2).map(|pair| (&pair[0], &pair[1])).collect())
    }
}

impl Shape {
    /// The name of a key, if this shape has it.
    pub(super) fn admit(&self, key: &Yaml) -> Parsed<&'static str> {
        let (name, names) = (&key.scalar()?.text, self.keys.iter().map(|key| key.name));
        names.clone().find(|known| known == name).ok_or_else(|| {
            Problem::new(Code::UnknownName, format!("unknown key `{name}` in this {}", self.title()))
                .at(key.span, "here")
                .advise(format!("use {}", one_of_quoted(names.clone())))
                .suggest(name, names)
        })
    }

    fn title(&self) -> String {
        if self.name == self.keys[0].name { format!("`{}`", self.name) } else { self.name.to_owned() }
    }
}

/// A mapping that has only keys of its shape.
pub struct Fields<'a> {
    shape: &'static Shape,
    head: Span,
    values: Vec<(&'static str, &'a Yaml)>,
}

impl<'a> Fields<'a> {
    pub fn new(node: &'a Yaml, shape: &'static Shape) -> Parsed<Self> {
        let values = node.entries()?.into_iter().map(|(key, value)| Ok((shape.admit(key)?, value)));
        let fields = Self { shape, head: node.head(), values: values.collect::<Parsed<_>>()? };
        shape.keys.iter().filter(|key| key.required).try_for_each(|key| fields.need(key.name).map(drop))?;
        Ok(fields)
    }

    pub fn get(&self, key: &str) -> Option<&'a Yaml> {
        self.values.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn need(&self, key: &str) -> Parsed<&'a Yaml> {
        self.get(key).ok_or_else(|| self.lacks(&format!("the key `{key}`")))
    }

    /// The one of two keys that is given, and its value.
    pub fn either(&self, a: &'static str, b: &'static str) -> Parsed<(&'static str, &'a Yaml)> {
        match (self.get(a), self.get(b)) {
            (Some(value), None) => Ok((a, value)),
            (None, Some(value)) => Ok((b, value)),
            _ => Err(self.lacks(&format!("exactly one of the keys `{a}` and `{b}`"))),
        }
    }

    /// The items under a key that holds one or a list; none if it is absent.
    pub fn many(&self, key: &str) -> &'a [Yaml] {
        self.get(key).map_or(&[], Yaml::one_or_many)
    }

    pub fn lacks(&self, what: &str) -> Problem {
        Problem::new(Code::Syntax, format!("this {} needs {what}", self.shape.title()))
            .at(self.head, "starts here")
    }
}
