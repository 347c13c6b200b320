//! Reads declarations.

use super::fields::Fields;
use super::shapes::{DEFINITION, EQUALITY, IMPORT, PARAMETER, RULE, TEST};
use super::tree::{Value, Yaml};
use super::{Reader, doc, flag, text};
use crate::parse::{Parsed, Rule, integer_value, unindent};
use crate::syntax::{
    self, Body, Definition, Equality, Expr, ExprKind, Import, Integer, Item, ItemKind, Node, Parameter, Test,
    TestLine,
};

impl Reader {
    /// Reads an entry of the list under the key `section`.
    pub(super) fn item(&mut self, section: &str, node: &Yaml) -> Parsed<Item> {
        let (shape, read): (_, fn(&mut Self, &Fields) -> Parsed<ItemKind>) = match section {
            "imports" if node.scalar().is_ok() => {
                let import = Import {
                    target: self.name(node, Rule::whole_title)?,
                    is_path: false,
                    conditions: Vec::new(),
                };
                return Ok(Item {
                    doc: None,
                    node: Node { kind: ItemKind::Import(import), span: node.span },
                });
            }
            "imports" => (&IMPORT, Self::import),
            "params" => (&PARAMETER, Self::parameter),
            "defs" => (&DEFINITION, Self::definition),
            "equalities" => (&EQUALITY, Self::equality),
            "rules" => (&RULE, Self::rule),
            _ => (&TEST, Self::test),
        };
        let fields = Fields::new(node, shape)?;
        let doc = fields.get("doc").map(doc).transpose()?;
        Ok(Item { doc, node: Node { kind: read(self, &fields)?, span: node.span } })
    }

    fn import(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let (key, node) = fields.either("set", "path")?;
        let is_path = key == "path";
        let target = if is_path { text(node)? } else { self.name(node, Rule::whole_title)? };
        Ok(ItemKind::Import(Import { target, is_path, conditions: self.conditions(fields)? }))
    }

    fn parameter(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let name = self.name(fields.need("name")?, Rule::whole_name)?;
        let ty = self.type_name(fields.need("type")?)?;
        let default = literal(fields.need("default")?, ty.contains("string"))?;
        Ok(ItemKind::Parameter(Parameter { name, ty, default }))
    }

    fn body(&mut self, fields: &Fields, expr_key: &'static str) -> Parsed<Body> {
        Ok(match fields.either("do", expr_key)? {
            ("do", statements) => Body::Block(self.block(statements)?),
            _ => Body::Expr(self.expr(fields, expr_key)?),
        })
    }

    fn definition(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let name = self.name(fields.need("name")?, Rule::whole_name)?;
        let mut arguments = Vec::new();
        for (name, ty) in fields.get("args").map_or(Ok(Vec::new()), Yaml::entries)? {
            arguments.push((self.name(name, Rule::whole_name)?, self.type_name(ty)?));
        }
        Ok(ItemKind::Definition(Definition { name, arguments, body: self.body(fields, "value")? }))
    }

    fn equality(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let pattern = self.code(fields.need("match")?, Rule::whole_pattern, |builder, mut parts| {
            builder.pattern(parts.one())
        })?;
        let (conditions, replacement) = (self.conditions(fields)?, self.expr(fields, "rewrite")?);
        Ok(ItemKind::Equality(Equality { pattern, replacement, conditions }))
    }

    fn rule(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let name = fields.get("name").map(|name| self.name(name, Rule::whole_title)).transpose()?;
        let must = fields.get("must").map_or(Ok(false), flag)?;
        let mut clauses = Vec::new();
        for node in fields.many("match") {
            clauses.extend(self.code(node, Rule::whole_clauses, |builder, parts| {
                parts.map(|clause| builder.clause(clause)).collect::<Parsed<Vec<_>>>()
            })?);
        }
        let (conditions, body) = (self.conditions(fields)?, self.body(fields, "rewrite")?);
        let is_short = matches!(body, Body::Expr(_));
        match clauses.len() {
            0 => Err(fields.lacks("a clause under `match`")),
            2.. if is_short => Err(fields.lacks("`do`, not `rewrite`, since it has several clauses")),
            _ if name.is_none() && (must || !is_short) => Err(fields.lacks("the key `name`")),
            _ => Ok(ItemKind::Rule(syntax::Rule { name, must, clauses, conditions, body })),
        }
    }

    fn test(&mut self, fields: &Fields) -> Parsed<ItemKind> {
        let mut lines = Vec::new();
        for node in fields.many("with") {
            lines.push(Node { kind: TestLine::With(self.name(node, Rule::whole_title)?), span: node.span });
        }
        for (name, value) in fields.get("params").map_or(Ok(Vec::new()), Yaml::entries)? {
            let kind = TestLine::Parameter(self.name(name, Rule::whole_name)?, literal(value, false)?);
            lines.push(Node { kind, span: name.span.to(value.span) });
        }
        let ir = text(fields.need("ir")?)?;
        lines.push(Node { kind: TestLine::Ir(unindent(&ir)), span: ir.span });
        for node in fields.many("expect") {
            lines.push(self.code(node, Rule::whole_expectation, |builder, mut parts| {
                let pair = parts.one();
                Ok(Node { span: builder.span(&pair), kind: TestLine::Expect(builder.expectation(pair)?) })
            })?);
        }
        Ok(ItemKind::Test(Test { name: text(fields.need("name")?)?, lines }))
    }
}

/// The value of a parameter, which is written as YAML. Unless `as_text`, plain scalars may be numbers or flags.
fn literal(node: &Yaml, as_text: bool) -> Parsed<Expr> {
    let kind = match &node.kind {
        Value::Nothing => return Err(node.is_not("a value").advise("an empty one is `\"\"`, `[]` or `{}`")),
        Value::List(items) => {
            ExprKind::List(items.iter().map(|item| literal(item, as_text)).collect::<Parsed<_>>()?)
        }
        Value::Mapping(_) => {
            let entries =
                node.entries()?.into_iter().map(|(key, value)| Ok((text(key)?, literal(value, false)?)));
            ExprKind::Map(entries.collect::<Parsed<_>>()?)
        }
        Value::Scalar(scalar) => {
            let typed = (scalar.is_plain && !as_text).then(|| plain(&scalar.text, node)).flatten();
            typed.unwrap_or_else(|| ExprKind::String(scalar.text.clone()))
        }
    };
    Ok(Node { kind, span: node.span })
}

fn plain(text: &str, node: &Yaml) -> Option<ExprKind> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return text.parse().ok().map(ExprKind::Bool);
    }
    let kind = ExprKind::Int(Integer { value: integer_value(digits).ok()?, text: digits.to_owned() });
    Some(if digits == text { kind } else { ExprKind::Negate(Box::new(Node { kind, span: node.span })) })
}
