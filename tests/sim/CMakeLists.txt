impactlab_tests(sim impactlab::sim)
