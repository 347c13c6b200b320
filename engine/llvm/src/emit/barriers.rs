//! Named barriers. Once other variables have addresses, the back end silently gives them none.

use super::error::{EmitError, Result};
use crate::raw::Mod;
use crate::read::{ADDRESS, holds_barriers};
use lds_model::types::space;

/// Has LLVM number the barriers, if one that is used has no number.
pub fn number(module: Mod) -> Result {
    let kind = module.context().kind(ADDRESS);
    let variables: Vec<_> =
        module.variables().filter(|variable| variable.ty().space() == space::LDS).collect();
    let mut barriers = variables.iter().filter(|variable| holds_barriers(variable.value_type()));
    if !barriers.any(|barrier| barrier.first_use().is_some() && barrier.attachment(kind).is_none()) {
        return Ok(());
    }
    // The pass does nothing on a placed module and aborts on a mixed one, so it is shown no address.
    let addresses: Vec<_> =
        variables.into_iter().filter_map(|variable| Some((variable, variable.attachment(kind)?))).collect();
    addresses.iter().for_each(|(variable, _)| variable.detach(kind));
    module.run_amdgpu_pass("amdgpu-lower-exec-sync").map_err(EmitError::Unsupported)?;
    for (variable, address) in
        addresses.into_iter().filter(|(variable, _)| variable.attachment(kind).is_none())
    {
        variable.attach(kind, address.as_metadata());
    }
    module.verify().map_err(EmitError::Invalid)
}
