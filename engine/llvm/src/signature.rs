//! What LLVM declares an intrinsic as.

use crate::raw::child::in_child;
use crate::raw::{Ty, intrinsic_named, intrinsic_stem, intrinsic_type};
use inkwell::AddressSpace;
use inkwell::context::Context;
use inkwell::types::{AsTypeRef, BasicTypeEnum};
use lds_model::intrinsics::Intrinsic;

/// No intrinsic has more types in its name.
const MOST_SUFFIXES: usize = 8;

/// Why a name is that of no intrinsic.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("`{0}` is not an intrinsic of this LLVM")]
    Unknown(String),
    #[error("`{name}` has the wrong type suffixes for `{stem}`")]
    Suffixes { name: String, stem: String },
}

impl NameError {
    /// The names that an unknown one may be a misspelling of.
    pub fn known_names() -> Vec<String> {
        Intrinsic::all().iter().map(|intrinsic| format!("llvm.{}", intrinsic.name)).collect()
    }
}

/// The types of the intrinsic with this full name as LLVM writes them, the result's first.
pub fn intrinsic_signature(name: &str) -> Result<Vec<String>, NameError> {
    let id =
        Some(intrinsic_named(name)).filter(|&id| id != 0).ok_or_else(|| NameError::Unknown(name.into()))?;
    let stem = intrinsic_stem(id);
    let describe = || {
        let context = Context::create();
        let suffixes = name[stem.len()..].split('.').skip(1).map(|suffix| suffix_type(&context, suffix));
        let types: Vec<_> = suffixes.collect::<Option<_>>()?;
        // Types that the name lacks are filled in, and so show if they matter.
        let declared = |given: &[BasicTypeEnum], filler: BasicTypeEnum| {
            let all = given.iter().copied().chain([filler; MOST_SUFFIXES]).map(|ty| Ty(ty.as_type_ref()));
            intrinsic_type(id, &all.collect::<Vec<_>>())
        };
        // Vectors, as every type that is derived from another can be derived from one.
        let [narrow, wide] = [context.i32_type(), context.i64_type()].map(|ty| ty.vec_type(2).into());
        let is_enough = |given| declared(given, narrow) == declared(given, wide);
        let has_spare = types.split_last().is_some_and(|(_, fewer)| is_enough(fewer));
        let function = declared(&types, narrow);
        let lines = [function.result()].into_iter().chain(function.parameters()).map(Ty::print);
        (is_enough(&types) && !has_spare).then(|| lines.collect::<Vec<_>>().join("\n").into_bytes())
    };
    // LLVM trusts the types to be of the right kinds, and may crash if they are not.
    let text = in_child(|| describe().ok_or_else(String::new));
    let text = text.map_err(|_| NameError::Suffixes { name: name.into(), stem: stem.clone() })?;
    Ok(String::from_utf8_lossy(&text).lines().map(str::to_owned).collect())
}

fn suffix_type<'c>(context: &'c Context, suffix: &str) -> Option<BasicTypeEnum<'c>> {
    let (kind, rest) = suffix.split_at_checked(1)?;
    Some(match (suffix, kind) {
        ("f16", _) => context.f16_type().into(),
        ("bf16", _) => context.bf16_type().into(),
        ("f32", _) => context.f32_type().into(),
        ("f64", _) => context.f64_type().into(),
        (_, "i") => context.custom_width_int_type(rest.parse().ok()?).ok()?.into(),
        (_, "p") => context.ptr_type(AddressSpace::try_from(rest.parse::<u32>().ok()?).ok()?).into(),
        (_, "v") => {
            let (length, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let length = length.parse().ok().filter(|&length| length > 0)?;
            match suffix_type(context, element)? {
                BasicTypeEnum::IntType(element) => element.vec_type(length).into(),
                BasicTypeEnum::FloatType(element) => element.vec_type(length).into(),
                BasicTypeEnum::PointerType(element) => element.vec_type(length).into(),
                _ => return None,
            }
        }
        _ => return None,
    })
}
