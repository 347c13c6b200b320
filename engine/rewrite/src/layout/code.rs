//! The code that sends each access of a subject to `base + map(pointer - base)`.

use crate::graph::{Action, Build, Head, Node, Site, State, bits};
use crate::input::VariableId;
use crate::input::op_name;
use crate::launch::PACKET_LDS_BYTES;
use crate::maps::{Extent, Item, Map, Piece, Proof, Root, Subject};
use egg::Id;
use itertools::Itertools;
use lds_facts::{Known, Object};
use lds_model::intrinsics::DISPATCH_PACKET;
use lds_model::ir::{Detail, Op, Predicate, Value};
use lds_model::plan::{Effect, Point, Step};
use lds_model::types::space;
use lds_model::{InstId, TypeId};
use rustc_hash::FxHashMap;

pub struct Coder<'c, 'a> {
    pub state: &'c mut State<'a>,
    pub subject: &'c Subject,
    /// `None` gives the addresses as they are, to compare with.
    pub map: Option<&'c Map>,
    pub proof: &'c Proof,
    /// What is known of the finished terms in the code.
    pub given: FxHashMap<Id, Known>,
}

impl Coder<'_, '_> {
    pub fn actions(&mut self) -> Vec<Action> {
        let (subject, mut actions) = (self.subject, Vec::new());
        let inst_of = |piece: &Piece| subject.accesses[piece.item].access.inst;
        for pieces in self.proof.pieces.chunk_by(|a, b| inst_of(a) == inst_of(b)) {
            match pieces.iter().any(|piece| piece.at > 0) {
                true => actions.extend(self.split(inst_of(&pieces[0]), pieces)),
                false => pieces.iter().for_each(|piece| actions.extend(self.redirect(piece))),
            }
        }
        actions
    }

    fn redirect(&mut self, piece: &Piece) -> Vec<Action> {
        let (module, access) = (self.state.input.module, &self.subject.accesses[piece.item].access);
        let mut address = self.address(piece);
        let is_intrinsic = op_name(module, access.inst) == "call";
        if is_intrinsic && let Some(ty) = module.type_of(access.pointer(module)) {
            address = self.state.unary(Op::AddrSpaceCast, address, ty);
        }
        let mut actions =
            vec![Action::Replace(self.state.site_id(Site::Operand(access.inst, access.operand)), address)];
        if self.align(piece) < access.align && !is_intrinsic {
            actions.push(Action::Align(
                self.state.site_id(Site::Align(access.inst, access.operand)),
                self.align(piece),
            ));
        }
        actions
    }

    /// Replaces a load, a store, a copy or a fill by one for each piece.
    fn split(&mut self, inst: InstId, pieces: &[Piece]) -> Vec<Action> {
        const PROVEN: &str = "the proof lets only plain bytes be split";
        let module = self.state.input.module;
        let (operands, site) = (&module.insts[inst].operation.operands, self.state.site_id(Site::Inst(inst)));
        let (void, word) = (self.state.types.void(), self.state.types.int(32));
        let mut effects = Vec::new();
        for piece in pieces.iter().unique_by(|piece| piece.at) {
            let (part, length) =
                (self.state.types.int(piece.bytes * 8), self.state.integer(piece.bytes.into(), word));
            let mut side = |operand: u32| self.side(inst, operand, piece.at, pieces);
            effects.push(match op_name(module, inst) {
                "load" => {
                    let ((from, align), part) =
                        (side(0), self.piece_type(module.insts[inst].ty, piece.bytes));
                    self.effect(Effect::Load { align }, part, &[from])
                }
                "store" => {
                    let ((to, align), whole) = (side(1), self.input(operands[0]));
                    let value = self.state.part(whole, piece.at.into(), part).expect(PROVEN);
                    self.effect(Effect::Store { align }, void, &[value, to])
                }
                "memset" => {
                    let ((to, align), byte) = (side(0), self.input(operands[1]));
                    self.effect(Effect::Memset { align }, void, &[to, byte, length])
                }
                _ => {
                    let [to, from] = [side(0), side(1)];
                    self.effect(Effect::Memcpy { aligns: [to.1, from.1] }, void, &[to.0, from.0, length])
                }
            });
        }
        if op_name(module, inst) == "load" {
            let value =
                self.state.joined(&effects).and_then(|all| self.state.part(all, 0, module.insts[inst].ty));
            return vec![Action::Replace(site, value.expect(PROVEN))];
        }
        vec![
            Action::Insert(Point::Before(inst), effects.into_iter().map(Step::Compute).collect()),
            Action::Remove(site),
        ]
    }

