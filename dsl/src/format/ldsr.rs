//! Prints a syntax tree as `.ldsr`.

use super::layout::{self, Doc, concat, expr, filled, filters, text, wrapped};
use super::writer::{Owned, Writer};
use crate::checked::Anchor;
use crate::literal::quote;
use crate::source::Span;
use crate::syntax::{
    Block, Body, Definition, Expr, File, Item, ItemKind, Node, Rule, Stmt, StmtKind, Test, TestLine,
};
use std::mem::discriminant;

pub fn print<'a>(file: &File, owned: Owned<'a>, out: &mut Writer<'a>) {
    out.expect(owned.header);
    if let Some(doc) = &file.doc {
        out.start(doc.span);
        doc_lines(doc, out);
    }
    if let Some(version) = &file.version {
        out.start(version.span);
        out.line(&format!("version {}", version.kind));
    }
    out.comments_before(u32::MAX);
    let mut previous: Option<&Item> = None;
    for (item, comments) in owned.items {
        let is_run = |other: &Item| {
            discriminant(&*other.node) == discriminant(&*item.node) && is_brief(other) && is_brief(item)
        };
        if !previous.replace(item).is_some_and(is_run) {
            out.blank();
        }
        out.expect(comments);
        declaration(item, out);
        out.comments_before(u32::MAX);
    }
    out.expect(owned.footer);
    out.comments_before(u32::MAX);
}

/// It needs no blank lines around it.
fn is_brief(item: &Item) -> bool {
    let has_block = matches!(
        *item.node,
        ItemKind::Test(_)
            | ItemKind::Rule(Rule { body: Body::Block(_), .. })
            | ItemKind::Definition(Definition { body: Body::Block(_), .. })
    );
    item.doc.is_none() && !has_block
}

fn doc_lines(doc: &str, out: &mut Writer) {
    doc.split('\n').for_each(|line| out.line(format!("/// {line}").trim_end()));
    out.close_line();
}

fn declaration(item: &Item, out: &mut Writer) {
    let span = item.node.span;
    let (head_end, head) = head(&item.node);
    out.comments_before(span.start);
    if item.doc.is_none() {
        out.keep_blank(span);
    }
    out.hoist(head_end);
    if let Some(doc) = &item.doc {
        out.keep_blank(doc.span);
        doc_lines(doc, out);
    }
    out.doc(&head);
    match &*item.node {
        ItemKind::Definition(Definition { body: Body::Block(block), .. }) => block_rest(block, out),
        ItemKind::Rule(rule @ Rule { body: Body::Block(block), .. }) => {
            out.enter();
            matcher(rule, out);
            statements(block, out);
            out.line("}");
        }
        ItemKind::Test(test) => test_lines(test, span, out),
        _ => {}
    }
}

/// A declaration up to its `{`, or else all of it, and where that ends in the source.
fn head(item: &Node<ItemKind>) -> (u32, Doc) {
    let whole = |doc| (item.span.end, doc);
    match &item.kind {
        ItemKind::Import(import) => {
            let target = if import.is_path { quote(&import.target) } else { import.target.kind.clone() };
            whole(text(format!("import {target}")).append(filters(&import.conditions)))
        }
        ItemKind::Parameter(parameter) => {
            let typed = layout::typed(&parameter.name, Some(&parameter.ty));
            whole(concat([text("param "), typed, text(" = "), expr(&parameter.default)]))
        }
        ItemKind::Definition(Definition { name, arguments, body }) => {
            let typed = arguments.iter().map(|(name, ty)| layout::typed(name, Some(ty)));
            let signature = layout::listed(&format!("def {}(", name.kind), typed, ")");
            match body {
                Body::Expr(value) => whole(concat([signature, text(" ="), wrapped(expr(value))])),
                Body::Block(_) => {
                    (arguments.last().map_or(name, |last| &last.1).span.end, signature.append(" {"))
                }
            }
        }
        ItemKind::Equality(equality) => whole(rewrite(
            "equal ",
            layout::pattern(&equality.pattern),
            &equality.replacement,
            &equality.conditions,
        )),
        ItemKind::Rule(Rule { name, must, clauses, conditions, body }) => {
            let title =
                name.as_ref().map(|name| format!("{}rule {}", if *must { "must " } else { "" }, name.kind));
            match body {
                Body::Expr(value) => {
                    let prefix = title.map_or(String::new(), |title| title + ": ");
                    whole(rewrite(&prefix, layout::clause(&clauses[0]), value, conditions))
                }
                Body::Block(_) => (item.span.start, text(title.unwrap_or_default() + " {")),
            }
        }
        ItemKind::Test(test) => (item.span.start, text(format!("test {} {{", quote(&test.name)))),
    }
}

fn rewrite(prefix: &str, pattern: Doc, replacement: &Expr, conditions: &[Expr]) -> Doc {
    concat([text(prefix), pattern, wrapped(text("=> ").append(expr(replacement))), filters(conditions)])
}

/// The `match` and the `where` of a rule.
fn matcher(rule: &Rule, out: &mut Writer) {
    let clauses: Vec<_> = rule.clauses.iter().map(|clause| (clause.span, layout::clause(clause))).collect();
    let conditions: Vec<_> =
        rule.conditions.iter().map(|condition| (condition.span, expr(condition))).collect();
    out.comments_before(clauses[0].0.start);
    if let Some((last, _)) = conditions.last().filter(|(last, _)| !out.has_comment_before(last.end)) {
        let all = concat([
            text("match "),
            filled(clauses.iter().map(|part| part.1.clone())),
            filters(&rule.conditions),
        ]);
        let line = out.render(&all, 0);
        if !line.contains('\n') {
            out.comments_before(last.end);
            return out.line(&line);
        }
    }
    commented_list("match ", clauses, out);
    commented_list("where ", conditions, out);
}

