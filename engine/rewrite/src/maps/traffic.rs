//! Estimates the LDS cycles of a subject's accesses, at the widths that the back end will issue.

use super::figures::{Estimate, Traffic};
use super::map::Map;
use super::proof::{self, Piece, Proof};
use super::subject::Subject;
use crate::input::{Input, Kernel, WIDEST_ACCESS};
use itertools::Itertools;
use lds_facts::{Access, Sample};
use lds_model::InstId;
use lds_model::banks::{Family, Request};
use lds_model::ir::{Detail, Op};

/// About so many samples are counted for one estimate. Each then stands for its neighbours too.
const MAX_SAMPLES: usize = 3000;

/// One width that the hardware serves, starting `at` bytes into a piece.
struct Issue<'p> {
    piece: &'p Piece,
    at: u32,
    bytes: u32,
}

pub fn estimate(input: &Input, subject: &Subject, proof: &Proof) -> Estimate {
    let mut estimate =
        Estimate { traffic: vec![Traffic::default(); subject.accesses.len()], instructions: 0 };
    let share = (MAX_SAMPLES / subject.accesses.len().max(1)).max(4);
    let bundle = |piece: &&Piece| {
        (subject.accesses[piece.item].batch, subject.accesses[piece.item].family, piece.anchor)
    };
    let sorted = proof.pieces.iter().sorted_by_key(|piece| (bundle(piece), piece.shift)).collect_vec();
    for pieces in sorted.chunk_by(|a, b| bundle(a) == bundle(b)) {
        let adjacent = pieces.chunk_by(|a, b| a.shift + a.bytes == b.shift);
        let issues = adjacent.flat_map(|chain| issues(subject, chain)).collect_vec();
        // Two of 4 or of 8 bytes make one instruction.
        let pairs: usize =
            [4, 8].map(|bytes| issues.iter().filter(|it| it.bytes == bytes).count() / 2).iter().sum();
        let runs = input.runs(subject.accesses[pieces[0].item].access.inst);
        estimate.instructions =
            estimate.instructions.saturating_add(runs.saturating_mul((issues.len() - pairs) as u64));
        for Issue { piece, at, bytes } in issues {
            let place = |offset: u32| {
                let offset = offset.wrapping_add(piece.at);
                proof.table.get(offset as usize).unwrap_or(&offset).wrapping_add(at)
            };
            let traffic = count(input, &subject.accesses[piece.item].access, bytes, share, &place);
            estimate.traffic[piece.item] = [estimate.traffic[piece.item], traffic].into_iter().sum();
        }
    }
    estimate
}

/// Cuts adjacent pieces into the widest accesses that their alignment allows.
fn issues<'p>(subject: &Subject, chain: &[&'p Piece]) -> Vec<Issue<'p>> {
    let (mut issues, mut left, mut at) = (Vec::new(), chain.iter().map(|piece| piece.bytes).sum::<u32>(), 0);
    for &piece in chain {
        while at < piece.bytes {
            let align = piece.align.min(subject.base_align);
            let align = 1 << (align | at | WIDEST_ACCESS as u32).trailing_zeros();
            let widest =
                if align < 4 { (piece.bytes - at).min(WIDEST_ACCESS as u32) } else { left.min(align) };
            let bytes = 1 << widest.ilog2();
            issues.push(Issue { piece, at, bytes });
            (at, left) = (at + bytes, left - bytes);
        }
        at -= piece.bytes;
    }
    issues
}

/// The traffic of one width at the offsets of an access, as `place` moves them.
fn count(input: &Input, access: &Access, bytes: u32, most: usize, place: &dyn Fn(u32) -> u32) -> Traffic {
    let is_atomic = matches!(input.module.insts[access.inst].operation.op, Op::AtomicRmw | Op::CmpXchg);
    let mut scratch = Vec::new();
    let mut of_kernel = |kernel: &Kernel| {
        let (service, estimates) =
            (Family::of(&kernel.cpu).service(bytes.into(), access.writes), input.estimates(kernel));
        let (samples, runs) =
            (estimates.samples(access.inst, access.operand), input.runs_in(kernel, access.inst));
        let of_sample = |(index, alike): (usize, &[Sample])| {
            // Not always the first, which would often be the same wave.
            let lanes = alike[index % alike.len()]
                .lanes
                .iter()
                .map(|&(lane, offset)| (lane.into(), place(offset).into()));
            let wave_size = kernel.launch.wave_size as usize;
            let cost = Request { service, wave_size, lanes: lanes.collect(), bytes: bytes.into(), is_atomic }
                .cost(&mut scratch);
            let count = alike.iter().map(|sample| u128::from(sample.count)).sum::<u128>();
            let count = (count * u128::from(runs) / u128::from(estimates.runs(access.inst).max(1)))
                .min(u64::MAX.into()) as u64;
            Traffic {
                cycles: count.saturating_mul(cost.cycles.iter().sum()),
                conflicts: count.saturating_mul(cost.conflicts),
            }
        };
        samples.chunks(samples.len().div_ceil(most).max(1)).enumerate().map(of_sample).sum::<Traffic>()
    };
    input.runners(input.module.function_of(access.inst)).map(&mut of_kernel).sum()
}

/// The traffic of one access by itself, whatever LDS it goes to.
pub fn traffic_of_access(input: &Input, access: &Access) -> Traffic {
    let size = access.size.unwrap_or(0).min(4096) as u32;
    let step = if access.align < 4 { WIDEST_ACCESS } else { access.align.min(WIDEST_ACCESS) } as u32;
    let of_part =
        |at: u32| count(input, access, step.min(size - at), MAX_SAMPLES, &|offset| offset.wrapping_add(at));
    (0..size).step_by(step as usize).map(of_part).sum()
}

/// The cycles of a load, a store or an atomic; 0 for anything else.
pub fn cycles_of_inst(input: &Input, inst: InstId) -> u64 {
    let operation = &input.module.insts[inst].operation;
    let Detail::Memory { ty, align, .. } = operation.detail else { return 0 };
    let is_store = operation.op == Op::Store;
    let access = Access {
        inst,
        operand: is_store.into(),
        size: Some(input.module.types[ty].store_size),
        align,
        reads: !is_store,
        writes: operation.op != Op::Load,
        dma: false,
        exclusive: false,
        offset_align: 1,
        address: None,
    };
    traffic_of_access(input, &access).cycles
}

/// The traffic of a subject as it is.
pub fn unchanged<'s>(input: &Input, subject: &'s Subject) -> &'s Estimate {
    subject.traffic.get_or_init(|| match proof::prove(input.module, subject, &Map::identity(), true) {
        Ok(proof) => estimate(input, subject, &proof),
        Err(_) => Estimate {
            traffic: subject.accesses.iter().map(|it| traffic_of_access(input, &it.access)).collect(),
            instructions: 0,
        },
    })
}

/// By access. A map that cannot be applied changes nothing.
pub fn traffic_under(input: &Input, subject: &Subject, map: Option<&Map>) -> Vec<Traffic> {
    match map.and_then(|map| proof::prove(input.module, subject, map, true).ok()) {
        Some(proof) => estimate(input, subject, &proof).traffic,
        None => unchanged(input, subject).traffic.clone(),
    }
}