    /// The address `at` bytes into what an operand points to, and its alignment.
    fn side(&mut self, inst: InstId, operand: u32, at: u32, pieces: &[Piece]) -> (Id, u64) {
        let is_it =
            |piece: &&Piece| piece.at == at && self.subject.accesses[piece.item].access.operand == operand;
        if let Some(piece) = pieces.iter().find(is_it) {
            return (self.address(piece), self.align(piece));
        }
        let operation = &self.state.input.module.insts[inst].operation;
        let claimed =
            if let Detail::Call { aligns, .. } = operation.detail { aligns[operand as usize] } else { 1 };
        let pointer = self.input(operation.operands[operand as usize]);
        (self.shifted(pointer, at), 1 << (claimed | u64::from(at)).trailing_zeros())
    }

    fn align(&self, piece: &Piece) -> u64 {
        // A launch may switch the map off.
        let unmapped = if self.proof.block.is_some() { piece.at } else { 0 };
        1 << (u64::from(piece.kept_align | unmapped) | self.subject.accesses[piece.item].access.align)
            .trailing_zeros()
    }

    fn address(&mut self, piece: &Piece) -> Id {
        let item = &self.subject.accesses[piece.item];
        let (root, word) = (self.input(item.form.root), self.state.types.int(32));
        let (base, start, distance) = match (item.root, self.map) {
            (Root::At(start), _) => (root, start, None),
            (Root::Somewhere(_), None) => (root, 0, None),
            (Root::Somewhere(known), Some(_)) => {
                let (base, distance) = self.locate(item, root);
                self.given.insert(distance, known);
                (base, 0, Some(distance))
            }
        };
        let state = &*self.state;
        let rank = |&(&(value, _), &factor): &(&(Value, bool), &u32)| {
            (bits::of_value(state, value).1, std::cmp::Reverse(factor))
        };
        let mut terms = Vec::new();
        for (&(value, is_signed), &factor) in item.form.terms.iter().sorted_by_key(rank) {
            let value = self.input(value);
            let value = self.state.resized(value, word, if is_signed { Op::SExt } else { Op::ZExt });
            terms.push(self.state.scaled(value, factor.into(), word));
        }
        terms.extend(distance);
        if piece.anchor != 0 || terms.is_empty() {
            terms.push(self.state.integer(piece.anchor.into(), word));
        }
        let old = terms
            .into_iter()
            .reduce(|sum, term| self.state.binary(Op::Add, sum, term))
            .expect("it has a term");
        let mut new = self.map.map_or(old, |map| map.emit(self.state, old));
        if let Some(block) = self.proof.block.filter(|_| self.map.is_some()) {
            let (moved, mask) = (self.state.binary(Op::Xor, new, old), self.fills_blocks(item, block));
            let kept = self.state.binary(Op::And, moved, mask);
            new = self.state.binary(Op::Xor, old, kept);
        }
        let address = self.state.make(Node::new(Head::Offset, self.state.type_of(base), [base, new]));
        self.shifted(address, piece.shift.wrapping_sub(start))
    }

    /// The start of the variable that a pointer is in, and how far in it is.
    fn locate(&mut self, item: &Item, pointer: Id) -> (Id, Id) {
        let (lds, word, bit) =
            (self.state.types.pointer(space::LDS), self.state.types.int(32), self.state.types.int(1));
        let pointer = self.state.unary(Op::AddrSpaceCast, pointer, lds);
        let distance = |state: &mut State, base: Id| {
            let [to, from] = [pointer, base].map(|it| state.unary(Op::PtrToInt, it, word));
            state.binary(Op::Sub, to, from)
        };
        let home = self.after(item.form.root, item.access.inst);
        let members = item.members.iter().map(|&index| self.subject.variables[index]).collect_vec();
        let mut base = self.input(members[0].object.pointer());
        // All dynamic variables start at one address.
        for other in members[1..]
            .iter()
            .filter_map(|member| member.id)
            .filter(|_| matches!(self.subject.extent, Extent::Static(_)))
        {
            let start = self.variable(other);
            let operands = [
                distance(self.state, start),
                self.state.integer(self.state.variables[other].size as i64, word),
            ];
            let is_inside = self.state.make(Node::new(Head::Compare(Predicate::Ult), bit, operands));
            let either = self.state.make(Node::new(Head::Pure(Op::Select), lds, [is_inside, start, base]));
            base = self.at(home, either);
        }
        let distance = distance(self.state, base);
        (base, self.at(home, distance))
    }

