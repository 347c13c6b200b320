//! Holds proofs and estimates to what the interpreter does.

mod claims;
mod conflicts;
mod generate;
mod record;

use itertools::Itertools;
use lds_facts::{Facts, Likely, Object, Reach, Sharing};
use lds_llvm::Ir;
use lds_model::ir;
use lds_verify::Program;
use lds_verify::observe::{Data, Launch};
use record::Record;
use std::path::PathBuf;

/// `LDS_SEEDS` asks for more.
const SEEDS: u64 = 60;

#[test]
fn random_kernels_do_what_is_proved() {
    let seeds = std::env::var("LDS_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let (mut checked, mut total) = (claims::Checked::new(), (0, 0));
    for seed in 0..seeds {
        let shape = [[128, 1, 1], [16, 8, 1], [32, 1, 1], [24, 3, 1], [96, 1, 1]][seed as usize % 5];
        let reads_indices = seed % 3 == 0;
        let text = generate::kernel(seed, shape, reads_indices);
        let ir = Ir::parse("random.ll", text.as_bytes()).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
        let (program, mut module) = (Program::from_module(ir.module()), ir.read());
        let kernel = module.function_ids().find(|&id| module.functions[id].name == "k").unwrap();
        let launch = module.launches.entry(kernel).or_default();
        (launch.group_shape, launch.is_promised) = (Some(shape), seed % 7 != 0);
        let facts = Facts::new(&module, Reach::Sharp);
        for argument in [0, 5] {
            println!("seed {seed}, argument {argument}");
            let mut launch = Launch::new(shape);
            (launch.arguments, launch.seed) = (vec![format!("0={argument}").parse().unwrap()], seed);
            let record = Record::new(&program, &module, kernel, &launch);
            claims::check(&facts, &record, &generate::counters(&record))
                .into_iter()
                .for_each(|(kind, n)| *checked.entry(kind).or_default() += n);
            // What depends on no memory is estimated exactly, but for the trips that are left out.
            if !reads_indices {
                let likely = Likely::new(shape, record.wave_size as u32, None).with_argument(0, argument);
                let (estimated, counted) =
                    (conflicts::estimated(&facts, &record, &likely).0, conflicts::counted(&record));
                total = (total.0 + estimated.abs_diff(counted), total.1 + counted);
            }
        }
    }
    println!("{checked:#?}; estimates miss {} of {} conflicts", total.0, total.1);
    let kinds = ["offsets", "exact addresses", "touchers", "private objects", "objects of a wave", "hazards"];
    for kind in kinds.into_iter().chain([
        "barriers with no hazard",
        "barriers of a wave",
        "barriers in trips of a wave",
        "barriers of LDS",
    ]) {
        assert!(checked.contains_key(kind), "no {kind} were checked");
    }
    assert!(total.1 > 0 && total.0 <= total.1 / 10);
}

/// Prints a table for the kernels that `MANIFEST.tsv` in the folder `LDS_KERNELS` lists.
#[test]
#[ignore = "needs a folder of kernels"]
fn real_kernels_do_what_is_proved() {
    let folder = PathBuf::from(std::env::var_os("LDS_KERNELS").expect("LDS_KERNELS names a folder"));
    println!("file\ttraced\tconflicts\testimated\tmost samples\tbarriers\tchecked");
    for row in std::fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap().lines().skip(1) {
        let (file, kernel, size, arguments, dynamic, data) = row.split('\t').next_tuple().unwrap();
        let shape = size.split(',').map(|extent| extent.parse().unwrap()).collect_array().unwrap();
        let ir = Ir::parse(file, &std::fs::read(folder.join(file)).unwrap()).unwrap();
        let (program, mut module) = (Program::from_module(ir.module()), ir.read());
        let kernel = module.function_ids().find(|&id| module.functions[id].name == kernel).unwrap();

        let (mut launch, mut promise) = (Launch::new(shape), ir::Launch::default());
        launch.arguments = arguments.split(' ').map(|argument| argument.parse().unwrap()).collect();
        launch.dynamic_lds = dynamic.parse().ok().filter(|&bytes| bytes > 0);
        launch.data = if data == "ints" { Data::Ints } else { Data::Floats };
        let integers = launch.arguments.iter().map(|it| Some((it.parameter.clone(), it.value.parse().ok()?)));
        promise.arguments = integers.flatten().collect();
        (promise.group_shape, promise.is_promised) = (Some(shape), true);
        module.launches.insert(kernel, promise);

        let facts = Facts::new(&module, Reach::Sharp);
        let record = Record::new(&program, &module, kernel, &launch);
        let likely = Likely::new(shape, record.wave_size as u32, launch.dynamic_lds.map(u64::from));
        let (estimated, samples) = conflicts::estimated(&facts, &record, &likely);
        let is_traced = record.in_lds().all(|(_, object, _)| facts.traced(object).escape.is_none());
        let (counted, barriers) = (conflicts::counted(&record), record.barriers.len());
        let checked = claims::check(&facts, &record, &[]);
        println!("{file}\t{is_traced}\t{counted}\t{estimated}\t{samples}\t{barriers}\t{checked:?}");
    }
}

/// Asks everything of each module in the folder `LDS_KERNELS`, which needs no manifest.
#[test]
#[ignore = "needs a folder of kernels"]
fn real_modules_get_consistent_answers() {
    let folder = std::env::var_os("LDS_KERNELS").expect("LDS_KERNELS names a folder");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    let (mut sampled, mut separated) = (0, 0);
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "bc")) {
        let mut module = Ir::parse("module", &std::fs::read(&path).unwrap()).unwrap().read();
        for function in module.function_ids() {
            let launch = module.launches.entry(function).or_default();
            (launch.group_shape, launch.is_promised) = (Some([256, 1, 1]), true);
        }
        let facts = Facts::new(&module, Reach::Sharp);
        for &kernel in facts.kernels() {
            for barrier in facts.barriers(kernel) {
                assert!(!facts.hazards(kernel, barrier.inst).relies_on.contains(&barrier.inst), "{path:?}");
            }
            let reached = facts.uses().iter().filter(|found| found.reachers.contains(&kernel));
            for (a, b) in reached.map(|found| found.variable).dedup().tuple_combinations() {
                let separators = facts.separators(a, b, kernel);
                assert!(separators.iter().all(|&inst| module.function_of(inst) == kernel), "{path:?}");
                assert_eq!(separators, facts.separators(b, a, kernel), "{path:?}");
                separated += usize::from(!separators.is_empty());
            }
        }
        for found in facts.uses() {
            let object = Object::Variable(found.variable);
            assert!(facts.traced(object).escape.is_none() || facts.sharing(object) == Sharing::Group);
            for (&kernel, access) in found.reachers.iter().cartesian_product(&facts.traced(object).list) {
                let estimates = facts.estimates(kernel, &Likely::new([256, 1, 1], 64, None));
                let samples =
                    estimates.samples(access.inst, access.operand).iter().filter(|it| it.object == object);
                let count = samples.fold(0, |sum: u64, sample| sum.saturating_add(sample.count));
                assert!(count <= estimates.runs(access.inst), "{path:?}");
                sampled += usize::from(count > 0);
            }
        }
    }
    println!("{separated} pairs of variables can be separated");
    assert!(sampled > 0);
}
