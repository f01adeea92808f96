# What the scripts that build for other CPUs share.

step() { printf '\n== %s (%s s in)\n' "$1" "$SECONDS"; }

# Installs the Debian packages that are missing.
install() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local sudo; sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get -q update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"
}

# Debian 12's lavapipe draws some loops wrongly.
use_current_lavapipe() {
    local mesa=${XDG_CACHE_HOME:-$HOME/.cache}/twinlight-ci/lavapipe
    export VK_ICD_FILENAMES=$mesa/share/vulkan/icd.d/lvp_icd.x86_64.json TWINLIGHT_REQUIRE_GPU=1
    [ -f "$VK_ICD_FILENAMES" ] || micromamba create -q -y -p "$mesa" -c conda-forge mesa-lavapipe
}

# Lets `cargo -Zbuild-std` build the standard library, so that no target has to be installed.
use_rust_source() {
    local version source
    version=$(rustc --version | cut -d ' ' -f 2)
    source=${XDG_CACHE_HOME:-$HOME/.cache}/twinlight-ci/rust-src-$version
    export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library CARGO_INCREMENTAL=0
    [ -d "$__CARGO_TESTS_ONLY_SRC_ROOT" ] || micromamba create -q -y -p "$source" -c conda-forge "rust-src=$version"
}
