impactlab_module(
  analysis
  PUBLIC impactlab::sim nlohmann_json::nlohmann_json
  PRIVATE impactlab::robust PkgConfig::nlopt)
