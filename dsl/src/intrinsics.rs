//! Holds the calls of intrinsics in rules to what LLVM declares, as far as the rules' text shows their types.

use crate::builtins::Builtin;
use crate::checked::*;
use crate::problem::{Code, Problem, Problems};
use crate::walk::{expressions, statements};
use std::collections::BTreeMap;

/// The types of an intrinsic as LLVM writes them, the result's first; or why there is none, and what to do.
pub type Signature = Result<Vec<String>, (String, String)>;

impl RuleSet {
    /// Checks each call whose name is written out. `declared` gives the signature for a name.
    pub fn check_intrinsics(&self, declared: impl Fn(&str) -> Signature) -> Result<(), Problems> {
        let rules = self.rules.iter().map(|rule| (&rule.body, None, &rule.clauses[..]));
        let definitions = self.definitions.iter().map(|it| (&it.body, it.result.as_ref(), &[][..]));
        let equalities =
            self.equalities.iter().map(|it| (const { &Vec::new() }, Some(&it.replacement), &[][..]));
        let mut problems = Vec::new();
        for (body, result, clauses) in rules.chain(definitions).chain(equalities) {
            let locals = Locals::of(body, clauses);
            for call in expressions(body, result) {
                if let ExprKind::Builtin(Builtin::Intrinsic, arguments) = &call.kind
                    && let ExprKind::Literal(Literal::String(name)) = &arguments[0].kind
                {
                    problems.extend(locals.check(call, name, arguments, declared(name)));
                }
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(Problems::new(problems, &self.sources)) }
    }
}

/// What is known of the names in one body.
#[derive(Default)]
struct Locals<'r> {
    values: BTreeMap<LocalId, &'r Expr>,
    types: BTreeMap<LocalId, Scalar>,
}

impl<'r> Locals<'r> {
    fn of(body: &'r [Stmt], clauses: &[Clause]) -> Self {
        let mut locals = Self::default();
        for stmt in statements(body) {
            if let StmtKind::Let(local, value) = &stmt.kind {
                locals.values.insert(*local, value);
            }
        }
        let mut patterns = Vec::from_iter(clauses.iter().filter_map(|clause| match &clause.kind {
            ClauseKind::Instruction { pattern, .. } => Some(pattern),
            _ => None,
        }));
        while let Some(pattern) = patterns.pop() {
            match &pattern.kind {
                &PatternKind::Bind(local, Some(Constraint::Type(ty))) => _ = locals.types.insert(local, ty),
                PatternKind::Operation { operands, .. } => patterns.extend(operands.iter().flatten()),
                _ => {}
            }
        }
        locals
    }

    fn check(&self, call: &Expr, name: &str, arguments: &[Expr], signature: Signature) -> Option<Problem> {
        let types = match signature {
            Ok(types) => types,
            Err((why, help)) => {
                return Some(
                    Problem::new(Code::UnknownName, why).at(arguments[0].span, "this name").advise(help),
                );
            }
        };
        let (result, operands) = (&arguments[1], &arguments[2..]);
        let problem = if operands.len() != types.len() - 1 {
            let (wanted, given) = (types.len() - 1, operands.len());
            let plural = if wanted == 1 { "" } else { "s" };
            Problem::new(Code::Type, format!("`{name}` takes {wanted} operand{plural}, and gets {given}"))
                .at(call.span, "this call")
        } else {
            let found =
                [self.named_type(result)].into_iter().chain(operands.iter().map(|it| self.type_of(it)));
            let mut differing = found.zip(&types).enumerate().filter_map(|(index, (found, wanted))| {
                Some((index, spelling(found?), wanted)).filter(|(_, found, wanted)| found != *wanted)
            });
            let (index, found, wanted) = differing.next()?;
            let part = if index == 0 { "the result".into() } else { format!("operand {index}") };
            Problem::new(Code::Type, format!("{part} of `{name}` must be {wanted}"))
                .at(arguments[1 + index].span, format!("this is {found}"))
        };
        Some(problem.advise(format!("LLVM declares it as `{} ({})`", types[0], types[1..].join(", "))))
    }

    fn resolved(&self, mut expr: &'r Expr) -> &'r Expr {
        while let ExprKind::Local(local) = expr.kind
            && let Some(value) = self.values.get(&local)
        {
            expr = value;
        }
        expr
    }

    fn named_type(&self, expr: &'r Expr) -> Option<Scalar> {
        if let ExprKind::Scalar(scalar) = self.resolved(expr).kind { Some(scalar) } else { None }
    }

    /// The type that an operand gets, where the text alone decides it.
    fn type_of(&self, expr: &'r Expr) -> Option<Scalar> {
        let expr = self.resolved(expr);
        match (&expr.ty, &expr.kind) {
            (Type::Int | Type::LateInt, _) => Some(Scalar::Int(32)),
            (Type::Bool | Type::LateBool, _) => Some(Scalar::Int(1)),
            (Type::Lds, _) => Some(Scalar::Pointer(3)),
            (_, ExprKind::Local(local)) => self.types.get(local).copied(),
            // Every built-in that gives a value and takes a type second gives that type.
            (Type::Value, ExprKind::Builtin(_, arguments)) => self.named_type(arguments.get(1)?),
            _ => None,
        }
    }
}

fn spelling(scalar: Scalar) -> String {
    match scalar {
        Scalar::Void => "void".into(),
        Scalar::Int(bits) => format!("i{bits}"),
        Scalar::Float(16) => "half".into(),
        Scalar::Float(32) => "float".into(),
        Scalar::Float(_) => "double".into(),
        Scalar::Pointer(0) => "ptr".into(),
        Scalar::Pointer(space) => format!("ptr addrspace({space})"),
    }
}
