//! From a checked unit to the contents of its outputs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::prefix::check_symbols;
use super::{Error, OutputFile, Unit, cannot_write, stage};
use crate::diagnostic::{Diagnostic, codes};
use crate::emit::backend::{self, Artifacts, Request, Wanted};
use crate::emit::bindings::{c, python, rust};
use crate::emit::description::{self, Description};
use crate::emit::interface::Interface;
use crate::emit::link;
use crate::ir::Program;
use crate::target::GPU_PARAMETER_BYTES_LIMIT;
use crate::transform;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Ptx,
    Object,
    Archive,
    SharedLibrary,
    Header,
    Rust,
    Python,
    Ir,
    Mlir,
    LlvmIr,
    Assembly,
}

impl OutputKind {
    pub const BY_EXTENSION: [(&str, OutputKind); 11] = [
        ("ptx", OutputKind::Ptx),
        ("o", OutputKind::Object),
        ("a", OutputKind::Archive),
        ("so", OutputKind::SharedLibrary),
        ("h", OutputKind::Header),
        ("rs", OutputKind::Rust),
        ("py", OutputKind::Python),
        ("ir", OutputKind::Ir),
        ("mlir", OutputKind::Mlir),
        ("ll", OutputKind::LlvmIr),
        ("s", OutputKind::Assembly),
    ];

    pub fn of(path: &Path) -> Option<OutputKind> {
        let extension = path.extension()?;
        Self::BY_EXTENSION.iter().find(|(name, _)| extension == *name).map(|&(_, kind)| kind)
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub kind: OutputKind,
}

pub struct Compiled {
    /// One for each output, in order. Nothing has been written yet.
    pub files: Vec<OutputFile>,
    pub warnings: Vec<Diagnostic>,
    pub remarks: Vec<Diagnostic>,
}

/// The description that the unit's objects would carry.
pub fn describe(unit: &Unit, prefix: &str) -> Description {
    Prepared::new(unit, prefix).description
}

pub fn compile(unit: &Unit, prefix: &str, outputs: &[Output]) -> Result<Compiled, Error> {
    let prepared = Prepared::new(unit, prefix);
    let mut diagnostics = check_symbols(&prepared.interface);
    diagnostics.extend(prepared.too_large_parameters());
    if !diagnostics.is_empty() {
        return Err(Error::Rejected { sources: unit.sources.clone(), diagnostics });
    }
    let has = |kind| outputs.iter().any(|output| output.kind == kind);
    let wanted = Wanted {
        mlir: has(OutputKind::Mlir),
        llvm_ir: has(OutputKind::LlvmIr),
        assembly: has(OutputKind::Assembly),
        object: has(OutputKind::Object)
            || has(OutputKind::Archive)
            || has(OutputKind::SharedLibrary),
        ptx: has(OutputKind::Ptx),
    };
    let artifacts = prepared.generate(wanted)?;
    let files = outputs.iter().map(|output| {
        Ok(OutputFile {
            path: output.path.clone(),
            contents: stage("writing an output", || {
                prepared.contents(output, outputs, &artifacts)
            })?,
            executable: output.kind == OutputKind::SharedLibrary,
        })
    });
    Ok(Compiled {
        files: files.collect::<Result<_, Error>>()?,
        warnings: if wanted.ptx && !wanted.object {
            prepared.missing_entries()
        } else {
            Vec::new()
        },
        remarks: prepared.remarks,
    })
}

struct Prepared<'a> {
    unit: &'a Unit,
    interface: Interface<'a>,
    /// In worker form.
    program: Program,
    description: Description,
    remarks: Vec<Diagnostic>,
}

