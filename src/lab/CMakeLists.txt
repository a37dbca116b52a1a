impactlab_module(
  lab
  PUBLIC impactlab::sim
  PRIVATE impactlab::robust nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd
          Threads::Threads)
set_source_files_properties(replay/writer.cpp PROPERTIES COMPILE_DEFINITIONS
                                                         IMPACTLAB_VERSION="${PROJECT_VERSION}")
