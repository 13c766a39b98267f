//! The names and types that hosts see: what the description and all bindings are written from.

use std::sync::Arc;

use crate::ir::{
    BufferData, DataType, Export, Function, Param, ParamKind, Program, StructLayout, Value,
};
use crate::target::Target;

pub struct Interface<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    /// The start of C names.
    pub prefix: &'a str,
    /// The structs in the exports' signatures, each after those that it holds. Two modules may
    /// each have a `Vec3`, so these carry names that differ.
    pub structs: Vec<(String, Arc<StructLayout>)>,
}

impl<'a> Interface<'a> {
    pub fn new(program: &'a Program, target: &'a Target, prefix: &'a str) -> Interface<'a> {
        let mut interface = Interface { program, target, prefix, structs: Vec::new() };
        for param in program.exports.iter().flat_map(|export| &export.params) {
            interface.add_structs(&param.ty);
        }
        interface
    }

    fn add_structs(&mut self, ty: &DataType) {
        let DataType::Struct(layout) = ty else { return };
        if self.structs.iter().any(|(_, known)| known == layout) {
            return;
        }
        layout.fields.iter().for_each(|field| self.add_structs(&field.ty));
        let name = unique_name(&layout.name, |name| {
            self.structs.iter().any(|(taken, _)| taken == name)
                || self.program.exports.iter().any(|export| export.name == name)
        });
        self.structs.push((name, layout.clone()));
    }

    pub fn is_cuda(&self) -> bool {
        matches!(self.target, Target::Cuda { .. })
    }

    pub fn function(&self, export: &Export) -> &'a Function {
        &self.program.functions[export.function.0]
    }

    /// The name of the export's C function.
    pub fn symbol(&self, export: &Export) -> String {
        format!("{}{}{}", self.prefix, export.name, if self.is_cuda() { "_cuda" } else { "" })
    }

    pub fn type_name(&self, ty: &DataType) -> &str {
        match ty {
            DataType::Scalar(ty) => ty.name(),
            DataType::Struct(layout) => &self.structs[self.struct_position(layout)].0,
        }
    }

    /// The position in `structs` of a struct from an export's signature.
    pub fn struct_position(&self, layout: &Arc<StructLayout>) -> usize {
        let position = self.structs.iter().position(|(_, known)| known == layout);
        position.expect("the struct is in an export's signature")
    }
}

/// The value of an extent, or of a parameter that is one scalar.
pub fn scalar_value(param: &Param) -> Option<Value> {
    match (&param.kind, &param.ty) {
        (ParamKind::Extent(value), _) => Some(*value),
        (ParamKind::Scalars(values), DataType::Scalar(_)) => values.first().copied(),
        _ => None,
    }
}

/// The buffer of an array parameter.
pub fn array_of<'a>(function: &'a Function, param: &Param) -> Option<&'a BufferData> {
    match param.kind {
        ParamKind::Array(buffer) => Some(&function[buffer]),
        _ => None,
    }
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is free.
pub fn unique_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2u64..).map(|number| format!("{}_{number}", name.trim_end_matches('_')));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates.find(|candidate| !is_taken(candidate)).expect("the candidates never end")
}

/// Whether a value can be written out as an expression. Shared parts are written once for each
/// use, so that a small graph can have an enormous text.
pub fn is_short(function: &Function, value: Value) -> bool {
    const MOST_NODES: usize = 500;
    let mut waiting = vec![value];
    for _ in 0..=MOST_NODES {
        let Some(value) = waiting.pop() else { return true };
        match function.as_ceil_div(value) {
            Some((a, b)) => waiting.extend([a, b]),
            None => waiting.extend(function.node(value).operands()),
        }
    }
    false
}
