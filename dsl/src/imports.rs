//! Finds and parses the files that were asked for, and all that they import.

use crate::form::{Form, parse_file};
use crate::limits;
use crate::problem::{Code, Problem, one_of_quoted};
use crate::source::{Sources, Span};
use crate::syntax::{File, Import, ItemKind};
use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The sets of the first release go before a user's file of the same name. Later ones do not, so that a new set
/// never changes what an import means.
#[rustfmt::skip]
const FIRST_SETS: [&str; 18] = [
    "bank-pad", "buffer", "default", "drop-unread", "dynamic", "fixed", "hybrid", "kernel", "module", "overlay", "pin",
    "pointer", "prelude", "promote-alloca", "reserve", "select", "table", "zero-fill",
];
/// The shipped set that every file sees.
const PRELUDE: &str = "prelude";
/// The equalities for emitted code. Lowering alone has no use for them, and is spared the time to read them.
pub(crate) const SIMPLIFY: &str = "simplify";

/// Where rule files come from. This crate does no I/O of its own.
pub trait Files {
    /// The name and `.ldsr` text of each shipped set, `prelude` among them.
    fn shipped(&self) -> &[(&str, &str)];

    /// The text of a file. There is no need to read more than one byte past [`limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<String>;

    /// One spelling for all paths to a file. The default only drops `.` and `..`.
    fn canonical(&self, path: &Path) -> PathBuf {
        let mut plain = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
                _ => plain.push(component),
            }
        }
        plain
    }
}

/// Just the shipped sets, with no files beside them.
impl Files for &[(&str, &str)] {
    fn shipped(&self) -> &[(&str, &str)] {
        self
    }

    fn read(&self, _: &Path) -> io::Result<String> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// A rule file to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// A shipped set, by name.
    Shipped(String),
    File(PathBuf),
    /// Text that stands for the file at `path`, which gives it its name, its form and its siblings.
    Text {
        path: PathBuf,
        text: String,
    },
}

/// Where a loaded file came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    File(PathBuf),
    Shipped(String),
}

/// A parsed file. Its index among the modules is the `file` of its spans.
pub(crate) struct Module {
    pub origin: Origin,
    /// The stem of the file's name.
    pub set: String,
    pub tree: File,
    pub is_root: bool,
    /// The index of each `import` among the items, and the module that it names.
    pub imports: Vec<(usize, usize)>,
    /// The modules whose declarations it sees, other than itself.
    pub sees: BTreeSet<usize>,
}

/// All files, and what was wrong with them.
#[derive(Default)]
pub(crate) struct Program {
    pub sources: Sources,
    pub modules: Vec<Module>,
    /// Each module comes after those that it imports.
    pub order: Vec<usize>,
    pub prelude: Option<usize>,
    pub problems: Vec<Problem>,
}

/// Reads `roots`, the prelude, and their imports.
pub(crate) fn read(roots: &[Root], files: &dyn Files) -> Program {
    let mut reader =
        Reader { files, program: Program::default(), keys: Vec::new(), open: Vec::new(), imports: 0 };
    reader.program.prelude =
        reader.shipped(PRELUDE).map_err(|problem| reader.program.problems.push(problem)).ok();
    for root in roots {
        let module = match root {
            Root::Shipped(name) => reader.shipped(name),
            Root::File(path) => reader.file(path, files.read(path)),
            Root::Text { path, text } => reader.file(path, Ok(text.clone())),
        };
        match module {
            Ok(module) => reader.program.modules[module].is_root = true,
            Err(problem) => reader.program.problems.push(problem),
        }
    }
    reader.program
}

struct Reader<'a> {
    files: &'a dyn Files,
    program: Program,
    /// The canonical origin of each module.
    keys: Vec<Origin>,
    /// The chain of modules whose imports are being read.
    open: Vec<usize>,
    imports: usize,
}

