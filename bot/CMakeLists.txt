find_package(CLI11 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_library(soci_core soci_core REQUIRED)
find_library(soci_sqlite3 soci_sqlite3 REQUIRED)
find_library(soci_postgresql soci_postgresql REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

add_layer(log FILES log.* reconcile/errors.* INCLUDES policy_model LIBRARIES nlohmann_json::nlohmann_json)
target_link_libraries(cherrybot_log PUBLIC spdlog::spdlog)
add_layer(store_reader FILES store/database.* store/rows.* store/schema.* store/selects.* store/sql* store/text.* store/*_reader.*
          INCLUDES policy
          LIBRARIES ${soci_core} ${soci_sqlite3} ${soci_postgresql} PostgreSQL::PostgreSQL SQLite3::SQLite3)
add_layer(store FILES store/queue.* store/store.* store/updates.* INCLUDES store_reader)
add_layer(load FILES reconcile/load/* INCLUDES git_mirror git_resolve github_reader log store_reader)
add_layer(execute FILES reconcile/execute/* INCLUDES git_mirror github_writer log)
add_layer(bot FILES metrics.* options.* report_json.* service* reconcile/reconciler.* cli/* http/* intake/* web/* worker/*
          INCLUDES execute github_webhook load store
          LIBRARIES PkgConfig::httplib OpenSSL::SSL nlohmann_json::nlohmann_json CLI11::CLI11 prometheus-cpp::core)

include(web/assets.cmake)

add_executable(cherrybot main.cpp)
target_link_libraries(cherrybot PRIVATE cherrybot_bot CLI11::CLI11)
target_compile_definitions(cherrybot PRIVATE CHERRYBOT_VERSION="${PROJECT_VERSION}")

# The program needs GCC 16's C++ runtime, which the host may lack. Static linking would leave Debian's C++ libraries on
# the host's runtime, and an exception cannot cross two runtimes.
set_target_properties(cherrybot PROPERTIES INSTALL_RPATH $ORIGIN/../lib/cherrybot)
install(TARGETS cherrybot)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE library_path
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${library_path} library_path)
  install(FILES ${library_path} DESTINATION lib/cherrybot RENAME ${library})
endforeach()
