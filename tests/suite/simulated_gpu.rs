//! Runs what the transformations make for a GPU on the interpreter, so that they are tested on any
//! machine. Each dispatch becomes a launch again, with a group for each team and an item for each
//! thread. A missing barrier then shows as a race, and memory without a fill holds junk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use indexmap::IndexMap;
use kcc::ir::*;
use kcc::runner::report;
use kcc::target::{BackendOptions, Target};
use kcc::{interpret, transform};
use libtest_mimic::Trial;

use crate::support::*;

const JUNK: u64 = 0xA5A5_A5A5_A5A5_A5A5;
const WIDEST_ACCESS: u64 = 16;

/// Which variant of each dispatch runs, whatever the size of the launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launches {
    Small,
    Large,
}

pub fn trials() -> Vec<Trial> {
    let files = ["tests/run", "std", "std/internal", "examples"].into_iter().flat_map(kernel_files);
    let trial = |path: PathBuf| {
        let name = format!("simulated_gpu::{}::{}", stem(path.parent().unwrap()), stem(&path));
        trial(name, move |_| on_large_stack(|| tests_end_as_on_the_interpreter(&path)))
    };
    files.map(trial).collect()
}

fn tests_end_as_on_the_interpreter(path: &Path) {
    let unit = checked(path).unwrap_or_else(|errors| panic!("{errors}"));
    let source = fs::read_to_string(path).unwrap();
    let prepared = prepared(&unit.program, true);
    for launches in [Launches::Small, Launches::Large] {
        let program = in_item_form(&prepared, launches, 0);
        for test in &program.tests {
            let options = interpret::Options { fuel: u64::MAX, find_races: true };
            let outcome = interpret::call(&program, test, &mut [], options, &mut io::sink());
            let stop = outcome.err().map(|stop| report::line(&stop, &unit.sources));
            let fails = source.contains(&format!("//~ FAILS {} ", test.name));
            assert_eq!(stop.is_some(), fails, "{}, for {launches:?} launches: {stop:?}", test.name);
        }
    }
}

/// `program`, transformed for a GPU.
pub fn prepared(program: &Program, optimize: bool) -> Program {
    let target = Target::Cuda { sm: 90 };
    let options = BackendOptions { target, optimize, fuse: optimize, ..default_settings().backend };
    let mut program = program.clone();
    transform::prepare(&mut program, &options);
    program
}

/// A prepared program in item form. Its array parameters start `skew` elements after an address
/// that suits the widest access.
pub fn in_item_form(prepared: &Program, launches: Launches, skew: u64) -> Program {
    let mut program = prepared.clone();
    for function in &mut program.functions {
        let mut body = std::mem::take(&mut function.body);
        Translator { function, launches, skew, made: IndexMap::new(), team: None }.block(&mut body);
        function.body = body;
    }
    program
}

struct Translator<'a> {
    function: &'a mut Function,
    launches: Launches,
    skew: u64,
    /// What the values in scope have become. As in lowering, each is computed at its first use.
    made: IndexMap<Value, Value>,
    team: Option<Team>,
}

struct Team {
    lanes: u32,
    teams_per_block: u32,
    memory: Buffer,
    offsets: Vec<(Buffer, u64)>,
    common: Vec<Buffer>,
}

