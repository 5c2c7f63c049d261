find_package(ZLIB REQUIRED)

add_layer(git_odb FILES odb/* INCLUDES model LIBRARIES PkgConfig::libgit2 OpenSSL::Crypto)
add_layer(git_merge FILES merge/* INCLUDES git_odb LIBRARIES PkgConfig::libgit2)
add_layer(git_resolve FILES resolve/* INCLUDES git_merge LIBRARIES PkgConfig::re2)
add_layer(git_mirror FILES transport/* mirror/* INCLUDES git_odb LIBRARIES PkgConfig::libgit2 ZLIB::ZLIB)
