impactlab_module(record PUBLIC impactlab::lab impactlab::render PRIVATE PkgConfig::stb Threads::Threads)
