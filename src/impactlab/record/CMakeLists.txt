impactlab_module(record PUBLIC impactlab::session impactlab::render PRIVATE PkgConfig::stb Threads::Threads)
