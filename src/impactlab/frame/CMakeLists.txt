impactlab_module(frame PUBLIC glm::glm)
