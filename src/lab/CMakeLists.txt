impactlab_module(
  lab
  PUBLIC impactlab::sim nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE impactlab::robust PkgConfig::xxhash PkgConfig::zstd)
set_source_files_properties(replay/writer.cpp PROPERTIES COMPILE_DEFINITIONS
                                                         IMPACTLAB_VERSION="${PROJECT_VERSION}")
