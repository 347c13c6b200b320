//! Checks the `test` blocks of the files that were asked for.

use super::declarations::{Declarations, fitting};
use super::{Findings, duplicate, items};
use crate::checked::{Literal, Test};
use crate::imports::unknown_set;
use crate::problem::{Code, Problem};
use crate::syntax::{self, ItemKind, TestLine};
use std::collections::BTreeMap;

/// Gives the tests. The rules and parameters that they name may come from sets that only the runner loads.
pub fn check_tests(
    declarations: &Declarations,
    shipped: &[(&str, &str)],
    findings: &mut Findings,
) -> Vec<Test> {
    let mut tests = Vec::new();
    let mut seen = BTreeMap::new();
    for (module, item) in
        items(declarations.program).filter(|(module, _)| declarations.program.modules[*module].is_root)
    {
        let ItemKind::Test(test) = &*item.node else { continue };
        if let Some(first) = seen.insert((module, test.name.as_str()), test.name.span) {
            findings.errors.push(duplicate(
                format!("two tests are named {:?}", test.name.kind),
                first,
                test.name.span,
            ));
        }
        match check_test(test, declarations, shipped) {
            Ok(test) => tests.push(test),
            Err(problem) => findings.errors.push(problem),
        }
    }
    tests
}

fn check_test(
    test: &syntax::Test,
    declarations: &Declarations,
    shipped: &[(&str, &str)],
) -> Result<Test, Problem> {
    let (name, span) = (test.name.kind.clone(), test.name.span);
    let (mut with, mut parameters, mut ir, mut expectations) = (Vec::new(), Vec::new(), None, Vec::new());
    for line in &test.lines {
        match &line.kind {
            TestLine::With(set) if shipped.iter().any(|known| known.0 == set.kind) => {
                with.push(set.kind.clone())
            }
            TestLine::With(set) => {
                let problem = Problem::new(Code::Test, format!("no shipped set is named `{}`", set.kind));
                return Err(unknown_set(problem.at(set.span, "here"), set, shipped));
            }
            TestLine::Parameter(name, value) => {
                let shared = declarations.parameters.iter().find(|row| row.0 == name.kind);
                let value = match shared.and_then(|(_, shared)| shared.checked.as_ref()) {
                    Some((parameter, _)) => fitting(name, &parameter.ty, value)?,
                    None => Literal::written(value)?,
                };
                parameters.push((name.kind.clone(), value));
            }
            TestLine::Ir(text) if ir.is_none() => ir = Some(text.clone()),
            TestLine::Ir(_) => {
                let problem = Problem::new(Code::Test, format!("test {name:?} has two `ir` blocks"));
                return Err(problem.at(line.span.beginning(), "the second one"));
            }
            TestLine::Expect(expectation) => expectations.push((expectation.clone(), line.span)),
        }
    }
    let missing = || Problem::new(Code::Test, format!("test {name:?} has no `ir`")).at(span, "this test");
    let ir = ir.ok_or_else(|| missing().advise("give it a small module to run on"))?;
    Ok(Test { name, span, with, parameters, ir, expectations })
}
