impactlab_module(
  analysis
  PUBLIC impactlab::sim nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE impactlab::robust)
