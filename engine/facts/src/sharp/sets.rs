//! Small sets of possible values.

use lds_model::FunctionId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// More integers than this become `Unknown`.
const MAX_INTEGERS: usize = 16;
/// More offsets into one object become "anywhere in it".
const MAX_OFFSETS: usize = 4;

/// One possibility.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    /// Any number, and any pointer that has escaped or was never followed.
    Unknown,
    /// For a pointer, 0 is null.
    Int(i64),
    /// An aggregate's field at this offset holds this integer, or anything. A field with no atom has no
    /// value yet.
    Field(u64, Option<i64>),
    Function(FunctionId),
    /// A pointer into a followed object, at this offset or at any.
    Memory(usize, Option<i64>),
}

/// An interned set of atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Set(u32);

impl Set {
    /// No value has arrived yet.
    pub const EMPTY: Self = Self(0);
    pub const UNKNOWN: Self = Self(1);
}

/// Every set once.
pub(super) struct Sets {
    list: Vec<Rc<[Atom]>>,
    ids: FxHashMap<Rc<[Atom]>, Set>,
    /// The atoms handled so far, as a measure of work.
    pub work: usize,
}

impl Atom {
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Function(_) | Self::Memory(..))
    }
}

impl Sets {
    pub fn new() -> Self {
        let mut sets = Self { list: Vec::new(), ids: FxHashMap::default(), work: 0 };
        sets.intern(&[]);
        sets.intern(&[Atom::Unknown]);
        sets
    }

    /// The atoms of `set`, sorted.
    pub fn atoms(&self, set: Set) -> Rc<[Atom]> {
        self.list[set.0 as usize].clone()
    }

    /// Whether `set` holds a followed pointer.
    pub fn has_pointer(&self, set: Set) -> bool {
        self.list[set.0 as usize].last().is_some_and(|atom| atom.is_pointer())
    }

    pub fn one(&mut self, atom: Atom) -> Set {
        self.intern(&[atom])
    }

    /// A set that covers `atoms`. No followed pointer is lost.
    pub fn of(&mut self, mut atoms: Vec<Atom>) -> Set {
        self.work += atoms.len();
        atoms.sort();
        atoms.dedup();
        let is_unknown = atoms.first() == Some(&Atom::Unknown);
        let mut kept = Vec::with_capacity(atoms.len());
        let is_alike = |a: &Atom, b: &Atom| match (a, b) {
            (Atom::Memory(a, _), Atom::Memory(b, _)) => a == b,
            (Atom::Field(a, _), Atom::Field(b, _)) => a == b,
            _ => matches!((a, b), (Atom::Int(_), Atom::Int(_))),
        };
        for group in atoms.chunk_by(is_alike) {
            match group[0] {
                Atom::Int(_) | Atom::Field(..) if is_unknown => {}
                Atom::Field(offset, first) if first.is_none() || group.len() > MAX_INTEGERS => {
                    kept.push(Atom::Field(offset, None))
                }
                Atom::Int(_) if group.len() > MAX_INTEGERS => kept.push(Atom::Unknown),
                Atom::Memory(object, first) if first.is_none() || group.len() > MAX_OFFSETS => {
                    kept.push(Atom::Memory(object, None))
                }
                _ => kept.extend(group),
            }
        }
        self.intern(&kept)
    }

    /// A set that covers all of `sets`.
    pub fn join(&mut self, sets: &[Set]) -> Set {
        let mut filled = sets.iter().copied().filter(|&set| set != Set::EMPTY);
        let first = filled.next().unwrap_or(Set::EMPTY);
        if filled.all(|set| set == first) {
            return first;
        }
        self.of(sets.iter().flat_map(|set| self.list[set.0 as usize].iter().copied()).collect())
    }

    /// A set that covers the image of `set`.
    pub fn map(&mut self, set: Set, image: impl FnMut(Atom) -> Atom) -> Set {
        if set == Set::UNKNOWN { set } else { self.of(self.atoms(set).iter().copied().map(image).collect()) }
    }

    /// The values of the field at `offset` in the aggregates `set`.
    pub fn field(&mut self, set: Set, offset: u64) -> Set {
        let value = |&atom: &Atom| match atom {
            Atom::Field(at, integer) => (at == offset).then(|| integer.map_or(Atom::Unknown, Atom::Int)),
            _ => Some(Atom::Unknown),
        };
        self.of(self.atoms(set).iter().filter_map(value).collect())
    }

    fn intern(&mut self, atoms: &[Atom]) -> Set {
        if let Some(&set) = self.ids.get(atoms) {
            return set;
        }
        let (set, atoms) = (Set(self.list.len() as u32), Rc::<[Atom]>::from(atoms));
        self.list.push(atoms.clone());
        self.ids.insert(atoms, set);
        set
    }
}
