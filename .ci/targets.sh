# Building for other targets. Scripts source this file.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/tensor-core-ci

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
    local name missing=() root=()
    for name in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

rust_release() { rustc -vV | sed -n 's/^release: //p'; }

has_library() { [ -d "$(rustc --print sysroot)/lib/rustlib/$1/lib" ]; }

# Prints the folder of a toolchain that has the standard library's source, or fails.
toolchain_with_source() {
    local folder
    for folder in "$(rustc --print sysroot)" "$tools/rust-$(rust_release)"; do
        [ -d "$folder/lib/rustlib/src/rust/library" ] && echo "$folder" && return
    done
    return 1
}

can_build_for() { has_library "$1" || toolchain_with_source >/dev/null; }

# install_target TARGET: adds it with rustup. Where that fails, it caches a copy of the toolchain with
# conda-forge's rust-src, from which `cargo_for` builds the standard library.
install_target() {
    can_build_for "$1" && return
    timeout 90 rustup target add "$1" 2>/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "cannot build for $1: run \`rustup target add $1\`, or install micromamba" >&2
        return 1
    fi
    local sysroot work
    sysroot=$(rustc --print sysroot)
    mkdir -p "$tools"
    work=$(mktemp -d -p "$tools")
    micromamba create -q -y -p "$work/source" -c conda-forge --no-deps "rust-src=$(rust_release)"
    mkdir "$work/rust"
    # Hard links cost no space, but cannot cross disks.
    cp -al "$sysroot"/{bin,lib} "$work/rust" 2>/dev/null || cp -a --remove-destination "$sysroot"/{bin,lib} "$work/rust"
    mv "$work/source/lib/rustlib/src" "$work/rust/lib/rustlib/"
    mv -T "$work/rust" "$tools/rust-$(rust_release)"
    rm -r "$work"
}

# cargo_for TARGET CRATES COMMAND ARGUMENT...: runs cargo for TARGET. If its standard library is not
# installed, those CRATES of it are built from source.
cargo_for() {
    local target=$1 crates=$2 command=$3
    shift 3
    if has_library "$target"; then
        cargo "$command" --target "$target" "$@"
    else
        PATH="$(toolchain_with_source)/bin:$PATH" RUSTC_BOOTSTRAP=1 \
            cargo "$command" --target "$target" -Zbuild-std="$crates" "$@"
    fi
}

# need_firmware_tools TARGET: exits, with how to install them, if any tool that an example needs is missing.
need_firmware_tools() {
    local missing=()
    can_build_for "$1" || missing+=("rustup target add $1")
    command -v qemu-system-arm >/dev/null || missing+=("apt-get install qemu-system-arm")
    command -v readelf >/dev/null || missing+=("apt-get install binutils")
    command -v python3 >/dev/null || missing+=("apt-get install python3")
    if [ ${#missing[@]} -gt 0 ]; then
        echo "Some tools are missing. On Debian or Ubuntu, install them with:" >&2
        printf '    %s\n' "${missing[@]}" >&2
        exit 2
    fi
}
