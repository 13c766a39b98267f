//! Describes a prepared program.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::expression::Expressions;
use super::*;
use crate::emit::backend;
use crate::emit::interface::{Interface, array_of};
use crate::ir::{
    self, Buffer, DataType, Dispatch, Function, Machine, Op, Space, Status, Stmt, Value,
};
use crate::target::Target;

/// `interface` has the program as it was checked, where sizes read as the user wrote them;
/// `prepared` is the same program in worker form.
pub fn describe(interface: &Interface, prepared: &ir::Program) -> Description {
    let exports = (interface.program.exports.iter().zip(&prepared.exports))
        .map(|(written, export)| describe_export(interface, written, prepared, export));
    let structs = interface.structs.iter().map(|(name, layout)| Struct {
        name: name.clone(),
        docs: layout.docs.clone(),
        size: layout.bytes,
        align: layout.align,
        fields: (layout.fields.iter())
            .map(|field| Field {
                name: field.name.clone(),
                ty: interface.type_name(&field.ty).to_owned(),
                offset: field.offset,
            })
            .collect(),
    });
    Description { format: FORMAT, exports: exports.collect(), structs: structs.collect() }
}

fn describe_export(
    interface: &Interface,
    written: &ir::Export,
    prepared: &ir::Program,
    export: &ir::Export,
) -> Export {
    let (source, function) = (interface.function(written), &prepared.functions[export.function.0]);
    let as_written = Expressions::new(source, &written.params);
    let work = Work::of(prepared, export.function);
    let uses = Uses::of(function);
    let only = match work.dispatches[..] {
        [dispatch] if !work.recursive => Some(dispatch),
        _ => None,
    };
    let most = |bytes: fn(&Dispatch) -> u64| work.dispatches.iter().map(|&it| bytes(it)).max();
    let params = written.params.iter().zip(&export.params).map(|(written, param)| {
        let (kind, used) = match &param.kind {
            ir::ParamKind::Array(buffer) => {
                let array = array_of(source, written).expect("preparing keeps the parameters");
                let (shape, constant) =
                    (as_written.texts(&array.shape), array.space.is_read_only());
                (ParamKind::Array { shape, constant }, uses.buffers.contains(buffer))
            }
            ir::ParamKind::Scalars(values) => {
                let is_struct = matches!(param.ty, DataType::Struct(_));
                let used = values.iter().any(|value| uses.values.contains(value));
                (if is_struct { ParamKind::Struct } else { ParamKind::Scalar }, used)
            }
            ir::ParamKind::Extent(value) => (ParamKind::Extent, uses.values.contains(value)),
        };
        Param { name: param.name.clone(), kind, ty: interface.type_name(&param.ty).into(), used }
    });
    Export {
        name: export.name.clone(),
        symbol: interface.symbol(export),
        target: match interface.target {
            Target::Cpu(_) => "cpu".to_owned(),
            Target::Cuda { sm } => format!("sm_{sm}"),
        },
        docs: export.docs.clone(),
        launches: work.dispatches.len(),
        params: params.collect(),
        range: only.and_then(|dispatch| {
            let fused = || Expressions::new(function, &export.params).texts(&dispatch.range);
            match written_ranges(source)[..] {
                [range] => as_written.texts(range),
                [first, ref rest @ ..] if rest.iter().all(|range| *range == first) => {
                    fused().or_else(|| as_written.texts(first))
                }
                _ => fused(),
            }
        }),
        workgroup: only.and_then(|dispatch| dispatch.group.clone()),
        local_bytes: most(|dispatch| dispatch.local_bytes).unwrap_or(0),
        private_bytes: most(|dispatch| dispatch.private_bytes).unwrap_or(0),
        temporaries: work.temporaries.into_iter().map(str::to_owned).collect(),
        ptx: entry(export, function),
    }
}

fn written_ranges(function: &Function) -> Vec<&[Value]> {
    let mut ranges = Vec::new();
    function.body.walk(&mut |stmt| {
        if let Op::Launch(launch) = &stmt.op {
            ranges.push(&launch.range[..]);
        }
    });
    ranges
}

fn entry(export: &ir::Export, function: &Function) -> Option<Entry> {
    let variant = function.sole_dispatch()?.variants.last()?;
    let Machine::Gpu { teams, items_per_block, .. } = &variant.machine else { return None };
    Some(Entry {
        entry: backend::entry_name(&export.name),
        threads: teams * variant.lanes,
        items_per_block: items_per_block.clone(),
        shared_bytes: backend::dynamic_shared_bytes(variant),
    })
}

/// The launch sites and temporaries of a function and of all that it calls.
#[derive(Default)]
struct Work<'a> {
    dispatches: Vec<&'a Dispatch>,
    temporaries: IndexSet<&'a str>,
    recursive: bool,
}

impl<'a> Work<'a> {
    fn of(program: &'a ir::Program, root: ir::FunctionId) -> Work<'a> {
        let mut work = Work::default();
        let mut reached = IndexSet::from([root]);
        let mut next = 0;
        while let Some(id) = reached.get_index(next) {
            let function = &program.functions[id.0];
            function.body.walk(&mut |stmt| match &stmt.op {
                Op::Dispatch(dispatch) => work.dispatches.push(dispatch),
                Op::Declare { buffer, .. } if function[*buffer].space == Space::Temporary => {
                    // An array of structs is a buffer for each field: `points.x`, `points.y`.
                    work.temporaries.extend(function[*buffer].name.split('.').next());
                }
                Op::Call { callee, .. } => {
                    work.recursive = true;
                    reached.insert(*callee);
                }
                _ => {}
            });
            next += 1;
        }
        work
    }
}

/// What a function looks at, apart from the checks of its arguments.
struct Uses {
    values: FxHashSet<Value>,
    buffers: FxHashSet<Buffer>,
}

impl Uses {
    fn of(function: &Function) -> Uses {
        let checks_arguments = |stmt: &&Stmt| match &stmt.op {
            Op::Check { failure, .. } => failure.status == Status::BadArgument,
            _ => false,
        };
        let (mut roots, mut buffers) = (Vec::new(), FxHashSet::default());
        for stmt in function.body.stmts.iter().filter(|stmt| !checks_arguments(stmt)) {
            stmt.walk(&mut |Stmt { op, .. }| {
                roots.extend(op.operands());
                roots.extend(op.blocks().into_iter().flat_map(|block| &block.yields));
                buffers.extend(op.access().map(|access| access.buffer));
                match op {
                    Op::Call { arrays, .. } => buffers.extend(arrays.iter().map(|it| it.buffer)),
                    Op::Declare { buffer, .. } => roots.extend(&function[*buffer].shape),
                    _ => {}
                }
            });
        }
        Uses { values: function.reachable(roots).into_iter().collect(), buffers }
    }
}
