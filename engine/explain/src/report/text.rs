//! A report for the terminal.

use super::{Group, Kernel, Report, Variable};
use crate::words::{counted, display, printable, some_of};
use itertools::Itertools;
use lds_rewrite::launch::Source;
use std::fmt::{self, Display};

/// How many functions at each end of a long call path are named.
const PATH_ENDS: usize = 4;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for kernel in &self.kernels {
            figures(f, kernel, &self.groups[kernel.group])?;
            table(f, kernel)?;
            for array in &kernel.private_arrays {
                let (name, size, bytes) = (printable(&array.name), array.size, array.bytes);
                writeln!(
                    f,
                    "  llc may add {bytes} bytes: private array {name}, of {size} bytes a work-item"
                )?;
            }
            writeln!(f)?;
        }
        if !self.skipped.is_empty() {
            let names = some_of(self.skipped.iter().map(|name| display(name)), self.skipped.len());
            writeln!(f, "Left out, for an unknown processor or for AddressSanitizer: {names}.")?;
        }
        if self.kernels.is_empty() {
            return writeln!(f, "There is no kernel to report on.");
        }
        if self.kernels.iter().flat_map(|kernel| &kernel.variables).any(|variable| !variable.placed_earlier) {
            search(f, &self.groups)?;
        }
        writeln!(f, "Occupancy is the bound that LDS sets, in waves per SIMD; registers may lower it.")?;
        match self.refusal.as_ref().and_then(|refusal| refusal.lines().next()) {
            Some(refusal) => writeln!(f, "`rewrite` refuses this module: {}", printable(refusal)),
            None => Ok(()),
        }
    }
}

fn figures(f: &mut fmt::Formatter, kernel: &Kernel, group: &Group) -> fmt::Result {
    let Kernel { bytes, limit, allocated, padding, floor, occupancy, .. } = *kernel;
    writeln!(f, "kernel {} ({}, {})", display(&kernel.name), printable(&kernel.cpu), work_items(kernel))?;
    let dynamic = kernel.launch.dynamic_bytes;
    let extras = [
        (kernel.reserved > 0).then(|| format!(", {} reserved", kernel.reserved)),
        match dynamic {
            Some(bytes) => (bytes > 0).then(|| format!(", plus {bytes} dynamic")),
            None => kernel.dynamic.then(|| ", plus dynamic LDS".to_owned()),
        },
        (kernel.held() > limit).then(|| format!(": OVER THE LIMIT by {}", kernel.held() - limit)),
    ];
    writeln!(f, "  bytes      {bytes} of {limit}{}", extras.into_iter().flatten().join(""))?;
    let proof = match group.proven {
        _ if is_lowered(kernel) => "lowered earlier".into(),
        true => format!("floor {floor}, proven best"),
        false => format!("floor {floor}, not proven best"),
    };
    writeln!(f, "  layout     {padding} padding, {allocated} allocated, {proof}")?;

    write!(f, "  occupancy  {occupancy}")?;
    if kernel.llc_occupancy != occupancy {
        let knows_launch =
            dynamic.unwrap_or(0) == 0 && matches!(kernel.launch.source, Source::Bounds | Source::Promised);
        let ignored =
            if knows_launch { "the allocation granule" } else { "the launch and the allocation granule" };
        write!(f, " (llc prints {}, as it ignores {ignored})", kernel.llc_occupancy)?;
    }
    if let Some(up) = kernel.tier_up {
        write!(f, "; free {} to reach {}", counted(up.bytes, "byte"), up.occupancy)?;
    }
    match kernel.tier_down.map(|down| (counted(down.bytes, "byte"), down.occupancy)) {
        Some((room, 0)) => writeln!(f, "; {room} left before the hardware's limit"),
        Some((room, lower)) => writeln!(f, "; {room} left before it falls to {lower}"),
        None => writeln!(f),
    }
}

fn work_items(kernel: &Kernel) -> String {
    let Some(shape) = kernel.launch.group_shape else {
        return format!("up to {} work-items", kernel.group_size.1);
    };
    let how = match kernel.launch.source {
        Source::Promised => "as promised",
        Source::Given => "as given",
        Source::Guessed => "guessed from its indices",
        _ => "as it requires",
    };
    let axes = shape.iter().rposition(|&extent| extent > 1).unwrap_or(0);
    format!("{} work-items, {how}", shape[..=axes].iter().join("x"))
}

/// Whether the search had no say in a frame.
fn is_lowered(kernel: &Kernel) -> bool {
    kernel.bytes > 0 && kernel.variables.iter().all(|variable| variable.placed_earlier)
}

fn table(f: &mut fmt::Formatter, kernel: &Kernel) -> fmt::Result {
    if kernel.variables.is_empty() {
        return Ok(());
    }
    let row = |variable: &Variable| {
        let size = if variable.size == 0 { "dynamic".into() } else { variable.size.to_string() };
        [
            variable.address.to_string(),
            size,
            printable(&variable.strategy),
            display(&variable.name),
            way_in(variable),
        ]
    };
    let header = ["address", "size", "strategy", "variable", "brought in by"].map(String::from);
    let rows = std::iter::once(header).chain(kernel.variables.iter().map(row)).collect_vec();
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|[address, size, strategy, name, way]| {
        writeln!(f, "  {address:>a$}  {size:>b$}  {strategy:c$}  {name:d$}  {way}")
    })
}

fn way_in(variable: &Variable) -> String {
    match (&variable.call_path[..], &variable.made_by) {
        (_, Some(rule)) => format!("rule {rule}"),
        ([], _) if variable.placed_earlier => "an earlier lowering".into(),
        ([], _) => "its strategy; the kernel never reaches it".into(),
        ([_], _) => "the kernel".into(),
        ([_, calls @ ..], _) => {
            let is_shown = |index: usize| index < PATH_ENDS || index + PATH_ENDS >= calls.len();
            let names = calls.iter().enumerate().filter(|&(index, _)| is_shown(index) || index == PATH_ENDS);
            let name =
                |(index, call): (usize, &String)| if is_shown(index) { display(call) } else { "...".into() };
            names.map(name).join(" -> ")
        }
    }
}

/// Whether the result is proven best, and if not, how far the first open level is from its bound.
fn search(f: &mut fmt::Formatter, groups: &[Group]) -> fmt::Result {
    let open = groups.iter().filter(|group| !group.proven).collect_vec();
    if open.is_empty() {
        return writeln!(f, "The result is proven best for these rules and this cost model.");
    }
    let gap = |group: &&Group| {
        let level = group.costs.iter().find(|level| level.cost != level.bound);
        let gap = level.map(|level| {
            let terms =
                level.terms.iter().filter_map(|term| Some(serde_json::json!(term).as_str()?.to_owned()));
            format!(
                ", `{}` is {} against a lower bound of {}",
                { terms }.join(" + "),
                level.cost,
                level.bound
            )
        });
        format!("for a group of {}{}", counted(group.kernels, "kernel"), gap.unwrap_or_default())
    };
    writeln!(
        f,
        "The result is not proven best: {}. `--effort` searches longer.",
        some_of(open.iter().map(gap), open.len())
    )
}
