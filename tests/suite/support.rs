//! What the tests of the command line share: a scratch folder, and programs to run in it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, thread};

use kcc::diagnostic::{self, Format};
use kcc::driver::{self, STACK_BYTES, Settings, Unit};
use kcc::target::{BackendOptions, Isa, Target};
use libtest_mimic::Trial;
use tempfile::TempDir;

/// The compiler under test: the one that `KCC` names, or else the one that Cargo built.
pub static KCC: LazyLock<String> =
    LazyLock::new(|| env::var("KCC").unwrap_or_else(|_| env!("CARGO_BIN_EXE_kcc").to_owned()));

pub const SAXPY: &str = include_str!("../../examples/saxpy/saxpy.k");

/// Makes a trial of each named `fn(&Scratch)`.
macro_rules! scratch_trials {
    ($group:literal: $($test:ident),* $(,)?) => {
        vec![$(crate::support::trial(concat!($group, "::", stringify!($test)), $test)),*]
    };
}
pub(crate) use scratch_trials;

pub fn trial(name: impl Into<String>, test: impl FnOnce(&Scratch) + Send + 'static) -> Trial {
    Trial::test(name, move || {
        test(&Scratch(TempDir::new()?));
        Ok(())
    })
}

pub fn project(path: &str) -> PathBuf {
    // Cargo runs tests in the project's root.
    std::path::absolute(Path::new(".").join(path)).unwrap()
}

/// A number from the environment, with which a test does more than it can in every run.
pub fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is not a number"));
    env::var(name).map_or(default, parse)
}

pub fn lasting_folder() -> PathBuf {
    let folder = project("target/tmp");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Saves a program that failed where it outlasts the test.
pub fn keep(name: &str, source: &str) -> PathBuf {
    let path = lasting_folder().join(format!("{name}.k"));
    fs::write(&path, source).unwrap();
    path
}

/// Asserts that a file holds `text`, or, with `KCC_BLESS` set, makes it so.
#[track_caller]
pub fn assert_blessed(path: &Path, text: &str) {
    if env::var_os("KCC_BLESS").is_some() {
        fs::write(path, text).unwrap();
    }
    let is_fresh = fs::read_to_string(path).is_ok_and(|written| written == text);
    assert!(
        is_fresh,
        "{} is stale: run this test with KCC_BLESS=1, and review the difference",
        path.display()
    );
}

/// The marker and the text of each fenced block of a Markdown page.
pub fn code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// For tests that call the compiler as a library.
pub fn default_settings() -> Settings {
    let isa = if cfg!(target_arch = "aarch64") { Isa::Neon } else { Isa::Avx2 };
    let backend = BackendOptions {
        target: Target::Cpu(vec![isa]),
        optimize: true,
        fuse: true,
        debug_info: false,
        private_to_local: Default::default(),
        large_launches: false,
    };
    Settings {
        defines: Vec::new(),
        module_folders: Vec::new(),
        fast_math: false,
        check_fusion: true,
        backend,
    }
}

/// Checks a file, but not what its `@fuse`s demand. An error is as kcc would show it.
pub fn checked(path: &Path) -> Result<Unit, String> {
    let settings = Settings { check_fusion: false, ..default_settings() };
    driver::check(path, &settings).map_err(|error| match error {
        driver::Error::Rejected { sources, diagnostics } => (diagnostics.iter())
            .filter(|diagnostic| diagnostic.is_error())
            .map(|error| diagnostic::render(error, &sources, Format::Human, false))
            .collect(),
        other => format!("{other:?}"),
    })
}

/// Runs `work` with the stack that the compiler expects.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker.unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The entries of a folder, in order.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// The `.k` files of one of the project's folders, in order.
pub fn kernel_files(folder: &str) -> Vec<PathBuf> {
    entries(&project(folder)).into_iter().filter(|path| has_extension(path, "k")).collect()
}

/// The `.k` files in one of the project's folders and in all below it, in order.
pub fn kernel_files_under(folder: &str) -> Vec<PathBuf> {
    let below = entries(&project(folder)).into_iter().filter(|path| path.is_dir());
    let below = below.flat_map(|path| kernel_files_under(path.to_str().unwrap()));
    kernel_files(folder).into_iter().chain(below).collect()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// Whether a program runs with these arguments. Tests that need a missing tool are ignored;
/// `scripts/test` installs all the tools and runs those too.
pub fn works(program: &str, args: &[&str]) -> bool {
    let mut command = Command::new(program);
    command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

pub fn has_numpy() -> bool {
    works("python3", &["-c", "import importlib.util as it; assert it.find_spec('numpy')"])
}

/// Whether `--arch native` is wider than `x86-64-v3`.
pub fn has_avx512() -> bool {
    fs::read_to_string("/proc/cpuinfo").is_ok_and(|features| features.contains("avx512vl"))
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Copies a folder's contents, apart from what builds leave there.
    pub fn copy(&self, folder: &Path, to: impl AsRef<Path>) {
        for path in entries(folder) {
            let copy = to.as_ref().join(path.file_name().unwrap());
            if path.is_file() {
                self.write(copy, fs::read(&path).unwrap());
            } else if !path.ends_with("target") && !path.ends_with("build") {
                self.copy(&path, copy);
            }
        }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("KCC", &*KCC).env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    /// Runs a command line whose words are separated by spaces.
    pub fn run(&self, line: &str) -> Done {
        let mut words = line.split_whitespace();
        let program = words.next().map(|word| if word == "kcc" { &KCC } else { word }).unwrap();
        Done::of(self.command(program).args(words))
    }
}

pub struct Done {
    command: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    pub fn of(command: &mut Command) -> Done {
        let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        Done {
            command: format!("{command:?}"),
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Done {
        let Done { command, stdout, stderr, .. } = &self;
        assert_eq!(self.status, Some(status), "{command}\n{stdout}{stderr}");
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Done {
        self.exits(0)
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Done {
        assert!(
            self.stderr.contains(text),
            "{} did not say {text:?}:\n{}",
            self.command,
            self.stderr
        );
        self
    }
}
