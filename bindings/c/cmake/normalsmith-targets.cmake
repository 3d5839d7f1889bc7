# Defines the library's targets, for the build tree and for the installed package.

# Sets the libraries' file names, and `system_libraries`, which the static one needs.
macro(normalsmith_get_platform_files abi_version)
  set(static_name libnormalsmith_c.a)
  set(import_name "")
  if(WIN32)
    set(unversioned_name normalsmith_c.dll)
    set(shared_name normalsmith_c.dll)
    set(import_name libnormalsmith_c.dll.a)
    set(system_libraries -ladvapi32 -ldbghelp -lkernel32 -lntdll -lopengl32 -luserenv -lws2_32)
    if(MSVC)
      set(static_name normalsmith_c.lib)
      set(import_name normalsmith_c.dll.lib)
      list(TRANSFORM system_libraries REPLACE "^-l(.*)" "\\1.lib")
    endif()
  elseif(APPLE)
    set(unversioned_name libnormalsmith_c.dylib)
    set(shared_name libnormalsmith_c.${abi_version}.dylib)
    set(system_libraries -liconv -lobjc "-framework CoreFoundation" "-framework CoreGraphics" "-framework CoreServices"
      "-framework Foundation" "-framework Metal" "-framework QuartzCore")
  else()
    set(unversioned_name libnormalsmith_c.so)
    set(shared_name libnormalsmith_c.so.${abi_version})
    set(system_libraries -pthread -ldl -lm)
  endif()
endmacro()

# Further arguments are passed to add_library.
function(normalsmith_add_targets abi_version include_dir library_dir runtime_dir)
  normalsmith_get_platform_files(${abi_version})

  add_library(normalsmith::normalsmith SHARED IMPORTED ${ARGN})
  if(WIN32)
    set_target_properties(normalsmith::normalsmith PROPERTIES
      IMPORTED_LOCATION "${runtime_dir}/${shared_name}" IMPORTED_IMPLIB "${library_dir}/${import_name}")
  else()
    set(soname ${shared_name})
    if(APPLE)
      string(PREPEND soname "@rpath/")
    endif()
    set_target_properties(normalsmith::normalsmith PROPERTIES
      IMPORTED_LOCATION "${library_dir}/${shared_name}" IMPORTED_SONAME "${soname}")
  endif()

  add_library(normalsmith::static STATIC IMPORTED ${ARGN})
  set_target_properties(normalsmith::static PROPERTIES
    IMPORTED_LOCATION "${library_dir}/${static_name}" INTERFACE_LINK_LIBRARIES "${system_libraries}")

  set_target_properties(normalsmith::normalsmith normalsmith::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
endfunction()
