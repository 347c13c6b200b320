//! Types. The sizes of aggregates are added up here, as LLVM's wrap.

use super::Reader;
use crate::raw::{Shape, Ty};
use lds_model::TypeId;
use lds_model::types::{Type, TypeKind};

impl Reader {
    pub(super) fn ty(&mut self, root: Ty) -> TypeId {
        if let Some(&id) = self.types.get(&root) {
            return id;
        }
        let mut work = vec![(root, false)];
        while let Some((ty, parts_are_read)) = work.pop() {
            if parts_are_read {
                let id = self.intern(ty);
                self.types.insert(ty, id);
                self.handles.types.resize(self.module.types.count(), ty);
            } else if !self.types.contains_key(&ty) {
                work.push((ty, true));
                work.extend(ty.parts().into_iter().map(|part| (part, false)));
            }
        }
        self.types[&root]
    }

    fn intern(&mut self, ty: Ty) -> TypeId {
        let kind = match ty.shape() {
            Shape::LLVMArrayTypeKind => {
                return self.module.types.array(self.types[&ty.element()], ty.array_length());
            }
            Shape::LLVMStructTypeKind => return self.intern_struct(ty),
            Shape::LLVMVoidTypeKind => TypeKind::Void,
            Shape::LLVMIntegerTypeKind => TypeKind::Int(ty.bits()),
            Shape::LLVMHalfTypeKind => TypeKind::Float(16),
            Shape::LLVMFloatTypeKind => TypeKind::Float(32),
            Shape::LLVMDoubleTypeKind => TypeKind::Float(64),
            Shape::LLVMPointerTypeKind => TypeKind::Pointer(ty.space()),
            Shape::LLVMVectorTypeKind => {
                TypeKind::Vector { element: self.types[&ty.element()], length: ty.vector_length().into() }
            }
            _ => TypeKind::Other(ty.print()),
        };
        let layout = self.source.layout();
        self.module.types.intern(if has_fixed_size(ty) {
            Type {
                kind,
                size: layout.size(ty),
                store_size: layout.store_size(ty),
                align: layout.align(ty).into(),
            }
        } else {
            Type { kind, size: 0, store_size: 0, align: 1 }
        })
    }

    fn intern_struct(&mut self, ty: Ty) -> TypeId {
        let types = &mut self.module.types;
        let round = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let (mut fields, mut end, mut align) = (Vec::new(), 0, 1);
        for field in ty.parts().iter().map(|part| self.types[part]) {
            let field_align = if ty.is_packed() { 1 } else { types[field].align };
            let offset = round(end, field_align);
            fields.push((offset, field));
            end = offset.saturating_add(types[field].size);
            align = align.max(field_align);
        }
        let text = match ty.struct_name() {
            name if name.is_empty() => {
                let list = fields.iter().map(|&(_, field)| types.text(field)).collect::<Vec<_>>().join(", ");
                let braced = if list.is_empty() { "{}".into() } else { format!("{{ {list} }}") };
                if ty.is_packed() { format!("<{braced}>") } else { braced }
            }
            name => format!("%{name}"),
        };
        let size = round(end, align);
        types.intern(Type { kind: TypeKind::Struct { fields, text }, size, store_size: size, align })
    }
}

/// LLVM aborts when asked for the size of a scalable type, which other targets' own types may be.
fn has_fixed_size(ty: Ty) -> bool {
    match ty.shape() {
        Shape::LLVMScalableVectorTypeKind => false,
        Shape::LLVMTargetExtTypeKind => ty.target_name().starts_with("amdgcn.") && ty.is_sized(),
        _ => ty.is_sized(),
    }
}
