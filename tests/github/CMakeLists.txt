add_folder_tests(github_tests cherrybot_github standin PkgConfig::httplib)