impl Translator<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut out = Vec::new();
        for stmt in std::mem::take(&mut block.stmts) {
            self.stmt(stmt, &mut out);
        }
        block.yields.iter_mut().for_each(|value| *value = self.value(*value, &mut out));
        block.stmts = out;
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        self.function.site = stmt.site;
        if let Op::Dispatch(dispatch) = stmt.op {
            return self.launch(dispatch, out);
        }
        for operand in stmt.op.operands_mut() {
            *operand = self.value(*operand, out);
        }
        let (scope, shares_scope) = (self.made.len(), matches!(stmt.op, Op::While(_)));
        for block in stmt.op.blocks_mut() {
            self.block(block);
            if !shares_scope {
                self.made.truncate(scope);
            }
        }
        self.made.truncate(scope);
        if let Some(access) = stmt.op.access_mut() {
            self.place(access);
        }
        match stmt.op {
            Op::Declare { buffer, fill: None } => out.push(self.junk(buffer)),
            Op::LoadRun(access) => self.load_run(access, &stmt.results, out),
            Op::StoreRun(access, values) => {
                for (cell, value) in self.run(access, values.len(), out).into_iter().zip(values) {
                    out.push(self.function.stmt(Op::Store(cell, value), &[]));
                }
            }
            _ => out.push(stmt),
        }
    }

    fn launch(&mut self, mut dispatch: Dispatch, out: &mut Vec<Stmt>) {
        let last = dispatch.variants.len() - 1;
        let Variant { machine, tasks, lanes, offsets, team_bytes, body } =
            dispatch.variants.swap_remove(if self.launches == Launches::Small { 0 } else { last });
        let Machine::Gpu { teams, common, .. } = machine else { unreachable!("it is for a GPU") };
        let tasks = self.value(tasks, out);
        let threads = self.function.binary_int(BinaryOp::Mul, tasks, (teams * lanes).into());

        // What a block's teams share is a temporary with a row for each block, and a barrier
        // between teams ends a launch.
        let common: Vec<_> = common.into_iter().map(|(buffer, _)| buffer).collect();
        for &buffer in &common {
            self.function[buffer].space = Space::Temporary;
            self.function[buffer].shape.insert(0, tasks);
            out.push(self.junk(buffer));
        }
        let memory = self.function.add_array("shared", Space::Local, Type::U8, team_bytes as u32);
        let host_values = std::mem::take(&mut self.made);
        self.team = Some(Team { lanes, teams_per_block: teams, memory, offsets, common });
        for part in body.stmts.split(|stmt| teams > 1 && stmt.op == Op::Barrier(Level::Group)) {
            let mut body = Block::of(part.to_vec());
            let mut arrays = Vec::from_iter(body.captures(self.function).buffers);
            arrays.retain(|&array| self.function[array].space == Space::Private);
            self.made.clear();
            self.block(&mut body);
            body.stmts.splice(0..0, arrays.into_iter().chain([memory]).map(|it| self.junk(it)));
            let (name, range, group) = (dispatch.name.clone(), vec![threads], Some(vec![lanes]));
            let launch = Launch { name, range, group, whole_groups: true, body };
            out.push(self.function.stmt(Op::Launch(launch), &[]));
        }
        (self.made, self.team) = (host_values, None);
    }

    fn junk(&mut self, buffer: Buffer) -> Stmt {
        let ty = self.function.cell_type(buffer);
        let fill = self.function.constant(Const::from_bits(ty, JUNK >> (64 - ty.bits())));
        self.function.stmt(Op::Declare { buffer, fill: Some(fill) }, &[])
    }

    /// Moves a local array to its bytes of the team's memory.
    fn place(&mut self, access: &mut Access) {
        access.index = self.function.convert(access.index, Type::I64);
        let Some(team) = &self.team else { return };
        if team.common.contains(&access.buffer) {
            let (block, shape) =
                (team.block(self.function), self.function[access.buffer].shape.clone());
            access.index = self.function.row_major(&[block, access.index], &shape);
        } else if let Some((_, offset)) = team.offsets.iter().find(|of| of.0 == access.buffer) {
            let first = (offset / access.ty.bytes()) as i64;
            access.index = self.function.binary_int(BinaryOp::Add, access.index, first);
            access.buffer = team.memory;
        }
    }

    fn misalignment(&self, buffer: Buffer) -> i64 {
        let data = &self.function[buffer];
        let skew = if matches!(data.space, Space::Param { .. }) { self.skew } else { 0 };
        (skew * data.element.bytes() % WIDEST_ACCESS) as i64
    }

    /// Each result is a cell, or a word that holds several.
    fn load_run(&mut self, access: Access, results: &[Value], out: &mut Vec<Stmt>) {
        let word = self.function.ty(results[0]);
        let per_word = (word.bytes() / access.ty.bytes()) as usize;
        let cells = self.run(access, results.len() * per_word, out);
        let function = &mut *self.function;
        let [narrow, wide] =
            [access.ty, word].map(|ty| Type::integer(ty.bits(), false).expect("it is a width"));
        for (&result, cells) in results.iter().zip(cells.chunks(per_word)) {
            let bits = cells.iter().rev().fold(function.zero(wide), |later, &cell| {
                let loaded = function.emit(out, Op::Load(cell), cell.ty);
                let bits = function.intern(Node::Bitcast(loaded), narrow);
                let bits = function.convert(bits, wide);
                let shifted = function.binary_int(BinaryOp::Shl, later, narrow.bits().into());
                function.or(shifted, bits)
            });
            self.made.insert(result, function.intern(Node::Bitcast(bits), word));
        }
    }

    /// The cells of a wide access, after a check that it is aligned.
    fn run(&mut self, access: Access, cells: usize, out: &mut Vec<Stmt>) -> Vec<Access> {
        let (bytes, start) = (access.ty.bytes() as i64, self.misalignment(access.buffer));
        let function = &mut *self.function;
        let offset = function.binary_int(BinaryOp::Mul, access.index, bytes);
        let address = function.binary_int(BinaryOp::Add, offset, start);
        let excess = function.binary_int(BinaryOp::And, address, bytes * cells as i64 - 1);
        let zero = function.int(0);
        let ok = function.compare(CompareOp::Eq, excess, zero);
        let message = vec![Part::Text("a wide access is misaligned".to_owned())];
        let failure = Failure { status: Status::Device, message };
        out.push(function.stmt(Op::Check { ok, mask: access.mask, failure }, &[]));
        (0..cells as i64)
            .map(|at| Access {
                index: function.binary_int(BinaryOp::Add, access.index, at),
                ..access
            })
            .collect()
    }

    fn value(&mut self, value: Value, out: &mut Vec<Stmt>) -> Value {
        if let Some(&made) = self.made.get(&value) {
            return made;
        }
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        let node = node.map(|operand| self.value(operand, out));
        let made = match (node, &self.team) {
            (Node::Bound, _) => value,
            (Node::Leaf(Leaf::Misalignment(buffer)), _) => {
                self.function.int(self.misalignment(buffer))
            }
            (_, Some(team)) => team.node(self.function, node, ty, out),
            _ => self.function.intern(node, ty),
        };
        self.made.insert(value, made);
        made
    }
}

