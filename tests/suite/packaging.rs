//! `scripts/package`, on the executable under test.

use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    let has_tools = works("dpkg-shlibdeps", &["--version"]);
    vec![trial("packaging::both_packages_work", both_packages_work).with_ignored_flag(!has_tools)]
}

fn both_packages_work(scratch: &Scratch) {
    let quickly = [("XZ_OPT", "-0 -T0"), ("DPKG_DEB_COMPRESSOR_TYPE", "none")];
    Done::of(scratch.command(project("scripts/package")).arg("out").envs(quickly)).succeeds();
    let [tarball, deb] = &entries(&scratch.path("out"))[..] else { panic!("expected two files") };

    let control = Done::of(scratch.command("dpkg-deb").arg("--field").arg(deb)).succeeds().stdout;
    assert!(control.contains("Depends: libc6") && !control.contains("llvm"), "{control}");
    Done::of(scratch.command("dpkg-deb").arg("--extract").arg(deb).arg(".")).succeeds();
    let listing = Done::of(scratch.command("tar").arg("-tf").arg(tarball)).succeeds().stdout;
    for file in [
        "bin/kcc",
        "share/man/man1/kcc.1.gz",
        "share/man/man1/kcc-run.1.gz",
        "share/bash-completion/completions/kcc",
        "share/cmake/Kcc/KccConfig.cmake",
    ] {
        assert!(listing.contains(file) && scratch.path("usr").join(file).is_file(), "no {file}");
    }
    assert!(scratch.text("usr/share/bash-completion/completions/kcc").contains("--arch"));

    let mut installed = scratch.command(scratch.path("usr/bin/kcc"));
    installed.env_clear().args(["usr/share/kcc/examples/saxpy/saxpy.k", "-o", "saxpy.ptx"]);
    Done::of(&mut installed).succeeds();
    assert!(scratch.text("saxpy.ptx").contains(".entry saxpy"));
}
