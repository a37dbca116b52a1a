impactlab_tests(stepping impactlab::stepping impactlab::bullet)
