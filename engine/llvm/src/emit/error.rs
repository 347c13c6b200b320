//! Why a plan cannot be carried out.

use crate::raw::Val;

/// A plan that cannot be carried out. The module is then half changed, and must not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EmitError {
    #[error("`{0}` is not an intrinsic of this LLVM")]
    UnknownIntrinsic(String),
    #[error("`{name}` is used as `{wanted}`, but is `{declared}`")]
    Signature { name: String, wanted: String, declared: String },
    #[error("{user} cannot take a pointer into address space {space}")]
    Retype { user: String, space: u32 },
    #[error("{what} is to be removed, but {user} still uses it")]
    StillUsed { what: String, user: String },
    #[error("cannot emit {0}")]
    Unsupported(String),
    #[error("the rewritten module fails LLVM's verifier: {0}")]
    Invalid(String),
}

impl EmitError {
    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::UnknownIntrinsic(_) | Self::Signature { .. } => {
                "give the intrinsic's full name, with its type suffixes, and the operands that LLVM declares for it"
            }
            Self::Retype { .. } => "have the rule match only pointers that do not escape",
            Self::StillUsed { .. } => "have a rule remove or replace that user too",
            Self::Unsupported(_) | Self::Invalid(_) => {
                "check the code that your rules emit; with the shipped rules alone, this is a bug in lds-opt"
            }
        }
    }
}

pub type Result<T = ()> = std::result::Result<T, EmitError>;

pub fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(EmitError::Unsupported(what.into()))
}

/// Names an instruction or a global in a message.
pub fn describe(value: Val) -> String {
    if value.is_instruction() {
        format!("`{}` in `{}`", value.print().trim(), value.function().name())
    } else {
        format!("`{}`", value.name())
    }
}

pub fn still_used<T>(value: Val, user: Val) -> Result<T> {
    Err(EmitError::StillUsed { what: describe(value), user: describe(user) })
}

/// An alignment as the C API takes it.
pub fn alignment(align: u64) -> Result<u32> {
    match u32::try_from(align) {
        Ok(align) if align.is_power_of_two() => Ok(align),
        _ => unsupported(format!("the alignment {align}")),
    }
}
