#!/usr/bin/env bash
# Installs the libraries that Cargo built, and runs the C and C++ programs under ASan and UBSan, on Linux. They are
# built through find_package, pkg-config and FetchContent, and their output is compared with the program's.
# Usage: run.sh DIRECTORY, such as target/debug, with the libraries and the program.
set -euo pipefail
cargo_output=$(realpath "$1")
source_directory=$(realpath "$(dirname "$0")/..")
samples=$source_directory/../../samples
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"

export CFLAGS='-Wall -Wextra -pedantic -Wconversion -Werror -g -fsanitize=address,undefined -fno-sanitize-recover=all'
export CXXFLAGS=$CFLAGS CMAKE_GENERATOR=Ninja
build_project() {
  cmake --log-level=WARNING -S "$1" -B "$2" "$3" >/dev/null
  cmake --build "$2"
}

build_project "$source_directory" library -DNORMALSMITH_CARGO_OUTPUT_DIR="$cargo_output"
cmake --install library --prefix installed >/dev/null
# The package must work wherever it is moved.
prefix=$PWD/moved
mv installed "$prefix"
rm -r library
export PKG_CONFIG_PATH
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name normalsmith.pc)")
library_directory=$(pkg-config --variable=libdir normalsmith)

abi_version=$(sed -n 's/^#define NORMALSMITH_ABI_VERSION //p' "$prefix/include/normalsmith.h")
readelf --dynamic "$library_directory/libnormalsmith_c.so" | grep -F "soname: [libnormalsmith_c.so.$abi_version]"
diff <(nm --dynamic --defined-only --format=just-symbols "$library_directory/libnormalsmith_c.so" | sort) \
  <(grep -v '^ *//' "$prefix/include/normalsmith.h" | grep -o 'normalsmith_[a-z_]*' | sort)
[[ "normalsmith $(pkg-config --modversion normalsmith)" == "$("$cargo_output/normalsmith" --version)" ]]

build_project "$source_directory/examples" cmake -DCMAKE_PREFIX_PATH="$prefix"
mkdir pkg-config
# shellcheck disable=SC2046,SC2086 # Each is a list of flags.
{
  ${CC:-cc} -std=c99 $CFLAGS "$source_directory/examples/ripple.c" -o pkg-config/ripple \
    $(pkg-config --cflags --libs normalsmith) -Wl,-rpath,"$library_directory"
  ${CXX:-c++} -std=c++17 $CXXFLAGS "$source_directory/examples/material.cpp" -o pkg-config/material \
    "$library_directory/libnormalsmith_c.a" -Wl,--as-needed $(pkg-config --cflags --libs --static normalsmith)
}

inputs=("$samples/mushroom.png" "$samples/sprites.png")
"$cargo_output/normalsmith" "${inputs[@]}" --maps normal,ao --ext ktx2 --preset bevy -o expected/
for directory in cmake pkg-config; do
  mkdir "$directory/output"
  (cd "$directory/output" && ../material "${inputs[@]}")
  diff -r expected "$directory/output"
  (cd "$directory" && ./ripple)
  # A conversion with the same green copies the codes, so both files have the same bytes if their texels are equal.
  "$cargo_output/normalsmith" "$directory/ripple.pgm" --strength 12 --blur 1.5 -o "$directory/expected.png"
  "$cargo_output/normalsmith" "$directory/ripple_normal.ppm" --input-green up -o "$directory/actual.png"
  cmp "$directory/expected.png" "$directory/actual.png"
done

build_project "$source_directory/tests" fetch-content -DNORMALSMITH_CARGO_OUTPUT_DIR="$cargo_output"
mkdir empty
(cd empty && ../fetch-content/interface)
echo "The C interface passed."
