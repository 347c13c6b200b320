//! The layout that compilers give the fields of a struct, and LLVM the variables of a kernel.

use std::cmp::Reverse;

use super::align_up;

/// The address of each field, given as size and alignment, from `start` on. The field that needs the least
/// padding comes next: of several the most aligned, then the largest, then the first.
pub fn record_layout(start: u64, fields: &[(u64, u64)]) -> Vec<u64> {
    let mut order: Vec<usize> = (0..fields.len()).collect();
    order.sort_by_key(|&field| (Reverse(fields[field].1), Reverse(fields[field].0)));
    let mut queues: Vec<_> = order.chunk_by(|&a, &b| fields[a].1 == fields[b].1).collect();
    let (mut addresses, mut top) = (vec![0; fields.len()], start);
    let next = |top, field: usize| align_up(top, fields[field].1);
    while let Some(queue) =
        queues.iter_mut().filter(|queue| !queue.is_empty()).min_by_key(|queue| next(top, queue[0]))
    {
        let field = queue[0];
        addresses[field] = next(top, field);
        top = addresses[field].saturating_add(fields[field].0);
        *queue = &queue[1..];
    }
    addresses
}
