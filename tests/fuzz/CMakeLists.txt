# Other builds only list the targets, so that the linter reads them.
file(GLOB targets CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  if(BUILD_FUZZERS)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(${name} PRIVATE cherrybot_git_resolve cherrybot_git_mirror cherrybot_github_webhook cherrybot_policy)
endforeach()

target_sources(git_fuzzer PRIVATE ../support/temp_directory.cpp)
# The layer of these two files would double the build.
target_sources(wire_fuzzer PRIVATE ../../bot/http/address.cpp ../../bot/http/bounded_stream.cpp)
target_link_libraries(wire_fuzzer PRIVATE PkgConfig::httplib)
