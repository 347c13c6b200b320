//! One entry of a frame.

use schemars::JsonSchema;
use serde::Serialize;

/// A variable in a frame.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Variable {
    /// Its symbol. Where LLVM's lowering lost that, the struct's symbol and the field's number.
    pub name: String,
    /// Its offset in the frame.
    pub address: u64,
    /// Its bytes.
    pub size: u64,
    /// The rules that placed it, or LLVM's strategy.
    pub strategy: String,
    /// The rule that made it, if the input does not have it.
    pub made_by: Option<String>,
    /// The input gives it its address.
    pub placed_earlier: bool,
    /// The functions from the kernel to a use; empty if the kernel reaches none, or that is no longer known.
    /// A path of over 65 has its first and last 32, with `...` between them.
    pub call_path: Vec<String>,
}