impl Reader<'_> {
    /// What cannot be read is a fault of the importing file, if there is one.
    fn unreadable(&self, message: String) -> Problem {
        Problem::new(if self.open.is_empty() { Code::Unreadable } else { Code::Import }, message)
    }

    fn shipped(&mut self, name: &str) -> Result<usize, Problem> {
        let sets = self.files.shipped();
        let Some((_, text)) = sets.iter().find(|set| set.0 == name) else {
            return Err(unknown_set(self.unreadable(format!("no rule set is named `{name}`")), name, sets));
        };
        let origin = Origin::Shipped(name.to_owned());
        self.module(origin.clone(), origin, Path::new(&format!("{name}.ldsr")), text)
    }

    fn file(&mut self, path: &Path, text: io::Result<String>) -> Result<usize, Problem> {
        let text =
            text.map_err(|error| self.unreadable(format!("cannot read `{}`: {error}", path.display())))?;
        self.module(Origin::File(self.files.canonical(path)), Origin::File(path.to_owned()), path, &text)
    }

    fn module(&mut self, key: Origin, origin: Origin, path: &Path, text: &str) -> Result<usize, Problem> {
        if let Some(known) = self.keys.iter().position(|known| *known == key) {
            return self.refuse_cycle(known).map(|()| known);
        }
        if self.open.len() >= limits::IMPORT_DEPTH {
            let message = format!("imports are nested more than {} deep", limits::IMPORT_DEPTH);
            return Err(Problem::new(Code::Limit, message));
        }
        let Program { sources, modules, problems, prelude, .. } = &mut self.program;
        let tree = parse_file(&path.display().to_string(), text, Form::of(path), sources, problems)?;
        let (id, sees) = (modules.len(), prelude.iter().copied().collect());
        modules.push(Module { origin, set: stem(path), tree, is_root: false, imports: Vec::new(), sees });
        self.keys.push(key);
        self.open.push(id);
        self.follow_imports(id);
        self.open.pop();
        self.program.order.push(id);
        Ok(id)
    }

    fn refuse_cycle(&self, module: usize) -> Result<(), Problem> {
        let Some(start) = self.open.iter().position(|&open| open == module) else { return Ok(()) };
        let cycle = self.open[start..].iter().chain([&module]);
        let names: Vec<_> = cycle.map(|&id| format!("`{}`", self.program.modules[id].set)).collect();
        Err(Problem::new(Code::Import, format!("import cycle: {}", names.join(" imports ")))
            .advise("move what they share into a file of its own"))
    }

    fn follow_imports(&mut self, id: usize) {
        for index in 0..self.program.modules[id].tree.items.len() {
            let ItemKind::Import(import) = &*self.program.modules[id].tree.items[index].node else {
                continue;
            };
            let import = Import { conditions: Vec::new(), target: import.target.clone(), ..*import };
            self.imports += 1;
            if self.imports > limits::IMPORTS {
                let problem = Problem::new(Code::Limit, format!("more than {} imports", limits::IMPORTS));
                return self.fail(id, problem, import.target.span);
            }
            match self.resolve(id, &import) {
                Ok(target) => {
                    let seen = self.program.modules[target].sees.clone();
                    let module = &mut self.program.modules[id];
                    module.imports.push((index, target));
                    module.sees.extend(seen.into_iter().chain([target]));
                }
                Err(problem) => self.fail(id, problem, import.target.span),
            }
        }
    }

    fn fail(&mut self, id: usize, problem: Problem, span: Span) {
        self.program.modules[id].tree.incomplete = true;
        self.program.problems.push(problem.at(span, "imported here"));
    }

    fn resolve(&mut self, importer: usize, import: &Import) -> Result<usize, Problem> {
        let name = import.target.as_str();
        let sets = self.files.shipped();
        let is_shipped = sets.iter().any(|set| set.0 == name);
        let (folder, own) = match &self.program.modules[importer].origin {
            Origin::File(path) if import.is_path || !is_shipped || !FIRST_SETS.contains(&name) => {
                (path.with_file_name(""), path.clone())
            }
            _ => return self.shipped(name),
        };
        if import.is_path {
            let path = folder.join(name);
            return self.file(&path, self.files.read(&path));
        }
        for extension in ["ldsr", "yaml", "yml", "LDSR", "YAML", "YML"] {
            let path = folder.join(format!("{name}.{extension}"));
            match self.files.read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                _ if is_shipped && path == own => {}
                text => return self.file(&path, text),
            }
        }
        if is_shipped {
            return self.shipped(name);
        }
        let message = format!("`{name}` is neither a shipped set nor a rule file beside this one");
        Err(unknown_set(self.unreadable(message), name, sets))
    }
}

/// The name of the set in the file at `path`.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Adds the shipped sets, or the one nearest to `name`, to a problem.
pub(crate) fn unknown_set(problem: Problem, name: &str, sets: &[(&str, &str)]) -> Problem {
    let names = sets.iter().map(|set| set.0);
    problem.advise(format!("a shipped set is one of {}", one_of_quoted(names.clone()))).suggest(name, names)
}
