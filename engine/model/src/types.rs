//! LLVM types with their sizes under the module's data layout.

use crate::TypeId;
use rustc_hash::FxHashMap;

/// AMDGPU's address spaces.
pub mod space {
    /// Generic pointers, which may point into any of the others.
    pub const FLAT: u32 = 0;
    /// Device memory.
    pub const GLOBAL: u32 = 1;
    /// The work-group's shared memory.
    pub const LDS: u32 = 3;
    /// Device memory that does not change while a kernel runs.
    pub const CONSTANT: u32 = 4;
    /// A work-item's stack.
    pub const PRIVATE: u32 = 5;
}

/// The shape of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    /// An integer of so many bits.
    Int(u32),
    /// `half`, `float`, `double`: so many bits.
    Float(u32),
    /// A pointer into an address space.
    Pointer(u32),
    Array {
        element: TypeId,
        length: u64,
    },
    Vector {
        element: TypeId,
        length: u64,
    },
    /// Fields with their byte offsets. `text` tells apart structs of one shape.
    Struct {
        fields: Vec<(u64, TypeId)>,
        text: String,
    },
    /// Any other type, as LLVM prints it: `bfloat`, `target("amdgcn.named.barrier", 0)`, a function type.
    Other(String),
}

/// A type and its layout. Sizes saturate, and are 0 for types without one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: TypeKind,
    /// The distance between elements of an array of this type.
    pub size: u64,
    /// The bytes that a load or store of this type touches.
    pub store_size: u64,
    pub align: u64,
}

/// Every type once, so that equal ids mean equal types.
#[derive(Clone, Debug, Default)]
pub struct Types {
    list: Vec<Type>,
    ids: FxHashMap<TypeKind, TypeId>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.list[id]
    }
}

impl Types {
    /// The id of `ty`, which is added if its kind is new.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty.kind) {
            return id;
        }
        let id = TypeId::new(self.list.len());
        self.ids.insert(ty.kind.clone(), id);
        self.list.push(ty);
        id
    }

    /// How many there are. Their ids are the numbers below that.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// `void`.
    pub fn void(&mut self) -> TypeId {
        self.intern(Type { kind: TypeKind::Void, size: 0, store_size: 0, align: 1 })
    }

    /// The integer type of `bits` bits.
    pub fn int(&mut self, bits: u32) -> TypeId {
        self.scalar(TypeKind::Int(bits), bits)
    }

    /// The IEEE type of `bits` bits.
    pub fn float(&mut self, bits: u32) -> TypeId {
        self.scalar(TypeKind::Float(bits), bits)
    }

    /// The pointer type of one of the spaces in [`space`].
    pub fn pointer(&mut self, space: u32) -> TypeId {
        let bits = if matches!(space, space::LDS | space::PRIVATE) { 32 } else { 64 };
        self.scalar(TypeKind::Pointer(space), bits)
    }

    /// `[length x element]`.
    pub fn array(&mut self, element: TypeId, length: u64) -> TypeId {
        let (size, align) = (self[element].size.saturating_mul(length), self[element].align);
        self.intern(Type { kind: TypeKind::Array { element, length }, size, store_size: size, align })
    }

    /// `<length x element>`, of an element that fills its bytes.
    pub fn vector(&mut self, element: TypeId, length: u64) -> TypeId {
        let store_size = self[element].store_size.saturating_mul(length);
        let align = store_size.checked_next_power_of_two().unwrap_or(1);
        self.intern(Type { kind: TypeKind::Vector { element, length }, size: align, store_size, align })
    }

    fn scalar(&mut self, kind: TypeKind, bits: u32) -> TypeId {
        let store_size = u64::from(bits.div_ceil(8));
        let align = store_size.next_power_of_two().min(8);
        self.intern(Type { kind, size: store_size.next_multiple_of(align), store_size, align })
    }

    /// The address space, if `id` is a pointer type.
    pub fn space(&self, id: TypeId) -> Option<u32> {
        match self[id].kind {
            TypeKind::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// The width, if `id` is an integer type.
    pub fn bits(&self, id: TypeId) -> Option<u32> {
        match self[id].kind {
            TypeKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The element type and the length, if `id` is an array or a vector.
    pub fn elements(&self, id: TypeId) -> Option<(TypeId, u64)> {
        match self[id].kind {
            TypeKind::Array { element, length } | TypeKind::Vector { element, length } => {
                Some((element, length))
            }
            _ => None,
        }
    }

    /// The type as LLVM prints it.
    pub fn text(&self, mut id: TypeId) -> String {
        let (mut open, mut close) = (String::new(), Vec::new());
        let inner = loop {
            let (brackets, element, length) = match &self[id].kind {
                TypeKind::Array { element, length } => (['[', ']'], element, length),
                TypeKind::Vector { element, length } => (['<', '>'], element, length),
                TypeKind::Void => break "void".into(),
                TypeKind::Int(bits) => break format!("i{bits}"),
                TypeKind::Float(16) => break "half".into(),
                TypeKind::Float(32) => break "float".into(),
                TypeKind::Float(_) => break "double".into(),
                TypeKind::Pointer(space::FLAT) => break "ptr".into(),
                TypeKind::Pointer(space) => break format!("ptr addrspace({space})"),
                TypeKind::Struct { text, .. } | TypeKind::Other(text) => break text.clone(),
            };
            open += &format!("{}{length} x ", brackets[0]);
            close.push(brackets[1]);
            id = *element;
        };
        open + &inner + &close.iter().rev().collect::<String>()
    }
}
