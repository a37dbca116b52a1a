impactlab_module(geometry PUBLIC glm::glm PRIVATE PkgConfig::bullet)