impl Team {
    fn block(&self, function: &mut Function) -> Value {
        let team = function.leaf(Leaf::GroupIndex(0));
        function.binary_int(BinaryOp::Div, team, self.teams_per_block.into())
    }

    fn node(&self, function: &mut Function, node: Node, ty: Type, out: &mut Vec<Stmt>) -> Value {
        let [own_lane, team] =
            [Leaf::LocalIndex(0), Leaf::GroupIndex(0)].map(|leaf| function.leaf(leaf));
        let teams = self.teams_per_block.into();
        match node {
            Node::Leaf(Leaf::Lane) => own_lane,
            Node::Leaf(Leaf::Team) => function.binary_int(BinaryOp::Rem, team, teams),
            Node::Leaf(Leaf::Task) => self.block(function),
            Node::Leaf(leaf) => panic!("{leaf:?} is left in worker form"),
            Node::LaneBits(vote) => function.emit(out, Op::Ballot(vote), Type::U32),
            Node::AnyLane(vote) => {
                let votes = function.emit(out, Op::Ballot(vote), Type::U32);
                let none = function.zero(Type::U32);
                function.compare(CompareOp::Ne, votes, none)
            }
            Node::ReadLane(value, lane) => {
                let lane = function.int(lane.into());
                function.emit(out, Op::Shuffle { value, lane }, ty)
            }
            Node::Permute(value, other, pattern) => {
                assert_eq!(value, other, "a warp permutes one value at a time");
                let sources = function.pattern(pattern).iter();
                let sources: Vec<_> = sources.map(|&lane| lane % self.lanes as u8).collect();
                let table = Space::Table(sources.into());
                let table = function.add_array("a pattern", table, Type::U8, self.lanes);
                let lane = function.emit_load(out, table, own_lane, Type::U8);
                let lane = function.convert(lane, Type::I64);
                function.emit(out, Op::Shuffle { value, lane }, ty)
            }
            _ => function.intern(node, ty),
        }
    }
}
