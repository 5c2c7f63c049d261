cmake_minimum_required(VERSION 4.4)
project(cherrybot VERSION 0.1.0 LANGUAGES CXX)

# clang builds only the fuzzers, against GCC's standard library.
if(NOT BUILD_FUZZERS AND (NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  message(FATAL_ERROR "cherrybot requires GCC 16 or newer, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to that compiler, and delete ${PROJECT_BINARY_DIR}.")
endif()

set(CMAKE_CXX_STANDARD 23)
# The project has no modules, and scanning for them disables the unity build.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
option(BUILD_TESTING "Build the tests, the demo and the benchmarks" ON)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

# Designated initializers leave out the fields that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ treats the files of a unity build as headers, and warns about their unnamed namespaces.
  add_compile_options(-Wno-subobject-linkage)
endif()

# add_layer(NAME FILES glob... [INCLUDES layer...] [LIBRARIES library...])
# Adds the library cherrybot_NAME. The source tree is not on the include path: each layer exports a directory of links to
# its own headers, so including a header of a layer that INCLUDES does not reach is a compile error.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "FILES;INCLUDES;LIBRARIES")
  file(GLOB files CONFIGURE_DEPENDS ${layer_FILES})
  list(FILTER files INCLUDE REGEX "\.(cpp|h)$")
  list(FILTER files EXCLUDE REGEX "(/main|_test)\.cpp$")
  set(include_directory ${PROJECT_BINARY_DIR}/include/${name})
  file(REMOVE_RECURSE ${include_directory})
  foreach(path ${files})
    if(path MATCHES "\.h$")
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative_path)
      cmake_path(GET relative_path PARENT_PATH parent)
      file(MAKE_DIRECTORY ${include_directory}/${parent})
      file(CREATE_LINK ${path} ${include_directory}/${relative_path} SYMBOLIC)
    endif()
  endforeach()
  list(TRANSFORM layer_INCLUDES PREPEND cherrybot_)
  add_library(cherrybot_${name} STATIC ${files})
  target_include_directories(cherrybot_${name} PUBLIC ${include_directory})
  target_link_libraries(cherrybot_${name} PUBLIC fmt::fmt Threads::Threads ${layer_INCLUDES} PRIVATE ${layer_LIBRARIES})
endfunction()

add_layer(model FILES git/model/* github/model/*)
foreach(directory git github policy bot deploy)
  add_subdirectory(${directory})
endforeach()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
