//! Launch facts: what the host gives a kernel, and the IR does not say.
//!
//! A *hint* steers prices and reports, and the result is right for every launch. A *promise* is a fact that rules
//! may rely on, and the kernel traps on any other launch.

mod expected;
mod given;

pub(crate) use expected::Expected;
pub use expected::Source;
pub use given::Given;
pub use lds_launch::Launches;

use lds_model::ir::{Function, Launch};

/// The attribute that bounds the work-items of a group.
pub(crate) const GROUP_SIZE: &str = "amdgpu-flat-work-group-size";
/// The attribute that records the launch which a kernel checks on entry.
pub(crate) const PROMISE: &str = "lds-opt-launch";

/// Sets a string attribute in a function's plain data.
pub(crate) fn set_attribute(function: &mut Function, name: &str, value: String) {
    let others = function.attributes.iter().filter(|(other, _)| other != name).cloned();
    function.attributes = others.chain([(name.into(), value)]).collect();
}

/// The value of [`PROMISE`]: `16,16,1;4096`, with either half left empty if it is not promised.
pub(crate) fn spell_promise(launch: &Launch) -> String {
    let shape = launch.group_shape.map_or(String::new(), |[x, y, z]| format!("{x},{y},{z}"));
    format!("{shape};{}", launch.dynamic_bytes.map_or(String::new(), |bytes| bytes.to_string()))
}