/// Parts with commas between: filling lines, or each on its own if there are comments among them.
fn commented_list(word: &str, parts: Vec<(Span, Doc)>, out: &mut Writer) {
    let (Some(first), Some(last)) = (parts.first().map(|part| part.0), parts.last().map(|part| part.0))
    else {
        return;
    };
    out.comments_before(first.start);
    out.hoist(first.end);
    if !out.has_comment_before(last.end) {
        return out.doc(&text(word).append(filled(parts.into_iter().map(|part| part.1))));
    }
    let (outer, count) = (out.indent, parts.len());
    for (index, (span, doc)) in parts.into_iter().enumerate() {
        out.comments_before(span.start);
        out.hoist(span.end);
        out.doc(&concat([
            text(if index == 0 { word } else { "" }),
            doc,
            text(if index + 1 < count { "," } else { "" }),
        ]));
        out.indent = outer + layout::INDENT;
    }
    out.indent = outer;
}

/// Writes the statements of a block that was entered, and leaves it.
fn statements(block: &Block, out: &mut Writer) {
    block.iter().for_each(|stmt| statement(stmt, out));
    out.comments_in(block.span);
    out.leave();
}

/// Writes what follows a block's `{`.
fn block_rest(block: &Block, out: &mut Writer) {
    out.enter();
    statements(block, out);
    out.line("}");
}

fn statement(stmt: &Stmt, out: &mut Writer) {
    let pair = |word: &str, first: Doc, between: &str, second: &Expr| {
        concat([text(word), first, wrapped(text(between).append(expr(second)))])
    };
    let doc = match &stmt.kind {
        StmtKind::Let(name, value) => text("let ").append(layout::binding(name, value)),
        StmtKind::Do(action) => expr(action),
        StmtKind::Replace(site, value) => pair("replace ", expr(site), "with ", value),
        StmtKind::Remove(site) => text("remove ").append(expr(site)),
        StmtKind::Set(target, value) => {
            concat([text("set "), expr(target), text(" ="), wrapped(expr(value))])
        }
        StmtKind::Share(a, b, kernel) => pair("share ", filled([expr(a), expr(b)]), "in ", kernel),
        StmtKind::Reserve(bytes, kernel) => pair("reserve ", expr(bytes), "in ", kernel),
        StmtKind::Require(condition) => text("require ").append(expr(condition)),
        StmtKind::Gain(amount) => text("gain ").append(expr(amount)),
        StmtKind::Cost(term, amount) => text("cost ").append(layout::binding(term, amount)),
        StmtKind::Layout(variable, offset, map) => {
            concat([text("layout "), expr(variable), text(" as "), layout::mapping(offset, map)])
        }
        StmtKind::Stage(stage) => text(format!("stage {}", stage.kind)),
        StmtKind::If(branches, otherwise) => return conditional(stmt, branches, otherwise.as_ref(), out),
        StmtKind::For(over, body) => {
            let last = over.filters.last().unwrap_or(&over.list);
            return compound(stmt, "for ", layout::generator(over), last, body, out);
        }
        StmtKind::Loop(range, body) => {
            return compound(
                stmt,
                "loop ",
                layout::range(range),
                range.step.as_ref().unwrap_or(&range.end),
                body,
                out,
            );
        }
        StmtKind::Insert(anchor, place, body) => {
            let word = if *anchor == Anchor::Entry { "at entry of" } else { anchor.name() };
            return compound(stmt, &format!("{word} "), expr(place), place, body, out);
        }
    };
    out.start(stmt.span);
    out.doc(&doc);
}

/// A statement with a block, whose head ends with `last`.
fn compound(stmt: &Stmt, word: &str, head: Doc, last: &Expr, body: &Block, out: &mut Writer) {
    out.start(Span { end: last.span.end, ..stmt.span });
    out.doc(&concat([text(word), layout::indented(head), text(" {")]));
    block_rest(body, out);
}

fn conditional(stmt: &Stmt, branches: &[(Expr, Block)], otherwise: Option<&Block>, out: &mut Writer) {
    out.start(Span { end: branches[0].0.span.end, ..stmt.span });
    let heads = branches.iter().enumerate().map(|(index, (condition, block))| {
        let word = if index == 0 { "if " } else { "} else if " };
        (concat([text(word), layout::indented(expr(condition)), text(" {")]), block)
    });
    for (head, block) in heads.chain(otherwise.map(|block| (text("} else {"), block))) {
        out.doc(&head);
        out.enter();
        statements(block, out);
    }
    out.line("}");
}

fn test_lines(test: &Test, span: Span, out: &mut Writer) {
    out.enter();
    for line in &test.lines {
        out.start(line.span);
        match &line.kind {
            TestLine::With(set) => out.line(&format!("with {}", set.kind)),
            TestLine::Parameter(name, value) => out.doc(&text("param ").append(layout::binding(name, value))),
            TestLine::Expect(expectation) => {
                out.doc(&text("expect ").append(layout::expectation(expectation)))
            }
            TestLine::Ir(ir) => {
                out.line("ir \"\"\"");
                out.verbatim(ir);
                out.line("\"\"\"");
            }
        }
    }
    out.comments_in(span);
    out.leave();
    out.line("}");
}
