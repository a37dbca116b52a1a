impactlab_module(record PUBLIC impactlab::audio impactlab::session impactlab::render PRIVATE PkgConfig::stb Threads::Threads)
