impactlab_module(
  lab
  PUBLIC impactlab::sim
  PRIVATE impactlab::robust nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd
          Threads::Threads)
