//! How types are written, how they convert, and the signatures of the built-ins.

use crate::builtins::Builtin;
use crate::checked::{Scalar, Type};
use crate::limits;
use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::LazyLock;

/// The types that have a name. The first name of each is the one that messages use.
#[rustfmt::skip]
pub const TYPES: &[(&str, Type)] = &[
    ("int", Type::Int), ("bytes", Type::Int), ("bool", Type::Bool), ("string", Type::String), ("map", Type::Map),
    ("late int", Type::LateInt), ("late bool", Type::LateBool), ("type", Type::Type), ("lds", Type::Lds),
    ("function", Type::Function), ("kernel", Type::Kernel), ("inst", Type::Inst), ("value", Type::Value),
    ("site", Type::Site), ("access", Type::Access), ("index", Type::Index), ("table", Type::Table),
    ("loop", Type::Loop), ("hazard", Type::Hazard),
];

/// The LLVM types that have a name.
#[rustfmt::skip]
pub const SCALARS: &[(&str, Scalar)] = &[
    ("void", Scalar::Void), ("i1", Scalar::Int(1)), ("i8", Scalar::Int(8)), ("i16", Scalar::Int(16)),
    ("i32", Scalar::Int(32)), ("i64", Scalar::Int(64)),
    ("half", Scalar::Float(16)), ("float", Scalar::Float(32)), ("double", Scalar::Float(64)),
    ("ptr<flat>", Scalar::Pointer(0)), ("ptr<global>", Scalar::Pointer(1)), ("ptr<lds>", Scalar::Pointer(3)),
    ("ptr<constant>", Scalar::Pointer(4)), ("ptr<private>", Scalar::Pointer(5)),
];

/// The types that a pattern can bind a name as, beside the [`SCALARS`].
pub const CONSTRAINTS: &[&str] = &["int", "lds", "function", "kernel", "inst", "value"];

impl Scalar {
    pub(crate) fn named(name: &str) -> Option<Scalar> {
        SCALARS.iter().find(|row| row.0 == name).map(|row| row.1)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::List(item) if **item == Type::Unit => f.write_str("[]"),
            Type::List(item) => write!(f, "[{item}]"),
            _ => f.write_str(TYPES.iter().find(|row| row.1 == *self).map_or("nothing", |row| row.0)),
        }
    }
}

/// The number of brackets around a type's name, and the name.
fn unbracket(text: &str) -> Option<(usize, &str)> {
    let name = text.trim_start_matches('[').trim_end_matches(']');
    let lists = text.len() - text.trim_start_matches('[').len();
    (lists <= limits::LIST_DEPTH && name.len() + 2 * lists == text.len()).then_some((lists, name))
}

impl Type {
    pub(crate) fn named(text: &str) -> Option<Type> {
        let (lists, name) = unbracket(text)?;
        Some(TYPES.iter().find(|row| row.0 == name)?.1.clone().in_lists(lists))
    }

    pub(crate) fn in_lists(self, lists: usize) -> Type {
        (0..lists).fold(self, |item, _| Type::List(Box::new(item)))
    }

    /// The number of lists around its innermost type, and that type.
    pub(crate) fn innermost(&self) -> (usize, &Type) {
        match self {
            Type::List(item) => {
                let (lists, innermost) = item.innermost();
                (lists + 1, innermost)
            }
            _ => (0, self),
        }
    }

    /// It is, or holds, something that only the layout decides.
    pub(crate) fn is_late(&self) -> bool {
        matches!(self.innermost().1, Type::LateInt | Type::LateBool)
    }

    /// It converts to `wanted`. The empty list has the type `[Unit]`, which converts to any list.
    pub fn fits(&self, wanted: &Type) -> bool {
        use self::Type::*;
        match (self, wanted) {
            (List(item), List(wanted)) => **item == Unit || item.fits(wanted),
            (Kernel, Function) | (Int, LateInt) | (Bool, LateBool) => true,
            (Int | Bool | LateInt | LateBool | Lds | Inst | Table, Value) => true,
            _ => self == wanted,
        }
    }

