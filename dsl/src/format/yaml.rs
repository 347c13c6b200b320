//! Prints a syntax tree as YAML.

use super::WIDTH;
use super::layout::{self, Doc, INDENT, expr, text};
use super::quoting::{is_printable, literal, quoted, scalar};
use super::writer::{Owned, Writer};
use crate::problem::Problem;
use crate::source::Span;
use crate::syntax::{
    Block, Body, Definition, Expr, File, Item, ItemKind, Name, Node, Rule, Stmt, StmtKind, Test, TestLine,
};
use crate::yaml::SECTIONS;

type Printed = Result<(), Problem>;

pub fn print<'a>(file: &File, mut owned: Owned<'a>, out: &mut Writer<'a>) -> Printed {
    let mut printer = Printer { out, dash: false };
    printer.out.expect(owned.header);
    printer.doc(file.doc.as_ref());
    if let Some(version) = &file.version {
        printer.plain("version", version.span, &version.to_string());
    }
    printer.out.comments_before(u32::MAX);
    owned.items.sort_by_key(|(item, _)| item.node.rank());
    let mut previous: Option<&Item> = None;
    for (item, comments) in owned.items {
        printer.out.expect(comments);
        let is_brief = |item: &Item| {
            item.doc.is_none() && matches!(*item.node, ItemKind::Import(_) | ItemKind::Equality(_))
        };
        match previous.replace(item).filter(|other| other.node.rank() == item.node.rank()) {
            Some(other) if is_brief(other) && is_brief(item) => {}
            Some(_) => printer.out.blank(),
            None => {
                printer.out.indent = 0;
                printer.out.blank();
                printer.open(SECTIONS[item.node.rank()], item.node.span);
            }
        }
        printer.element(item.node.span, |printer| printer.item(item))?;
        printer.out.comments_before(u32::MAX);
    }
    printer.out.indent = 0;
    printer.out.expect(owned.footer);
    printer.out.comments_before(u32::MAX);
    Ok(())
}

struct Printer<'a, 'b> {
    out: &'b mut Writer<'a>,
    /// The next line starts an element of a list.
    dash: bool,
}

impl Printer<'_, '_> {
    /// Runs `write` at the indentation of the dash, if one is due.
    fn at_dash(&mut self, write: impl FnOnce(&mut Writer)) {
        let outdent = if self.dash { INDENT } else { 0 };
        self.out.indent -= outdent;
        write(self.out);
        self.out.indent += outdent;
    }

    fn line(&mut self, text: &str) {
        let dash = if self.dash { "- " } else { "" };
        self.at_dash(|out| out.line(&format!("{dash}{text}")));
        self.dash = false;
    }

    /// Writes the comments before `span`, and those inside it.
    fn comments(&mut self, span: Span) {
        self.at_dash(|out| {
            out.comments_before(span.start);
            out.hoist(span.end);
        });
    }

    /// Writes a key whose value, which starts with `first`, follows on further lines.
    fn open(&mut self, key: &str, first: Span) {
        self.out.comments_above(key, first.start);
        self.line(&format!("{key}:"));
        self.out.enter();
    }

