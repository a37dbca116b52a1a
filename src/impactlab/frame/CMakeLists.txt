impactlab_module(frame PUBLIC glm::glm PRIVATE PkgConfig::stb)
