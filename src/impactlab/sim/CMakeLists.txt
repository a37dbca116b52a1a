impactlab_module(
  sim
  PUBLIC impactlab::frame impactlab::scene
  PRIVATE impactlab::robust PkgConfig::xxhash)
