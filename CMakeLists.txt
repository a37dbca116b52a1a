cmake_minimum_required(VERSION 3.25)
project(
  impactlab
  VERSION 0.1.0
  DESCRIPTION "A real-time physics lab for game developers who use Bullet"
  LANGUAGES CXX)

option(IMPACTLAB_BUILD_LAB "Build the program, not only the libraries" ${PROJECT_IS_TOP_LEVEL})
option(IMPACTLAB_BUILD_TESTS "Build the tests and benchmarks" ${IMPACTLAB_BUILD_LAB})
option(IMPACTLAB_STRICT "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(IMPACTLAB_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

include(cmake/Module.cmake)
include(cmake/Embed.cmake)

# The libraries that a game can take. They need no graphics packages.
set(impactlab_libraries stepping ballistics geometry robust fracture capture)
include(third_party/physics.cmake)
foreach(module IN LISTS impactlab_libraries)
  add_subdirectory(src/impactlab/${module} src/${module})
endforeach()

if(IMPACTLAB_BUILD_LAB)
  enable_language(C)
  find_package(PkgConfig REQUIRED)
  include(third_party/formats.cmake)
  include(third_party/graphics.cmake)
  foreach(module platform files frame scene sim analysis replay session exchange debugger audio
                 render record ui)
    add_subdirectory(src/impactlab/${module} src/${module})
  endforeach()
  add_subdirectory(app)
endif()

if(IMPACTLAB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(IMPACTLAB_BUILD_LAB)
    add_subdirectory(bench)
  endif()
endif()

include(cmake/Install.cmake)
