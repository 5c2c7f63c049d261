pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

# Making an RSA key takes longer than a test, so each build directory gets one. It is the App's key and the TLS key.
set(key ${CMAKE_CURRENT_BINARY_DIR}/key.pem)
set(certificate ${CMAKE_CURRENT_BINARY_DIR}/certificate.pem)
if(NOT EXISTS ${certificate})
  execute_process(
    COMMAND openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1
            -keyout ${key} -out ${certificate} ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp ../support/*.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fake_github STATIC ${sources})
target_link_libraries(fake_github PUBLIC cherrybot_github_http PRIVATE PkgConfig::httplib PkgConfig::re2 OpenSSL::SSL
                                                              nlohmann_json::nlohmann_json)
# Its time goes to the git program, so more optimization would only lengthen the build.
target_compile_options(fake_github PRIVATE $<$<CONFIG:Release>:-Og>)
target_compile_definitions(fake_github PRIVATE KEY_FILE="${key}" CERTIFICATE_FILE="${certificate}")

add_directory_tests(fake_github_tests fake_github PkgConfig::httplib nlohmann_json::nlohmann_json)
