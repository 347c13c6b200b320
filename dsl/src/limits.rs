//! Limits on rule files. They are far above real use, and keep time, memory and stack bounded.

/// The newest version of the language.
pub const VERSION: i64 = 1;
/// The size of one file.
pub const FILE_BYTES: usize = 1 << 20;
/// Brackets, blocks and YAML collections inside each other. `grammar.pest` repeats the number.
pub const NESTING: usize = 64;
/// Operators, statements and calls of definitions around any one operand.
pub const DEPTH: usize = 256;
/// Lists inside each other, in a type.
pub const LIST_DEPTH: usize = 16;
/// The names that one rule or definition binds.
pub const BINDINGS: usize = 1024;
/// The `import`s of all files together.
pub const IMPORTS: usize = 256;
/// The files in a chain of imports.
pub const IMPORT_DEPTH: usize = 32;
/// The differently narrowed ways in which one file is imported.
pub const IMPORT_WAYS: usize = 64;
/// The rules, definitions, parameters, equalities and tests of all files together.
pub const ITEMS: usize = 4096;
/// The aliases in a YAML file. What they stand for counts towards [`FILE_BYTES`].
pub const YAML_ALIASES: usize = 256;
/// The errors that are reported at once, and likewise the warnings.
pub const PROBLEMS: usize = 50;
/// The text of all narrowings, counted once for each rule and each way that it applies to.
pub const NARROWING_BYTES: usize = 1 << 20;
/// The steps spent on testing all equalities together. Those past it get a warning.
pub const EQUALITY_STEPS: usize = 50_000_000;
