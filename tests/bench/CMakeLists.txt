find_package(benchmark REQUIRED)

add_executable(pick_bench EXCLUDE_FROM_ALL pick_bench.cpp)
target_link_libraries(pick_bench PRIVATE cherrybot_git_resolve benchmark::benchmark_main)

add_executable(prerequisites_bench EXCLUDE_FROM_ALL prerequisites_bench.cpp)
target_link_libraries(prerequisites_bench PRIVATE cherrybot_git_resolve)

add_executable(service_bench EXCLUDE_FROM_ALL service_bench.cpp benchmark_fixture.cpp)
target_link_libraries(service_bench PRIVATE fake_github benchmark::benchmark_main)
target_compile_definitions(service_bench PRIVATE CHERRYBOT_BINARY="$<TARGET_FILE:cherrybot>")
add_dependencies(service_bench cherrybot)

add_executable(scaling_bench EXCLUDE_FROM_ALL scaling_bench.cpp)
target_link_libraries(scaling_bench PRIVATE cherrybot_git_resolve cherrybot_github_webhook cherrybot_policy fake_github
                                            benchmark::benchmark_main)
