//! The values of parameters: written in a file, or given on the command line.

use crate::checked::{Literal, Parameter, RuleSet};
use crate::parse::integer_value;
use crate::problem::{Code, Problem, one_of_quoted};
use crate::syntax::{Expr, ExprKind};
use std::collections::BTreeSet;
use std::fmt::{self, Display};

/// The types that a parameter can have, each with an example for the command line.
pub(crate) const PARAMETER_TYPES: &[(&str, &str)] = &[
    ("int", "64"),
    ("bytes", "4KiB"),
    ("bool", "true"),
    ("string", "name"),
    ("map", "a:0,b:256"),
    ("[int]", "1,2"),
    ("[string]", "a,b"),
];

/// A string as the language writes it.
pub(crate) fn quote(text: &str) -> String {
    let escapes = [("\\", r"\\"), ("\"", r#"\""#), ("\n", r"\n"), ("\r", r"\r"), ("\t", r"\t")];
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (raw, escaped)| text.replace(raw, escaped)))
}

impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Int(value) => write!(f, "{value}"),
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::String(text) => f.write_str(&quote(text)),
            Literal::List(items) => {
                write!(f, "[{}]", items.iter().map(Literal::to_string).collect::<Vec<_>>().join(", "))
            }
            Literal::Map(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{}: {value}", quote(key))).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

impl Literal {
    /// The value that `expr` writes out.
    pub(crate) fn written(expr: &Expr) -> Result<Literal, Problem> {
        let refuse = |expr: &Expr, what: &str| {
            Problem::new(Code::Type, format!("expected {what}, written out")).at(expr.span, "here")
        };
        let integer = |expr: &Expr| match Literal::written(expr) {
            Ok(Literal::Int(value)) => Ok(value),
            _ => Err(refuse(expr, "an integer")),
        };
        Ok(match &expr.kind {
            ExprKind::Int(integer) => Literal::Int(integer.value),
            ExprKind::Negate(inner) if matches!(inner.kind, ExprKind::Int(_)) => {
                Literal::Int(-integer(inner)?)
            }
            ExprKind::Bool(value) => Literal::Bool(*value),
            ExprKind::String(text) => Literal::String(text.clone()),
            ExprKind::List(items) => {
                Literal::List(items.iter().map(Literal::written).collect::<Result<_, _>>()?)
            }
            ExprKind::Map(entries) => {
                if let Some(index) = repeated(entries.iter().map(|(key, _)| key.as_str())) {
                    let key = &entries[index].0;
                    let message = format!("the key {} is given twice", quote(key));
                    return Err(Problem::new(Code::Duplicate, message).at(key.span, "again here"));
                }
                let entries = entries.iter().map(|(key, value)| Ok((key.kind.clone(), integer(value)?)));
                Literal::Map(entries.collect::<Result<_, Problem>>()?)
            }
            _ => return Err(refuse(expr, "a number, a string, `true`, `false`, a list or a map")),
        })
    }

    /// It is a value of the parameter type `ty`.
    pub(crate) fn is_a(&self, ty: &str) -> bool {
        match (self, ty) {
            (Literal::Int(_), "int") | (Literal::Bool(_), "bool") | (Literal::String(_), "string") => true,
            (Literal::Int(value), "bytes") => *value >= 0,
            (Literal::Map(entries), "map") => repeated(entries.iter().map(|(key, _)| key.as_str())).is_none(),
            (Literal::List(items), "[int]" | "[string]") => {
                items.iter().all(|item| item.is_a(ty.trim_matches(['[', ']'])))
            }
            _ => false,
        }
    }

    /// Reads command-line text as a value of the parameter type `ty`. Brackets and quotes are optional.
    fn parse(text: &str, ty: &str) -> Option<Literal> {
        let items =
            |open, close| unwrap(text, open, close).split(',').map(str::trim).filter(|item| !item.is_empty());
        let entry = |item: &str| {
            let (key, value) = item.rsplit_once([':', '='])?;
            Some((unwrap(key.trim(), '"', '"').to_owned(), integer_value(value.trim()).ok()?))
        };
        match ty {
            "int" | "bytes" => integer_value(text.trim()).ok().map(Literal::Int),
            "bool" => text.trim().parse().ok().map(Literal::Bool),
            "string" => Some(Literal::String(unwrap(text, '"', '"').to_owned())),
            "map" => items('{', '}').map(entry).collect::<Option<_>>().map(Literal::Map),
            _ => {
                let element = ty.trim_matches(['[', ']']);
                items('[', ']')
                    .map(|item| Literal::parse(item, element))
                    .collect::<Option<_>>()
                    .map(Literal::List)
            }
        }
    }
}

fn unwrap(text: &str, open: char, close: char) -> &str {
    text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).unwrap_or(text)
}

/// The index of the first key that was seen before.
fn repeated<'a>(mut keys: impl Iterator<Item = &'a str>) -> Option<usize> {
    let mut seen = BTreeSet::new();
    keys.position(|key| !seen.insert(key))
}

/// The refusal of `value` for the parameter `name` of type `ty`.
pub(crate) fn misfit(name: &str, ty: &str, value: impl Display) -> Problem {
    let detail = match ty {
        "bytes" => " (an integer, not negative)",
        "map" => " (different keys, each with an integer)",
        _ => "",
    };
    Problem::new(Code::Parameter, format!("parameter `{name}` takes `{ty}`{detail}, not `{value}`"))
}

impl RuleSet {
    /// Sets a parameter from command-line text: `64`, `0x40`, `4KiB`, `true`, `name`, `a,b` or `a:0,b:256`.
    pub fn set_parameter(&mut self, name: &str, text: &str) -> Result<(), Problem> {
        let parameter = self.parameter_mut(name)?;
        let ty = parameter.ty.as_str();
        let example = PARAMETER_TYPES.iter().find(|row| row.0 == ty).map_or("", |row| row.1);
        let value = Literal::parse(text, ty).filter(|value| value.is_a(ty));
        parameter.value =
            value.ok_or_else(|| misfit(name, ty, text).advise(format!("for example, `{name}={example}`")))?;
        Ok(())
    }

    /// Sets a parameter to a value of its type.
    pub fn set_parameter_value(&mut self, name: &str, value: Literal) -> Result<(), Problem> {
        let parameter = self.parameter_mut(name)?;
        if !value.is_a(&parameter.ty) {
            return Err(misfit(name, &parameter.ty, value));
        }
        parameter.value = value;
        Ok(())
    }

    fn parameter_mut(&mut self, name: &str) -> Result<&mut Parameter, Problem> {
        let names = self.parameters.iter().map(|parameter| parameter.name.as_str());
        let Some(index) = names.clone().position(|known| known == name) else {
            let help = match self.parameters.is_empty() {
                true => "the rules in use have no parameters".to_owned(),
                false => format!("the rules in use take {}", one_of_quoted(names.clone())),
            };
            return Err(Problem::new(Code::Parameter, format!("unknown parameter `{name}`"))
                .advise(help)
                .suggest(name, names));
        };
        Ok(&mut self.parameters[index])
    }
}
