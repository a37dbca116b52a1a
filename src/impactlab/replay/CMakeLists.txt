impactlab_module(replay PUBLIC impactlab::analysis PRIVATE PkgConfig::xxhash PkgConfig::zstd)
set_source_files_properties(writer.cpp PROPERTIES COMPILE_DEFINITIONS
                                                  IMPACTLAB_VERSION="${PROJECT_VERSION}")
