impactlab_tests(audio impactlab::audio impactlab::sim)
