impactlab_tests(stepping impactlab::stepping PkgConfig::bullet)
