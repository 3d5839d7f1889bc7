# Builds the C library with Cargo, defines normalsmith::normalsmith and normalsmith::static, and installs both.
cmake_minimum_required(VERSION 3.22...4.2)

file(STRINGS Cargo.toml version_line REGEX "^version = ")
file(STRINGS include/normalsmith.h abi_line REGEX "^#define NORMALSMITH_ABI_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
string(REGEX MATCH "[0-9]+" abi_version "${abi_line}")
project(normalsmith VERSION ${version} DESCRIPTION "Normal maps from height maps and photos" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/normalsmith-targets.cmake)

set(NORMALSMITH_CARGO_PROFILE release CACHE STRING "The Cargo profile, whatever the CMake configuration")
set(NORMALSMITH_CARGO_FEATURES avif gpu jxl CACHE STRING "The optional parts: a list of avif, gpu and jxl")
set(NORMALSMITH_CARGO_TARGET "" CACHE STRING "The Rust target triple, for cross-compiling")
set(NORMALSMITH_CARGO_OUTPUT_DIR "" CACHE PATH "A directory with the libraries that Cargo built; Cargo is then not run")
option(NORMALSMITH_INSTALL "Install the header, the libraries, and the CMake and pkg-config files" ${PROJECT_IS_TOP_LEVEL})

normalsmith_get_platform_files(${abi_version})

set(cargo_output_dir "${NORMALSMITH_CARGO_OUTPUT_DIR}")
set(cargo_command "")
if(NOT cargo_output_dir)
  if(CMAKE_CROSSCOMPILING AND NOT NORMALSMITH_CARGO_TARGET)
    message(FATAL_ERROR "Cross-compiling normalsmith requires NORMALSMITH_CARGO_TARGET, a Rust target triple")
  endif()
  find_program(NORMALSMITH_CARGO cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin REQUIRED)
  string(REGEX REPLACE "^dev$" debug profile_dir "${NORMALSMITH_CARGO_PROFILE}")
  cmake_path(APPEND PROJECT_BINARY_DIR cargo ${NORMALSMITH_CARGO_TARGET} ${profile_dir} OUTPUT_VARIABLE cargo_output_dir)
  list(JOIN NORMALSMITH_CARGO_FEATURES "," features)
  set(cargo_command
    COMMAND "${NORMALSMITH_CARGO}" build --locked --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
      --target-dir "${PROJECT_BINARY_DIR}/cargo" --profile ${NORMALSMITH_CARGO_PROFILE}
      --no-default-features "--features=${features}")
  if(NORMALSMITH_CARGO_TARGET)
    list(APPEND cargo_command --target ${NORMALSMITH_CARGO_TARGET})
  endif()
endif()

# The loader searches for the versioned name, which Cargo does not create.
set(library_dir "${PROJECT_BINARY_DIR}/lib")
set(cargo_names ${unversioned_name} ${static_name} ${import_name})
set(library_names ${shared_name} ${static_name} ${import_name})
set(copy_commands COMMAND "${CMAKE_COMMAND}" -E make_directory "${library_dir}")
foreach(source destination IN ZIP_LISTS cargo_names library_names)
  list(APPEND copy_commands
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${cargo_output_dir}/${source}" "${library_dir}/${destination}")
endforeach()
list(TRANSFORM library_names PREPEND "${library_dir}/" OUTPUT_VARIABLE library_paths)
# It always runs, because only Cargo knows whether the libraries are current.
add_custom_target(normalsmith_libraries ALL ${cargo_command} ${copy_commands}
  BYPRODUCTS ${library_paths} COMMENT "Updating the normalsmith libraries" USES_TERMINAL VERBATIM)

normalsmith_add_targets(${abi_version} "${PROJECT_SOURCE_DIR}/include" "${library_dir}" "${library_dir}" GLOBAL)
add_dependencies(normalsmith::normalsmith normalsmith_libraries)
add_dependencies(normalsmith::static normalsmith_libraries)

if(NOT NORMALSMITH_INSTALL)
  return()
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/normalsmith")
configure_package_config_file(cmake/normalsmith-config.cmake.in normalsmith-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(normalsmith-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/normalsmith-targets.cmake
  "${PROJECT_BINARY_DIR}/normalsmith-config.cmake" "${PROJECT_BINARY_DIR}/normalsmith-config-version.cmake"
  DESTINATION "${package_dir}")

file(RELATIVE_PATH include_dir_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " system_flags)
configure_file(cmake/normalsmith.pc.in normalsmith.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/normalsmith.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

install(FILES include/normalsmith.h TYPE INCLUDE)
install(FILES "${library_dir}/${static_name}" TYPE LIB)
if(WIN32)
  install(PROGRAMS "${library_dir}/${shared_name}" TYPE BIN)
  install(FILES "${library_dir}/${import_name}" TYPE LIB)
else()
  file(CREATE_LINK ${shared_name} "${PROJECT_BINARY_DIR}/${unversioned_name}" SYMBOLIC)
  install(FILES "${library_dir}/${shared_name}" "${PROJECT_BINARY_DIR}/${unversioned_name}" TYPE LIB)
endif()
