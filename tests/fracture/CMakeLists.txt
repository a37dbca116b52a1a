impactlab_tests(fracture impactlab::fracture impactlab::robust)

# The example fails unless it has made its hole.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/breach breach)
impactlab_configure(breach)
add_test(NAME fracture.example COMMAND breach)
