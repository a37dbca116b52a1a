impactlab_module(fracture PUBLIC impactlab::bullet PRIVATE impactlab::geometry)
