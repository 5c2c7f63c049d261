install(FILES cherrybot.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion/cherrybot.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME cherrybot)
install(FILES completion/_cherrybot DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The unit names the program by its full path, which `cmake --install --prefix` decides.
set(unit ${CMAKE_CURRENT_BINARY_DIR}/cherrybot.service)
install(CODE "
  file(READ \"${CMAKE_CURRENT_SOURCE_DIR}/systemd/cherrybot.service\" text)
  string(REPLACE /usr/bin/ \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/\" text \"\${text}\")
  file(WRITE \"${unit}\" \"\${text}\")")
install(FILES ${unit} DESTINATION lib/systemd/system)
