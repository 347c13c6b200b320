//! Builds expressions.

use super::{Builder, Pair, Parsed, Parts, Rule};
use crate::checked::BinaryOp;
use crate::problem::{Code, Problem};
use crate::syntax::{Expr, ExprKind, Generator, Integer, Name, Node, OPERATORS, Position, Quantifier};

/// `not` binds between `and` and the comparisons, and `-` tighter than any binary operator.
const NOT: u8 = 3;
const NEGATE: u8 = u8::MAX;

/// The value of `64`, `-1`, `0x40`, `65_536` or `4KiB`.
pub fn integer_value(text: &str) -> Result<i64, &'static str> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (digits, unit) = text.strip_suffix("KiB").map_or((text, 1), |digits| (digits, 1024));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    let digits = digits.replace('_', "");
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return Err("is not an integer");
    }
    let value = i64::from_str_radix(&digits, radix).ok().and_then(|value| value.checked_mul(unit * sign));
    value.ok_or("overflows 64 bits")
}

impl Builder<'_> {
    pub fn integer(&self, pair: &Pair) -> Parsed<Integer> {
        let text = pair.as_str().to_owned();
        match integer_value(&text) {
            Ok(value) => Ok(Integer { value, text }),
            Err(fault) => Err(Problem::new(Code::Syntax, format!("`{text}` {fault}"))
                .at(self.span(pair), "here")
                .advise("integers are signed, have 64 bits, and are written as `64`, `0x40` or `4KiB`")),
        }
    }

    pub fn string(&self, pair: Pair) -> Parsed<Name> {
        let (quoted, span) = (pair.as_str(), self.span(&pair));
        let mut chars = quoted[1..quoted.len() - 1].chars();
        let mut kind = String::new();
        while let Some(c) = chars.next() {
            kind.push(match (c == '\\').then(|| chars.next()).flatten() {
                None => c,
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('"' | '\\')) => same,
                Some(other) => {
                    return Err(Problem::new(Code::Syntax, format!("unknown escape `\\{other}`"))
                        .at(span, "in this string")
                        .advise(r#"the escapes are `\"`, `\\`, `\n`, `\r` and `\t`"#));
                }
            });
        }
        Ok(Node { kind, span })
    }

    /// Builds an `expr`, a `sum` or a `term`.
    pub fn expr(&self, pair: Pair) -> Parsed<Expr> {
        let span = self.span(&pair);
        let levels = pair.clone().into_inner().filter(|part| is_operator(part.as_rule())).count();
        self.nested(levels + 1, span, || self.climb(&mut Parts::of(pair), 0))
    }

    pub fn exprs(&self, parts: Parts) -> Parsed<Vec<Expr>> {
        parts.map(|part| self.expr(part)).collect()
    }

    /// The conditions of a `where`, if one is next.
    pub fn conditions(&self, parts: &mut Parts) -> Parsed<Vec<Expr>> {
        parts.take_if(Rule::conditions).map_or(Ok(Vec::new()), |pair| self.exprs(Parts::of(pair)))
    }

    fn boxed(&self, pair: Pair) -> Parsed<Box<Expr>> {
        self.expr(pair).map(Box::new)
    }

    /// Takes an operand and the operators after it that bind tighter than `floor`.
    fn climb(&self, parts: &mut Parts, floor: u8) -> Parsed<Expr> {
        let mut left = self.operand(parts, floor)?;
        let mut compared = false;
        while let Some(pair) = parts.0.next_if(|pair| operator(pair).precedence() > floor) {
            let op = operator(&pair);
            let compares = op.precedence() == BinaryOp::Eq.precedence();
            if compares && compared {
                let problem = Problem::new(Code::Syntax, "comparisons do not chain");
                return Err(problem.at(self.span(&pair), "the second one").advise("join them with `and`"));
            }
            compared = compares;
            let right = Box::new(self.climb(parts, op.precedence())?);
            let span = left.span.to(right.span);
            let kind = match pair.as_str().starts_with("not") {
                true => ExprKind::NotIn(Box::new(left), right),
                false => ExprKind::Binary(op, Box::new(left), right),
            };
            left = Node { kind, span };
        }
        Ok(left)
    }

    fn operand(&self, parts: &mut Parts, floor: u8) -> Parsed<Expr> {
        if let Some(prefix) = parts.take_if(Rule::prefix) {
            let negates = prefix.as_str() == "-";
            let inner = Box::new(self.climb(parts, if negates { NEGATE } else { NOT.max(floor) })?);
            let span = self.span(&prefix).to(inner.span);
            return Ok(Node {
                kind: if negates { ExprKind::Negate(inner) } else { ExprKind::Not(inner) },
                span,
            });
        }
        let primary = parts.one();
        let mut expr = Node { span: self.span(&primary), kind: self.primary(Parts::of(primary))? };
        while let Some(suffix) = parts.take_if(Rule::word).or_else(|| parts.take_if(Rule::index)) {
            let span = expr.span.to(self.span(&suffix));
            let kind = match suffix.as_rule() {
                Rule::word => ExprKind::Field(Box::new(expr), self.name(suffix)),
                _ => ExprKind::Index(Box::new(expr), self.boxed(Parts::of(suffix).one())?),
            };
            expr = Node { kind, span };
        }
        Ok(expr)
    }

    fn primary(&self, mut outer: Parts) -> Parsed<ExprKind> {
        let pair = outer.one();
        let mut parts = Parts::of(pair.clone());
        Ok(match pair.as_rule() {
            Rule::integer => ExprKind::Int(self.integer(&pair)?),
            Rule::string => ExprKind::String(self.string(pair)?.kind),
            Rule::boolean => ExprKind::Bool(pair.as_str() == "true"),
            Rule::parenthesized => ExprKind::Parenthesized(self.boxed(parts.one())?),
            Rule::list => self.list(parts)?,
            Rule::map => {
                let entry = || Some((parts.next()?, parts.one()));
                let entries =
                    std::iter::from_fn(entry).map(|(key, value)| Ok((self.string(key)?, self.expr(value)?)));
                ExprKind::Map(entries.collect::<Parsed<_>>()?)
            }
            Rule::choice => {
                ExprKind::If(self.boxed(parts.one())?, self.boxed(parts.one())?, self.boxed(parts.one())?)
            }
            Rule::new_lds => ExprKind::NewLds(
                self.boxed(parts.one())?,
                parts.next().map(|align| self.boxed(align)).transpose()?,
            ),
            Rule::new_const => ExprKind::NewConst(self.boxed(parts.one())?),
            Rule::place => self.place(parts)?,
            Rule::quantified => {
                let quantifier =
                    if parts.one().as_str() == "any" { Quantifier::Any } else { Quantifier::All };
                self.each(quantifier, parts.one())?
            }
            _ => match outer.next() {
                Some(arguments) => ExprKind::Call(self.name(pair), self.exprs(Parts::of(arguments))?),
                None => ExprKind::Name(pair.as_str().to_owned()),
            },
        })
    }

    fn list(&self, mut parts: Parts) -> Parsed<ExprKind> {
        if let Some(each) = parts.take_if(Rule::each) {
            return self.each(Quantifier::List, each);
        }
        let Some(first) = parts.next() else { return Ok(ExprKind::List(Vec::new())) };
        Ok(match parts.take_if(Rule::length) {
            Some(length) => ExprKind::ArrayType(self.boxed(first)?, self.boxed(Parts::of(length).one())?),
            None => ExprKind::List(self.exprs(Parts::new(std::iter::once(first).chain(parts)))?),
        })
    }

    fn place(&self, mut parts: Parts) -> Parsed<ExprKind> {
        let variable = self.boxed(parts.one())?;
        let position = match (parts.take_if(Rule::at_end), parts.take_if(Rule::sum)) {
            (Some(_), _) => Position::End,
            (_, Some(address)) => Position::At(self.boxed(address)?),
            _ => Position::Anywhere,
        };
        Ok(ExprKind::Place(variable, position, self.boxed(parts.one())?))
    }

    fn each(&self, quantifier: Quantifier, pair: Pair) -> Parsed<ExprKind> {
        let mut parts = Parts::of(pair);
        Ok(ExprKind::Each(quantifier, Box::new(self.generator(parts.one())?), self.boxed(parts.one())?))
    }

    pub fn generator(&self, pair: Pair) -> Parsed<Generator> {
        let mut parts = Parts::of(pair);
        let (name, list) = (self.name(parts.one()), self.boxed(parts.one())?);
        Ok(Generator { name, list, filters: self.conditions(&mut parts)? })
    }
}

fn is_operator(rule: Rule) -> bool {
    matches!(rule, Rule::logic | Rule::arithmetic | Rule::prefix | Rule::word | Rule::index)
}

/// The one spelling that has no row is `not in`.
fn operator(pair: &Pair) -> BinaryOp {
    OPERATORS.iter().find(|row| row.1 == pair.as_str()).map_or(BinaryOp::In, |row| row.0)
}
