//! The names and parameters of PTX entries, on which the kernels and their launcher must agree.

use crate::ir::*;
use crate::lower::abi;

/// More than this must be asked for at the launch.
const STATIC_SHARED_BYTES: u64 = 48 << 10;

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

impl<'a> Kernel<'a> {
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
        let Captures { values, buffers } = abi::inputs(function, variant);
        let scalar = |value| Parameter::Data(DataType::Scalar(function.ty(value)), vec![value]);
        let params =
            buffers.into_iter().map(Parameter::Array).chain(values.into_iter().map(scalar));
        Kernel { name, params: params.collect(), variant }
    }

    pub fn threads(&self) -> u32 {
        teams(self.variant) * self.variant.lanes
    }

    pub fn dynamic_shared_bytes(&self) -> u64 {
        dynamic_shared_bytes(self.variant)
    }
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

/// The name of the PTX entry for the export `name`. It differs only where PTX reserves the name.
pub fn entry_name(name: &str) -> String {
    const RESERVED: [&str; 6] =
        ["_", "WARP_SZ", "function_name", "inlined_at", "vprintf", "__assertfail"];
    if RESERVED.contains(&name) { format!("{name}$") } else { name.to_owned() }
}

/// The global that holds a table which host code passes to a recursive pipeline.
pub fn table_name(function: FunctionId, table: Buffer) -> String {
    format!("kcc$table{}_{}", function.0, table.index())
}