impl<'a> Prepared<'a> {
    fn new(unit: &'a Unit, prefix: &'a str) -> Prepared<'a> {
        let interface = Interface::new(&unit.program, &unit.options.target, prefix);
        let mut program = unit.program.clone();
        let remarks = stage("transforming", || transform::prepare(&mut program, &unit.options));
        let description = stage("describing", || description::describe(&interface, &program));
        Prepared { unit, interface, program, description, remarks }
    }

    fn generate(&self, wanted: Wanted) -> Result<Artifacts, Error> {
        if wanted == Wanted::default() {
            return Ok(Artifacts::default());
        }
        let request = Request {
            program: &self.program,
            sources: &self.unit.sources,
            options: &self.unit.options,
            prefix: self.interface.prefix,
            description: &self.description,
            wanted,
        };
        Ok(stage("generating code", || backend::compile(&request))?)
    }

    fn contents(
        &self,
        output: &Output,
        all: &[Output],
        made: &Artifacts,
    ) -> Result<Vec<u8>, Error> {
        let text = |text: &Option<String>| text.clone().expect("the back end made what was wanted");
        let object = || made.object.as_deref().expect("the back end made an object");
        let source_name = file_name(&self.unit.inputs[0]);
        let text = match output.kind {
            OutputKind::Object => return Ok(object().to_vec()),
            OutputKind::Archive => {
                let archive =
                    link::archive(object(), format!("{}kernels.o", self.interface.prefix));
                return archive.map_err(|cause| cannot_write(&output.path, cause));
            }
            OutputKind::SharedLibrary => return self.shared_library(object(), &output.path, all),
            OutputKind::Ptx => text(&made.ptx),
            OutputKind::Mlir => text(&made.mlir),
            OutputKind::LlvmIr => text(&made.llvm_ir),
            OutputKind::Assembly => text(&made.assembly),
            OutputKind::Ir => self.program.functions.iter().map(|it| format!("{it}\n")).collect(),
            OutputKind::Header => c::header(&self.interface, &source_name),
            OutputKind::Rust => rust::bindings(&self.interface, &source_name),
            OutputKind::Python => {
                let library = paths_of(all, OutputKind::SharedLibrary).next();
                let library = library.map_or(output.path.with_extension("so"), Path::to_owned);
                python::module(&self.interface, &source_name, &file_name(&library))
            }
        };
        Ok(text.into_bytes())
    }

    fn shared_library(&self, object: &[u8], path: &Path, all: &[Output]) -> Result<Vec<u8>, Error> {
        // The source's stem too, for a module that another command writes.
        let modules = paths_of(all, OutputKind::Python).chain([self.unit.inputs[0].as_path()]);
        let stems = modules.filter_map(Path::file_stem).filter_map(OsStr::to_str);
        let shim = python::import_shim(stems);
        link::shared_library(object, &shim, self.interface.target).map_err(|cause| {
            let title = format!("cannot link `{}`: {cause}", path.display());
            Diagnostic::error(codes::LINK_FAILED, title).into()
        })
    }

    /// What a kernel takes is only known once launches are fused.
    fn too_large_parameters(&self) -> Option<Diagnostic> {
        let largest =
            self.interface.is_cuda().then(|| backend::largest_parameters(&self.program))?;
        let (bytes, span) = largest.filter(|&(bytes, _)| bytes > GPU_PARAMETER_BYTES_LIMIT)?;
        let title = format!(
            "a kernel's parameters take {bytes} bytes, but a GPU allows {GPU_PARAMETER_BYTES_LIMIT}"
        );
        let error =
            Diagnostic::error(codes::TOO_LARGE_PARAMETERS, title).label(span, "this kernel");
        Some(error.help("pass a large struct as an array of one, such as `@const p: P[1]`"))
    }

    fn missing_entries(&self) -> Vec<Diagnostic> {
        let exports = self.program.exports.iter().zip(&self.description.exports);
        exports
            .filter(|(_, described)| described.ptx.is_none())
            .map(|(export, described)| {
                let reason = match described.launches {
                    0 => "it launches nothing".to_owned(),
                    1 => "it needs host code around its launch".to_owned(),
                    count => format!("it makes {count} launches"),
                };
                let title = format!("`{}` has no entry in the PTX", export.name);
                Diagnostic::warning(codes::NO_PTX_ENTRY, title)
                    .label(export.span, reason)
                    .help("to call it, write a `.o`, `.a` or `.so` with `--target cuda`")
            })
            .collect()
    }
}

fn paths_of(outputs: &[Output], kind: OutputKind) -> impl Iterator<Item = &Path> {
    outputs.iter().filter(move |output| output.kind == kind).map(|output| output.path.as_path())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
