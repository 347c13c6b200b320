//! Puts stops and differences into words.

use super::pairing::Pairing;
use super::{Pair, Side};
use crate::program::{Class, Site};
use crate::report::{Fault, FaultKind, INPUT_FAULT, Position};
use crate::run::{Launch, Memory, Outcome, Place, Stop};
use crate::scalar::Value;

/// At most this many variables are named as suspects.
const MAX_SUSPECTS: usize = 4;
/// An address this close to a pointer argument is described by its distance from it.
const BUFFER_REACH: u64 = 1 << 39;

impl Side<'_> {
    pub fn position(self, launch: &Launch, place: Place) -> Position {
        let instruction = self.program.instruction(place.site);
        Position {
            work_item: launch.item_id(place.item),
            function: self.program.functions[place.site.function as usize].name.clone(),
            instruction: instruction.text.to_string(),
            source: instruction.source.as_ref().map(|source| format!("{}:{}", source.file, source.line)),
        }
    }

    pub fn describe_site(self, site: Site) -> String {
        let function = &self.program.functions[site.function as usize].name;
        format!("`{}` in @{function}", self.program.instruction(site).text)
    }

    pub fn describe_stop(self, stop: &Stop, memory: &Memory) -> String {
        format!("{} {}", self.name, stop.describe(memory))
    }

    /// Why a run that stopped allows no comparison.
    pub fn excuse(self, outcome: &Outcome) -> Option<String> {
        let (stop, place) = outcome.stop.as_ref()?;
        let blame = if matches!(stop, Stop::OutsideLds { .. }) { INPUT_FAULT } else { "" };
        Some(format!(
            "{blame}{}, at {}",
            self.describe_stop(stop, &outcome.memory),
            self.describe_site(place.site)
        ))
    }
}

/// The fault that a stop of AFTER is, unless it only shows a limit of the interpreter.
pub fn fault_kind(stop: &Stop) -> Option<FaultKind> {
    Some(match stop {
        Stop::OutsideLds { .. } => FaultKind::OutsideFrame,
        Stop::Misaligned { .. } => FaultKind::Misaligned,
        Stop::Denied { .. } => FaultKind::DeniedInput,
        Stop::NoKernelId => FaultKind::NoKernelId,
        Stop::OutsidePrivate | Stop::Trap | Stop::NoFunction | Stop::Deadlock => FaultKind::Crash,
        Stop::Unknown | Stop::NoBody { .. } | Stop::Steps | Stop::Limit(_) => return None,
    })
}

impl Pairing {
    /// The variables most likely to be behind a fault of this kind.
    pub fn suspects(&self, kind: FaultKind) -> Vec<String> {
        let first = match kind {
            FaultKind::DeniedInput | FaultKind::NoKernelId => return Vec::new(),
            FaultKind::OutsideFrame | FaultKind::Misaligned => self.last.as_ref(),
            _ => self.bad_read.as_ref().map(|bad| &bad.variable),
        };
        first
            .map_or_else(|| self.lost.iter().take(MAX_SUSPECTS).cloned().collect(), |name| vec![name.clone()])
    }
}

impl Pair<'_> {
    pub(super) fn describe_overwrite(&self, launch: &Launch, pairing: &Pairing) -> Option<(String, Fault)> {
        let bad = pairing.bad_read.as_ref()?;
        let (write, other) = bad.overwriter.as_ref()?;
        let [x, y, z] = launch.item_id(write.place.item);
        let reason = format!(
            "AFTER reads `{}` at LDS address {}, where work-item {x},{y},{z} wrote `{other}` with {}",
            bad.variable,
            bad.read.address.max(write.address),
            self.after.describe_site(write.place.site)
        );
        let (at, variables) =
            (self.after.position(launch, bad.read.place), vec![bad.variable.clone(), other.clone()]);
        Some((reason, Fault { kind: FaultKind::Overwritten, at: Some(at), variables }))
    }

    pub(super) fn describe_address(&self, launch: &Launch, memory: &Memory, address: u64) -> String {
        if let Some(variable) = memory.variable_at(address) {
            return format!("byte {} of @{}", address as u32, variable.name);
        }
        for (index, (parameter, scalars)) in
            self.before.kernel().parameters.iter().zip(&launch.arguments).enumerate()
        {
            let mut pointers =
                parameter.parts.iter().zip(scalars).filter(|(p, _)| matches!(p.class, Class::Pointer(_)));
            if let Some((_, &start)) = pointers.find(|&(_, &start)| start.abs_diff(address) < BUFFER_REACH) {
                let name = if parameter.name.is_empty() {
                    format!("argument {index}")
                } else {
                    format!("%{}", parameter.name)
                };
                return format!("byte {} of {name}", address.wrapping_sub(start) as i64);
            }
        }
        format!("global address {address:#x}")
    }
}

pub fn describe_byte(byte: Value) -> String {
    if byte.undefined != 0 { "undefined".into() } else { format!("{:#04x}", byte.bits) }
}
