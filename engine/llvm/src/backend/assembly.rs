//! Reads each kernel's figures out of the back end's assembly.

use std::collections::BTreeMap;

/// What the back end made of a kernel. A figure is `None` if the assembly does not give it as a number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compiled {
    /// The kernel's symbol.
    pub name: String,
    /// Vector registers, with those for accumulation.
    pub vgprs: Option<u32>,
    /// Scalar registers.
    pub sgprs: Option<u32>,
    /// Vector registers that are spilled.
    pub vgpr_spills: Option<u32>,
    /// Scalar registers that are spilled.
    pub sgpr_spills: Option<u32>,
    /// The private memory of a work-item.
    pub scratch_bytes: Option<u32>,
    /// The static LDS, with the private arrays that the back end moved there.
    pub lds_bytes: Option<u32>,
    /// Waves per SIMD.
    pub occupancy: Option<u32>,
    /// How often each `ds_*` opcode stands in the kernel's own code.
    pub lds_opcodes: BTreeMap<String, u32>,
}

/// The generation of gfx8, as the back end numbers them. gfx9 has its scalar registers, and later ones have enough.
const GFX8: u32 = 7;

pub(super) fn kernels(assembly: &str) -> Vec<Compiled> {
    let (code, metadata) = assembly.rsplit_once("\namdhsa.kernels:").unwrap_or((assembly, ""));
    // The metadata lists the kernels in the code's order. It has numbers where the comments have formulas.
    let mut records = metadata.split("\n  - ").skip(1);
    let kernel = |function: &str| {
        let (body, comments) = function.split_once("\n; Kernel info:")?;
        let record = records.next().unwrap_or_default();
        let recorded = |key: &str| field(record, &format!("\n    .{key}:"))?.parse().ok();
        let comment = |key: &str| field(comments, &format!("\n; {key}:"));
        let commented = |key: &str| comment(key)?.parse().ok();
        let vgprs = recorded("vgpr_count").or(commented("TotalNumVgprs")).or(commented("NumVgprs"));
        let sgprs = recorded("sgpr_count").or(commented("TotalNumSgprs"));
        Some(Compiled {
            name: body.lines().next()?.into(),
            vgprs,
            sgprs,
            vgpr_spills: recorded("vgpr_spill_count"),
            sgpr_spills: recorded("sgpr_spill_count"),
            scratch_bytes: recorded("private_segment_fixed_size").or(commented("ScratchSize")),
            lds_bytes: comment("LDSByteSize").and_then(|text| text.split(' ').next()?.parse().ok()),
            occupancy: commented("Occupancy").or_else(|| occupancy(comment("Occupancy")?, vgprs?, sgprs?)),
            lds_opcodes: lds_opcodes(body),
        })
    };
    code.split("; -- Begin function ").skip(1).filter_map(kernel).collect()
}

fn field<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    Some(text.split_once(key)?.1.lines().next()?.trim())
}

fn lds_opcodes(body: &str) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    let opcodes = body.lines().filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next());
    opcodes
        .filter(|opcode| opcode.starts_with("ds_"))
        .for_each(|opcode| *counts.entry(opcode.into()).or_default() += 1);
    counts
}

/// Works out the formula that the back end leaves to the assembler if a callee's registers are not yet known.
fn occupancy(formula: &str, vgprs: u32, sgprs: u32) -> Option<u32> {
    let arguments = formula.strip_prefix("occupancy(")?.trim_end_matches(')');
    let mut numbers = arguments.split(", ").map(|number| number.parse::<u32>().ok());
    let mut next = || numbers.next().flatten();
    let (granule, file, generation, bound) = (next().and(next())?, next()?, next()?, next()?);
    // It ends with the vector registers that the kernel claims at least.
    let claimed = numbers.last().flatten().unwrap_or(0).max(vgprs).max(1);
    let by_vgprs = (file / claimed.checked_next_multiple_of(granule)?).max(1);
    let steps: &[u32] = match generation {
        ..GFX8 => &[48, 56, 64, 72, 80],
        _ if generation <= GFX8 + 1 => &[80, 88, 100],
        _ => return Some(bound.min(by_vgprs)),
    };
    Some(bound.min(by_vgprs).min(10 - steps.iter().filter(|&&step| sgprs > step).count() as u32))
}
