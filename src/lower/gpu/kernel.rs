//! The names and parameters of PTX entries, on which the kernels and their launcher must agree.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::lower::abi;
use crate::source::Span;

/// More than this must be asked for at the launch.
const STATIC_SHARED_BYTES: u64 = 48 << 10;

const MOST_PREPARED: usize = 12;

pub struct Kernel<'a> {
    pub name: String,
    pub params: Vec<Parameter>,
    pub variant: &'a Variant,
}

pub enum Parameter {
    Array(Buffer),
    /// With a value for each of [`DataType::leaves`].
    Data(DataType, Vec<Value>),
}

impl Parameter {
    /// As in C++, an empty struct takes a byte: PTX has no empty parameters.
    pub fn bytes(&self) -> u64 {
        match self {
            Parameter::Array(_) => 8,
            Parameter::Data(DataType::Scalar(ty), _) => abi::passed_as(*ty).bytes(),
            Parameter::Data(ty, _) => ty.bytes().max(1),
        }
    }

    fn align(&self) -> u64 {
        match self {
            Parameter::Data(DataType::Struct(layout), _) => layout.align,
            _ => self.bytes(),
        }
    }
}

/// The functions of the exports, and those that they call.
pub fn reached_functions(program: &Program) -> IndexSet<FunctionId> {
    let mut reached = IndexSet::from_iter(program.exports.iter().map(|export| export.function));
    let mut next = 0;
    while let Some(id) = reached.get_index(next) {
        program.functions[id.0].body.walk(&mut |stmt| {
            if let Op::Call { callee, .. } = stmt.op {
                reached.insert(callee);
            }
        });
        next += 1;
    }
    reached
}

/// The most bytes that the parameters of any entry take, and where it is launched.
pub fn largest_parameters(program: &Program) -> Option<(u64, Span)> {
    let place = |end: u64, param: &Parameter| end.next_multiple_of(param.align()) + param.bytes();
    (reached_functions(program).into_iter())
        .flat_map(|id| Kernel::of_function(program, id))
        .map(|(span, kernel)| (kernel.params.iter().fold(0, place), span))
        .max_by_key(|&(bytes, _)| bytes)
}

impl<'a> Kernel<'a> {
    /// The entries for all dispatches of a function, each with the place of its launch.
    pub fn of_function(program: &'a Program, id: FunctionId) -> Vec<(Span, Self)> {
        let (function, mut kernels, mut dispatches) = (&program.functions[id.0], Vec::new(), 0);
        function.body.walk(&mut |stmt| {
            let Op::Dispatch(dispatch) = &stmt.op else { return };
            let entries = (0..dispatch.variants.len())
                .flat_map(|position| Kernel::all(program, id, dispatch, dispatches, position));
            kernels.extend(entries.map(|kernel| (function.user_span(stmt.site), kernel)));
            dispatches += 1;
        });
        kernels
    }

    /// The entries for variant `position` of dispatch `number` of a function. One that users may
    /// launch has an entry for each export, with its parameters; any other takes what it uses.
    pub fn all(
        program: &Program,
        id: FunctionId,
        dispatch: &'a Dispatch,
        number: usize,
        position: usize,
    ) -> Vec<Self> {
        let (function, variant) = (&program.functions[id.0], &dispatch.variants[position]);
        let is_public =
            position + 1 == dispatch.variants.len() && function.sole_dispatch().is_some();
        let exports = program.exports.iter().filter(|export| is_public && export.function == id);
        let mut kernels: Vec<_> = exports.map(|export| Kernel::exported(export, variant)).collect();
        if kernels.is_empty() {
            let readable: String = dispatch
                .name
                .chars()
                .filter(|it| it.is_ascii_alphanumeric() || *it == '_')
                .collect();
            let name = format!("_{readable}${}_{number}_{position}", id.0);
            kernels.push(Kernel::internal(function, name, variant));
        }
        kernels
    }

    fn exported(export: &Export, variant: &'a Variant) -> Self {
        let parameter = |param: &Param| match &param.kind {
            ParamKind::Array(buffer) => Parameter::Array(*buffer),
            ParamKind::Scalars(values) => Parameter::Data(param.ty.clone(), values.clone()),
            ParamKind::Extent(value) => Parameter::Data(param.ty.clone(), vec![*value]),
        };
        Kernel {
            name: entry_name(&export.name),
            params: export.params.iter().map(parameter).collect(),
            variant,
        }
    }

