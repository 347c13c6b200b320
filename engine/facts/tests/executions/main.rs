//! Holds proofs and estimates to what the interpreter does.

mod claims;
mod conflicts;
mod record;

use itertools::Itertools;
use lds_facts::{Facts, Likely, Reach};
use lds_llvm::Ir;
use lds_model::ir;
use lds_verify::Program;
use lds_verify::observe::{Data, Launch};
use record::Record;
use std::path::PathBuf;

/// Prints a table for the kernels that `MANIFEST.tsv` in the folder `LDS_KERNELS` lists.
#[test]
#[ignore = "needs a folder of kernels"]
fn real_kernels_do_what_is_proved() {
    let folder = PathBuf::from(std::env::var_os("LDS_KERNELS").expect("LDS_KERNELS names a folder"));
    println!("file\ttraced\tcounted\testimated\tsamples\toffsets");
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

        let (facts, record) =
            (Facts::new(&module, Reach::Sharp), Record::new(&program, &module, kernel, &launch));
        let likely = Likely::new(shape, record.wave_size as u32, launch.dynamic_lds.map(u64::from));
        let (estimated, samples) = conflicts::estimated(&facts, &record, &likely);
        let is_traced = record.in_lds().all(|(_, object, _)| facts.traced(object).escape.is_none());
        let (counted, offsets) = (conflicts::counted(&record), claims::offsets(&facts, &record));
        println!("{file}\t{is_traced}\t{counted}\t{estimated}\t{samples}\t{offsets}");
    }
}
