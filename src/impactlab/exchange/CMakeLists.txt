impactlab_module(
  exchange
  PUBLIC impactlab::replay
  PRIVATE impactlab::render impactlab::robust PkgConfig::tinygltf)

# An export points CMake at the package that was built or installed with the program.
include(GNUInstallDirs)
file(RELATIVE_PATH package ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/impactlab)
set_source_files_properties(export/project.cpp PROPERTIES COMPILE_DEFINITIONS
                                                          IMPACTLAB_PACKAGE_FROM_PROGRAM="${package}")
impactlab_embed(impactlab_exchange project.inc ${CMAKE_CURRENT_SOURCE_DIR}/export/project)
