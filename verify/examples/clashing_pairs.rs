//! Counts the pairs of instructions with which two waves clash on a byte of LDS between two barriers, the slow and
//! obvious way. It shares only the interpreter with `lds-opt races`, and is the ground truth of `.ci/races.py`.
//!
//! Usage: `clashing_pairs KERNEL X,Y,Z DYNAMIC_LDS floats|ints [INDEX=VALUE...] < MODULE.ll`

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use lds_verify::observe::{Access, Data, Launch, Observer, Origin, Site, Space, View, run};
use lds_verify::{GroupSize, Program};
use rustc_hash::{FxHashMap, FxHashSet};
use std::error::Error;
use std::io::Read;

#[derive(Clone, Copy, PartialEq)]
struct Touch {
    wave: usize,
    site: Site,
    changes: bool,
    is_atomic: bool,
}

#[derive(Default)]
struct Clashes {
    values: FxHashMap<u64, Option<u8>>,
    since_barrier: FxHashMap<u64, Vec<Touch>>,
    pairs: FxHashSet<(Site, Site)>,
}

impl Observer for Clashes {
    fn access(&mut self, access: &Access, view: &View) {
        if access.space != Space::Lds {
            return;
        }
        let Origin { wave, site, .. } = access.origin;
        for address in access.each_lane().flat_map(|(_, start)| start..start + access.size) {
            let writes = access.kind.writes();
            let changes = writes && {
                let value = view.byte(Space::Lds, address);
                self.values.insert(address, value) != Some(value) || value.is_none()
            };
            let new = Touch { wave, site, changes, is_atomic: access.ordering.is_some() };
            let clashes = |old: &&Touch| {
                let matters = new.changes || old.changes && !writes;
                old.wave != new.wave && matters && !(old.is_atomic && new.is_atomic)
            };
            let touches = self.since_barrier.entry(address).or_default();
            self.pairs
                .extend(touches.iter().filter(clashes).map(|old| (old.site.min(site), old.site.max(site))));
            if !touches.contains(&new) {
                touches.push(new);
            }
        }
    }

    fn pass(&mut self) {
        self.since_barrier.clear();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let [kernel, group_size, dynamic_lds, data, arguments @ ..] = &words[..] else {
        return Err("too few arguments".into());
    };
    let mut launch = Launch::new(group_size.parse::<GroupSize>()?.0);
    launch.dynamic_lds = Some(dynamic_lds.parse()?);
    launch.data = if data == "ints" { Data::Ints } else { Data::Floats };
    launch.arguments = arguments.iter().map(|argument| argument.parse()).collect::<Result<_, _>>()?;
    launch.survives_strays = true;

    let (context, mut text) = (Context::create(), Vec::new());
    std::io::stdin().read_to_end(&mut text)?;
    text.push(0);
    let module =
        context.create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(&text, "stdin"))?;
    let mut clashes = Clashes::default();
    run(&Program::from_module(&module), kernel, &launch, &mut clashes)?;
    println!("{}", clashes.pairs.len());
    Ok(())
}
