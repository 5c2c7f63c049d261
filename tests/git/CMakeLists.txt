add_directory_tests(git_tests cherrybot_git_resolve)
# The tests of `cherrybot pick` run the real program.
add_dependencies(git_tests cherrybot)
target_compile_definitions(git_tests PRIVATE CHERRYBOT_BINARY="$<TARGET_FILE:cherrybot>")