    /// The least type that both convert to.
    pub(crate) fn join(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            _ if self.fits(other) => Some(other.clone()),
            _ if other.fits(self) => Some(self.clone()),
            (Type::List(a), Type::List(b)) => Some(a.join(b)?.in_lists(1)),
            _ => (self.fits(&Type::Value) && other.fits(&Type::Value)).then_some(Type::Value),
        }
    }
}

/// A type in a signature.
#[derive(Debug)]
pub(crate) enum Shape {
    Exact(Type),
    /// `T`, in so many lists.
    Generic(usize),
}

impl Shape {
    fn parse(text: &str) -> Option<Shape> {
        match unbracket(text)? {
            (lists, "T") => Some(Shape::Generic(lists)),
            _ => Type::named(text).map(Shape::Exact),
        }
    }
}

/// The parsed signature of a built-in.
#[derive(Debug)]
pub struct Signature {
    pub builtin: Builtin,
    pub name: &'static str,
    /// It is written `x.name`, not `name(x)`.
    pub is_field: bool,
    pub(crate) arguments: Vec<Shape>,
    /// The last argument stands any number of times.
    pub(crate) repeats: bool,
    result: Shape,
}

impl Signature {
    /// Those of all built-ins, in their order.
    pub fn all() -> &'static [Signature] {
        static ALL: LazyLock<Vec<Signature>> = LazyLock::new(|| {
            let parse = |&builtin| Signature::parse(builtin).expect("the table of built-ins is well formed");
            Builtin::ALL.iter().map(parse).collect()
        });
        &ALL
    }

    /// The fields that something of type `ty` has, each name once.
    pub fn fields_of(ty: &Type) -> impl Iterator<Item = &'static Signature> {
        let mut seen = BTreeSet::new();
        let fields = Self::all().iter().filter(move |field| field.is_field && field.apply(&[ty]).is_some());
        fields.filter(move |field| seen.insert(field.name))
    }

    fn parse(builtin: Builtin) -> Option<Signature> {
        let (head, result) = builtin.signature().split_once(" -> ")?;
        let (name, arguments, is_field) = match head.strip_suffix(')') {
            Some(call) => call.split_once('(').map(|(name, arguments)| (name, arguments, false))?,
            None => head.split_once('.').map(|(owner, name)| (name, owner, true))?,
        };
        let repeats = arguments.ends_with("...");
        let arguments = arguments.trim_end_matches("...").split_terminator(", ").map(Shape::parse);
        let (arguments, result) = (arguments.collect::<Option<_>>()?, Shape::parse(result)?);
        Some(Signature { builtin, name, is_field, arguments, repeats, result })
    }

    /// It can be given so many arguments.
    pub(crate) fn takes(&self, count: usize) -> bool {
        count == self.arguments.len() || self.repeats && count + 1 >= self.arguments.len()
    }

    /// The shape of the argument at `index`, given a number of arguments that it takes.
    pub(crate) fn argument(&self, index: usize) -> &Shape {
        &self.arguments[index.min(self.arguments.len() - 1)]
    }

    /// The type of the result, if the arguments fit.
    pub fn apply(&self, arguments: &[&Type]) -> Option<Type> {
        if !self.takes(arguments.len()) {
            return None;
        }
        // `[T]`, so that an empty list leaves `T` open.
        let mut generic = Type::Unit.in_lists(1);
        for (index, &argument) in arguments.iter().enumerate() {
            match self.argument(index) {
                Shape::Exact(wanted) => argument.fits(wanted).then_some(())?,
                Shape::Generic(lists) => {
                    let item = (0..*lists).try_fold(argument, |ty, _| match ty {
                        Type::List(item) => Some(&**item),
                        _ => (*ty == Type::Unit).then_some(ty),
                    })?;
                    generic = generic.join(&item.clone().in_lists(1))?;
                }
            }
        }
        match (&self.result, generic) {
            (Shape::Exact(result), _) => Some(result.clone()),
            (Shape::Generic(lists), Type::List(item)) => {
                Some(item.in_lists(*lists)).filter(|ty| *ty != Type::Unit)
            }
            _ => None,
        }
    }
}
