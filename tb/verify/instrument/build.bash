# shellcheck shell=bash
# What scripts/coverage and scripts/mutation have in common. They set $folder, and run at the top
# of the repository.
: "${folder:?}"
jobs=${JOBS:-$(nproc)}

# These are tests of the tools, and some need waveforms, which the copies are built without.
export GTEST_FILTER=${GTEST_FILTER:-"-Command.*:Outputs.*:Generator.*:Failure.APlanted*:Failure.The*"}

build() { cmake --build "$folder" -j "$jobs" --target "$@" >&2; }

# instrument probes|mutants [ARGUMENT...]: sets up a build of that copy of the RTL, with the
# configurations in CONFIGS, and prints the table that pto_instrument gives.
instrument() {
  local configs=${CONFIGS:-$(cd rtl/config && echo *)} flags
  read -ra flags <<<"${CMAKE_FLAGS:-}"
  scripts/cmake/refresh "$folder"
  cmake -S scripts/cmake -B "$folder" -G Ninja --log-level=WARNING -DPTO_INSTRUMENT="$1" \
    -DPTO_CONFIGS="${configs// /;}" -DPTO_WAVES=OFF -DPTO_RTL_OPTIMISE=-O1 -DPTO_JOBS="$jobs" \
    "${flags[@]}" >/dev/null
  build pto_instrument
  "$folder/pto_instrument" "$1" "$folder" "${@:2}"
}

# tests_like REGEX: the names of those tests of "make test".
tests_like() { ctest --test-dir "$folder" -N -R "$1" | sed -n 's/^ *Test *#[0-9]*: //p'; }

# build_tests NAME...
build_tests() { build "${@/#conform.*/pto}"; }
