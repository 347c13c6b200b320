//! Function attributes as text.

use crate::raw::{Attr, FUNCTION, Val, attribute_kind};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The C API cannot name an attribute from its number, so these are the built-in ones that are read.
const BUILT_IN: &str = "alwaysinline builtin cold convergent disable_sanitizer_instrumentation hot inlinehint \
    memory minsize mustprogress naked nobuiltin nocallback nodivergencesource noduplicate nofree noinline \
    nomerge norecurse noreturn nosync nounwind null_pointer_is_valid optnone optsize returns_twice \
    sanitize_address speculatable strictfp willreturn";

type List = Arc<[(String, String)]>;

/// Reads each distinct list of attributes once.
pub struct Attributes {
    names: FxHashMap<u32, &'static str>,
    lists: FxHashMap<Vec<Attr>, List>,
}

impl Attributes {
    pub fn new() -> Self {
        let names = BUILT_IN.split_whitespace().map(|name| (attribute_kind(name), name)).collect();
        Self { names, lists: FxHashMap::default() }
    }

    pub fn of(&mut self, function: Val) -> List {
        let read = |attribute: &Attr| match *attribute {
            string if string.is_string() => Some(string.strings()),
            other if !other.is_numeric() => None,
            built_in => self.names.get(&built_in.kind()).map(|&name| {
                (name.into(), if name == "memory" { memory_summary(built_in.number()) } else { "" }.into())
            }),
        };
        let entry = self.lists.entry(function.attributes(FUNCTION));
        entry.or_insert_with_key(|list| list.iter().filter_map(read).collect()).clone()
    }
}

/// The most that `memory(...)` allows anywhere. Each kind of memory has a bit to read and one to write.
fn memory_summary(effects: u64) -> &'static str {
    const READS: u64 = 0x5555_5555_5555_5555;
    match (effects & READS != 0, effects & !READS != 0) {
        (false, false) => "none",
        (true, false) => "read",
        (false, true) => "write",
        (true, true) => "readwrite",
    }
}
