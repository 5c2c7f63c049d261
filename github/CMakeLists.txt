find_package(CURL 7.88 REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_layer(github_http FILES http/* INCLUDES model
          LIBRARIES CURL::libcurl OpenSSL::Crypto ZLIB::ZLIB PkgConfig::re2 simdjson::simdjson)
add_layer(github_reader FILES api/reader.* api/app.* api/pagination.* INCLUDES github_http
          LIBRARIES PkgConfig::re2 simdjson::simdjson)
add_layer(github_writer FILES api/writer.* INCLUDES github_http
          LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2 simdjson::simdjson)
add_layer(github_webhook FILES webhook/* INCLUDES github_http LIBRARIES OpenSSL::Crypto simdjson::simdjson)
