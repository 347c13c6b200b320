//! What the engine gets for what was written.

use crate::common::{Disk, load_text, ok};
use lds_dsl::checked::{Expr, ExprKind, Literal, RuleSet, StmtKind};
use lds_dsl::{Root, load};

/// The expression with all its brackets.
fn bracketed(rules: &RuleSet, expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Binary(op, a, b) => {
            format!("({} {} {})", bracketed(rules, a), op.symbol(), bracketed(rules, b))
        }
        ExprKind::Not(inner) => format!("(not {})", bracketed(rules, inner)),
        ExprKind::Literal(literal) => literal.to_string(),
        _ => rules.sources.text(expr.span).to_owned(),
    }
}

#[test]
fn operators_bind_and_type_as_documented() {
    for (written, read, ty) in [
        ("n - 1 - 2 * -n", "((n - 1) - (2 * (0 - n)))", "int"),
        ("n & 3 == 1 << 2 + n", "((n & 3) == (1 << (2 + n)))", "bool"),
        ("not n < 1 and true or n not in [1]", "(((not (n < 1)) and true) or (not (n in [1])))", "bool"),
        ("place v in k + 4KiB", "(place v in k + 4096)", "late int"),
        ("k.bytes < n\n  and true", "((k.bytes < n) and true)", "late bool"),
        ("i * 0x10 == x", "((i * 16) == x)", "value"),
        ("i == i", "(i == i)", "bool"),
        ("[[k], [], [i.function]]", "[[k], [], [i.function]]", "[[function]]"),
        ("sum([n, k.bytes])", "sum([n, k.bytes])", "late int"),
        ("if true then v else n", "if true then v else n", "value"),
    ] {
        let text = format!("def f(n: int, v: lds, k: kernel, i: inst, x: value) = {written}");
        let rules = ok(load_text("a.ldsr", &text)).rules;
        let result = rules
            .definitions
            .iter()
            .find(|definition| definition.name == "f")
            .unwrap()
            .result
            .as_ref()
            .unwrap();
        assert_eq!((bracketed(&rules, result).as_str(), result.ty.to_string().as_str()), (read, ty));
    }
}

#[test]
fn a_bare_rewrite_is_named_after_its_file_and_gains_one() {
    let rules = ok(load_text("folder/my-rule.ldsr", "udiv(x, 2) => x >> 1")).rules;
    let [rule] = &rules.rules[..] else { panic!() };
    let [StmtKind::Replace(site, _), StmtKind::Gain(gain)] = [&rule.body[0].kind, &rule.body[1].kind] else {
        panic!()
    };
    assert_eq!(rule.name, "my-rule");
    assert!(matches!(site.kind, ExprKind::Local(id) if rule.locals[id].name == "it"));
    assert_eq!(bracketed(&rules, gain), "1");
}

#[test]
fn narrowings_add_up_along_a_way_and_any_way_allows() {
    let shipped: &[(&str, &str)] = &[
        ("prelude", ""),
        ("base", "load(p) => p"),
        ("middle", "import base where it.size > 1"),
        ("top", "import middle where it.size > 2\nimport base where it.size > 3"),
    ];
    let ways = |names: &[&str]| {
        let roots: Vec<_> = names.iter().map(|name| Root::Shipped(name.to_string())).collect();
        let rules = ok(load(&roots, &shipped)).rules;
        let way = |way: &Vec<Expr>| {
            way.iter().map(|part| rules.sources.text(part.span)).collect::<Vec<_>>().join(", ")
        };
        rules.rules[0].narrowings.iter().map(way).collect::<Vec<_>>()
    };
    assert_eq!(ways(&["top"]), ["it.size > 1, it.size > 2", "it.size > 3"]);
    assert_eq!(ways(&["top", "middle"]), ["it.size > 1", "it.size > 3"]);
    assert_eq!(ways(&["middle", "top"]), ["it.size > 1", "it.size > 3"]);
    assert!(ways(&["top", "base"]).is_empty());
}

#[test]
fn an_importers_default_stands() {
    let loaded = ok(load(&[Root::File("tests/pass/shadowing.ldsr".into())], &Disk));
    let [outline] = &loaded.outlines[..] else { panic!() };
    assert_eq!(
        (outline.parameters[0].value.clone(), outline.rules[0].name.as_str()),
        (Literal::Int(32), "small")
    );
}

#[test]
fn parameters_are_set_by_their_type() {
    for (ty, default, text, expected) in [
        ("int", "0", "-0x40", Some("-64")),
        ("bytes", "0", "4KiB", Some("4096")),
        ("bytes", "0", "-1", None),
        ("int", "0", "9223372036854775807KiB", None),
        ("bool", "false", "true", Some("true")),
        ("bool", "false", "1", None),
        ("string", "\"\"", "a,b", Some(r#""a,b""#)),
        ("[string]", "[]", "a, b", Some(r#"["a", "b"]"#)),
        ("[int]", "[1]", "", Some("[]")),
        ("[int]", "[]", "1,x", None),
        ("map", "{}", "ns::a:0,b=256", Some(r#"{"ns::a": 0, "b": 256}"#)),
        ("map", "{}", r#"{"a": 1}"#, Some(r#"{"a": 1}"#)),
        ("map", "{}", "a:0,a:1", None),
    ] {
        let mut rules = ok(load_text("a.ldsr", &format!("param width: {ty} = {default}"))).rules;
        let value = rules.set_parameter("width", text).map(|()| rules.parameters[0].value.to_string());
        assert_eq!(value.ok().as_deref(), expected, "{ty} {text}");
        assert_eq!(rules.set_parameter("widht", text).unwrap_err().advice(), Some("did you mean `width`?"));
        assert!(rules.set_parameter_value("width", Literal::List(vec![Literal::Bool(true)])).is_err());
    }
}
