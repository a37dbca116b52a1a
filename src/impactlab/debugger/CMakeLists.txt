impactlab_module(debugger PUBLIC impactlab::capture impactlab::exchange
                                 impactlab::replay)
