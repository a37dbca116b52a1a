impactlab_tests(debugger impactlab::debugger impactlab::robust impactlab::session)
