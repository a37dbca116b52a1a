find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
impactlab_configure(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE IMPACTLAB_SOURCE="${PROJECT_SOURCE_DIR}"
                                                IMPACTLAB_BINARY="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main fmt::fmt)

# Makes the current folder the program NAME_tests; further arguments are what it links to.
function(impactlab_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  impactlab_configure(${name}_tests)
  # Test bodies are slow to optimise and gain nothing by it; the code under test is optimised.
  target_compile_options(${name}_tests PRIVATE -Og)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                 ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  gtest_discover_tests(
    ${name}_tests NO_PRETTY_VALUES
    TEST_PREFIX ${name}.
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
