# Finds GNU Radio, and installs what the system lacks. Sourced by the scripts.
# shellcheck shell=bash disable=SC2034

conda_build_packages=(cmake cxx-compiler libboost-devel libhwy ninja pkg-config pybind11)

say() { echo "==> $*" >&2; }
fail() { echo "Error: $*" >&2 && exit 1; }

has_gnuradio() {
    "$1" -c 'from importlib.util import find_spec; assert find_spec("gnuradio.gr")' 2>/dev/null
}

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$1" 2>/dev/null) =~ [ih]i ]]; }

# Install those of the packages that are missing. Without apt, CMake will name what it lacks.
apt_install() {
    command -v apt-get >/dev/null || return 0
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt, which may take some minutes: ${missing[*]}"
    "${apt[@]}" update || say "Going on with the package lists that apt has"
    "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" \
        >/dev/null
}

check_conda_packages() {
    local package missing=()
    for package in "${conda_build_packages[@]}"; do
        compgen -G "$CONDA_PREFIX/conda-meta/$package-[0-9]*.json" >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]} == 0)) ||
        fail "To build in this environment, run: conda install -c conda-forge ${missing[*]}"
}

python_with_gnuradio() {
    local candidate
    for candidate in /usr/bin/python3 $(type -ap python3); do
        has_gnuradio "$candidate" && echo "$candidate" && return
    done
}

# Set `python` to an interpreter that has GNU Radio, and provide the tools that build against it.
provide_gnuradio() {
    if [[ ${CONDA_PREFIX:-} ]] && has_gnuradio "$CONDA_PREFIX/bin/python"; then
        python=$CONDA_PREFIX/bin/python
        check_conda_packages
        return
    fi

    local packages=(cmake g++ libfftw3-dev libhwy-dev ninja-build pkgconf pybind11-dev python3-dev
        python3-venv)
    # A GNU Radio built from source gets no second one beside it.
    if is_installed gnuradio || ! python_with_gnuradio >/dev/null; then
        # Companion and the Qt sinks need the last five, but the gnuradio package leaves them out.
        packages+=(gnuradio gnuradio-dev
            adwaita-icon-theme fonts-dejavu-core gir1.2-gtk-3.0 librsvg2-common python3-pyqt5.qtsvg)
    fi
    apt_install "${packages[@]}"
    python=$(python_with_gnuradio) ||
        fail "No Python here has GNU Radio. Install GNU Radio 3.10: see docs/installation.md."

    # CMake searches the prefixes on PATH, where an unrelated conda has its own Boost and fmt.
    PATH=$(dirname "$(command -v gnuradio-config-info)"):/usr/bin:$PATH
}
