impactlab_module(ballistics PUBLIC glm::glm)
