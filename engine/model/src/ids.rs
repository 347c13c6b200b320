//! Dense per-module indices. Their order is the module's, so sorting by them is deterministic.

/// Declares an index type, and lets it index a `Vec` of the given item.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident for $item:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the item at `index`.
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position of the item.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for Vec<$item> {
            type Output = $item;
            fn index(&self, id: $name) -> &$item {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Vec<$item> {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.index()]
            }
        }
    };
}

id!(/** A type. */ TypeId for crate::types::Type);
id!(/** A constant that is not itself a global or a function. */ ConstantId for crate::ir::Constant);
id!(/** A global variable or an alias. */ GlobalId for crate::ir::Global);
id!(/** A function, defined or declared. */ FunctionId for crate::ir::Function);
id!(/** A basic block. */ BlockId for crate::ir::Block);
id!(/** An instruction. */ InstId for crate::ir::Inst);
id!(/** A term of a plan. */ TermId for crate::plan::Term);
id!(/** A constant table of a plan. */ TableId for crate::plan::Table);
