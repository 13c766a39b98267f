//! `kcc run FILE.k NAME ARG=VALUE ...`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::engine;
use super::options::Options;
use crate::driver::{self, Error, OutputFile, Unit};
use crate::interpret::Argument;
use crate::ir::{Export, Function, Param};
use crate::runner::arguments::{self, Bound};
use crate::runner::{npy, report};

/// Run one kernel or pipeline on NumPy files
#[derive(Args)]
pub struct Run {
    #[arg(value_name = "FILE.k")]
    file: PathBuf,
    /// The kernel or pipeline
    name: String,
    /// An array as x=x.npy, a scalar or an extent as n=1000, a struct as p=1.5,2,true
    #[arg(value_name = "ARG=VALUE", value_parser = parse_argument)]
    arguments: Vec<(String, String)>,
    /// Write each writable array to DIR/NAME.npy, in place of printing it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run on the reference interpreter, and report races
    #[arg(long)]
    check: bool,
    /// Report the time of a launch
    #[arg(long, conflicts_with = "check")]
    bench: bool,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let unit = self.options.check(&self.file, console)?;
        let export = self.export(&unit)?;
        let function = &unit.program.functions[export.function.0];
        let mut bound = arguments::bind(function, export, &self.arguments)?;
        self.refuse_clashes(function, export)?;
        if self.check {
            engine::interpret(&unit, export, &mut bound.arguments).map_err(|stop| {
                Error::Rejected {
                    sources: unit.sources.clone(),
                    diagnostics: vec![report::diagnostic(&stop)],
                }
            })?;
            return self.deliver(&unit, export, &bound, console);
        }
        let mut library =
            engine::load(&unit, std::slice::from_ref(export), &self.options, console)?;
        let times = self.bench.then(|| library.bench(0, export, &bound.arguments)).transpose()?;
        library.run(0, export, &mut bound.arguments)?;
        self.deliver(&unit, export, &bound, console)?;
        let Some(times) = times else { return Ok(()) };
        let (median, best, count) = (times[times.len() / 2], times[0], times.len());
        console.print(&format!(
            "{}: {median:.1?} a launch (median of {count}; best {best:.1?})\n",
            self.name
        ))
    }

    fn export<'a>(&self, unit: &'a Unit) -> Result<&'a Export, Error> {
        let all = unit.program.exports.iter().chain(&unit.program.tests);
        all.clone().find(|export| export.name == self.name).ok_or_else(|| {
            let names: Vec<_> = all.map(|export| format!("`{}`", export.name)).collect();
            let has = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
            Error::Usage(format!(
                "`{}` does not export `{}`; it has {has} (a generic kernel needs an `export` line)",
                self.file.display(),
                self.name,
            ))
        })
    }

    /// An array may be updated in its own file, but must not replace another's.
    fn refuse_clashes(&self, function: &Function, export: &Export) -> Result<(), Error> {
        let Some(folder) = &self.out else { return Ok(()) };
        for param in export.params.iter().filter(|param| arguments::is_writable(function, param)) {
            let path = file_of(folder, param);
            let readers =
                self.arguments.iter().filter(|(_, text)| driver::same_file(&path, text.as_ref()));
            let names = Vec::from_iter(readers.map(|(name, _)| name));
            if let (Some(other), false) = (names.first(), names.contains(&&param.name)) {
                return Err(Error::Usage(format!(
                    "the output `{}` is also the input `{other}`; give `--out` another folder",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    /// Writes or prints the writable arrays.
    fn deliver(
        &self,
        unit: &Unit,
        export: &Export,
        bound: &Bound,
        console: &Console,
    ) -> Result<(), Error> {
        let function = &unit.program.functions[export.function.0];
        let mut files = Vec::new();
        for ((param, argument), shape) in
            export.params.iter().zip(&bound.arguments).zip(&bound.shapes)
        {
            let (Argument::Array(bytes), true) =
                (argument, arguments::is_writable(function, param))
            else {
                continue;
            };
            match &self.out {
                Some(folder) => files.push(OutputFile {
                    path: file_of(folder, param),
                    contents: npy::encode(&param.ty, shape, bytes),
                    executable: false,
                }),
                None => {
                    console.print(&(report::array(&param.name, &param.ty, shape, bytes) + "\n"))?
                }
            }
        }
        if let Some(folder) = &self.out {
            fs::create_dir_all(folder).map_err(|cause| driver::cannot_write(folder, cause))?;
        }
        driver::write_all(&files)
    }
}

fn file_of(folder: &Path, param: &Param) -> PathBuf {
    folder.join(format!("{}.npy", param.name))
}

fn parse_argument(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write a name, `=` and a value, as in `x=x.npy`")?;
    Ok((name.to_owned(), value.to_owned()))
}
