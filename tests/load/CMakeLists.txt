find_package(benchmark REQUIRED)

add_library(load_history STATIC EXCLUDE_FROM_ALL history.cpp)
target_link_libraries(load_history PUBLIC cherrybot_bot bot_test_support)

add_executable(report_bench EXCLUDE_FROM_ALL report_bench.cpp)
target_link_libraries(report_bench PRIVATE load_history benchmark::benchmark)

add_executable(stress EXCLUDE_FROM_ALL main.cpp load_fixture.cpp deliveries.cpp faults.cpp full_disk.cpp load.cpp scale.cpp
               api_cost.cpp resources.cpp ../integration/in_process_service.cpp)
target_link_libraries(stress PRIVATE load_history)
add_dependencies(stress cherrybot)
