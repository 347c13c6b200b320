//! A kernel trace of `rocprofv3`: a row for each dispatch.

use crate::columns::{Columns, Row, whole};
use crate::launch::{DynamicLds, Fact, GroupSize, Launch, ValueError, lds_bytes};
use crate::names::{Spellings, key, without_descriptor};
use crate::source::{FileError, Origin};
use crate::unmatched::{MAX_FOREIGN, Unmatched};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

pub const KERNEL: &str = "kernel_name";

/// The dispatches of each kernel, by the [`key`] of its name, in the order of the file.
#[derive(Debug)]
pub struct Trace(IndexMap<String, Kernel>);

#[derive(Debug)]
struct Kernel {
    name: String,
    launches: BTreeMap<Shape, Tally>,
}

/// What tells one launch from another.
type Shape = (GroupSize, Option<DynamicLds>);

#[derive(Clone, Debug)]
struct Tally {
    nanoseconds: u128,
    dispatches: u64,
    first: Origin,
}

/// Where the cells of a dispatch are.
struct Layout {
    kind: Option<usize>,
    name: usize,
    extents: [usize; 3],
    /// Only the older header has it. The newer `LDS_Block_Size` leaves out dynamic LDS, so it is of no use.
    total_lds: Option<usize>,
    times: [Option<usize>; 2],
}

impl Layout {
    fn of(columns: &Columns) -> Result<Self, FileError> {
        let help = "a trace is the `*_kernel_trace.csv` of `rocprofv3 --kernel-trace --output-format csv`; \
                    a table names its kernels in a column `kernel`";
        let extent =
            |axis| columns.required(&format!("Workgroup_Size_{axis}")).map_err(|error| error.with_help(help));
        Ok(Self {
            kind: columns.optional("Kind")?,
            name: columns.required(KERNEL)?,
            extents: [extent('X')?, extent('Y')?, extent('Z')?],
            total_lds: columns.optional("Group_Segment_Size")?,
            times: [columns.optional("Start_Timestamp")?, columns.optional("End_Timestamp")?],
        })
    }

    /// The launch of a dispatch, and the nanoseconds that it took.
    fn dispatch(&self, row: &Row) -> Result<(Shape, u64), FileError> {
        let number = |column| row.required(column).map(whole);
        let refuse = |error: ValueError| row.place().error(error);
        let [x, y, z] = self.extents.map(number);
        let size = [x?, y?, z?].join(",").parse().map_err(refuse)?;
        let timestamp = |column| {
            let text = number(column)?;
            text.parse::<u64>()
                .map_err(|_| refuse(ValueError::new(text, "timestamp", "it must be whole nanoseconds")))
        };
        let time = match self.times {
            [Some(start), Some(end)] => {
                timestamp(start).and_then(|start| Ok(timestamp(end)?.saturating_sub(start)))?
            }
            _ => 0,
        };
        let lds = self.total_lds.map(|column| lds_bytes(number(column)?).map_err(refuse)).transpose()?;
        Ok(((size, lds.map(DynamicLds::Total)), time))
    }
}

impl Trace {
    pub fn read(columns: &Columns) -> Result<Self, FileError> {
        let layout = Layout::of(columns)?;
        let mut kernels = IndexMap::<String, Kernel>::new();
        // So that a name is made a key once, and not once for each dispatch.
        let mut indices = HashMap::<String, usize>::new();
        columns.for_each_row(|row| {
            if row.count() < columns.count() {
                let message =
                    format!("this row has {} cells, and the header {}", row.count(), columns.count());
                return Err(row.place().error(message).with_help("was the trace cut off?"));
            } else if row.text(layout.kind).is_some_and(|kind| !kind.eq_ignore_ascii_case("KERNEL_DISPATCH"))
            {
                return Ok(());
            }
            let name = row.required(layout.name)?;
            let index = indices.get(name).copied().unwrap_or_else(|| {
                let entry = kernels.entry(key(name));
                indices.insert(name.into(), entry.index());
                entry.or_insert_with(|| Kernel {
                    name: without_descriptor(name).into(),
                    launches: BTreeMap::new(),
                });
                indices[name]
            });
            let (shape, nanoseconds) = layout.dispatch(&row)?;
            let first = || Tally { nanoseconds: 0, dispatches: 0, first: Origin::File(row.place()) };
            kernels[index].launches.entry(shape).or_insert_with(first).add(nanoseconds.into(), 1);
            Ok(())
        })?;
        if kernels.is_empty() {
            Err(columns.header().error("the trace has no dispatches"))
        } else {
            Ok(Self(kernels))
        }
    }

    /// The dispatches under the kernel's whole names, or failing those under its shortened ones.
    fn dispatches_of(&self, kernel: &Spellings) -> Vec<&Kernel> {
        let found = kernel.keys().into_iter().map(|mut keys| {
            keys.dedup();
            keys.iter().filter_map(|key| self.0.get(key)).collect::<Vec<_>>()
        });
        found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The launch that took the most time. Of equal ones it is the most frequent, and then the largest in x.
    pub fn launch(&self, kernel: &Spellings) -> Launch {
        let mut tallies = BTreeMap::<Shape, Tally>::new();
        for (&shape, tally) in self.dispatches_of(kernel).into_iter().flat_map(|kernel| &kernel.launches) {
            let known = tallies.entry(shape);
            known
                .and_modify(|known| known.add(tally.nanoseconds, tally.dispatches))
                .or_insert_with(|| tally.clone());
        }
        let heaviest =
            tallies.iter().max_by_key(|(shape, tally)| (tally.nanoseconds, tally.dispatches, **shape));
        let Some((&(size, lds), Tally { first, .. })) = heaviest else { return Launch::default() };
        Launch {
            group_size: Some(Fact {
                varies: tallies.keys().any(|other| other.0 != size),
                ..Fact::new(size, first)
            }),
            dynamic_lds: lds.map(|total| Fact {
                varies: tallies.keys().any(|other| other.1 != lds),
                ..Fact::new(total, first)
            }),
            ..Launch::default()
        }
    }

    /// If the trace has none of the kernels, those of its own that took the most time.
    pub fn unmatched(&self, module: &str, kernels: &[Spellings]) -> Vec<Unmatched> {
        if kernels.iter().any(|kernel| !self.dispatches_of(kernel).is_empty()) {
            return Vec::new();
        }
        let mut traced: Vec<_> = self.0.values().collect();
        traced.sort_by_cached_key(|kernel| {
            Reverse(kernel.launches.values().map(|tally| tally.nanoseconds).sum::<u128>())
        });
        let foreign = |kernel: &Kernel| {
            let mut found =
                Unmatched::new(&kernel.name, kernel.launches.values().next()?.first.clone(), module, kernels);
            found.is_foreign = true;
            Some(found)
        };
        traced.into_iter().take(MAX_FOREIGN).filter_map(foreign).collect()
    }
}

impl Tally {
    fn add(&mut self, nanoseconds: u128, dispatches: u64) {
        self.nanoseconds += nanoseconds;
        self.dispatches += dispatches;
    }
}
