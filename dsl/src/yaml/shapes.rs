//! The keys of a YAML rule file. The reader, the JSON schema and editors all go by these tables.

/// A kind of mapping.
#[derive(Debug)]
pub struct Shape {
    pub name: &'static str,
    pub keys: &'static [Key],
}

/// A key of a mapping.
#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub required: bool,
    pub holds: Holds,
    pub doc: &'static str,
}

/// What a key's value is.
#[derive(Clone, Copy, Debug)]
pub enum Holds {
    /// Text that is taken as it is.
    Text,
    /// A string in the rule language.
    Code,
    /// One such string, or a list of them.
    Codes,
    /// A mapping from names to types.
    Arguments,
    Version,
    Flag,
    /// The value of a parameter.
    Literal,
    /// A mapping from names to such values.
    Literals,
    /// A list of names and of mappings with the shape [`IMPORT`].
    Imports,
    List(&'static Shape),
    /// A list of strings and of mappings with one of the [`STATEMENTS`] shapes.
    Statements,
}

const fn required(name: &'static str, holds: Holds, doc: &'static str) -> Key {
    Key { name, required: true, holds, doc }
}

const fn optional(name: &'static str, holds: Holds, doc: &'static str) -> Key {
    Key { name, required: false, holds, doc }
}

const DOC: Key = optional("doc", Holds::Text, "What it is for.");
const WHERE: Key = optional("where", Holds::Codes, "Conditions on facts, which must all hold.");
const DO: Key = required("do", Holds::Statements, "The statements.");
const THEN: Key = required("then", Holds::Statements, "The statements for when the condition holds.");
const IF: Key = required("if", Holds::Code, "A condition. One on run-time values is emitted.");
const KERNEL: Key = required("in", Holds::Code, "The kernel.");

/// The whole file.
pub static FILE: Shape = Shape {
    name: "file",
    keys: &[
        DOC,
        optional("version", Holds::Version, "The version of the rule language."),
        optional("imports", Holds::Imports, "Other rule sets to use."),
        optional("params", Holds::List(&PARAMETER), "Values that `--param` can change."),
        optional("defs", Holds::List(&DEFINITION), "Named expressions and blocks of statements."),
        optional("equalities", Holds::List(&EQUALITY), "Spellings of one value that patterns match alike."),
        optional("rules", Holds::List(&RULE), "The rules."),
        optional("tests", Holds::List(&TEST), "Cases for `lds-opt test`."),
    ],
};

/// An import, with a `set` or a `path`.
pub static IMPORT: Shape = Shape {
    name: "import",
    keys: &[
        optional("set", Holds::Code, "A shipped set, or else a rule file beside this one."),
        optional("path", Holds::Text, "A rule file, relative to this one."),
        WHERE,
    ],
};

/// A parameter.
pub static PARAMETER: Shape = Shape {
    name: "parameter",
    keys: &[
        required("name", Holds::Code, "Its name."),
        DOC,
        required("type", Holds::Code, "`int`, `bytes`, `bool`, `string`, `map`, `'[int]'` or `'[string]'`."),
        required("default", Holds::Literal, "Its value unless `--param` gives another."),
    ],
};

/// A definition, with a `value` or a `do`.
pub static DEFINITION: Shape = Shape {
    name: "definition",
    keys: &[
        required("name", Holds::Code, "Its name."),
        DOC,
        optional("args", Holds::Arguments, "The name and type of each argument, in order."),
        optional("value", Holds::Code, "The expression that it stands for."),
        optional("do", Holds::Statements, "The statements that it stands for."),
    ],
};

/// An equality.
pub static EQUALITY: Shape = Shape {
    name: "equality",
    keys: &[
        required("match", Holds::Code, "A pattern of pure operations."),
        DOC,
        WHERE,
        required("rewrite", Holds::Code, "Another spelling of the same value."),
    ],
};

/// A rule, with a `do` or a `rewrite`.
pub static RULE: Shape = Shape {
    name: "rule",
    keys: &[
        optional("name", Holds::Code, "Its name. A plain `rewrite` without one is named after the file."),
        DOC,
        optional("must", Holds::Flag, "It applies at every match, or the module is refused."),
        required("match", Holds::Codes, "The clauses, joined on the names that they share."),
        WHERE,
        optional("do", Holds::Statements, "What a firing does."),
        optional("rewrite", Holds::Code, "What replaces the matched instruction."),
    ],
};

/// A test.
pub static TEST: Shape = Shape {
    name: "test",
    keys: &[
        required("name", Holds::Text, "Its name."),
        DOC,
        optional("with", Holds::Codes, "Shipped sets to use beside the file's own rules."),
        optional("params", Holds::Literals, "Values for parameters."),
        required("ir", Holds::Text, "The module to rewrite."),
        optional(
            "expect",
            Holds::Codes,
            "`RULE fires|skips|blocked`, `bytes \"KERNEL\" = N` or `error \"TEXT\"`.",
        ),
    ],
};

/// An `else if`.
pub static BRANCH: Shape = Shape { name: "branch", keys: &[IF, THEN] };

/// The statements. Each is named after its first key.
#[rustfmt::skip]
pub static STATEMENTS: &[Shape] = &[
    Shape { name: "let", keys: &[required("let", Holds::Code, "`NAME = EXPRESSION`.")] },
    Shape { name: "replace", keys: &[
        required("replace", Holds::Code, "An instruction, or `uses(v, f)`."),
        required("with", Holds::Code, "The value that takes its place."),
    ] },
    Shape { name: "remove", keys: &[required("remove", Holds::Code, "An instruction, or a site.")] },
    Shape { name: "set", keys: &[
        required("set", Holds::Code, "An operand, an address, an alignment or an attribute."),
        required("to", Holds::Code, "Its new value."),
    ] },
    Shape { name: "share", keys: &[required("share", Holds::Code, "`A, B`: variables that may overlap."), KERNEL] },
    Shape { name: "reserve", keys: &[required("reserve", Holds::Code, "The bytes to keep free."), KERNEL] },
    Shape { name: "require", keys: &[required("require", Holds::Code, "A condition on the final layout.")] },
    Shape { name: "gain", keys: &[required("gain", Holds::Code, "What the firing is worth.")] },
    Shape { name: "cost", keys: &[required("cost", Holds::Code, "`TERM = AMOUNT`: what the firing adds to a term.")] },
    Shape { name: "layout", keys: &[
        required("layout", Holds::Code, "The variable whose bytes move."),
        required("as", Holds::Code, "`NAME => EXPRESSION`: where the byte at each offset goes."),
    ] },
    Shape { name: "stage", keys: &[required("stage", Holds::Code, "`early`, `code`, `layout`, `late` or `place`.")] },
    Shape { name: "for", keys: &[required("for", Holds::Code, "`NAME in LIST`."), WHERE, DO] },
    Shape { name: "if", keys: &[
        IF,
        THEN,
        optional("else_if", Holds::List(&BRANCH), "Further conditions, tried in order."),
        optional("else", Holds::Statements, "The statements for when no condition holds."),
    ] },
    Shape { name: "at_entry", keys: &[required("at_entry", Holds::Code, "The function to insert code into."), DO] },
    Shape { name: "before", keys: &[required("before", Holds::Code, "The instruction to insert code before."), DO] },
    Shape { name: "after", keys: &[required("after", Holds::Code, "The instruction to insert code after."), DO] },
    Shape { name: "loop", keys: &[required("loop", Holds::Code, "`NAME from START to END step STEP`."), DO] },
];