    fn element<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> T) -> T {
        self.out.comments_before(span.start);
        self.out.keep_blank(span);
        self.out.indent += INDENT;
        self.dash = true;
        let written = write(self);
        self.out.leave();
        written
    }

    /// Writes a key with a value that is YAML already.
    fn plain(&mut self, key: &str, span: Span, value: &str) {
        self.comments(span);
        self.line(&format!("{key}: {value}"));
    }

    fn name(&mut self, key: &str, name: &Name) {
        self.plain(key, name.span, &scalar(name));
    }

    /// Writes a string: after its key if it is one line that fits there, else as a block. An element of a
    /// list has the empty key.
    fn string(&mut self, key: &str, span: Span, value: &str) {
        self.comments(span);
        let lead = if key.is_empty() { String::new() } else { format!("{key}: ") };
        let line = lead.clone() + &scalar(value);
        if !value.contains('\n') && self.out.indent + line.chars().count() <= WIDTH {
            return self.line(&line);
        }
        if value.trim().is_empty() || !value.chars().all(|c| is_printable(c) || matches!(c, '\n' | '\t')) {
            return self.line(&(lead + &quoted(value)));
        }
        let indentation = if value.starts_with([' ', '\t']) { INDENT.to_string() } else { String::new() };
        self.line(&format!("{lead}|{indentation}{}", if value.ends_with('\n') { "" } else { "-" }));
        let outdent = if key.is_empty() { INDENT } else { 0 };
        self.out.indent -= outdent;
        self.out.verbatim(value);
        self.out.indent += outdent;
    }

    fn code(&mut self, key: &str, span: Span, doc: &Doc) {
        self.string(key, span, &self.out.render(doc, if key.is_empty() { 0 } else { INDENT }));
    }

    fn expr(&mut self, key: &str, value: &Expr) {
        self.code(key, value.span, &expr(value));
    }

    /// Writes one string after the key, several as a list, and none not at all.
    fn codes(&mut self, key: &str, parts: impl IntoIterator<Item = (Span, Doc)>) {
        match &parts.into_iter().collect::<Vec<_>>()[..] {
            [] => {}
            [(span, doc)] => self.code(key, *span, doc),
            parts => {
                self.open(key, parts[0].0);
                for (span, doc) in parts {
                    self.element(*span, |this| this.code("", *span, doc));
                }
                self.out.leave();
            }
        }
    }

    fn conditions(&mut self, conditions: &[Expr]) {
        self.codes("where", conditions.iter().map(|condition| (condition.span, expr(condition))));
    }

    /// Writes a mapping from names to values that are YAML already, unless it is empty.
    fn mapping(&mut self, key: &str, entries: Vec<(&Name, String)>) {
        let Some((first, _)) = entries.first() else { return };
        self.open(key, first.span);
        entries.iter().for_each(|(name, value)| self.plain(&scalar(name), name.span, value));
        self.out.leave();
    }

    fn doc(&mut self, doc: Option<&Node<String>>) {
        if let Some(doc) = doc {
            self.string("doc", doc.span, doc);
        }
    }

    fn item(&mut self, item: &Item) -> Printed {
        let doc = item.doc.as_ref();
        match &*item.node {
            ItemKind::Import(import) if !import.is_path && import.conditions.is_empty() => {
                self.string("", import.target.span, &import.target);
            }
            ItemKind::Import(import) => {
                self.name(if import.is_path { "path" } else { "set" }, &import.target);
                self.conditions(&import.conditions);
            }
            ItemKind::Parameter(parameter) => {
                self.name("name", &parameter.name);
                self.doc(doc);
                self.name("type", &parameter.ty);
                self.plain("default", parameter.default.span, &literal(&parameter.default)?);
            }
            ItemKind::Definition(Definition { name, arguments, body }) => {
                self.name("name", name);
                self.doc(doc);
                self.mapping("args", arguments.iter().map(|(name, ty)| (name, scalar(ty))).collect());
                self.body("value", body);
            }
            ItemKind::Equality(equality) => {
                self.doc(doc);
                self.code("match", equality.pattern.span, &layout::pattern(&equality.pattern));
                self.conditions(&equality.conditions);
                self.expr("rewrite", &equality.replacement);
            }
            ItemKind::Rule(rule) => self.rule(rule, doc),
            ItemKind::Test(test) => self.test(test, doc)?,
        }
        Ok(())
    }

    fn rule(&mut self, rule: &Rule, doc: Option<&Node<String>>) {
        rule.name.iter().for_each(|name| self.name("name", name));
        self.doc(doc);
        if rule.must {
            self.out.comments_above("must", rule.clauses[0].span.start);
            self.line("must: true");
        }
        self.codes("match", rule.clauses.iter().map(|clause| (clause.span, layout::clause(clause))));
        self.conditions(&rule.conditions);
        self.body("rewrite", &rule.body);
    }

    fn test(&mut self, test: &Test, doc: Option<&Node<String>>) -> Printed {
        let (mut with, mut parameters, mut modules, mut expectations) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for line in &test.lines {
            match &line.kind {
                TestLine::With(set) => with.push((line.span, text(&set.kind))),
                TestLine::Parameter(name, value) => parameters.push((name, literal(value)?)),
                TestLine::Ir(ir) => modules.push((line.span, ir)),
                TestLine::Expect(expectation) => {
                    expectations.push((line.span, layout::expectation(expectation)))
                }
            }
        }
        self.name("name", &test.name);
        self.doc(doc);
        self.codes("with", with);
        self.mapping("params", parameters);
        modules.into_iter().for_each(|(span, ir)| self.string("ir", span, ir));
        self.codes("expect", expectations);
        Ok(())
    }

    fn body(&mut self, expr_key: &str, body: &Body) {
        match body {
            Body::Expr(value) => self.expr(expr_key, value),
            Body::Block(block) => self.block("do", block),
        }
    }

    fn block(&mut self, key: &str, block: &Block) {
        let Some(first) = block.first() else { return self.plain(key, block.span.beginning(), "[]") };
        self.open(key, first.span);
        block.iter().for_each(|stmt| self.element(stmt.span, |this| this.statement(stmt)));
        self.out.leave();
    }

    fn statement(&mut self, stmt: &Stmt) {
        let mut pair = |first_key, first, second_key, second| {
            self.expr(first_key, first);
            self.expr(second_key, second);
        };
        match &stmt.kind {
            StmtKind::Replace(site, value) => pair("replace", site, "with", value),
            StmtKind::Set(target, value) => pair("set", target, "to", value),
            StmtKind::Reserve(bytes, kernel) => pair("reserve", bytes, "in", kernel),
            StmtKind::Let(name, value) => {
                self.code("let", name.span.to(value.span), &layout::binding(name, value))
            }
            StmtKind::Do(action) => self.expr("", action),
            StmtKind::Remove(site) => self.expr("remove", site),
            StmtKind::Require(condition) => self.expr("require", condition),
            StmtKind::Gain(amount) => self.expr("gain", amount),
            StmtKind::Cost(term, amount) => {
                self.code("cost", term.span.to(amount.span), &layout::binding(term, amount))
            }
            StmtKind::Layout(variable, offset, map) => {
                self.expr("layout", variable);
                self.code("as", offset.span.to(map.span), &layout::mapping(offset, map));
            }
            StmtKind::Stage(stage) => self.name("stage", stage),
            StmtKind::Share(a, b, kernel) => {
                self.code("share", a.span.to(b.span), &layout::filled([expr(a), expr(b)]));
                self.expr("in", kernel);
            }
            StmtKind::For(over, body) => {
                self.code("for", over.name.span.to(over.list.span), &layout::source(over));
                self.conditions(&over.filters);
                self.block("do", body);
            }
            StmtKind::Insert(anchor, place, body) => {
                self.expr(anchor.name(), place);
                self.block("do", body);
            }
            StmtKind::Loop(range, body) => {
                self.code("loop", range.counter.span.to(range.end.span), &layout::range(range));
                self.block("do", body);
            }
            StmtKind::If(branches, otherwise) => self.conditional(branches, otherwise.as_ref()),
        }
    }

    fn conditional(&mut self, branches: &[(Expr, Block)], otherwise: Option<&Block>) {
        let write = |this: &mut Self, (condition, block): &(Expr, Block)| {
            this.expr("if", condition);
            this.block("then", block);
        };
        write(self, &branches[0]);
        if let Some((second, _)) = branches.get(1) {
            self.open("else_if", second.span);
            branches[1..].iter().for_each(|branch| self.element(branch.0.span, |this| write(this, branch)));
            self.out.leave();
        }
        otherwise.into_iter().for_each(|block| self.block("else", block));
    }
}
