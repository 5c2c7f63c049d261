add_subdirectory(support)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark-gfm)
add_directory_tests(bot_tests cherrybot_bot bot_test_support PkgConfig::cmark PkgConfig::re2)
add_dependencies(bot_tests cherrybot)
