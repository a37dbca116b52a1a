impactlab_module(platform PUBLIC Threads::Threads PRIVATE PkgConfig::fontconfig)
