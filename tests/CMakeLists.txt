find_package(GTest REQUIRED)
include(GoogleTest)
include_directories(${PROJECT_SOURCE_DIR})

# A GoogleTest program from the *_test.cpp files under the calling directory.
function(add_directory_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  # Optimizing the tests' own code would double the build and speed up nothing that is measured.
  target_compile_options(${name} PRIVATE -O0 -U_FORTIFY_SOURCE)
  target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES 
                       PROPERTIES TIMEOUT 300 ENVIRONMENT no_proxy=127.0.0.1,localhost)
endfunction()

file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${list_files})
  cmake_path(GET list_file PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
