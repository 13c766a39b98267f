# What the scripts need from the machine, and how they get it. For `sh`, from the project's root.

LLVM_PACKAGES="libmlir-22-dev llvm-22-dev libclang-22-dev libclang-common-22-dev libpolly-22-dev
    libzstd-dev zlib1g-dev libxml2-dev libz3-dev libffi-dev"
DEBIAN_LLVM=/usr/lib/llvm-22
LLVM=${MLIR_SYS_220_PREFIX:-$DEBIAN_LLVM}
TARGET=$(realpath -m "${CARGO_TARGET_DIR:-target}")

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Exits with what to install, unless LLVM 22 and its MLIR are where the build will look.
require_llvm() {
    for prefix in "$LLVM" "${LLVM_SYS_221_PREFIX:-$LLVM}" "${TABLEGEN_220_PREFIX:-$LLVM}"; do
        version=$("$prefix/bin/llvm-config" --version 2>/dev/null) || version=
        case $version in
        22.*) [ -d "$prefix/include/mlir-c" ] && continue || found="LLVM $version without MLIR" ;;
        "") found="no LLVM" ;;
        *) found="LLVM $version" ;;
        esac
        die "kcc needs LLVM 22 with MLIR, and $prefix has $found.
On Debian 12, scripts/example installs it, as does
    sudo apt-get install $(echo $LLVM_PACKAGES)
Elsewhere, set MLIR_SYS_220_PREFIX, TABLEGEN_220_PREFIX and LLVM_SYS_221_PREFIX to its folder."
    done
}

# Debian 12 has LLVM 22 in its security archive, which a minimal system does not list.
add_security_archive() {
    apt-cache show llvm-22-dev >/dev/null 2>&1 && return
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | head -n 1)
    [ -n "$mirror" ] || return 0
    list=/etc/apt/sources.list.d/bookworm-security.list
    say "adding Debian's security archive, which has LLVM 22, in $list"
    echo "deb ${mirror%/}-security bookworm-security main" | $as_root tee "$list" >/dev/null
    $as_root apt-get update -qq
}

# Installs those of the named Debian packages that are missing. Other systems are left alone.
install_packages() {
    command -v apt-get >/dev/null || return 0
    missing=
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    say "installing missing packages:$missing"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || die "there is no sudo. As root, run: apt-get install$missing"
        as_root=sudo
    fi
    $as_root apt-get update -qq || die "could not update apt's lists"
    case $missing in *-22-dev*) add_security_archive ;; esac
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends $missing ||
        die "could not install:$missing"
}

# Installs what building the compiler takes.
prepare_build() {
    command -v cargo >/dev/null || die "kcc is built with Rust's cargo, which is not on the PATH"
    if [ "$LLVM" = "$DEBIAN_LLVM" ]; then
        install_packages build-essential $LLVM_PACKAGES
    fi
    require_llvm
}

# Builds the compiler, and sets KCC to it. With the argument `release`, the build is optimised.
build_kcc() {
    prepare_build
    say "building kcc"
    cargo build --locked ${1:+--release}
    export KCC="$TARGET/${1:-debug}/kcc"
}

# Builds the test suite with these options of Cargo's, and prints its path. Optimising kcc a
# little takes less time than the tests then save.
build_suite() {
    cargo test --locked --workspace --test suite --no-run --config profile.dev.package.kcc.opt-level=1 \
        --message-format json-render-diagnostics "$@" |
        sed -n 's|.*"executable":"\([^"]*/suite-[^"]*\)".*|\1|p' | grep .
}

# Puts Python with NumPy, ruff and mypy, and NVIDIA's ptxas, first on the PATH.
use_python_tools() {
    tools=$TARGET/venv
    if ! cmp -s scripts/lib/requirements.txt "$tools/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
        say "installing Python tools in $tools"
        python3 -m venv --clear "$tools"
        "$tools/bin/python" -m pip install -q --disable-pip-version-check -r scripts/lib/requirements.txt
        ln -s "$tools"/lib/python3*/site-packages/nvidia/cu13/bin/ptxas "$tools/bin/ptxas"
        "$tools/bin/ptxas" --version >/dev/null
        cp scripts/lib/requirements.txt "$tools/requirements.txt"
    fi
    PATH=$tools/bin:$PATH
}

# Puts Neovim 0.11 or later on the PATH, from conda-forge if the system's is older.
use_neovim() {
    PATH=$TARGET/neovim/only:$PATH
    nvim --clean --headless "+if !has('nvim-0.11') | cq | endif" +q 2>/dev/null && return
    if command -v micromamba >/dev/null; then
        say "installing Neovim in $TARGET/neovim"
        micromamba create -qy -p "$TARGET/neovim" -c conda-forge 'nvim>=0.11' >/dev/null
        # Its other programs must not hide the system's.
        mkdir "$TARGET/neovim/only" && ln -s ../bin/nvim "$TARGET/neovim/only/nvim"
    else
        say "the Neovim test is left out: it needs Neovim 0.11 or later, or micromamba to install it"
    fi
}
