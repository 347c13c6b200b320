//! From YAML text to the syntax tree. YAML gives the structure, and its strings are in the rule language.

mod fields;
mod items;
mod scalar;
pub mod shapes;
mod statements;
mod tree;

use crate::limits;
use crate::parse::{Builder, Parsed, Parts, Rule, comments, integer_value, supported};
use crate::problem::{Code, Problem};
use crate::syntax::{Comment, Expr, File, Name, Node};
use fields::Fields;
use tree::Yaml;

/// The keys that hold declarations, by [`crate::syntax::ItemKind::rank`].
pub(crate) const SECTIONS: [&str; 6] = ["imports", "params", "defs", "equalities", "rules", "tests"];

const QUOTE_IT: &str =
    "put quotes around a string that holds `: ` or starts with `[`, as in `match: \"v: lds\"`";

/// Parses a file. Declarations with an error are left out, and reported.
pub(crate) fn file(text: &str, id: u32, problems: &mut Vec<Problem>) -> File {
    let mut reader = Reader { file: File::default(), problems: Vec::new() };
    if let Err(problem) = reader.document(text, id) {
        reader.file.incomplete = true;
        reader.problems.push(problem);
    }
    problems.append(&mut reader.problems);
    // A string that aliases repeat is read several times.
    reader.file.comments.sort_by_key(|comment| comment.span);
    reader.file.comments.dedup_by_key(|comment| comment.span);
    reader.file
}

struct Reader {
    file: File,
    problems: Vec<Problem>,
}

impl Reader {
    fn document(&mut self, text: &str, id: u32) -> Parsed<()> {
        let (root, comments) = tree::compose(text, id)?;
        self.file.comments = comments;
        let Some(root) = root else { return Ok(()) };
        let entries = root.entries()?;
        // A newer version may have keys that this one does not know.
        if let Some((_, value)) =
            entries.iter().find(|(key, _)| key.scalar().is_ok_and(|key| key.text == "version"))
        {
            let number = integer_value(&value.scalar()?.text).map_err(|_| value.is_not("an integer"))?;
            self.file.version = Some(supported(Node { kind: number, span: value.span })?);
        }
        for (key, value) in entries {
            if self.problems.len() >= limits::PROBLEMS {
                break;
            }
            if let Err(problem) = shapes::FILE.admit(key).and_then(|key| self.section(key, value)) {
                self.file.incomplete = true;
                self.problems.push(problem);
            }
        }
        Ok(())
    }

    fn section(&mut self, key: &str, value: &Yaml) -> Parsed<()> {
        match key {
            "version" => return Ok(()),
            "doc" => self.file.doc = Some(doc(value)?),
            _ => {
                for node in value.list()? {
                    match self.item(key, node) {
                        Ok(item) => self.file.items.push(item),
                        Err(problem) if self.problems.len() >= limits::PROBLEMS => return Err(problem),
                        Err(problem) => {
                            self.file.incomplete |= matches!(key, "imports" | "params" | "defs");
                            self.problems.push(problem);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Parses a string as `rule` of the grammar.
    fn code<T>(
        &mut self,
        node: &Yaml,
        rule: Rule,
        build: impl FnOnce(&Builder, Parts) -> Parsed<T>,
    ) -> Parsed<T> {
        let scalar = node.scalar()?;
        let locate = |start, end| scalar.locate(start, end);
        let builder = Builder::new(&locate);
        let built = build(&builder, builder.parse(rule, &scalar.text)?)?;
        let inner = comments::scan(&scalar.text, &locate).into_iter();
        self.file.comments.extend(inner.map(|comment| Comment { trailing: false, ..comment }));
        Ok(built)
    }

    fn name(&mut self, node: &Yaml, rule: Rule) -> Parsed<Name> {
        self.code(node, rule, |builder, mut parts| Ok(builder.name(parts.one())))
    }

    fn type_name(&mut self, node: &Yaml) -> Parsed<Name> {
        self.code(node, Rule::whole_type, |builder, mut parts| Ok(builder.type_name(parts.one())))
    }

    fn expr_as(&mut self, node: &Yaml, rule: Rule) -> Parsed<Expr> {
        self.code(node, rule, |builder, mut parts| builder.expr(parts.one()))
    }

    fn expr(&mut self, fields: &Fields, key: &str) -> Parsed<Expr> {
        self.expr_as(fields.need(key)?, Rule::whole_expr)
    }

    fn conditions(&mut self, fields: &Fields) -> Parsed<Vec<Expr>> {
        let mut conditions = Vec::new();
        for node in fields.many("where") {
            conditions.extend(self.code(node, Rule::whole_exprs, |builder, parts| builder.exprs(parts))?);
        }
        Ok(conditions)
    }
}

/// A string that is taken as it is.
fn text(node: &Yaml) -> Parsed<Name> {
    Ok(Node { kind: node.scalar()?.text.clone(), span: node.span })
}

fn doc(node: &Yaml) -> Parsed<Node<String>> {
    let lines: Vec<_> = node.scalar()?.text.trim().split(['\n', '\r']).map(str::trim_end).collect();
    Ok(Node { kind: lines.join("\n"), span: node.span })
}

fn flag(node: &Yaml) -> Parsed<bool> {
    let refuse = |_| Problem::new(Code::Syntax, "expected `true` or `false`").at(node.span, "here");
    node.scalar()?.text.parse().map_err(refuse)
}
