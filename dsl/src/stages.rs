//! The stage in which each rule runs.

use crate::builtins::Builtin;
use crate::checked::{Expr, ExprKind, Rule, RuleSet, Stmt, StmtKind, Type};
use crate::walk::{expressions, statements};

/// Rules run stage by stage, and each stage sees the code that the one before emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Only for rules that ask for it.
    Early,
    /// Rules that change code.
    Code,
    /// Rules with a `layout`.
    Layout,
    /// Only for rules that ask for it.
    Late,
    /// Rules that place variables, share or reserve bytes, or read an address.
    Place,
}

impl Stage {
    /// In the order in which they run.
    pub const ALL: [Stage; 5] = [Self::Early, Self::Code, Self::Layout, Self::Late, Self::Place];

    /// The word after `stage`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Early => "early",
            Self::Code => "code",
            Self::Layout => "layout",
            Self::Late => "late",
            Self::Place => "place",
        }
    }
}

/// What some code does that ties it to a stage.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ties {
    pub places: bool,
    pub lays_out: bool,
    pub named: Option<Stage>,
    pub names_two: bool,
    replaces_uses: bool,
    makes: bool,
}

impl RuleSet {
    /// The stage of each rule.
    pub fn stages(&self) -> Vec<Stage> {
        let stage = |ties: Ties| match ties {
            Ties { places: true, .. } => Stage::Place,
            Ties { named: Some(stage), .. } => stage,
            Ties { lays_out: true, .. } => Stage::Layout,
            // What else such a rule can give the uses is an address.
            Ties { replaces_uses: true, makes: false, .. } => Stage::Place,
            _ => Stage::Code,
        };
        self.ties().map(|(_, ties)| stage(ties)).collect()
    }

    pub(crate) fn ties(&self) -> impl Iterator<Item = (&Rule, Ties)> {
        // A definition comes after those that it calls.
        let mut of_definitions = Vec::new();
        for definition in &self.definitions {
            of_definitions.push(Ties::of(&definition.body, definition.result.as_ref(), &of_definitions));
        }
        self.rules.iter().map(move |rule| (rule, Ties::of(&rule.body, None, &of_definitions)))
    }
}

impl Ties {
    fn of(body: &[Stmt], result: Option<&Expr>, definitions: &[Ties]) -> Self {
        let mut ties = Self::default();
        for stmt in statements(body) {
            match stmt.kind {
                StmtKind::Replace(ref site, _) => ties.replaces_uses |= site.ty == Type::Site,
                StmtKind::Share(..) | StmtKind::Reserve(..) => ties.places = true,
                StmtKind::Layout { .. } => ties.lays_out = true,
                StmtKind::Stage(stage) => ties.names_two |= ties.named.replace(stage).is_some(),
                _ => {}
            }
        }
        for expr in expressions(body, result) {
            ties.places |= expr.ty.is_late() || expr.ty == Type::Table;
            match &expr.kind {
                ExprKind::Builtin(Builtin::KernelId | Builtin::ByKernel, _) => ties.places = true,
                ExprKind::NewLds { .. } => ties.makes = true,
                &ExprKind::Call(index, _) => {
                    ties.replaces_uses |= definitions[index].replaces_uses;
                    ties.makes |= definitions[index].makes;
                    ties.places |= definitions[index].places;
                    ties.lays_out |= definitions[index].lays_out;
                }
                _ => {}
            }
        }
        ties
    }
}
