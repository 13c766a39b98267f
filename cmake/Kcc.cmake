# kcc_add_library(<name> <file.k> [TARGET cpu|cuda] [OPTIONS <option>...])
#
# Compiles a kernel file into the library target <name>. Linking to it brings the header
# <name>.h and the system libraries that the code needs. It is compiled again when the file or a
# module that it uses changes. The compiler is KCC_EXECUTABLE, by default the `kcc` on the PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.25)

find_program(KCC_EXECUTABLE kcc REQUIRED)

function(kcc_add_library name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "TARGET" "OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kcc_add_library: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_TARGET)
    set(arg_TARGET cpu)
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kcc")
  set(stem "${folder}/${name}")

  add_custom_command(
    OUTPUT "${stem}.o" "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${KCC_EXECUTABLE}" "${source}" --target ${arg_TARGET} ${arg_OPTIONS}
            -o "${stem}.o" -o "${stem}.h" --depfile "${stem}.d"
    DEPENDS "${source}" "${KCC_EXECUTABLE}"
    DEPFILE "${stem}.d"
    COMMENT "Compiling kernels ${source}"
    VERBATIM)

  add_library(${name} STATIC "${stem}.o")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("C" IN_LIST languages)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  else()
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
  target_include_directories(${name} INTERFACE "${folder}")
  if(arg_TARGET STREQUAL "cuda")
    target_link_libraries(${name} INTERFACE -lcuda)
  else()
    target_link_libraries(${name} INTERFACE -fopenmp -lm)
  endif()
endfunction()
