add_library(bot_test_support STATIC browser.cpp postgres.cpp socket.cpp)
target_link_libraries(bot_test_support PUBLIC fake_github nlohmann_json::nlohmann_json)
target_compile_definitions(bot_test_support PUBLIC CHERRYBOT_BINARY="$<TARGET_FILE:cherrybot>")
target_compile_options(bot_test_support PRIVATE -O0 -U_FORTIFY_SOURCE)