    /// All ones if the launch's dynamic LDS is a multiple of `block`, so that the map stays inside it; else 0.
    fn fills_blocks(&mut self, item: &Item, block: u32) -> Id {
        let (pointer, word, bit) =
            (self.state.types.pointer(space::CONSTANT), self.state.types.int(32), self.state.types.int(1));
        let packet = self.state.make(Node::new(
            Head::Effect(Effect::Intrinsic(DISPATCH_PACKET.into()).into(), 0),
            pointer,
            [],
        ));
        let field = self.shifted(packet, PACKET_LDS_BYTES as u32);
        let end =
            self.state.make(Node::new(Head::Effect(Effect::Load { align: 4 }.into(), 0), word, [field]));
        let object = self.subject.variables[item.members[0]].object;
        let start = self.integer_of(object.pointer());
        let mut bytes = self.state.binary(Op::Sub, end, start);
        // An argument ends where the next one starts. For one below it, the difference wraps, and is large.
        for other in self.other_arguments(object) {
            let other = self.integer_of(other);
            let gap = self.state.binary(Op::Sub, other, start);
            let is_less = self.state.make(Node::new(Head::Compare(Predicate::Ult), bit, [gap, bytes]));
            bytes = self.state.make(Node::new(Head::Pure(Op::Select), word, [is_less, gap, bytes]));
        }
        let operands =
            [self.state.with_constant(Op::And, bytes, i64::from(block) - 1), self.state.integer(0, word)];
        let fills = self.state.make(Node::new(Head::Compare(Predicate::Eq), bit, operands));
        let (mask, entry) =
            (self.state.unary(Op::SExt, fills, word), self.after(Value::Metadata, item.access.inst));
        self.at(entry, mask)
    }

    fn other_arguments(&self, object: Object) -> Vec<Value> {
        let (Object::Argument(kernel, own), module) = (object, self.state.input.module) else {
            return Vec::new();
        };
        let parameters = module.functions[kernel].parameters.iter().zip(0..);
        let others =
            parameters.filter(|&(&ty, index)| index != own && module.types.space(ty) == Some(space::LDS));
        others.map(|(_, index)| Value::Argument(kernel, index)).collect()
    }

    fn integer_of(&mut self, pointer: Value) -> Id {
        let (pointer, word) = (self.input(pointer), self.state.types.int(32));
        self.state.unary(Op::PtrToInt, pointer, word)
    }

    /// The type in which a piece of a value is loaded. One element that is poison must not spoil the others.
    fn piece_type(&mut self, whole: TypeId, bytes: u32) -> TypeId {
        let types = &mut self.state.types;
        match types.elements(whole).map(|(element, _)| types[element].store_size as u32) {
            Some(unit) if bytes > unit || !unit.is_power_of_two() => {
                let unit = if unit.is_power_of_two() { unit } else { 1 };
                let element = types.int(unit * 8);
                types.vector(element, (bytes / unit).into())
            }
            _ => types.int(bytes * 8),
        }
    }

    /// The first place at which code can use a value that `user` depends on.
    fn after(&self, value: Value, user: InstId) -> InstId {
        let module = self.state.input.module;
        let first = if let Value::Inst(inst) = value {
            inst.0 + 1
        } else {
            module.functions[module.function_of(user)].insts.start
        };
        let is_open = |&inst: &InstId| !matches!(module.insts[inst].operation.op, Op::Phi | Op::Alloca);
        (first..).map(InstId).find(is_open).unwrap_or(user)
    }

    fn at(&mut self, home: InstId, term: Id) -> Id {
        self.state.make(Node::new(Head::At(home), self.state.type_of(term), [term]))
    }

    fn shifted(&mut self, pointer: Id, bytes: u32) -> Id {
        let word = self.state.types.int(32);
        let operands = [pointer, self.state.integer(bytes.into(), word)];
        if bytes == 0 {
            pointer
        } else {
            self.state.make(Node::new(Head::Offset, self.state.type_of(pointer), operands))
        }
    }

    fn input(&mut self, value: Value) -> Id {
        let ty = self.state.input.module.type_of(value).expect("an operand has a type");
        match value {
            Value::Global(global) if let Some(&id) = self.state.variable_of.get(&global) => self.variable(id),
            _ => self.state.make(Node::new(Head::Input(value), ty, [])),
        }
    }

    fn variable(&mut self, id: VariableId) -> Id {
        let lds = self.state.types.pointer(space::LDS);
        self.state.make(Node::new(Head::Variable(id), lds, []))
    }

    fn effect(&mut self, effect: Effect, ty: TypeId, operands: &[Id]) -> Id {
        self.state.serial += 1;
        self.state.make(Node::new(
            Head::Effect(effect.into(), self.state.serial),
            ty,
            operands.iter().copied(),
        ))
    }
}