    fn internal(function: &Function, name: String, variant: &'a Variant) -> Self {
        let inputs = abi::inputs(function, variant);
        let prepared = match is_plain_alternative(function, variant) {
            true => worth_preparing(function, variant, &inputs),
            false => Vec::new(),
        };
        let (buffers, values) = (inputs.buffers, inputs.values.into_iter().chain(prepared));
        let scalar = |value| Parameter::Data(DataType::Scalar(function.ty(value)), vec![value]);
        let params = buffers.into_iter().map(Parameter::Array).chain(values.map(scalar));
        Kernel { name, params: params.collect(), variant }
    }

    pub fn threads(&self) -> u32 {
        teams(self.variant) * self.variant.lanes
    }

    pub fn dynamic_shared_bytes(&self) -> u64 {
        dynamic_shared_bytes(self.variant)
    }
}

/// Whether this is the variant with an item for each thread, which mostly serves small launches.
pub fn is_plain_alternative(function: &Function, variant: &Variant) -> bool {
    matches!(variant.machine, Machine::Gpu { when, .. } if !function.is_true(when))
}

/// The dearest integers that follow from the `inputs` alone, such as the number of groups in a row.
/// In a small launch, each thread would spend a fair part of its life on them.
fn worth_preparing(function: &Function, variant: &Variant, inputs: &Captures) -> Vec<Value> {
    let mut all = Vec::from_iter(function.reachable(variant.body.uses()));
    all.sort_unstable();
    // With a bound on the operations that each takes.
    let mut known = FxHashMap::<Value, u32>::default();
    let mut wanted = IndexSet::new();
    for value in all {
        let node = function.node(value);
        let cost = match node {
            _ if function.ty(value).is_float() => None,
            Node::Bound => inputs.values.contains(&value).then_some(0),
            Node::Leaf(_) => None,
            Node::Const(_) => Some(0),
            _ if node.crosses_lanes() => None,
            _ => {
                node.operands().try_fold(1u32, |sum, of| Some(sum.saturating_add(*known.get(&of)?)))
            }
        };
        match cost {
            Some(cost) => _ = known.insert(value, cost),
            None => wanted.extend(node.operands().filter(|of| known.get(of) > Some(&1))),
        }
    }
    wanted.sort_by_key(|value| Reverse(known[value]));
    wanted.into_iter().take(MOST_PREPARED).collect()
}

pub fn teams(variant: &Variant) -> u32 {
    match variant.machine {
        Machine::Gpu { teams, .. } => teams,
        Machine::Cpu { .. } => 0,
    }
}

/// From one team's memory to the next, in bytes.
pub fn team_stride(variant: &Variant) -> u64 {
    variant.team_bytes.next_multiple_of(16)
}

/// Where each buffer that is common to the teams starts, and where the last one ends.
pub fn common_offsets(variant: &Variant) -> (Vec<(Buffer, u64)>, u64) {
    let (mut offsets, mut end) = (Vec::new(), u64::from(teams(variant)) * team_stride(variant));
    if let Machine::Gpu { common, .. } = &variant.machine {
        for &(buffer, bytes) in common {
            offsets.push((buffer, end));
            end += bytes;
        }
    }
    (offsets, end)
}

pub fn shared_bytes(variant: &Variant) -> u64 {
    common_offsets(variant).1
}

/// The dynamic shared memory that a launch of a GPU variant must ask for.
pub fn dynamic_shared_bytes(variant: &Variant) -> u64 {
    Some(shared_bytes(variant)).filter(|&bytes| bytes > STATIC_SHARED_BYTES).unwrap_or(0)
}

/// The name of the PTX entry for the export `name`. It differs only where PTX or its assembler
/// reserves the name.
pub fn entry_name(name: &str) -> String {
    const RESERVED: [&str; 7] =
        ["_", "A7", "WARP_SZ", "function_name", "inlined_at", "vprintf", "__assertfail"];
    if RESERVED.contains(&name) { format!("{name}$") } else { name.to_owned() }
}

/// The global that holds a table which host code passes to a recursive pipeline.
pub fn table_name(function: FunctionId, table: Buffer) -> String {
    format!("kcc$table{}_{}", function.0, table.index())
}
