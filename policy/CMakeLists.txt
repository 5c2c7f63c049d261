find_package(utf8cpp REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark-gfm)

add_layer(policy_model FILES model/* settings/* text/* INCLUDES model
          LIBRARIES utf8cpp yaml-cpp PkgConfig::cmark PkgConfig::re2)
add_layer(policy FILES branch/* command/* doctor/* gate/* report/* round/* source/* sync/* INCLUDES policy_model
          LIBRARIES yaml-cpp PkgConfig::re2)
