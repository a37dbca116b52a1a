impactlab_module(robust PUBLIC PkgConfig::bullet PRIVATE impactlab::geometry TBB::tbb)
