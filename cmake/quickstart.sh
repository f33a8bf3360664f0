#!/usr/bin/env bash
# Builds and runs the demo, the tests or the small headline from a fresh clone.
set -euo pipefail

usage() {
    cat <<'TEXT'
usage: cmake/quickstart.sh demo [--tables] [FILE]   time the product and solve the system, for a built-in matrix or a Matrix Market file
       cmake/quickstart.sh test [-DNAME=VALUE...]   build and run the tests, with any further CMake options
       cmake/quickstart.sh headline                 measure the README's four jobs on generated matrices, beside the peers
TEXT
}

# Installs the Debian packages that are missing. Elsewhere, CMake finds or fetches the libraries.
install_packages() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    local package missing=() as_root=()
    for package in g++ make cmake libxsimd-dev zlib1g-dev "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing the missing Debian packages: ${missing[*]}"
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# fetch_peers FOLDER PACKAGE...: a conda environment, unless it is there already.
fetch_peers() {
    if [[ ! -d $1 ]]; then
        echo "Fetching ${*:2} from conda-forge, into $1"
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}" || { rm -rf "$1" && false; }
    fi
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)

case ${1:-} in
demo)
    summary=--summary
    if [[ ${2:-} == --tables ]]; then
        summary=
        shift
    fi
    if (($# > 2)); then
        usage >&2
        exit 2
    fi
    if (($# == 2)) && [[ ! -e $2 ]]; then
        echo "There is no file $2" >&2
        exit 2
    fi
    matrix=${2:-fem3:0.02}
    install_packages libbenchmark-dev libeigen3-dev librsb-dev
    cmake -S "$root" --preset bench --log-level=WARNING
    cmake --build "$root/build/bench" --target quadsparse_demo --parallel "$jobs"
    OMP_PROC_BIND=true "$root/build/bench/bench/quadsparse_demo" --benchmark_min_time=0.01 $summary \
        --contenders='^(?!.*(paper|1 thread))' "$matrix"
    OMP_PROC_BIND=true "$root/build/bench/bench/quadsparse_demo_solve" "$matrix"
    ;;
test)
    install_packages catch2 git python3
    cmake -S "$root" --preset test "${@:2}"
    cmake --build "$root/build/test" --parallel "$jobs"
    ctest --test-dir "$root/build/test" --output-on-failure --parallel "$jobs"
    ;;
headline)
    install_packages python3 pkg-config libbenchmark-dev libeigen3-dev libspectra-dev librsb-dev libsuitesparse-dev libmetis-dev \
        libmumps-seq-dev libpetsc-real-dev libslepc-real-dev
    peers=()
    if command -v micromamba >/dev/null && [[ $(uname -m) == x86_64 ]]; then
        fetch_peers "$root/build/mkl" mkl-devel=2025.3
        fetch_peers "$root/build/peers" suitesparse=7.10 libqdldl=0.1.9 libspral=2025.09
        peers=(-DMKLROOT="$root/build/mkl" -DPEERS_ROOT="$root/build/peers")
    else
        echo "MKL, QDLDL and SPRAL need micromamba and x86-64. They are left out, so the ratios will be higher than the manual's."
        install_packages libopenblas0-pthread
    fi
    # The demo may have found the system's SuiteSparse before.
    cmake -S "$root" --preset bench --log-level=WARNING -UCHOLMOD_INCLUDE_DIR -U{AMD,CHOLMOD,KLU,SPQR,UMFPACK}_LIBRARY "${peers[@]}"
    cmake --build "$root/build/bench" --target quadsparse_demo quadsparse_bench_{direct,solve,spectral} --parallel "$jobs"
    python3 -B "$root/bench/publish" --small-headline
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
