impactlab_module(
  lab
  PUBLIC impactlab::sim nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE impactlab::robust PkgConfig::xxhash PkgConfig::zstd)
set_source_files_properties(replay/writer.cpp PROPERTIES COMPILE_DEFINITIONS
                                                         IMPACTLAB_VERSION="${PROJECT_VERSION}")

# An export points CMake at the package that was built or installed with the program.
include(GNUInstallDirs)
file(RELATIVE_PATH package ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/impactlab)
set_source_files_properties(export/project.cpp PROPERTIES COMPILE_DEFINITIONS
                                                          IMPACTLAB_PACKAGE_FROM_PROGRAM="${package}")
impactlab_embed(impactlab_lab project.inc ${CMAKE_CURRENT_SOURCE_DIR}/export/project)
