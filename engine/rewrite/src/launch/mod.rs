//! Launch facts: what the host gives a kernel, and the IR does not say.
//!
//! A *hint* steers prices and reports, and the result is right for every launch. A *promise* is a fact that rules
//! may rely on, and the kernel traps on any other launch.

mod expected;
mod given;

pub use expected::{Expected, Source};
pub use given::{Given, RunCounter};
pub use lds_launch::Launches;

use crate::cost::GROUP_SIZE;
use lds_model::InstId;
use lds_model::ir::{Function, Launch, Module};

/// Where the HSA dispatch packet has the bytes of static and dynamic LDS together.
pub(crate) const PACKET_LDS_BYTES: i64 = 28;
/// The attribute that records the launch which a kernel checks on entry.
pub(crate) const PROMISE: &str = "lds-opt-launch";

/// Sets a string attribute in a function's plain data.
pub fn set_attribute(function: &mut Function, name: &str, value: String) {
    let others = function.attributes.iter().filter(|(other, _)| other != name).cloned();
    function.attributes = others.chain([(name.into(), value)]).collect();
}

/// Gives the module that a stage has emitted the launches of the one before. No IR holds them until the last.
/// `kept` says which instruction of `before` each of `after` is.
pub(crate) fn carry_over(before: &Module, after: &mut Module, kept: &[Option<InstId>]) {
    after.launches = before.launches.clone();
    for runs in after.launches.values_mut().filter_map(|launch| launch.runs.as_mut()) {
        let blocks = after
            .insts
            .iter()
            .zip(kept)
            .filter_map(|(new, &old)| Some((new.block, before.insts[old?].block)));
        *runs = blocks.filter_map(|(new, old)| Some((new, *runs.get(&old)?))).collect();
    }
    for (&kernel, launch) in before.launches.iter().filter(|(_, launch)| launch.is_promised) {
        launch.group_shape.into_iter().for_each(|shape| fix_shape(&mut after.functions[kernel], shape));
    }
}

/// Makes a shape the kernel's own, so that every analysis relies on it.
fn fix_shape(kernel: &mut Function, shape: [u32; 3]) {
    kernel.group_shape = Some(shape);
    set_attribute(kernel, GROUP_SIZE, format!("{0},{0}", shape.iter().product::<u32>()));
}

/// The value of [`PROMISE`]: `16,16,1;4096`, with either half left empty if it is not promised.
pub(crate) fn spell_promise(launch: &Launch) -> String {
    let shape = launch.group_shape.map_or(String::new(), |[x, y, z]| format!("{x},{y},{z}"));
    format!("{shape};{}", launch.dynamic_bytes.map_or(String::new(), |bytes| bytes.to_string()))
}
