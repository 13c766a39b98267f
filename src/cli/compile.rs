//! `kcc FILE.k -o OUT ...`

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::console::Console;
use super::options::{Options, TargetKind};
use crate::driver::{self, Error, Output, OutputFile, OutputKind};
use crate::emit::depfile::depfile;

#[derive(Args)]
pub struct Compile {
    /// The file to compile
    #[arg(value_name = "FILE.k", required = true)]
    file: Option<PathBuf>,
    /// An output; its extension picks what is written: .ptx .o .a .so .h .rs .py .ir .mlir .ll .s
    #[arg(short = 'o', value_name = "OUT", required = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(parse_output))]
    outputs: Vec<Output>,
    /// Write a Make rule that names the files that were read
    #[arg(long, value_name = "F")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Compile {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let file = self.file.as_deref().expect("clap requires a file when there is no command");
        let options = self.options_for_outputs()?;
        let unit = options.check(file, console)?;
        self.refuse_clashes(&unit.inputs)?;
        let mut files = options.compile(&unit, &self.outputs, console)?.files;
        if let Some(path) = &self.depfile {
            let outputs: Vec<_> = self.outputs.iter().map(|output| output.path.clone()).collect();
            let contents = depfile(&outputs, &unit.inputs).map_err(|odd| {
                driver::cannot_write(
                    path,
                    format_args!("Make cannot read {odd:?}, which has a line break, `;` or `|`"),
                )
            })?;
            files.push(OutputFile { path: path.clone(), contents, executable: false });
        }
        driver::write_all(&files)
    }

    fn options_for_outputs(&self) -> Result<Options, Error> {
        let mut options = self.options.clone();
        if self.outputs.iter().any(|output| output.kind == OutputKind::Ptx)
            && options.target.replace(TargetKind::Cuda) == Some(TargetKind::Cpu)
        {
            return Err(Error::Usage("a `.ptx` is for the GPU, but the target is `cpu`".into()));
        }
        Ok(options)
    }

    /// No output may replace an input, nor another output with other contents.
    fn refuse_clashes(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let outputs = self.outputs.iter().map(|output| (output.path.as_path(), Some(output.kind)));
        let written: Vec<_> = outputs.chain(self.depfile.as_deref().map(|it| (it, None))).collect();
        let refuse = |path: &Path, role: &str, other: &Path| {
            let (path, other) = (path.display(), other.display());
            Err(Error::Usage(format!("the output `{path}` is also the {role} `{other}`")))
        };
        for (position, &(path, kind)) in written.iter().enumerate() {
            if let Some(input) = inputs.iter().find(|input| driver::same_file(path, input)) {
                return refuse(path, "input", input);
            }
            let mut different = written[..position].iter().filter(|(_, other)| *other != kind);
            if let Some((other, _)) = different.find(|(other, _)| driver::same_file(path, other)) {
                return refuse(path, "output", other);
            }
        }
        Ok(())
    }
}

fn parse_output(path: PathBuf) -> Result<Output, String> {
    let kind = OutputKind::of(&path).ok_or_else(|| {
        let extensions = OutputKind::BY_EXTENSION.map(|(extension, _)| format!(".{extension}"));
        format!("the extension picks what is written, and must be one of {}", extensions.join(" "))
    })?;
    Ok(Output { path, kind })
}
