#!/usr/bin/env bash
# Builds and runs the demo or the tests from a fresh clone.
set -euo pipefail

usage() {
    cat <<'TEXT'
usage: cmake/quickstart.sh demo [--tables] [FILE]   time the product and solve the system, for a built-in matrix or a Matrix Market file
       cmake/quickstart.sh test [-DNAME=VALUE...]   build and run the tests, with any further CMake options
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
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
