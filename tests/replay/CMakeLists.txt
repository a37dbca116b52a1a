impactlab_tests(replay impactlab::replay)
