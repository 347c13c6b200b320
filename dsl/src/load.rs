//! From rule files to checked rules.

use crate::Stage;
use crate::check::check;
use crate::checked::{Parameter, Rule, RuleSet};
use crate::imports::{self, Files, Origin, Root, SIMPLIFY};
use crate::index::{Index, Mention, Target};
use crate::problem::{Problem, Problems};
use crate::syntax::{File, ItemKind};
use std::collections::BTreeSet;

/// Rules that are fit to run.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub rules: RuleSet,
    /// None is about a shipped set.
    pub warnings: Vec<Problem>,
    /// One for each different root.
    pub outlines: Vec<Outline>,
}

/// What one file offers.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The stem of its name.
    pub set: String,
    /// The `///` lines that open it.
    pub doc: String,
    /// The sets that it imports.
    pub imports: Vec<String>,
    /// Its own rules, in the order of the text.
    pub rules: Vec<Rule>,
    /// The parameters that it declares.
    pub parameters: Vec<Parameter>,
}

/// Reads and checks `roots`, all that they import, and the prelude.
pub fn load(roots: &[Root], files: &dyn Files) -> Result<Loaded, Problems> {
    let Analysis { mut rules, problems, files: parsed, .. } = analyze(roots, files);
    if !problems.errors.is_empty() {
        return Err(problems);
    }
    let outlines = parsed.iter().filter(|file| file.is_root).map(|file| file.outline(&rules)).collect();
    let changes_code = rules.stages().into_iter().any(|stage| stage < Stage::Place);
    if changes_code && files.shipped().iter().any(|&(name, _)| name == SIMPLIFY) {
        let all = analyze(&[roots, &[Root::Shipped(SIMPLIFY.into())]].concat(), files);
        if !all.problems.errors.is_empty() {
            return Err(all.problems);
        }
        rules = all.rules;
    }
    Ok(Loaded { rules, warnings: problems.warnings, outlines })
}

/// All that is known of some rule files, with or without errors.
#[derive(Debug)]
pub struct Analysis {
    /// Not fit to run if there are errors.
    pub rules: RuleSet,
    pub problems: Problems,
    /// By the number that their spans carry.
    pub files: Vec<ParsedFile>,
    pub index: Index,
}

/// A file that was loaded.
#[derive(Debug)]
pub struct ParsedFile {
    pub origin: Origin,
    /// The stem of its name.
    pub set: String,
    pub tree: File,
    pub is_root: bool,
    /// The other files whose definitions and parameters it can use.
    pub sees: BTreeSet<usize>,
}

/// Like [`load`], for an editor: it goes on past errors, and says what each name refers to.
pub fn analyze(roots: &[Root], files: &dyn Files) -> Analysis {
    let program = imports::read(roots, files);
    let (rules, findings) = check(&program, files.shipped());
    let mut index = findings.index;
    for module in &program.modules {
        for &(item, target) in &module.imports {
            if let ItemKind::Import(import) = &*module.tree.items[item].node {
                index
                    .mentions
                    .push(Mention { span: import.target.span, target: Target::File(target as u32) });
            }
        }
    }
    let found = program.problems.into_iter().chain(findings.errors).chain(findings.warnings).collect();
    let files = program.modules.into_iter().map(|module| {
        let imports::Module { origin, set, tree, is_root, sees, .. } = module;
        ParsedFile { origin, set, tree, is_root, sees }
    });
    Analysis {
        problems: Problems::new(found, &program.sources),
        rules: RuleSet { sources: program.sources, ..rules },
        files: files.collect(),
        index,
    }
}

impl ParsedFile {
    fn outline(&self, all: &RuleSet) -> Outline {
        let doc = self.tree.doc.as_ref().map(|doc| doc.kind.clone()).unwrap_or_default();
        let mut outline = Outline {
            set: self.set.clone(),
            doc,
            imports: Vec::new(),
            rules: Vec::new(),
            parameters: Vec::new(),
        };
        for item in &self.tree.items {
            match &*item.node {
                ItemKind::Import(import) => outline.imports.push(import.target.kind.clone()),
                ItemKind::Rule(rule) => {
                    let name = rule.name.as_ref().map_or(&self.set, |name| &name.kind);
                    outline.rules.extend(all.rules.iter().find(|rule| rule.name == *name).cloned());
                }
                ItemKind::Parameter(declared) => {
                    let parameter =
                        all.parameters.iter().find(|parameter| parameter.name == declared.name.kind);
                    outline.parameters.extend(parameter.cloned());
                }
                _ => {}
            }
        }
        outline
    }
}
