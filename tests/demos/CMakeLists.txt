# Bullet's own examples, on both worlds. Debian's source leaves them out, so they come compiled, in
# the BulletExampleBrowser of the Bullet in use. This module is preloaded into that program.
get_target_property(headers impactlab::bullet INTERFACE_INCLUDE_DIRECTORIES)
cmake_path(SET browser NORMALIZE ${headers}/../../bin/BulletExampleBrowser)
if(NOT LINUX OR NOT EXISTS ${browser})
  return()
endif()

add_library(demos MODULE browser.cpp fracture.cpp main.cpp trial.cpp)
impactlab_configure(demos)
target_include_directories(demos PRIVATE ..)
target_link_libraries(demos PRIVATE impactlab::robust fmt::fmt)

# The examples look for their files in ./data.
file(GENERATE OUTPUT run CONTENT "#!/bin/sh
cd '${headers}/../../opt/bullet' && LD_PRELOAD='$<TARGET_FILE:demos>' exec '${browser}' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
add_test(NAME demos COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run check)
set_tests_properties(demos PROPERTIES TIMEOUT 3600)
