# `cmake --install`, find_package(impactlab) and the Debian package.
list(TRANSFORM impactlab_libraries PREPEND impactlab_ OUTPUT_VARIABLE libraries)

# A game may link them into a shared library of its own.
foreach(library IN LISTS libraries)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(LINUX)
    target_compile_options(${library} PRIVATE -fno-semantic-interposition)
  endif()
endforeach()

option(IMPACTLAB_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
if(NOT IMPACTLAB_INSTALL)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/impactlab)

install(TARGETS ${libraries} EXPORT impactlabTargets)
list(TRANSFORM impactlab_libraries PREPEND src/impactlab/ OUTPUT_VARIABLE folders)
install(DIRECTORY ${folders} DESTINATION include/impactlab FILES_MATCHING PATTERN *.hpp)
install(EXPORT impactlabTargets NAMESPACE impactlab:: DESTINATION ${package_folder})

# What each library needs from outside, itself or through those before it in the list.
set(needs_of_components "")
foreach(name IN LISTS impactlab_libraries)
  get_property(links TARGET impactlab_${name} PROPERTY LINK_LIBRARIES)
  foreach(link IN LISTS links)
    string(REPLACE impactlab:: "" other ${link})
    if(other IN_LIST impactlab_libraries)
      list(APPEND needs_of_${name} ${needs_of_${other}})
    else()
      list(APPEND needs_of_${name} ${link})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES needs_of_${name})
  string(APPEND needs_of_components "set(impactlab_${name}_needs \"${needs_of_${name}}\")\n")
endforeach()
get_target_property(bullet_build impactlab::bullet IMPACTLAB_BUILD)

# The build folder is a package too, so that an exported scene needs no installation.
export(EXPORT impactlabTargets NAMESPACE impactlab:: FILE impactlabTargets.cmake)
configure_file(${packaging}/impactlabConfig.cmake.in impactlabConfig.cmake @ONLY)
configure_file(cmake/GameBullet.cmake . COPYONLY)
configure_file(cmake/GameGlm.cmake . COPYONLY)
write_basic_package_version_file(impactlabConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/GameBullet.cmake cmake/GameGlm.cmake ${PROJECT_BINARY_DIR}/impactlabConfig.cmake
              ${PROJECT_BINARY_DIR}/impactlabConfigVersion.cmake DESTINATION ${package_folder})

if(NOT IMPACTLAB_BUILD_LAB)
  return()
endif()

install(TARGETS impactlab)
install(FILES ${packaging}/impactlab.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${packaging}/impactlab.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The program carries its scenes inside; these are for reading and copying.
install(DIRECTORY scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/impactlab)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Impact Lab" CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It shows each of Bullet's pitfalls beside the usual recipe and a cure, and\nincludes the cures as a C++ library."
)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the program loads or starts while it runs, which shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-inter, libgl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, libegl-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, pkg-config, libbullet-dev, libglm-dev, libtbb-dev")
include(CPack)
