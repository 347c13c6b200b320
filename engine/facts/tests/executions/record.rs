//! What the interpreter sees one work-group do.

use lds_facts::Object;
use lds_model::ir::Module;
use lds_model::{FunctionId, InstId};
use lds_verify::Program;
use lds_verify::observe::{self, Access, Barrier, Launch, Observer, Site, Space, View};

/// One access of one wave.
pub struct Touch {
    pub inst: InstId,
    pub wave: usize,
    pub writes: bool,
    pub size: u64,
    /// In LDS, the object and its address.
    pub object: Option<(Object, u64)>,
    /// Each lane with its address.
    pub lanes: Vec<(usize, u64)>,
}

pub struct Record<'m> {
    module: &'m Module,
    pub kernel: FunctionId,
    pub waves: usize,
    pub wave_size: usize,
    /// The accesses between each two barriers.
    pub epochs: Vec<Vec<Touch>>,
    pub barriers: Vec<InstId>,
    arrived: Option<InstId>,
}

impl<'m> Record<'m> {
    pub fn new(program: &Program, module: &'m Module, kernel: FunctionId, launch: &Launch) -> Self {
        let epochs = vec![Vec::new()];
        let mut record =
            Self { module, kernel, waves: 0, wave_size: 0, epochs, barriers: Vec::new(), arrived: None };
        let ending = observe::run(program, &module.functions[kernel].name, launch, &mut record).unwrap();
        assert!(ending.stop.is_none(), "{:?}", ending.stop);
        record
    }

    /// The accesses of LDS, each with its object and the object's address.
    pub fn in_lds(&self) -> impl Iterator<Item = (&Touch, Object, u64)> {
        self.epochs
            .iter()
            .flatten()
            .filter_map(|touch| touch.object.map(|(object, start)| (touch, object, start)))
    }

    fn inst(&self, site: Site) -> InstId {
        InstId(self.module.functions[site.function as usize].insts.start + site.instruction)
    }

    fn object(&self, name: &str) -> Object {
        let named = || self.module.global_ids().find(|&id| self.module.globals[id].name == name).expect(name);
        match name.strip_prefix("argument ") {
            Some(index) => Object::Argument(self.kernel, index.parse().unwrap()),
            None => Object::Variable(named()),
        }
    }
}

impl Observer for Record<'_> {
    fn start(&mut self, waves: usize, wave_size: usize) {
        (self.waves, self.wave_size) = (waves, wave_size);
    }

    fn access(&mut self, access: &Access, view: &View) {
        let mut parts: Vec<Touch> = Vec::new();
        for (lane, address) in access.each_lane() {
            let variable = (access.space == Space::Lds).then(|| view.variable(address).unwrap());
            let start = variable.map(|variable| variable.address);
            match parts.iter_mut().find(|part| part.object.map(|object| object.1) == start) {
                Some(part) => part.lanes.push((lane, address)),
                None => parts.push(Touch {
                    inst: self.inst(access.origin.site),
                    wave: access.origin.wave,
                    writes: access.kind.writes(),
                    size: access.size,
                    object: variable.map(|variable| (self.object(&variable.name), variable.address)),
                    lanes: vec![(lane, address)],
                }),
            }
        }
        self.epochs.last_mut().unwrap().extend(parts);
    }

    fn arrive(&mut self, barrier: &Barrier) {
        self.arrived = Some(self.inst(barrier.origin.site));
    }

    fn pass(&mut self) {
        self.barriers.push(self.arrived.unwrap());
        self.epochs.push(Vec::new());
    }
}
