//! Runs single kernels under observers.

use lds_verify::Program;
use lds_verify::observe::{
    Access, Barrier, Cause, Fence, Launch, Observer, Origin, Races, Space, Use, View, Wait, run,
};

use super::{Case, Context};

fn program(text: &str) -> Program {
    Program::from_module(&Case { text: text.into(), context: Context::create() }.module('+'))
}

#[test]
fn races_are_found_whichever_wave_comes_first() {
    let text = include_str!("races.ll");
    let id = "%t = call i32 @llvm.amdgcn.workitem.id.x()";
    let swapped = text.replace(id, "%id = call i32 @llvm.amdgcn.workitem.id.x()\n%t = xor i32 %id, 64");
    for program in [text, &swapped].map(program) {
        for kernel in program.kernel_names() {
            let mut races = Races::new(&[Space::Lds, Space::Global]);
            let ending = run(&program, kernel, &Launch::new([128, 1, 1]), &mut races).unwrap();
            assert!(ending.stop.is_none(), "{kernel}: {ending:?}");
            let races = races.into_races();
            assert_eq!(!races.is_empty(), kernel.starts_with("racy_"), "{kernel}: {races:?}");
            for race in races.iter().filter(|race| race.space == Space::Lds) {
                assert_eq!(race.variable.as_ref().unwrap().name, "a");
            }
        }
    }
}

struct Log<'a> {
    program: &'a Program,
    lines: Vec<String>,
}

impl Observer for Log<'_> {
    fn access(&mut self, access: &Access, view: &View) {
        let Access { space, kind, size, align, ordering, unwritten, .. } = *access;
        let mut line =
            format!("{space:?} {kind:?} of {size}, align {align}, {ordering:?}, unwritten {unwritten}:");
        for (_, address) in access.each_lane().filter(|_| space == Space::Lds) {
            let variable = view.variable(address).unwrap();
            line += &format!(" {}+{}", variable.name, address - variable.address);
        }
        if let Some(source) = &self.program.instruction(access.origin.site).source {
            let byte = view.byte(space, access.addresses[0]);
            line += &format!(" holds {byte:?} at {}:{}:{}", source.file, source.line, source.column);
        }
        self.lines.push(line);
    }

    fn wait(&mut self, wait: &Wait) {
        self.lines.push(format!("wait until {} direct loads are left", wait.direct_loads_left));
    }

    fn fence(&mut self, fence: &Fence) {
        self.lines.push(format!("fence {:?}", fence.ordering));
    }

    fn arrive(&mut self, barrier: &Barrier) {
        self.lines.push(format!("lanes {:#b} arrive", barrier.lanes));
    }

    fn pass(&mut self) {
        self.lines.push("pass".into());
    }

    fn undefined(&mut self, origin: Origin, _: u64, usage: Use) {
        self.lines.push(format!("undefined {usage:?} in `{}`", self.program.instruction(origin.site).text));
    }
}

#[test]
fn an_observer_is_told_each_event() {
    let program = program(include_str!("events.ll"));
    let mut log = Log { program: &program, lines: Vec::new() };
    let mut launch = Launch::new([2, 1, 1]);
    launch.group_index = [0, 9, 0];
    launch.arguments.push("n=1".parse().unwrap());
    assert!(run(&program, "k", &launch, &mut log).unwrap().stop.is_none());
    insta::assert_snapshot!(log.lines.join("\n"));

    launch.arguments.push("n=-2".parse().unwrap());
    let stop = run(&program, "k", &launch, &mut log).unwrap().stop.unwrap();
    assert!(matches!(stop.cause, Cause::OutsideLds { near: Some((name, -8)), .. } if name == "tile"));
    launch.steps = 1;
    assert_eq!(run(&program, "k", &launch, &mut log).unwrap().stop.unwrap().cause, Cause::Steps);
    assert!(run(&program, "j", &launch, &mut log).is_err());
}
